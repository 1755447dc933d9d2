//! Tells a row of totals from a row of data that is named "Total" or "Average".

use super::record::Record;
use crate::cell::{is_placeholder, is_value, parse_number};

const LABELS: [&str; 12] = [
    "average",
    "mean",
    "total",
    "totals",
    "grand total",
    "subtotal",
    "sum",
    "summe",
    "gesamt",
    "totale",
    "totaal",
    "total général",
];
/// A sum of rounded figures may exceed their printed total by a little.
const ROUNDING: f64 = 0.99;

/// What a table's first rows say about rows that [start with such a label](starts_with_total).
pub(super) struct Totals {
    /// Whether "Total" is just one of the values that rows start with.
    are_data: bool,
    /// For each column, whether most rows fill it.
    is_filled: Vec<bool>,
    /// For each column, a magnitude that its sum would exceed.
    floors: Vec<f64>,
}

impl Totals {
    pub(super) fn new(rows: &[Record], width: usize, is_ordered: &[bool]) -> Self {
        let are_data = rows.iter().enumerate().any(|(at, row)| {
            let is_ordinary =
                || at + 1 < rows.len() && row.filled().count() == width && !is_ordered[0];
            starts_with_total(row) && (is_ordinary() || !has_only_figures(row))
        });
        let others: Vec<&Record> = rows.iter().filter(|row| !starts_with_total(row)).collect();
        let cells = |column| others.iter().map(move |row| row.get(column));
        let is_filled =
            |column| cells(column).filter(|cell| !cell.is_empty()).count() * 2 > others.len();
        let floor = |column| {
            let (sum, largest) =
                cells(column).map(figure).fold((0.0_f64, 0.0_f64), |(sum, largest), figure| {
                    (sum + figure, figure.abs().max(largest))
                });
            largest.max(ROUNDING * sum.abs())
        };
        Self {
            are_data,
            is_filled: (0..width).map(is_filled).collect(),
            floors: (0..width).map(floor).collect(),
        }
    }

    /// Whether the row leaves a column of text empty, or has its label in a column of numbers.
    pub(super) fn is_unlike_data(&self, row: &Record, is_ordered: &[bool]) -> bool {
        let is_odd = |(column, &is_ordered): (usize, &bool)| match row.get(column) {
            "" => !is_ordered && self.is_filled.get(column) == Some(&true),
            cell => is_ordered && !is_value(cell) && !is_placeholder(cell),
        };
        self.could_be(row) && is_ordered.iter().enumerate().any(is_odd)
    }

    pub(super) fn could_be_sums(&self, row: &Record) -> bool {
        self.could_be(row)
            && row.cells().zip(&self.floors).any(|(cell, &floor)| figure(cell).abs() > floor)
    }

    fn could_be(&self, row: &Record) -> bool {
        !self.are_data && has_only_figures(row)
    }
}

#[inline]
pub(super) fn starts_with_total(row: &Record) -> bool {
    let label = row.filled().next().unwrap_or("");
    let label = label.strip_suffix(':').unwrap_or(label);
    matches!(label.as_bytes(), [first, _, _, ..] if first.is_ascii_alphabetic())
        && LABELS.iter().any(|total| total.eq_ignore_ascii_case(label))
}

fn figure(cell: &str) -> f64 {
    parse_number(cell).map_or(0.0, |number| number.reading.under(0))
}

fn has_only_figures(row: &Record) -> bool {
    row.filled().skip(1).all(|cell| is_value(cell) || is_placeholder(cell))
}
