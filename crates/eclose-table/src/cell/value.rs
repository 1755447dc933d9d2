//! A cell as a value of some type.

use super::convention::{ANY, Reading};
use super::date::{parse_time, read_date};
use super::number::parse_number;
use crate::kind::Kind;

/// The text as a date or a time if that is the kind, and otherwise as a number.
#[inline(always)]
pub(crate) fn parse_as(kind: Kind, text: &str) -> Option<Reading> {
    match kind {
        Kind::Date => read_date(text).map(|date| date.reading),
        Kind::Time => parse_time(text).map(|seconds| Reading::Sure(seconds, ANY)),
        _ => parse_number(text).map(|number| number.reading),
    }
}

/// Whether the text is a number, a date or a time.
pub(crate) fn is_value(text: &str) -> bool {
    parse_number(text).is_some() || read_date(text).is_some() || parse_time(text).is_some()
}

/// 1 for `true` and 0 for `false`, as databases and data frames store them.
pub(crate) fn truth_value(text: &str) -> Option<u8> {
    ["false", "true"].iter().position(|word| word.eq_ignore_ascii_case(text)).map(|at| at as u8)
}
