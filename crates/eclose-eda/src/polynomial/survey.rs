//! A first look at an objective: a few random pairs and triples of flips tell whether a sparse
//! polynomial can fit it, and how much of a difference is only rounding.

use eclose_core::{Bits, Evaluator, Rng, Space, Stop};
use rand::seq::index;

use super::probe::Prober;

const TRIPLES: usize = 8;

/// An interaction this much smaller than the flips' smaller effects is taken for rounding.
const ROUNDING: f64 = 1e-4;

/// How the bits of an objective interact, from the easiest to model to the hardest.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Texture {
    /// Most pairs do not.
    #[default]
    Sparse,
    /// Nearly all pairs do, but no triples.
    Quadratic,
    /// Most triples do, less than pairs: a curved function of a sum, say.
    Curved,
    /// Most triples do, as much as pairs: noise, or something like it.
    Rough,
}

/// What is known of one output besides its terms. Learning adds to it.
#[derive(Clone, Copy, Default)]
pub(super) struct Survey {
    pub(super) texture: Texture,
    /// The size of the rounding errors in the output.
    pub(super) rounding: f64,
    /// The largest interaction that is put down to rounding.
    pub(super) negligible: f64,
    /// The large, entangled terms that came to light late.
    pub(super) stragglers: usize,
}

/// Surveys each output, whose values at the base point are `base`.
pub(super) fn survey(
    prober: &mut Prober,
    base: &[f64],
    evaluator: &mut Evaluator<'_, Bits>,
    rng: &mut Rng,
) -> Result<Vec<Survey>, Stop> {
    let bits = evaluator.space().dimension();
    if bits < 3 {
        return Ok(vec![Survey::default(); base.len()]);
    }
    let triples: Vec<_> = (0..TRIPLES).map(|_| index::sample(rng, bits, 3)).collect();
    let mut differences = |subsets: usize| {
        // Subset s of a triple holds its i-th bit if bit i of s is set.
        let lists = triples.iter().flat_map(|triple| {
            (1..subsets).map(|subset| {
                let members = (0..3).filter(|i| subset >> i & 1 == 1);
                members.map(|i| triple.index(i) as u32).collect::<Vec<_>>()
            })
        });
        let values = prober.measure_lists(lists, evaluator)?;
        let of_output = |(output, &base)| {
            let values: Vec<f64> =
                values.iter().copied().skip(output).step_by(prober.outputs()).collect();
            Differences::new(base, &values, subsets)
        };
        Ok(base.iter().enumerate().map(of_output).collect::<Vec<_>>())
    };
    // One pair of each triple is enough to see that most objectives are sparse.
    let mut outputs = differences(4)?;
    if outputs.iter().any(|output| output.significant(2) >= 0.375) {
        outputs = differences(8)?;
    }
    Ok(outputs.iter().map(Differences::judge).collect())
}

/// The sizes of the first, second and third differences, each in rising order.
struct Differences([Vec<f64>; 3]);

impl Differences {
    fn new(base: f64, values: &[f64], subsets: usize) -> Self {
        let mut by_order = [const { Vec::new() }; 3];
        for values in values.chunks_exact(subsets - 1) {
            let mut table = [&[base], values].concat();
            for bit in [1, 2, 4] {
                (0..subsets).filter(|s| s & bit != 0).for_each(|s| table[s] -= table[s ^ bit]);
            }
            for (subset, difference) in table.iter().enumerate().skip(1) {
                if difference.is_finite() {
                    by_order[subset.count_ones() as usize - 1].push(difference.abs());
                }
            }
        }
        by_order.iter_mut().for_each(|sizes| sizes.sort_by(f64::total_cmp));
        Self(by_order)
    }

    fn median(sizes: &[f64]) -> f64 {
        sizes.get(sizes.len() / 2).copied().unwrap_or(0.0)
    }

    fn negligible(&self) -> f64 {
        let effects = &self.0[0];
        let felt = &effects[effects.partition_point(|&size| size == 0.0)..];
        ROUNDING * Self::median(&felt[..felt.len().div_ceil(2)])
    }

    /// The share of the differences of an order that are more than rounding.
    fn significant(&self, order: usize) -> f64 {
        let sizes = &self.0[order - 1];
        let count = sizes.iter().filter(|&&size| size > self.negligible()).count();
        count as f64 / sizes.len().max(1) as f64
    }

    fn judge(&self) -> Survey {
        let [_, second, third] = &self.0;
        let texture = if self.significant(3) >= 0.5 || self.significant(2) >= 0.8 {
            match Self::median(third) / Self::median(second) {
                _ if self.significant(3) == 0.0 => Texture::Quadratic,
                ratio if ratio < 0.5 => Texture::Curved,
                _ => Texture::Rough,
            }
        } else {
            Texture::Sparse
        };
        let small = second.iter().copied().filter(|&size| size <= self.negligible());
        Survey {
            texture,
            rounding: small.fold(0.0, f64::max),
            negligible: self.negligible(),
            stragglers: 0,
        }
    }
}
