use std::collections::HashSet;
use std::f64::consts::PI;

use eclose_core::{Kind, Outcome, Report, Run, Variable, Variables, seeded};
use rand::RngExt;

use super::*;

/// Branin's function, less its minimum.
fn branin(x: &[f64]) -> f64 {
    let valley = x[1] - 5.1 / (4.0 * PI * PI) * x[0] * x[0] + 5.0 / PI * x[0] - 6.0;
    valley * valley + 10.0 * (1.0 - 1.0 / (8.0 * PI)) * x[0].cos() + 10.0 - 0.397_887
}

fn branin_box() -> Reals {
    Reals::new([(-5.0, 10.0), (0.0, 15.0)]).unwrap()
}

/// The runs of three seeds.
fn runs<R: Into<Outcome>>(
    space: &Reals,
    budget: u64,
    function: fn(&[f64]) -> R,
) -> [Report<Reals>; 3] {
    [1, 2, 3].map(|seed| {
        let run = Run::new(space.clone()).seed(seed).budget(budget);
        run.minimize(&Params::default(), function).unwrap()
    })
}

#[test]
fn branin_is_solved_whatever_the_magnitudes_of_its_values() {
    let disguises: [fn(&[f64]) -> f64; 4] =
        [branin, |x| branin(x).exp(), |x| 1e9 + branin(x), |x| 1e-200 * branin(x)];
    for report in disguises.into_iter().flat_map(|function| runs(&branin_box(), 50, function)) {
        assert!(branin(&report.best_point) < 0.02, "{:?}", report.best_point);
    }
}

#[test]
fn an_optimum_in_a_corner_is_reached() {
    for report in runs(&Reals::cube(5, 0.0, 1.0).unwrap(), 30, |x| x.iter().sum::<f64>()) {
        assert!(report.best_value < 0.01, "{}", report.best_value);
    }
}

#[test]
fn a_small_feasible_region_is_found_and_searched_to_its_edge() {
    // A ball of radius 0.15, which is a quarter of a percent of the box.
    let function = |x: &[f64]| (x[0], [x.iter().map(|x| (x - 0.8).powi(2)).sum::<f64>() - 0.0225]);
    for report in runs(&Reals::cube(4, 0.0, 1.0).unwrap(), 50, function) {
        assert!(report.is_feasible() && report.best_value < 0.66, "{}", report.best_value);
    }
}

#[test]
fn most_points_succeed_though_the_slope_leads_into_failures() {
    let function = |x: &[f64]| (x[0] > 0.4).then(|| x[0] + (x[1] - 0.7).powi(2));
    for report in runs(&Reals::cube(2, 0.0, 1.0).unwrap(), 50, function) {
        assert!(
            report.best_value < 0.42 && report.failures < 25,
            "{} {}",
            report.best_value,
            report.failures
        );
    }
}

#[test]
fn failures_at_random_only_cost_their_evaluations() {
    let flaky =
        |x: &[f64]| (seeded(x[0].to_bits() ^ x[1].to_bits()).random_bool(0.7)).then(|| branin(x));
    for report in runs(&branin_box(), 70, flaky) {
        assert!(report.best_value < 0.05, "{}", report.best_value);
    }
}

#[test]
fn a_small_space_is_searched_without_repeats_and_then_the_run_ends() {
    let variables = [Variable::integer("count", 1, 9).log(), Variable::boolean("flag")];
    let variables = Variables::new(variables).unwrap();
    let mut seen = HashSet::new();
    let report = Run::new(variables.space()).minimize(&Params::default(), |x| {
        let point = variables.read(x);
        assert!(seen.insert((point.integer("count"), point.boolean("flag"))));
        point.integer("count")
    });
    assert_eq!((report.unwrap().stop, seen.len()), (Stop::Converged, 18));
}

#[test]
fn the_right_option_of_each_choice_is_found() {
    let space = Reals::mixed([(0.0, 4.0, Kind::Choice); 4]).unwrap();
    let mismatches =
        |x: &[f64]| x.iter().zip([3.0, 0.0, 4.0, 1.0]).filter(|(a, b)| **a != *b).count();
    assert!(runs(&space, 40, mismatches).iter().all(|report| report.best_value == 0.0));
}

#[test]
fn the_points_of_a_batch_keep_apart() {
    let mut points = Vec::new();
    let run = Run::new(branin_box()).budget(16);
    let report = run.minimize(&Params { population: 8, ..Params::default() }, |x| {
        points.push([x[0], x[1]]);
        branin(x)
    });
    report.unwrap();
    for (i, one) in points.iter().enumerate().skip(8) {
        assert!(
            points[8..i].iter().all(|other| (one[0] - other[0]).hypot(one[1] - other[1]) > 0.2)
        );
    }
}

#[test]
fn with_noise_the_answer_is_far_closer_than_one_value_could_tell() {
    let bowl = |x: &[f64]| (x[0] - 0.3).powi(2) + (x[1] - 0.6).powi(2);
    let excess = |seed: u64| {
        let mut rng = seeded(!seed);
        let run = Run::new(Reals::cube(2, 0.0, 1.0).unwrap()).seed(seed).budget(80).noisy(true);
        let report = run.minimize(&Params::default(), |x| bowl(x) + rng.random_range(-0.05..0.05));
        bowl(&report.unwrap().best_point)
    };
    let mean = (1..=5).map(excess).sum::<f64>() / 5.0;
    assert!(mean < 0.008, "{mean}");
}

#[test]
fn too_many_variables_are_refused() {
    let space = Reals::cube(MAX_VARIABLES + 1, 0.0, 1.0).unwrap();
    let error = Params::default().build(&space).err().unwrap();
    assert!(error.to_string().contains("up to 200 variables, not 201"), "{error}");
}
