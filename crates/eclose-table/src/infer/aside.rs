//! Tells the columns that cannot help to predict.

use crate::column::{Categories, Column, SetAside, Values};
use crate::format::Heading;
use crate::names::fold;

/// Fewer rows than this may all differ by chance.
const FEWEST_ROWS: usize = 10;
/// Numbers that count the rows may start again once in this many, up to a few times.
const ROWS_FOR_A_BREAK: usize = 20;
const MOST_BREAKS: usize = 30;

/// Words that end like the name of an identifier.
const NOT_IDS: [&str; 14] = [
    "aid", "acid", "valid", "bid", "fluid", "liquid", "lipid", "solid", "grid", "mid", "oid",
    "rapid", "covid", "hybrid",
];
/// So many whole numbers that all differ and leave few gaps do not come from measuring.
const MANY_ROWS: usize = 100;
/// After another word, these name an identifier: `patient number`, `invoice_no`.
const ID_ENDINGS: [&str; 13] = [
    "number",
    "no",
    "nr",
    "n°",
    "num",
    "nbr",
    "nummer",
    "#",
    "key",
    "code",
    "ref",
    "reference",
    "identifier",
];
/// These may also name a measure, so their numbers must lie close together.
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
        Values::Numbers(cells) if is_numbered(column.name(), heading.is_unnamed, cells) => {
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

/// Whether the cells are distinct whole numbers that rise from row to row, or fall. In a file that
/// is sorted by class, they would give the class away.
pub(super) fn follows_row_order(column: &Column) -> bool {
    let Values::Numbers(cells) = column.values() else { return false };
    let present = || cells.iter().copied().filter(|cell| !cell.is_nan());
    // Files that were joined, or blocks of classes, may each count through a range of their own.
    let is_sorted = |sign: f64| {
        let most_breaks = MOST_BREAKS.min(cells.len() / ROWS_FOR_A_BREAK);
        let mut ranges: Vec<(f64, f64)> = Vec::new();
        for cell in present().map(|cell| sign * cell) {
            if let Some((_, last)) = ranges.last_mut().filter(|(_, last)| *last < cell) {
                *last = cell;
            } else if ranges.len() <= most_breaks {
                ranges.push((cell, cell));
            } else {
                return false;
            }
        }
        ranges.sort_by(|one, other| one.0.total_cmp(&other.0));
        ranges.windows(2).all(|pair| pair[0].1 < pair[1].0)
    };
    // The first cells rule out most columns of measures at once.
    let is_whole = |cell: f64| cell.fract() == 0.0;
    present().take(2).all(is_whole)
        && (is_sorted(1.0) || is_sorted(-1.0))
        && present().all(is_whole)
        && present().count() >= FEWEST_ROWS.max(cells.len() / 2)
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
        || words().next() == Some("id")
        || ["mrn", "ssn", "identifier"].contains(&name.as_str())
        || words().nth(1).and(words().next_back()).is_some_and(|word| ID_ENDINGS.contains(&word))
        || last_camel_word
            .as_ref()
            .is_some_and(|word| *word != name && ID_ENDINGS.contains(&word.as_str()));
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
