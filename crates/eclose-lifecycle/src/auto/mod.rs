//! The default algorithm: for each genome, the best life cycle that we know.

mod bits;
mod reals;
mod shares;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::reals::RealCycle;

/// The default algorithm. It has nothing to tune, and it never reads the budget, so any prefix of
/// a run is a good run.
#[derive(Debug, Clone, Copy, Default)]
pub struct Auto;

/// The default: a life cycle that has nothing to tune.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct NoParams {}
