//! Reads the cells of one column as numbers, dates or times, and keeps count of what it meets.

use super::century::{Years, into_century};
use super::convention::{ANY, Context, Evidence, Reading};
use super::date::{format_date, parse_time, read_date};
use super::example::Example;
use super::missing::is_placeholder;
use super::number::{Number, parse_censored, parse_number, short_decimal};
use super::unit::are_comparable;
use super::value::parse_as;
use crate::error::{Error, counted, excerpt};
use crate::kind::Kind;

/// This many different strays are remembered.
const KEPT_STRAYS: usize = 8;

#[derive(Clone, Debug)]
pub(crate) struct Tally {
    pub(crate) kind: Kind,
    pub(crate) evidence: Evidence,
    /// Cells of the column's kind.
    pub(crate) values: usize,
    /// Those of them such as `<5`, and the first.
    pub(crate) censored: usize,
    censored_example: Option<Example>,
    pub(crate) years: Years,
    /// If it is known, the first of the hundred years that two-digit years stand for.
    pub(crate) first_year: Option<i16>,
    /// Whether a number had a comma that could part thousands.
    pub(crate) has_comma: bool,
    clocks: Clocks,
    /// Cells such as `NA`.
    pub(crate) placeholders: usize,
    /// Cells that are neither.
    pub(crate) strays: usize,
    /// The strays that hold a digit, such as `12*` or `V57`, and so say something.
    pub(crate) strays_with_digits: usize,
    pub(crate) stray_examples: Vec<Example>,
    /// The first cell with each unit, up to three; `None` is a bare number other than 0.
    units: Vec<(Option<&'static str>, Example)>,
}

/// The forms that a column's times have had.
#[derive(Clone, Debug, Default)]
struct Clocks {
    has_seconds: bool,
    /// Two parts, of which the first is past 24.
    has_long_pair: bool,
}

impl Tally {
    pub(crate) fn new(kind: Kind) -> Self {
        let (stray_examples, units) = Default::default();
        Self {
            kind,
            evidence: Evidence::default(),
            values: 0,
            censored: 0,
            censored_example: None,
            years: Years::default(),
            first_year: None,
            has_comma: false,
            clocks: Clocks::default(),
            placeholders: 0,
            strays: 0,
            strays_with_digits: 0,
            stray_examples,
            units,
        }
    }

    /// Reads a text that `count` cells hold, the first of them on `line`.
    #[inline(always)]
    pub(crate) fn add(&mut self, text: &str, count: usize, line: u64) -> Option<Reading> {
        let parsed = match self.kind {
            Kind::Date => self.date(text),
            Kind::Time => self.time(text),
            _ => match short_decimal(text.as_bytes()) {
                Some(reading) => {
                    if let Reading::Ambiguous([with_point, with_comma, _]) = reading {
                        self.has_comma |= with_point.abs() > with_comma.abs();
                    }
                    Some(Number { reading, unit: None })
                }
                None => self.unusual_number(text, count, line),
            },
        };
        let Some(Number { reading, unit }) = parsed else {
            self.add_other(text, count, line);
            return None;
        };
        self.values += count;
        self.evidence.add(reading, text, line);
        if unit.is_some() || !matches!(self.units.first(), Some((None, _))) {
            self.add_unit(unit, reading, text, line);
        }
        Some(reading)
    }

    #[inline]
    fn date(&mut self, text: &str) -> Option<Number> {
        let date = read_date(text)?;
        self.years.add(&date);
        let reading = match self.first_year.filter(|_| date.short_years.is_some()) {
            Some(first_year) => date.reading.map(|seconds| into_century(seconds, first_year)),
            None => date.reading,
        };
        Some(Number { reading, unit: None })
    }

    fn time(&mut self, text: &str) -> Option<Number> {
        let seconds = parse_time(text)?;
        let has_seconds = text.find(':') != text.rfind(':');
        self.clocks.has_seconds |= has_seconds;
        self.clocks.has_long_pair |= !has_seconds && seconds > 86_400.0;
        Some(Number { reading: Reading::Sure(seconds, ANY), unit: None })
    }

    /// Whether times such as `59:30` stand beside `1:02:10`, and so are not hours and minutes.
    pub(crate) fn mixes_clocks(&self) -> bool {
        self.clocks.has_seconds && self.clocks.has_long_pair
    }

    fn unusual_number(&mut self, text: &str, count: usize, line: u64) -> Option<Number> {
        let number = parse_number(text).or_else(|| self.censored_number(text, count, line))?;
        self.has_comma |= text.contains(',');
        Some(number)
    }

    #[cold]
    fn censored_number(&mut self, text: &str, count: usize, line: u64) -> Option<Number> {
        let number = parse_censored(text)?;
        self.censored += count;
        self.censored_example.get_or_insert_with(|| Example::new(line, text));
        Some(number)
    }

