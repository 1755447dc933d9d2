//! Hierarchical if-and-only-if, of Watson, Hornby and Pollack (PPSN V, 1998).

use eclose_core::{Bits, Error};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Function, Problem};

/// Hierarchical if-and-only-if: every aligned block of 2^j equal bits scores 2^j. Maximised.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Params {
    /// The length of the string, a power of two.
    pub bits: usize,
}

impl Default for Params {
    fn default() -> Self {
        Self { bits: 128 }
    }
}

impl Params {
    /// Makes the problem.
    pub fn build(self) -> Result<Problem, Error> {
        let space = Bits::new(self.bits)?;
        if !self.bits.is_power_of_two() {
            let (next, bits) = (self.bits.next_power_of_two(), self.bits);
            let problem = format!("must be a power of two, such as {next}, not {bits}");
            return Err(Error::parameter("bits", problem));
        }
        Ok(Problem::on_bits(space, self))
    }
}

/// The score of a block of whole words, and the bit that fills it, if one does.
fn score(words: &[u64], bits: usize) -> (u64, Option<u64>) {
    if let &[word] = words {
        // A mark at the first bit of each block that is all equal.
        let (mut equal, mut size, mut sum) = (u64::MAX >> (64 - bits), 1, bits as u64);
        while size < bits {
            let starts = u64::MAX / (u64::MAX >> (64 - 2 * size));
            equal &= equal >> size & !(word ^ word >> size) & starts;
            size *= 2;
            sum += u64::from(equal.count_ones()) * size as u64;
        }
        return (sum, (equal != 0).then_some(word & 1));
    }
    let (left, right) = words.split_at(words.len() / 2);
    let (left, right) = (score(left, bits / 2), score(right, bits / 2));
    let filler = left.1.filter(|_| left.1 == right.1);
    (left.0 + right.0 + filler.map_or(0, |_| bits as u64), filler)
}

impl Function<Bits> for Params {
    fn value(&self, words: &[u64]) -> f64 {
        score(words, self.bits).0 as f64
    }

    fn optimum(&self) -> Option<f64> {
        Some(self.bits as f64 * f64::from(self.bits.ilog2() + 1))
    }
}
