//! A first look at an objective: a few random pairs and triples of flips tell whether a sparse
//! polynomial can fit it, and how much of a difference is only rounding.

use eclose_core::{Bits, Evaluator, Rng, Space, Stop};
use rand::seq::index;

use super::probe::Prober;
use super::scale::Scale;

const TRIPLES: usize = 8;

/// An interaction this much smaller than the flips' smaller effects is taken for rounding.
const ROUNDING: f64 = 1e-4;

/// Where most pairs have such errors, as with values that were printed to six digits, they may be
/// as large as this share, divided by the number of bits.
const COARSE_ROUNDING: f64 = 0.25;

/// Another scale is taken if it shrinks the interactions by this factor.
const STRAIGHTER: f64 = 0.01;

/// How the bits of an objective interact, from the easiest to model to the hardest.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Texture {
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
    rounding: f64,
    /// The largest interaction that may be put down to rounding.
    negligible: f64,
    /// The interactions of that size that have been seen.
    slight: usize,
    /// Whether the survey saw more rounding than double precision has.
    is_rounded: bool,
}

impl Survey {
    /// Whether an error at a few flips is only rounding, which then counts as that large. Among
    /// many `terms` some are slight by chance, but rounding makes slight ones common.
    pub(super) fn takes_for_rounding(&mut self, error: f64, terms: usize) -> bool {
        let is_slight = error.abs() <= self.negligible;
        self.slight += usize::from(is_slight);
        let is_rounding = is_slight && (self.is_rounded || 8 * self.slight > terms + 8);
        if is_rounding {
            self.rounding = error.abs();
        }
        is_rounding
    }

    /// The largest error at `size` flips that rounding can explain, as each coefficient has its
    /// own, in an output whose values reach `magnitude`.
    pub(super) fn tolerance(&self, size: usize, magnitude: f64) -> f64 {
        let pairs = if self.texture == Texture::Quadratic { size * size / 4 } else { 0 };
        4.0 * self.rounding.max(1e-15 * magnitude) * (size + pairs + 2) as f64
    }
}

/// Surveys each output, whose values at the base point are `base`. If the value is simpler on
/// another scale, it puts the prober and `base` on that scale.
pub(super) fn survey(
    prober: &mut Prober,
    base: &mut [f64],
    evaluator: &mut Evaluator<'_, Bits>,
    rng: &mut Rng,
) -> Result<Vec<Survey>, Stop> {
    let (bits, outputs) = (evaluator.space().dimension(), base.len());
    if bits < 3 {
        return Ok(vec![Survey::default(); outputs]);
    }
    let triples: Vec<_> = (0..TRIPLES).map(|_| index::sample(rng, bits, 3)).collect();
    let mut measure = |subsets: usize| {
        // Subset s of a triple holds its i-th bit if bit i of s is set.
        let lists = triples.iter().flat_map(|triple| {
            (1..subsets).map(|subset| {
                let members = (0..3).filter(|i| subset >> i & 1 == 1);
                members.map(|i| triple.index(i) as u32).collect::<Vec<_>>()
            })
        });
        prober.measure_lists(lists, evaluator)
    };
    let differences = |values: &[f64], output: usize, scale: Scale| {
        let values: Vec<f64> =
            values[output..].iter().step_by(outputs).map(|&v| scale.of(v)).collect();
        Differences::new(scale.of(base[output]), &values, bits)
    };
    // One pair of each triple is enough to see that most objectives are sparse.
    let mut values = measure(4)?;
    if (0..outputs).any(|output| differences(&values, output, Scale::Plain).significant(2) >= 0.375)
    {
        values = measure(8)?;
    }
    let mut all: Vec<_> =
        (0..outputs).map(|output| differences(&values, output, Scale::Plain)).collect();
    let mut scales = Scale::CURVED.into_iter().map(|scale| (scale, differences(&values, 0, scale)));
    if let Some((scale, straight)) = scales.find(|(_, on)| on.bend() < STRAIGHTER * all[0].bend()) {
        all[0] = straight;
        base[0] = scale.of(base[0]);
        prober.rescale(scale);
    }
    Ok(all.iter().map(Differences::judge).collect())
}

struct Differences {
    /// The sizes of the first, second and third differences, each in rising order.
    sizes: [Vec<f64>; 3],
    /// The largest that is put down to rounding.
    negligible: f64,
}

impl Differences {
    fn new(base: f64, values: &[f64], bits: usize) -> Self {
        let subsets = values.len() / TRIPLES + 1;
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
        let [first, second, _] = &by_order;
        let felt = &first[first.partition_point(|&size| size == 0.0)..];
        let small_effect = Self::median(&felt[..felt.len().div_ceil(2)]);
        let fine = ROUNDING * small_effect;
        let coarse = fine.max(COARSE_ROUNDING / bits.max(50) as f64 * small_effect);
        let slight = second.iter().filter(|&&size| fine < size && size <= coarse).count();
        let negligible = if 4 * slight >= second.len() { coarse } else { fine };
        Self { sizes: by_order, negligible }
    }

    fn median(sizes: &[f64]) -> f64 {
        sizes.get(sizes.len() / 2).copied().unwrap_or(0.0)
    }

    /// The interactions of the highest order that was measured, beside the flips' own effects.
    fn bend(&self) -> f64 {
        let [first, second, third] = &self.sizes;
        let highest = if third.is_empty() { second } else { third };
        let upper = highest.get(highest.len() * 5 / 8).unwrap_or(&f64::NAN);
        // Below this, one scale beats another only by the luck of rounding.
        upper / Self::median(first) + 1e-10
    }

    /// The share of the differences of an order that are more than rounding.
    fn significant(&self, order: usize) -> f64 {
        let sizes = &self.sizes[order - 1];
        let count = sizes.iter().filter(|&&size| size > self.negligible).count();
        count as f64 / sizes.len().max(1) as f64
    }

    fn judge(&self) -> Survey {
        let [_, second, third] = &self.sizes;
        let texture = if self.significant(3) >= 0.5 || self.significant(2) >= 0.8 {
            match Self::median(third) / Self::median(second) {
                _ if self.significant(3) == 0.0 => Texture::Quadratic,
                ratio if ratio < 0.5 => Texture::Curved,
                _ => Texture::Rough,
            }
        } else {
            Texture::Sparse
        };
        let negligible = self.negligible;
        let rounding =
            second.iter().copied().filter(|&size| size <= negligible).fold(0.0, f64::max);
        Survey {
            texture,
            rounding,
            negligible,
            slight: 0,
            is_rounded: rounding > 1e-4 * negligible,
        }
    }
}
