//! The core through its public interface.

mod evaluator;
mod files;
