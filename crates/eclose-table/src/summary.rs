//! What the reader understood, for people and for JSON.

use std::fmt;

use serde::Serialize;

use crate::column::{Column, SetAside};
use crate::dataset::Dataset;
use crate::error::counted;
use crate::kind::Kind;
use crate::table::Table;
use crate::wrap::wrapped;

const INDENT: usize = 15;
/// A list of columns longer than this is cut short when printed.
const MOST_LISTED: usize = 40;

/// Rows, each column's type and missing cells, and what was set aside. It prints in 80 columns.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Summary {
    /// The number of rows.
    pub rows: usize,
    /// Every column, in the file's order.
    pub columns: Vec<ColumnSummary>,
    /// The target's name, once one is chosen.
    pub target: Option<String>,
    /// Each class with its number of rows, once a target of classes is chosen.
    pub classes: Vec<(String, usize)>,
    /// See [`Table::notes`].
    pub notes: Vec<String>,
}

/// What the reader understood of one column.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ColumnSummary {
    /// Its name.
    pub name: String,
    /// Its type.
    pub kind: Kind,
    /// The number of missing cells.
    pub missing: usize,
    /// Why it is not used to predict, if it is not.
    pub set_aside: Option<SetAside>,
}

impl Table {
    /// What the reader understood.
    pub fn summary(&self) -> Summary {
        let describe = |column: &Column| ColumnSummary {
            name: column.name().to_owned(),
            kind: column.kind(),
            missing: column.missing(),
            set_aside: column.set_aside(),
        };
        Summary {
            rows: self.rows(),
            columns: self.columns().iter().map(describe).collect(),
            target: None,
            classes: Vec::new(),
            notes: self.notes().to_vec(),
        }
    }
}

impl Dataset {
    /// What the reader understood, with the target and its classes.
    pub fn summary(&self) -> Summary {
        let counts = self.target().as_categories().map(|classes| classes.counts());
        Summary {
            target: Some(self.target().name().to_owned()),
            classes: self.classes().iter().cloned().zip(counts.unwrap_or_default()).collect(),
            ..self.table().summary()
        }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let missing = self.columns.iter().map(|column| column.missing).sum();
        let (rows, columns) = (counted(self.rows, "row"), counted(self.columns.len(), "column"));
        write!(out, "Read {rows} and {columns}, with {}.", counted(missing, "missing cell"))?;
        if let Some(target) = &self.target {
            let classes = self.classes.iter().map(|(class, rows)| format!("{class} ({rows})"));
            let first = |(at, class)| if at == 0 { format!("{target}: {class}") } else { class };
            let amounts = self.classes.is_empty().then(|| format!("{target}: amounts"));
            write_list(out, "target", classes.enumerate().map(first).chain(amounts))?;
        }
        let others =
            self.columns.iter().filter(|column| Some(&column.name) != self.target.as_ref());
        for kind in [Kind::Numeric, Kind::Date, Kind::Time, Kind::Categorical, Kind::List] {
            let used =
                others.clone().filter(|column| column.kind == kind && column.set_aside.is_none());
            let entries = used.map(|column| match column.missing {
                0 => column.name.clone(),
                missing => format!("{} ({missing} missing)", column.name),
            });
            write_list(out, &kind.to_string(), entries)?;
        }
        let aside =
            others.filter_map(|column| Some(format!("{} ({})", column.name, column.set_aside?)));
        write_list(out, "set aside", aside)?;
        self.notes.iter().try_for_each(|note| write_wrapped(out, "note", note.split(' ')))
    }
}

fn write_list(
    out: &mut fmt::Formatter,
    heading: &str,
    entries: impl Iterator<Item = String>,
) -> fmt::Result {
    let mut entries: Vec<String> = entries.collect();
    if entries.len() > MOST_LISTED {
        let more = entries.drain(MOST_LISTED - 1..).count();
        entries.push(format!("and {more} more"));
    }
    let Some((_, earlier)) = entries.split_last_mut() else { return Ok(()) };
    earlier.iter_mut().for_each(|entry| entry.push(','));
    write_wrapped(out, heading, entries.iter().map(String::as_str))
}

/// A new line with a heading, and pieces that wrap under the first of them.
fn write_wrapped<'a>(
    out: &mut fmt::Formatter,
    heading: &str,
    pieces: impl Iterator<Item = &'a str>,
) -> fmt::Result {
    // A name from the file must not be able to move the cursor or colour the terminal.
    let pieces = pieces.map(|piece| piece.replace(char::is_control, " "));
    let heading = format!("  {heading:<0$}", INDENT - 3);
    write!(out, "\n{}", wrapped(INDENT, std::iter::once(heading).chain(pieces)))
}
