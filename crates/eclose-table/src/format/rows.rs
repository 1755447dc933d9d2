//! What every format provides.

use super::heading::Heading;
use super::record::Record;
use crate::cell::PointHint;
use crate::error::Result;

/// The rows of a table, one at a time.
pub(super) trait Rows {
    /// Reads the next row into `record`; false at the end.
    fn read(&mut self, record: &mut Record) -> Result<bool>;

    /// Has a line of nothing but separators be a row.
    fn keep_empty_rows(&mut self) {}

    /// A sentence on each kind of line that has been skipped.
    fn notes(&self) -> Vec<String> {
        Vec::new()
    }
}

/// A table whose header has been read.
pub(super) struct Opened<'a> {
    pub(super) rows: Box<dyn Rows + 'a>,
    pub(super) headings: Vec<Heading>,
    pub(super) traits: Traits,
}

/// What the format says about the whole table.
pub(crate) struct Traits {
    pub(crate) has_header: bool,
    pub(crate) declared_target: Option<usize>,
    pub(crate) point_hint: PointHint,
    /// False for ARFF, whose parser tells a bare `?` from a quoted one.
    pub(crate) has_usual_markers: bool,
    /// Whether the file's lines can be counted to tell its size.
    pub(crate) is_plain_text: bool,
    pub(crate) is_sheet: bool,
    /// Which sheet was read, if the workbook has others.
    pub(crate) choice_of_sheet: Option<String>,
}

impl Default for Traits {
    fn default() -> Self {
        Self {
            has_header: true,
            declared_target: None,
            point_hint: PointHint::Certain,
            has_usual_markers: true,
            is_plain_text: false,
            is_sheet: false,
            choice_of_sheet: None,
        }
    }
}
