//! However a run ends, it leaves no process behind; and Ctrl-C prints the best so far.

use std::process::{Output, Stdio};
use std::time::Duration;
use std::{fs, thread};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use super::Desk;

/// It starts one child in its process group and one outside, answers once, and hangs.
const PARENT: &str = "sleep 600 & echo $! >> pids; setsid sleep 600 & echo $! $$ >> pids
    read x; echo 7; read x && echo $$ > hanging && sleep 600";

fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    for _ in 0..30_000 {
        if holds() {
            return;
        }
        thread::sleep(Duration::from_millis(2));
    }
    panic!("waited a minute until {what}");
}

fn is_running(pid: &str) -> bool {
    fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| !stat.contains(") Z "))
}

/// Runs [`PARENT`], sends eclose the signal once it hangs, and checks that its family dies.
fn end_run(desk: &Desk, flags: &str, signal: Option<Signal>) -> Output {
    let mut eclose = desk.optimize(&format!("--bits 20 --journal run.jsonl {flags}"));
    let run = eclose.args(["--command", PARENT]).stdout(Stdio::piped()).stderr(Stdio::piped());
    let run = run.spawn().unwrap();
    if let Some(signal) = signal {
        wait_until("the program hangs", || !desk.lines("hanging").is_empty());
        kill_process(Pid::from_child(&run), signal).unwrap();
    }
    let output = run.wait_with_output().unwrap();
    let family = desk.lines("pids").join(" ");
    assert!(family.split(' ').count() >= 3);
    wait_until("the family has died", || !family.split(' ').any(is_running));
    output
}

#[test]
fn nothing_outlives_the_end_a_timeout_or_a_kill() {
    assert!(end_run(&Desk::new("random"), "--budget 1", None).status.success());
    assert!(end_run(&Desk::new("random"), "--budget 2 --timeout 2", None).status.success());
    end_run(&Desk::new("random"), "", Some(Signal::KILL));
}

#[test]
fn an_interrupt_prints_the_best_and_records_no_failure() {
    for signal in [Signal::INT, Signal::TERM] {
        let desk = Desk::new("random");
        let output = end_run(&desk, "", Some(signal));
        let result: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!((&result["best_value"], &result["stop"]), (&7.0.into(), &"interrupted".into()));
        assert_eq!((output.status.code(), desk.lines("run.jsonl").len()), (Some(130), 2));
    }
}
