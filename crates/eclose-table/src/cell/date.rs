//! Dates as seconds since 1970, and times as seconds since midnight: read as people write them, and printed in ISO 8601.

use std::fmt::Write;

use jiff::SignedDuration;
use jiff::civil::{Date, DateTime, Time, date};

use super::convention::{ANY, Reading};

const EPOCH: DateTime = date(1970, 1, 1).at(0, 0, 0, 0);
/// As POSIX has it, a two-digit year is one of the hundred from this one.
pub const USUAL_FIRST_YEAR: i16 = 1969;
/// A duration has fewer hours than this.
const MOST_HOURS: i32 = 1000;
const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// A date as `2024-03-01`, or `2024-03-01 12:30:00` when it has a time of day, to the millisecond.
pub fn format_date(seconds: f64) -> String {
    let mut text = String::new();
    write_date(seconds, &mut text);
    text
}

pub(crate) fn write_date(seconds: f64, out: &mut String) {
    let moment = moment(seconds);
    let written = match moment.time() == Time::midnight() {
        true => write!(out, "{}", moment.date()),
        false => write!(out, "{} {}", moment.date(), moment.time()),
    };
    written.expect("writing to a string cannot fail");
}

/// As `31 Jan 55 12:30:00`, which leaves the century to be chosen with the rest of the column.
pub(crate) fn write_short_date(seconds: f64, out: &mut String) {
    let moment = moment(seconds);
    let (day, year) = (moment.strftime("%d %b"), moment.year().rem_euclid(100));
    write!(out, "{day} {year:02} {}", moment.time()).expect("writing to a string cannot fail");
}

/// The seconds since 1970 of a date that can be read in only one way, such as [`format_date`]'s.
/// A time with an offset is converted to UTC.
pub fn parse_date(text: &str) -> Option<f64> {
    match read_date(text.trim())?.reading {
        Reading::Sure(seconds, _) => Some(seconds),
        Reading::Ambiguous(_) => None,
    }
}

/// A time as `05:30`, or `05:30:15` when it has seconds, to the millisecond. Hours may pass 24.
pub fn format_time(seconds: f64) -> String {
    let millis = (seconds * 1e3).round() as u64;
    let clock = format!("{:02}:{:02}", millis / 3_600_000, millis / 60_000 % 60);
    match (millis / 1000 % 60, millis % 1000) {
        (0, 0) => clock,
        (second, 0) => format!("{clock}:{second:02}"),
        (second, milli) => format!("{clock}:{second:02}.{milli:03}"),
    }
}

/// The seconds since midnight of a time such as `05:30`, `17:30:15.5`, `5:30 PM`, `5pm` or `17h30`.
/// Hours may pass 24, as in a duration.
pub fn parse_time(text: &str) -> Option<f64> {
    let mut scanner = Scanner(text.trim().as_bytes());
    let millis = scanner.clock(MOST_HOURS)?;
    scanner.eat("Z");
    scanner.0.is_empty().then_some(millis as f64 / 1e3)
}

pub(super) fn moment(seconds: f64) -> DateTime {
    EPOCH.saturating_add(SignedDuration::from_millis((seconds * 1e3).round() as i64))
}

pub(crate) fn seconds_since_epoch(moment: DateTime) -> f64 {
    moment.duration_since(EPOCH).as_millis() as f64 / 1e3
}

/// A run of digits with its length, or the name of a month.
#[derive(Clone, Copy)]
enum Part {
    Digits(i32, usize),
    Month(i32),
}

/// A date, with any two-digit year in its usual century.
pub(super) struct WrittenDate {
    pub(super) reading: Reading,
    /// If the year has two digits: what they are under each order of day, month and year.
    pub(super) short_years: Option<[i32; 3]>,
}

