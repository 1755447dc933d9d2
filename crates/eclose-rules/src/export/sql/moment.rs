//! Reads a cell of any type as a date or a time of day.
//!
//! Databases share no functions for these, but all print them in ISO 8601. So a moment is read from
//! its text as the number `YYYYMMDDhhmmss.fff`, which is in the order of time.

use eclose_table::{DateOrder, USUAL_FIRST_YEAR, format_date, parse_date, parse_time};

use super::cell::{Cell, Refusal};
use super::dialect::{DIGITS, Syntax};
use super::expression::{all, any, comparison, first_of, number, unless};

const SECONDS_A_DAY: f64 = 86_400.0;
/// The places that `hhmmss` takes.
const CLOCK_SCALE: f64 = 1e6;

/// Where the parts of a date stand, as in `d-mm-yyyy`. A `-` may also be `/` or `.`.
struct Layout(String);

impl Layout {
    fn iso() -> Self {
        Self("yyyy-mm-dd".into())
    }

    /// Every layout of an order but ISO's, with days and months of one digit or two.
    fn others(order: DateOrder) -> Vec<Self> {
        let mut layouts = Vec::new();
        for year in ["yyyy", "yy"] {
            for (day, month) in [("dd", "mm"), ("d", "mm"), ("dd", "m"), ("d", "m")] {
                layouts.push(Self(match order {
                    DateOrder::Dmy => [day, month, year].join("-"),
                    DateOrder::Mdy => [month, day, year].join("-"),
                    DateOrder::Ymd if year == "yy" && day.len() + month.len() < 4 => continue,
                    DateOrder::Ymd => [year, month, day].join("-"),
                }));
            }
        }
        layouts.retain(|layout| layout.0 != Self::iso().0);
        layouts
    }

    fn fits(&self, sql: Syntax, text: &str) -> String {
        let marks = [("/", "-"), (".", "-"), ("T", " ")];
        let text =
            marks.iter().fold(text.to_owned(), |text, (from, to)| sql.replace(&text, from, to));
        format!("{} LIKE '{} %'", sql.concat(&[&text, "' '"]), self.0.replace(['y', 'm', 'd'], "_"))
    }

    /// The date as `YYYYMMDD`. A year of two digits falls in the century from `first_year`.
    fn digits(&self, sql: Syntax, text: &str, first_year: i16) -> String {
        let part = |letter: char| {
            let (start, length) =
                (self.0.find(letter).unwrap_or(0) + 1, self.0.matches(letter).count());
            let part = format!("SUBSTR({text}, {start}, {length})");
            let (century, pivot) = (first_year / 100, first_year % 100);
            match (letter, length) {
                ('y', 2) => vec![
                    format!(
                        "CASE WHEN {part} < '{pivot:02}' THEN '{:02}' ELSE '{century:02}' END",
                        century + 1
                    ),
                    part,
                ],
                (_, 1) => vec!["'0'".into(), part],
                _ => vec![part],
            }
        };
        sql.concat(&['y', 'm', 'd'].map(part).concat())
    }
}

pub(super) struct Date<'a> {
    cell: &'a Cell<'a>,
    text: String,
    first_year: i16,
}

impl<'a> Date<'a> {
    pub(super) fn new(cell: &'a Cell<'a>) -> Self {
        Self {
            cell,
            text: cell.unmarked_text(),
            first_year: cell.source.first_year(cell.feature).unwrap_or(USUAL_FIRST_YEAR),
        }
    }

