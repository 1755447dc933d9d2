//! Tells the columns that cannot help to predict.

use crate::column::{Categories, Column, SetAside, Values};
use crate::format::Heading;
use crate::names::fold;

/// Fewer rows than this may all differ by chance.
const FEWEST_ROWS: usize = 10;

/// Words that end like the name of an identifier.
const NOT_IDS: [&str; 14] = [
    "aid", "acid", "valid", "bid", "fluid", "liquid", "lipid", "solid", "grid", "mid", "oid",
    "rapid", "covid", "hybrid",
];
/// So many whole numbers that all differ and leave few gaps do not come from measuring.
const MANY_ROWS: usize = 100;
const COUNTERS: [&str; 15] = [
    "index", "idx", "row", "rownames", "no", "nr", "n°", "number", "key", "#", "obs", "case",
    "record", "serial", "seq",
];

pub(super) fn reason_to_set_aside(column: &Column, heading: &Heading) -> Option<SetAside> {
    let (rows, missing) = (column.rows(), column.missing());
    if rows < 2 {
        return None;
    }
    if missing == rows {
        return Some(SetAside::Empty);
    }
    // One value beside missing cells still tells rows apart.
    let is_constant = match column.values() {
        Values::Numbers(cells) | Values::Dates(cells) | Values::Times(cells) => {
            cells.iter().all(|&cell| cell == cells[0])
        }
        Values::Categories(categories) => missing == 0 && categories.label_count() == 1,
    };
    match column.values() {
        _ if is_constant => Some(SetAside::Constant),
        Values::Numbers(cells)
            if is_numbered(column.name(), heading.is_unnamed, cells)
                || heading.may_number_rows && counts_rows(cells) =>
        {
            Some(SetAside::Identifier)
        }
        Values::Categories(categories)
            if column.item_separator().is_none()
                && is_mostly_distinct(categories.label_count(), rows - missing) =>
        {
            Some(if is_prose(categories) { SetAside::FreeText } else { SetAside::Identifier })
        }
        _ => None,
    }
}

/// Whether the cells are 0, 1, 2… or 1, 2, 3… In a file sorted by class, that gives the class away.
pub(super) fn counts_rows(cells: &[f64]) -> bool {
    cells.len() >= FEWEST_ROWS
        && [0.0, 1.0].contains(&cells[0])
        && cells.windows(2).all(|pair| pair[1] == pair[0] + 1.0)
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
    let last_camel_word = name.rfind(char::is_uppercase).map(|start| fold(&name[start..]));
    let has_camel_id = ["Id", "ID"]
        .iter()
        .any(|id| name.strip_suffix(id).is_some_and(|rest| rest.ends_with(char::is_lowercase)));
    let name = fold(name);
    let words = || name.split(['_', ' ', '.', '-']).filter(|word| !word.is_empty());
    let is_id = has_camel_id
        || (name.ends_with("id") && !NOT_IDS.iter().any(|word| name.ends_with(word)))
        || words().next() == Some("id");
    let is_counter = is_unnamed
        // As pandas and R name a column that had no name.
        || name.starts_with("unnamed: ")
        || name.starts_with("...")
        || [words().next_back(), last_camel_word.as_deref()]
            .iter()
            .any(|word| word.is_some_and(|word| COUNTERS.contains(&word)));
    if !is_id && !is_counter {
        return false;
    }
    let mut numbers: Vec<f64> = cells.iter().copied().filter(|cell| !cell.is_nan()).collect();
    let present = numbers.len();
    numbers.sort_unstable_by(f64::total_cmp);
    numbers.dedup();
    let (lowest, span) = (numbers[0], numbers[numbers.len() - 1] - numbers[0]);
    // A small table's "body mass index" can be dense too, but starts higher and leaves gaps.
    let is_dense = span < present as f64
        || (span < 2.0 * present as f64 && (lowest <= 1.0 || present >= MANY_ROWS));
    let is_distinct = numbers.len() * 10 >= present * 9;
    is_distinct && numbers.iter().all(|number| number.fract() == 0.0) && (is_id || is_dense)
}
