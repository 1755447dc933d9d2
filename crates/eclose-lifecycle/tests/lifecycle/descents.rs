//! Equalities, missing values and guesses, which the descents handle for `auto`.

use eclose_core::seeded;
use eclose_lifecycle::{Outcome, Reals, Run, algorithm};
use rand::RngExt;

type Objective = fn(&[f64]) -> Outcome;

fn sum(x: &[f64]) -> f64 {
    x.iter().sum()
}

/// The squared distance to the point whose `i`th coordinate is `centre(i)`.
fn bowl(x: &[f64], centre: impl Fn(f64) -> f64) -> f64 {
    (0..).zip(x).map(|(i, x)| (x - centre(f64::from(i))).powi(2)).sum()
}

fn equal(value: f64, equalities: impl Into<Vec<f64>>) -> Outcome {
    Outcome::new(value).with_equalities(equalities)
}

/// An outcome that has its value only strictly inside its constraints.
fn only_inside(value: f64, constraints: impl Into<Vec<f64>>) -> Outcome {
    let constraints = constraints.into();
    (constraints.iter().all(|&g| g < 0.0).then_some(value), constraints).into()
}

/// Each is negative if the coordinates ascend.
fn gaps(x: &[f64]) -> Vec<f64> {
    x.array_windows().map(|[a, b]| a - b).collect()
}

/// The risk of a mix of six assets, less its return.
fn portfolio(weights: &[f64]) -> f64 {
    let assets = [(0.05, 0.1), (0.08, 0.15), (0.11, 0.25), (0.07, 0.12), (0.13, 0.35), (0.09, 0.2)];
    weights.iter().zip(assets).map(|(w, (mean, risk))| 3.0 * (w * risk).powi(2) - w * mean).sum()
}

/// Asserts that every seed ends feasible at the `least` value within the budget.
#[track_caller]
fn assert_solved(
    (dimension, lower, upper): (usize, f64, f64),
    budget: u64,
    least: f64,
    objective: Objective,
) {
    for (spec, seed) in
        ["quasi-newton", "auto"].into_iter().flat_map(|spec| (0..4).map(move |seed| (spec, seed)))
    {
        let tolerance = 1e-8 + 2e-5 * least.abs();
        let run = Run::new(Reals::cube(dimension, lower, upper).unwrap()).seed(seed).budget(budget);
        let algorithm = algorithm(&spec.parse().unwrap()).unwrap();
        let report = run.target(least + tolerance).minimize(&algorithm, objective).unwrap();
        let excess = report.best_value - least;
        assert!(
            report.is_feasible() && excess.abs() <= tolerance,
            "{spec}, seed {seed}: {excess:e}"
        );
    }
}

#[test]
fn weights_sum_to_one_however_the_equality_is_stated() {
    let statements: [Objective; 4] = [
        |x| equal(portfolio(x), [sum(x) - 1.0]),
        |x| (portfolio(x), [sum(x) - 1.0, 1.0 - sum(x)]).into(),
        |x| (portfolio(x), [sum(x) - 1.0, 1.0 - sum(x)], [sum(x) - 1.0, 2.0 - 2.0 * sum(x)]).into(),
        |x| equal(f64::from(portfolio(x) as f32), [f64::from(sum(x) as f32 - 1.0)]),
    ];
    for objective in statements {
        assert_solved((6, 0.0, 1.0), 400, -0.067995, objective);
    }
}

#[test]
fn curved_equalities_are_followed_to_the_optimum() {
    assert_solved((8, -2.0, 2.0), 500, -8f64.sqrt(), |x| equal(sum(x), [bowl(x, |_| 0.0) - 1.0]));
    assert_solved((3, 0.01, 10.0), 400, 3.0, |x| {
        equal(x[0] * x[1] + x[1] * x[2] + x[0] * x[2], [x[0] * x[1] * x[2] - 1.0])
    });
}

#[test]
fn equalities_may_be_large_redundant_or_in_many_variables() {
    assert_solved((4, 0.0, 1e4), 300, 4e6, |x| equal(bowl(x, |_| 0.0), [1e3 * (sum(x) - 4e3)]));
    assert_solved((40, 0.0, 1.0), 1_500, 0.025, |x| equal(bowl(x, |_| 0.0), [sum(x) - 1.0]));
    // The sums of a table's rows and columns, of which any one follows from the others.
    assert_solved((9, 0.0, 5.0), 400, 9.0, |x| {
        let totals = |i: usize| [sum(&x[3 * i..][..3]) - 3.0, x[i] + x[i + 3] + x[i + 6] - 3.0];
        equal(bowl(x, |_| 0.0), [0, 1, 2].map(totals).concat())
    });
}

#[test]
fn constraints_lead_to_where_there_are_values() {
    assert_solved((8, 0.0, 1.0), 400, 0.0, |x| only_inside(bowl(x, |i| (i + 1.0) / 10.0), gaps(x)));
    assert_solved((10, -5.0, 5.0), 500, 0.0, |x| {
        only_inside(bowl(x, |_| 1.02), [bowl(x, |_| 1.0) - 0.04])
    });
    assert_solved((5, -5.0, 5.0), 300, 0.0, |x| {
        only_inside(bowl(x, |_| 0.2), [sum(x) - 1.0001, 0.9999 - sum(x)])
    });
    // Only a failure reports constraints.
    assert_solved((8, 0.0, 1.0), 400, 0.0, |x| match gaps(x) {
        gaps if gaps.iter().all(|&gap| gap < 0.0) => bowl(x, |i| (i + 1.0) / 10.0).into(),
        gaps => Outcome::failed("out of order").with_constraints(gaps),
    });
}

