//! Names the columns from a header of one row or several.
//!
//! A name is the cell in the main row. Where that is empty, repeated or spans columns, the cells
//! below and above it are added: `Rank them Red`, or `2024 Q1`.

use foldhash::{HashMap, HashSet};

use super::non_rows::is_ruled_line;
use super::record::Record;
use crate::cell::{is_value, parse_number};
use crate::names::name_key;

/// With fewer rows, numbers before a decimal comma may all differ by chance.
const FEWEST_NUMBERED_ROWS: usize = 10;

/// Each column's name, and for each row of the header whether a name draws on it.
/// A column that any row calls by one of the `expected` keys takes that name.
pub(super) fn column_names(
    rows: &[Record],
    mut main: usize,
    expected: &[String],
) -> (Vec<String>, Vec<bool>) {
    // A survey's questions stand in the upper row, beside the heading of its respondents.
    while main > 0 && leads(&rows[main - 1], &rows[main]) {
        main -= 1;
    }
    let header = Header::new(rows, main);
    let mut levels: Vec<Vec<usize>> = (0..header.width).map(|_| vec![main]).collect();
    for level in (main + 1..rows.len()).chain((0..main).rev()) {
        header.extend(&mut levels, level);
    }
    header.choose_expected(&mut levels, expected);

    let names = levels.iter().enumerate().map(|(column, levels)| header.name(column, levels));
    let is_used = |level| level == main || levels.iter().any(|levels| levels.contains(&level));
    (names.collect(), (0..rows.len()).map(is_used).collect())
}

fn leads(upper: &Record, lower: &Record) -> bool {
    !upper.get(0).is_empty()
        && lower.get(0).is_empty()
        && upper.filled().count() > 2
        && !upper.filled().any(is_value)
}

struct Header<'r> {
    rows: &'r [Record],
    main: usize,
    width: usize,
    /// Each row's cells, with a name that spans columns in each of them.
    cells: Vec<Vec<&'r str>>,
}

impl<'r> Header<'r> {
    fn new(rows: &'r [Record], main: usize) -> Self {
        let width = rows[main].len();
        let spread = |(level, row): (usize, &'r Record)| {
            let mut cells = vec![""; width];
            for column in (0..width).filter(|_| level == main || !is_ruled_line(row)) {
                let is_spanned = column > 0
                    && row.get(column).is_empty()
                    && rows.get(level + 1).is_some_and(|next| {
                        !next.get(column).is_empty() && !next.get(column - 1).is_empty()
                    });
                cells[column] = if is_spanned { cells[column - 1] } else { row.get(column) };
            }
            cells
        };
        Self { rows, main, width, cells: rows.iter().enumerate().map(spread).collect() }
    }

    /// A column's cells in the rows at `levels`, which are in order.
    fn name(&self, column: usize, levels: &[usize]) -> String {
        let cells = levels.iter().map(|&level| self.cells[level][column]);
        cells.filter(|cell| !cell.is_empty()).collect::<Vec<_>>().join(" ")
    }

    /// Adds the row at `level` to each name that is empty, or that it helps to tell from its twins.
    fn extend(&self, levels: &mut [Vec<usize>], level: usize) {
        let cells = &self.cells[level];
        let mut twins = HashMap::<String, Vec<usize>>::default();
        for (column, levels) in levels.iter().enumerate() {
            twins.entry(self.name(column, levels)).or_default().push(column);
        }
        // A date or a count above the header belongs to a title.
        let is_title = level < self.main && self.rows[level].filled().any(is_value);
        for (name, columns) in twins {
            let helps = match name.is_empty() {
                true => !is_title,
                false => columns.iter().any(|&column| cells[column] != cells[columns[0]]),
            };
            for column in columns.into_iter().filter(|&column| helps && !cells[column].is_empty()) {
                // A question above `Response` says all that there is to say.
                if level < self.main && self.is_alone(level, column) {
                    levels[column].clear();
                }
                levels[column].push(level);
                levels[column].sort_unstable();
            }
        }
    }

    /// Whether no other column has the same cell in the row at `level`.
    fn is_alone(&self, level: usize, column: usize) -> bool {
        let cells = &self.cells[level];
        cells.iter().filter(|&&cell| cell == cells[column]).nth(1).is_none()
    }

    /// Renames the one column that a row alone, or all rows joined, call by a key that no name has.
    fn choose_expected(&self, levels: &mut [Vec<usize>], expected: &[String]) {
        if self.rows.len() == 1 || expected.is_empty() {
            return;
        }
        let key = |column: usize, levels: &[usize]| name_key(&self.name(column, levels));
        let present: Vec<String> = (0..self.width).map(|at| key(at, &levels[at])).collect();
        let alone = (0..self.rows.len()).map(|level| vec![level]);
        let choices: Vec<Vec<usize>> = alone.chain([(0..self.rows.len()).collect()]).collect();
        let mut others = HashMap::<String, HashMap<usize, &Vec<usize>>>::default();
        for column in (0..self.width).filter(|&column| !expected.contains(&present[column])) {
            for choice in &choices {
                others.entry(key(column, choice)).or_default().entry(column).or_insert(choice);
            }
        }
        for wanted in expected.iter().filter(|wanted| !present.contains(wanted)) {
            let only = others.get(wanted).filter(|columns| columns.len() == 1);
            for (&column, &choice) in only.into_iter().flatten() {
                levels[column].clone_from(choice);
            }
        }
    }
}

/// Whether rows with one cell more than their header start with their own names, as R writes them.
pub(super) fn has_row_names(rows: &[Record], width: usize, separator: Option<u8>) -> bool {
    let names: HashSet<&str> = rows.iter().map(|row| row.get(0)).collect();
    let numbers = || names.iter().filter_map(|name| parse_number(name));
    let could_be_decimals = separator == Some(b',')
        && rows.len() < FEWEST_NUMBERED_ROWS
        && numbers().next().is_some()
        && !rows.iter().all(|row| row.text.starts_with('"'));
    names.len() == rows.len()
        && rows.iter().any(|row| row.extent() == width)
        && numbers().all(|number| number.reading.under(0).fract() == 0.0)
        && !could_be_decimals
}

/// How many of these keys of names the row holds.
pub(super) fn named_cells(row: &Record, names: &[String]) -> usize {
    if names.is_empty() {
        return 0;
    }
    let cells: HashSet<String> = row.filled().map(name_key).collect();
    names.iter().filter(|name| cells.contains(*name)).count()
}
