//! Everything that decides the results of an algorithm on a problem.

use eclose_core::{Error, Spec, derive_seed};
use serde::{Deserialize, Serialize};

use crate::Limits;

/// What is stored with each run. Runs are reused, and compared as one sample, only if it is equal.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Setting {
    pub(crate) eclose: String,
    pub(crate) seed: u64,
    pub(crate) problem: Spec,
    /// A hash of each file that the problem reads.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) files: Vec<String>,
    pub(crate) limits: Limits,
    pub(crate) algorithm: Spec,
}

pub(crate) const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Sixteen hexadecimal digits that stand for some bytes.
pub(crate) fn digest(bytes: impl AsRef<[u8]>) -> String {
    format!("{:016x}", xxhash_rust::xxh3::xxh3_64(bytes.as_ref()))
}

/// The parameters of a complete spec that differ from their defaults. Seeds come from these alone,
/// so that neither writing a default out nor a release that adds a parameter changes them.
pub(crate) fn essence(spec: &Spec, complete: impl Fn(&Spec) -> Result<Spec, Error>) -> Spec {
    let mut essence = spec.clone();
    essence.parameters.retain(|key, _| {
        let mut without = spec.clone();
        without.parameters.remove(key);
        complete(&without).as_ref() != Ok(spec)
    });
    essence
}

/// A run's seed. It has at most 15 digits, which a spreadsheet keeps.
pub(crate) fn run_seed(pair_seed: u64, run: u32) -> u64 {
    derive_seed(pair_seed, run.to_le_bytes()) >> 16
}
