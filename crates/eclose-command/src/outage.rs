//! Telling a program that has broken, as when its licence server is gone, from a search that is in
//! a region where every point fails.
//!
//! A streak of failures that is unlikely at the program's earlier rate of failure is suspicious.
//! A point that worked is then asked again, which settles it.

use eclose_core::{Outcome, Recheck, tries_to_succeed};

/// The shortest streak that is suspicious. A shorter one would spend more evaluations on checks,
/// and a longer one more on a broken program.
const SHORTEST_STREAK: u64 = 5;

#[derive(Default)]
pub(crate) struct OutageWatch {
    /// The request of the latest point that had a value.
    worked: Vec<u8>,
    /// The counts before the streak.
    evaluations: u64,
    failures: u64,
    streak: u64,
}

impl OutageWatch {
    pub(crate) fn count(&mut self, request: &[u8], outcome: &Outcome) {
        // A broken constraint is reason enough for a point to have no value.
        let is_explained = outcome.violation() > 0.0;
        if outcome.value().is_finite() {
            self.saw_working(request);
        } else if !is_explained {
            self.streak += 1;
        }
    }

    /// Ends the streak. Its failures count from now on, so the next must be longer to be suspicious.
    pub(crate) fn saw_working(&mut self, request: &[u8]) {
        request.clone_into(&mut self.worked);
        self.evaluations += self.streak + 1;
        self.failures += self.streak;
        self.streak = 0;
    }

    /// A point that worked, if the streak is long enough to ask for it again.
    pub(crate) fn point_to_check(&self) -> Option<&[u8]> {
        let is_suspicious = self.streak >= SHORTEST_STREAK
            && self.streak > tries_to_succeed(self.failures, self.evaluations, u64::MAX);
        (is_suspicious && !self.worked.is_empty()).then_some(&self.worked)
    }

    /// How often that point must fail to show an outage, if the program also fails at random.
    pub(crate) fn tries(&self) -> u64 {
        tries_to_succeed(self.failures, self.evaluations, Recheck::MOST_TRIES)
    }

    pub(crate) fn streak(&self) -> u64 {
        self.streak
    }
}
