//! Runs that are killed and resumed from their journal.

use std::os::unix::process::ExitStatusExt;
use std::process::Command;
use std::thread;

use eclose_core::{Bits, Reals};
use serde_json::Value;

use super::{Desk, for_each_algorithm, refusal, result};

const SPACE: &str = r#"variable = [
    { name = "rate", type = "real", lower = 1e-5, upper = 10.0, scale = "log", start = 0.01 },
    { name = "depth", type = "integer", lower = 1, upper = 12, start = 3 },
    { name = "kernel", type = "choice", values = ["flat", "round", "sharp"], start = "sharp" },
    { name = "folds", type = "fixed", value = 5 },
]"#;

/// The shell's parent is eclose, which the program can then kill at an exact moment.
const TUNE: &str = "tune $PPID";
const SQUARES: &str = "squares $PPID";

/// Whether the run lasted until `points` were sent, and was killed with no chance to clean up.
fn kill_after(points: usize, mut command: Command) -> bool {
    command.env("KILL_AFTER", points.to_string()).output().unwrap().status.signal() == Some(9)
}

/// Resumes, and checks that all of the journal is used, and that only the rest is paid for, apart
/// from the one point that checks the program.
fn resume(desk: &Desk, objective: &str, flags: &str) -> Value {
    let entries = desk.lines("run.jsonl");
    let finished = entries[1..].iter().filter(|line| line.ends_with('}')).count();
    desk.take_points();
    let output = desk.command(objective, flags).output().unwrap();
    let checks = 1 + String::from_utf8_lossy(&output.stderr).matches("asked again").count();
    let mut result = result(&output);
    assert_eq!(result["replayed"], finished);
    let paid =
        desk.take_points().len() + finished - result["evaluations"].as_u64().unwrap() as usize;
    assert!((checks..=checks + 1).contains(&paid), "{paid} evaluations beside the run's own");
    result["replayed"] = 0.into();
    result
}

/// A journal's lines without their times, in an order that does not depend on the workers.
fn sorted(mut lines: Vec<String>) -> Vec<String> {
    lines
        .iter_mut()
        .for_each(|line| line.truncate(line.find(r#","origin""#).unwrap_or(line.len())));
    lines.sort();
    lines
}

#[test]
fn a_tuning_run_survives_failures_a_kill_and_an_extension() {
    let [desk, other_desk] = ["auto"; 2].map(Desk::new);
    desk.write("space.toml", SPACE);
    other_desk.write("space.toml", SPACE);
    let flags = |rest: &str| format!("--space space.toml --timeout 2 --journal run.jsonl {rest}");
    let broken = |budget: u32| flags(&format!("--workers 8 --in-order --budget {budget}"));

    let (extended, (unbroken, points)) = thread::scope(|scope| {
        let unbroken = scope.spawn(|| other_desk.solve(TUNE, &flags("--budget 500")));
        assert!(kill_after(137, desk.command(TUNE, &broken(300))));
        assert!((130..=138).contains(&desk.lines("run.jsonl").len()));
        assert_eq!(resume(&desk, TUNE, &broken(300))["evaluations"], 300);
        (resume(&desk, TUNE, &broken(500)), unbroken.join().unwrap())
    });
    assert_eq!(extended, unbroken);
    assert_eq!(sorted(desk.lines("run.jsonl")), sorted(other_desk.lines("run.jsonl")));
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
    for points in [333, 700] {
        let lasts = unbroken["evaluations"].as_u64().unwrap() > points as u64;
        assert_eq!(kill_after(points, desk.command(SQUARES, &flags)), lasts);
    }
    assert_eq!(resume(desk, SQUARES, &flags), unbroken);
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

#[test]
fn kills_with_eight_workers_lose_only_what_was_under_way() {
    let desk = Desk::new("auto");
    let flags = "--reals 5 --lower -5 --upper 5 --workers 8 --budget 400 --journal run.jsonl";
    let mut kept = Vec::new();
    for points in [20, 90, 171, 333] {
        assert!(kill_after(points, desk.command("uneven $PPID", flags)));
        let lines = desk.lines("run.jsonl");
        assert!(lines.starts_with(&kept));
        kept = lines;
    }
    // Each kill can cut eight points short, and each start checks the program with up to two.
    assert!(kept.len() > 333 - 4 * (8 + 2));
    let finished = resume(&desk, "uneven $PPID", flags);
    assert_eq!((&finished["evaluations"], desk.lines("run.jsonl").len()), (&400.into(), 401));
    assert_eq!(resume(&desk, "uneven $PPID", flags), finished);
}

#[test]
fn a_program_whose_values_have_changed_is_refused_unless_vouched_for() {
    for (objective, noise) in [("shifted", ""), ("noisy", ""), ("noisy", "--noisy")] {
        let desk = Desk::new("auto");
        let flags =
            |rest| format!("--reals 2 --lower -5 --upper 5 --journal run.jsonl {noise} {rest}");
        let (first, _) = desk.solve(objective, &flags("--budget 80"));
        let (again, _) = desk.solve(objective, &flags("--budget 80"));
        assert_eq!((&again["best_value"], &again["replayed"]), (&first["best_value"], &80.into()));

        desk.write("shift", "100");
        let journal = desk.lines("run.jsonl");
        let message = refusal(&mut desk.command(objective, &flags("--budget 90")));
        assert!(
            message.contains("now answers") && message.contains("--same-objective"),
            "{message}"
        );
        assert_eq!(desk.lines("run.jsonl"), journal);
        desk.solve(objective, &flags("--budget 90 --same-objective"));
    }
}

#[test]
fn an_edit_of_the_script_is_caught_away_from_the_best_point() {
    let desk = Desk::new("random");
    let script =
        |other| format!("while read x; do [ $x = [0,0,0] ] && echo -1 || echo {other}; done");
    let mut command = desk.optimize("--bits 3 --journal run.jsonl");
    command.args(["--command", "sh f.sh"]);
    desk.write("f.sh", &script(1));
    result(&command.output().unwrap());
    desk.write("f.sh", &script(-2));
    let later = std::time::SystemTime::now() + std::time::Duration::from_secs(60);
    std::fs::File::open(desk.folder.path().join("f.sh")).unwrap().set_modified(later).unwrap();
    assert!(refusal(&mut command).contains("now answers -2"));
}
