//! The journal: every evaluation on disk, so that none is paid for twice.
//!
//! Resuming is replaying. The run starts again from its seed, and asks for the same points; the
//! journal answers those that it holds. No algorithm needs state that can be saved.

mod file;
mod record;

use std::collections::VecDeque;
use std::io;
use std::path::{Path, PathBuf};

use foldhash::HashMap;

use crate::history::key;
use crate::run::Recorder;
use crate::{
    Cost, Direction, Error, Individual, JsonSpace, Objective, Outcome, Report, Run, Search, Sink,
    Stop,
};
use file::JournalFile;
use record::{Header, read_entry, write_entry};

/// Where a run keeps its evaluations. Any path converts into one; see [`Run::journal`].
#[derive(Debug, Clone, PartialEq)]
pub struct Journal {
    path: PathBuf,
    objective: Option<String>,
}

impl Journal {
    /// A journal that ends in this many [failures](Outcome::failed) in a row shows an objective
    /// that broke, and not bad points. Those points are asked again. A NaN is an answer, and stays.
    pub const OUTAGE: usize = 20;

    /// A journal that also records the objective's name, and is refused under another name.
    pub fn of(objective: impl Into<String>, path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), objective: Some(objective.into()) }
    }
}

impl<P: AsRef<Path>> From<P> for Journal {
    fn from(path: P) -> Self {
        Self { path: path.as_ref().into(), objective: None }
    }
}

impl<S: JsonSpace> Recorder<S> for Journal {
    fn drive(
        self: Box<Self>,
        run: Run<'_, S>,
        search: &mut dyn Search<S>,
        objective: &mut dyn Objective<S>,
    ) -> Result<Report<S>, Error> {
        drive(run, *self, search, objective)
    }
}

impl<S: JsonSpace> Run<'_, S> {
    /// Appends each evaluation to a file as it finishes, and answers from that file the points
    /// that it already holds.
    ///
    /// The same run therefore resumes where it was stopped, and a larger budget extends it. A
    /// replayed answer counts in the budget. If another seed or algorithm found a better point
    /// than this run does, the report gives that point. A journal of another space, or one that
    /// another run has open, is refused and left as it is.
    pub fn journal(mut self, journal: impl Into<Journal>) -> Self {
        self.journal = Some(Box::new(journal.into()));
        self
    }
}

fn drive<S: JsonSpace>(
    run: Run<'_, S>,
    journal: Journal,
    search: &mut dyn Search<S>,
    objective: &mut dyn Objective<S>,
) -> Result<Report<S>, Error> {
    let (path, direction) = (journal.path, run.settings.direction);
    let header = Header::new(&run.space, journal.objective);
    let (file, known, best) =
        open(&run, &path, &header).map_err(|error| Error::file(&path, error))?;
    if !best.cost.is_failed() {
        objective.resume();
    }
    // A header alone would only refuse the mended command.
    let proven = if known.outcomes.is_empty() { 0 } else { file.length() };
    let writer = Writer { path, file, direction, proven, line: Vec::new(), error: None };
    let mut journaled = Journaled { objective, known, writer };

    let mut result = run.search(search, &mut journaled, best);
    let is_broken = result.as_ref().map_or(true, |report| report.stop == Stop::Aborted);
    let closed = journaled.writer.close(is_broken);
    if let Ok(report) = &mut result {
        report.replayed = journaled.known.replayed;
        report.error = report.error.take().or(closed.err());
    }
    result
}

/// The file, the outcomes that it holds, and the best of its points.
fn open<S: JsonSpace>(
    Run { space, settings, .. }: &Run<'_, S>,
    path: &Path,
    header: &Header,
) -> io::Result<(JournalFile, Known, Individual<S::Gene>)> {
    let mut known = Known { noisy: settings.noisy, ..Known::default() };
    let (mut best, mut ranker) = (Individual::none(), settings.ranker());
    let mut last_failures = Vec::new();
    let mut file = JournalFile::open(path, header, |line, start| {
        let (genes, outcome) = read_entry(space, line)?;
        let cost = ranker.cost(&outcome);
        if cost.has_value() {
            best.improve(&genes, cost);
        }
        let key = key(space, &genes, &mut known.scratch);
        match outcome.failure() {
            Some(_) => last_failures.push((key, start)),
            None => last_failures.clear(),
        }
        known.outcomes.entry(key).or_insert_with(|| VecDeque::with_capacity(1)).push_back(outcome);
        Ok(())
    })?;
    if last_failures.len() >= Journal::OUTAGE {
        file.truncate(last_failures[0].1)?;
        for (key, _) in last_failures {
            known.outcomes.get_mut(&key).and_then(VecDeque::pop_back);
        }
        known.outcomes.retain(|_, outcomes| !outcomes.is_empty());
    }
    Ok((file, known, best))
}

