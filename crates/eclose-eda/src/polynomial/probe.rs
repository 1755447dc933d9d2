//! Probes: evaluations of the base point with some of its bits flipped.
//!
//! Each gives several outputs. Output 0 is the value, and the others are the constraints.

use eclose_core::{Bits, Cost, Evaluator, Population, Stop};
use ndarray::{Array2, ArrayViewMut1};

use super::box_cox::Power;
use crate::flips::{flip_all, xor};

/// The most constraints times bits, which bounds the memory of their linear coefficients. Beyond
/// it, the total violation is the only output besides the value.
const MAX_COEFFICIENTS: usize = 4_000_000;

/// The most points in a batch. More would fill more workers, but run further past a target.
const MAX_BATCH: usize = 128;

pub(super) struct Prober {
    base: Vec<u64>,
    sums_violations: bool,
    /// The scale of the value.
    power: Power,
    /// The largest size that each output has had.
    magnitudes: Vec<f64>,
    evaluations: u64,
    batch: Population<u64>,
}

impl Prober {
    pub(super) fn new(base: Vec<u64>, evaluator: &mut Evaluator<'_, Bits>) -> Result<Self, Stop> {
        evaluator.recall(&base)?;
        let constraints = evaluator.constraints(0).len();
        let sums_violations = constraints * 64 * base.len() > MAX_COEFFICIENTS;
        Ok(Self {
            batch: Population::new(base.len()),
            base,
            sums_violations,
            power: Power::IDENTITY,
            magnitudes: vec![0.0; 1 + if sums_violations { 1 } else { constraints }],
            evaluations: 0,
        })
    }

    pub(super) fn base(&self) -> &[u64] {
        &self.base
    }

    pub(super) fn outputs(&self) -> usize {
        self.magnitudes.len()
    }

    pub(super) fn magnitude(&self, output: usize) -> f64 {
        self.magnitudes[output]
    }

    /// What its probes have cost.
    pub(super) fn evaluations(&self) -> u64 {
        self.evaluations
    }

    /// Counts an evaluation that was not made. In a small space the history may answer every
    /// probe, and a limit on the cost must still be reached.
    pub(super) fn charge_one(&mut self) {
        self.evaluations += 1;
    }

    /// The output that is the negative of this one, if the two state an equality.
    pub(super) fn mirror(&self, output: usize, evaluator: &Evaluator<'_, Bits>) -> Option<usize> {
        let constraint = output.checked_sub(1).filter(|_| !self.sums_violations)?;
        evaluator.mirror(constraint).map(|other| other + 1)
    }

    /// Measures the value on another scale from now on.
    pub(super) fn set_power(&mut self, power: Power) {
        (self.power, self.magnitudes[0]) = (power, 0.0);
    }

    /// A mask with the bits of some lists set.
    pub(super) fn mask(&self, lists: &[&[u32]]) -> Vec<u64> {
        let mut mask = vec![0; self.base.len()];
        lists.iter().for_each(|bits| flip_all(&mut mask, bits));
        mask
    }

    /// A row of outputs for each mask of flips in `masks`, which lie end to end. An output that
    /// is missing is NaN.
    pub(super) fn measure(
        &mut self,
        masks: &[u64],
        evaluator: &mut Evaluator<'_, Bits>,
    ) -> Result<Array2<f64>, Stop> {
        let width = self.base.len();
        self.batch.resize(masks.len() / width);
        let points = self.batch.points.all_mut();
        points.copy_from_slice(masks);
        points.chunks_exact_mut(width).for_each(|point| xor(point, &self.base));
        let before = evaluator.evaluations();
        evaluator.recall_all(&mut self.batch)?;
        self.evaluations += evaluator.evaluations() - before;

        let mut outputs = Array2::from_elem((self.batch.len(), self.outputs()), f64::NAN);
        for (index, row) in outputs.outer_iter_mut().enumerate() {
            self.read(self.batch.costs[index], evaluator.constraints(index), row);
        }
        Ok(outputs)
    }

