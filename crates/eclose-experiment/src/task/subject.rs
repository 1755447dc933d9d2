//! What every kind of task provides.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use eclose_core::{Error, Recheck, Spec};

use crate::setting::digest;
use crate::{Facts, Limits, Record};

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

/// The file that a parameter names.
pub(super) fn path_in(spec: &Spec, key: &str, folder: &Path) -> Option<PathBuf> {
    spec.parameters.get(key)?.as_str().map(|path| folder.join(path))
}

pub(super) fn file_digest(path: &Path) -> Result<String, Error> {
    fs::read(path).map(digest).map_err(|cause| Error::file(path, cause))
}

pub(super) fn file_digests(
    paths: impl IntoIterator<Item = impl AsRef<Path>>,
) -> Result<Vec<String>, Error> {
    paths.into_iter().map(|path| file_digest(path.as_ref())).collect()
}
