//! Numbers as text.

/// The shortest text that reads back as the same number. NaN is the empty text.
pub fn exact(value: f64) -> String {
    match value.abs() {
        size if size.is_nan() => String::new(),
        0.0 => "0".to_owned(),
        1e-5..1e16 => value.to_string(),
        _ => format!("{value:e}"),
    }
}

/// A number for people to read, with `digits` significant digits, or all of its whole digits.
pub fn rounded(value: f64, digits: usize) -> String {
    let short = format!("{value:.*e}", digits.max(1) - 1).parse().unwrap_or(value);
    match value.abs() {
        size if size.is_nan() => "–".to_owned(),
        f64::INFINITY => if value < 0.0 { "-∞" } else { "∞" }.to_owned(),
        0.0 => "0".to_owned(),
        size @ 1e-3..1e9 if size < 10f64.powi(digits as i32) => exact(short),
        1e-3..1e9 => format!("{value:.0}"),
        _ => format!("{short:e}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_keeps_whole_digits_and_drops_trailing_zeros() {
        let shown = [18722.4, 7.1049, 0.5, 1.234e-9, -3.0, f64::INFINITY].map(|x| rounded(x, 3));
        assert_eq!(shown, ["18722", "7.1", "0.5", "1.23e-9", "-3", "∞"]);
    }

    #[test]
    fn exact_numbers_read_back() {
        for value in [0.1 + 0.2, 1e-300, -2.5e40, 30.0, f64::NEG_INFINITY] {
            assert_eq!(exact(value).parse(), Ok(value));
        }
    }
}
