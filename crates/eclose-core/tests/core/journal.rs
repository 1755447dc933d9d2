//! The journal's file: what opens, what is refused, and what is kept.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;
use std::{fs, thread};

use eclose_core::{
    Bits, Error, Journal, Outcome, Parallel, Reals, Recheck, Report, Run, Variable, Variables,
    random,
};
use tempfile::TempDir;

fn new_path() -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("run.jsonl");
    (folder, path)
}

fn run(path: &Path, budget: u64) -> Run<'static, Reals> {
    Run::new(Reals::cube(2, -1.0, 1.0).unwrap()).budget(budget).journal(path)
}

/// The report, and the calls that were paid for.
fn solve(run: Run<'_, Reals>) -> Result<(Report<Reals>, u64), Error> {
    let mut calls = 0;
    let report = run.minimize(&random::Params::default(), |x| {
        calls += 1;
        x[0].abs() + x[1].abs()
    })?;
    Ok((report, calls))
}

fn assert_refused_untouched(path: &Path, cause: &str, attempt: impl FnOnce() -> Option<Error>) {
    let before = fs::read(path).unwrap();
    let message = attempt().expect("it is refused").to_string();
    assert!(message.contains(cause), "{message}");
    assert_eq!(fs::read(path).unwrap(), before);
}

#[test]
fn version_1_opens() {
    let (_folder, path) = new_path();
    fs::write(&path, include_bytes!("../fixtures/journal-1.jsonl")).unwrap();
    let variables = Variables::new([
        Variable::real("rate", 1e-3, 1.0).log().start(0.01),
        Variable::choice("kernel", ["flat", "round"]),
    ]);
    let variables = variables.unwrap();
    let run = Run::new(variables.space()).budget(5).journal(Journal::of("python3 f.py", &path));
    let report = run.minimize(&random::Params::default(), |_| 7.0).unwrap();
    assert_eq!((report.best_value, report.violation, report.replayed), (-2.0, 0.0, 1));
    let best = variables.read(&report.best_point).to_string();
    assert_eq!(best, r#"{"rate":0.0314159265359,"kernel":"round"}"#);
}

#[test]
fn version_2_opens_with_its_equalities_and_its_order() {
    let (_folder, path) = new_path();
    let fixture = include_bytes!("../fixtures/journal-2.jsonl");
    fs::write(&path, fixture).unwrap();
    let finish = |run: Run<'_, Reals>| {
        let mut search = run.ask_tell(random::Params { population: 2 }).unwrap();
        assert!(search.ask().unwrap().is_none());
        search.finish().unwrap()
    };
    let report = finish(run(&path, 5));
    assert_eq!((report.best_value, report.failures, report.replayed), (3.0, 1, 5));
    assert_eq!(finish(run(&path, 5).tolerance(0.01)).best_value, 1.0);
    assert_eq!(fs::read(&path).unwrap(), fixture);
}

#[test]
fn a_closure_is_rechecked_on_request() {
    let (_folder, path) = new_path();
    let checked = || run(&path, 20).journal(Journal::from(&path).recheck(Recheck::Quick));
    assert_eq!([(); 2].map(|()| solve(checked()).unwrap().1), [20, 1]);
    assert_refused_untouched(&path, "now answers 30.0, and not", || {
        checked().minimize(&random::Params::default(), |_| 30.0).err()
    });
}

#[test]
fn a_journal_cut_at_any_byte_resumes_to_the_same_file() {
    let (_folder, path) = new_path();
    solve(run(&path, 3)).unwrap();
    let whole = fs::read(&path).unwrap();
    for cut in 0..=whole.len() {
        fs::write(&path, &whole[..cut]).unwrap();
        let finished = whole[..whole.len().min(cut + 1)].iter().filter(|&&b| b == b'\n').count();
        let (_, calls) = solve(run(&path, 3)).unwrap();
        assert_eq!(calls, 3 - finished.saturating_sub(1) as u64, "cut at {cut}");
        assert_eq!(fs::read(&path).unwrap(), whole, "cut at {cut}");
    }
}

#[test]
fn a_line_cut_within_a_character_or_an_escape_is_torn() {
    let (_folder, path) = new_path();
    solve(run(&path, 1)).unwrap();
    let whole = fs::read(&path).unwrap();
    let line = r#"{"point":[-1e-7,0.5],"failure":"größe \"\u001b"}"#.as_bytes();
    for cut in 0..line.len() {
        fs::write(&path, [&whole, &line[..cut]].concat()).unwrap();
        assert_eq!(solve(run(&path, 1)).unwrap().1, 0, "cut at {cut}");
    }
}

#[test]
fn a_journal_saved_by_an_editor_or_after_a_power_cut_opens() {
    let (_folder, path) = new_path();
    solve(run(&path, 10)).unwrap();
    let text = fs::read_to_string(&path).unwrap();
    for saved in [format!("\u{feff}{}", text.replace('\n', "\r\n\r\n")), text + "\0\0\0"] {
        fs::write(&path, saved).unwrap();
        assert_eq!(solve(run(&path, 12)).unwrap().1, 2);
        assert_eq!(solve(run(&path, 12)).unwrap().1, 0);
    }
}

