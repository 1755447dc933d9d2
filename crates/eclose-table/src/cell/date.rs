//! Dates as seconds since 1970: read as people write them, and printed in ISO 8601.

use std::fmt::Write;

use jiff::SignedDuration;
use jiff::civil::{Date, DateTime, Time, date};

use super::convention::{ANY, Reading};

const EPOCH: DateTime = date(1970, 1, 1).at(0, 0, 0, 0);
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
    let moment = EPOCH.saturating_add(SignedDuration::from_millis((seconds * 1e3).round() as i64));
    let written = match moment.time() == Time::midnight() {
        true => write!(out, "{}", moment.date()),
        false => write!(out, "{} {}", moment.date(), moment.time()),
    };
    written.expect("writing to a string cannot fail");
}

/// The seconds since 1970 of a date that can be read in only one way, such as [`format_date`]'s.
/// A time with an offset is converted to UTC.
pub fn parse_date(text: &str) -> Option<f64> {
    match read_date(text.trim())? {
        Reading::Sure(seconds, _) => Some(seconds),
        Reading::Ambiguous(_) => None,
    }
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

pub(super) fn read_date(text: &str) -> Option<Reading> {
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
    // As POSIX has it: 69 to 99 are in the last century.
    let full = |year: i32| year + if year < 69 { 2000 } else { 1900 };

    let Some((second_separator, third)) = third else {
        return match (first, separator, second) {
            (Digits(year @ 1500..2200, 4), b'-' | b'/', Digits(month, 2)) => sure(year, month, 1),
            (Month(month), b' ' | b'-' | b'/' | b'.', Digits(year, 4))
            | (Digits(month, 2), b'-' | b'/', Digits(year @ 1900..2100, 4)) => sure(year, month, 1),
            _ => None,
        };
    };
    match (first, second, third) {
        _ if (separator == 0) != (second_separator == 0) => None,
        (Digits(day, 1 | 2), Month(month), Digits(year, length @ (2 | 4)))
        | (Month(month), Digits(day, 1 | 2), Digits(year, length @ (2 | 4))) => {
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
            let year_first = at(full(one), two, three).filter(|_| length + other == 4);
            either([at(full(three), two, one), at(full(three), one, two), year_first])
        }
        _ => None,
    }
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
        let mut hour = self.below(24)?;
        let minute = self.eat(":").then(|| self.below(60))??;
        let second = if self.eat(":") { self.below(61)? } else { 0 };
        let mut millis = 0;
        if self.eat(".") || self.eat(",") {
            let (fraction, length) = self.digits()?;
            millis = i64::from(fraction) * 1000 / 10i64.pow(length as u32);
        }
        self.eat(" ");
        let is_afternoon = self.eat("pm");
        if is_afternoon || self.eat("am") {
            hour = (1..=12).contains(&hour).then_some(hour % 12 + 12 * i64::from(is_afternoon))?;
            self.eat(" ");
        }
        let minutes = hour * 60 + minute - self.offset()?;
        self.eat(" UTC");
        self.0.is_empty().then_some((minutes * 60 + second) * 1000 + millis)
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
