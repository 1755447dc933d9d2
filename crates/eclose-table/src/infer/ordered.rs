//! A column's cells, read as numbers, dates or times.

use std::cmp::Reverse;

use super::texts::Texts;
use super::verdict::{DigitCodes, is_of_kind};
use crate::cell::{Markers, Reading, Tally};
use crate::column::{Categories, Column, Notation, Spelling, Values, count_codes};
use crate::format::Record;
use crate::kind::Kind;
use crate::options::{DateOrder, DecimalMark};
use crate::spelling::{KEPT_SPELLINGS, has_twins};

pub(super) struct Ordered {
    pub(super) tally: Tally,
    digit_codes: DigitCodes,
    /// The reading of each text that was in the dictionary.
    pub(super) readings: Vec<Option<Reading>>,
    /// How many of those are plain values.
    distinct: usize,
    /// Filled once the texts have been given up.
    cells: Vec<f64>,
    /// How `cells` reads ambiguous cells, once the texts have been given up.
    pub(super) assumed: Option<usize>,
}

impl Ordered {
    pub(super) fn of(texts: &Texts, kind: Kind) -> Self {
        let (digit_codes, readings, cells) = Default::default();
        let mut ordered = Self {
            tally: Tally::new(kind),
            digit_codes,
            readings,
            distinct: 0,
            cells,
            assumed: None,
        };
        let counts = count_codes(&texts.codes, texts.lines.len());
        let cells = texts.dictionary.labels.iter().zip(counts).zip(&texts.lines);
        for ((text, count), &line) in cells {
            let censored = ordered.tally.censored;
            let reading = ordered.add(text, count, line);
            ordered.distinct +=
                usize::from(reading.is_some() && ordered.tally.censored == censored);
            ordered.readings.push(reading);
        }
        ordered
    }

    /// Whether the cells so far are of this kind.
    pub(super) fn is_right(&self) -> bool {
        is_of_kind(&self.tally, self.distinct) && !self.digit_codes.are_codes()
    }

    /// Keeps only the values of the texts, from here on.
    pub(super) fn replace(&mut self, texts: Texts, convention: Option<usize>) {
        let convention = convention.unwrap_or(self.tally.evidence.likeliest());
        (self.cells, self.assumed) = (self.values(&texts.codes, convention), Some(convention));
    }

    pub(super) fn extend(&mut self, records: &[Record], column: usize, markers: &Markers) {
        let convention = self.assumed.unwrap_or(0);
        self.cells.reserve(records.len());
        for record in records {
            let cell = record.get(column);
            let reading =
                if markers.is_missing(cell) { None } else { self.add(cell, 1, record.line) };
            self.cells.push(reading.map_or(f64::NAN, |reading| reading.under(convention)));
        }
    }

    /// `texts` is empty if it has been replaced.
    pub(super) fn into_column(
        mut self,
        name: &str,
        texts: Categories,
        convention: usize,
        is_guess: bool,
    ) -> Column {
        if self.assumed.is_none() {
            self.cells = self.values(&texts.codes, convention);
        }
        self.cells.shrink_to_fit();
        let spelling = self.spelling(texts, convention, is_guess);
        let years = self.tally.years.under(convention);
        years.gather(&mut self.cells);
        let needed =
            |kind| self.tally.evidence.needed(convention).filter(|_| self.tally.kind == kind);
        let notation = Notation {
            unit: self.tally.unit(),
            decimal_mark: needed(Kind::Numeric)
                .and_then(|mark| [DecimalMark::Point, DecimalMark::Comma].get(mark).copied())
                .filter(|&mark| mark == DecimalMark::Comma || self.tally.has_comma),
            date_order: needed(Kind::Date)
                .map(|order| [DateOrder::Dmy, DateOrder::Mdy, DateOrder::Ymd][order]),
            years,
            ..Notation::default()
        };
        let values = match self.tally.kind {
            Kind::Date => Values::Dates(self.cells),
            Kind::Time => Values::Times(self.cells),
            _ => Values::Numbers(self.cells),
        };
        Column { spelling, notation, ..Column::new(name, values) }
    }

    fn spelling(&self, texts: Categories, convention: usize, is_guess: bool) -> Spelling {
        let has_words =
            self.tally.strays + self.tally.censored > 0 || texts.labels().any(|label| label == "-");
        if is_guess && self.assumed.is_none() && (has_words || has_twins(&texts)) {
            return Spelling::Rows(texts);
        }
        let counts = texts.counts();
        let mut codes: Vec<u32> = (0..counts.len().min(KEPT_SPELLINGS) as u32).collect();
        codes.sort_by_key(|&code| (Reverse(counts[code as usize]), texts.label(code)));
        let labels = codes.iter().map(|&code| texts.label(code).to_owned());
        Spelling::Numbers(self.values(&codes, convention).into_iter().zip(labels).collect())
    }

    #[inline(always)]
    fn add(&mut self, text: &str, count: usize, line: u64) -> Option<Reading> {
        self.tally.add(text, count, line).inspect(|_| self.digit_codes.add(text, count))
    }

    fn values(&self, codes: &[u32], convention: usize) -> Vec<f64> {
        let value = |reading: &Option<Reading>| {
            reading.map_or(f64::NAN, |reading| reading.under(convention))
        };
        let by_code: Vec<f64> = self.readings.iter().map(value).collect();
        codes.iter().map(|&code| by_code.get(code as usize).copied().unwrap_or(f64::NAN)).collect()
    }
}
