//! Every algorithm resumes from a journal.

use std::fs;
use std::path::Path;

use eclose_core::JsonSpace;
use eclose_lifecycle::{Algorithm, BitString, Bits, Genome, Reals, Run, Variable, Variables};

use crate::for_each_algorithm;

/// Leaves what a kill would: the header, `finished` evaluations, and half a line.
fn kill_after(finished: usize, journal: &Path) -> usize {
    let text = fs::read_to_string(journal).unwrap();
    let kept: String = text.split_inclusive('\n').take(finished + 1).collect();
    fs::write(journal, kept.clone() + r#"{"point":[0"#).unwrap();
    kept.lines().count() - 1
}

fn check_resume<S: Genome + JsonSpace + Clone>(space: &S, value: impl Fn(&S::Point) -> f64) {
    for_each_algorithm(|algorithm: &dyn Algorithm<S>| {
        let folder = tempfile::tempdir().unwrap();
        let (straight, broken) = (folder.path().join("a"), folder.path().join("b"));
        let solve = |journal: &Path, budget| {
            let mut calls = 0;
            let run = Run::new(space.clone()).budget(budget).cache(true).journal(journal);
            let report = run.minimize(algorithm, |x| {
                calls += 1;
                value(x)
            });
            (report.unwrap(), calls)
        };
        let (expected, _) = solve(&straight, 1_000);

        solve(&broken, 400);
        for (killed_at, budget) in [(333, 800), (700, 1_000)] {
            let finished = kill_after(killed_at, &broken);
            let (report, calls) = solve(&broken, budget);
            assert_eq!(
                (report.replayed, calls),
                (finished as u64, report.evaluations - finished as u64)
            );
        }
        assert_eq!(fs::read_to_string(&broken).unwrap(), fs::read_to_string(&straight).unwrap());
        let (replayed, calls) = solve(&broken, 1_000);
        assert_eq!((replayed.trace, replayed.stop, calls), (expected.trace, expected.stop, 0));
    });
}

#[test]
fn a_killed_run_on_reals_resumes_to_the_same_points() {
    let value = |x: &[f64]| if x[0] > 4.0 { f64::NAN } else { x.iter().map(|x| x * x).sum() };
    check_resume(&Reals::cube(5, -5.0, 5.0).unwrap(), value);
}

#[test]
fn a_killed_run_on_bits_resumes_to_the_same_points() {
    check_resume(&Bits::new(70).unwrap(), |x: &BitString| x.count_ones() as f64);
}

#[test]
fn a_killed_run_on_named_variables_resumes_to_the_same_points() {
    let variables = Variables::new([
        Variable::real("rate", 1e-5, 10.0).log().start(0.01),
        Variable::integer("width", 1, 4096).log(),
        Variable::choice("kernel", ["a", "b", "c"]),
    ]);
    let variables = variables.unwrap();
    check_resume(&variables.space(), |x| {
        let point = variables.read(x);
        (point.real("rate") - 1.0).abs() + (point.real("width") - 30.0).abs()
    });
}
