//! A model in other forms: SQL and JSON for programs, and a page for people.

#[cfg(feature = "html")]
mod html;
mod json;
mod sql;

#[cfg(feature = "html")]
pub use html::Background;
pub use sql::{Dialect, SqlColumns, SqlOptions, SqlSelect};
