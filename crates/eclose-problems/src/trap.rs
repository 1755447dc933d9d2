//! The deceptive trap of Ackley (1987), as in equations 1 and 2 of the GAGA paper.

use eclose_core::simd::level;
use eclose_core::{Bits, Error, check_range, derive_seed, seeded};
use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::additive::shuffled_positions;
use crate::{Function, Problem};

/// Blocks of k bits that reward zeros, although all ones is best. Maximised.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Params {
    /// The length of the string, a multiple of k.
    pub bits: usize,
    /// The bits in a block.
    pub k: usize,
    /// The value of a block of ones; k by default.
    pub f_high: Option<f64>,
    /// The value of a block of zeros; k - 1 by default.
    pub f_low: Option<f64>,
    /// Whether the bits of a block are scattered over the string.
    pub shuffle: bool,
    /// Which shuffle to use.
    pub seed: u64,
}

impl Default for Params {
    fn default() -> Self {
        Self { bits: 30, k: 3, f_high: None, f_low: None, shuffle: false, seed: 1 }
    }
}

impl Params {
    /// Makes the problem.
    pub fn build(self) -> Result<Problem, Error> {
        let Self { bits, k, .. } = self;
        let space = Bits::new(bits)?;
        check_range("k", k, 2..=64)?;
        if !bits.is_multiple_of(k) {
            return Err(Error::parameter(
                "bits",
                format!("must be a multiple of k = {k}, not {bits}"),
            ));
        }
        let (high, low) = (self.f_high.unwrap_or(k as f64), self.f_low.unwrap_or(k as f64 - 1.0));
        check_range("f_low", low, 0.0..=1e15)?;
        check_range("f_high", high, 0.0..=1e15)?;
        if high <= low {
            return Err(Error::parameter(
                "f_high",
                format!("must be above f_low = {low}, not {high}"),
            ));
        }
        let slope = (0..k).map(|ones| low - ones as f64 * low / (k - 1) as f64);
        let by_ones = slope.chain([high]).collect();
        let mut rng = seeded(derive_seed(self.seed, "trap"));
        let positions = self.shuffle.then(|| shuffled_positions(bits, &mut rng));
        Ok(Problem::on_bits(space, Trap { blocks: bits / k, k, by_ones, positions }))
    }
}

struct Trap {
    blocks: usize,
    k: usize,
    by_ones: Vec<f64>,
    /// The bits of each block in turn, if they are shuffled.
    positions: Option<Vec<u32>>,
}

impl Trap {
    #[inline(always)]
    fn ones_in_block(&self, words: &[u64], block: usize) -> usize {
        if let Some(positions) = &self.positions {
            let block = positions[block * self.k..][..self.k].iter();
            return block.map(|&bit| usize::from(Bits::get(words, bit as usize))).sum();
        }
        let (word, shift) = (block * self.k / 64, block * self.k % 64);
        let next = words.get(word + 1).copied().unwrap_or(0);
        let window = ((u128::from(next) << 64 | u128::from(words[word])) >> shift) as u64;
        (window << (64 - self.k)).count_ones() as usize
    }
}

/// A kernel only so that it may use the processor's popcount.
#[simd]
fn sum_of_blocks<S: Simd>(_: S, trap: &Trap, words: &[u64]) -> f64 {
    let mut sum = 0.0;
    for block in 0..trap.blocks {
        sum += trap.by_ones[trap.ones_in_block(words, block)];
    }
    sum
}

impl Function<Bits> for Trap {
    fn value(&self, words: &[u64]) -> f64 {
        dispatch!(level(), simd => sum_of_blocks(simd, self, words))
    }

    fn optimum(&self) -> Option<f64> {
        // Summed as a value is, so that a target of the optimum can be met exactly.
        Some(std::iter::repeat_n(self.by_ones[self.k], self.blocks).sum())
    }

    fn measures(&self, words: &[u64]) -> Vec<(&'static str, f64)> {
        let solved = (0..self.blocks).filter(|&block| self.ones_in_block(words, block) == self.k);
        vec![("blocks", solved.count() as f64)]
    }
}
