//! What the printer and the parser must agree on, and how a mistake is reported.

use crate::Error;

/// The first line, before the version of the format.
pub(super) const HEADER: &str = "eclose rules version";
pub(super) const NEWEST_VERSION: u32 = 2;

pub(super) fn mistake(line: usize, cause: impl Into<String>) -> Error {
    Error::Model { line, cause: cause.into() }
}
