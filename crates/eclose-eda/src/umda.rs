//! The univariate marginal distribution algorithm: each generation is sampled from the bit
//! frequencies of the last one's best points. It is [PBIL](crate::pbil) with a learning rate of 1.
//!
//! Mühlenbein and Paaß, *From Recombination of Genes to the Estimation of Distributions I*, PPSN IV,
//! 1996. By default, frequencies keep a margin of 1/bits from 0 and 1, so that no bit is lost.

use eclose_core::{Algorithm, Bits, Error, Stage};
use serde::{Deserialize, Serialize};

use crate::pbil;

/// The univariate marginal distribution algorithm: it samples the best points' bit frequencies.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Params {
    /// The points of a generation.
    pub population: usize,
    /// The share of them that is learnt from. The best point always is.
    pub selection: f64,
    /// Whether probabilities stay 1/bits away from 0 and 1. Without it, the search converges.
    pub margin: bool,
}

impl Default for Params {
    fn default() -> Self {
        Self { population: 200, selection: 0.5, margin: true }
    }
}

impl Algorithm<Bits> for Params {
    fn build(&self, space: &Bits) -> Result<Box<dyn Stage<Bits>>, Error> {
        let Self { population, selection, margin } = *self;
        pbil::Params { population, selection, learning_rate: 1.0, margin }.build(space)
    }
}
