//! Finds the header, and the titles and units around it, among a file's first rows.

use foldhash::{HashMap, HashSet};

use super::non_rows::{is_comment, is_ruled_line};
use super::record::Record;
use crate::cell::{is_placeholder, is_value, parse_number};
use crate::names::name_key;

/// A header is looked for this many rows down.
const DEEPEST_HEADER: usize = 50;
/// Surveys put the question and its code under each name.
const MOST_UNIT_ROWS: usize = 3;
/// Above a column of numbers, these are not its name or its unit.
const NO_VALUE: [&str; 3] = ["unknown", "missing", "none"];

/// Where the table lies among the first rows that are not empty.
pub(super) struct Layout {
    pub(super) header: Option<usize>,
    /// The first row that is neither above the table nor its header.
    pub(super) start: usize,
    /// The rows from `start` that give units or descriptions rather than values.
    pub(super) unit_rows: usize,
    /// The usual number of cells in a row.
    pub(super) width: usize,
    /// For each column, whether it mostly holds numbers or dates.
    pub(super) is_ordered: Vec<bool>,
}

/// What the cells of one row say about it.
#[derive(Default)]
struct Signs {
    /// Numbers or dates, in columns of them.
    values: usize,
    /// Words, in columns of numbers or dates.
    words: usize,
    /// Texts that other rows have in the same column.
    recurring: usize,
    /// Texts that no other row has, in columns whose texts otherwise recur.
    novel: usize,
}

impl Layout {
    /// `expected` holds the keys of columns' names; `has_header` is the user's word on it.
    pub(super) fn find(rows: &[Record], has_header: Option<bool>, expected: &[String]) -> Self {
        let width = commonest_width(rows);
        let body = &rows[(rows.len() / 2).clamp(1, DEEPEST_HEADER).min(rows.len())..];
        let is_ordered = (0..width).map(|column| holds_values(body, column)).collect();
        let mut layout = Self { header: None, start: 0, unit_rows: 0, width, is_ordered };

        let is_title = |row: &Record| match row.len() < width {
            true => row.len() == 1 || is_comment(row),
            false => {
                width > 2
                    && row.extent() == 1
                    && !is_value(row.get(0))
                    && named_cells(row, expected) == 0
            }
        };
        let first = rows.iter().position(|row| !is_title(row)).unwrap_or(0);
        layout.header = match has_header {
            Some(false) => None,
            Some(true) => layout.find_header(rows, first, expected).or(Some(first)),
            None => layout.find_header(rows, first, expected),
        };
        layout.start = layout.header.map_or(first, |header| header + 1);
        if layout.header.is_some() {
            let below = layout.start..layout.start + MOST_UNIT_ROWS;
            layout.unit_rows = below.take_while(|&at| layout.gives_units(rows, at)).count();
        }
        layout
    }

    fn find_header(&self, rows: &[Record], first: usize, expected: &[String]) -> Option<usize> {
        let candidates = first..rows.len().min(DEEPEST_HEADER);
        let named = candidates.clone().rev().map(|at| (named_cells(&rows[at], expected), at));
        if let Some((1.., at)) = named.max_by_key(|&(named, at)| (named, rows[at].len())) {
            return Some(at);
        }
        let expects_positions = expected.iter().any(|name| {
            name.strip_prefix("column ").is_some_and(|rest| rest.parse::<u32>().is_ok())
        });

        // Titles and group names fill fewer cells than the header that follows them.
        let (mut header, mut most_names, mut data_rows) = (None, 0, 0);
        for at in candidates {
            let row = &rows[at];
            let signs = self.signs(rows, at);
            let names = row.filled().collect::<HashSet<_>>().len();
            let is_header = match (signs.values, signs.words) {
                (0, 0) if signs.novel == 0 && row.filled().any(is_value) => false,
                (0, 0) if at == first => {
                    signs.novel >= signs.recurring + usize::from(expects_positions)
                }
                (0, 0) => signs.recurring == 0 && names >= 2 * most_names,
                (0, words) => words + signs.novel + usize::from(data_rows == 0) > signs.recurring,
                (values, words @ 1..) if words + signs.novel > values + signs.recurring => true,
                _ => data_rows + signs.recurring == 0 && has_numbers_for_names(rows, at, &signs),
            };
            // Details such as `Exported,today` can fill as many, but a gap parts them from the table.
            let is_parted = follows_gap(rows, at) && !follows_gap(rows, at + 1);
            let is_open =
                header.map_or(data_rows > 0, |header: usize| rows[header].get(0).starts_with("# "));
            let wins_ties = signs.words > 0 && (is_parted || is_open);
            if is_header && names + usize::from(wins_ties) > most_names {
                header = Some(at);
            } else if row.len() == self.width && signs.values + signs.recurring > 0 {
                data_rows += 1;
            }
            most_names = most_names.max(names);
            if data_rows == 4 {
                break;
            }
        }
        header
    }

