//! The values that a variable can take, and the gene that stands for each.

use std::io::{Cursor, Write};

use serde_json::{Value, json};

use crate::Kind;

#[derive(Debug, PartialEq)]
pub(super) enum Domain {
    Range(Range),
    /// The gene is an index. A boolean has two values, and a fixed variable one.
    List(Vec<Value>),
}

/// The numbers between two bounds. The gene is the number, or its logarithm.
#[derive(Debug, PartialEq)]
pub(super) struct Range {
    pub(super) lower: f64,
    pub(super) upper: f64,
    pub(super) whole: bool,
    pub(super) log: bool,
    /// A number that is to come back from its logarithm with all its digits.
    pub(super) start: Option<f64>,
}

impl Domain {
    /// The bounds and kind of the gene.
    pub(super) fn interval(&self) -> (f64, f64, Kind) {
        match *self {
            Self::List(ref values) => (0.0, values.len() as f64 - 1.0, Kind::Choice),
            Self::Range(Range { lower, upper, whole, log: false, .. }) => {
                (lower, upper, if whole { Kind::Integer } else { Kind::Continuous })
            }
            // Whole numbers are unevenly spaced here, so algorithms take the gene as continuous.
            Self::Range(Range { lower, upper, whole, log: true, .. }) => {
                let margin = if whole && lower < upper { 0.5 } else { 0.0 };
                (libm::log(lower - margin), libm::log(upper + margin), Kind::Continuous)
            }
        }
    }

    pub(super) fn middle(&self) -> f64 {
        match self.interval() {
            (lower, upper, Kind::Continuous) => lower.midpoint(upper),
            (lower, upper, Kind::Integer) => lower.midpoint(upper).floor(),
            (first, ..) => first,
        }
    }

    pub(super) fn size(&self) -> Option<u64> {
        match self {
            Self::List(values) => Some(values.len() as u64),
            Self::Range(Range { lower, upper, whole, .. }) => {
                (*whole || lower == upper).then_some((upper - lower) as u64 + 1)
            }
        }
    }

    /// The number in the range, or the index in the list, that a gene stands for.
    pub(super) fn number(&self, gene: f64) -> f64 {
        match self {
            Self::List(values) => gene.round().clamp(0.0, values.len() as f64 - 1.0) + 0.0,
            Self::Range(range) => range.number(gene).clamp(range.lower, range.upper) + 0.0,
        }
    }

    /// The gene of a value, or why there is none, in words that follow the variable's name.
    pub(super) fn gene(&self, value: &Value) -> Result<f64, String> {
        match self {
            Self::List(values) => match values.iter().position(|known| same(known, value)) {
                Some(index) => Ok(index as f64),
                None => Err(format!("cannot be {value}, which is not in {}", json!(values))),
            },
            Self::Range(Range { lower, upper, whole, log, .. }) => match value.as_f64() {
                None => Err(format!("cannot be {value}, which is not a number")),
                Some(x) if x < *lower || x > *upper => {
                    Err(format!("cannot be {value}, which is outside [{lower}, {upper}]"))
                }
                Some(x) if *whole && x.fract() != 0.0 => {
                    Err(format!("cannot be {value}, which is not a whole number"))
                }
                Some(x) => Ok(if *log { libm::log(x) } else { x }),
            },
        }
    }

    pub(super) fn describe(&self, name: &str) -> Value {
        match self {
            Self::List(values) => json!({ "name": name, "values": values }),
            Self::Range(range) => json!({
                "name": name,
                "type": if range.whole { "integer" } else { "real" },
                "lower": range.lower,
                "upper": range.upper,
                "scale": if range.log { "log" } else { "linear" },
            }),
        }
    }
}

impl Range {
    fn number(&self, gene: f64) -> f64 {
        match (self.log, self.whole) {
            (false, false) => gene,
            (false, true) => gene.round(),
            (true, true) => libm::exp(gene).round(),
            (true, false) => {
                let mut exact = [self.lower, self.upper].into_iter().chain(self.start);
                exact.find(|&x| libm::log(x) == gene).unwrap_or_else(|| shorten(libm::exp(gene)))
            }
        }
    }
}

/// Whether two values are equal, with 1 the same as 1.0.
pub(super) fn same(a: &Value, b: &Value) -> bool {
    a == b || (a.is_f64() != b.is_f64() && a.is_number() && a.as_f64() == b.as_f64())
}

/// Rounds to 12 significant digits. Those survive a logarithm and its inverse, so that a value
/// that is read from a journal is the same point again.
fn shorten(number: f64) -> f64 {
    let mut text = Cursor::new([0; 32]);
    write!(text, "{number:.11e}").expect("12 digits and an exponent fit");
    let digits = str::from_utf8(&text.get_ref()[..text.position() as usize]);
    digits.ok().and_then(|digits| digits.parse().ok()).unwrap_or(number)
}
