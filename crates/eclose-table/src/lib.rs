//! Reads CSV, ARFF, KEEL and xlsx files as people save them into typed columns.

mod column;
mod dataset;
mod date;
mod error;
mod labels;
mod names;
mod options;
mod summary;
mod table;

pub use column::{Categories, Column, Kind, MISSING, SetAside, Values};
pub use dataset::Dataset;
pub use date::{format_date, parse_date};
pub use error::{Error, Result, counted, excerpt};
pub use names::{find_column, same_name};
pub use options::{DateOrder, DecimalMark, ReadOptions, Separator};
pub use summary::{ColumnSummary, Summary};
pub use table::Table;