/// An objective behind a journal.
struct Journaled<'a, S> {
    objective: &'a mut dyn Objective<S>,
    known: Known,
    writer: Writer,
}

impl<S: JsonSpace> Objective<S> for Journaled<'_, S> {
    fn evaluate(&mut self, space: &S, genes: &[S::Gene]) -> Result<Outcome, Stop> {
        if let Some(outcome) = self.known.answer(space, genes) {
            return Ok(outcome);
        }
        let outcome = self.objective.evaluate(space, genes)?;
        self.writer.write(space, genes, &outcome).map(|()| outcome)
    }

    fn evaluate_batch(
        &mut self,
        space: &S,
        points: &[S::Gene],
        sink: &mut Sink<'_>,
    ) -> Result<(), Stop> {
        let width = space.width();
        let (mut new_indices, mut new_points) = (Vec::new(), Vec::new());
        for (index, genes) in points.chunks_exact(width).enumerate() {
            if let Some(outcome) = self.known.answer(space, genes) {
                sink(index, outcome)?;
            } else {
                new_indices.push(index);
                new_points.extend_from_slice(genes);
            }
        }
        if new_indices.is_empty() {
            return Ok(());
        }
        self.objective.evaluate_batch(space, &new_points, &mut |index, outcome| {
            let written = self.writer.write(space, &new_points[index * width..][..width], &outcome);
            written.and(sink(new_indices[index], outcome))
        })
    }

    fn error(&self) -> Option<Error> {
        self.writer.error.clone().or_else(|| self.objective.error())
    }
}

/// The outcomes that the journal held when it was opened.
#[derive(Default)]
struct Known {
    outcomes: HashMap<u128, VecDeque<Outcome>>,
    noisy: bool,
    replayed: u64,
    scratch: Vec<u8>,
}

impl Known {
    /// A point's outcomes come back in their order. Only a noisy objective is then asked again.
    fn answer<S: JsonSpace>(&mut self, space: &S, genes: &[S::Gene]) -> Option<Outcome> {
        if self.outcomes.is_empty() {
            return None;
        }
        let outcomes = self.outcomes.get_mut(&key(space, genes, &mut self.scratch))?;
        let uses_up = self.noisy || outcomes.len() > 1;
        let outcome = if uses_up { outcomes.pop_front() } else { outcomes.front().cloned() }?;
        self.replayed += 1;
        Some(outcome)
    }
}

struct Writer {
    path: PathBuf,
    file: JournalFile,
    direction: Direction,
    /// The file's length after the last valid value.
    proven: u64,
    line: Vec<u8>,
    error: Option<Error>,
}

impl Writer {
    fn write<S: JsonSpace>(
        &mut self,
        space: &S,
        genes: &[S::Gene],
        outcome: &Outcome,
    ) -> Result<(), Stop> {
        // After a failed write the file may end in half a line, which must stay the last.
        if self.error.is_none() {
            self.line.clear();
            write_entry(space, genes, outcome, &mut self.line);
            self.error = self.file.append(&self.line).err().map(|e| Error::file(&self.path, e));
        }
        if self.error.is_some() {
            return Err(Stop::Aborted);
        }
        if Cost::with_violation(self.direction.orient(outcome.value()), outcome.violation())
            .has_value()
        {
            self.proven = self.file.length();
        }
        Ok(())
    }

    /// The last failures of a broken objective say nothing about their points. They are taken
    /// back, so that the mended objective is asked again.
    fn close(&mut self, is_broken: bool) -> Result<(), Error> {
        let length = if is_broken { self.proven } else { self.file.length() };
        let closed = self.file.truncate(length).and_then(|()| self.file.sync());
        closed.map_err(|error| Error::file(&self.path, error))
    }
}
