//! A verdict as the last fields of a row of CSV, or of an object of JSON.

use serde_json::Value;

use crate::Model;
use crate::judge::{Judge, Verdict};

/// The decimals of `probability`, and of each class's, which must still rank the rarest rows.
const LABEL_DECIMALS: f64 = 1e4;
const CLASS_DECIMALS: f64 = 1e6;
/// A total is rounded to this share of its size, or of 1, which hides the rounding of its sum.
const TOTAL_DIGITS: i32 = 11;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Format {
    Csv,
    Json,
}

pub(super) struct Fields<'a> {
    model: &'a Model,
    format: Format,
    pub(super) names: Vec<String>,
    /// What comes before each field.
    openings: Vec<String>,
    labels: Vec<String>,
    /// The whole text for each rule of a list.
    of_rules: Vec<Vec<u8>>,
    text: Vec<u8>,
}

impl<'a> Fields<'a> {
    pub(super) fn new(model: &'a Model, format: Format, quote: impl Fn(&str) -> String) -> Self {
        let (has_classes, has_points) = (!model.classes.is_empty(), model.scorecard().is_some());
        let mut names = vec!["prediction".to_owned()];
        names.extend(has_classes.then(|| "probability".into()));
        names.push("rule".into());
        names.extend(model.classes.iter().map(|class| format!("p_{class}")));
        names.extend((has_classes && has_points).then(|| "points".into()));
        names.extend(has_points.then(|| "reasons".into()));
        let opening = |(index, name): (usize, &String)| {
            let comma = if index == 0 { "" } else { "," };
            if format == Format::Csv {
                comma.into()
            } else {
                format!("{comma}{}:", Value::from(&**name))
            }
        };
        let mut fields = Self {
            model,
            format,
            openings: names.iter().enumerate().map(opening).collect(),
            names,
            labels: model.classes.iter().map(|class| quote(class)).collect(),
            of_rules: Vec::new(),
            text: Vec::new(),
        };
        if !has_points {
            let judge = Judge::new(model);
            fields.of_rules = (0..=model.rule_count())
                .map(|position| fields.of(&judge.verdict_at(position)).to_vec())
                .collect();
        }
        fields
    }

    /// The text, with the end of the row or the object.
    #[inline]
    pub(super) fn of(&mut self, verdict: &Verdict<'_>) -> &[u8] {
        if verdict.position < self.of_rules.len() {
            return &self.of_rules[verdict.position];
        }
        self.write(verdict);
        &self.text
    }

    fn write(&mut self, verdict: &Verdict<'_>) {
        let Self { model, text, .. } = self;
        let (is_csv, has_points) = (self.format == Format::Csv, model.scorecard().is_some());
        let mut openings = self.openings.iter();
        let mut open = |text: &mut Vec<u8>| {
            text.extend(openings.next().into_iter().flat_map(|opening| opening.bytes()))
        };
        let nothing: &[u8] = if is_csv { b"" } else { b"null" };
        let chance = |text: &mut Vec<u8>, class: usize, decimals: f64| match verdict
            .probabilities
            .get(class)
        {
            Some(&probability) => write_number(text, uncertain(probability, decimals)),
            None => text.extend(nothing),
        };

        text.clear();
        open(text);
        match self.labels.get(verdict.class as usize) {
            Some(label) => {
                text.extend(label.bytes());
                open(text);
                chance(text, verdict.class as usize, LABEL_DECIMALS);
            }
            None => write_number(text, rounded_total(verdict.total)),
        }
        open(text);
        match model.rule_number(verdict) {
            Some(number) => write_number(text, number as f64),
            None => text.extend(if is_csv && !has_points { b"otherwise" } else { nothing }),
        }
        for class in 0..self.labels.len() {
            open(text);
            chance(text, class, CLASS_DECIMALS);
        }
        if has_points && !self.labels.is_empty() {
            open(text);
            write_number(text, rounded_total(verdict.total));
        }
        if has_points {
            open(text);
            text.extend((!is_csv).then_some(b'['));
            for (index, position) in verdict.reasons().enumerate() {
                text.extend((index > 0).then_some(if is_csv { b' ' } else { b',' }));
                write_number(text, model.numbers[position] as f64);
            }
            text.extend((!is_csv).then_some(b']'));
        }
        text.push(if is_csv { b'\n' } else { b'}' });
    }
}

/// As JSON has it, which is quick to write and which any reader of CSV takes.
fn write_number(text: &mut Vec<u8>, number: f64) {
    let is_whole = number.fract() == 0.0 && number.abs() < 1e15;
    let written = if is_whole {
        serde_json::to_writer(text, &(number as i64))
    } else {
        serde_json::to_writer(text, &number)
    };
    written.expect("a number can be written to memory");
}

/// A class's probability as it is printed.
pub(crate) fn class_probability(probability: f64) -> f64 {
    uncertain(probability, CLASS_DECIMALS)
}

/// Rounds a probability, but not to certainty.
fn uncertain(probability: f64, decimals: f64) -> f64 {
    let steps = (probability * decimals).round();
    (if 0.0 < probability && probability < 1.0 { steps.clamp(1.0, decimals - 1.0) } else { steps })
        / decimals
}

fn rounded_total(total: f64) -> f64 {
    // Every power of ten up to 10^22 is exact, so the quotient is the nearest double to a short decimal.
    let decimals = TOTAL_DIGITS - libm::log10(total.abs().max(1e-6)).ceil() as i32;
    let scale = 10f64.powi(decimals.clamp(0, 22));
    if total.abs() < 1e-6 && total.abs() > 1e-12 { total } else { (total * scale).round() / scale }
}
