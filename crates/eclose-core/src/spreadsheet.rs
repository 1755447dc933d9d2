//! Keeping text as text in a spreadsheet.

use std::borrow::Cow;

/// A CSV cell that no spreadsheet runs as a formula: such text gets an apostrophe in front.
pub fn spreadsheet_text(text: &str) -> Cow<'_, str> {
    let start = text.trim_start();
    // A lone sign, a number and a number with its interval, `-1.5 [-2, -1]`, are not formulas.
    let is_plain = || {
        let mut parts = start.split([' ', '[', ']', ',']).filter(|part| !part.is_empty());
        let whole = start.parse::<f64>().is_ok() || start.contains(" [") && start.ends_with(']');
        start.len() == 1 || whole && parts.all(|part| part.parse::<f64>().is_ok())
    };
    if text.starts_with(['\t', '\r'])
        || start.starts_with(['=', '@'])
        || start.starts_with(['+', '-']) && !is_plain()
    {
        return format!("'{text}").into();
    }
    text.into()
}
