//! An outside program as an objective.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use eclose_core::{
    Error, Event, JsonSpace, Objective, Outcome, Recheck, Sink, Stop, Work, Workers, check_range,
};

use crate::per_point::PerPoint;
use crate::pool::Pool;
use crate::usage::Usage;
use crate::{Activity, Invocation, Options};

const MAX_WORKERS: usize = 1024;

/// The endings of the files that a command is taken to run, and not to write.
const SCRIPTS: [&str; 11] = ["py", "sh", "r", "jl", "js", "ts", "rb", "pl", "m", "lua", "jar"];

/// An outside program, as an [`Objective`] on bits, reals or named variables.
///
/// Workers start when they are first needed. They end, with every process that they started, when
/// this is dropped.
pub struct Program {
    pool: Pool,
    usage: Usage,
}

impl Program {
    /// Prepares to run `command` with the system's shell.
    pub fn new(command: &str, options: Options) -> Result<Self, Error> {
        Self::with(command, None, options)
    }

    /// Prepares to start an unchanged program for each point of `space`.
    pub fn per_point(
        invocation: &Invocation,
        space: &impl JsonSpace,
        options: Options,
    ) -> Result<Self, Error> {
        Self::with(&invocation.command, Some(PerPoint::new(invocation, space, &options)?), options)
    }

    fn with(command: &str, per_point: Option<PerPoint>, options: Options) -> Result<Self, Error> {
        check_range("workers", options.workers, 1..=MAX_WORKERS)?;
        if command.trim().is_empty() {
            return Err(Error::parameter("command", "is empty"));
        }
        if options.timeout == Some(Duration::ZERO) {
            return Err(Error::parameter("timeout", "must be above 0"));
        }
        Ok(Self { pool: Pool::new(command, per_point, options), usage: Usage::default() })
    }

    /// The files of the program itself: its first word, any script among the others, and its
    /// templates.
    pub fn scripts(&self) -> Vec<PathBuf> {
        let folder = self.pool.options.directory.as_deref().unwrap_or(Path::new(""));
        let words = shlex::split(&self.pool.command).unwrap_or_default().into_iter().enumerate();
        let is_program = |(index, word): &(usize, String)| {
            let ending = Path::new(word).extension().unwrap_or_default();
            *index == 0 && Path::new(word).is_relative()
                || SCRIPTS.iter().any(|script| ending.eq_ignore_ascii_case(script))
        };
        let paths = words.filter(is_program).map(|(_, word)| folder.join(word));
        let templates = self.pool.per_point.iter().flat_map(|all| &all.inputs);
        paths
            .filter(|path| path.is_file())
            .chain(templates.map(|input| input.path.clone()))
            .collect()
    }

    /// Counts of its evaluations, which another thread can read while a run goes on.
    pub fn activity(&self) -> Arc<Activity> {
        Arc::clone(&self.pool.activity)
    }
}

fn request<S: JsonSpace>(space: &S, genes: &[S::Gene]) -> Vec<u8> {
    let mut line = Vec::new();
    space.write_point(genes, &mut line);
    line.push(b'\n');
    line
}

impl<S: JsonSpace> Objective<S> for Program {
    fn evaluate(&mut self, space: &S, genes: &[S::Gene]) -> Result<Outcome, Stop> {
        self.evaluate_one(space, genes)
    }

    fn evaluate_batch(
        &mut self,
        space: &S,
        points: &[S::Gene],
        sink: &mut Sink<'_>,
    ) -> Result<(), Stop> {
        let count = points.len() / space.width();
        if let Some(advice) = self.usage.count(count, self.pool.options.workers) {
            (self.pool.options.note)(&advice);
        }
        self.share(space, points, sink)
    }

    fn workers(&mut self) -> Option<&mut dyn Workers<S>> {
        Some(self)
    }

    fn resume(&mut self, space: &S, worked: &[S::Gene]) {
        self.pool.trust(&request(space, worked));
    }

    /// A program finds modules and data by itself, so it is never above suspicion.
    fn recheck_since(&self, time: SystemTime) -> Recheck {
        let modified = |path: &PathBuf| path.metadata().and_then(|file| file.modified()).ok();
        let was_edited = self.scripts().iter().any(|path| modified(path) > Some(time));
        if was_edited { Recheck::Thorough } else { Recheck::Quick }
    }

    fn restart(&mut self) {
        self.pool.shut_down();
    }

    fn error(&self) -> Option<Error> {
        self.pool.error.clone()
    }
}

impl<S: JsonSpace> Workers<S> for Program {
    fn overlap(&self) -> bool {
        self.pool.options.workers > 1
    }

    fn start(&mut self, space: &S, trial: u64, genes: &[S::Gene]) {
        self.pool.start(trial, request(space, genes));
    }

    fn wait(&mut self, _space: &S, work: Work) -> Result<Event, Stop> {
        self.pool.wait(work)
    }
}
