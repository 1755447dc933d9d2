//! The `eclose` command, as users run it.

mod optimize;
mod rules;
