//! Why a worker has no answer.

use std::fmt;
use std::process::ExitStatus;
use std::time::Duration;

/// Why a worker has no answer, and must be restarted. A text is a clause that begins with "it".
#[derive(Debug, PartialEq)]
pub(crate) enum Trouble {
    /// It ended with this status, or closed its output.
    Exited(Option<ExitStatus>),
    TimedOut(Duration),
    /// It printed only log for its point.
    NoAnswer(String),
    /// It answered in a form that cannot be read.
    Malformed(String),
    /// Its answer has a key that the protocol lacks.
    WrongKey(String),
    /// Answers no longer pair with points.
    OutOfStep(String),
}

impl fmt::Display for Trouble {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exited(Some(status)) => write!(out, "it ended ({status})"),
            Self::Exited(None) => out.write_str("it closed its output"),
            Self::TimedOut(limit) => write!(out, "it timed out after {} s", limit.as_secs_f64()),
            Self::NoAnswer(text)
            | Self::Malformed(text)
            | Self::WrongKey(text)
            | Self::OutOfStep(text) => out.write_str(text),
        }
    }
}
