//! A column as ARFF or KEEL declares it.

use jiff::civil::{Date, DateTime};
use jiff::fmt::strtime;

use super::tokens::Tokens;
use crate::cell::{
    is_placeholder, parse_censored, parse_date, parse_number, seconds_since_epoch, write_date,
    write_short_date,
};
use crate::error::excerpt;
use crate::kind::Kind;
use crate::labels::Dictionary;

pub(super) struct Attribute {
    pub(super) name: String,
    values: Declared,
}

enum Declared {
    Numbers,
    Nominal(Dictionary),
    Text,
    /// With a `strptime` format, unless it is ISO 8601.
    Dates(Option<String>),
}

impl Attribute {
    /// Reads what follows `@attribute`.
    pub(super) fn parse(tokens: &mut Tokens) -> Result<Self, String> {
        let name = tokens.word()?;
        if tokens.eat('{') {
            let mut labels = Dictionary::default();
            for label in tokens.list()? {
                labels.intern(&label);
            }
            tokens.expect('}')?;
            return Ok(Self { name, values: Declared::Nominal(labels) });
        }
        // KEEL adds a range, as in `real[0, 1]`.
        let kind = tokens.keyword()?;
        let values = match kind.split('[').next().unwrap_or_default() {
            "numeric" | "real" | "integer" => Declared::Numbers,
            "string" => Declared::Text,
            "date" => {
                let mut pattern = String::new();
                tokens.value(true, &mut pattern)?;
                Declared::Dates(
                    (!pattern.is_empty()).then(|| strptime_format(&pattern)).transpose()?,
                )
            }
            _ => {
                let (name, kind) = (excerpt(&name), excerpt(&kind));
                return Err(format!(
                    "{name} has the type {kind}; use numeric, string, date or {{a, b}}"
                ));
            }
        };
        Ok(Self { name, values })
    }

    pub(super) fn kind(&self) -> Kind {
        match self.values {
            Declared::Numbers => Kind::Numeric,
            Declared::Dates(_) => Kind::Date,
            Declared::Nominal(_) | Declared::Text => Kind::Categorical,
        }
    }

    pub(super) fn is_nominal(&self) -> bool {
        matches!(self.values, Declared::Nominal(_))
    }

    /// Whether the text is one of its listed values.
    pub(super) fn declares(&self, text: &str) -> bool {
        matches!(&self.values, Declared::Nominal(labels) if labels.find(text).is_some())
    }

    /// The cell that a sparse row leaves out: the format's value number 0.
    pub(super) fn omitted(&self) -> &str {
        match &self.values {
            Declared::Numbers => "0",
            Declared::Nominal(labels) => labels.labels.iter().next().unwrap_or(""),
            Declared::Text => "",
            Declared::Dates(_) => "1970-01-01",
        }
    }

    /// Checks a value against the declaration, and appends it to `out`; a date in ISO 8601.
    pub(super) fn write(&self, value: &str, out: &mut String) -> Result<(), String> {
        let refuse =
            |what: &str| format!("{} in {} is not {what}", excerpt(value), excerpt(&self.name));
        match &self.values {
            Declared::Numbers
                if parse_number(value).or_else(|| parse_censored(value)).is_none()
                    && !is_placeholder(value) =>
            {
                return Err(refuse("a number; correct it, or write ? if it is missing"));
            }
            Declared::Nominal(labels) if labels.find(value).is_none() => {
                return Err(refuse(
                    "one of its declared values; correct it, or add it to the @attribute line",
                ));
            }
            Declared::Dates(format) => {
                // Java's offsets have more forms than `strptime`'s, such as Z.
                let declared = format.as_ref().and_then(|format| strptime(format, value));
                let seconds = declared.or_else(|| parse_date(value));
                let has_short_year = format.as_ref().is_some_and(|format| format.contains("%y"));
                let write = if has_short_year { write_short_date } else { write_date };
                write(seconds.ok_or_else(|| refuse("a date in the declared format"))?, out);
            }
            _ => out.push_str(value),
        }
        Ok(())
    }
}

/// Translates a pattern of Java's `SimpleDateFormat`.
fn strptime_format(pattern: &str) -> Result<String, String> {
    let (mut format, mut is_literal) = (String::new(), false);
    let symbols: Vec<char> = pattern.chars().collect();
    for run in symbols.chunk_by(|one, other| one == other && one.is_ascii_alphabetic()) {
        match (run[0], run.len()) {
            ('\'', _) => is_literal = !is_literal,
            ('%', _) => format.push_str("%%"),
            (symbol, _) if is_literal || !symbol.is_ascii_alphabetic() => format.extend(run),
            field => format.push_str(match field {
                ('y', 2) => "%y",
                ('y', _) => "%Y",
                ('M', 1 | 2) => "%m",
                ('M', 3) => "%b",
                ('M', _) => "%B",
                ('d', _) => "%d",
                ('E', 1..=3) => "%a",
                ('E', _) => "%A",
                ('D', _) => "%j",
                ('H' | 'k', _) => "%H",
                ('h' | 'K', _) => "%I",
                ('a', _) => "%p",
                ('m', _) => "%M",
                ('s', _) => "%S",
                ('S', _) => "%f",
                ('z', _) => "%Q",
                ('X', 3) => "%:z",
                ('Z' | 'X', _) => "%z",
                (letter, _) => return Err(format!("the date format has {letter:?}, which is not supported; use yyyy-MM-dd HH:mm:ss")),
            }),
        }
    }
    Ok(format)
}

/// What the format leaves out is as in 1970-01-01 00:00.
fn strptime(format: &str, text: &str) -> Option<f64> {
    let parts = strtime::parse(format, text).ok()?;
    let day = parts.to_date().ok();
    let moment = DateTime::new(
        parts.year().unwrap_or(1970),
        parts.month().or(day.map(Date::month)).unwrap_or(1),
        parts.day().or(day.map(Date::day)).unwrap_or(1),
        parts.hour().unwrap_or(0),
        parts.minute().unwrap_or(0),
        parts.second().unwrap_or(0),
        parts.subsec_nanosecond().unwrap_or(0),
    );
    let offset = parts.offset().map_or(0, |offset| offset.seconds());
    Some(seconds_since_epoch(moment.ok()?) - f64::from(offset))
}
