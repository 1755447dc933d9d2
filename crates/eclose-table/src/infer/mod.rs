//! Builds a typed column from its cells, in one pass for nearly every column.
//!
//! A column starts as a dictionary of its texts, so a type is judged on each distinct text once
//! and every spelling survives. Once it has many texts and they are numbers or dates, it keeps
//! only their values. If later cells overturn that, it asks for a second pass.

mod aside;
mod spelling;
mod verdict;

use verdict::{DigitCodes, is_of_kind};

use crate::cell::{Context, Example, Markers, Reading, Tally};
use crate::column::{Categories, Column, Kind, MISSING, SetAside, Spelling, Values};
use crate::error::{Result, excerpt};
use crate::format::{Heading, Record};
use crate::labels::Dictionary;

/// With this many texts, and at each doubling, a column is checked for being numbers or dates.
const MANY_TEXTS: usize = 64;
const LAST_CHECK: usize = 4096;

/// What the file and the options have settled about a column.
#[derive(Clone, Debug, Default)]
pub(crate) struct Plan {
    pub(crate) kind: Option<Kind>,
    /// The user named its type, and so wants it used.
    pub(crate) is_wanted: bool,
    pub(crate) set_aside: Option<SetAside>,
    /// How to read ambiguous cells until the whole column has been seen.
    convention: Option<usize>,
    /// A first pass found that its texts are needed after all.
    keeps_texts: bool,
}

pub(crate) enum Outcome {
    Done(Column),
    ReadAgain(Plan),
}

pub(crate) struct Builder {
    plan: Plan,
    texts: Texts,
    /// Set once the texts have been given up, or at the end.
    ordered: Option<Box<Ordered>>,
}

#[derive(Default)]
struct Texts {
    dictionary: Dictionary,
    codes: Vec<u32>,
    /// The line on which each text first appears.
    lines: Vec<u64>,
}

/// The cells, read as numbers or dates.
struct Ordered {
    tally: Tally,
    digit_codes: DigitCodes,
    /// The reading of each text in the dictionary.
    readings: Vec<Option<Reading>>,
    /// Filled only when the texts have been given up, under `convention`.
    cells: Vec<f64>,
    convention: usize,
}

impl Ordered {
    fn of(texts: &Texts, counts: &[usize], kind: Kind) -> Self {
        let (tally, digit_codes) = (Tally::new(kind), DigitCodes::default());
        let mut ordered =
            Self { tally, digit_codes, readings: Vec::new(), cells: Vec::new(), convention: 0 };
        let cells = texts.dictionary.labels.iter().zip(counts).zip(&texts.lines);
        ordered.readings =
            cells.map(|((text, &count), &line)| ordered.add(text, count, line)).collect();
        ordered
    }

    #[inline]
    fn add(&mut self, text: &str, count: usize, line: u64) -> Option<Reading> {
        self.tally.add(text, count, line).inspect(|_| self.digit_codes.add(text, count))
    }

    fn is_right(&self) -> bool {
        is_of_kind(&self.tally, self.readings.iter().flatten().count())
            && !self.digit_codes.are_codes()
    }

    fn value(&self, code: u32, convention: usize) -> f64 {
        let reading = self.readings.get(code as usize).copied().flatten();
        reading.map_or(f64::NAN, |reading| reading.under(convention))
    }
}

impl Builder {
    pub(crate) fn new(plan: Plan) -> Self {
        Self { plan, texts: Texts::default(), ordered: None }
    }

    /// Takes this column's cell from each record.
    pub(crate) fn extend(&mut self, records: &[Record], column: usize, markers: &Markers) {
        let mut records = records.iter();
        while self.ordered.is_none() {
            let Some(record) = records.next() else { return };
            let (cell, Texts { dictionary, codes, lines }) = (record.get(column), &mut self.texts);
            codes.push(if markers.is_missing(cell) { MISSING } else { dictionary.intern(cell) });
            if lines.len() < dictionary.labels.len() {
                lines.push(record.line);
                if lines.len().is_power_of_two() && (MANY_TEXTS..=LAST_CHECK).contains(&lines.len())
                {
                    self.try_to_give_up_texts();
                }
            }
        }
        let Some(ordered) = &mut self.ordered else { return };
        ordered.cells.reserve(records.len());
        for record in records {
            let cell = record.get(column);
            let reading =
                if markers.is_missing(cell) { None } else { ordered.add(cell, 1, record.line) };
            ordered
                .cells
                .push(reading.map_or(f64::NAN, |reading| reading.under(ordered.convention)));
        }
    }

