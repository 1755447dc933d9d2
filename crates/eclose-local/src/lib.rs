//! Derivative-free descents on real vectors in a box.
//!
//! Each algorithm is a module with a `Params` struct, which a [`Run`] takes:
//!
//! ```
//! use eclose_local::{Reals, Run, quasi_newton};
//!
//! // The point nearest to the origin at which x + y is at least 2.
//! let report = Run::new(Reals::cube(2, -5.0, 5.0)?)
//!     .budget(100)
//!     .minimize(&quasi_newton::Params::default(), |x| {
//!         (x[0] * x[0] + x[1] * x[1], [2.0 - x[0] - x[1]])
//!     })?;
//! assert!(report.is_feasible() && report.best_value < 2.0 + 1e-6);
//! # Ok::<(), eclose_local::Error>(())
//! ```

pub mod coordinate;
mod merit;
mod point;
mod quadratic_program;
pub mod quasi_newton;
mod restart;
pub mod trust_region;

pub use eclose_core::prelude::*;
