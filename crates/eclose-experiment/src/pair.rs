//! One algorithm on one problem, ready to make any of its runs.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use eclose_core::{Spec, derive_seed};

use crate::setting::{Setting, VERSION, digest, essence, run_seed};
use crate::task::{Job, Runner, Subject, Task};
use crate::{Limits, Record};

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