    /// As [`measure`](Self::measure), for any number of sets of flips, given as lists of bits.
    pub(super) fn measure_sets(
        &mut self,
        sets: &[impl AsRef<[u32]>],
        evaluator: &mut Evaluator<'_, Bits>,
    ) -> Result<Array2<f64>, Stop> {
        let mut outputs = Array2::zeros((sets.len(), self.outputs()));
        let blocks = outputs.axis_chunks_iter_mut(ndarray::Axis(0), MAX_BATCH);
        for (sets, mut block) in sets.chunks(MAX_BATCH).zip(blocks) {
            let mut masks = vec![0; sets.len() * self.base.len()];
            for (mask, set) in masks.chunks_exact_mut(self.base.len()).zip(sets) {
                flip_all(mask, set.as_ref());
            }
            block.assign(&self.measure(&masks, evaluator)?);
        }
        Ok(outputs)
    }

    /// One output with `fixed` flipped, and with each of some prefixes of `candidates`.
    pub(super) fn measure_prefixes(
        &mut self,
        fixed: &[u32],
        candidates: &[u32],
        rising_lengths: &[usize],
        output: usize,
        evaluator: &mut Evaluator<'_, Bits>,
    ) -> Result<Vec<f64>, Stop> {
        let (mut mask, mut flipped) = (self.mask(&[fixed]), 0);
        let mut values = Vec::with_capacity(rising_lengths.len());
        for lengths in rising_lengths.chunks(MAX_BATCH) {
            let mut masks = Vec::with_capacity(lengths.len() * mask.len());
            for &length in lengths {
                flip_all(&mut mask, &candidates[flipped..length]);
                flipped = length;
                masks.extend_from_slice(&mask);
            }
            values.extend(self.measure(&masks, evaluator)?.column(output));
        }
        Ok(values)
    }

    fn read(&mut self, cost: Cost, constraints: &[f64], mut outputs: ArrayViewMut1<'_, f64>) {
        if cost.is_failed() {
            return;
        }
        if cost.has_value() {
            outputs[0] = self.power.apply(cost.value());
        }
        let violation = [cost.violation()];
        let constraints = if self.sums_violations { &violation } else { constraints };
        if constraints.len() == outputs.len() - 1 {
            for (output, &constraint) in (1..).zip(constraints) {
                outputs[output] = Power::IDENTITY.apply(constraint);
            }
        }
        for (magnitude, output) in self.magnitudes.iter_mut().zip(outputs) {
            *magnitude = magnitude.max(output.abs());
        }
    }
}

/// Gives `test` a prober of `function` around the string of zeros, and returns its result.
#[cfg(test)]
pub(super) fn with_prober<T, R: Into<eclose_core::Outcome>>(
    bits: usize,
    function: impl FnMut(&eclose_core::BitString) -> R,
    mut test: impl FnMut(Prober, &mut Evaluator<'_, Bits>) -> Result<T, Stop>,
) -> T {
    use eclose_core::{Closure, Rng, Run, Search};

    struct Once<F>(F);
    impl<F: FnMut(&mut Evaluator<'_, Bits>) -> Result<(), Stop>> Search<Bits> for Once<F> {
        fn step(&mut self, evaluator: &mut Evaluator<'_, Bits>, _: &mut Rng) -> Result<(), Stop> {
            self.0(evaluator).and(Err(Stop::Converged))
        }
    }

    let mut result = None;
    let mut search = Once(|evaluator: &mut Evaluator<'_, Bits>| {
        result = Some(test(Prober::new(vec![0; bits.div_ceil(64)], evaluator)?, evaluator)?);
        Ok(())
    });
    Run::new(Bits::new(bits).unwrap()).drive(&mut search, &mut Closure(function)).unwrap();
    result.expect("the test ran out of evaluations")
}

#[cfg(test)]
mod tests {
    use eclose_core::BitString;

    use super::*;

    #[test]
    fn a_probe_is_paid_for_once_and_keeps_the_constraints_of_a_point_with_no_value() {
        let function = |x: &BitString| {
            let ones = x.count_ones() as f64;
            ((ones < 2.0).then_some(10.0 + ones), [ones - 1.0])
        };
        with_prober(70, function, |mut prober, evaluator| {
            let outputs = prober.measure_sets(&[vec![69], vec![3, 69], vec![69]], evaluator)?;
            assert_eq!(outputs.column(1).to_vec(), [0.0, 1.0, 0.0]);
            assert!(outputs[[0, 0]] == 11.0 && outputs[[1, 0]].is_nan());
            assert_eq!((prober.evaluations(), prober.magnitude(0)), (2, 11.0));
            Ok(())
        });
    }
}
