//! A model in other forms: SQL and JSON for programs, and a page for people.

mod html;
mod json;
mod sql;

pub use sql::{Dialect, SqlColumns, SqlOptions, SqlSelect};
