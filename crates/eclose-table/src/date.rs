//! Dates as seconds since 1970, and their ISO 8601 text.

use jiff::SignedDuration;
use jiff::civil::{DateTime, Time, date};

const EPOCH: DateTime = date(1970, 1, 1).at(0, 0, 0, 0);

/// A date as `2024-03-01`, or `2024-03-01 12:30:00` when it has a time of day, to the millisecond.
pub fn format_date(seconds: f64) -> String {
    let moment = EPOCH.saturating_add(SignedDuration::from_millis((seconds * 1e3).round() as i64));
    if moment.time() == Time::midnight() {
        moment.date().to_string()
    } else {
        format!("{} {}", moment.date(), moment.time())
    }
}

/// The seconds since 1970 of a date that can be read in only one way, such as [`format_date`]'s.
pub fn parse_date(text: &str) -> Option<f64> {
    Some(text.parse::<DateTime>().ok()?.duration_since(EPOCH).as_millis() as f64 / 1e3)
}
