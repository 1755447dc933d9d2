use eclose_core::simd::levels;
use eclose_core::{Bits, Rng, Space, seeded};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{ProbabilityVector, Pull, Storage, Update};

fn random_points(space: &Bits, count: usize, rng: &mut Rng) -> Vec<u64> {
    let mut points = vec![0; count * space.width()];
    points.chunks_mut(space.width()).for_each(|point| space.sample(point, rng));
    points
}

/// A vector in which bit `i` has probability `numerators[i] / steps`.
fn vector_of(numerators: &[u64], steps: u64) -> ProbabilityVector {
    let space = Bits::new(numerators.len()).unwrap();
    let mut vector = ProbabilityVector::exact(&space, steps, steps);
    vector.update(&vec![0; space.width()], &Update { drift: -(steps as f64), ..Update::default() });
    for (bit, &numerator) in numerators.iter().enumerate() {
        let mut point = vec![0; space.width()];
        Bits::flip(&mut point, bit);
        let towards = Pull { rows: &[0], steps: numerator as f64 };
        vector.update(&point, &Update { towards, ..Update::default() });
    }
    vector
}

/// Small counts, and those on either side of where one type of counter gives way to the next.
fn step_counts() -> impl Strategy<Value = u64> {
    prop_oneof![1..600u64, 16_000..33_000u64, 8_000_000..17_000_000u64, Just(999_999_999_999)]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn updates_equal_whole_number_arithmetic(
        bits in 1..200usize,
        steps in step_counts(),
        divisor in 3..200u64,
        seed: u64,
    ) {
        let space = Bits::new(bits).unwrap();
        let (gain, loss, drift) = (steps / divisor + 2, steps / divisor / 2 + 1, -1);
        for level in levels() {
            let mut rng = seeded(seed);
            let mut vector = ProbabilityVector::exact(&space, steps, 3 * gain);
            vector.level = level;
            let mut halves = vec![steps as i64; bits];
            for _ in 0..20 {
                let points = random_points(&space, 5, &mut rng);
                let towards = Pull { rows: &[4, 1], steps: gain as f64 };
                let away = Pull { rows: &[0, 2, 3], steps: loss as f64 };
                vector.update(&points, &Update { towards, away, drift: drift as f64 });
                for (bit, halves) in halves.iter_mut().enumerate() {
                    let is_set = |row: &&usize| Bits::get(&points[**row * space.width()..], bit);
                    let ones = |pull: Pull<'_>| pull.rows.iter().filter(is_set).count() as i64;
                    let change = gain as i64 * ones(towards) - loss as i64 * ones(away) + drift;
                    *halves = (*halves + 2 * change).clamp(0, 2 * steps as i64);
                    prop_assert_eq!(vector.probability(bit), *halves as f64 / (2 * steps) as f64);
                }
            }
        }
    }

    #[test]
    fn every_level_draws_the_same_valid_points(bits in 1..200u64, steps in step_counts(), seed: u64) {
        let numerators: Vec<u64> = (0..bits).map(|bit| steps * (bit % 5) / 4).collect();
        let vector = vector_of(&numerators, steps);
        let draw = |level| {
            let mut points = vec![u64::MAX; 40 * vector.space.width()];
            ProbabilityVector { level, ..vector.clone() }.sample(&mut points, &mut seeded(seed));
            points
        };
        let points = draw(vector.level);
        for point in points.chunks(vector.space.width()) {
            prop_assert!(vector.space.contains(point));
            prop_assert!((0..bits as usize).step_by(5).all(|bit| !Bits::get(point, bit)));
            prop_assert!((4..bits as usize).step_by(5).all(|bit| Bits::get(point, bit)));
        }
        for level in levels() {
            prop_assert_eq!(&draw(level), &points);
        }
    }
}

#[test]
fn frequencies_match_probabilities_far_finer_than_a_byte() {
    const SAMPLES: usize = 200_000;
    let shares = [0.0, 0.0002, 0.001, 0.004, 0.0077, 0.3, 0.5, 0.9921, 0.996, 0.999, 0.9998, 1.0];
    let mut kinds = Vec::new();
    for steps in [7, 5_000, 1_000_001, 999_999_999_999] {
        let numerators: Vec<u64> =
            shares.iter().cycle().take(70).map(|share| (share * steps as f64) as u64).collect();
        let mut vector = vector_of(&numerators, steps);
        kinds.push(std::mem::discriminant::<Storage>(&vector.storage));
        let mut points = vec![0; 2 * SAMPLES];
        vector.sample(&mut points, &mut seeded(steps));
        for (bit, &numerator) in numerators.iter().enumerate() {
            let ones = points.chunks(2).filter(|point| Bits::get(point, bit)).count() as f64;
            let probability = numerator as f64 / steps as f64;
            let expected = SAMPLES as f64 * probability;
            let deviation = (expected * (1.0 - probability)).sqrt();
            assert!((ones - expected).abs() <= 4.5 * deviation, "{numerator}/{steps}: {ones}");
        }
    }
    kinds.dedup();
    assert_eq!(kinds.len(), 3, "each type of counter is tested");
}

#[test]
fn rare_ones_are_independent_of_each_other() {
    // Probabilities under 1/256 come from second draws alone. Their count must be binomial.
    let mut points = vec![0; 400_000];
    vector_of(&[3; 64], 1_000).sample(&mut points, &mut seeded(1));
    let mut probability = 0.997f64.powi(64);
    for ones in 0..4 {
        let count = points.iter().filter(|word| word.count_ones() == ones).count() as f64;
        let expected = points.len() as f64 * probability;
        assert!((count - expected).abs() < 4.0 * expected.sqrt(), "{ones} ones: {count}");
        probability *= f64::from(64 - ones) / f64::from(ones + 1) * 0.003 / 0.997;
    }
}

#[test]
fn a_rounding_residue_does_not_prevent_convergence() {
    for level in levels() {
        let mut vector = ProbabilityVector::real(&Bits::new(3).unwrap(), 2, 0.0);
        vector.level = level;
        for _ in 0..10 {
            assert!(!vector.has_converged());
            let towards = Pull { rows: &[0], steps: 0.2 };
            vector.update(&[0b101], &Update { towards, drift: -0.1, ..Update::default() });
        }
        assert!(vector.has_converged());
        assert_eq!(vector.likeliest_point(), [0b101]);
    }
}