    pub(super) fn compared(&self, operator: &str, moments: &[f64]) -> String {
        let sql = self.cell.sql;
        let markers: Vec<f64> =
            self.cell.source.missing.iter().filter_map(|marker| parse_date(marker)).collect();
        // Counting from the day that is tested leaves a double enough digits for the seconds.
        let origin = moments.first().map_or(0.0, |&moment| day_number(moment));
        let literal = |&moment: &f64| {
            let clock = clock_number(moment.rem_euclid(SECONDS_A_DAY));
            number((day_number(moment) - origin) * CLOCK_SCALE + clock)
        };
        let days_suffice = markers.is_empty()
            && matches!(operator, "<" | ">=" | "is missing" | "is not missing")
            && moments.iter().all(|moment| moment % SECONDS_A_DAY == 0.0);

        let mut value = format!("({} - {origin}) * {CLOCK_SCALE}", sql.double(&self.day()));
        if !days_suffice {
            value += &format!("\n      + {}", Clock::new(sql, &self.clock_text()).value());
        }
        if let Some((has_offset, digits)) = self.in_utc() {
            let in_utc = format!("{} - {}", sql.double(&digits), number(origin * CLOCK_SCALE));
            value = first_of(&[(has_offset, in_utc), ("TRUE".into(), value)]);
        }
        let value = first_of(&[(self.cell.may_be_a_value(), value)]);
        let value = unless(value, markers.iter().map(literal));
        comparison(&value, operator, &moments.iter().map(literal).collect::<Vec<_>>())
    }

    pub(super) fn refusal(&self) -> Refusal {
        let (sql, clock_text) = (self.cell.sql, self.clock_text());
        let clock = Clock::new(sql, &clock_text);
        let mut clocks = vec![
            (format!("{clock_text} = ''"), "TRUE".into()),
            (clock.is_readable(), format!("{} < 240000", clock.value())),
        ];
        clocks.extend(
            self.in_utc().map(|(has_offset, digits)| (has_offset, format!("{digits} IS NOT NULL"))),
        );
        // A day that does not exist is missing, unless it shows that the order is another.
        let iso = Layout::iso();
        let mut days = vec![all(&[
            iso.fits(sql, &self.text),
            format!("{} = ''", sql.trim(&iso.digits(sql, &self.text, 0), DIGITS)),
        ])];
        if self.cell.date_order.is_some() {
            days.push(exists(sql, &self.day()));
        }
        let why = match self.cell.date_order {
            None => "is not written as 2024-12-31 23:59:59; export with its order of day and month",
            Some(DateOrder::Dmy) => "is not written as 31/12/2024 23:59:59",
            Some(DateOrder::Mdy) => "is not written as 12/31/2024 23:59:59",
            Some(DateOrder::Ymd) => "is not written as 2024/12/31 23:59:59",
        };
        self.cell.refusal_unless(&all(&[any(&days), first_of(&clocks)]), why)
    }

    /// `YYYYMMDD`, or `NULL`.
    fn day(&self) -> String {
        let (sql, text) = (self.cell.sql, &self.text);
        let iso = Layout::iso().digits(sql, text, 0);
        let day = |part: (usize, usize)| format!("SUBSTR({text}, {}, {})", part.0, part.1);
        let is_a_day = is_a_day(sql, &day((1, 4)), &day((6, 2)), &day((9, 2)));
        let mut branches =
            vec![(Layout::iso().fits(sql, text), format!("CASE WHEN {is_a_day} THEN {iso} END"))];
        let others = self.cell.date_order.map(Layout::others).unwrap_or_default();
        branches.extend(
            others
                .iter()
                .map(|layout| (layout.fits(sql, text), layout.digits(sql, text, self.first_year))),
        );
        first_of(&branches)
    }

    /// What follows the day.
    fn clock_text(&self) -> String {
        let sql = self.cell.sql;
        sql.trim_end(&sql.trim_start(&sql.trim_start(&self.text, "0123456789/.-"), " T"), "Z")
    }

    /// Whether the cell is ISO 8601 with an offset, and then its digits in UTC.
    fn in_utc(&self) -> Option<(String, String)> {
        let text = &self.text;
        let has_offset =
            format!("({text} LIKE '____-__-__%:%+%' OR {text} LIKE '____-__-__%:%-%')");
        Some((has_offset, self.cell.sql.digits_in_utc(text)?))
    }
}

/// Whether `YYYYMMDD` is a day of the calendar.
fn exists(sql: Syntax, digits: &str) -> String {
    let part = |start: usize, length: usize| format!("SUBSTR({digits}, {start}, {length})");
    all(&[
        format!("{} = ''", sql.trim(digits, DIGITS)),
        is_a_day(sql, &part(1, 4), &part(5, 2), &part(7, 2)),
    ])
}

