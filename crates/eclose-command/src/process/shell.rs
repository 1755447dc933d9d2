//! The system's shell.

use std::process::Command;

/// A command line, as the system's shell runs it.
pub(crate) fn shell(line: &str) -> Command {
    let mut command = Command::new(if cfg!(windows) { "cmd" } else { "/bin/sh" });
    #[cfg(windows)]
    std::os::windows::process::CommandExt::raw_arg(&mut command, format!("/S /C \"{line}\""));
    #[cfg(not(windows))]
    command.args(["-c", line]);
    command
}
