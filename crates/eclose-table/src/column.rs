//! One typed column.

use std::fmt;

use serde::Serialize;

use crate::cell::{Years, format_date, format_time};
use crate::kind::Kind;
use crate::labels::{Dictionary, Labels};
use crate::names::fold;
use crate::options::{DateOrder, DecimalMark};

/// The code of a missing cell in a column of categories.
pub const MISSING: u32 = u32::MAX;

/// A named column of numbers, dates or categories.
#[derive(Clone, Debug)]
pub struct Column {
    pub(crate) name: String,
    pub(crate) values: Values,
    pub(crate) set_aside: Option<SetAside>,
    /// It was set aside for nothing but the order of its numbers.
    pub(crate) follows_row_order: bool,
    pub(crate) is_wanted: bool,
    pub(crate) spelling: Spelling,
    pub(crate) notation: Notation,
    pub(crate) padded_name: Option<String>,
}

/// How a file wrote a column, as far as it matters to the reading of another file.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Notation {
    pub(crate) unit: Option<&'static str>,
    pub(crate) decimal_mark: Option<DecimalMark>,
    pub(crate) date_order: Option<DateOrder>,
    pub(crate) years: Years,
    pub(crate) item_separator: Option<char>,
    pub(crate) is_exact: bool,
}

/// The file's own texts, which the target and a model's categories may need.
#[derive(Clone, Debug)]
pub(crate) enum Spelling {
    /// The texts of each number, the commonest first, if there are few.
    Numbers(Vec<(f64, String)>),
    /// Every row's text, where the values have lost something: words among numbers, or spellings
    /// that were merged.
    Rows(Categories),
}

/// The cells of a column.
#[derive(Clone, Debug)]
pub enum Values {
    /// Numbers; NaN is missing. In a [`Dataset`](crate::Dataset), none is infinite.
    Numbers(Vec<f64>),
    /// Seconds since 1970-01-01 00:00; NaN is missing. See [`format_date`].
    Dates(Vec<f64>),
    /// Seconds since midnight; NaN is missing. See [`format_time`].
    Times(Vec<f64>),
    /// Texts with no order, or lists of items.
    Categories(Categories),
}

