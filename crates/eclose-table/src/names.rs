//! Finding columns by name or position.

use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;

use crate::error::{Error, Result, counted, excerpt};

/// A text without its letter case and padding, with plain punctuation and composed accents.
pub(crate) fn fold(name: &str) -> String {
    let folded = name.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
    if folded.is_ascii() { folded } else { folded.nfc().map(plain).collect() }
}

/// The ASCII form of a typographic quote, dash or space, or of a full-width character.
pub(crate) fn plain(symbol: char) -> char {
    match symbol {
        '‘' | '’' => '\'',
        '“' | '”' => '"',
        '‐'..='—' | '−' => '-',
        '！'..='～' => char::from((symbol as u32 - 0xfee0) as u8),
        _ if symbol.is_whitespace() => ' ',
        _ => symbol,
    }
}

/// Names with the same key are one name: `Unit Price` is `unit_price`.
pub(crate) fn name_key(name: &str) -> String {
    fold(&name.replace('_', " "))
}

/// The name of a column that the file does not name.
pub(crate) fn positional_name(index: usize) -> String {
    format!("column_{}", index + 1)
}

/// Whether two names differ only in letter case, padding, or underscores for spaces.
pub fn same_name(one: &str, other: &str) -> bool {
    name_key(one) == name_key(other)
}

pub(crate) fn find_column(names: &[impl AsRef<str>], wanted: &str) -> Result<usize> {
    Names::new(names.iter().map(AsRef::as_ref)).find_or_count(wanted)
}

/// The indexes of the columns in a list that is written as those of [`ReadOptions`](crate::ReadOptions).
pub fn select_columns(names: &[impl AsRef<str>], entries: &[String]) -> Result<Vec<usize>> {
    Names::new(names.iter().map(AsRef::as_ref)).select(entries)
}

/// A table's names, ready to be searched many times.
pub(crate) struct Names<'n> {
    names: Vec<&'n str>,
    by_key: HashMap<String, Vec<usize>>,
}

impl<'n> Names<'n> {
    pub(crate) fn new(names: impl Iterator<Item = &'n str>) -> Self {
        let (names, mut by_key) = (names.collect::<Vec<_>>(), HashMap::<_, Vec<_>>::default());
        for (index, name) in names.iter().enumerate() {
            by_key.entry(name_key(name)).or_default().push(index);
        }
        Self { names, by_key }
    }

    /// By name only.
    pub(crate) fn find(&self, wanted: &str) -> Result<usize> {
        self.by_name(wanted).ok_or_else(|| self.absent(wanted))
    }

    /// By name, or else by position from 1.
    pub(crate) fn find_or_count(&self, wanted: &str) -> Result<usize> {
        self.by_name(wanted).or_else(|| self.by_position(wanted)).ok_or_else(|| self.absent(wanted))
    }

    /// The columns that a list in the options stands for.
    pub(crate) fn select(&self, entries: &[String]) -> Result<Vec<usize>> {
        let mut selected = Vec::new();
        for entry in entries {
            if let Some(column) = self.by_name(entry) {
                selected.push(column);
                continue;
            }
            for part in entry.split(',').filter(|part| !part.trim().is_empty()) {
                selected.extend(self.several(part).ok_or_else(|| self.absent(part))?);
            }
        }
        Ok(selected)
    }

    fn several(&self, wanted: &str) -> Option<Vec<usize>> {
        let columns: Vec<usize> =
            if let Some(column) = self.by_name(wanted).or_else(|| self.by_position(wanted)) {
                vec![column]
            } else if let Some(prefix) = wanted.trim().strip_suffix('*').map(name_key) {
                (0..self.names.len())
                    .filter(|&column| name_key(self.names[column]).starts_with(&prefix))
                    .collect()
            } else {
                let (first, last) = wanted.split_once('-')?;
                (self.by_position(first)?..=self.by_position(last)?).collect()
            };
        (!columns.is_empty()).then_some(columns)
    }

    /// Where names differ only in case, nothing but the exact one will do.
    fn by_name(&self, wanted: &str) -> Option<usize> {
        match &self.by_key.get(&name_key(wanted))?[..] {
            &[only] => Some(only),
            alike => alike.iter().copied().find(|&column| self.names[column] == wanted),
        }
    }

    fn by_position(&self, wanted: &str) -> Option<usize> {
        wanted
            .trim()
            .parse::<usize>()
            .ok()?
            .checked_sub(1)
            .filter(|&column| column < self.names.len())
    }

    fn absent(&self, wanted: &str) -> Error {
        const LISTED: usize = 8;
        let folded = name_key(wanted);
        let scored = self
            .names
            .iter()
            .rev()
            .map(|name| (strsim::jaro_winkler(&name_key(name), &folded), name));
        let hint = match scored.max_by(|one, other| one.0.total_cmp(&other.0)) {
            Some((likeness, name)) if likeness >= 0.75 => {
                format!("the nearest is {}", excerpt(name))
            }
            _ => {
                let listed: Vec<_> =
                    self.names.iter().take(LISTED).map(|name| excerpt(name)).collect();
                let more = match self.names.len() {
                    1 => "; if it has more, set `separator`",
                    ..=LISTED => "",
                    _ => ", …",
                };
                format!(
                    "the table has {}: {}{more}",
                    counted(self.names.len(), "column"),
                    listed.join(", ")
                )
            }
        };
        Error::NoColumn { name: wanted.to_owned(), hint }
    }
}
