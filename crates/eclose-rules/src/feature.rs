//! The columns that rules may test, and their values.

use crate::{MISSING, Test};

/// A column that rules may test.
#[derive(Clone, Debug, PartialEq)]
pub struct Feature {
    /// The column's name.
    pub name: String,
    /// What it holds.
    pub kind: Kind,
}

/// What a feature holds.
#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    /// Numbers.
    Number,
    /// Dates, with or without a time of day.
    Date,
    /// Categories. A category's code is its position here.
    Category(Vec<String>),
}

/// One feature's value in each row.
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// Finite numbers or dates. NaN is a missing value.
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

/// Numbers the categories that occur in `codes` in the order of their text, and returns the new
/// codes with their names. Neither row order nor an absent category then affects a learner.
pub(crate) fn recode(
    codes: impl Iterator<Item = u32>,
    names: &[String],
) -> (Vec<u32>, Vec<String>) {
    let mut codes: Vec<u32> = codes.collect();
    let mut occurs = vec![false; names.len()];
    for &code in codes.iter().filter(|&&code| code != MISSING) {
        occurs[code as usize] = true;
    }
    let mut kept: Vec<usize> = (0..names.len()).filter(|&code| occurs[code]).collect();
    kept.sort_by_key(|&code| &names[code]);
    let mut new_code = vec![MISSING; names.len()];
    for (new, &old) in (0..).zip(&kept) {
        new_code[old] = new;
    }
    for code in codes.iter_mut().filter(|code| **code != MISSING) {
        *code = new_code[*code as usize];
    }
    (codes, kept.into_iter().map(|code| names[code].clone()).collect())
}
