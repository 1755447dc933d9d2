//! The `eclose` command, as users run it.

mod experiment;
mod optimize;
mod readme;
mod rules;
