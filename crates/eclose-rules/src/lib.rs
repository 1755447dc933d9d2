//! Learns, validates and exports readable classification rules.

mod error;
mod feature;
mod rule;
mod training;

pub use error::Error;
pub use feature::{Feature, Kind, Values};
pub use rule::{Condition, Limits, MISSING, Rule, RuleList, Test};
pub use training::TrainingSet;