#[test]
fn an_optimum_at_the_edge_of_the_values_is_reached() {
    assert_solved((6, 0.0, 1.0), 800, 0.175, |x| only_inside(bowl(x, |i| 0.8 - i / 10.0), gaps(x)));
    assert_solved((4, -5.0, 5.0), 800, 3.0, |x| only_inside(sum(x), [bowl(x, |_| 1.0) - 0.25]));
    assert_solved((6, 0.0, 1.0), 400, -0.067995, |x| {
        let excess = sum(x) - 1.0;
        equal(if excess.abs() < 1e-6 { portfolio(x) } else { f64::NAN }, [excess])
    });
}

#[test]
fn the_search_works_outwards_from_a_guess_whether_or_not_it_is_feasible() {
    // A narrow well at 3, 3, …, of which a point far away shows nothing.
    fn well(x: &[f64]) -> f64 {
        1.0 - (-bowl(x, |_| 3.0)).exp()
    }
    let objectives: [Objective; 4] = [
        |x| well(x).into(),
        |x| (well(x), [sum(x) - 15.5]).into(),
        |x| only_inside(well(x), [sum(x) - 15.5]),
        |x| equal(well(x), [sum(x) - 15.0]),
    ];
    let guess = [3.4, 3.1, 2.9, 3.3, 3.2];
    for spec in ["quasi-newton", "auto"] {
        for (case, objective) in objectives.into_iter().enumerate() {
            let mut distances = Vec::new();
            let run = Run::new(Reals::cube(5, -5.0, 5.0).unwrap()).start(&guess).budget(1_000);
            let report =
                run.target(1e-6).minimize(&algorithm(&spec.parse().unwrap()).unwrap(), |x| {
                    distances.push(
                        x.iter().zip(guess).map(|(x, at)| (x - at).abs()).fold(0.0, f64::max),
                    );
                    objective(x)
                });
            let report = report.unwrap();
            assert!(report.is_feasible() && report.evaluations < 100, "{spec}, {case}: {report:?}");
            assert!(
                distances.iter().take(20).all(|&far| far < 2.0),
                "{spec}, {case}: {distances:?}"
            );
        }
    }
}

#[test]
fn no_gradient_is_measured_at_a_scale_at_which_the_function_is_rough() {
    let smooth = |x: &[f64]| bowl(x, |i| i / 10.0);
    let jitter = |x: &[f64]| seeded(sum(x).to_bits()).random::<f64>();
    type Function<'a> = &'a dyn Fn(&[f64]) -> f64;
    let rough: [Function<'_>; 2] =
        [&|x| smooth(x) + 0.01 * jitter(x), &|x| (50.0 * smooth(x)).round()];
    for (spec, function) in
        ["quasi-newton", "auto"].into_iter().flat_map(|spec| rough.map(|f| (spec, f)))
    {
        let mut points: Vec<Vec<f64>> = Vec::new();
        let run = Run::new(Reals::cube(8, 0.0, 1.0).unwrap()).budget(50);
        let report = run.minimize(&algorithm(&spec.parse().unwrap()).unwrap(), |x| {
            points.push(x.to_vec());
            function(x)
        });
        report.unwrap();
        let is_near = |a: &[f64], b: &[f64]| a.iter().zip(b).all(|(a, b)| (a - b).abs() < 1e-3);
        let repeats =
            (0..points.len()).filter(|&k| points[..k].iter().any(|old| is_near(old, &points[k])));
        assert!(repeats.count() <= 4, "{spec}");
    }
}

/// The worst of four seeds: the true excess at the answer, from a guess, with 0.1% of noise.
fn excess_under_slight_noise(spec: &str, budget: u64, objective: Objective, least: f64) -> f64 {
    let excess = |seed| {
        let mut rng = seeded(seed);
        let run = Run::new(Reals::cube(4, -10.0, 10.0).unwrap()).start(&[-1.0, 2.0, 0.5, -2.0]);
        let report = run.seed(seed).budget(budget).minimize(
            &algorithm(&spec.parse().unwrap()).unwrap(),
            |x| {
                let truth = objective(x);
                let value = truth.value() * (1.0 + rng.random_range(-1e-3..1e-3));
                Outcome::constrained(value, truth.constraints().to_vec())
                    .with_equalities(truth.equalities())
            },
        );
        let report = report.unwrap();
        if report.is_feasible() {
            objective(&report.best_point).value() - least
        } else {
            f64::INFINITY
        }
    };
    (0..4).map(excess).fold(0.0, f64::max)
}

#[test]
fn a_trust_region_makes_a_short_search_under_slight_noise() {
    let valley: Objective = |x| (1.0 + bowl(x, |_| 1.0) + 5.0 * (sum(x) - 4.0).powi(2)).into();
    let in_ball: Objective = |x| (10.0 + sum(x), [bowl(x, |_| 0.0) - 4.0]).into();
    let on_plane: Objective = |x| equal(bowl(x, |_| 0.0), [sum(x) - 4.0]);
    for spec in ["trust-region", "auto"] {
        for (objective, least) in [(valley, 1.0), (in_ball, 6.0), (on_plane, 4.0)] {
            let excess = excess_under_slight_noise(spec, 60, objective, least);
            assert!(excess < 0.03, "{spec} is {excess:e} above {least}");
        }
    }
}
