//! Reading a program's answer.

use eclose_core::{Outcome, suggest};
use serde_json::{Map, Value};

/// The most characters of a wrong answer that a message repeats.
const QUOTED_CHARACTERS: usize = 120;

/// The outcome in a line, or why it holds none.
pub(crate) fn read_answer(line: &str) -> Result<Outcome, String> {
    let line = line.trim_start_matches('\u{feff}').trim();
    if let Ok(value) = line.parse() {
        return Ok(Outcome::new(value));
    }
    let outcome = match serde_json::from_str(&quote_non_finite(line)) {
        Ok(Value::Object(fields)) => read_object(fields),
        Ok(value) if !value.is_array() => number(&value).map(Outcome::new).map_err(|_| cure(line)),
        _ => Err(cure(line)),
    };
    outcome.map_err(|cure| format!("it answered {}; {cure}", quote(line)))
}

/// A program's text in a message: short, and with no control characters.
pub(crate) fn quote(text: &str) -> String {
    let shown = text.chars().take(QUOTED_CHARACTERS).map(|c| if c.is_control() { ' ' } else { c });
    let more = if text.chars().nth(QUOTED_CHARACTERS).is_some() { "…" } else { "" };
    format!("`{}{more}`", shown.collect::<String>())
}

fn read_object(fields: Map<String, Value>) -> Result<Outcome, String> {
    let (mut value, mut constraints, mut failure) = (None, Vec::new(), None);
    for (key, field) in &fields {
        match (key.to_lowercase().as_str(), field) {
            ("value", _) => value = Some(number(field)?),
            ("constraints" | "failure", Value::Null) => {}
            ("constraints", Value::Array(items)) => {
                constraints = items.iter().map(number).collect::<Result<_, _>>()?;
            }
            ("constraints", _) => constraints = vec![number(field)?],
            ("failure", _) => failure = Some(field.as_str().map_or(field.to_string(), Into::into)),
            // Ignoring it would let a misspelt constraint pass as met.
            _ => {
                let cure = suggest(key, ["value", "constraints", "failure"]);
                return Err(format!("the key {} is not known; {cure}", quote(key)));
            }
        }
    }
    match (failure, value) {
        (Some(reason), _) => Ok(Outcome::failed(format!("it reported {}", quote(&reason)))),
        (None, Some(value)) => Ok(Outcome::constrained(value, constraints)),
        (None, None) => Err("it needs a `value`".into()),
    }
}

fn number(value: &Value) -> Result<f64, String> {
    let number = match value {
        // JavaScript writes NaN so.
        Value::Null => Some(f64::NAN),
        Value::String(text) => text.trim().parse().ok(),
        _ => value.as_f64(),
    };
    number.ok_or_else(|| format!("{} is not a number", quote(&value.to_string())))
}

/// Puts quotes around each bare `nan`, `inf` and `Infinity`, which programs print and JSON lacks.
fn quote_non_finite(line: &str) -> String {
    let is_delimiter = |c: char| c.is_whitespace() || ",:[]{}".contains(c);
    let mut json = String::with_capacity(line.len());
    let (mut in_text, mut escaped) = (false, false);
    for piece in line.split_inclusive(is_delimiter) {
        let word = piece.trim_end_matches(is_delimiter);
        if !in_text && word.parse().is_ok_and(|number: f64| !number.is_finite()) {
            json.extend(["\"", word, "\"", &piece[word.len()..]]);
            continue;
        }
        json.push_str(piece);
        for byte in piece.bytes() {
            in_text ^= byte == b'"' && !escaped;
            escaped = byte == b'\\' && !escaped;
        }
    }
    json
}

fn cure(line: &str) -> String {
    let cure = if line.starts_with('{') {
        "an object must be JSON on one line, with double quotes (in Python, use json.dumps)"
    } else if line == "None" {
        "the function may lack a `return`; answer nan for a point that has no value"
    } else if line.starts_with(['[', '(']) || line.ends_with(')') {
        r#"print one plain number (in Python: float(value)), or {"value": …, "constraints": […]}"#
    } else if line.replacen(',', ".", 1).parse::<f64>().is_ok() {
        "write one number, with a decimal point and no comma"
    } else {
        r#"answer with a number or {"value": …, "constraints": […]}, and print other text to standard error"#
    };
    cure.into()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn numbers_are_read_as_languages_print_them() {
        for (line, value) in [
            ("1.5", 1.5),
            ("\u{feff}  +1.5E+00 \r", 1.5),
            (".5", 0.5),
            ("\"1.5\"", 1.5),
            ("INF", f64::INFINITY),
            ("-Infinity", f64::NEG_INFINITY),
            (r#"{"Value":-Inf}"#, f64::NEG_INFINITY),
            (r#"{"value": 1e999, "constraints": null}"#, f64::INFINITY),
        ] {
            assert_eq!(read_answer(line), Ok(Outcome::new(value)), "{line}");
        }
        for line in ["nan", "NaN", "-nan", "null", r#"{"value": NaN}"#, r#"{"value": "nAn"}"#] {
            assert!(read_answer(line).unwrap().value().is_nan(), "{line}");
        }
    }

    #[test]
    fn constraints_and_failures_are_read() {
        let answer = read_answer(r#"{"value": 2, "constraints": [-1, Infinity,0.5]}"#);
        assert_eq!(answer, Ok(Outcome::constrained(2.0, vec![-1.0, f64::INFINITY, 0.5])));
        let answer = read_answer(r#"{"failure": "a \" nan here", "value": nan}"#).unwrap();
        assert_eq!(answer.failure(), Some("it reported `a \" nan here`"));
    }

    #[test]
    fn a_wrong_answer_names_the_cure() {
        for (line, cure) in [
            ("loading", "standard error"),
            ("[1.5]", "float(value)"),
            ("tensor(1.5)", "float(value)"),
            ("None", "`return`"),
            ("1,5", "decimal point"),
            ("{'value': 1}", "json.dumps"),
            (r#"{"value": 1, "constraint": [1]}"#, "did you mean `constraints`"),
            (r#"{"value": 1, "constraints": [true]}"#, "`true` is not a number"),
            (r#"{"constraints": [1]}"#, "needs a `value`"),
        ] {
            assert!(read_answer(line).unwrap_err().contains(cure), "{line}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn every_digit_of_an_answer_is_kept(value in prop::num::f64::NORMAL, g in -1e9..1e9) {
            let line = format!(r#"{{"value": {value:e}, "constraints": [{g}]}}"#);
            prop_assert_eq!(read_answer(&line), Ok(Outcome::constrained(value, vec![g])));
        }
    }
}
