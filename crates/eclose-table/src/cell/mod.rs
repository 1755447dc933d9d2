//! What the text of one cell means. Training and prediction both read cells through here.

mod century;
mod convention;
mod date;
mod example;
mod missing;
mod number;
mod tally;
mod unit;
mod value;

pub(crate) use century::Years;
pub(crate) use convention::{Context, PointHint, Reading};
pub use date::{USUAL_FIRST_YEAR, format_date, format_time, parse_date, parse_time};
pub(crate) use date::{seconds_since_epoch, write_date, write_short_date};
pub(crate) use example::Example;
pub use missing::MISSING_TEXTS;
pub(crate) use missing::{Markers, is_placeholder};
pub(crate) use number::{parse_censored, parse_number, unguarded};
pub(crate) use tally::Tally;
pub use unit::check_unit;
pub(crate) use value::{is_value, parse_as, truth_value};