    fn try_to_give_up_texts(&mut self) {
        if let Some(mut ordered) = self.judge().filter(|_| !self.plan.keeps_texts) {
            ordered.convention = self.plan.convention.unwrap_or(ordered.tally.evidence.likeliest());
            let codes = std::mem::take(&mut self.texts).codes;
            ordered.cells =
                codes.iter().map(|&code| ordered.value(code, ordered.convention)).collect();
            self.ordered = Some(ordered);
        }
    }

    /// The texts as numbers or dates, if that is what they are.
    fn judge(&self) -> Option<Box<Ordered>> {
        let labels = &self.texts.dictionary.labels;
        let counts = || crate::column::count_codes(&self.texts.codes, labels.len());
        let read_as = |kind| Box::new(Ordered::of(&self.texts, &counts(), kind));
        // A million names need not all be tried as numbers.
        let could_be = |&kind: &Kind| {
            let (tally, step) = (Tally::new(kind), labels.len() / 200 + 1);
            let sample = (0..labels.len() as u32).step_by(step).map(|code| labels.get(code));
            sample.filter(|text| tally.parse(text).is_some()).count()
                > if step > 1 { 10 } else { 0 }
        };
        match self.plan.kind {
            Some(Kind::Categorical) => None,
            Some(kind) => Some(read_as(kind)),
            None => [Kind::Numeric, Kind::Date]
                .into_iter()
                .filter(could_be)
                .map(read_as)
                .find(|ordered| ordered.is_right()),
        }
    }

    /// Judges the column's type after its last cell.
    pub(crate) fn close(&mut self) {
        if self.ordered.is_none() {
            self.ordered = self.judge();
        }
    }

    /// Tells the other columns which decimal mark or date order this one has shown.
    pub(crate) fn inform(&self, context: &mut Context) {
        if let Some(ordered) =
            self.ordered.as_ref().filter(|ordered| self.plan.kind.is_some() || ordered.is_right())
        {
            context.learn(ordered.tally.kind, &ordered.tally.evidence);
        }
    }

    pub(crate) fn finish(
        mut self,
        heading: &Heading,
        context: &Context,
        notes: &mut Vec<String>,
    ) -> Result<Outcome> {
        let name = heading.name.as_str();
        let is_ignored = self.plan.set_aside == Some(SetAside::Ignored);
        let mut column = None;
        if let Some(ordered) = self.ordered.take() {
            let has_texts = ordered.cells.is_empty();
            match self.settle(&ordered, name, context) {
                Ok(Some(convention))
                    if has_texts
                        || !ordered.tally.evidence.is_ambiguous()
                        || convention == ordered.convention =>
                {
                    notes.extend(ordered.tally.notes(name).filter(|_| !is_ignored));
                    column = Some(self.ordered_column(name, *ordered, convention));
                }
                Ok(Some(convention)) => {
                    return Ok(Outcome::ReadAgain(Plan {
                        convention: Some(convention),
                        ..self.plan
                    }));
                }
                Err(error) if !is_ignored => return Err(error),
                _ if has_texts => {}
                _ => {
                    let kind = is_ignored.then_some(Kind::Categorical);
                    return Ok(Outcome::ReadAgain(Plan { keeps_texts: true, kind, ..self.plan }));
                }
            }
        }
        let mut column = column.unwrap_or_else(|| self.categorical_column(heading, notes));
        let is_judged = !self.plan.is_wanted && !heading.is_nominal;
        let guess = || {
            aside::reason_to_set_aside(&column, heading.is_unnamed).filter(|&reason| {
                is_judged || reason != SetAside::Identifier && reason != SetAside::FreeText
            })
        };
        column.set_aside = self.plan.set_aside.or_else(guess);
        Ok(Outcome::Done(column))
    }

