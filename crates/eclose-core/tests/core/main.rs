//! The core through its public interface.

mod evaluator;
mod files;
mod journal;
mod variables;
