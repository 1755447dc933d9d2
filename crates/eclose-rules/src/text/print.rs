//! Writes a model as text that fits a terminal of 80 columns.

use std::borrow::Cow;
use std::fmt;

use eclose_table::{format_date, format_time, wrapped};

use super::HEADER;
use super::parser::RESERVED;
use crate::source::Headerless;
use crate::{Condition, Evidence, Feature, Kind, Model, Test};

/// A condition in words, before any quoting.
pub(crate) struct Phrase<'a> {
    pub(crate) feature: &'a Feature,
    /// A comparison, `in`, `not in`, `has`, `lacks`, `is missing` or `is not missing`.
    pub(crate) operator: &'static str,
    /// Several after `in` and `not in`, one after a comparison, `has` and `lacks`, and otherwise none.
    pub(crate) values: Vec<String>,
}

pub(crate) fn phrase<'a>(model: &'a Model, condition: &Condition) -> Phrase<'a> {
    let feature = &model.features[condition.feature];
    let ordered = |values: &[f64]| -> Vec<String> {
        let text = match feature.kind {
            Kind::Date => format_date,
            Kind::Time => format_time,
            _ => number_text,
        };
        values.iter().copied().map(text).collect()
    };
    let named = |codes: &[u32]| {
        codes.iter().map(|&code| feature.categories()[code as usize].clone()).collect()
    };
    let (is, is_not) = if condition.test.size() == 1 { ("=", "!=") } else { ("in", "not in") };
    let (operator, values) = match &condition.test {
        Test::Missing => ("is missing", Vec::new()),
        Test::Present => ("is not missing", Vec::new()),
        test if let Some(item) = feature.item() => {
            (if test.passes_number(1.0) { "has" } else { "lacks" }, vec![item.to_owned()])
        }
        Test::AtMost(threshold) => ("<=", ordered(&[*threshold])),
        Test::Above(threshold) => (">", ordered(&[*threshold])),
        Test::Below(threshold) => ("<", ordered(&[*threshold])),
        Test::AtLeast(threshold) => (">=", ordered(&[*threshold])),
        Test::AnyOf(numbers) => (is, ordered(numbers)),
        Test::NoneOf(numbers) => (is_not, ordered(numbers)),
        Test::In(codes) => (is, named(codes)),
        Test::NotIn(codes) => (is_not, named(codes)),
    };
    Phrase { feature, operator, values }
}

/// The shortest text that reads back as `number`.
pub(crate) fn number_text(number: f64) -> String {
    if number == 0.0 || (1e-6..1e15).contains(&number.abs()) {
        format!("{number}")
    } else {
        format!("{number:e}")
    }
}

/// A name or value, in double quotes unless it is one plain word.
pub(crate) fn word(text: &str) -> Cow<'_, str> {
    let is_plain = |letter: char| letter.is_alphanumeric() || "_-+./%$€£".contains(letter);
    let is_reserved = RESERVED.iter().any(|reserved| text.eq_ignore_ascii_case(reserved));
    if !text.is_empty() && text.chars().all(is_plain) && !is_reserved {
        return text.into();
    }
    // JSON leaves these as they are, but they can hide or reorder what a terminal shows.
    let is_unseen = |letter: char| {
        letter.is_control()
            || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
    };
    let mut quoted = String::new();
    for letter in serde_json::Value::from(text).to_string().chars() {
        if is_unseen(letter) {
            quoted += &format!("\\u{:04x}", letter as u32)
        } else {
            quoted.push(letter)
        }
    }
    quoted.into()
}