    /// The convention under which the column is numbers or dates, or `None` if it is not.
    fn settle(&self, ordered: &Ordered, name: &str, context: &Context) -> Result<Option<usize>> {
        let (tally, is_guess) = (&ordered.tally, self.plan.kind.is_none());
        if is_guess && !ordered.is_right() {
            return Ok(None);
        }
        if tally.values == 0 && tally.strays > 0 {
            return Err(tally.wrong_kind(name));
        }
        match tally.mixed_units(name) {
            // A handful, such as "6 months" and "2 years", are fine as categories.
            Some(_) if is_guess && ordered.readings.len() <= 12 => Ok(None),
            Some(error) => Err(error),
            None => match context.settle(tally.kind, &tally.evidence) {
                None => Err(tally.evidence.refusal(tally.kind, name)),
                convention => Ok(convention),
            },
        }
    }

    fn ordered_column(&mut self, name: &str, mut ordered: Ordered, convention: usize) -> Column {
        let Texts { dictionary: Dictionary { labels, .. }, codes, .. } =
            std::mem::take(&mut self.texts);
        let mut cells = std::mem::take(&mut ordered.cells);
        cells.extend(codes.iter().map(|&code| ordered.value(code, convention)));
        cells.shrink_to_fit();
        if ordered.tally.kind == Kind::Date {
            return Column::new(name, Values::Dates(cells));
        }
        let spelling = if self.plan.kind.is_none()
            && !codes.is_empty()
            && (ordered.tally.strays > 0 || labels.iter().any(|label| label == "-"))
        {
            Spelling::Rows(Categories { codes, labels })
        } else {
            let counts = crate::column::count_codes(&codes, labels.len());
            let mut order: Vec<u32> = (0..labels.len().min(MANY_TEXTS) as u32).collect();
            order.sort_by_key(|&code| (std::cmp::Reverse(counts[code as usize]), labels.get(code)));
            Spelling::Numbers(
                order
                    .iter()
                    .map(|&code| (ordered.value(code, convention), labels.get(code).to_owned()))
                    .collect(),
            )
        };
        Column { spelling, ..Column::new(name, Values::Numbers(cells)) }
    }

    fn categorical_column(&mut self, heading: &Heading, notes: &mut Vec<String>) -> Column {
        let is_guess = self.plan.kind.is_none() && self.plan.set_aside.is_none();
        notes.extend(is_guess.then(|| self.doubt(&heading.name)).flatten());
        let Texts { dictionary: Dictionary { labels, .. }, mut codes, .. } =
            std::mem::take(&mut self.texts);
        codes.shrink_to_fit();
        let mut categories = Categories { codes, labels };
        let is_identifier = !heading.is_nominal
            && aside::is_mostly_distinct(categories.label_count(), categories.codes.len());
        if self.plan.is_wanted || !is_identifier {
            if !heading.is_nominal {
                notes.extend(spelling::merge_spellings(&mut categories, &heading.name));
            }
            categories.sort_labels();
        }
        Column::new(&heading.name, Values::Categories(categories))
    }

    /// A note for categories that are mostly numbers or dates, and might have been meant as such.
    fn doubt(&self, name: &str) -> Option<String> {
        let labels = &self.texts.dictionary.labels;
        let sample = || labels.iter().zip(&self.texts.lines).take(1000);
        [(Kind::Numeric, "numeric"), (Kind::Date, "date")].into_iter().find_map(|(kind, flag)| {
            let tally = Tally::new(kind);
            let values = sample().filter(|(text, _)| tally.parse(text).is_some()).count();
            let is_odd = |(text, _): &(&str, &u64)| tally.parse(text).is_none() && !crate::cell::is_placeholder(text);
            let is_code = |(text, _): &(&str, &u64)| text.starts_with('0') || text.len() > 15;
            (values > 10 && values * 2 > sample().len()).then_some(())?;
            let (text, &line) = sample().find(is_odd).or_else(|| sample().find(is_code))?;
            let (name, example) = (excerpt(name), Example::new(line, text));
            Some(format!("{name}: read as text because of cells such as {example}; for {}s, pass --{flag} {name}", tally.noun()))
        })
    }
}
