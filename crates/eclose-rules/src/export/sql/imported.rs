//! SQL for cells that may still be a file's text. It reads them as `predict` does, or gives no label.

use std::collections::HashSet;

use eclose_table::{LabelMatcher, MISSING_TEXTS, label_key};

use super::{comparison, identifier, literal, literals, when};
use crate::source::Source;
use crate::text::number_text;
use crate::{Feature, Kind};

/// A cell made of these alone is a word such as `unknown` or `N/A`, and no number or date.
const WORD: &str = r"'abcdefghijklmnopqrstuvwxyz ?/\<>._-—'";
/// Without these at the end, two ISO times are the same text if they are the same moment.
const ZEROS: &str = "'0:. Z'";

/// The cell without its padding.
pub(super) fn cell(feature: &Feature) -> String {
    let name = identifier(feature);
    match feature.kind {
        // SQLite would compare text as text, and find that '12' <= '5'.
        Kind::Number => format!("{name} + 0"),
        Kind::Date => text(feature),
        _ => format!("TRIM({name})"),
    }
}

/// `WHEN … THEN NULL` for each way in which the feature's cell would be misread.
pub(super) fn refusals(feature: &Feature, source: &Source) -> String {
    let (name, text) = (identifier(feature), text(feature));
    let refusal = |clauses: &[String], why: &str| when(clauses, &format!("NULL /* {why} */"));
    let unless_word = |clause: String, why: &str| {
        let (is_no_word, is_no_error) =
            (format!("RTRIM(LOWER({text}), {WORD}) <> ''"), format!("{text} NOT LIKE '#%'"));
        refusal(&[clause, is_no_word, is_no_error], why)
    };
    let mut sql = String::new();
    // SQLite takes the name of a column that does not exist for a text.
    if !feature.categories().iter().any(|known| label_key(known) == label_key(&feature.name)) {
        let is_name = format!("{text} = {}", literal(feature.name.trim_matches(' ')));
        sql += &refusal(&[is_name], "no such column");
    }
    if source.grouped_with_points.contains(&feature.name) {
        sql += &refusal(&[format!("{text} LIKE '%.___'")], "the point may part thousands");
    }
    match feature.kind {
        Kind::Number => {
            sql + &unless_word(
                format!("{name} <> CAST({name} AS DOUBLE PRECISION)"),
                "not written as 1234.5",
            )
        }
        Kind::Date => {
            let is_day = format!("{text} LIKE '____-__-__'");
            let has_time = format!("{text} LIKE '____-__-_____:__%'");
            let has_no_offset = format!("LENGTH(RTRIM({text}, '0123456789:.Z')) = 11");
            let is_not_iso =
                format!("NOT ({is_day}\n      OR {has_time}\n      AND {has_no_offset})");
            sql + &unless_word(is_not_iso, "not written as 2024-03-01 12:30:00")
        }
        Kind::Category(_) => sql,
        _ => sql + &refusal(&["1 = 1".into()], "SQL does not read times and lists"),
    }
}

/// Clauses that keep out the texts that are missing in any file.
pub(super) fn guards(feature: &Feature) -> Vec<String> {
    let (name, cell) = (identifier(feature), cell(feature));
    match &feature.kind {
        Kind::Number => vec![format!("{name} = CAST({name} AS DOUBLE PRECISION)")],
        Kind::Date => vec![format!("{cell} BETWEEN '0001-01-01' AND '9999-12-32'")],
        _ => {
            let known = feature.categories();
            let mut texts = MISSING_TEXTS.to_vec();
            texts.retain(|text| !known.iter().any(|name| name == text));
            let mut guards = Vec::new();
            // One pattern stands for all of a spreadsheet's errors, if no category looks like them.
            if !known.iter().any(|name| name.starts_with('#')) {
                texts.retain(|text| !text.starts_with('#'));
                guards.push(format!("{cell} NOT LIKE '#%'"));
            }
            guards.extend((!texts.is_empty()).then(|| comparison(&cell, "!=", &literals(texts))));
            guards
        }
    }
}

pub(super) fn compared(
    feature: &Feature,
    source: &Source,
    operator: &str,
    values: &[String],
) -> String {
    let cell = cell(feature);
    match &feature.kind {
        Kind::Number => comparison(&cell, operator, values),
        Kind::Date if matches!(operator, "<" | ">=") && !values[0].contains(':') => {
            comparison(&cell, operator, &literals(values))
        }
        Kind::Date => {
            let moment = |text: &str| format!("RTRIM({text}, {ZEROS})");
            let values: Vec<_> = values.iter().map(|value| moment(&literal(value))).collect();
            comparison(&moment(&format!("REPLACE({cell}, 'T', ' ')")), operator, &values)
        }
        Kind::Category(known) if can_fold(known, source) => {
            let has_spaces = values.iter().any(|value| value.contains(' '));
            let cell = if has_spaces { format!("REPLACE({cell}, '  ', ' ')") } else { cell };
            comparison(&format!("RTRIM(LOWER({cell}), '.')"), operator, &spellings(values, known))
        }
        Kind::Category(known) if known.iter().any(|name| name.trim() != name) => {
            comparison(&identifier(feature), operator, &literals(values))
        }
        _ => comparison(&cell, operator, &literals(values)),
    }
}

fn text(feature: &Feature) -> String {
    format!("TRIM(CAST({} AS VARCHAR(255)))", identifier(feature))
}

/// What the SQL of [`compared`] makes of a cell, where only ASCII letters have a lower case.
fn folded(text: &str) -> String {
    text.trim_matches(' ').replace("  ", " ").trim_end_matches('.').to_ascii_lowercase()
}

/// Whether categories still differ from each other, and from missing cells, once they are folded.
fn can_fold(known: &[String], source: &Source) -> bool {
    let key = |text: &str| folded(text).to_lowercase();
    let missing = MISSING_TEXTS.into_iter().chain(source.missing.iter().map(String::as_str));
    let mut keys: HashSet<String> = missing.map(key).collect();
    known.iter().all(|name| keys.insert(key(name)))
}

/// Literals for `values`, and for the usual spellings that `predict` matches to them but folding
/// does not: `ZÜRICH` for `Zürich`, `2134` for `02134`, and `1` for `true`.
fn spellings(values: &[String], known: &[String]) -> Vec<String> {
    let (mut matcher, mut seen, mut spellings) =
        (LabelMatcher::new("", known), HashSet::new(), Vec::new());
    for value in values {
        let lower = value.to_lowercase();
        let (initial, rest) = lower.split_at(lower.ceil_char_boundary(1));
        let mut forms =
            vec![value.clone(), value.to_uppercase(), initial.to_uppercase() + rest, lower];
        forms.extend([value.replace('\'', "’"), value.replace('’', "'"), "0".into(), "1".into()]);
        forms.extend(
            value
                .parse()
                .into_iter()
                .flat_map(|number| [number_text(number), format!("{number:?}")]),
        );
        let code = matcher.code(value);
        for text in forms.iter().filter(|form| matcher.code(form) == code).map(|form| folded(form))
        {
            if seen.insert(text.clone()) {
                // Databases differ on which letters have a lower case, so they fold both sides.
                let is_lower = text == text.to_lowercase();
                spellings.push(if is_lower {
                    literal(&text)
                } else {
                    format!("LOWER({})", literal(&text))
                });
            }
        }
    }
    spellings
}
