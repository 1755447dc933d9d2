//! Finds a last row of sums that no label gives away.

use crate::column::{Column, Values};

/// With fewer rows, the last could be the sum of the others by chance.
const FEWEST_ROWS: usize = 5;

/// Whether most of the last row's numbers, and at least two, are the sums of their columns.
pub(crate) fn ends_with_sums(columns: &[Column]) -> bool {
    let last_numbers = || {
        let numeric = columns.iter().filter_map(|column| match column.values() {
            Values::Numbers(cells) if cells.len() >= FEWEST_ROWS => cells.split_last(),
            _ => None,
        });
        numeric.filter(|(last, _)| !last.is_nan())
    };
    let is_sum = |&(last, above): &(&f64, &[f64])| {
        let above = || above.iter().filter(|cell| !cell.is_nan());
        above().all(|cell| cell.abs() < last.abs())
            && (above().sum::<f64>() - last).abs() < 1e-6 * last.abs()
    };
    let sums = last_numbers().filter(is_sum).count();
    sums >= 2 && sums * 2 >= last_numbers().count()
}
