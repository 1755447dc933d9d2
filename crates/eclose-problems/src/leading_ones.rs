//! LeadingOnes: the number of ones before the first zero.

use eclose_core::{Bits, Error};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Function, Problem};

/// The number of ones before the first zero. Maximised.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Params {
    /// The length of the string.
    pub bits: usize,
}

impl Default for Params {
    fn default() -> Self {
        Self { bits: 100 }
    }
}

impl Params {
    /// Makes the problem.
    pub fn build(self) -> Result<Problem, Error> {
        Ok(Problem::on_bits(Bits::new(self.bits)?, self))
    }
}

impl Function<Bits> for Params {
    fn value(&self, words: &[u64]) -> f64 {
        let full = words.iter().take_while(|&&word| word == u64::MAX).count();
        (64 * full) as f64 + f64::from(words.get(full).map_or(0, |word| word.trailing_ones()))
    }

    fn optimum(&self) -> Option<f64> {
        Some(self.bits as f64)
    }
}
