//! What a run tells its caller, on the way and at the end.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Cost, Error, Findings, Outcome, Space, Stop};

/// An evaluation that beat all before it.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Improvement {
    /// Which evaluation it was, counted from 1.
    pub evaluation: u64,
    /// The objective's value.
    pub value: f64,
    /// The sum of the constraints above zero; 0 for a feasible point.
    pub violation: f64,
}

/// The state of a run after an evaluation, as its callback sees it.
#[non_exhaustive]
pub struct Progress<'a, S: Space> {
    /// The evaluations so far.
    pub evaluations: u64,
    /// The evaluations that the run may make.
    pub budget: u64,
    /// The evaluations that gave no valid value.
    pub failures: u64,
    /// The best point and its value, once there is one.
    pub best: Option<(&'a S::Point, Improvement)>,
    /// The evaluation that has just been made, or been read from the journal.
    pub latest: Evaluation<'a, S>,
}

/// One point and what became of it.
#[non_exhaustive]
pub struct Evaluation<'a, S: Space> {
    /// The point's genes.
    pub genes: &'a [S::Gene],
    /// What the objective answered.
    pub outcome: &'a Outcome,
    /// How the run ranks it.
    pub cost: Cost,
}

/// The result of a run.
#[non_exhaustive]
pub struct Report<S: Space> {
    /// The best point. Check [`is_feasible`](Self::is_feasible) if there are constraints.
    pub best_point: <S::Point as ToOwned>::Owned,
    /// The objective's value there.
    pub best_value: f64,
    /// The sum of its constraints above zero; 0 for a feasible point.
    pub violation: f64,
    /// The calls of the objective.
    pub evaluations: u64,
    /// The calls that gave no valid value.
    pub failures: u64,
    /// The evaluations that a journal answered, and that were not paid for again.
    pub replayed: u64,
    /// Whether the objective was declared or found to be noisy. The value is then an estimate.
    pub noisy: bool,
    /// Why the run ended.
    pub stop: Stop,
    /// What went wrong, if the objective or the journal broke after a valid value was found.
    pub error: Option<Error>,
    /// The seed, with which the run can be repeated.
    pub seed: u64,
    /// Each evaluation that beat all before it.
    pub trace: Vec<Improvement>,
    /// What else the algorithm learnt.
    pub findings: Findings<S::Gene>,
}

impl<S: Space> Report<S> {
    /// Whether the best point meets every constraint. If not, it is the least violating one.
    pub fn is_feasible(&self) -> bool {
        self.violation == 0.0
    }
}

impl<S: Space> fmt::Debug for Report<S>
where
    <S::Point as ToOwned>::Owned: fmt::Debug,
{
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Report")
            .field("best_point", &self.best_point)
            .field("best_value", &self.best_value)
            .field("violation", &self.violation)
            .field("evaluations", &self.evaluations)
            .field("failures", &self.failures)
            .field("stop", &self.stop)
            .field("seed", &self.seed)
            .finish_non_exhaustive()
    }
}
