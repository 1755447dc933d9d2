//! Making sure that a program still gives the values of its stored runs. A hash covers only the
//! files that a config names, and not the modules and the data that a program finds by itself.
//!
//! The journal of one finished run is kept for each program, which is checked against it just as a
//! run that resumes would be.

use std::fs;
use std::path::{Path, PathBuf};

use eclose_core::{Error::Objective, Error::OtherObjective, Recheck};
use rayon::prelude::*;

use super::folder::Store;
use super::index;
use super::layout::{CHECKS, JOURNALS};
use super::shard::RunOptions;
use crate::pair::Pair;
use crate::{Error, Experiment};

impl Store {
    /// Refuses to go on if a program no longer gives the values that are stored for it.
    pub(super) fn recheck(
        &self,
        experiment: &Experiment,
        options: &RunOptions,
    ) -> Result<(), Error> {
        let problems = experiment.pairs.par_chunks(self.plan().algorithms.len()).enumerate();
        let programs = problems.filter(|(_, pairs)| pairs[0].program_key.is_some());
        programs.try_for_each(|(problem, pairs)| self.recheck_program(problem, pairs, options))
    }

    fn recheck_program(
        &self,
        problem: usize,
        pairs: &[Pair],
        options: &RunOptions,
    ) -> Result<(), Error> {
        let label = &self.plan().problems[problem].label;
        let count = pairs.len() * self.plan().runs as usize;
        let has_work =
            (problem * count..(problem + 1) * count).any(|run| self.is_pending(run, options));
        // A few more evaluations are nothing beside new runs.
        let depth = if has_work { Recheck::Thorough } else { Recheck::Quick };
        let finished = self.kept_journal(&pairs[0]).map(|path| (path, depth));
        let unfinished = self.unfinished_journals(pairs).map(|path| (path, Recheck::Quick));
        for (path, depth) in finished.into_iter().chain(unfinished) {
            match pairs[0].subject.recheck(&path, depth, options.interrupt) {
                Err(OtherObjective { problem, .. }) => {
                    return Err(Error::Refused(format!(
                        "the stored runs of `{label}` are stale: {problem}; list the module or the \
                         data that changed in the problem's `depends` to make new runs, or put it \
                         back. If the program draws random numbers, set `noisy = true`"
                    )));
                }
                Err(Objective(cause)) if has_work && !options.is_interrupted() => {
                    return Err(Error::Refused(format!(
                        "`{label}` cannot be checked against its stored runs: {cause}"
                    )));
                }
                Ok(true) | Err(Objective(_)) => break,
                // Another shard may remove a journal at any moment.
                Ok(false) | Err(_) => {}
            }
        }
        Ok(())
    }

    /// Removes the journal of a stored run, or keeps it if it is its program's first. Should either
    /// fail, the journal stays where it is, and serves from there.
    pub(super) fn retire_journal(&self, pair: &Pair, journal: &Path) {
        _ = match self.kept_journal(pair).filter(|kept| !kept.exists()) {
            Some(kept) => fs::create_dir_all(self.folder.join(CHECKS))
                .and_then(|()| fs::rename(journal, kept)),
            None => fs::remove_file(journal),
        };
    }

    fn kept_journal(&self, pair: &Pair) -> Option<PathBuf> {
        Some(self.folder.join(CHECKS).join(format!("{}.jsonl", pair.program_key.as_ref()?)))
    }

    fn unfinished_journals(&self, pairs: &[Pair]) -> impl Iterator<Item = PathBuf> {
        let is_ours = move |path: &PathBuf| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            pairs.iter().any(|pair| name.starts_with(&pair.key))
        };
        index::files(&self.folder.join(JOURNALS)).into_iter().flatten().filter(is_ours)
    }
}
