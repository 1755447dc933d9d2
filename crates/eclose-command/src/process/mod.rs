//! A running program with pipes that never block, and that ends with all that it started.
//!
//! Each system gives a `Process` with the same methods. Dropping one kills it.

#[cfg(unix)]
mod blocked;
#[cfg(not(unix))]
mod threaded;
#[cfg(unix)]
mod unix;

use std::process::Command;

#[cfg(not(unix))]
pub(crate) use threaded::{Process, was_killed};
#[cfg(unix)]
pub(crate) use unix::{Process, was_killed};

/// A command line, as the system's shell runs it.
pub(crate) fn shell(line: &str) -> Command {
    let mut command = Command::new(if cfg!(windows) { "cmd" } else { "/bin/sh" });
    #[cfg(windows)]
    std::os::windows::process::CommandExt::raw_arg(&mut command, format!("/S /C \"{line}\""));
    #[cfg(not(windows))]
    command.args(["-c", line]);
    command
}
