//! The things that an experiment runs on: benchmarks, tables and outside commands.

mod benchmark;
mod command;
mod search;
mod table;

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, LazyLock};

use eclose_core::{Bits, Description, Error, Reals, Recheck, Spec};
use eclose_lifecycle::Genome;
use eclose_rules::Learner;
use serde_json::Value;

use crate::setting::digest;
use crate::{Facts, Limits, Record};
pub(crate) use table::{LEARNER_LIMITS, table_keys, training_set};

/// One run to make.
pub(crate) struct Job<'a> {
    pub(crate) seed: u64,
    /// A seed that the runs with this number share, for every algorithm.
    pub(crate) shared_seed: u64,
    /// Set when the run's result is no longer wanted.
    pub(crate) interrupt: Option<&'static AtomicBool>,
    /// Where an outside command's evaluations are kept until the run is stored.
    pub(crate) journal: Option<&'a Path>,
}

/// An algorithm on a problem, ready for any number of runs. An error is a failed run.
pub(crate) type Runner = Box<dyn Fn(&Job<'_>) -> Result<Record, Error> + Send + Sync>;

/// A problem or a table.
pub(crate) trait Subject: Send + Sync {
    fn facts(&self) -> Facts;

    /// Checks the limits, and fills in those that depend on the subject.
    fn settle(&self, limits: Limits) -> Result<Limits, Error>;

    /// An algorithm's spec with its defaults.
    fn complete(&self, algorithm: &Spec) -> Result<Spec, Error>;

    /// Checks an algorithm against the subject.
    fn runner(self: Arc<Self>, algorithm: &Spec, limits: Limits) -> Result<Runner, Error>;

    /// Fails if an outside program no longer gives the answers in a journal. Returns whether the
    /// journal had any.
    fn recheck(
        &self,
        _journal: &Path,
        _depth: Recheck,
        _interrupt: Option<&'static AtomicBool>,
    ) -> Result<bool, Error> {
        Ok(false)
    }
}

/// A subject, and what tells it from others.
pub(crate) struct Task {
    pub(crate) subject: Arc<dyn Subject>,
    /// With its defaults, and its paths as they were written.
    pub(crate) spec: Spec,
    /// What its seeds come from.
    pub(crate) identity: String,
    /// A hash of each file that it reads.
    pub(crate) files: Vec<String>,
}

impl Task {
    /// Paths in `spec` are relative to `folder`.
    pub(crate) fn new(spec: &Spec, folder: &Path) -> Result<Self, Error> {
        match spec.name.as_str() {
            "table" => table::task(spec, folder),
            "command" => command::task(spec, folder),
            _ => benchmark::task(spec, folder),
        }
    }
}

/// The file that a parameter names.
fn path_in(spec: &Spec, key: &str, folder: &Path) -> Option<PathBuf> {
    spec.parameters.get(key)?.as_str().map(|path| folder.join(path))
}

fn file_digest(path: &Path) -> Result<String, Error> {
    fs::read(path).map(digest).map_err(|cause| Error::file(path, cause))
}

fn file_digests(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Vec<String>, Error> {
    paths.into_iter().map(|path| file_digest(path.as_ref())).collect()
}

/// What can be named in each kind of entry.
pub(crate) fn descriptions(kind: &str) -> Vec<Description> {
    match kind {
        "problem" => {
            [eclose_problems::problems().descriptions(), command::COMMAND.descriptions()].concat()
        }
        "learner" => Learner::catalogue().descriptions(),
        _ => [Bits::algorithms().descriptions(), Reals::algorithms().descriptions()].concat(),
    }
}

/// Whether a parameter's schema is that of a list.
fn holds_list(schema: &Value) -> bool {
    let types = &schema["type"];
    types == "array" || types.as_array().is_some_and(|types| types.contains(&"array".into()))
}

/// Whether one value of this parameter is a list, as a life cycle's `stages` is.
pub(crate) fn is_list(owner: &str, key: &str) -> bool {
    static LISTS: LazyLock<HashSet<(&str, String)>> = LazyLock::new(|| {
        let mut lists = HashSet::new();
        for entry in ["problem", "algorithm", "learner"].into_iter().flat_map(descriptions) {
            let properties = entry.schema.get("properties").and_then(Value::as_object);
            let keys = properties.into_iter().flatten().filter(|(_, schema)| holds_list(schema));
            lists.extend(keys.map(|(key, _)| (entry.name, key.clone())));
        }
        lists.extend(table_keys().into_iter().filter(|key| key.1).map(|key| ("table", key.0)));
        lists
    });
    LISTS.contains(&(owner, key.to_owned()))
}