pub(super) fn read_date(text: &str) -> Option<WrittenDate> {
    use Part::{Digits, Month};
    let mut scanner = Scanner(text.as_bytes());
    scanner.skip_weekday();
    let first = scanner.part()?;
    let separator = scanner.separator()?;
    let second = scanner.part()?;
    let third =
        if scanner.0.is_empty() { None } else { Some((scanner.separator()?, scanner.part()?)) };
    let _ = scanner.eat("日") || scanner.eat("일") || separator == b'.' && scanner.eat(".");
    let millis = scanner.time()?;

    let at = |year: i32, month: i32, day: i32| -> Option<f64> {
        let day =
            Date::new(year.try_into().ok()?, month.try_into().ok()?, day.try_into().ok()?).ok()?;
        Some((day.duration_since(EPOCH.date()).as_secs() * 1000 + millis) as f64 / 1e3)
    };
    let sure = |year, month, day| Some(Reading::Sure(at(year, month, day)?, ANY));
    let either =
        |orders: [Option<f64>; 3]| Reading::of(orders.map(|value| value.unwrap_or(f64::NAN)));
    let usual = i32::from(USUAL_FIRST_YEAR);
    let full = |year: i32| usual + (year - usual).rem_euclid(100);
    let mut short_years = None;

    let Some((second_separator, third)) = third else {
        let reading = match (first, separator, second) {
            (Digits(year @ 1500..2200, 4), b'-' | b'/', Digits(month, 2)) => sure(year, month, 1),
            (Month(month), b' ' | b'-' | b'/' | b'.', Digits(year, 4))
            | (Digits(month, 2), b'-' | b'/', Digits(year @ 1900..2100, 4)) => sure(year, month, 1),
            _ => None,
        };
        return Some(WrittenDate { reading: reading?, short_years });
    };
    let reading = match (first, second, third) {
        _ if (separator == 0) != (second_separator == 0) => None,
        (Digits(day, 1 | 2), Month(month), Digits(year, length @ (2 | 4)))
        | (Month(month), Digits(day, 1 | 2), Digits(year, length @ (2 | 4))) => {
            short_years = (length == 2).then_some([year; 3]);
            sure(if length == 2 { full(year) } else { year }, month, day)
        }
        (Digits(year, 4), Month(month), Digits(day, 1 | 2)) => sure(year, month, day),
        _ if separator != second_separator || b" \0".contains(&separator) => None,
        (Digits(year, 4), Digits(month, 1 | 2), Digits(day, 1 | 2)) => sure(year, month, day),
        (Digits(one, 1 | 2), Digits(two, 1 | 2), Digits(year, 4)) => {
            either([at(year, two, one), at(year, one, two), None])
        }
        // With points and short parts, it is more likely a version: 1.2.10.
        (Digits(one, length @ (1 | 2)), Digits(two, other @ (1 | 2)), Digits(three, 2))
            if separator != b'.' || length + other == 4 =>
        {
            short_years = Some([three, three, one]);
            let year_first = at(full(one), two, three).filter(|_| length + other == 4);
            either([at(full(three), two, one), at(full(three), one, two), year_first])
        }
        _ => None,
    };
    Some(WrittenDate { reading: reading?, short_years })
}

struct Scanner<'t>(&'t [u8]);