/// Why a column is not used to predict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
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
            follows_row_order: false,
            spelling,
            notation: Notation::default(),
            padded_name: None,
            is_wanted: false,
        }
    }

    /// A column of numbers. NaN is missing.
    pub fn numbers(name: impl Into<String>, cells: impl IntoIterator<Item: Into<f64>>) -> Self {
        // Adding zero turns -0 into 0, so that equal numbers have equal bits.
        Self::new(name, Values::Numbers(cells.into_iter().map(|cell| cell.into() + 0.0).collect()))
    }

    /// A column of dates, as seconds since 1970 (see [`parse_date`](crate::parse_date)).
    pub fn dates(name: impl Into<String>, cells: impl IntoIterator<Item: Into<f64>>) -> Self {
        Self::new(name, Values::Dates(finite(cells)))
    }

    /// A column of times, as seconds since midnight.
    pub fn times(name: impl Into<String>, cells: impl IntoIterator<Item: Into<f64>>) -> Self {
        Self::new(name, Values::Times(finite(cells)))
    }

    /// A column of lists, such as `R;SQL`. An empty text is missing.
    pub fn lists(
        name: impl Into<String>,
        cells: impl IntoIterator<Item: AsRef<str>>,
        separator: char,
    ) -> Self {
        let mut column = Self::categories(name, cells);
        column.notation.item_separator = Some(separator);
        column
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
        self.notation.unit
    }

    /// The decimal mark of numbers that other programs would misread, such as `1,5` or `1,234.5`.
    pub fn decimal_mark(&self) -> Option<DecimalMark> {
        self.notation.decimal_mark
    }

    /// The order of dates that could have had another, such as `01/02/2024`.
    pub fn date_order(&self) -> Option<DateOrder> {
        self.notation.date_order
    }

    /// The name as the file's header has it, if that is with padding.
    pub fn padded_name(&self) -> Option<&str> {
        self.padded_name.as_deref()
    }

    /// The first of the hundred years that two-digit years should stand for in other files like
    /// this one, unless the usual 1969 to 2068 suit its dates.
    pub fn first_year(&self) -> Option<i16> {
        self.notation.years.first_to_remember()
    }

    /// What separates the items of a column of lists.
    pub fn item_separator(&self) -> Option<char> {
        self.notation.item_separator
    }

    /// Whether texts that differ only in letter case, spacing or zeros are different values.
    pub fn is_exact(&self) -> bool {
        self.notation.is_exact
    }

    /// A row's date, with any two-digit year among the hundred years from `first_year`, or by
    /// default from 1969. It is NaN if the row has no date.
    pub fn date_from(&self, row: usize, first_year: Option<i16>) -> f64 {
        match &self.values {
            Values::Dates(cells) => self.notation.years.move_date(cells[row], first_year),
            _ => f64::NAN,
        }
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
            Values::Times(_) => Kind::Time,
            Values::Categories(_) if self.item_separator().is_some() => Kind::List,
            Values::Categories(_) => Kind::Categorical,
        }
    }

    /// The cells, if they are numbers, dates or times.
    pub fn as_ordered(&self) -> Option<&[f64]> {
        match &self.values {
            Values::Numbers(cells) | Values::Dates(cells) | Values::Times(cells) => Some(cells),
            Values::Categories(_) => None,
        }
    }

    /// The cells, if they are categories or lists.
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

    /// Whether the options named its type, so that no guess may set it aside.
    pub fn is_wanted(&self) -> bool {
        self.is_wanted
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        match &self.values {
            Values::Numbers(cells) | Values::Dates(cells) | Values::Times(cells) => cells.len(),
            Values::Categories(categories) => categories.codes.len(),
        }
    }

    /// Whether a row's cell is missing.
    pub fn is_missing(&self, row: usize) -> bool {
        match &self.values {
            Values::Numbers(cells) | Values::Dates(cells) | Values::Times(cells) => {
                cells[row].is_nan()
            }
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
            Values::Times(cells) => Some(format_time(cells[row])),
            Values::Categories(categories) => categories.get(row).map(str::to_owned),
        }
    }

    /// As [`text`](Self::text), but as the file spells it, unless the column has many numbers.
    pub fn written(&self, row: usize) -> Option<String> {
        match &self.spelling {
            Spelling::Rows(texts) => texts.get(row).map(str::to_owned),
            Spelling::Numbers(texts) => {
                let number = self.as_ordered().map(|cells| cells[row]);
                let spelt = texts.iter().find(|(value, _)| Some(*value) == number);
                spelt.map(|(_, text)| text.clone()).or_else(|| self.text(row))
            }
        }
    }

    /// Puts infinite numbers just beyond the others, where they keep their order and can be summed.
    pub(crate) fn bound_infinities(&mut self) {
        if let Values::Numbers(cells) = &mut self.values
            && cells.iter().fold(false, |found, cell| found | cell.is_infinite())
        {
            let finite = || cells.iter().copied().filter(|cell| cell.is_finite());
            let least = finite().reduce(f64::min).unwrap_or(0.0).next_down().max(f64::MIN);
            let most = finite().reduce(f64::max).unwrap_or(0.0).next_up().min(f64::MAX);
            cells.iter_mut().for_each(|cell| *cell = cell.clamp(least, most));
        }
    }

    pub(crate) fn select_rows(&self, rows: &[usize]) -> Self {
        let values = match &self.values {
            Values::Numbers(cells) => Values::Numbers(pick(cells, rows)),
            Values::Dates(cells) => Values::Dates(pick(cells, rows)),
            Values::Times(cells) => Values::Times(pick(cells, rows)),
            Values::Categories(categories) => Values::Categories(categories.select_rows(rows)),
        };
        let spelling = match &self.spelling {
            Spelling::Rows(texts) => Spelling::Rows(texts.select_rows(rows)),
            numbers => numbers.clone(),
        };
        let (name, padded_name) = (self.name.clone(), self.padded_name.clone());
        Self { name, padded_name, values, spelling, ..*self }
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

fn finite(cells: impl IntoIterator<Item: Into<f64>>) -> Vec<f64> {
    let finite = |cell: f64| if cell.is_finite() { cell + 0.0 } else { f64::NAN };
    cells.into_iter().map(|cell| finite(cell.into())).collect()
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
