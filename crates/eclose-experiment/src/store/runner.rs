//! Making the runs that a store lacks.

use std::fs;
use std::str::FromStr;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use eclose_core::Stop;

use super::writer::Writer;
use super::{JOURNALS, RECORDS, State, Store, line, run_id};
use crate::{Error, Experiment};

const SYNC_EVERY: Duration = Duration::from_secs(1);

/// One of several equal parts of an experiment. It is written `I/N`, where I counts from 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Shard {
    index: usize,
    count: usize,
}

impl Shard {
    /// Part `index` of `count`, if there is one.
    pub fn new(index: usize, count: usize) -> Option<Self> {
        (index < count).then_some(Self { index, count })
    }
}

impl Default for Shard {
    fn default() -> Self {
        Self { index: 0, count: 1 }
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let read = |(index, count): (&str, &str)| {
            Self::new(index.trim().parse().ok()?, count.trim().parse().ok()?)
        };
        text.split_once('/')
            .and_then(read)
            .ok_or("write I/N, where I counts from 0: four shards are 0/4 to 3/4")
    }
}

/// Which runs to make.
#[derive(Debug, Clone, Copy, Default)]
pub struct RunOptions {
    /// The runs are dealt to the shards in turn, so each gets its share of every pair.
    pub shard: Shard,
    /// Whether to make failed runs again. Otherwise a failure is a result like any other.
    pub retry_failed: bool,
    /// Once this is set, no run starts, and runs of outside commands stop where they are.
    pub interrupt: Option<&'static AtomicBool>,
}

impl RunOptions {
    pub(super) fn is_interrupted(&self) -> bool {
        self.interrupt.is_some_and(|flag| flag.load(Relaxed))
    }
}

impl Store {
    /// How many runs [`run`](Self::run) would make.
    pub fn pending(&self, options: &RunOptions) -> usize {
        self.runs_of(options.shard).filter(|&index| self.is_pending(index, options)).count()
    }

    pub(crate) fn runs_of(&self, shard: Shard) -> impl Iterator<Item = usize> {
        (0..).map_while(move |turn| self.run_at(shard, turn))
    }

    /// The index of a shard's run. Skipping along [`runs_of`](Self::runs_of) would take linear time.
    fn run_at(&self, shard: Shard, turn: usize) -> Option<usize> {
        let index = turn.checked_mul(shard.count)?.checked_add(shard.index)?;
        (index < self.plan().run_count()).then_some(index)
    }

    pub(super) fn is_pending(&self, index: usize, options: &RunOptions) -> bool {
        let state = self.state(index);
        state == State::Missing || state == State::Failed && options.retry_failed
    }

    /// Makes the pending runs on rayon's threads, and stores each as it finishes. `finished` is
    /// called after each. Afterwards the store also knows what other processes have added.
    ///
    /// An outside program is first asked for stored points, and is refused if its answers have changed.
    pub fn run(
        &mut self,
        experiment: &Experiment,
        options: &RunOptions,
        finished: impl Fn() + Sync,
    ) -> Result<(), Error> {
        if experiment.plan() != self.plan() {
            return Err(Error::Refused(format!(
                "{} was opened for another experiment",
                self.folder.display()
            )));
        }
        self.recheck(experiment, options)?;
        if self.pending(options) == 0 {
            return Ok(());
        }
        let writer = Writer::create(&self.folder.join(RECORDS))?;
        let turn = AtomicUsize::new(0);
        let (working, worked) = mpsc::channel::<()>();
        let (store, writer, turn) = (&*self, &writer, &turn);
        let give_up = |_: &Error| turn.store(store.plan().run_count(), Relaxed);
        thread::scope(|scope| {
            let syncer = scope.spawn(move || {
                while worked.recv_timeout(SYNC_EVERY) == Err(RecvTimeoutError::Timeout) {
                    writer.sync().inspect_err(give_up)?;
                }
                writer.sync()
            });
            let results = rayon::broadcast(|_| {
                store.work(experiment, options, writer, turn, &finished).inspect_err(give_up)
            });
            drop(working);
            results.into_iter().chain(syncer.join().ok()).collect::<Result<(), Error>>()
        })?;
        self.rescan()
    }

    /// One thread's loop: it takes the shard's next run until none is left.
    fn work(
        &self,
        experiment: &Experiment,
        options: &RunOptions,
        writer: &Writer,
        turn: &AtomicUsize,
        finished: &impl Fn(),
    ) -> Result<(), Error> {
        let (runs, mut line) = (self.plan().runs as usize, Vec::new());
        while let Some(index) = self.run_at(options.shard, turn.fetch_add(1, Relaxed))
            && !options.is_interrupted()
        {
            if !self.is_pending(index, options) {
                continue;
            }
            let (pair, run) = (&experiment.pairs[index / runs], (index % runs) as u32);
            let journal = pair
                .program_key
                .is_some()
                .then(|| self.folder.join(JOURNALS).join(run_id(&pair.key, run) + ".jsonl"));
            if let Some(folder) = journal.as_ref().and_then(|path| path.parent()) {
                fs::create_dir_all(folder).map_err(Error::writing(folder))?;
            }
            let record = match pair.attempt(run, options.interrupt, journal.as_deref()) {
                Ok(record) if record.stop != Some(Stop::Interrupted) => record,
                // Trouble with the journal, or an edited script, says nothing about the algorithm.
                Err(cause @ eclose_core::Error::File { .. }) => {
                    return Err(Error::Refused(cause.to_string()));
                }
                Err(cause) if !options.is_interrupted() => pair.failure(run, &cause),
                _ => break,
            };
            line::write(&mut line, pair, &record);
            writer.append(&line)?;
            // A failed run goes on from its journal when it is retried.
            if let Some(journal) = journal.filter(|_| record.error.is_none()) {
                writer.sync()?;
                self.retire_journal(pair, &journal);
            }
            finished();
        }
        Ok(())
    }
}
