//! What a search can tell besides its best point.

use serde::{Deserialize, Serialize};

use crate::Individual;

/// What a search learnt on its way. Each algorithm fills in the parts that it has.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Findings<G> {
    /// Where a converging algorithm ended, which need not be the best point that it saw.
    pub final_point: Option<Vec<G>>,
    /// On a noisy objective, the run's answer with its estimated cost. The run fills it in, from
    /// what searches [nominate](crate::Evaluator::nominate) and from repeats.
    pub estimate: Option<Individual<G>>,
    /// Groups of variables that were found to depend on each other.
    pub groups: Vec<Vec<usize>>,
    /// Who was in which stage of a life cycle.
    pub stages: Option<StageLog>,
}

/// The history of a life cycle.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct StageLog {
    /// The stages' names, in the cycle's order.
    pub names: Vec<String>,
    /// The evaluations that each stage spent.
    pub evaluations: Vec<u64>,
    /// Every arrival of an individual in a stage, the first ones included, in order.
    pub moves: Vec<Move>,
}

/// An individual's arrival in a stage.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Move {
    /// The evaluations that the run had made by then.
    pub evaluations: u64,
    /// The individual, counted from 0.
    pub individual: u32,
    /// The stage, as an index of [`StageLog::names`].
    pub stage: u32,
}

impl StageLog {
    /// The number of members in each stage, after each count of evaluations at which any moved.
    pub fn census(&self) -> Vec<(u64, Vec<usize>)> {
        let individuals = self.moves.iter().map(|step| step.individual as usize + 1).max();
        let mut stage_of = vec![None; individuals.unwrap_or(0)];
        let mut members = vec![0; self.names.len()];
        let mut census = Vec::new();
        for together in self.moves.chunk_by(|a, b| a.evaluations == b.evaluations) {
            for step in together {
                let stage = step.stage as usize;
                if let Some(left) = stage_of[step.individual as usize].replace(stage) {
                    members[left] -= 1;
                }
                members[stage] += 1;
            }
            census.push((together[0].evaluations, members.clone()));
        }
        census
    }
}
