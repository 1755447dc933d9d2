//! Instance files as lines of words, with errors that name the line.

use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use eclose_core::{Bits, Error};
use encoding_rs_io::DecodeReaderBytes;

/// The largest instance file, in bytes.
const MAX_BYTES: u64 = 1 << 30;

pub(crate) struct InstanceFile<'a> {
    path: &'a Path,
    text: String,
}

/// A line that is neither empty nor a comment.
pub(crate) struct Line<'a> {
    path: &'a Path,
    number: usize,
    pub(crate) words: Vec<&'a str>,
}

impl<'a> InstanceFile<'a> {
    pub(crate) fn read(path: &'a Path) -> Result<Self, Error> {
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| DecodeReaderBytes::new(file).take(MAX_BYTES).read_to_end(&mut bytes))
            .map_err(|error| Error::file(path, error))?;
        if bytes.len() as u64 == MAX_BYTES {
            return Err(Error::file(path, "is too large: an instance must be under 1 GiB"));
        }
        Ok(Self { path, text: String::from_utf8_lossy(&bytes).replace("\r\n", "\n") })
    }

    pub(crate) fn error(&self, problem: impl Display) -> Error {
        Error::file(self.path, problem)
    }

    /// The lines, without comments. Those begin with a `#`, or with a word `c`; at the start of a
    /// line, with any word that begins so.
    pub(crate) fn lines(&self) -> impl Iterator<Item = Line<'_>> {
        let numbered = self.text.split(['\n', '\r']).zip(1..);
        numbered.filter_map(|(text, number)| {
            let content = text.split('#').next().unwrap_or_default();
            let words: Vec<&str> =
                content.split_whitespace().take_while(|&word| word != "c").collect();
            let is_comment = words.first()?.starts_with(['c', 'C']);
            (!is_comment).then_some(Line { path: self.path, number, words })
        })
    }

    /// Reads a first line of the bits and the number of `items`, and then one item a line.
    pub(crate) fn counted_lines(
        &self,
        items: &str,
        mut read_item: impl FnMut(&Line<'_>, usize) -> Result<(), Error>,
    ) -> Result<Bits, Error> {
        let mut lines = self.lines();
        let header = lines.next().ok_or_else(|| self.error("is empty"))?;
        header.expect_words(2, &format!("the number of bits and the number of {items}"))?;
        let (bits, promised) = (header.count(0)?, header.count(1)?);
        let space = Bits::new(bits).map_err(|error| header.error(error))?;
        let found = lines.try_fold(0, |found, line| read_item(&line, bits).map(|()| found + 1))?;
        self.check_count(items, promised, found).map(|()| space)
    }

    /// Refuses weights whose sum can reach a size at which a float no longer tells `unit` apart.
    pub(crate) fn check_sum(&self, largest_sum: f64, unit: f64) -> Result<(), Error> {
        if largest_sum / unit < (1_u64 << f64::MANTISSA_DIGITS) as f64 {
            return Ok(());
        }
        Err(self.error(format!(
            "its weights cannot be added exactly: they sum to {largest_sum:e}, and from 2^53 times \
             {unit:?} on, a difference of {unit:?} is lost; make the largest weights smaller"
        )))
    }

    /// Refuses a file that was cut short, or whose header is wrong.
    pub(crate) fn check_count(
        &self,
        items: &str,
        promised: usize,
        found: usize,
    ) -> Result<(), Error> {
        if found == promised {
            return Ok(());
        }
        Err(self.error(format!(
            "the header promises {promised} {items}, but there are {found}; \
             if the file is whole, correct the header"
        )))
    }
}

impl Line<'_> {
    pub(crate) fn error(&self, problem: impl Display) -> Error {
        Error::file(self.path, format!("line {}: {problem}", self.number))
    }

    pub(crate) fn expect_words(&self, count: usize, meaning: &str) -> Result<(), Error> {
        let found = self.words.len();
        if found == count {
            return Ok(());
        }
        Err(self.error(format!(
            "expected {count} numbers with spaces between them ({meaning}), but found {found}"
        )))
    }

    /// The word at `index`, as whatever `convert` accepts.
    pub(crate) fn word<T>(
        &self,
        index: usize,
        expected: impl Display,
        convert: impl FnOnce(&str) -> Option<T>,
    ) -> Result<T, Error> {
        let word = self.words.get(index).copied().unwrap_or_default();
        convert(word).ok_or_else(|| self.error(format!("expected {expected}, not `{word:.40}`")))
    }

    pub(crate) fn count(&self, index: usize) -> Result<usize, Error> {
        self.word(index, "a whole number, 0 or more", |word| word.parse().ok())
    }

    pub(crate) fn number(&self, index: usize) -> Result<f64, Error> {
        self.word(index, "a number such as -1.5", |word| {
            word.parse().ok().filter(|number: &f64| number.is_finite())
        })
    }

    pub(crate) fn variable(&self, index: usize, bits: usize) -> Result<u32, Error> {
        self.word(index, format_args!("a variable from 0 to {}", bits - 1), |word| {
            word.parse().ok().filter(|&variable| (variable as usize) < bits)
        })
    }
}

/// Refuses a generator's parameters beside a file, which would be ignored.
pub(crate) fn check_file_is_alone(only_file_given: bool) -> Result<(), Error> {
    let problem = "holds the whole instance; leave out the other parameters";
    if only_file_given { Ok(()) } else { Err(Error::parameter("file", problem)) }
}
