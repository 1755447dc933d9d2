//! Learns, validates and exports readable classification rules.

mod confusion;
mod error;
mod export;
mod feature;
mod file;
mod fit;
mod folds;
mod learn;
mod matcher;
mod model;
mod predict;
mod rule;
mod terminal;
mod text;
mod threshold;
mod tidy;
mod trade_off;
mod training;
mod validation;

pub use confusion::Confusion;
pub use eclose_table::{Column, MISSING, ReadOptions, Table};
pub use error::Error;
pub use export::SqlColumns;
pub use feature::{Feature, Kind, Values};
pub use fit::{FitOptions, cross_validate};
pub use folds::Folds;
pub use learn::{Learner, Learnt, SearchRecord};
pub use model::{Evidence, Model};
pub use predict::{OutputOptions, Prediction, Scores};
pub use rule::{Condition, Limits, Rule, RuleList, Test};
pub use trade_off::{Step, TradeOff};
pub use training::TrainingSet;
pub use validation::{Baseline, FoldResult, Validation, cross_validate_with};
