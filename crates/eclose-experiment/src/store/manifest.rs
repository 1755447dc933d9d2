//! `experiment.json`: which experiment a folder holds.

use std::fs;
use std::io::{self, ErrorKind};
use std::iter;
use std::path::{Path, PathBuf};

use eclose_core::write_atomically;
use serde::{Deserialize, Serialize};

use super::layout::{MANIFEST, RECORDS};
use super::line::{FORMAT, newer};
use crate::{Error, Experiment, Plan, outputs};

/// The experiment that was last run into a folder.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Manifest {
    format: u32,
    pub(super) config: PathBuf,
    /// The way to it from the folder, which still holds once the two have been moved together.
    #[serde(default)]
    config_from_here: PathBuf,
    pub(super) text: String,
    pub(super) plan: Plan,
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
    pub(super) fn of(experiment: &Experiment) -> Self {
        let Experiment { config, text, plan, .. } = experiment;
        let (config, text, plan) = (config.clone(), text.clone(), plan.clone());
        Self { format: FORMAT, config, config_from_here: PathBuf::new(), text, plan }
    }

    pub(super) fn find(folder: &Path) -> Result<Option<Self>, Error> {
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

    pub(super) fn read(folder: &Path) -> Result<Self, Error> {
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
    pub(super) fn install(&mut self, folder: &Path) -> Result<(), Error> {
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
