//! What every eclose optimiser shares: search spaces, objectives, the evaluator and the run loop.
//!
//! A [`Run`] holds a [`Space`] and the limits of a search. It takes an [`Algorithm`] and a
//! closure, and returns a [`Report`]:
//!
//! ```
//! use eclose_core::{Reals, Run, random};
//!
//! let report = Run::new(Reals::cube(2, -5.0, 5.0)?)
//!     .budget(5_000)
//!     .minimize(&random::Params::default(), |x| (x[0] - 1.0).powi(2) + x[1].powi(2))?;
//! assert!(report.best_value < 0.1);
//! assert_eq!(report.evaluations, 5_000);
//! # Ok::<(), eclose_core::Error>(())
//! ```
//!
//! The algorithms are in `eclose-eda` (bit strings), `eclose-swarm` (real vectors) and
//! `eclose-lifecycle` (cycles of both). To write one, implement [`Search`], and then either
//! [`Stage`], if it moves a population, or [`Model`], if it does not.

mod ask_tell;
mod bits;
mod cache;
mod catalogue;
mod cost;
mod error;
mod evaluator;
mod files;
mod findings;
#[doc(hidden)]
pub mod frame;
mod journal;
mod json;
mod lanes;
mod ledger;
#[doc(hidden)]
pub mod matrix;
mod model;
mod objective;
mod outcome;
mod parallel;
mod population;
pub mod random;
mod reals;
mod report;
mod run;
mod search;
mod seed;
pub mod simd;
mod space;
mod spec;
mod stop;
mod variables;

pub use ask_tell::{AskTell, Trial};
pub use bits::{BitString, Bits};
pub use catalogue::{Catalogue, Description, ParameterDescription};
pub use cost::{Cost, Direction};
pub use error::{Error, check_range, suggest};
pub use evaluator::Evaluator;
pub use files::{stream_atomically, write_atomically};
pub use findings::{Findings, Move, StageLog};
pub use journal::Journal;
pub use json::JsonSpace;
pub use lanes::{LANES, Lanes};
pub use model::{Model, ModelStage};
pub use objective::{Closure, Objective, Sink};
pub use outcome::Outcome;
pub use parallel::Parallel;
pub use population::{Individual, Population, Rows, check_population};
pub use reals::{Kind, Reals};
pub use report::{Improvement, Progress, Report};
pub use run::Run;
pub use search::{Algorithm, Search, Stage, populate};
pub use seed::{DEFAULT_SEED, Rng, derive_seed, seeded};
pub use space::Space;
pub use spec::Spec;
pub use stop::Stop;
pub use variables::{Values, Variable, Variables};

/// What a user of an optimiser needs. Each optimiser crate re-exports it.
pub mod prelude {
    pub use crate::{
        Algorithm, BitString, Bits, Direction, Error, Outcome, Parallel, Reals, Report, Run, Stop,
        Variable, Variables,
    };
}
