//! Finds the header, and the titles and units around it, among a file's first rows.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::header::named_cells;
use super::non_rows::{is_comment, is_ruled_line};
use super::record::Record;
use super::signs::Signs;
use crate::cell::{is_placeholder, is_value, parse_number};
use crate::options::ReadOptions;

/// A header is looked for this many rows down.
const DEEPEST_HEADER: usize = 50;
/// A header has at most this many rows above its main one, and as many below.
const MOST_FURTHER_ROWS: usize = 3;
/// A word among numbers counts twice towards this, and other oddities once. Any lower, and a first
/// row with a new category and a missing cell would be lost.
const LEAST_EVIDENCE: usize = 3;

/// Where the table lies among the first rows that are not empty.
pub(super) struct Layout {
    /// The header's main row.
    pub(super) header: Option<usize>,
    /// All its rows, which may be none. Titles come before them, and data after.
    pub(super) header_rows: Range<usize>,
    /// The usual number of cells in a row.
    pub(super) width: usize,
    /// For each column, whether it mostly holds numbers or dates.
    pub(super) is_ordered: Vec<bool>,
}

impl Layout {
    /// `expected` holds the keys of columns' names.
    pub(super) fn find(rows: &[Record], options: &ReadOptions, expected: &[String]) -> Self {
        let width = commonest_width(rows);
        let body = &rows[(rows.len() / 2).clamp(1, DEEPEST_HEADER).min(rows.len())..];
        let is_ordered = (0..width).map(|column| holds_values(body, column)).collect();
        let mut layout = Self { header: None, header_rows: 0..0, width, is_ordered };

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
        // The user has said where the table starts.
        let top = options.skip.map(|_| {
            rows.iter().position(|row| row.len() >= width || !is_comment(row)).unwrap_or(0)
        });
        let start = top.unwrap_or(first);
        layout.header_rows = start..start;
        if options.header == Some(false) || options.header_rows == Some(0) {
            return layout;
        }
        let is_asked_for = options.header.is_some() || options.header_rows.is_some();
        let found = layout.find_header(rows, first, expected).or(is_asked_for.then_some(start));
        let Some(found) = found else { return layout };

        let mut stretch = layout.stretch(rows, found);
        if let Some(top) = top {
            // Whatever was found further down, the header starts there.
            let found_end = if stretch.start <= top { stretch.end } else { top };
            stretch = top..layout.stretch(rows, top).end.max(found_end);
        }
        if let Some(count) = options.header_rows {
            let start = if top.is_none() && count == 1 { found } else { stretch.start };
            stretch = start..start.saturating_add(count).min(rows.len());
        }
        layout.header = Some(if stretch.contains(&found) { found } else { stretch.start });
        layout.header_rows = stretch;
        layout
    }

    /// The header's rows: the one at `main`, any names of groups above it, and the rows below it
    /// that are no data.
    fn stretch(&self, rows: &[Record], main: usize) -> Range<usize> {
        let names_groups = |&at: &usize| {
            rows[at].len() == rows[main].len()
                && rows[at].filled().count() > 1
                && !follows_gap(rows, at + 1)
        };
        let above = (0..main).rev().take(MOST_FURTHER_ROWS).take_while(names_groups).count();
        let below = (main + 1..rows.len()).take(MOST_FURTHER_ROWS);
        main - above
            ..main + 1 + below.take_while(|&at| self.continues_header(rows, main, at)).count()
    }

    /// Whether a row under the header holds more names, units or questions, and no data.
    fn continues_header(&self, rows: &[Record], main: usize, at: usize) -> bool {
        let (row, signs) = (&rows[at], self.signs(rows, at));
        // Under a name that spans columns, even numbers are names: `Sales,,` and `2023,2024`.
        let is_unnamed =
            |&column: &usize| rows[main..at].iter().all(|row| row.get(column).is_empty());
        let end = row.extent().clamp(rows[main].extent(), rows[main].len());
        let mut unnamed = (1..end).filter(is_unnamed).peekable();
        let completes_names =
            unnamed.peek().is_some() && unnamed.all(|column| !row.get(column).is_empty());
        let is_data = signs.recurring > signs.ticks || (signs.values > 0 && !completes_names);
        // A dash stands under a column that has no unit.
        let has_dashes = row.filled().count() > 1 && row.filled().all(|cell| cell == "-");
        let has_labels = signs.words + signs.novel > 0 || (completes_names && signs.gaps > 0);
        let repeats = row.filled().count() - row.filled().collect::<HashSet<_>>().len();
        let evidence = 2 * (signs.words + usize::from(completes_names))
            + signs.novel
            + signs.gaps
            + repeats.min(signs.novel / 2);
        let is_unlike_data = has_labels && evidence >= LEAST_EVIDENCE;
        self.width > 1 && !is_data && (is_unlike_data || has_dashes || is_ruled_line(row))
    }

    /// The row that names most of the expected columns, or else that looks most like a header.
    fn find_header(&self, rows: &[Record], first: usize, expected: &[String]) -> Option<usize> {
        let likeliest = self.likeliest_header(rows, first, expected);
        // A text that many rows hold is a value, even if a column was expected to have that name.
        let is_value = |at: usize| {
            let holders = rows[at + 1..].iter().take(DEEPEST_HEADER);
            holders.filter(|row| named_cells(row, expected) > 0).count() > 2
        };
        let named = |at: usize| named_cells(&rows[at], expected);
        let candidates = (first..rows.len().min(DEEPEST_HEADER)).rev();
        let best = candidates.max_by_key(|&at| (named(at), rows[at].len()))?;
        let is_sure = named(best) > 1 || (named(best) == 1 && !is_value(best));
        let misses_it = |at| named(at) < named(best) && !self.stretch(rows, at).contains(&best);
        if is_sure && likeliest.is_none_or(misses_it) { Some(best) } else { likeliest }
    }

    fn likeliest_header(
        &self,
        rows: &[Record],
        first: usize,
        expected: &[String],
    ) -> Option<usize> {
        let candidates = first..rows.len().min(DEEPEST_HEADER);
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
        Signs::of(&rows[at], rows, &rows[at + 1..], &self.is_ordered)
    }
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

/// The commonest number of cells among the rows that have several; the earliest of equals.
pub(super) fn commonest_width(rows: &[Record]) -> usize {
    let widths = rows.iter().map(Record::len).filter(|&width| width > 1);
    let mut counts = HashMap::<usize, usize>::default();
    widths.clone().for_each(|width| *counts.entry(width).or_default() += 1);
    widths.rev().max_by_key(|width| counts[width]).unwrap_or(1)
}
