//! Comparisons of optimisers or rule learners, from one TOML file.
//!
//! ```
//! use eclose_experiment::Experiment;
//! use eclose_experiment::statistics::rank_sum;
//!
//! let config = r#"
//!     runs = 10
//!     budget = 2_000
//!     problem = [{ name = "sphere", dimension = 5 }]
//!     algorithm = [{ name = "random" }, { name = "pso", population = [10, 20] }]
//! "#;
//! let cells = Experiment::parse(config, "sphere.toml")?.run(|| ());
//! assert_eq!(cells[2].algorithm.label, "pso:population=20");
//! assert!(rank_sum(&cells[0].values("best_value"), &cells[2].values("best_value")).p_value < 0.001);
//! # Ok::<(), eclose_experiment::Error>(())
//! ```
#![allow(dead_code, unused_imports)]

mod config;
mod error;
mod experiment;
pub mod panels;
mod plan;
mod record;
mod setting;
pub mod statistics;
mod task;

pub use error::Error;
pub use experiment::{Cell, Experiment};
pub use plan::{Entry, Facts, Limits, Plan, Problem};
pub use record::{Details, Measures, Record};
