//! Numbers as people write them: either decimal mark, grouped digits, signs and units.

use super::convention::{ANY, COMMA, POINT, Reading};
use super::unit::strip_unit;
use crate::names::plain;

/// A number, and its unit if it has one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Number {
    pub(crate) reading: Reading,
    pub(crate) unit: Option<&'static str>,
}

#[inline(always)]
pub(crate) fn parse_number(text: &str) -> Option<Number> {
    match short_decimal(text.as_bytes()) {
        Some(reading) => Some(Number { reading, unit: None }),
        None => decorated(text),
    }
}

/// A number that was too small or too large to measure. `<5` and `>200` lie just beyond their
/// number, `≤5` and `90+` are that number, and `inf` is infinite.
pub(crate) fn parse_censored(text: &str) -> Option<Number> {
    if let Ok(value) = text.replace('∞', "inf").parse::<f64>()
        && value.is_infinite()
    {
        return Some(Number { reading: Reading::Sure(value, ANY), unit: None });
    }
    let after = |signs: &[&str]| signs.iter().find_map(|sign| text.strip_prefix(sign));
    let (rest, beyond): (_, fn(f64) -> f64) =
        if let Some(rest) = after(&["<=", ">=", "≤", "≥"]).or(text.strip_suffix('+')) {
            (rest, |value| value)
        } else if let Some(rest) = after(&["<", "＜"]) {
            (rest, f64::next_down)
        } else {
            (after(&[">", "＞"])?, f64::next_up)
        };
    let Number { reading, unit } = parse_number(rest.trim())?;
    Some(Number { reading: reading.map(beyond), unit })
}

/// The usual cell: a sign, up to 15 digits and one mark. Both operands of the division are exact,
/// so its result is correctly rounded.
#[inline(always)]
pub(super) fn short_decimal(text: &[u8]) -> Option<Reading> {
    const POWERS: [f64; 16] =
        [1., 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];
    let is_negative = *text.first()? == b'-';
    let text = &text[usize::from(is_negative)..];
    if !(1..=15).contains(&text.len()) {
        return None;
    }
    let (mut digits, mut mark) = (0i64, None);
    for (at, &byte) in text.iter().enumerate() {
        match byte {
            b'0'..=b'9' => digits = digits * 10 + i64::from(byte - b'0'),
            b'.' | b',' if mark.is_none() => mark = Some(at),
            _ => return None,
        }
    }
    let whole = (if is_negative { -digits } else { digits }) as f64;
    let Some(at) = mark else { return Some(Reading::Sure(whole, ANY)) };
    let (decimals, is_point) = (text.len() - at - 1, text[at] == b'.');
    let value = whole / POWERS[decimals];
    if decimals == 3 && (1..=3).contains(&at) && text[0] != b'0' {
        Some(Reading::Ambiguous(if is_point {
            [value, whole, f64::NAN]
        } else {
            [whole, value, f64::NAN]
        }))
    } else if decimals == 0 {
        // `1.` is also how a German ordinal or an old label ends, so it shows no convention.
        (is_point && at > 0).then_some(Reading::Sure(value, ANY))
    } else {
        Some(Reading::Sure(value, if is_point { POINT } else { COMMA }))
    }
}

fn decorated(text: &str) -> Option<Number> {
    if text.len() > 8
        && let Ok(value) = fast_float2::parse::<f64, _>(text)
    {
        let conventions = if text.contains('.') { POINT } else { ANY };
        return value
            .is_finite()
            .then_some(Number { reading: Reading::Sure(value + 0.0, conventions), unit: None });
    }
    if text.len() > 64 || !text.contains(char::is_numeric) {
        return None;
    }
    let mut buffer = [0; 64];
    let mut rest = narrow(unguarded(text), &mut buffer);

    // Accountants write a negative number in brackets, or with the sign last.
    let (mut signs, mut is_negative, mut unit) = (0, false, None);
    loop {
        rest = rest.trim_ascii();
        let bracketed = rest.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
        if let Some(inner) = bracketed.or(rest.strip_prefix('-')).or(rest.strip_suffix('-')) {
            (rest, signs, is_negative) = (inner, signs + 1, true);
        } else if let Some(inner) = rest.strip_prefix('+') {
            (rest, signs) = (inner, signs + 1);
        } else if let Some((inner, found)) = strip_unit(rest).filter(|_| unit.is_none()) {
            (rest, unit) = (inner, Some(found));
        } else {
            break;
        }
    }
    let signed = |mark| {
        grouped(rest, mark).map_or(f64::NAN, |value| if is_negative { 0.0 - value } else { value })
    };
    let reading = Reading::of([signed(b'.'), signed(b','), f64::NAN]).filter(|_| signs < 2)?;
    Some(Number { reading, unit })
}

/// Replaces full-width digits and typographic minus signs, spaces and apostrophes by ASCII.
fn narrow<'t>(text: &'t str, buffer: &'t mut [u8; 64]) -> &'t str {
    if text.is_ascii() {
        return text;
    }
    let mut length = 0;
    for symbol in text.chars().map(plain) {
        length += symbol.encode_utf8(&mut buffer[length..]).len();
    }
    str::from_utf8(&buffer[..length]).expect("whole characters were written")
}

/// The text without what keeps a spreadsheet from converting it: `'12` or `="12"`.
pub(crate) fn unguarded(text: &str) -> &str {
    let formula = text.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"'));
    let marked = text.strip_prefix('\'').map(|rest| rest.strip_suffix('\'').unwrap_or(rest));
    formula.or(marked).unwrap_or(text)
}

/// The value of unsigned text under one decimal mark. Digits before it may be grouped in threes,
/// or in the Indian way (12,34,567).
fn grouped(text: &str, mark: u8) -> Option<f64> {
    let text = text.as_bytes();
    let (whole, fraction) = text.split_at(
        text.iter().position(|byte| [mark, b'e', b'E'].contains(byte)).unwrap_or(text.len()),
    );
    if let Some(&separator) = whole.iter().find(|byte| !byte.is_ascii_digit()) {
        let mut sizes = whole.split(|&byte| byte == separator).map(<[u8]>::len);
        let (first, last) = (sizes.next()?, sizes.next_back()?);
        let is_indian = separator == b',' && first <= 2 && sizes.clone().all(|size| size == 2);
        let is_regular =
            (1..=3).contains(&first) && last == 3 && (is_indian || sizes.all(|size| size == 3));
        let has_other = whole.iter().any(|&byte| byte != separator && !byte.is_ascii_digit());
        if !b".,' ".contains(&separator) || !is_regular || has_other || whole[0] == b'0' {
            return None;
        }
    }
    if fraction == b"," || (mark == b',' && fraction.contains(&b'.')) {
        return None;
    }
    let (mut plain, mut length) = ([0; 64], 0);
    for &byte in whole.iter().filter(|byte| byte.is_ascii_digit()).chain(fraction) {
        plain[length] = if byte == mark { b'.' } else { byte };
        length += 1;
    }
    fast_float2::parse::<f64, _>(&plain[..length]).ok().filter(|value| value.is_finite())
}
