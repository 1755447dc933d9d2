//! What can go wrong, in words that name the cause and the cure.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

/// Why an experiment could not be read, run or reported.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The config has a mistake.
    #[error("{}:{line}: {cause}\n{line:>4} | {text}", path.display())]
    Config {
        /// The config.
        path: PathBuf,
        /// The line, from 1.
        line: usize,
        /// What the line says.
        text: String,
        /// What is wrong, and what to do about it.
        cause: String,
    },
    /// A file or a folder could not be read or written.
    #[error("cannot {action} {}: {cause}{}", path.display(), cure(action, cause))]
    File {
        /// `read` or `write`.
        action: &'static str,
        /// The file or the folder.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// What was asked for cannot be done.
    #[error("{0}")]
    Refused(String),
}

impl Error {
    pub(crate) fn reading(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::File { action: "read", path: path.to_owned(), cause }
    }

    pub(crate) fn writing(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::File { action: "write", path: path.to_owned(), cause }
    }
}

fn cure(action: &str, cause: &io::Error) -> &'static str {
    match (action, cause.kind()) {
        ("write", ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge) => {
            "; the stored runs are safe, so make room and give the same command again"
        }
        ("write", ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem) => {
            "; the stored runs are safe, so make the folder writable, or copy it to one that is"
        }
        ("read", ErrorKind::InvalidData) => "; save it as UTF-8",
        ("read", ErrorKind::IsADirectory) => "; name the config's TOML file",
        _ => "",
    }
}