    /// A bare number of a form that the column has shown before, and so cannot be refused.
    #[inline(always)]
    pub(crate) fn routine_number(&self, text: &str) -> Option<Reading> {
        let is_bare = self.kind == Kind::Numeric && matches!(self.units[..], [(None, _)]);
        short_decimal(text.as_bytes()).filter(|&reading| is_bare && self.evidence.has_seen(reading))
    }

    fn add_unit(&mut self, unit: Option<&'static str>, reading: Reading, text: &str, line: u64) {
        if self.units.len() < 3
            && self.units.iter().all(|(seen, _)| *seen != unit)
            && reading.under(0) != 0.0
        {
            self.units.push((unit, Example::new(line, text)));
        }
    }

    fn add_other(&mut self, text: &str, count: usize, line: u64) {
        if is_placeholder(text) {
            self.placeholders += count;
            return;
        }
        self.strays += count;
        self.strays_with_digits += count * usize::from(text.contains(char::is_numeric));
        if self.stray_examples.len() < KEPT_STRAYS
            && self.stray_examples.iter().all(|seen| seen.text != text)
        {
            self.stray_examples.push(Example::new(line, text));
        }
    }

    /// Whether the strays are a few words for "no value", such as `unknown`.
    pub(crate) fn has_only_stock_words(&self) -> bool {
        self.stray_examples.len() < KEPT_STRAYS && self.strays_with_digits == 0
    }

    /// The unit that the numbers were written with.
    pub(crate) fn unit(&self) -> Option<&'static str> {
        self.units.iter().find_map(|(unit, _)| *unit)
    }

    /// Whether there has been a number other than 0, which is the same in every unit.
    pub(crate) fn shows_unit(&self) -> bool {
        !self.units.is_empty()
    }

    /// The error for numbers that cannot be compared: $5 and €5, or 5% and 0.05.
    #[inline]
    pub(crate) fn mixed_units(&self, column: &str) -> Option<Error> {
        let (one, other) = match &self.units[..] {
            [] | [_] => return None,
            [(one, _), (other, _)] if are_comparable(*one, *other) => return None,
            [(None, _), one, other] | [one, (None, _), other] | [one, other, ..] => {
                (&one.1, &other.1)
            }
        };
        let (text, column) = (excerpt(&other.text), excerpt(column));
        let cause = format!(
            "{text} in {column} is not in the same unit as {one}; convert them, or set `ignore` to {column}"
        );
        Some(Error::at(other.line, cause))
    }

    /// The error for a column that had to be of this kind, and is not.
    pub(crate) fn wrong_kind(&self, column: &str) -> Error {
        let Example { line, text } = &self.stray_examples[0];
        let (text, column) = (excerpt(text), excerpt(column));
        let sample = match self.kind {
            Kind::Date => "2024-12-31",
            Kind::Time => "17:30",
            _ => "1234.5",
        };
        Error::at(
            *line,
            format!("{column} should hold {}s such as {sample}, but holds {text}", self.noun()),
        )
    }

    fn noun(&self) -> &'static str {
        match self.kind {
            Kind::Date => "date",
            Kind::Time => "time",
            _ => "number",
        }
    }

    /// A note where only other columns showed that 1,234 has thousands, or what 01/02/2024 is.
    fn borrowed_convention(&self, column: &str, convention: usize) -> Option<String> {
        let example = self.evidence.open_question()?;
        let value = parse_as(self.kind, &example.text)?.under(convention);
        let read = match self.kind {
            Kind::Date => format_date(value),
            _ if value.abs() >= 1000.0 => value.to_string(),
            _ => return None,
        };
        Some(format!("{}: read {example} as {read}, going by the other columns", excerpt(column)))
    }

    /// `convention` is the one under which ambiguous cells were read.
    pub(crate) fn notes(
        &self,
        column: &str,
        context: &Context,
        convention: Option<usize>,
    ) -> impl Iterator<Item = String> + use<> {
        let unasked = convention.filter(|_| context.asked(self.kind).is_none());
        let borrowed = unasked.and_then(|convention| self.borrowed_convention(column, convention));
        let column = excerpt(column);
        let strays = self.stray_examples.first().map(|example| {
            format!(
                "{column}: read {} with no {} as missing ({example})",
                counted(self.strays, "cell"),
                self.noun()
            )
        });
        let unit = self.units.iter().find_map(|(unit, example)| {
            Some(format!("{column}: read numbers without their {} ({example})", (*unit)?))
        });
        let censored = self.censored_example.as_ref().map(|example| {
            let cells = counted(self.censored, "cell");
            format!("{column}: read {cells} as lying at or just beyond a limit ({example})")
        });
        strays.into_iter().chain(censored).chain(unit).chain(borrowed)
    }
}
