//! Screening by finite differences: a few random pairs and triples of flips tell whether a sparse
//! polynomial can fit an output, on which scale, and how much of a difference is only rounding.
//!
//! The second difference f(ab) − f(a) − f(b) + f() is the nonlinearity check of Munetomo and
//! Goldberg (1999): it is 0 unless bits a and b interact. They check every pair, to find the
//! groups. We check a sample, only to see how common interactions are.

use eclose_core::{Bits, Evaluator, Rng, Space, Stop};
use ndarray::ArrayView1;
use rand::seq::index;

use super::box_cox::Power;
use super::probe::Prober;
use super::rounding::Rounding;

/// The triples in the sample, at up to seven evaluations each. Fewer misjudge more objectives.
const TRIPLES: usize = 8;

/// The share of interacting pairs from which whole triples are measured. Below it, three
/// evaluations for each triple are enough.
const SUSPICIOUS_PAIRS: f64 = 0.375;

/// The shares of interacting pairs, and of triples, from which an output is not sparse. Lower
/// ones would turn away short strings, in which small parts overlap by chance.
const DENSE_PAIRS: f64 = 0.8;
const DENSE_TRIPLES: f64 = 0.5;

/// An interaction is tiny up to this share of a small effect of a flip. Single precision passes.
const TINY: f64 = 1e-4;

/// Values that were printed to about six digits have larger errors than [`TINY`] allows, and then
/// many pairs seem to interact slightly. For n bits, a second difference is slight up to
/// `COARSE / n` of a small effect, so that the errors of n flips together stay below one effect.
/// If the share `COARSE_PAIRS` of the pairs is slight, all slight ones are put down to rounding.
/// Short strings count as `COARSE_BITS` long, or real interactions would pass for slight.
const COARSE: f64 = 0.25;
const COARSE_PAIRS: f64 = 0.25;
const COARSE_BITS: usize = 50;

/// Another scale is taken if it shrinks the curvature by this factor, which chance hardly does.
const STRAIGHTER: f64 = 0.01;

/// Curvature is measured at this quantile of the interactions, so that a few real ones do not count.
const CURVATURE_QUANTILE: f64 = 0.625;

/// Below this curvature, one scale beats another only by the luck of rounding.
const LEAST_CURVATURE: f64 = 1e-10;

/// How the bits of an output interact, from the easiest to model to the hardest.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Structure {
    /// Most pairs do not.
    #[default]
    Sparse,
    /// Nearly all pairs do, but no triples.
    Quadratic,
    /// Triples do too, as with noise or a curved function of a sum.
    Dense,
}

/// What the sample shows of one output.
#[derive(Clone, Copy, Default)]
pub(super) struct Survey {
    pub(super) structure: Structure,
    pub(super) rounding: Rounding,
}

/// Surveys each output, and puts the prober on the scale on which the value is simplest.
pub(super) fn survey(
    prober: &mut Prober,
    evaluator: &mut Evaluator<'_, Bits>,
    rng: &mut Rng,
) -> Result<Vec<Survey>, Stop> {
    let bits = evaluator.space().dimension();
    if bits < 3 {
        return Ok(vec![Survey::default(); prober.outputs()]);
    }
    let triples: Vec<Vec<u32>> = (0..TRIPLES)
        .map(|_| index::sample(rng, bits, 3).iter().map(|bit| bit as u32).collect())
        .collect();
    let differences = |values: ArrayView1<'_, f64>, power| Differences::new(values, power, bits);

    let mut sample = prober.measure_sets(&subsets(&triples, 2), evaluator)?;
    let is_suspicious =
        |values| differences(values, Power::IDENTITY).share_interacting(2) >= SUSPICIOUS_PAIRS;
    if sample.columns().into_iter().any(is_suspicious) {
        sample = prober.measure_sets(&subsets(&triples, 3), evaluator)?;
    }
    let mut outputs: Vec<Differences> =
        sample.columns().into_iter().map(|values| differences(values, Power::IDENTITY)).collect();

    // The square of a sum is exact as it is, whereas its root has a kink where the sum is 0.
    let is_quadratic = outputs[0].judge().structure == Structure::Quadratic;
    // A scale on which pairs vanish beats one on which only triples do.
    let straighter = [2, 3].into_iter().filter(|_| !is_quadratic).find_map(|order| {
        let to_beat = STRAIGHTER * outputs[0].curvature(order);
        Power::ladder()
            .filter(|_| to_beat > LEAST_CURVATURE)
            .map(|power| (power, differences(sample.column(0), power).curvature(order)))
            .filter(|&(_, curvature)| curvature < to_beat)
            .min_by(|(_, one), (_, other)| one.total_cmp(other))
    });
    if let Some((power, _)) = straighter {
        prober.set_power(power);
        outputs[0] = differences(sample.column(0), power);
    }
    Ok(outputs.iter().map(Differences::judge).collect())
}