impl fmt::Display for Model {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "{HEADER} {}", self.version())?;
        write_filled(out, 2, with_set(format!("target {} in", word(&self.target)), &self.classes))?;
        writeln!(out)?;

        let digits = self.numbers.iter().max().map_or(0, |highest| highest.to_string().len());
        for (position, rule) in self.list.rules.iter().enumerate() {
            let pieces = rule.conditions.iter().enumerate().flat_map(|(index, condition)| {
                let start = if index == 0 {
                    format!("{:digits$}. if", self.numbers[position])
                } else {
                    "and".into()
                };
                let Phrase { feature, operator, values } = phrase(self, condition);
                let start = format!("{start} {} {operator}", word(&feature.name));
                match &values[..] {
                    [] => vec![start],
                    [time] if feature.kind == Kind::Time => vec![format!("{start} {time}")],
                    [value] => vec![format!("{start} {}", word(value))],
                    _ => with_set(start, &values),
                }
            });
            write_filled(out, digits + 5, pieces)?;
            self.write_outcome(out, &format!("{:digits$}  then", ""), position)?;
        }
        self.write_outcome(out, "otherwise", self.rule_count())?;

        if !self.features.is_empty() {
            writeln!(out)?;
        }
        for (position, _) in self.columns() {
            write_filled(out, 2, self.column_line(position))?;
        }
        if !self.source.missing.is_empty() {
            write_filled(out, 2, with_set("missing".into(), &self.source.missing))?;
        }
        if let Some(Headerless { columns, target }) = self.source.headerless {
            writeln!(out, "headerless {columns} columns, target {}", target + 1)?;
        }
        Ok(())
    }
}

impl Model {
    /// The pieces of the `column` line of the feature at `position`.
    fn column_line(&self, position: usize) -> Vec<String> {
        let feature = &self.features[position];
        let start = format!("column {}", word(&feature.name));
        let mut pieces = match &feature.kind {
            Kind::Number => vec![start + " is number"],
            Kind::Date => vec![start + " is date"],
            Kind::Time => vec![start + " is time"],
            Kind::Category(_) if self.unlisted[position] => vec![start + " is text"],
            Kind::Category(names) => with_set(start + " in", names),
            Kind::Item { separators, .. } => {
                vec![format!("{start} is list separated by {}", word(separators))]
            }
        };
        let source = &self.source;
        pieces.extend(source.unit(feature).map(|unit| format!("in {}", word(unit))));
        let (mark, order) =
            (source.decimal_marks.get(&feature.name), source.date_orders.get(&feature.name));
        pieces.extend(mark.map(|mark| format!("with decimal {mark:?}").to_lowercase()));
        pieces.extend(order.map(|order| format!("in order {order:?}").to_lowercase()));
        pieces.extend(source.first_year(feature).map(|year| format!("with years from {year}")));
        pieces.extend(source.is_exact(feature).then(|| "exactly".into()));
        let padded = source.padded_names.get(&feature.name);
        pieces.extend(padded.map(|padded| format!("headed {}", word(padded))));
        pieces
    }

    fn write_outcome(&self, out: &mut fmt::Formatter, start: &str, position: usize) -> fmt::Result {
        let Evidence { cover, precision } = self.evidence[position];
        let cover = cover.map(|cover| format!("cover {}", number_text(cover)));
        let precision = precision.map(|precision| format!("precision {}%", number_text(precision)));
        let figures: Vec<String> = cover.into_iter().chain(precision).collect();
        let figures = (!figures.is_empty()).then(|| format!("({})", figures.join(", ")));
        let outcome = format!("{start} {}", word(self.label_at(position)));
        write_filled(out, start.len() + 1, [outcome].into_iter().chain(figures))
    }
}

/// The pieces of `start {a, b}`, between which a line may break.
fn with_set(start: String, values: &[String]) -> Vec<String> {
    let piece = |(index, value): (usize, &String)| {
        let end = if index + 1 == values.len() { '}' } else { ',' };
        if index == 0 {
            format!("{start} {{{}{end}", word(value))
        } else {
            format!("{}{end}", word(value))
        }
    };
    values.iter().enumerate().map(piece).collect()
}

fn write_filled(
    out: &mut fmt::Formatter,
    indent: usize,
    pieces: impl IntoIterator<Item = String>,
) -> fmt::Result {
    writeln!(out, "{}", wrapped(indent, pieces))
}
