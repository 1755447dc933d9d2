//! Tells the columns that cannot help to predict.

use crate::column::{Categories, Column, SetAside, Values};
use crate::names::fold;

/// Fewer rows than this may all differ by chance.
const FEWEST_ROWS: usize = 10;

/// Words that end like the name of an identifier.
const NOT_IDS: [&str; 14] = [
    "paid", "acid", "valid", "bid", "fluid", "liquid", "lipid", "solid", "grid", "mid", "humid",
    "oid", "laid", "medicaid",
];
const COUNTERS: [&str; 10] =
    ["index", "idx", "row", "rownames", "no", "nr", "number", "key", "#", "unnamed: 0"];

/// `is_unnamed` tells that the header has a gap for the column.
pub(super) fn reason_to_set_aside(column: &Column, is_unnamed: bool) -> Option<SetAside> {
    let (rows, missing) = (column.rows(), column.missing());
    if rows < 2 {
        return None;
    }
    if missing == rows {
        return Some(SetAside::Empty);
    }
    // One value beside missing cells still tells rows apart.
    let is_constant = match column.values() {
        Values::Numbers(cells) | Values::Dates(cells) => cells.iter().all(|&cell| cell == cells[0]),
        Values::Categories(categories) => missing == 0 && categories.label_count() == 1,
    };
    match column.values() {
        _ if is_constant => Some(SetAside::Constant),
        Values::Numbers(cells) if is_numbered(column.name(), is_unnamed, cells) => {
            Some(SetAside::Identifier)
        }
        Values::Categories(categories)
            if is_mostly_distinct(categories.label_count(), rows - missing) =>
        {
            Some(if is_prose(categories) { SetAside::FreeText } else { SetAside::Identifier })
        }
        _ => None,
    }
}

pub(super) fn is_mostly_distinct(labels: usize, cells: usize) -> bool {
    (labels == cells && cells >= FEWEST_ROWS) || (labels > 30 && labels * 2 > cells)
}

fn is_prose(categories: &Categories) -> bool {
    let sample = categories.labels().take(1000);
    sample.clone().map(|label| label.split_whitespace().count()).sum::<usize>() >= 3 * sample.len()
}

/// Distinct whole numbers may well be a measure, so the name has to say that they are not.
fn is_numbered(name: &str, is_unnamed: bool, cells: &[f64]) -> bool {
    let name = fold(name);
    let words = || name.split(['_', ' ', '.', '-']).filter(|word| !word.is_empty());
    let is_id = (name.ends_with("id") && !NOT_IDS.iter().any(|word| name.ends_with(word)))
        || words().next() == Some("id");
    let is_counter = is_unnamed
        || COUNTERS.iter().any(|&counter| name == counter || words().next_back() == Some(counter));
    if !is_id && !is_counter {
        return false;
    }
    let mut numbers: Vec<f64> = cells.iter().copied().filter(|cell| !cell.is_nan()).collect();
    let present = numbers.len();
    numbers.sort_unstable_by(f64::total_cmp);
    numbers.dedup();
    let is_dense = numbers[numbers.len() - 1] - numbers[0] < 2.0 * present as f64;
    let is_distinct = numbers.len() * 10 >= present * 9;
    is_distinct && numbers.iter().all(|number| number.fract() == 0.0) && (is_id || is_dense)
}
