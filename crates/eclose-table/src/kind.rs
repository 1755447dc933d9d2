//! The types of column.

use std::fmt;

use serde::Serialize;

/// The type of a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Kind {
    /// Numbers.
    Numeric,
    /// Dates, with or without a time of day.
    Date,
    /// Times of day, or durations in hours and minutes.
    Time,
    /// Texts with no order.
    Categorical,
    /// Texts that each list some items, as the answers to "tick all that apply" do.
    List,
}

impl Kind {
    /// The types whose values have an order.
    pub(crate) const ORDERED: [Self; 3] = [Self::Numeric, Self::Date, Self::Time];
}

impl fmt::Display for Kind {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(match self {
            Self::Numeric => "numeric",
            Self::Date => "date",
            Self::Time => "time",
            Self::Categorical => "categorical",
            Self::List => "list",
        })
    }
}