/// For each triple, all subsets of its first `members` bits. Subset s holds the triple's i-th bit
/// if bit i of s is set.
fn subsets(triples: &[Vec<u32>], members: usize) -> Vec<Vec<u32>> {
    let subset = |triple: &[u32], s: usize| {
        (0..members).filter(|i| s >> i & 1 == 1).map(|i| triple[i]).collect()
    };
    triples.iter().flat_map(|triple| (0..1 << members).map(|s| subset(triple, s))).collect()
}

/// The finite differences of one output in the sample.
struct Differences {
    /// The sizes of the first, second and third differences, each in rising order.
    sizes: [Vec<f64>; 3],
    /// The largest that is put down to rounding.
    tiny: f64,
}

impl Differences {
    /// From the values at [`subsets`] of a string of so many `bits`.
    fn new(values: ArrayView1<'_, f64>, power: Power, bits: usize) -> Self {
        let mut values: Vec<f64> = values.iter().map(|&value| power.apply(value)).collect();
        let subsets = values.len() / TRIPLES;
        let mut sizes = [const { Vec::new() }; 3];
        for table in values.chunks_exact_mut(subsets) {
            // The Möbius transform turns the values into differences.
            for member in [1, 2, 4] {
                (0..subsets)
                    .filter(|s| s & member != 0)
                    .for_each(|s| table[s] -= table[s ^ member]);
            }
            for (subset, difference) in table.iter().enumerate().skip(1) {
                if difference.is_finite() {
                    sizes[subset.count_ones() as usize - 1].push(difference.abs());
                }
            }
        }
        sizes.iter_mut().for_each(|sizes| sizes.sort_by(f64::total_cmp));

        let [effects, pairs, _] = &sizes;
        let felt = &effects[effects.partition_point(|&size| size == 0.0)..];
        let small_effect = quantile(felt, 0.25).unwrap_or(0.0);
        let fine = TINY * small_effect;
        let coarse = fine.max(COARSE / bits.max(COARSE_BITS) as f64 * small_effect);
        let coarse_pairs = pairs.iter().filter(|&&size| fine < size && size <= coarse).count();
        let is_coarse = coarse_pairs as f64 >= COARSE_PAIRS * pairs.len() as f64;
        Self { sizes, tiny: if is_coarse { coarse } else { fine } }
    }

    /// The differences of an order, beside the flips' own effects. It is NaN if there are none.
    fn curvature(&self, order: usize) -> f64 {
        let interaction = quantile(&self.sizes[order - 1], CURVATURE_QUANTILE).unwrap_or(f64::NAN);
        interaction / quantile(&self.sizes[0], 0.5).unwrap_or(f64::NAN) + LEAST_CURVATURE
    }

    /// The share of the differences of an order that are more than rounding.
    fn share_interacting(&self, order: usize) -> f64 {
        let sizes = &self.sizes[order - 1];
        sizes.iter().filter(|&&size| size > self.tiny).count() as f64 / sizes.len().max(1) as f64
    }

    fn judge(&self) -> Survey {
        let (pairs, triples) = (self.share_interacting(2), self.share_interacting(3));
        let structure = if pairs < DENSE_PAIRS && triples < DENSE_TRIPLES {
            Structure::Sparse
        } else if triples == 0.0 {
            Structure::Quadratic
        } else {
            Structure::Dense
        };
        Survey { structure, rounding: Rounding::estimate(&self.sizes[1], self.tiny) }
    }
}

fn quantile(sorted: &[f64], share: f64) -> Option<f64> {
    sorted.get((share * sorted.len() as f64) as usize).copied()
}

#[cfg(test)]
mod tests {
    use eclose_core::{BitString, seeded};

    use super::*;
    use crate::polynomial::probe::with_prober;

    fn sum(x: &BitString) -> f64 {
        20.0 + x.iter_ones().map(|bit| (bit as f64 + 1.0).sqrt()).sum::<f64>()
    }

    fn structure_and_cost(function: impl Fn(&BitString) -> f64) -> (Structure, u64) {
        with_prober(60, function, |mut prober, evaluator| {
            let structure = survey(&mut prober, evaluator, &mut seeded(1))?[0].structure;
            Ok((structure, prober.evaluations()))
        })
    }

    #[test]
    fn it_tells_the_three_structures_apart_in_a_few_evaluations() {
        let (structure, cost) = structure_and_cost(sum);
        assert!(structure == Structure::Sparse && cost <= 24);
        let (structure, cost) = structure_and_cost(|x| sum(x) * (x.count_ones() as f64 - 9.0));
        assert!(structure == Structure::Quadratic && cost <= 56);
        assert_eq!(structure_and_cost(|x| sum(x).sin()).0, Structure::Dense);
    }

    #[test]
    fn a_power_or_a_product_of_a_sum_is_sparse() {
        let scales: [fn(f64) -> f64; 5] =
            [f64::sqrt, f64::cbrt, f64::exp, |sum| sum.powi(3), |sum| -1.0 / sum];
        for (index, scale) in scales.into_iter().enumerate() {
            assert_eq!(structure_and_cost(|x| scale(sum(x))).0, Structure::Sparse, "{index}");
        }
    }
}
