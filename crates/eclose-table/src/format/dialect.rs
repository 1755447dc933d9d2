//! Works out what separates the cells of a text file.

use super::delimited::{Delimited, NO_SEPARATOR};
use super::header::named_cells;
use super::layout::commonest_width;
use super::lines::Lines;
use super::record::{Record, Records};
use crate::cell::parse_number;

/// In order of preference: a comma also appears in numbers and in prose.
const SEPARATORS: [u8; 4] = *b"\t;|,";
const SAMPLE_ROWS: usize = 100;

/// The separator that splits the start of the file most evenly and cleanly.
/// `expected` holds the keys of columns' names.
pub(super) fn find_separator(head: &[u8], expected: &[String]) -> u8 {
    let mut best = (0.0, b',', Vec::new());
    for separator in SEPARATORS.into_iter().filter(|separator| head.contains(separator)) {
        let rows = sample(head, separator);
        let score = evenness(&rows) * (1.0 + cleanness(&rows));
        if score > best.0 {
            best = (score, separator, rows);
        }
    }
    let (score, separator, rows) = best;

    let is_header = |row: &Record| named_cells(row, expected) > 0;
    if !expected.is_empty()
        && !rows.iter().any(|row| row.len() > 1 && is_header(row))
        && sample(head, NO_SEPARATOR).first().is_some_and(is_header)
    {
        return NO_SEPARATOR;
    }
    if score < 0.5 && is_aligned_by_spaces(&sample(head, b' ')) { b' ' } else { separator }
}

fn sample(head: &[u8], separator: u8) -> Vec<Record> {
    let mut reader = Delimited::new(Lines::new(head), separator);
    let (mut rows, mut record) = (Vec::new(), Record::default());
    while rows.len() < SAMPLE_ROWS && reader.read(&mut record).unwrap_or(false) {
        if record.extent() > 0 {
            rows.push(record.clone());
        }
    }
    rows
}

/// The share of rows that are split into the usual number of cells.
fn evenness(rows: &[Record]) -> f64 {
    let width = commonest_width(rows);
    // R's header has no cell above the names of the rows.
    let is_even = |(at, row): &(usize, &Record)| {
        row.len() == width || *at == 0 && row.len() + 1 == width && row.len() > 1 && rows.len() < 6
    };
    rows.iter().enumerate().filter(|row| width > 1 && is_even(row)).count() as f64
        / rows.len().max(1) as f64
}

/// The share of cells that hold no other separator, decimal commas aside.
fn cleanness(rows: &[Record]) -> f64 {
    let is_clean = |cell: &&str| {
        !cell.bytes().any(|byte| SEPARATORS.contains(&byte)) || parse_number(cell).is_some()
    };
    let cells = rows.iter().flat_map(Record::cells);
    cells.clone().filter(is_clean).count() as f64 / cells.count().max(1) as f64
}

/// Spaces also separate words, so they need more proof: even rows, and numbers in them.
fn is_aligned_by_spaces(rows: &[Record]) -> bool {
    let has_number = |row: &Record| row.cells().any(|cell| parse_number(cell).is_some());
    let is_wide = rows.first().is_some_and(|row| row.len() > 2);
    evenness(rows) > 0.8 && (is_wide || rows.iter().any(has_number))
}
