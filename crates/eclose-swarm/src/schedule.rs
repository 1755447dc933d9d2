//! The clock of settings that change over a run.

use eclose_core::{Error, Evaluator, Reals, check_range};

/// The iterations that the paper's schedules last.
pub(crate) const DEFAULT_HORIZON: u64 = 300;

pub(crate) fn check_horizon(horizon: u64) -> Result<(), Error> {
    check_range("horizon", horizon, 1..=1_000_000_000_000)
}

/// The paper's t/T. A run that outlasts the horizon starts the schedule again.
pub(crate) fn progress(evaluator: &Evaluator<'_, Reals>, horizon: u64) -> f64 {
    (evaluator.iteration() % horizon) as f64 / horizon as f64
}
