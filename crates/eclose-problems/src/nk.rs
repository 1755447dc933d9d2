//! Kauffman's NK landscapes: overlapping tables of random values.

use std::path::PathBuf;

use eclose_core::{Bits, Error, check_range, derive_seed, seeded};
use rand::RngExt;
use rand::seq::index;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::additive::{Additive, MAX_ENTRIES, MAX_ORDER, shuffled_positions};
use crate::instance::check_file_is_alone;
use crate::{Problem, adf};

/// Overlapping tables of k + 1 bits, with random values from 0 to 65,535. Maximised.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Params {
    /// The length of the string.
    pub bits: usize,
    /// The other bits in each bit's table.
    pub k: usize,
    /// Whether they are its successors in a hidden order, so that the optimum is known, or are
    /// drawn at random.
    pub adjacent: bool,
    /// Which instance to generate.
    pub seed: u64,
    /// An instance in the format of `adf`, in place of a generated one.
    pub file: Option<PathBuf>,
}

impl Default for Params {
    fn default() -> Self {
        Self { bits: 100, k: 4, adjacent: true, seed: 1, file: None }
    }
}

impl Params {
    /// Makes the problem.
    pub fn build(mut self) -> Result<Problem, Error> {
        if let Some(path) = self.file.take() {
            check_file_is_alone(self == Self::default())?;
            return adf::read(&path);
        }
        let Self { bits, k, adjacent, .. } = self;
        let space = Bits::new(bits)?;
        let largest_table = ((MAX_ENTRIES / bits).ilog2() as usize).min(MAX_ORDER).min(bits);
        check_range("k", k, 0..=largest_table - 1)?;

        let mut rng = seeded(derive_seed(self.seed, "nk"));
        let positions = shuffled_positions(bits, &mut rng);
        let mut function = Additive::default();
        // The best sum of the tables so far, for each setting of the last k bits.
        let mut best = vec![0.0_f64; 1 << k];
        for first in 0..if adjacent { bits - k } else { bits } {
            let entries: Vec<f64> = (0..2 << k).map(|_| rng.random::<u16>().into()).collect();
            if adjacent {
                function.push(&positions[first..=first + k], &entries);
                let extended = |index: usize| best[index >> 1] + entries[index];
                best =
                    (0..1 << k).map(|last| extended(last).max(extended(last | 1 << k))).collect();
            } else {
                let offsets = index::sample(&mut rng, bits - 1, k).into_iter().map(|i| i + 1);
                let variables = offsets.chain([0]).map(|offset| positions[(first + offset) % bits]);
                function.push(&variables.collect::<Vec<_>>(), &entries);
            }
        }
        function.optimum = best.into_iter().reduce(f64::max).filter(|_| adjacent);
        Ok(Problem::on_bits(space, function))
    }
}