    fn signs(&self, rows: &[Record], at: usize) -> Signs {
        let row = &rows[at];
        // A header comes again where files were joined, and that does not make it data.
        let names: HashSet<&str> = row.cells().collect();
        let is_copy = |other: &Record| {
            other.cells().eq(row.cells())
                || names.len() == other.len() && other.cells().all(|cell| names.contains(cell))
        };
        let copies_are_rare =
            rows.iter().filter(|other| is_copy(other)).count() <= 2.max(rows.len() / 10);
        let others: Vec<&Record> =
            rows[at + 1..].iter().filter(|other| !(copies_are_rare && is_copy(other))).collect();

        let mut signs = Signs::default();
        for (column, cell) in
            row.cells().enumerate().take(self.width).filter(|(_, cell)| !cell.is_empty())
        {
            let below =
                others.iter().map(|other| other.get(column)).filter(|cell| !cell.is_empty());
            if self.is_ordered[column] && is_value(cell) {
                signs.values += 1;
            } else if below.clone().any(|other| other == cell) {
                signs.recurring += 1;
            } else if self.is_ordered[column] {
                let is_no_value = NO_VALUE.iter().any(|word| word.eq_ignore_ascii_case(cell));
                signs.words += usize::from(!is_placeholder(cell) && !is_no_value);
            } else {
                let distinct = below.clone().collect::<HashSet<_>>().len();
                signs.novel += usize::from(distinct > 0 && distinct * 4 <= below.count());
            }
        }
        signs
    }

    fn gives_units(&self, rows: &[Record], at: usize) -> bool {
        let Some(row) = rows.get(at) else { return false };
        let signs = self.signs(rows, at);
        let leaves_text_empty =
            (0..self.width).all(|column| self.is_ordered[column] || row.get(column).is_empty());
        // A dash stands under a column that has no unit.
        let dashes = row.cells().filter(|&cell| cell == "-").count();
        let has_units = signs.words + signs.novel.min(signs.words) > 1
            || leaves_text_empty && (signs.words > 0 || dashes > 1);
        self.width > 1 && (has_units || is_ruled_line(row)) && signs.values + signs.recurring == 0
    }
}

/// The last of these rows. In a header of two rows, a name that spans both stands in the upper one.
pub(super) fn whole_header(rows: &[Record]) -> Record {
    let at = rows.len() - 1;
    let (mut header, lower) = (rows[at].clone(), &rows[at]);
    if let [.., upper, _] = rows
        && upper.len() == lower.len()
        && upper.filled().count() > 1
        && !upper.filled().any(is_value)
        && !follows_gap(rows, at)
    {
        header.start(lower.line);
        for (name, above) in lower.cells().zip(upper.cells()) {
            header.push(if name.is_empty() { above } else { name });
        }
    }
    header
}

fn follows_gap(rows: &[Record], at: usize) -> bool {
    at > 0 && rows.get(at).is_some_and(|row| row.line > rows[at - 1].last_line + 1)
}

/// Years, wavelengths or 0, 1, 2… can name columns. Unlike data, they rise from left to right.
fn has_numbers_for_names(rows: &[Record], at: usize, signs: &Signs) -> bool {
    let numbers = |row: &Record| -> Vec<f64> {
        row.cells().filter_map(parse_number).map(|number| number.reading.under(0)).collect()
    };
    let rises = |row: &Record| numbers(row).is_sorted_by(|left, right| left < right);
    let counts_from_zero = |row: &Record| {
        row.len() > 2 && numbers(row).into_iter().eq((0..row.len()).map(|at| at as f64))
    };
    let others_rise = rows[at + 1..].iter().take(10).all(rises);
    let has_names = signs.novel + signs.words > 0;
    let is_sure =
        has_names && rises(&rows[at]) && (signs.values < 2 && rows.len() > 20 || !others_rise);
    is_sure || (counts_from_zero(&rows[at]) && !others_rise)
}

fn holds_values(rows: &[Record], column: usize) -> bool {
    let rows = rows.iter().filter(|row| !row.get(0).starts_with("# ") || is_value(row.get(column)));
    let cells = rows.map(|row| row.get(column)).filter(|cell| !is_placeholder(cell)).take(30);
    cells.clone().filter(|cell| is_value(cell)).count() * 4 > cells.count() * 3
}

/// How many of these keys of names the row holds.
pub(super) fn named_cells(row: &Record, names: &[String]) -> usize {
    if names.is_empty() {
        return 0;
    }
    let cells: HashSet<String> = row.filled().map(name_key).collect();
    names.iter().filter(|name| cells.contains(*name)).count()
}

/// The commonest number of cells among the rows that have several; the earliest of equals.
pub(super) fn commonest_width(rows: &[Record]) -> usize {
    let widths = rows.iter().map(Record::len).filter(|&width| width > 1);
    let mut counts = HashMap::<usize, usize>::default();
    widths.clone().for_each(|width| *counts.entry(width).or_default() += 1);
    widths.rev().max_by_key(|width| counts[width]).unwrap_or(1)
}
