//! One column of the database's table, and what is known of how its cells are written.

use eclose_table::{DateOrder, DecimalMark};

use super::dialect::{Dialect, Syntax};
use super::expression::unless;
use super::options::{SqlColumns, SqlOptions};
use crate::Feature;
use crate::source::Source;

pub(super) struct Cell<'a> {
    pub(super) sql: Syntax,
    pub(super) feature: &'a Feature,
    pub(super) source: &'a Source,
    pub(super) is_typed: bool,
    pub(super) decimal: Option<DecimalMark>,
    pub(super) date_order: Option<DateOrder>,
    /// The column's name in the database.
    pub(super) name: &'a str,
    /// The same in quotes.
    pub(super) column: String,
    /// The cell as text, with any padding.
    pub(super) raw: String,
}

/// A cell that SQL would misread. It ends the query.
pub(super) struct Refusal {
    pub(super) when: String,
    /// What follows the column's name in the error.
    pub(super) why: &'static str,
}

impl<'a> Cell<'a> {
    pub(super) fn new(feature: &'a Feature, source: &'a Source, options: &SqlOptions) -> Self {
        let (sql, is_typed) = (Syntax(options.dialect), options.columns == SqlColumns::Typed);
        // SQLite's `.import` keeps the padding of a name, and the others' imports do not.
        let keeps_padding = !is_typed && matches!(sql.0, None | Some(Dialect::Sqlite));
        let name = source
            .padded_names
            .get(&feature.name)
            .filter(|_| keeps_padding)
            .unwrap_or(&feature.name);
        let column = sql.identifier(name);
        let raw = sql.text(&column);
        let decimal = options.decimal.or(source.decimal_marks.get(&feature.name).copied());
        let date_order = options.date_order.or(source.date_orders.get(&feature.name).copied());
        Self { sql, feature, source, is_typed, decimal, date_order, name, column, raw }
    }

    /// The blanks that are taken off. Without a dialect they must stand in the SQL as they are,
    /// where line ends would not survive.
    pub(super) fn padding(&self) -> &'static str {
        if self.sql.0.is_some() { " \t\n\r\u{a0}" } else { " \t\u{a0}" }
    }

    /// The cell as text, without its padding.
    pub(super) fn text(&self) -> String {
        if self.is_typed { self.raw.clone() } else { self.sql.trim(&self.raw, self.padding()) }
    }

    /// As [`text`](Self::text), but `NULL` for a marker of missing cells that could pass for a value.
    pub(super) fn unmarked_text(&self) -> String {
        let markers = self.source.missing.iter().filter(|marker| {
            marker.contains(char::is_numeric) || marker.to_lowercase().contains("inf")
        });
        unless(self.text(), markers.map(|marker| self.sql.literal(marker)))
    }

    /// False or `NULL` for a word, such as `unknown` or `#DIV/0!`, where a number or a moment should be.
    pub(super) fn may_be_a_value(&self) -> String {
        format!(
            "{} AND {} NOT LIKE '#%'",
            self.sql.may_hold_a_digit(&self.unmarked_text()),
            self.text()
        )
    }

    /// Refuses a cell that is neither readable nor a word.
    pub(super) fn refusal_unless(&self, is_readable: &str, why: &'static str) -> Refusal {
        Refusal {
            when: format!("{}\n      AND {is_readable} IS NOT TRUE", self.may_be_a_value()),
            why,
        }
    }

    /// SQLite takes the name of a column that does not exist for a text, if it is in double quotes.
    pub(super) fn refusal_if_absent(&self) -> Option<Refusal> {
        let is_category = self.feature.categories().iter().any(|known| known == self.name);
        (self.sql.0.is_none() && !is_category).then(|| Refusal {
            when: format!("{} = {}", self.raw, self.sql.literal(self.name)),
            why: "is no column of the table",
        })
    }
}
