//! The columns that rules may test, and their values.

use crate::{MISSING, Test};

/// A column that rules may test, or one item of a column of lists.
#[derive(Clone, Debug, PartialEq)]
pub struct Feature {
    /// The column's name.
    pub name: String,
    /// What it holds.
    pub kind: Kind,
}

/// What a feature holds.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Kind {
    /// Numbers.
    Number,
    /// Dates, with or without a time of day, as seconds since 1970.
    Date,
    /// Categories. A category's code is its position here.
    Category(Vec<String>),
    /// Times of day or durations, as seconds since midnight.
    Time,
    /// The number 1 where a column of lists has an item, and 0 where it lacks it.
    Item {
        /// The item. It is empty in a feature that is only tested for being missing.
        item: String,
        /// Each of these characters ends an item.
        separators: String,
    },
}

impl Feature {
    /// The type of a table's column that holds it.
    pub(crate) fn column_kind(&self) -> eclose_table::Kind {
        match self.kind {
            Kind::Number => eclose_table::Kind::Numeric,
            Kind::Date => eclose_table::Kind::Date,
            Kind::Category(_) => eclose_table::Kind::Categorical,
            Kind::Time => eclose_table::Kind::Time,
            Kind::Item { .. } => eclose_table::Kind::List,
        }
    }

    /// The categories, by code. A feature of another kind has none.
    pub fn categories(&self) -> &[String] {
        match &self.kind {
            Kind::Category(names) => names,
            _ => &[],
        }
    }

    /// The item that it looks for, if its column holds lists.
    pub fn item(&self) -> Option<&str> {
        match &self.kind {
            Kind::Item { item, .. } => Some(item),
            _ => None,
        }
    }
}

/// One feature's value in each row.
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// Finite numbers, dates or times. NaN is a missing value.
    Numbers(Vec<f64>),
    /// Categories.
    Categories {
        /// Each is below `count`, or [`MISSING`].
        codes: Vec<u32>,
        /// The number of categories. Each occurs in some row.
        count: usize,
    },
}

impl Values {
    /// Whether the value in `row` passes `test`.
    #[inline]
    pub fn passes(&self, row: usize, test: &Test) -> bool {
        match self {
            Values::Numbers(numbers) => test.passes_number(numbers[row]),
            Values::Categories { codes, .. } => test.passes_category(codes[row]),
        }
    }
}

/// Numbers afresh the categories that occur in `codes`, in the same order, and returns their names.
pub(crate) fn drop_absent(codes: &mut [u32], names: &[String]) -> Vec<String> {
    let mut occurs = vec![false; names.len()];
    for &code in codes.iter().filter(|&&code| code != MISSING) {
        occurs[code as usize] = true;
    }
    let kept: Vec<usize> = (0..names.len()).filter(|&code| occurs[code]).collect();
    if kept.len() < names.len() {
        let mut new_code = vec![MISSING; names.len()];
        for (new, &old) in (0..).zip(&kept) {
            new_code[old] = new;
        }
        for code in codes.iter_mut().filter(|code| **code != MISSING) {
            *code = new_code[*code as usize];
        }
    }
    kept.into_iter().map(|code| names[code].clone()).collect()
}
