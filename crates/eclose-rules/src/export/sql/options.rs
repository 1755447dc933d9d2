//! What the SQL is for.

use std::str::FromStr;

use eclose_table::{DateOrder, DecimalMark, excerpt};

use super::dialect::Dialect;
use crate::Error;

/// What the database table is known to hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SqlColumns {
    /// Either clean columns, or the cells of a file as an import leaves them: numbers as text, `?`
    /// or nothing for a missing cell, and categories with any padding or letter case.
    #[default]
    AsImported,
    /// Numbers in columns of a numeric type, categories spelt as in the model, and `NULL` for a
    /// missing cell. The SQL is much shorter.
    Typed,
}

/// The column of `predict` that the SQL gives.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum SqlSelect {
    /// The label or the amount.
    #[default]
    Prediction,
    /// As text, the number of the rule that decides the row, or `otherwise`. On a scorecard it is the
    /// rule that adds most, or `NULL` if none adds anything.
    Rule,
    /// The probability of the class with this label, which `predict` names `p_LABEL`.
    Probability(String),
    /// A scorecard's total. Of several, that of the predicted class.
    Points,
}

impl FromStr for SqlSelect {
    type Err = Error;

    /// From the name that `predict` gives the column.
    fn from_str(name: &str) -> Result<Self, Error> {
        match name {
            "prediction" => Ok(Self::Prediction),
            "rule" => Ok(Self::Rule),
            "points" => Ok(Self::Points),
            _ if let Some(label) = name.strip_prefix("p_") => Ok(Self::Probability(label.into())),
            _ => Err(Error::Column(format!(
                "SQL gives prediction, rule, points or p_LABEL, not {}",
                excerpt(name)
            ))),
        }
    }
}

/// How [`Model::to_sql_with`](crate::Model::to_sql_with) writes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SqlOptions {
    /// The database. Without one, the SQL runs in SQLite, PostgreSQL and DuckDB, and MySQL refuses it.
    pub dialect: Option<Dialect>,
    /// What the table holds.
    pub columns: SqlColumns,
    /// What the expression gives.
    pub select: SqlSelect,
    /// The decimal mark of numbers in text columns, if it is not the training table's.
    pub decimal: Option<DecimalMark>,
    /// The order of dates in text columns, if it is not the training table's.
    pub date_order: Option<DateOrder>,
}
