//! A table whose numbers are exact in CSV, and rounded where people read them.

use eclose_plot::{TextTable, exact, rounded};

use super::measure::heading;
use crate::statistics::Interval;

pub(super) enum Entry {
    Text(String),
    /// With the significant digits to show.
    Number(f64, usize),
    Interval(Interval, usize),
}

pub(super) struct Sheet {
    pub(super) name: &'static str,
    pub(super) title: &'static str,
    pub(super) caption: String,
    /// What a reader sees over the corrected p-values, which says what they are a test of.
    pub(super) p_heading: String,
    /// Each row names its columns, as every other does.
    pub(super) rows: Vec<Vec<(String, Entry)>>,
}

pub(super) fn text(name: &str, text: impl ToString) -> (String, Entry) {
    (name.to_owned(), Entry::Text(text.to_string()))
}

pub(super) fn number(name: &str, value: f64, digits: usize) -> (String, Entry) {
    (name.to_owned(), Entry::Number(value, digits))
}

pub(super) fn interval(name: &str, interval: Interval, digits: usize) -> (String, Entry) {
    (name.to_owned(), Entry::Interval(interval, digits))
}

impl Sheet {
    pub(super) fn readable(&self) -> TextTable {
        self.table(|name, entry| {
            let cell = match entry {
                Entry::Text(text) => text.clone(),
                Entry::Number(value, digits) => rounded(*value, *digits),
                Entry::Interval(interval, digits) => format!("{interval:.digits$}"),
            };
            vec![(if name == "holm_p" { self.p_heading.clone() } else { heading(name) }, cell)]
        })
    }

    /// With a column for each end of an interval.
    pub(super) fn exact(&self) -> TextTable {
        self.table(|name, entry| match entry {
            Entry::Text(text) => vec![(name.to_owned(), text.clone())],
            Entry::Number(value, _) => vec![(name.to_owned(), exact(*value))],
            Entry::Interval(Interval { estimate, low, high }, _) => {
                let ends = [("", estimate), ("_low", low), ("_high", high)];
                ends.map(|(end, value)| (format!("{name}{end}"), exact(*value))).into()
            }
        })
    }

    fn table(&self, cells: impl Fn(&str, &Entry) -> Vec<(String, String)>) -> TextTable {
        let mut table = TextTable::default();
        for row in &self.rows {
            let (header, row) = row.iter().flat_map(|(name, entry)| cells(name, entry)).unzip();
            table.header = header;
            table.rows.push(row);
        }
        table
    }
}
