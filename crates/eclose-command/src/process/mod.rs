//! A running program with pipes that never block, and that ends with all that it started.
//!
//! Each system gives a `Process` with the same methods. Dropping one kills it.

#[cfg(unix)]
mod blocked;
mod shell;
#[cfg(not(unix))]
mod threaded;
#[cfg(unix)]
mod unix;

pub(crate) use shell::shell;
#[cfg(not(unix))]
pub(crate) use threaded::{Process, was_killed};
#[cfg(unix)]
pub(crate) use unix::{Process, was_killed};
