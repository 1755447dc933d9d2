//! One typed column.

use std::fmt;

use serde::Serialize;

use crate::cell::format_date;
use crate::labels::{Dictionary, Labels};
use crate::names::fold;

/// The code of a missing cell in a column of categories.
pub const MISSING: u32 = u32::MAX;

/// A named column of numbers, dates or categories.
#[derive(Clone, Debug)]
pub struct Column {
    pub(crate) name: String,
    pub(crate) values: Values,
    pub(crate) set_aside: Option<SetAside>,
    pub(crate) spelling: Spelling,
    pub(crate) unit: Option<&'static str>,
    pub(crate) groups_with_points: bool,
}

/// How the file spells a column of few numbers, in case it becomes the target.
#[derive(Clone, Debug)]
pub(crate) enum Spelling {
    /// The texts of each number, the commonest first.
    Numbers(Vec<(f64, String)>),
    /// Every row's text, where some are words: missing as numbers, but classes in a target.
    Rows(Categories),
}

/// The cells of a column.
#[derive(Clone, Debug)]
pub enum Values {
    /// Finite numbers; NaN is missing.
    Numbers(Vec<f64>),
    /// Seconds since 1970-01-01 00:00; NaN is missing. See [`format_date`].
    Dates(Vec<f64>),
    /// Texts with no order.
    Categories(Categories),
}

/// The type of a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// Numbers.
    Numeric,
    /// Dates, with or without a time of day.
    Date,
    /// Texts with no order.
    Categorical,
}

/// Why a column is not used to predict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum SetAside {
    /// Nearly every row has a value of its own, which names the row.
    Identifier,
    /// Nearly every row has several words of its own.
    FreeText,
    /// Every row has the same value.
    Constant,
    /// Every cell is missing.
    Empty,
    /// It holds the rows' weights.
    Weight,
    /// The options say so.
    Ignored,
}

/// A code for each row, and the label of each code.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Categories {
    pub(crate) codes: Vec<u32>,
    pub(crate) labels: Labels,
}

impl Categories {
    /// Each row's code: a position among the [`labels`](Self::labels), or [`MISSING`].
    pub fn codes(&self) -> &[u32] {
        &self.codes
    }

    /// Gives up the codes without copying them.
    pub fn into_codes(self) -> Vec<u32> {
        self.codes
    }

    /// The number of distinct labels.
    pub(crate) fn label_count(&self) -> usize {
        self.labels.len()
    }

    /// The label of a code. Panics on [`MISSING`].
    pub fn label(&self, code: u32) -> &str {
        self.labels.get(code)
    }

    /// The labels, by code. Those of a predictor are sorted, whatever the order of the rows.
    pub fn labels(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.labels.iter()
    }

    /// A row's label, unless it is missing.
    pub fn get(&self, row: usize) -> Option<&str> {
        Some(self.codes[row]).filter(|&code| code != MISSING).map(|code| self.label(code))
    }

    /// The number of rows with each code.
    pub fn counts(&self) -> Vec<usize> {
        count_codes(&self.codes, self.label_count())
    }

    fn select_rows(&self, rows: &[usize]) -> Self {
        Self { codes: pick(&self.codes, rows), labels: self.labels.clone() }
    }

    /// Replaces each code by its entry in `new_codes`, which index `labels`.
    pub(crate) fn recode(&mut self, new_codes: &[u32], labels: Labels) {
        for code in self.codes.iter_mut().filter(|code| **code != MISSING) {
            *code = new_codes[*code as usize];
        }
        self.labels = labels;
    }

    /// Also drops the labels that no row has.
    /// Letter case comes last, so that retyping a label does not change its code.
    pub(crate) fn sort_labels(&mut self) {
        let counts = self.counts();
        let mut order: Vec<u32> =
            (0..counts.len() as u32).filter(|&code| counts[code as usize] > 0).collect();
        order.sort_by_cached_key(|&code| (fold(self.label(code)), self.labels.get(code)));
        let (mut new_codes, mut labels) = (vec![0; counts.len()], Labels::default());
        for code in order {
            new_codes[code as usize] = labels.push(self.label(code));
        }
        self.recode(&new_codes, labels);
    }
}

impl Column {
    pub(crate) fn new(name: impl Into<String>, values: Values) -> Self {
        let spelling = Spelling::Numbers(Vec::new());
        Self {
            name: name.into(),
            values,
            set_aside: None,
            spelling,
            unit: None,
            groups_with_points: false,
        }
    }

    /// A column of numbers. One that is not finite is missing.
    pub fn numbers(name: impl Into<String>, cells: impl IntoIterator<Item: Into<f64>>) -> Self {
        Self::new(name, Values::Numbers(finite(cells)))
    }

    /// A column of dates, as seconds since 1970 (see [`parse_date`](crate::parse_date)).
    pub fn dates(name: impl Into<String>, cells: impl IntoIterator<Item: Into<f64>>) -> Self {
        Self::new(name, Values::Dates(finite(cells)))
    }

