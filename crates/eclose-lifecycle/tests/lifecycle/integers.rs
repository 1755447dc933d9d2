//! Every real-vector algorithm searches whole numbers and choices.

use eclose_core::Kind;
use eclose_lifecycle::{Reals, Run, Variable, Variables};

use crate::for_each_algorithm;

#[test]
fn only_whole_numbers_are_evaluated_and_the_best_is_found() {
    let space = Reals::mixed([(-9.0, 9.0, Kind::Integer)]).unwrap();
    let parabola: fn(f64) -> f64 = |n| (4.0 * n - 3.0).powi(2);
    for_each_algorithm(|algorithm| {
        for (value, best) in [(parabola, 1.0), (|n| -n, 9.0)] {
            for (seed, cache) in [(0, false), (1, false), (1, true), (2, true)] {
                let run = Run::new(space.clone()).seed(seed).cache(cache);
                let report = run.minimize(algorithm, |x| {
                    assert!(x[0].fract() == 0.0 && x[0].abs() <= 9.0, "{x:?}");
                    value(x[0])
                });
                assert_eq!(report.unwrap().best_point, [best], "seed {seed}, cache {cache}");
            }
        }
    });
}

#[test]
fn mixed_variables_are_searched() {
    let variables = Variables::new([
        Variable::real("rate", 1e-6, 1.0).log(),
        Variable::integer("width", 1, 1024).log(),
        Variable::choice("kernel", ["a", "b", "c"]),
        Variable::fixed("folds", 5),
    ]);
    let variables = variables.unwrap();
    for_each_algorithm(|algorithm| {
        let report = Run::new(variables.space()).budget(3_000).minimize(algorithm, |x| {
            let point = variables.read(x);
            assert_eq!(point.integer("folds"), 5);
            let misses = (point.real("rate") / 1e-4).log10().abs()
                + (point.real("width") / 8.0).log2().abs();
            misses + f64::from(point.choice("kernel") != "b")
        });
        let report = report.unwrap();
        assert!(report.best_value < 0.5, "{}", variables.read(&report.best_point));
    });
}