impl<'t> Scanner<'t> {
    fn take_while(&mut self, test: impl Fn(&u8) -> bool) -> &'t [u8] {
        let taken;
        (taken, self.0) =
            self.0.split_at(self.0.iter().position(|byte| !test(byte)).unwrap_or(self.0.len()));
        taken
    }

    fn eat(&mut self, word: &str) -> bool {
        let found = self
            .0
            .get(..word.len())
            .is_some_and(|start| start.eq_ignore_ascii_case(word.as_bytes()));
        self.0 = &self.0[if found { word.len() } else { 0 }..];
        found
    }

    fn digits(&mut self) -> Option<(i32, usize)> {
        let digits = self.take_while(u8::is_ascii_digit);
        let value = || digits.iter().fold(0, |value, digit| value * 10 + i32::from(digit - b'0'));
        (1..=9).contains(&digits.len()).then(|| (value(), digits.len()))
    }

    fn skip_weekday(&mut self) {
        const DAYS: [&str; 7] = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];
        if self.0.first().is_some_and(u8::is_ascii_alphabetic)
            && DAYS.into_iter().any(|day| self.eat(day))
        {
            self.take_while(u8::is_ascii_alphabetic);
            self.take_while(|byte| b", ".contains(byte));
        }
    }

    fn part(&mut self) -> Option<Part> {
        if self.0.first()?.is_ascii_digit() {
            let (value, length) = self.digits()?;
            if matches!(self.0.first(), Some(b'a'..=b'z')) {
                ["st", "nd", "rd", "th"].into_iter().any(|ordinal| self.eat(ordinal));
            }
            return Some(Part::Digits(value, length));
        }
        let word = self.take_while(u8::is_ascii_alphabetic);
        let starts = |month: &&str| {
            month
                .as_bytes()
                .get(..word.len().max(3))
                .is_some_and(|start| start.eq_ignore_ascii_case(word))
        };
        Some(Part::Month(MONTHS.iter().position(starts)? as i32 + 1))
    }

    /// 0 stands for none at all, as in SAS's `01JAN2024`.
    fn separator(&mut self) -> Option<u8> {
        if self.0.first().is_some_and(|byte| !byte.is_ascii()) {
            ["年", "月", "년", "월"].into_iter().find(|mark| self.eat(mark))?;
            self.eat(" ");
            return Some(b'-');
        }
        match self.take_while(|byte| b"-/., ".contains(byte)) {
            [] => Some(0),
            [b',', b' '] => Some(b' '),
            &[first] | &[first, b' '] if first != b',' => Some(first),
            _ => None,
        }
    }

    /// The milliseconds from midnight UTC that the rest of the text gives; 0 if it is empty.
    fn time(&mut self) -> Option<i64> {
        if self.0.is_empty() {
            return Some(0);
        }
        (self.eat("T") || !self.take_while(|byte| b",: ".contains(byte)).is_empty())
            .then_some(())?;
        let millis = self.clock(24)? - self.offset()? * 60_000;
        self.eat(" UTC");
        self.0.is_empty().then_some(millis)
    }

    /// The milliseconds that a clock shows, with fewer hours than `limit`.
    fn clock(&mut self, limit: i32) -> Option<i64> {
        let (mut hour, _) = self.digits().filter(|&(hour, _)| hour < limit)?;
        let has_minutes = self.eat(":") || self.eat("h");
        let (mut minute, mut second, mut millis) = (0, 0, 0);
        if has_minutes {
            // Alone, 2:1 is a score or a ratio. After a date, it is a time that was not padded.
            let before = self.0.len();
            minute = self.below(60).filter(|_| limit == 24 || before - self.0.len() == 2)?;
        }
        if has_minutes && self.eat(":") {
            second = self.below(61)?;
        }
        if has_minutes && (self.eat(".") || self.eat(",")) {
            let (fraction, length) = self.digits()?;
            millis = i64::from(fraction) * 1000 / 10i64.pow(length as u32);
        }
        // Newer systems put a narrow space before AM and PM.
        let _ = self.eat(" ") || self.eat("\u{202f}");
        let is_afternoon = self.eat("pm") || self.eat("p.m.");
        if is_afternoon || self.eat("am") || self.eat("a.m.") {
            hour = (1..=12).contains(&hour).then_some(hour % 12 + 12 * i32::from(is_afternoon))?;
            self.eat(" ");
        } else if !has_minutes {
            return None;
        }
        Some(((i64::from(hour) * 60 + minute) * 60 + second) * 1000 + millis)
    }

    /// Minutes ahead of UTC.
    fn offset(&mut self) -> Option<i64> {
        let _ = self.eat("Z") || self.eat("UTC") || self.eat("GMT");
        let sign = if self.eat("-") { -1 } else { i64::from(self.eat("+")) };
        if sign == 0 {
            return Some(0);
        }
        Some(
            sign * match self.digits()? {
                (both @ ..2400, 4) => i64::from(both / 100 * 60 + both % 100),
                (hours @ ..24, 1 | 2) => {
                    i64::from(hours) * 60 + if self.eat(":") { self.below(60)? } else { 0 }
                }
                _ => return None,
            },
        )
    }

    fn below(&mut self, limit: i32) -> Option<i64> {
        self.digits()
            .filter(|&(value, length)| value < limit && length <= 2)
            .map(|(value, _)| value.into())
    }
}
