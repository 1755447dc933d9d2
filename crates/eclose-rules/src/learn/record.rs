//! What a learner hands back.

use eclose_core::{Improvement, StageLog};

use crate::{Error, Model};

/// A model, and how it was found.
#[derive(Clone, Debug, PartialEq)]
pub struct Learnt {
    /// The model.
    pub model: Model,
    /// The paper's miner's search for each rule, in order. The last may have found none.
    pub searches: Vec<SearchRecord>,
}

impl Learnt {
    /// The evaluations of all the searches.
    pub fn evaluations(&self) -> u64 {
        self.searches.iter().map(|search| search.evaluations).sum()
    }
}

/// What one search of a learner did.
#[derive(Clone, Debug, PartialEq)]
pub struct SearchRecord {
    /// The rules that it evaluated.
    pub evaluations: u64,
    /// Each evaluation that beat all before it.
    pub trace: Vec<Improvement>,
    /// Who was in which stage, if the algorithm was a life cycle.
    pub stages: Option<StageLog>,
}

impl SearchRecord {
    /// The evaluations that it took to reach `share` of the final fitness, such as 0.99.
    pub fn evaluations_to(&self, share: f64) -> u64 {
        let goal = share * self.trace.last().map_or(0.0, |last| last.value);
        self.trace
            .iter()
            .find(|step| step.value >= goal)
            .map_or(self.evaluations, |step| step.evaluation)
    }
}

pub(super) fn failure(error: eclose_core::Error) -> Error {
    Error::Learner(error.to_string())
}
