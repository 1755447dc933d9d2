//! What can go wrong, in words that name the cause and the cure.

use std::path::PathBuf;

/// The result of reading or using a table.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a table could not be read or used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file could not be opened.
    #[error("cannot open {}: {cause}", path.display())]
    Open {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: std::io::Error,
    },
    /// Reading stopped part of the way through.
    #[error("cannot read the table: {0}")]
    Io(std::io::Error),
    /// A line is broken, or can be read in two ways.
    #[error("line {line}: {cause}")]
    Line {
        /// The line of the file or the row of the sheet, from 1.
        line: u64,
        /// What is wrong, and what to do about it.
        cause: String,
    },
    /// The file, the options or the columns cannot make a table.
    #[error("{0}")]
    Invalid(String),
    /// No column has this name or position.
    #[error("there is no column {name:?}; {hint}")]
    NoColumn {
        /// What was asked for.
        name: String,
        /// The nearest name, or the names that exist.
        hint: String,
    },
    /// There is nothing to learn from.
    #[error("the table has no rows, so there is nothing to learn from")]
    NoRows,
    /// The chosen column does not hold classes.
    #[error("{name:?} cannot be the target: {cause}")]
    Target {
        /// The column.
        name: String,
        /// Why not, and what to do about it.
        cause: String,
    },
}

impl Error {
    pub(crate) fn at(line: u64, cause: impl Into<String>) -> Self {
        Self::Line { line, cause: cause.into() }
    }

    /// Adds which sheet was read, if a column is lacking and the workbook has other sheets.
    pub(crate) fn after_choice(self, choice_of_sheet: Option<&str>) -> Self {
        match (self, choice_of_sheet) {
            (Self::NoColumn { name, hint }, Some(choice)) => {
                Self::NoColumn { name, hint: format!("{hint}; eclose {choice}") }
            }
            (error, _) => error,
        }
    }
}

impl From<std::io::Error> for Error {
    fn from(cause: std::io::Error) -> Self {
        Self::Io(cause)
    }
}

/// The start of a cell, in quotes, short enough for a message.
pub fn excerpt(text: &str) -> String {
    match text.char_indices().nth(40) {
        Some((end, _)) => format!("{:?}", format!("{}…", &text[..end])),
        None => format!("{text:?}"),
    }
}

/// "1 row", "2 rows".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
