//! The folder in which an experiment's runs are kept.

mod index;
mod line;
mod merge;
mod recheck;
mod replay;
mod runner;
mod writer;

use std::fs;
use std::io::{self, ErrorKind};
use std::iter;
use std::ops::Range;
use std::path::{Path, PathBuf};

use eclose_core::write_atomically;
use eclose_plot::spreadsheet_text;
use serde::{Deserialize, Serialize};

use crate::{Error, Experiment, Plan, Record, outputs};
use index::Index;
use line::FORMAT;
pub use replay::Replay;
pub use runner::{RunOptions, Shard};

const MANIFEST: &str = "experiment.json";
const RECORDS: &str = "records";
const JOURNALS: &str = "journals";
const CHECKS: &str = "checks";
/// The pairs that a note names before it only counts them.
const MOST_NAMED: usize = 8;

/// A folder of runs. Records are only ever added to it, and those of settings that the config no
/// longer has are kept, but not used.
pub struct Store {
    folder: PathBuf,
    manifest: Manifest,
    index: Index,
}

/// The experiment that was last run into a folder.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Manifest {
    format: u32,
    config: PathBuf,
    /// The way to it from the folder, which still holds once the two have been moved together.
    #[serde(default)]
    config_from_here: PathBuf,
    text: String,
    plan: Plan,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Missing,
    Failed,
    Stored,
}

pub(crate) fn run_id(key: &str, run: u32) -> String {
    format!("{key}-{run}")
}

fn newer(path: &Path, format: u32) -> Error {
    Error::Refused(format!(
        "{} has format {format}, and this eclose reads {FORMAT}; update eclose",
        path.display()
    ))
}

/// A file's path by way of its real folder. A link keeps its place, which other paths start from.
fn located(file: &Path) -> Option<PathBuf> {
    Some(file.parent()?.canonicalize().ok()?.join(file.file_name()?))
}

/// The relative path from a folder to a file.
fn way_between(folder: &Path, file: &Path) -> Option<PathBuf> {
    let (folder, file) = (folder.canonicalize().ok()?, located(file)?);
    folder.ancestors().enumerate().find_map(|(steps_up, shared)| {
        let down = file.strip_prefix(shared).ok()?;
        Some(iter::repeat_n("..", steps_up).collect::<PathBuf>().join(down))
    })
}

impl Manifest {
    fn of(experiment: &Experiment) -> Self {
        let Experiment { config, text, plan, .. } = experiment;
        let (config, text, plan) = (config.clone(), text.clone(), plan.clone());
        Self { format: FORMAT, config, config_from_here: PathBuf::new(), text, plan }
    }

    fn find(folder: &Path) -> Result<Option<Self>, Error> {
        #[derive(Deserialize)]
        struct Versioned {
            format: u32,
        }
        let path = folder.join(MANIFEST);
        let bytes = match fs::read(&path) {
            Err(cause)
                if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                return Ok(None);
            }
            bytes => bytes.map_err(Error::reading(&path))?,
        };
        if let Ok(Versioned { format }) = serde_json::from_slice(&bytes)
            && format > FORMAT
        {
            return Err(newer(&path, format));
        }
        let is_whole = |Self { plan, .. }: &Self| {
            plan.keys.len() == plan.problems.len() * plan.algorithms.len()
                && (1..=Experiment::MAX_RUNS).contains(&plan.run_count())
        };
        let damaged = || {
            Error::Refused(format!(
                "{} is damaged, or is not from eclose; move it away and give `eclose run` again, which keeps the records",
                path.display()
            ))
        };
        serde_json::from_slice(&bytes).ok().filter(is_whole).map(Some).ok_or_else(damaged)
    }

    fn read(folder: &Path) -> Result<Self, Error> {
        let mut manifest = Self::find(folder)?.ok_or_else(|| {
            Error::Refused(format!(
                "{} has no {MANIFEST}; name a folder that an experiment was run into",
                folder.display()
            ))
        })?;
        let nearby = located(&folder.join(&manifest.config_from_here));
        manifest.config = nearby.filter(|path| path.is_file()).unwrap_or(manifest.config);
        Ok(manifest)
    }

    /// Makes this the folder's experiment, and removes the report of any other.
    fn install(&mut self, folder: &Path) -> Result<(), Error> {
        fs::create_dir_all(folder).map_err(Error::writing(folder))?;
        if let Some(way) = way_between(folder, &self.config) {
            self.config_from_here = way;
        }
        let outputs = outputs::find(folder);
        match Self::find(folder)? {
            Some(existing) if existing == *self => return Ok(()),
            Some(existing) if existing.plan == self.plan => {}
            None if !outputs.is_empty() && !folder.join(RECORDS).is_dir() => {
                let output = outputs[0].display();
                return Err(Error::Refused(format!(
                    "{output} is not from an experiment, and would be replaced; choose another folder"
                )));
            }
            _ => outputs::remove(&outputs)?,
        }
        let path = folder.join(MANIFEST);
        let json = serde_json::to_vec_pretty(self).map_err(io::Error::other);
        json.and_then(|json| write_atomically(&path, json)).map_err(Error::writing(&path))
    }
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

    fn with_manifest(folder: &Path, manifest: Manifest) -> Result<Self, Error> {
        let index = Index::scan(&folder.join(RECORDS), &manifest.plan)?;
        Ok(Self { folder: folder.to_owned(), manifest, index })
    }

    fn rescan(&mut self) -> Result<(), Error> {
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

    fn state(&self, index: usize) -> State {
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

    /// Writes a shard's runs as CSV, with whether each is `stored`, `failed` or `missing`.
    pub fn list(
        &self,
        experiment: &Experiment,
        shard: Shard,
        output: impl io::Write,
    ) -> io::Result<()> {
        let mut writer = csv::Writer::from_writer(output);
        let mut write = |row: [&str; 6]| {
            writer.write_record(row).map_err(|error| match error.into_kind() {
                csv::ErrorKind::Io(cause) => cause,
                other => io::Error::other(format!("{other:?}")),
            })
        };
        write(["id", "problem", "algorithm", "run", "seed", "state"])?;
        let runs = self.plan().runs as usize;
        for index in self.runs_of(shard) {
            let (pair, run) = (&experiment.pairs[index / runs], (index % runs) as u32);
            let (problem, algorithm) = self.plan().pair(index / runs);
            let (problem, algorithm) =
                (spreadsheet_text(&problem.label), spreadsheet_text(&algorithm.label));
            let state = ["missing", "failed", "stored"][self.state(index) as usize];
            write([
                &run_id(&pair.key, run),
                &problem,
                &algorithm,
                &run.to_string(),
                &pair.seed(run).to_string(),
                state,
            ])?;
        }
        writer.flush()
    }
}
