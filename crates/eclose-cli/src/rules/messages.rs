//! What the commands print and tell.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};
use eclose_table::wrapped;

use crate::flags::with_flags;

/// Tells the user something that is not the result. With nobody listening, the work goes on.
pub(super) fn tell(text: impl Display) {
    let _ = writeln!(io::stderr(), "{text}");
}

pub(super) fn tell_notes(notes: &[String]) {
    for note in notes {
        tell(wrapped("note: ".len(), ["note:"].into_iter().chain(with_flags(note).split(' '))));
    }
}

/// Prints text that ends its own last line.
pub(super) fn print_lines(text: impl Display) -> Result<()> {
    crate::options::print(text.to_string().trim_end())
}

/// Puts the file's name before an error that does not have it.
pub(super) fn naming<T>(
    path: &Path,
    result: Result<T, impl Into<eclose_rules::Error>>,
) -> Result<T> {
    use eclose_rules::Error::{Read, Table, Write};
    match result.map_err(Into::into) {
        Err(error @ (Read { .. } | Write(_) | Table(eclose_table::Error::Open { .. }))) => {
            Err(error.into())
        }
        result if path == Path::new("-") => result.context("standard input"),
        result => result.with_context(|| path.display().to_string()),
    }
}