fn is_a_day(sql: Syntax, year: &str, month: &str, day: &str) -> String {
    // The year that ends a century is a leap year if the century is.
    let deciding = sql.replace(&sql.concat(&[year, "'.'"]), "00.", "");
    format!(
        "{month} BETWEEN '01' AND '12' AND {day} BETWEEN '01' AND CASE\n        \
         WHEN {month} IN ('04', '06', '09', '11') THEN '30' WHEN {month} <> '02' THEN '31'\n        \
         WHEN CAST({deciding} AS DECIMAL) % 4 = 0 THEN '29' ELSE '28' END"
    )
}

/// A time of day or a duration.
pub(super) struct Time<'a> {
    cell: &'a Cell<'a>,
    clock: Clock,
}

impl<'a> Time<'a> {
    pub(super) fn new(cell: &'a Cell<'a>) -> Self {
        Self { cell, clock: Clock::new(cell.sql, &cell.sql.trim_end(&cell.unmarked_text(), "Z")) }
    }

    pub(super) fn compared(&self, operator: &str, times: &[f64]) -> String {
        let literal = |time: f64| number(clock_number(time));
        let markers = self.cell.source.missing.iter().filter_map(|marker| parse_time(marker));
        let value = first_of(&[(self.cell.may_be_a_value(), self.clock.value())]);
        let literals: Vec<String> = times.iter().copied().map(literal).collect();
        comparison(&unless(value, markers.map(literal)), operator, &literals)
    }

    pub(super) fn refusal(&self) -> Refusal {
        self.cell.refusal_unless(&self.clock.is_readable(), "is not written as 17:30:15 or 5:30 pm")
    }
}

/// The text of a time of day: `5:30`, `05:30:15.25` or `5:30 pm`.
struct Clock {
    sql: Syntax,
    /// In lower case.
    text: String,
    /// Without `am` or `pm`.
    digits: String,
}

impl Clock {
    fn new(sql: Syntax, text: &str) -> Self {
        let text = format!("LOWER({text})");
        Self { sql, digits: sql.trim_end(&text, "apm "), text }
    }

    /// `hhmmss.fff`, or 0 for no text.
    fn value(&self) -> String {
        let Self { sql, text, digits } = self;
        format!(
            "{} * CASE WHEN {text} LIKE '%:%:%' THEN 1 ELSE 100 END\n      \
             + CASE WHEN {text} LIKE '12:%am' THEN -120000 WHEN {text} LIKE '12:%' THEN 0 \
             WHEN {text} LIKE '%pm' THEN 120000 ELSE 0 END",
            sql.double(&sql.concat(&["'0'", &sql.replace(digits, ":", "")])),
        )
    }

    fn is_readable(&self) -> String {
        let Self { sql, text, digits } = self;
        let after_hours = sql.trim_start(digits, DIGITS);
        let forms =
            [":__", ":__:__", ":__:__._%"].map(|form| format!("{after_hours} LIKE '{form}'"));
        let hours = sql.trim_start(digits, "0");
        let is_twelve_hours = format!(
            "{} IN ('am', 'pm') AND ({hours} LIKE '_:%' OR SUBSTR({hours}, 1, 3) IN ('10:', '11:', '12:'))",
            sql.trim_start(text, "0123456789:. ")
        );
        all(&[
            format!("{after_hours} <> {digits}"),
            any(&forms),
            format!("{} = ''", sql.trim(digits, "0123456789:.")),
            format!("SUBSTR({after_hours}, 2, 1) < '6' AND SUBSTR({after_hours}, 5, 1) < '6'"),
            any(&[format!("{text} = {digits}"), is_twelve_hours]),
        ])
    }
}

/// `YYYYMMDD`
fn day_number(moment: f64) -> f64 {
    let day = format_date(moment - moment.rem_euclid(SECONDS_A_DAY));
    day.replace('-', "").parse().expect("a day is written in digits")
}

/// `hhmmss.fff`
fn clock_number(seconds: f64) -> f64 {
    let millis = (seconds * 1e3).round() as u64;
    let (hours, minutes) = (millis / 3_600_000, millis / 60_000 % 60);
    ((hours * 100 + minutes) * 100_000 + millis % 60_000) as f64 / 1e3
}
