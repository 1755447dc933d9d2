//! Opening a folder of runs, and reading what it holds.

use std::ops::Range;
use std::path::{Path, PathBuf};

use super::index::Index;
use super::layout::RECORDS;
use super::manifest::Manifest;
use crate::{Error, Experiment, Plan, Record};

/// The pairs that a note names before it only counts them.
const MOST_NAMED: usize = 8;

/// A folder of runs. Records are only ever added to it, and those of settings that the config no
/// longer has are kept, but not used.
pub struct Store {
    pub(super) folder: PathBuf,
    pub(super) manifest: Manifest,
    index: Index,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum State {
    Missing,
    Failed,
    Stored,
}

impl Store {
    /// Makes a folder the home of an experiment, and finds the runs that it already holds.
    pub fn create(folder: impl AsRef<Path>, experiment: &Experiment) -> Result<Self, Error> {
        let mut store = Self::preview(Some(folder.as_ref()), experiment)?;
        store.manifest.install(&store.folder)?;
        Ok(store)
    }

    /// As [`create`](Self::create), but nothing is written. With no folder, every run is missing.
    pub fn preview(folder: Option<&Path>, experiment: &Experiment) -> Result<Self, Error> {
        let Some(folder) = folder else {
            let index = Index::of(Vec::new(), &experiment.plan)?;
            return Ok(Self { folder: PathBuf::new(), manifest: Manifest::of(experiment), index });
        };
        if folder.is_file() {
            return Err(Error::Refused(format!(
                "{} is a file; name a folder for the results",
                folder.display()
            )));
        }
        Self::with_manifest(folder, Manifest::of(experiment))
    }

    /// Opens a folder with the experiment that was last run into it. No config is needed.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self, Error> {
        Self::with_manifest(folder.as_ref(), Manifest::read(folder.as_ref())?)
    }

    pub(super) fn with_manifest(folder: &Path, manifest: Manifest) -> Result<Self, Error> {
        let index = Index::scan(&folder.join(RECORDS), &manifest.plan)?;
        Ok(Self { folder: folder.to_owned(), manifest, index })
    }

    pub(super) fn rescan(&mut self) -> Result<(), Error> {
        self.index = Index::scan(&self.folder.join(RECORDS), &self.manifest.plan)?;
        Ok(())
    }

    /// The folder.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// What its experiment compares.
    pub fn plan(&self) -> &Plan {
        &self.manifest.plan
    }

    /// The version of eclose that made the plan's runs.
    pub(crate) fn version(&self) -> &str {
        self.index.version.as_deref().unwrap_or(crate::setting::VERSION)
    }

    /// The config as it was when it was last run into the folder.
    pub(crate) fn config_text(&self) -> &str {
        &self.manifest.text
    }

    /// The experiment of the folder's copy of the config, whatever has become of the file.
    pub fn experiment(&self) -> Result<Experiment, Error> {
        let Manifest { text, config, plan, .. } = &self.manifest;
        let experiment = crate::config::parse(text, config, Some(plan.seed))?;
        if experiment.plan != *plan {
            return Err(Error::Refused(format!(
                "eclose, or a file that the experiment reads, has changed since {} was started; give `eclose run` or `eclose submit` the config again",
                self.folder.display()
            )));
        }
        Ok(experiment)
    }

    pub(super) fn state(&self, index: usize) -> State {
        match self.index.places[index] {
            None => State::Missing,
            Some(place) if place.failed => State::Failed,
            Some(_) => State::Stored,
        }
    }

    /// The runs of the plan that have no record.
    pub fn missing(&self) -> usize {
        self.index.places.iter().filter(|place| place.is_none()).count()
    }

    /// The records that belong to other settings, or to more runs than the plan has.
    pub fn unused(&self) -> usize {
        self.index.others
    }

    /// A note on each file that has torn or damaged records.
    pub fn damage(&self) -> &[String] {
        &self.index.damage
    }

    /// Which runs are missing, as a line for each of the first few pairs.
    pub(crate) fn missing_runs(&self) -> Vec<String> {
        let (plan, runs) = (self.plan(), self.plan().runs as usize);
        let gaps = self.index.places.chunks(runs).enumerate().filter_map(|(pair, places)| {
            let missing = || (0..runs).filter(|&run| places[run].is_none());
            let mut numbers: Vec<String> =
                missing().take(MOST_NAMED + 1).map(|run| run.to_string()).collect();
            numbers.iter_mut().skip(MOST_NAMED).for_each(|last| *last = "…".into());
            let ((problem, algorithm), count) = (plan.pair(pair), missing().count());
            let which =
                if count < runs { format!(" (run {})", numbers.join(", ")) } else { String::new() };
            (count > 0).then(|| {
                format!(
                    "{} on {}: {count} of {runs} missing{which}",
                    algorithm.label, problem.label
                )
            })
        });
        let mut lines: Vec<String> = gaps.collect();
        if lines.len() > MOST_NAMED + 1 {
            let rest = lines.drain(MOST_NAMED..).count();
            lines.push(format!("and {rest} more pairs of an algorithm and a problem"));
        }
        lines
    }

    /// The stored runs of one algorithm on one problem, by their indices in the plan.
    ///
    /// # Panics
    /// If the plan has no such problem or algorithm.
    pub fn records(&self, problem: usize, algorithm: usize) -> Result<Vec<Record>, Error> {
        assert!(algorithm < self.plan().algorithms.len(), "the plan has no algorithm {algorithm}");
        self.read(problem * self.plan().algorithms.len() + algorithm, 0..self.plan().runs, true)
    }

    pub(crate) fn read(
        &self,
        pair: usize,
        runs: Range<u32>,
        with_details: bool,
    ) -> Result<Vec<Record>, Error> {
        let at = |run: u32| pair * self.plan().runs as usize + run.min(self.plan().runs) as usize;
        self.index.read(at(runs.start)..at(runs.end), with_details)
    }
}
