//! Runs that are killed and resumed from their journal.

use std::collections::BTreeSet;
use std::process::{Command, Stdio};

use eclose_core::{Bits, Reals};
use serde_json::Value;

use super::{Desk, for_each_algorithm, refusal, wait_until};

const SPACE: &str = r#"variable = [
    { name = "rate", type = "real", lower = 1e-5, upper = 10.0, scale = "log", start = 0.01 },
    { name = "depth", type = "integer", lower = 1, upper = 12, start = 3 },
    { name = "kernel", type = "choice", values = ["flat", "round", "sharp"], start = "sharp" },
    { name = "folds", type = "fixed", value = 5 },
]"#;

/// Kills a run, with no chance to clean up, once its journal has `evaluations`.
fn kill_near(evaluations: usize, desk: &Desk, mut command: Command) {
    let mut run = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    wait_until("the journal has grown", || {
        desk.lines("run.jsonl").len() > evaluations || run.try_wait().unwrap().is_some()
    });
    run.kill().unwrap();
    run.wait().unwrap();
}

/// Resumes, and checks that the program is sent no point that the journal holds.
fn resume(desk: &Desk, objective: &str, flags: &str) -> Value {
    let read = |line: &String| serde_json::from_str::<Value>(line).ok();
    let entries = desk.lines("run.jsonl");
    let finished: BTreeSet<_> =
        entries[1..].iter().filter_map(read).map(|entry| entry["point"].to_string()).collect();
    desk.take_points();
    let (mut result, sent) = desk.solve(objective, flags);
    assert!(sent.iter().filter_map(read).all(|point| !finished.contains(&point.to_string())));
    assert_eq!(result["replayed"], finished.len());
    result["replayed"] = 0.into();
    result
}

fn sorted(mut lines: Vec<String>) -> Vec<String> {
    lines.sort();
    lines
}

#[test]
fn a_tuning_run_survives_failures_a_kill_and_an_extension() {
    let desk = Desk::new("auto");
    desk.write("space.toml", SPACE);
    let flags = |rest: &str| format!("--space space.toml --timeout 0.5 {rest}");
    let broken = |budget: u32| flags(&format!("--workers 8 --journal run.jsonl --budget {budget}"));

    let mut first = desk.command("tune", &broken(300));
    first.env("PAUSE_MS", "10");
    kill_near(137, &desk, first);
    assert!(desk.lines("run.jsonl").len() < 300, "the kill came in time");
    assert_eq!(resume(&desk, "tune", &broken(300))["evaluations"], 300);
    let extended = resume(&desk, "tune", &broken(500));

    let (unbroken, points) = desk.solve("tune", &flags("--journal unbroken.jsonl --budget 500"));
    assert_eq!(extended, unbroken);
    assert_eq!(sorted(desk.lines("run.jsonl")), sorted(desk.lines("unbroken.jsonl")));
    assert_eq!(points[0], r#"{"rate":0.01,"depth":3,"kernel":"sharp","folds":5}"#);
    assert_eq!((&unbroken["evaluations"], &unbroken["feasible"]), (&500.into(), &true.into()));
    assert_eq!(unbroken["best_point"]["depth"], 6);
    for failure in [r#""value":"nan""#, "the mesh is tangled", "timed out"] {
        assert!(desk.lines("run.jsonl").concat().contains(failure), "{failure}");
    }
}

fn check_killed_twice(desk: &Desk, space: &str) {
    let (unbroken, _) = desk.solve("squares", &format!("{space} --budget 1000"));
    let flags = format!("{space} --budget 1000 --journal run.jsonl");
    for evaluations in [333, 700] {
        let mut command = desk.command("squares", &flags);
        command.env("PAUSE_MS", "1");
        kill_near(evaluations, desk, command);
    }
    assert_eq!(resume(desk, "squares", &flags), unbroken);
}

#[test]
fn every_algorithm_resumes_after_two_kills() {
    for_each_algorithm::<Reals>(|desk| check_killed_twice(desk, "--reals 5 --lower -5 --upper 5"));
    for_each_algorithm::<Bits>(|desk| check_killed_twice(desk, "--bits 70"));
}

#[test]
fn another_algorithm_keeps_the_best_and_another_command_must_be_vouched_for() {
    let mut desk = Desk::new("pso");
    let flags = "--reals 2 --lower -5 --upper 5 --journal run.jsonl";
    let (first, _) = desk.solve("squares", &format!("{flags} --budget 300"));
    desk.algorithm = "random";
    let flags = format!("{flags} --budget 3 --seed 9");
    assert_eq!(desk.solve("squares", &flags).0["best_point"], first["best_point"]);

    assert!(refusal(&mut desk.command("squares again", &flags)).contains("--same-objective"));
    let (vouched, sent) = desk.solve("squares again", &format!("{flags} --same-objective"));
    assert_eq!((&vouched["best_point"], sent.len()), (&first["best_point"], 0));
}
