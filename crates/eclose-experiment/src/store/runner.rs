//! Making the runs that a store lacks.

use std::fs;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use eclose_core::Stop;

use super::folder::Store;
use super::layout::{JOURNALS, RECORDS, run_id};
use super::line;
use super::shard::RunOptions;
use super::writer::Writer;
use crate::{Error, Experiment};

const SYNC_EVERY: Duration = Duration::from_secs(1);

impl Store {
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
        self.check_build(experiment)?;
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