#[test]
fn another_seed_keeps_the_best_point() {
    let (_folder, path) = new_path();
    let (first, _) = solve(run(&path, 500)).unwrap();
    let (second, calls) = solve(run(&path, 3).seed(2)).unwrap();
    assert_eq!(
        (second.best_point, second.best_value, calls),
        (first.best_point, first.best_value, 3)
    );
}

#[test]
fn another_space_or_objective_is_refused() {
    let (_folder, path) = new_path();
    solve(run(&path, 5).journal(Journal::of("f", &path))).unwrap();
    assert_refused_untouched(&path, "another space", || {
        solve(Run::new(Reals::cube(2, -1.0, 2.0).unwrap()).journal(&path)).err()
    });
    assert_refused_untouched(&path, "another space", || {
        let run = Run::new(Bits::new(2).unwrap()).journal(&path);
        run.minimize(&random::Params::default(), |_| 0.0).err()
    });
    assert_refused_untouched(&path, "values of `f`, not of `g`", || {
        solve(run(&path, 5).journal(Journal::of("g", &path))).err()
    });
}

#[test]
fn other_files_and_damage_are_refused() {
    let (_folder, path) = new_path();
    solve(run(&path, 3)).unwrap();
    let journal = fs::read_to_string(&path).unwrap();
    for (contents, cause) in [
        ("my notes".to_owned(), "not an eclose journal"),
        (r#"{"a": 1}"#.to_owned(), "not an eclose journal"),
        (journal.replace(r#""version":2"#, r#""version":3"#), "format version 3"),
        (journal.replacen(r#"{"point""#, r#"{"po"#, 1), "line 2 is damaged"),
        (journal.replace(r#""version":2"#, r#""version":two"#), "header is damaged"),
        (journal.clone() + "{\"point\":[0,0],\"value\":0,}\n", "line 5 is damaged: trailing comma"),
        (journal + r#"{"point":[0,5],"value":0}"#, "line 5 is damaged: its `x[1]`"),
    ] {
        fs::write(&path, contents).unwrap();
        assert_refused_untouched(&path, cause, || solve(run(&path, 3)).err());
    }
}

#[test]
fn two_runs_never_share_a_journal() {
    let (_folder, path) = new_path();
    let mut second = None;
    let first = run(&path, 1).minimize(&random::Params::default(), |_| {
        second = solve(run(&path, 1)).err();
        0.0
    });
    assert!(first.is_ok());
    assert!(second.unwrap().to_string().contains("another run is using"));
}

#[test]
fn a_point_is_journaled_while_other_threads_still_work() {
    let (_folder, path) = new_path();
    let calls = AtomicUsize::new(0);
    let has_entry = || fs::read_to_string(&path).unwrap().contains("point");
    let mut objective = Parallel::new(|_: &[f64]| {
        let waits = rayon::current_num_threads() > 1 && calls.fetch_add(1, Relaxed) == 0;
        let mut pauses = (0..6_000).map(|_| thread::sleep(Duration::from_millis(10)));
        assert!(!waits || pauses.any(|()| has_entry()));
        0.0
    });
    run(&path, 2).optimize(&random::Params::default(), &mut objective).unwrap();
}

#[test]
fn an_objective_that_never_worked_is_asked_again() {
    let (_folder, path) = new_path();
    assert!(run(&path, 5).minimize(&random::Params::default(), |_| f64::NAN).is_err());
    let (report, calls) = solve(run(&path, 5)).unwrap();
    assert_eq!((report.failures, calls), (0, 5));
}

#[test]
fn each_noisy_value_is_replayed_once() {
    let (_folder, path) = new_path();
    let mut calls = 0;
    let mut count_calls = |budget| {
        let run = Run::new(Bits::new(1).unwrap()).noisy(true).budget(budget).journal(&path);
        let report = run.maximize(&random::Params::default(), |_| {
            calls += 1;
            calls
        });
        report.unwrap().trace.iter().map(|step| step.value as i32).collect::<Vec<_>>()
    };
    count_calls(6);
    assert_eq!(count_calls(9), [1, 2, 3, 4, 5, 6, 7, 8, 9]);
}

#[test]
fn a_long_row_of_last_failures_is_asked_again() {
    let (_other_folder, unbroken) = new_path();
    solve(run(&unbroken, 30)).unwrap();
    for (failure, working, asked_again) in [
        (Outcome::failed("no licence"), 10, 20),
        (Outcome::failed("no licence"), 11, 0),
        (Outcome::new(f64::NAN), 10, 0),
    ] {
        let (_folder, path) = new_path();
        solve(run(&path, working)).unwrap();
        run(&path, 30).minimize(&random::Params::default(), |_| failure.clone()).unwrap();
        assert_eq!(solve(run(&path, 30)).unwrap().1, asked_again);
        assert_eq!(fs::read(&path).unwrap() == fs::read(&unbroken).unwrap(), asked_again > 0);
    }
}

#[test]
fn a_run_that_never_worked_does_not_tie_the_journal_to_its_objective() {
    let (_folder, path) = new_path();
    let named = |name| run(&path, 5).journal(Journal::of(name, &path));
    assert!(named("pyton f.py").minimize(&random::Params::default(), |_| f64::NAN).is_err());
    assert_eq!(solve(named("python f.py")).unwrap().1, 5);
}
