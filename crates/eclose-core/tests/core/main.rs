//! The core through its public interface.

mod evaluator;
mod files;
mod history;
mod journal;
mod variables;
