//! The memetic algorithm: the [`ga`], whose best member takes some steps of
//! [`tabu`] search in each generation. It refines a point much further than the GA,
//! at five times the evaluations a generation.
//!
//! Table 1 of Jaganathan and Thangavel. They do not give the effort of the local search, so its
//! defaults are ours.

use eclose_core::{Algorithm, Error, Reals, Stage};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::ga::{self, Ga};
use crate::tabu::{self, Walk};

/// A genetic algorithm whose best member is refined by tabu search.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Params {
    /// The number of members.
    pub population: usize,
    /// The probability that a pair of parents is blended.
    pub crossover: f64,
    /// The probability that a coordinate mutates.
    pub mutation: f64,
    /// The generations over which mutations shrink, before they start again.
    pub horizon: u64,
    /// How fast mutations shrink.
    pub decay: f64,
    /// The steps of tabu search in a generation.
    pub steps: u32,
    /// The neighbours that are tried in a step.
    pub neighbours: usize,
    /// The steps for which a changed coordinate is tabu.
    pub tenure: u32,
}

impl Default for Params {
    fn default() -> Self {
        let ga::Params { population, crossover, mutation, horizon, decay } = ga::Params::default();
        let tabu::Params { steps, neighbours, tenure, .. } = tabu::Params::default();
        Self { population, crossover, mutation, horizon, decay, steps, neighbours, tenure }
    }
}

impl Algorithm<Reals> for Params {
    fn build(&self, space: &Reals) -> Result<Box<dyn Stage<Reals>>, Error> {
        let Self { population, crossover, mutation, horizon, decay, steps, neighbours, tenure } =
            *self;
        let walk = Walk::new(tabu::Params { steps, neighbours, tenure, horizon, decay }, space)?;
        let ga = ga::Params { population, crossover, mutation, horizon, decay };
        Ok(Box::new(Ga::new(ga, Some(walk), space)?))
    }
}
