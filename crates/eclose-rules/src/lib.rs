//! Learns, validates and exports readable classification rules.

mod confusion;
mod error;
mod feature;
mod file;
mod fit;
mod folds;
mod learn;
mod model;
mod rule;
mod text;
mod threshold;
mod tidy;
mod training;
mod validation;

pub use confusion::Confusion;
pub use eclose_table::{Column, MISSING, ReadOptions, Table};
pub use error::Error;
pub use feature::{Feature, Kind, Values};
pub use fit::{FitOptions, cross_validate};
pub use folds::Folds;
pub use learn::{Learner, Learnt, SearchRecord};
pub use model::{Evidence, Model};
pub use rule::{Condition, Limits, Rule, RuleList, Test};
pub use training::TrainingSet;
pub use validation::{Baseline, FoldResult, Validation, cross_validate_with};
