//! What the text of one cell means. Training and prediction both read cells through here.

mod convention;
mod date;
mod missing;
mod number;
mod tally;
mod unit;

pub(crate) use convention::{Context, PointHint, Reading};
pub use date::{format_date, parse_date};
pub(crate) use date::{seconds_since_epoch, write_date};
pub use missing::MISSING_TEXTS;
pub(crate) use missing::{Markers, is_placeholder};
pub(crate) use number::{parse_number, unguarded};
pub(crate) use tally::Tally;
pub use unit::check_unit;

use crate::column::Kind;

/// The text as a date if that is the kind, and otherwise as a number.
#[inline(always)]
pub(crate) fn parse_as(kind: Kind, text: &str) -> Option<number::Number> {
    match kind {
        Kind::Date => date::read_date(text).map(|reading| number::Number { reading, unit: None }),
        _ => parse_number(text),
    }
}

/// Whether the text is a number or a date.
pub(crate) fn is_value(text: &str) -> bool {
    parse_number(text).is_some() || date::read_date(text).is_some()
}

/// 1 for `true` and 0 for `false`, as databases and data frames store them.
pub(crate) fn truth_value(text: &str) -> Option<u8> {
    ["false", "true"].iter().position(|word| word.eq_ignore_ascii_case(text)).map(|at| at as u8)
}

/// A cell to point at in a message.
#[derive(Clone, Debug)]
pub(crate) struct Example {
    pub(crate) line: u64,
    pub(crate) text: String,
}

impl Example {
    #[cold]
    pub(crate) fn new(line: u64, text: &str) -> Self {
        Self { line, text: text.to_owned() }
    }
}

impl std::fmt::Display for Example {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{} on line {}", crate::error::excerpt(&self.text), self.line)
    }
}
