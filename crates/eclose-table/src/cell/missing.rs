//! The ways in which people and programs write "no value".

/// The texts that are missing in a column of any type: nothing, `?` and a spreadsheet's errors.
pub const MISSING_TEXTS: [&str; 18] = [
    "", "?", "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!",
    "#CALC!", "#DATA!", "#ERROR!", "#NV", "#WERT!", "#BEZUG!", "#ZAHL!", "#VALEUR!",
];

/// Missing among numbers or dates only: among categories, `NA` may be a region and `-` a class.
const PLACEHOLDERS: [&str; 15] = [
    "NA", "N/A", "n.a.", "NaN", "NaT", "null", "<null>", "<NA>", "\\N", "nil", ".", "..", "-",
    "--", "—",
];

/// Tells the cells that are missing whatever their column's type.
#[derive(Clone, Debug)]
pub(crate) struct Markers {
    given: Vec<String>,
    /// False for ARFF, whose parser has already told a bare `?` from a quoted one.
    has_usual: bool,
}

impl Markers {
    pub(crate) fn new(given: &[String], has_usual: bool) -> Self {
        Self { given: given.iter().map(|marker| marker.trim().to_owned()).collect(), has_usual }
    }

    #[inline]
    pub(crate) fn is_missing(&self, cell: &str) -> bool {
        match cell.as_bytes() {
            [] => true,

            [b'?' | b'#', ..] if self.has_usual && MISSING_TEXTS.contains(&cell) => true,
            _ => self.given.iter().any(|marker| marker == cell),
        }
    }
}

/// Whether the text stands for a missing number or date.
pub(crate) fn is_placeholder(text: &str) -> bool {
    PLACEHOLDERS
        .iter()
        .chain(&MISSING_TEXTS)
        .any(|placeholder| placeholder.eq_ignore_ascii_case(text))
}
