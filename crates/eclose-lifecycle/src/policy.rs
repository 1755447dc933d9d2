//! The settings of a controller.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Who moves between the stages of a life cycle.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Policy {
    /// All start in the first stage. Each moves on when its own best has stalled.
    Individual,
    /// All start in the first stage. They move on together when the best of all has stalled.
    Relay,
    /// The stages run side by side from the start, and share their best point. Nobody moves.
    Teamwork,
    /// One stage works at a time, with a share of the evaluations that follows its recent gains.
    Portfolio,
}

/// How long an individual may go without improving before it leaves a stage.
///
/// Whatever the patience, all members leave a stage that has [converged](eclose_core::Stop::Converged).
/// [`Policy::Portfolio`] has no use for patience.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Patience {
    /// It leaves after more than this many steps of the stage.
    Iterations(u64),
    /// It leaves after the stage has spent more than this many evaluations.
    Evaluations(u64),
    /// It stays until the stage converges.
    Endless,
}
