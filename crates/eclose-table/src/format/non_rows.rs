//! Tells the lines among a table's rows that are not rows of it.

use foldhash::HashSet;

use super::record::Record;
use crate::cell::is_value;
use crate::names::name_key;

/// Knows the header when it comes again, as it does where files were joined.
pub(super) struct HeaderCopies {
    /// The keys of the cells in each row of the header.
    keys: Vec<Vec<String>>,
    /// For each first letter, a bit for each length of name. This rules out nearly every row.
    shapes: Box<[u64; 256]>,
}

/// How a row repeats the header.
pub(super) enum Repeat {
    SameOrder,
    OtherOrder,
}

impl HeaderCopies {
    /// `None` where a row of data could hold the same texts, such as `a,b`.
    pub(super) fn new(header: &[Record], is_ordered: &[bool]) -> Option<Self> {
        let is_telling = |row: &&Record| {
            row.cells().enumerate().any(|(column, name)| {
                !is_value(name) && (name.len() > 2 || is_ordered.get(column) == Some(&true))
            })
        };
        let (mut shapes, mut keys) = (Box::new([0; 256]), Vec::new());
        for row in header.iter().filter(is_telling) {
            row.cells().map(shape).for_each(|(letter, length)| shapes[letter] |= length);
            keys.push(row.cells().map(name_key).collect());
        }
        (!keys.is_empty()).then_some(Self { keys, shapes })
    }

    #[inline]
    pub(super) fn repeat(&self, row: &Record) -> Option<Repeat> {
        let could_be_name = |(letter, length): (usize, u64)| self.shapes[letter] & length != 0;
        if !row.cells().map(shape).all(could_be_name) {
            return None;
        }
        let keys: Vec<String> = row.cells().map(name_key).collect();
        if self.keys.contains(&keys) {
            return Some(Repeat::SameOrder);
        }
        let cells = HashSet::from_iter(&keys);
        self.keys.iter().any(|row| HashSet::from_iter(row) == cells).then_some(Repeat::OtherOrder)
    }
}

fn shape(cell: &str) -> (usize, u64) {
    (
        cell.bytes().next().map_or(0, |first| first.to_ascii_lowercase().into()),
        1 << cell.len().min(63),
    )
}

pub(super) fn is_comment(row: &Record) -> bool {
    row.get(0).starts_with('#') || row.get(0).starts_with("```")
}

/// A line such as `----+----`, which databases and Markdown draw.
pub(super) fn is_ruled_line(row: &Record) -> bool {
    row.filled().all(|cell| cell.len() > 2 && cell.bytes().all(|byte| b"-=:+".contains(&byte)))
}

/// Whether the row has no number or date in any column of them.
pub(super) fn lacks_values(row: &Record, is_ordered: &[bool]) -> bool {
    !row.cells().zip(is_ordered).any(|(cell, &is_ordered)| is_ordered && is_value(cell))
}

/// Whether a cell with line breaks is really rows of the table between two stray quotes: its lines
/// split into just the right numbers of cells, with numbers where the table has them.
pub(super) fn hides_rows(row: &Record, separator: u8, is_ordered: &[bool]) -> bool {
    let width = is_ordered.len();
    (0..row.len()).filter_map(|column| Some((column, row.span(column)?))).any(|(column, span)| {
        let cell = &row.text[span];
        let breaks = cell.matches('\n').count();
        let (mut at, mut values) = (column, 0);
        for (number, line) in cell.split('\n').enumerate() {
            for piece in line.split(char::from(separator)) {
                values += usize::from(is_ordered.get(at) == Some(&true) && is_value(piece.trim()));
                at += 1;
            }
            if std::mem::take(&mut at) != if number < breaks { width } else { column + 1 } {
                return false;
            }
        }
        breaks > 0 && (values > 0 || breaks * (width - 1) > 4)
    })
}
