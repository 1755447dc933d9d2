//! Every algorithm prefers a feasible point, and marks an infeasible answer.

use eclose_lifecycle::{Bits, Reals, Run};

use crate::for_each_algorithm;

#[test]
fn a_feasible_string_beats_a_better_infeasible_one() {
    for_each_algorithm(|algorithm| {
        let run = Run::new(Bits::new(4).unwrap());
        let report =
            run.maximize(algorithm, |x| (x.count_ones() as f64, [f64::from(x[3])])).unwrap();
        assert!(report.is_feasible());
        assert!(report.best_point.iter().by_vals().eq([true, true, true, false]));
    });
}

#[test]
fn with_no_feasible_string_the_least_violating_one_is_marked() {
    for_each_algorithm(|algorithm| {
        let ones_and_violation = |ones: usize| (ones as f64, [ones as f64 + 1.0]);
        let run = Run::new(Bits::new(4).unwrap());
        let report = run.maximize(algorithm, |x| ones_and_violation(x.count_ones())).unwrap();
        assert!(!report.is_feasible());
        assert_eq!((report.best_point.count_ones(), report.violation), (0, 1.0));
    });
}

#[test]
fn a_real_optimum_on_a_constraint_is_approached_from_inside() {
    for_each_algorithm(|algorithm| {
        let run = || Run::new(Reals::cube(2, -2.0, 2.0).unwrap());
        let report = run().minimize(algorithm, |x| (x[0].hypot(x[1]), [1.0 - x[0]])).unwrap();
        assert!(report.is_feasible() && (1.0..1.1).contains(&report.best_value), "{report:?}");
        let report = run().minimize(algorithm, |x| (x[0], [3.0 - x[0]])).unwrap();
        assert!(!report.is_feasible() && report.violation < 1.05, "{report:?}");
    });
}

#[test]
fn the_number_of_constraints_may_differ_between_points() {
    for_each_algorithm(|algorithm| {
        let report =
            Run::new(Reals::cube(2, -2.0, 2.0).unwrap()).budget(600).minimize(algorithm, |x| {
                let broken: Vec<f64> = x.iter().map(|x| 0.5 - x).filter(|&g| g > 0.0).collect();
                (x[0] + x[1], broken)
            });
        assert!(report.unwrap().best_point.iter().all(|&x| x >= 0.5));
    });
}

#[test]
fn constraints_lead_the_way_where_there_is_no_value() {
    for_each_algorithm(|algorithm| {
        let run = Run::new(Reals::cube(2, -2.0, 2.0).unwrap());
        let report = run.minimize(algorithm, |x| {
            let outside = (x[0] - 1.0).hypot(x[1]) - 0.3;
            ((outside <= 0.0).then_some(x[1]), [outside])
        });
        let report = report.unwrap();
        assert!(report.is_feasible() && report.best_value == report.best_point[1], "{report:?}");
        assert!(report.trace.iter().all(|step| step.value.is_finite()));
    });
}

#[test]
fn an_equality_is_met_within_the_tolerance() {
    for_each_algorithm(|algorithm| {
        let run = Run::new(Reals::cube(2, -2.0, 2.0).unwrap()).tolerance(0.05);
        let report = run.minimize(algorithm, |x| (x[0].abs(), [], [x[0] + x[1] - 1.0])).unwrap();
        let residual = report.best_point.iter().sum::<f64>() - 1.0;
        assert!(report.is_feasible() && residual.abs() <= 0.05, "{report:?}");
    });
}

#[test]
fn constraints_lead_the_way_where_a_string_has_no_value() {
    for_each_algorithm(|algorithm| {
        for seed in 0..4 {
            let report = Run::new(Bits::new(6).unwrap()).seed(seed).maximize(algorithm, |x| {
                let ones = x.count_ones() as f64;
                ((ones <= 2.0).then_some(ones), [ones - 2.0])
            });
            assert!(report.unwrap().is_feasible());
        }
    });
}
