//! A checked config, ready to run.

use std::path::PathBuf;

use eclose_rules::TrainingSet;
use rayon::prelude::*;

use crate::pair::Pair;
use crate::task::training_set;
use crate::{Entry, Error, Plan, Problem, Record};

/// A config whose every problem has been built, and whose every algorithm has been checked on each.
pub struct Experiment {
    pub(crate) plan: Plan,
    /// In the order of the plan's keys.
    pub(crate) pairs: Vec<Pair>,
    /// The config's absolute path.
    pub(crate) config: PathBuf,
    pub(crate) text: String,
}

/// The runs of one algorithm on one problem.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Cell {
    /// The problem or the table.
    pub problem: Problem,
    /// The algorithm or the learner.
    pub algorithm: Entry,
    /// The runs, in order.
    pub records: Vec<Record>,
}

impl Cell {
    /// A measure of each run. It is NaN where a run failed or does not have it.
    pub fn values(&self, measure: &str) -> Vec<f64> {
        self.records.iter().map(|record| record.measures.get(measure).unwrap_or(f64::NAN)).collect()
    }

    /// A learner's measure on each fold of each run. The folds are the same for every learner.
    /// The repeats of a `fold_file` are averaged.
    pub fn fold_values(&self, measure: &str) -> Vec<f64> {
        let folds = 0..self.problem.limits.folds.unwrap_or(0);
        let value = |record: &Record, fold: usize| {
            record.folds.get(fold).and_then(|fold| fold.get(measure))
        };
        let of_run =
            |record| folds.clone().map(move |fold| value(record, fold).unwrap_or(f64::NAN));
        self.problem.fold_sample(self.records.iter().flat_map(of_run).collect())
    }
}

impl Experiment {
    /// The most pairs of a problem and an algorithm.
    pub(crate) const MAX_PAIRS: usize = 100_000;
    /// The most runs in all.
    pub(crate) const MAX_RUNS: usize = 10_000_000;
    /// The largest config.
    pub(crate) const MAX_BYTES: usize = 4 << 20;

    /// What it compares.
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// Reads one of the plan's tables, as its learners see it.
    pub fn table(&self, table: &Problem) -> Result<TrainingSet, Error> {
        let folder = self.config.parent().unwrap_or(&self.config);
        training_set(&table.spec, folder).map_err(|cause| Error::Refused(cause.to_string()))
    }

    /// Makes every run on rayon's threads, and keeps the records in memory, problem by problem.
    /// `finished` is called after each run.
    pub fn run(&self, finished: impl Fn() + Sync) -> Vec<Cell> {
        let cell = |(index, pair): (usize, &Pair)| {
            let (problem, algorithm) = self.plan.pair(index);
            let runs = (0..self.plan.runs).into_par_iter().with_max_len(1);
            let records = runs.map(|run| pair.run(run)).inspect(|_| finished()).collect();
            Cell { problem: problem.clone(), algorithm: algorithm.clone(), records }
        };
        self.pairs.par_iter().enumerate().with_max_len(1).map(cell).collect()
    }
}
