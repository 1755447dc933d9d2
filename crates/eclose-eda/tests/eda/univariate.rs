//! The simple GA and the algorithms with a probability vector.

use eclose_core::{Closure, Objective, Space};
use eclose_eda::gaga_sub_ga::Sample;
use eclose_eda::{
    Algorithm, BitString, Bits, Direction, Outcome, Run, Stop, cga, gaga_sub_ga,
    gaga_sub_probability, pbil, sga, umda,
};

struct Trap;

fn ones_in_blocks(word: u64) -> impl Iterator<Item = usize> {
    (0..10).map(move |block| (word >> (3 * block) & 7).count_ones() as usize)
}

impl Objective<Bits> for Trap {
    fn evaluate(&mut self, _: &Bits, words: &[u64]) -> Result<Outcome, Stop> {
        Ok(ones_in_blocks(words[0]).map(|ones| [2, 1, 0, 3][ones]).sum::<u32>().into())
    }
}

/// Checks the converged vectors on the 3×10 trap against the means of 400 runs of an independent
/// implementation.
#[track_caller]
fn assert_agrees_on_trap(algorithm: &dyn Algorithm<Bits>, blocks: f64, evaluations: f64) {
    const RUNS: u64 = 80;
    let (mut mean_blocks, mut mean_evaluations) = (0.0, 0.0);
    for seed in 0..RUNS {
        let run = Run::new(Bits::new(30).unwrap()).seed(seed).budget(u64::MAX);
        let report = run.direction(Direction::Maximize).optimize(algorithm, &mut Trap).unwrap();
        let solved = ones_in_blocks(report.findings.final_point.unwrap()[0]).filter(|&n| n == 3);
        mean_blocks += solved.count() as f64 / RUNS as f64;
        mean_evaluations += report.evaluations as f64 / RUNS as f64;
    }
    assert!((mean_blocks - blocks).abs() < 0.4, "{mean_blocks} blocks");
    assert!((mean_evaluations / evaluations - 1.0).abs() < 0.1, "{mean_evaluations} evaluations");
}

#[test]
fn the_simple_ga_agrees_with_an_independent_one() {
    let with = |tournament| sga::Params { population: 500, tournament, ..Default::default() };
    assert_agrees_on_trap(&with(2), 7.1, 18_722.0);
    assert_agrees_on_trap(&with(8), 9.6, 7_390.0);
}

#[test]
fn the_compact_ga_agrees_with_an_independent_one() {
    assert_agrees_on_trap(&cga::Params { population: 500, tournament: 2 }, 4.3, 17_960.0);
    assert_agrees_on_trap(&cga::Params { population: 500, tournament: 8 }, 7.9, 7_915.0);
}

#[test]
fn sub_probability_agrees_with_an_independent_one() {
    let with =
        |sample| gaga_sub_probability::Params { population: 500, sample, draw_winner: false };
    assert_agrees_on_trap(&with(2), 4.3, 8_304.0);
    assert_agrees_on_trap(&with(8), 8.0, 7_599.0);
}

#[test]
fn the_sub_ga_agrees_with_an_independent_one() {
    let with = |sample| gaga_sub_ga::Params { population: 500, sample, generations: 5 };
    assert_agrees_on_trap(&with(Sample::Log), 6.3, 4_810.0);
    assert_agrees_on_trap(&with(Sample::Sqrt), 7.2, 3_379.0);
}

#[test]
fn the_sub_ga_has_the_sizes_of_the_papers_table_2() {
    let populations = [8, 500, 1000, 1500, 2000, 2500, 3000];
    assert_eq!(populations.map(|n| Sample::Log.size(n)), [3, 8, 9, 10, 10, 11, 11]);
    assert_eq!(populations.map(|n| Sample::Sqrt.size(n)), [2, 22, 31, 38, 44, 50, 54]);
}

#[test]
fn each_converges_on_the_optimum_of_onemax_with_an_odd_population() {
    let algorithms: [&dyn Algorithm<Bits>; 8] = [
        &sga::Params { population: 201, ..Default::default() },
        &sga::Params { population: 1001, tournament: 2, crossover: sga::Crossover::OnePoint },
        &cga::Params { population: 201, tournament: 3 },
        &gaga_sub_ga::Params { population: 2001, sample: Sample::Fixed(7), generations: 2 },
        &gaga_sub_probability::Params { population: 601, sample: 7, draw_winner: true },
        &gaga_sub_probability::Params { population: 3001, sample: 41, draw_winner: false },
        &umda::Params { population: 201, margin: false, ..Default::default() },
        &pbil::Params { population: 51, selection: 0.1, margin: false, ..Default::default() },
    ];
    for (index, algorithm) in algorithms.into_iter().enumerate() {
        // Large groups can leave a probability so near an end that few samples show it.
        let run = Run::new(Bits::new(70).unwrap()).budget(10_000_000);
        let report = run.maximize(algorithm, BitString::count_ones).unwrap();
        assert_eq!(report.stop, Stop::Converged, "algorithm {index}");
        assert_eq!(
            report.findings.final_point.unwrap(),
            [u64::MAX, 0b11_1111],
            "algorithm {index}"
        );
    }
}

#[test]
fn the_compact_ga_takes_the_expected_time_on_one_bit_for_any_population() {
    // Each round adds 1/n with probability 2p(1 - p). The sum of the waits is about n/2 · ln n.
    for population in [1_000, 40_001] {
        let algorithm = cga::Params { population, tournament: 2 };
        let run = Run::new(Bits::new(1).unwrap()).budget(u64::MAX);
        let report = run.maximize(&algorithm, BitString::count_ones).unwrap();
        let n = population as f64;
        assert_eq!(report.findings.final_point, Some(vec![1]));
        assert!((0.7..1.5).contains(&(report.evaluations as f64 / (n * n.ln()))), "{report:?}");
    }
}

#[test]
fn a_margin_lets_umda_regain_bits_that_a_small_population_loses() {
    let space = Bits::new(200).unwrap();
    let best = |margin| {
        let algorithm = umda::Params { population: 10, selection: 0.3, margin };
        let run = Run::new(space).direction(Direction::Maximize).target(space.dimension() as f64);
        run.optimize(&algorithm, &mut Closure(BitString::count_ones)).unwrap().best_value
    };
    assert_eq!(best(true), 200.0);
    assert!(best(false) < 180.0);
}
