//! Chooses the centuries of two-digit years, so that a column's dates stay together.

use super::date::{USUAL_FIRST_YEAR, WrittenDate, moment, seconds_since_epoch};

/// Of two choices that keep the dates equally close, the one nearer to this year is taken. It is
/// fixed, so that a file reads the same on any day. 30 to 60 are then births, and 25 to 45 are due.
const TYPICAL_YEAR: i16 = 1990;
/// Dates over this many years are births. They leave too small a gap to show where they end, and
/// are taken to end by the last year that Excel gives to two digits.
const LIFETIME: i16 = 80;
const LAST_BIRTH_YEAR: i16 = 2029;
/// Dates this near to an end of the usual hundred years may well be followed by some beyond it.
const MARGIN: i16 = 20;

/// The years that a column's dates were written with.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Years {
    /// A bit for each two-digit year, under each order of day, month and year that is still open.
    short: [u128; 3],
    /// The first and the last date with a year of four digits.
    long: Option<(f64, f64)>,
}

impl Years {
    #[inline]
    pub(super) fn add(&mut self, date: &WrittenDate) {
        match date.short_years {
            Some(years) => (0..3).for_each(|order| self.short[order] |= 1 << years[order]),
            None => {
                let seconds = date.reading.any();
                let (first, last) = self.long.get_or_insert((seconds, seconds));
                if seconds < *first {
                    *first = seconds;
                } else if seconds > *last {
                    *last = seconds;
                }
            }
        }
    }

    /// Once the order of the column's dates is known.
    pub(crate) fn under(self, order: usize) -> Self {
        Self { short: [self.short[order]; 3], ..self }
    }

    /// Moves the column's dates, which were read with the usual centuries, to those that suit them.
    pub(crate) fn gather(&self, dates: &mut [f64]) {
        if let first_year @ Some(_) = self.first_to_remember().filter(|_| self.has_short()) {
            dates.iter_mut().for_each(|date| *date = self.move_date(*date, first_year));
        }
    }

    /// The start of the hundred years that have the column in their middle, if the usual ones will
    /// not do.
    pub(crate) fn first_to_remember(&self) -> Option<i16> {
        let (first, last) = self.closest_span()?;
        let margin = if self.has_short() { MARGIN } else { 0 };
        let is_usual = USUAL_FIRST_YEAR + margin <= first && last + margin < USUAL_FIRST_YEAR + 100;
        (!is_usual)
            .then_some(first - (99 - (last - first)) / 2)
            .filter(|year| (1..9900).contains(year))
    }

    /// One of the column's dates among the hundred years from `first_year`, unless its year may
    /// have been written in full.
    pub(crate) fn move_date(&self, date: f64, first_year: Option<i16>) -> f64 {
        let first_year = first_year.unwrap_or(USUAL_FIRST_YEAR);
        let is_long = self.long.is_some_and(|(first, last)| (first..=last).contains(&date));
        if is_long || !self.has_short() { date } else { into_century(date, first_year) }
    }

    fn has_short(&self) -> bool {
        self.short[0] != 0
    }

    /// The first and last year under the centuries that bring them closest, if within 100 years.
    fn closest_span(&self) -> Option<(i16, i16)> {
        let long = self.long.map(|(first, last)| [first, last].map(|date| moment(date).year()));
        let short: Vec<i16> = (0..100).filter(|year| self.short[0] >> year & 1 == 1).collect();
        let span = |start: i16| {
            let years = short.iter().map(|&year| year_from(year, start));
            let years = years.chain(long.into_iter().flatten());
            Some((years.clone().min()?, years.max()?))
        };
        let around = long.map_or(TYPICAL_YEAR, |[first, _]| first);
        let spans = (around - 100..around + 50).filter_map(span);
        spans.filter(|(first, last)| last - first < 100).min_by_key(|&(first, last)| {
            let is_unborn = last - first >= LIFETIME && last > LAST_BIRTH_YEAR;
            (is_unborn, last - first, first.midpoint(last).abs_diff(TYPICAL_YEAR))
        })
    }
}

/// The date with its year among the hundred from `first_year`.
pub(super) fn into_century(date: f64, first_year: i16) -> f64 {
    let written = moment(date);
    let moved = written.with().year(year_from(written.year(), first_year)).build();
    // 29 February 2000 has no twin in 1900.
    moved.ok().filter(|_| !date.is_nan()).map_or(date, seconds_since_epoch)
}

/// The year from `first` on that ends in the same two digits.
fn year_from(year: i16, first: i16) -> i16 {
    first + (year - first).rem_euclid(100)
}