    /// A column of categories. An empty text is missing.
    pub fn categories(name: impl Into<String>, cells: impl IntoIterator<Item: AsRef<str>>) -> Self {
        let mut dictionary = Dictionary::default();
        let mut code = |cell: &str| if cell.is_empty() { MISSING } else { dictionary.intern(cell) };
        let codes = cells.into_iter().map(|cell| code(cell.as_ref())).collect();
        let mut categories = Categories { codes, labels: dictionary.labels };
        categories.sort_labels();
        Self::new(name, Values::Categories(categories))
    }

    /// The name, as the header spells it, or `column_1`, `column_2`… where there is none.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The currency or unit that the file wrote beside the numbers, such as `$` or `%`.
    pub fn unit(&self) -> Option<&'static str> {
        self.unit
    }

    /// Whether the file wrote numbers such as `1.234` for 1234, which other programs would misread.
    pub fn groups_with_points(&self) -> bool {
        self.groups_with_points
    }

    /// The cells.
    pub fn values(&self) -> &Values {
        &self.values
    }

    /// Gives up the cells without copying them.
    pub fn into_values(self) -> Values {
        self.values
    }

    /// The type.
    pub fn kind(&self) -> Kind {
        match self.values {
            Values::Numbers(_) => Kind::Numeric,
            Values::Dates(_) => Kind::Date,
            Values::Categories(_) => Kind::Categorical,
        }
    }

    /// The cells, if they are numbers or dates.
    pub fn as_ordered(&self) -> Option<&[f64]> {
        match &self.values {
            Values::Numbers(cells) | Values::Dates(cells) => Some(cells),
            Values::Categories(_) => None,
        }
    }

    /// The cells, if they are categories.
    pub fn as_categories(&self) -> Option<&Categories> {
        match &self.values {
            Values::Categories(categories) => Some(categories),
            _ => None,
        }
    }

    /// Why the column is not used to predict, if it is not.
    pub fn set_aside(&self) -> Option<SetAside> {
        self.set_aside
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        match &self.values {
            Values::Numbers(cells) | Values::Dates(cells) => cells.len(),
            Values::Categories(categories) => categories.codes.len(),
        }
    }

    /// Whether a row's cell is missing.
    pub fn is_missing(&self, row: usize) -> bool {
        match &self.values {
            Values::Numbers(cells) | Values::Dates(cells) => cells[row].is_nan(),
            Values::Categories(categories) => categories.codes[row] == MISSING,
        }
    }

    /// The number of missing cells.
    pub fn missing(&self) -> usize {
        (0..self.rows()).filter(|&row| self.is_missing(row)).count()
    }

    /// A row's cell as text, unless it is missing.
    pub fn text(&self, row: usize) -> Option<String> {
        match &self.values {
            _ if self.is_missing(row) => None,
            Values::Numbers(cells) => Some(cells[row].to_string()),
            Values::Dates(cells) => Some(format_date(cells[row])),
            Values::Categories(categories) => categories.get(row).map(str::to_owned),
        }
    }

    pub(crate) fn select_rows(&self, rows: &[usize]) -> Self {
        let values = match &self.values {
            Values::Numbers(cells) => Values::Numbers(pick(cells, rows)),
            Values::Dates(cells) => Values::Dates(pick(cells, rows)),
            Values::Categories(categories) => Values::Categories(categories.select_rows(rows)),
        };
        let spelling = match &self.spelling {
            Spelling::Rows(texts) => Spelling::Rows(texts.select_rows(rows)),
            numbers => numbers.clone(),
        };
        Self { name: self.name.clone(), values, spelling, ..*self }
    }
}

pub(crate) fn count_codes(codes: &[u32], labels: usize) -> Vec<usize> {
    let mut counts = vec![0; labels];
    for &code in codes.iter().filter(|&&code| code != MISSING) {
        counts[code as usize] += 1;
    }
    counts
}

pub(crate) fn pick<T: Copy>(cells: &[T], rows: &[usize]) -> Vec<T> {
    rows.iter().map(|&row| cells[row]).collect()
}

/// Adding zero turns -0 into 0, so that equal numbers have equal bits.
fn finite(cells: impl IntoIterator<Item: Into<f64>>) -> Vec<f64> {
    let finite = |cell: f64| if cell.is_finite() { cell + 0.0 } else { f64::NAN };
    cells.into_iter().map(|cell| finite(cell.into())).collect()
}

impl fmt::Display for Kind {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(match self {
            Self::Numeric => "numeric",
            Self::Date => "date",
            Self::Categorical => "categorical",
        })
    }
}

impl fmt::Display for SetAside {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(match self {
            Self::Identifier => "identifier",
            Self::FreeText => "free text",
            Self::Constant => "constant",
            Self::Empty => "empty",
            Self::Weight => "row weights",
            Self::Ignored => "ignored",
        })
    }
}
