//! The currencies and units that may stand beside a number.

use crate::error::{Error, Result, excerpt};

/// Symbols that may stand before or after a number.
const CURRENCIES: &[&str] = &[
    "$", "US$", "R$", "A$", "C$", "S$", "NZ$", "HK$", "€", "£", "¥", "₹", "₩", "₽", "₺", "₪", "₱",
    "฿", "₫", "₦", "円", "元", "zł", "Kč", "kr", "Rs", "Rp", "USD", "EUR", "GBP", "CHF", "JPY",
    "CNY", "INR", "CAD", "AUD", "NZD", "SEK", "NOK", "DKK", "PLN", "CZK", "HUF", "BRL", "MXN",
    "ZAR", "SGD", "HKD", "AED", "TRY", "RUB", "KRW",
];

/// Units that may follow a number. `k`, `m` and `M` are left out: they may be thousands or millions.
const SYMBOLS: &[&str] = &[
    "%", "‰", "°", "°C", "°F", "kg", "g", "mg", "oz", "km", "cm", "mm", "mi", "ft", "m²", "m2",
    "m³", "ml", "mL", "L", "cc", "hp", "kW", "Hz", "KB", "MB", "GB", "TB", "ms",
];

/// Units that may also be in the plural, and in any letter case.
const WORDS: &[&str] = &[
    "lb", "mile", "sqft", "sq ft", "km/h", "mph", "mpg", "kmpl", "bhp", "kWh", "kcal", "bpm",
    "mmHg", "mg/dL", "mg/L", "g/dL", "g/L", "ng/mL", "ng/L", "pg/mL", "µg/L", "ug/L", "U/L",
    "IU/L", "µmol/L", "umol/L", "mmol/L", "sec", "second", "min", "minute", "hr", "hour", "day",
    "week", "month", "yr", "year", "pc",
];

/// These are units only after a space, since `5m` and `1990s` are not lengths or times.
const SPACED: &[&str] = &["m", "s", "h", "l", "W", "V"];

/// The number's text, and the unit before or after it.
pub(super) fn strip_unit(text: &str) -> Option<(&str, &'static str)> {
    let is_part = |symbol: char| symbol.is_ascii_digit() || ".,-+()".contains(symbol);
    let among =
        |units: &[&'static str], text: &str| units.iter().copied().find(|&unit| unit == text);
    let start = text.find(is_part)?;
    if start > 0 {
        let currency = among(CURRENCIES, text[..start].trim_ascii())?;
        // The point of `Rs.500` and `kr. 500` ends an abbreviation.
        let is_abbreviated =
            ["Rs", "Rp", "kr"].contains(&&text[..start]) && text[start..].starts_with('.');
        return Some((&text[start + usize::from(is_abbreviated)..], currency));
    }
    let (number, suffix) =
        text.split_at(text.find(|symbol| !is_part(symbol) && !" '".contains(symbol))?);
    let singular = suffix.strip_suffix(['s', 'S']).unwrap_or(suffix);
    let unit = among(CURRENCIES, suffix)
        .or_else(|| among(SYMBOLS, suffix))
        .or_else(|| among(SPACED, suffix).filter(|_| number.ends_with(' ')))
        .or_else(|| WORDS.iter().copied().find(|word| word.eq_ignore_ascii_case(singular)))?;
    Some((number, unit))
}

/// A bare number is taken to be in the unit of the others, except that 5% may be 5 or 0.05.
pub(super) fn are_comparable(one: Option<&str>, other: Option<&str>) -> bool {
    match (one, other) {
        (Some(unit), None) | (None, Some(unit)) => !["%", "‰"].contains(&unit),
        _ => one == other,
    }
}

/// Refuses a column whose numbers cannot be compared with those that it had in training: `$` and
/// `€`, or `%` and no unit.
pub fn check_unit(column: &str, found: Option<&str>, expected: Option<&str>) -> Result<()> {
    if are_comparable(found, expected) {
        return Ok(());
    }
    let describe =
        |unit: Option<&str>| unit.map_or("has no unit".into(), |unit| format!("is in {unit}"));
    Err(Error::Invalid(format!(
        "{} {}, but in the model it {}; write the numbers as in training, or change the unit on the model's `column` line",
        excerpt(column),
        describe(found),
        describe(expected),
    )))
}
