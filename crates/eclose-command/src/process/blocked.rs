//! Telling from Linux's /proc that a program waits for its next point.
//!
//! Without this, a program whose answer we took for log would wait for us, and we for it. Where
//! /proc does not say, the user gets a hint, and the timeout ends the wait.

use std::fs;
use std::path::Path;

/// Whether a process or a descendant reads its standard input, and all their other threads wait
/// for each other, with no time limit.
pub(super) fn waits_for_input(process: u32) -> bool {
    count_readers(&process.to_string()).is_some_and(|readers| readers > 0)
}

/// The threads that read standard input, or `None` if any thread may still be at work.
fn count_readers(process: &str) -> Option<usize> {
    let mut readers = 0;
    for thread in fs::read_dir(Path::new("/proc").join(process).join("task")).ok()? {
        let thread = thread.ok()?.path();
        let read = |name| fs::read_to_string(thread.join(name)).ok();
        // The kernel function in which it sleeps, and its system call's number and arguments.
        let (function, call) = (read("wchan")?, read("syscall")?);
        let is_zero = |argument: usize| call.split(' ').nth(argument) == Some("0x0");
        let reads_input = function.contains("pipe") && is_zero(1);
        let waits_for_lock = function.contains("futex") && is_zero(4);
        if !(reads_input || waits_for_lock || function == "do_wait") {
            return None;
        }
        readers += usize::from(reads_input);
        for child in read("children")?.split_whitespace() {
            readers += count_readers(child)?;
        }
    }
    Some(readers)
}
