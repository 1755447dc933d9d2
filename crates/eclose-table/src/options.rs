//! Overrides for each guess that the reader makes.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// How to read a table. Whatever is left unset is worked out from the file.
///
/// The fields have the same names in TOML and, with the `clap` feature, as flags. In the lists of
/// columns, an entry is a name, a position from 1, a range of positions such as `3-7`, a prefix
/// such as `Class-*`, or several of those joined by commas.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(about = None, long_about = None))]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct ReadOptions {
    /// What separates cells: one character, `tab` or `space`
    #[cfg_attr(feature = "clap", arg(long, value_name = "CHAR", help_heading = HEADING))]
    pub separator: Option<Separator>,
    /// The decimal mark, point or comma, where 1,234 could be either
    #[cfg_attr(feature = "clap", arg(hide_possible_values = true))]
    #[cfg_attr(feature = "clap", arg(long, value_name = "MARK", help_heading = HEADING))]
    pub decimal: Option<DecimalMark>,
    /// Whether the first row holds the columns' names: yes or no
    #[cfg_attr(feature = "clap", arg(long, value_name = "YES|NO", help_heading = HEADING))]
    #[cfg_attr(feature = "clap", arg(value_parser = clap::builder::BoolishValueParser::new()))]
    #[cfg_attr(feature = "clap", arg(hide_possible_values = true))]
    pub header: Option<bool>,
    /// The number of rows that the header takes
    #[cfg_attr(feature = "clap", arg(long, value_name = "ROWS", help_heading = HEADING))]
    pub header_rows: Option<usize>,
    /// The number of lines above the table
    #[cfg_attr(feature = "clap", arg(long, value_name = "LINES", help_heading = HEADING))]
    pub skip: Option<u64>,
    /// The encoding of text that is not UTF-8, such as windows-1252
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAME", help_heading = HEADING))]
    pub encoding: Option<String>,
    /// dmy, mdy or ymd, for dates such as 01/02/03
    #[cfg_attr(feature = "clap", arg(hide_possible_values = true))]
    #[cfg_attr(feature = "clap", arg(long, value_name = "ORDER", help_heading = HEADING))]
    pub date_order: Option<DateOrder>,
    /// The sheet of a workbook, by name or position
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAME", help_heading = HEADING))]
    pub sheet: Option<String>,
    /// Columns to read as numbers, and to use
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMNS", help_heading = HEADING))]
    pub numeric: Vec<String>,
    /// Columns to read as categories, and to use
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMNS", help_heading = HEADING))]
    pub categorical: Vec<String>,
    /// Columns to read as dates, and to use
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMNS", help_heading = HEADING))]
    pub date: Vec<String>,
    /// Columns to read as times of day, and to use
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMNS", help_heading = HEADING))]
    pub time: Vec<String>,
    /// Columns to read as lists of items, such as R;SQL, and to use
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMNS", help_heading = HEADING))]
    pub list: Vec<String>,
    /// Columns of text in which every spelling is a value of its own
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMNS", help_heading = HEADING))]
    pub exact: Vec<String>,
    /// Columns not to predict from: a,b or 3-7 or prefix*
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMNS", help_heading = HEADING))]
    pub ignore: Vec<String>,
    /// A further text that marks a missing cell; repeat it for several
    #[cfg_attr(feature = "clap", arg(long, value_name = "TEXT", help_heading = HEADING))]
    #[cfg_attr(feature = "clap", arg(allow_negative_numbers = true))]
    pub missing: Vec<String>,
    /// The column that holds each row's weight
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMN", help_heading = HEADING))]
    pub weight: Option<String>,
}

#[cfg(feature = "clap")]
const HEADING: &str = "Reading the table";

/// What separates whole units from their fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum DecimalMark {
    /// 1,234.5
    #[serde(alias = ".")]
    #[cfg_attr(feature = "clap", value(alias = "."))]
    Point,
    /// 1.234,5
    #[serde(alias = ",")]
    #[cfg_attr(feature = "clap", value(alias = ","))]
    Comma,
}

/// The order of the parts of a date that is all digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum DateOrder {
    /// 31/12/2024
    Dmy,
    /// 12/31/2024
    Mdy,
    /// 24/12/31
    Ymd,
}

/// The character between cells. A space stands for any run of spaces and tabs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Separator(pub(crate) u8);

impl FromStr for Separator {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.as_bytes() {
            b"tab" | b"\\t" | b"\t" => Ok(Self(b'\t')),
            b"space" | b" " => Ok(Self(b' ')),
            b"comma" => Ok(Self(b',')),
            b"semicolon" => Ok(Self(b';')),
            &[byte] if !byte.is_ascii_alphanumeric() && !b"\"\r\n\0".contains(&byte) => {
                Ok(Self(byte))
            }
            _ => Err(format!("{text:?} is not a separator; give one ASCII symbol, tab or space")),
        }
    }
}

impl TryFrom<String> for Separator {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Separator> for String {
    fn from(separator: Separator) -> Self {
        match separator.0 {
            b'\t' => "tab".into(),
            b' ' => "space".into(),
            byte => char::from(byte).into(),
        }
    }
}
