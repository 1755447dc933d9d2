//! The names of what a store's folder holds.

pub(super) const MANIFEST: &str = "experiment.json";
pub(super) const RECORDS: &str = "records";
pub(super) const JOURNALS: &str = "journals";
pub(super) const CHECKS: &str = "checks";

pub(crate) fn run_id(key: &str, run: u32) -> String {
    format!("{key}-{run}")
}
