//! Making a stored run again from its record alone.

use super::folder::Store;
use super::layout::{RECORDS, run_id};
use super::{index, line};
use crate::pair::Pair;
use crate::setting::{Setting, VERSION};
use crate::task::Task;
use crate::{Error, Record};

/// A run that was made again.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Replay {
    /// What the store holds.
    pub stored: Record,
    /// What the run gives now.
    pub repeated: Record,
    /// The repeated run as a line of the store, with its setting.
    pub json: String,
    /// The version of eclose that made the stored run, if it is not this one.
    pub other_version: Option<String>,
}

impl Store {
    /// Makes a run again by its id in `runs.csv`, whether or not the config still has its setting.
    /// Nothing is stored.
    pub fn replay(&self, id: &str) -> Result<Replay, Error> {
        let mut found: Option<(Setting, Record)> = None;
        for path in index::files(&self.folder.join(RECORDS))? {
            index::read_lines(&path, |_, text| {
                let is_wanted =
                    line::identify(text).is_ok_and(|its| run_id(its.key, its.run) == id.trim());
                if is_wanted && found.as_ref().is_none_or(|(_, record)| record.error.is_some()) {
                    found = line::setting(text).zip(line::record(text, true));
                }
                Ok(())
            })?;
        }
        let folder = self.folder.display();
        let unknown = || {
            Error::Refused(format!(
                "{folder} has no run `{id}`; take an id from the first column of runs.csv"
            ))
        };
        let (setting, stored) = found.ok_or_else(unknown)?;
        let refuse =
            |cause: eclose_core::Error| Error::Refused(format!("cannot replay `{id}`: {cause}"));
        let config = &self.manifest.config;
        let task =
            Task::new(&setting.problem, config.parent().unwrap_or(config)).map_err(refuse)?;
        if task.files != setting.files {
            let problem = &setting.problem;
            return Err(Error::Refused(format!(
                "cannot replay `{id}`: a file that `{problem}` reads has changed; put the old one back"
            )));
        }
        let (pair, _) =
            Pair::new(&task, setting.limits, &setting.algorithm, setting.seed).map_err(refuse)?;
        let (repeated, mut json) = (pair.run(stored.run), Vec::new());
        line::write(&mut json, &pair, &repeated);
        let json = String::from_utf8_lossy(json.trim_ascii_end()).into_owned();
        Ok(Replay {
            stored,
            repeated,
            json,
            other_version: Some(setting.eclose).filter(|version| version != VERSION),
        })
    }
}
