//! OneMax: the number of ones.

use eclose_core::simd::level;
use eclose_core::{Bits, Error};
use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Function, Problem};

/// The number of ones. Maximised.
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
        f64::from(dispatch!(level(), simd => count_ones(simd, words)))
    }

    fn optimum(&self) -> Option<f64> {
        Some(self.bits as f64)
    }
}

#[simd]
fn count_ones<S: Simd>(_: S, words: &[u64]) -> u32 {
    words.iter().map(|word| word.count_ones()).sum()
}
