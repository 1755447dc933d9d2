//! Why a search ends.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Why a search ended. An algorithm passes it up with `?` after each evaluation.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Stop {
    /// Every evaluation of the budget was spent.
    Budget,
    /// A feasible point reached the target.
    Target,
    /// The time limit passed.
    Time,
    /// The best value stayed the same for the given number of evaluations.
    Stall,
    /// The given number of iterations was made.
    Iterations,
    /// The search has nothing more to try unless it is given a better point.
    Converged,
    /// Every point of the space was evaluated.
    Exhausted,
    /// The callback or the user asked to stop.
    Interrupted,
    /// The objective cannot go on.
    Aborted,
}

impl fmt::Display for Stop {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}
