//! The `eclose` command, as users run it.

mod rules;
