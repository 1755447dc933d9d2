//! Weighs a row against the rows below it, to tell a row of a header from a row of data.

use foldhash::HashSet;

use super::record::Record;
use crate::cell::{is_placeholder, is_value, parse_censored};

/// Above a column of numbers, these are not its name or its unit.
const NO_VALUE: [&str; 3] = ["unknown", "missing", "none"];

/// How many of a row's cells are of each sort.
#[derive(Default)]
pub(super) struct Signs {
    /// Numbers or dates, in columns of them.
    pub(super) values: usize,
    /// Words, in columns of numbers or dates.
    pub(super) words: usize,
    /// Texts that other rows have in the same column.
    pub(super) recurring: usize,
    /// Those of them whose column holds that text or nothing, as under a survey's tick box.
    pub(super) ticks: usize,
    /// Texts that no other row has, in columns whose texts otherwise recur.
    pub(super) novel: usize,
    /// Cells that are empty or a dash, in columns that nearly all other rows fill.
    pub(super) gaps: usize,
}

impl Signs {
    /// `all` are the file's first rows, and `below` those of them after `row`.
    pub(super) fn of(row: &Record, all: &[Record], below: &[Record], is_ordered: &[bool]) -> Self {
        // A header comes again where files were joined, and that does not make it data.
        let names: HashSet<&str> = row.cells().collect();
        let is_copy = |other: &Record| {
            other.cells().eq(row.cells())
                || names.len() == other.len() && other.cells().all(|cell| names.contains(cell))
        };
        let copies_are_rare =
            all.iter().filter(|other| is_copy(other)).count() <= 2.max(all.len() / 10);
        let others: Vec<&Record> =
            below.iter().filter(|other| !(copies_are_rare && is_copy(other))).collect();

        let mut signs = Self::default();
        for (column, (cell, &is_ordered)) in row.cells().zip(is_ordered).enumerate() {
            let filled =
                || others.iter().map(|other| other.get(column)).filter(|cell| !cell.is_empty());
            if is_ordered && is_value(cell) {
                signs.values += 1;
            } else if filled().any(|other| other == cell) {
                signs.recurring += 1;
                let is_tick =
                    filled().all(|other| other == cell) && filled().count() < others.len();
                signs.ticks += usize::from(is_tick);
            } else if matches!(cell, "" | "-") {
                signs.gaps += usize::from(filled().count() * 10 > others.len() * 9);
            } else if is_ordered {
                let is_no_value = NO_VALUE.iter().any(|word| word.eq_ignore_ascii_case(cell));
                let is_cell = is_no_value || is_placeholder(cell) || parse_censored(cell).is_some();
                signs.words += usize::from(!is_cell);
            } else {
                let distinct = filled().collect::<HashSet<_>>().len();
                signs.novel += usize::from(distinct > 0 && distinct * 4 <= filled().count());
            }
        }
        signs
    }
}
