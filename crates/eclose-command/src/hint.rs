//! When to tell the user that a silent program may be waiting for us.

use std::time::Duration;

use crate::health::FLUSH_HINT;
use crate::log::with_log;
use crate::worker::Worker;

/// The wait for the first answer after which the user gets the hint.
const SILENCE: Duration = Duration::from_secs(3);

/// Later, the wait must also be this many times the longest one so far.
const OVERDUE: u32 = 10;

pub(crate) struct Hint {
    longest_answer: Option<Duration>,
    is_given: bool,
}

impl Hint {
    /// A program that is started for each point needs no hint, as it does not talk to us.
    pub(crate) fn new(is_needed: bool) -> Self {
        Self { longest_answer: None, is_given: !is_needed }
    }

    pub(crate) fn saw_answer(&mut self, waited: Duration) {
        self.longest_answer = self.longest_answer.max(Some(waited));
    }

    /// Once a program has answered it is known to flush, but a line of log may be a failed answer.
    pub(crate) fn is_due(&self, worker: &Worker) -> bool {
        let is_overdue = |longest| worker.has_logged() && worker.waited() > OVERDUE * longest;
        !self.is_given && worker.waited() > SILENCE && self.longest_answer.is_none_or(is_overdue)
    }

    /// Whether it is worth giving when a point ends with no answer.
    pub(crate) fn may_explain_failure(&self) -> bool {
        !self.is_given && self.longest_answer.is_none()
    }

    pub(crate) fn give(&mut self, log: &[String]) -> String {
        self.is_given = true;
        let hint = format!(
            "No answer yet, which is fine if it is slow. {FLUSH_HINT} An answer is a line that \
             holds only a number, or {{\"value\": …}}."
        );
        with_log(hint, log)
    }
}
