//! What a program prints for one point: it is written to the trial's log, and searched for the value.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use eclose_core::Outcome;
use regex::Regex;
use tempfile::TempDir;

use crate::answer::{quote, read_answer, visible};
use crate::trouble::Trouble;

pub(super) const LOG_FILE: &str = "log.txt";

/// A number as C, Python or Fortran prints it, or the dots of `training...`, which begin none.
static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"(?i)\.\.+|[-+]?(([0-9]+\.?[0-9]*|\.[0-9]+)([ed][-+]?[0-9]+)?|(nan|inf|infinity)\b)",
    )
    .expect("the pattern is valid")
});

pub(super) enum Folder {
    Kept(PathBuf),
    Temporary(TempDir),
}

impl Folder {
    pub(super) fn path(&self) -> &Path {
        match self {
            Self::Kept(path) => path,
            Self::Temporary(folder) => folder.path(),
        }
    }
}

pub(crate) struct Transcript {
    folder: Folder,
    pub(crate) output: Stream,
    pub(crate) errors: Arc<Stream>,
}

/// One of the program's two outputs.
pub(crate) struct Stream {
    log: Option<File>,
    pattern: Option<Regex>,
    /// The last match of the pattern or, with none, the last line.
    last: Mutex<Option<String>>,
}

impl Stream {
    pub(crate) fn push(&self, line: &str) {
        // A full disk shows when the journal is written, and must not fail the point.
        _ = self.log.as_ref().map(|mut log| log.write_all(format!("{line}\n").as_bytes()));
        let found = match &self.pattern {
            Some(pattern) => pattern.captures_iter(line).last().map(|groups| {
                groups.iter().skip(1).flatten().next().unwrap_or(groups.get_match()).as_str()
            }),
            None => Some(visible(line)).filter(|line| !line.is_empty()),
        };
        if let Some(found) = found {
            *self.last.lock().unwrap_or_else(PoisonError::into_inner) = Some(found.to_owned());
        }
    }

    fn last(&self) -> Option<String> {
        self.last.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

impl Transcript {
    pub(super) fn new(folder: Folder, pattern: Option<Regex>) -> io::Result<Self> {
        let stream = || -> io::Result<Stream> {
            let open =
                |path: &Path| File::options().append(true).create(true).open(path.join(LOG_FILE));
            let log = if let Folder::Kept(path) = &folder { Some(open(path)?) } else { None };
            Ok(Stream { log, pattern: pattern.clone(), last: Mutex::default() })
        };
        Ok(Self { output: stream()?, errors: Arc::new(stream()?), folder })
    }

    /// The name of the trial's folder, if that is kept.
    pub(crate) fn kept_folder(&self) -> Option<String> {
        let Folder::Kept(path) = &self.folder else { return None };
        Some(path.file_name()?.to_string_lossy().into_owned())
    }

    /// The outcome of a program that has ended well. Many programs log to their error output, so a
    /// pattern that standard output does not match is looked for there.
    pub(crate) fn outcome(&self) -> Result<Outcome, Trouble> {
        let text = match &self.output.pattern {
            Some(pattern) => self.output.last().or_else(|| self.errors.last()).ok_or_else(|| {
                format!("no line of its output matches {}", quote(pattern.as_str()))
            }),
            None => {
                self.output.last().ok_or_else(|| "it printed nothing to standard output".into())
            }
        };
        let text = text.map_err(Trouble::NoAnswer)?;
        let outcome = read_answer(&text)?.or_else(|| last_number(&text).map(Outcome::new));
        outcome
            .ok_or_else(|| Trouble::NoAnswer(format!("it printed no number in {}", quote(&text))))
    }
}

fn last_number(text: &str) -> Option<f64> {
    // A terminal's colours, such as `\x1b[0m`, have digits too.
    static COLOUR: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\x1b\[[0-9;]*[A-Za-z]").expect("the pattern is valid"));
    let text = COLOUR.replace_all(text, " ");
    // The digit of a word such as `f1` is no number.
    let starts_a_word = |number: &regex::Match<'_>| {
        number.as_str().starts_with(['-', '+'])
            || !text[..number.start()].ends_with(|c: char| c.is_alphabetic() || c == '_')
    };
    let numbers = NUMBER.find_iter(&text).filter(starts_a_word);
    numbers.filter_map(|number| number.as_str().replace(['d', 'D'], "e").parse().ok()).last()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_number_is_found_as_programs_print_it() {
        for (line, value) in [
            ("epoch 3: loss=-0.25", -0.25),
            ("the drag is 1.5E-03 N.", 1.5e-3),
            (" ENERGY =  -.1250D+02", -12.5),
            ("tensor(0.5, grad_fn=<AddBackward0>)", 0.5),
            ("0.75 f1", 0.75),
            ("accuracy 93.5%", 93.5),
            ("took 12ms", 12.0),
            ("training...0.5", 0.5),
            ("\x1b[32m0.5\x1b[0m", 0.5),
            ("step 9, loss: -inf", f64::NEG_INFINITY),
            ("2 for your information", 2.0),
        ] {
            assert_eq!(last_number(line), Some(value), "{line}");
        }
        assert!(last_number("step 9, loss: NaN").unwrap().is_nan());
        assert_eq!(last_number("done"), None);
    }
}
