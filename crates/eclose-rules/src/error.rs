//! What can go wrong, in words that name the cause and the cure.

use std::io;
use std::path::PathBuf;

/// Why rules could not be learnt, read or applied.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A table could not be read, or lacks a column.
    #[error(transparent)]
    Table(#[from] eclose_table::Error),
    /// Every column but the target was set aside.
    #[error(
        "no column is left to predict from, as every one but the target is set aside; \
         to use one, set `numeric` to its name, or set `categorical`"
    )]
    NoFeatures,
    /// A learner's name or parameters are wrong, or its search failed.
    #[error("{0}")]
    Learner(String),
    /// The folds do not suit the table.
    #[error("{0}")]
    Folds(String),
    /// A column does not hold what the model tests.
    #[error("{0}")]
    Column(String),
    /// A model's text has a mistake.
    #[error("line {line}: {cause}")]
    Model {
        /// The line, from 1.
        line: usize,
        /// What is wrong, and what to do about it.
        cause: String,
    },
    /// A model or a fold file could not be read.
    #[error("cannot read {}: {cause}", path.display())]
    Read {
        /// The file.
        path: PathBuf,
        /// What went wrong.
        cause: io::Error,
    },
    /// A model or predictions could not be written.
    #[error("cannot write the result")]
    Write(#[source] io::Error),
}
