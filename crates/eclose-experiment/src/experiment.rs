//! A checked config, ready to run.

use std::fs::File;
use std::io::Read;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use eclose_core::{Spec, derive_seed};
use eclose_rules::TrainingSet;
use encoding_rs_io::DecodeReaderBytesBuilder;
use rayon::prelude::*;

use crate::setting::{Setting, VERSION, digest, essence, run_seed};
use crate::task::{Job, Runner, Subject, Task, training_set};
use crate::{Entry, Error, Limits, Plan, Problem, Record, config};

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

    /// Reads a config.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::read_with_seed(path, None)
    }

    /// Reads a config. A seed that is given replaces its own.
    pub fn read_with_seed(path: impl AsRef<Path>, seed: Option<u64>) -> Result<Self, Error> {
        let (path, mut text) = (path.as_ref(), String::new());
        let file = File::open(path).map_err(Error::reading(path))?.take(Self::MAX_BYTES as u64 + 1);
        let mut decoder =
            DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file);
        decoder.read_to_string(&mut text).map_err(Error::reading(path))?;
        config::parse(&text, path, seed)
    }

    /// Reads a config's text. Paths in it are relative to `path`, which errors name.
    pub fn parse(text: &str, path: impl AsRef<Path>) -> Result<Self, Error> {
        config::parse(text, path.as_ref(), None)
    }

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

/// One algorithm on one problem.
pub(crate) struct Pair {
    /// The hash of `setting`.
    pub(crate) key: String,
    /// The [`Setting`] as JSON.
    pub(crate) setting: String,
    /// A hash of its problem alone, if that is a program, whose evaluations are worth a journal.
    pub(crate) program_key: Option<String>,
    pub(crate) subject: Arc<dyn Subject>,
    experiment_seed: u64,
    seed: u64,
    runner: Runner,
}

impl Pair {
    /// Checks an algorithm on a task. Also gives the algorithm's complete spec.
    pub(crate) fn new(
        task: &Task,
        limits: Limits,
        algorithm: &Spec,
        seed: u64,
    ) -> Result<(Self, Spec), eclose_core::Error> {
        let algorithm = task.subject.complete(algorithm)?;
        let runner = task.subject.clone().runner(&algorithm, limits)?;
        let identity = essence(&algorithm, |spec| task.subject.complete(spec));
        let (problem, files) = (task.spec.clone(), task.files.clone());
        let setting = Setting { eclose: VERSION.into(), seed, problem, files, limits, algorithm };
        let json = serde_json::to_string(&setting).expect("a setting is plain data");
        let pair_seed = derive_seed(seed, format!("{}\n{identity}", task.identity));
        let pair = Self {
            key: digest(&json),
            setting: json,
            program_key: (task.spec.name == "command")
                .then(|| digest(format!("{VERSION} {} {:?}", task.spec, task.files))),
            subject: task.subject.clone(),
            experiment_seed: seed,
            seed: pair_seed,
            runner,
        };
        Ok((pair, setting.algorithm))
    }

    pub(crate) fn seed(&self, run: u32) -> u64 {
        run_seed(self.seed, run)
    }

    pub(crate) fn run(&self, run: u32) -> Record {
        self.attempt(run, None, None).unwrap_or_else(|cause| self.failure(run, &cause))
    }

    /// Makes one run. Even a panic fails only that run.
    pub(crate) fn attempt(
        &self,
        run: u32,
        interrupt: Option<&'static AtomicBool>,
        journal: Option<&Path>,
    ) -> Result<Record, eclose_core::Error> {
        let job = Job {
            seed: self.seed(run),
            shared_seed: run_seed(self.experiment_seed, run),
            interrupt,
            journal,
        };
        let record =
            catch_unwind(AssertUnwindSafe(|| (self.runner)(&job))).unwrap_or_else(|panic| {
                let message = panic
                    .downcast_ref::<String>()
                    .map(String::as_str)
                    .or(panic.downcast_ref().copied());
                Err(eclose_core::Error::Objective(format!(
                    "the run panicked: {}",
                    message.unwrap_or("no reason was given")
                )))
            })?;
        Ok(Record { run, seed: job.seed, ..record })
    }

    pub(crate) fn failure(&self, run: u32, cause: &eclose_core::Error) -> Record {
        Record { run, seed: self.seed(run), error: Some(cause.to_string()), ..Record::default() }
    }
}
