//! What can go wrong.

/// Why rules could not be learnt, read or applied.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A learner's name or parameters are wrong, or its search failed.
    #[error("{0}")]
    Learner(String),
}
