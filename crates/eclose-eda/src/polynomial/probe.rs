//! Measurements around the base point. Each gives several outputs: the value, then the constraints.

use eclose_core::{Bits, Cost, Evaluator, Population, Space, Stop};
use foldhash::HashMap;

use super::scale::Scale;
use super::terms::MAX_ORDER;
use crate::flips::{fingerprint, flip_all, xor};

/// The most constraints times bits. Beyond it, only the total violation gets a polynomial.
const MAX_COEFFICIENTS: usize = 4_000_000;

/// The most numbers that are remembered.
const MAX_REMEMBERED: usize = 1 << 21;

/// The most points in a batch.
pub(super) const MAX_BATCH: usize = 128;

pub(super) struct Prober {
    pub(super) base: Vec<u64>,
    /// Whether the constraints are modelled as one total violation.
    is_summed: bool,
    /// The scale of the value.
    scale: Scale,
    /// The evaluations that it has made.
    pub(super) spent: u64,
    /// The largest size that each output has had.
    pub(super) magnitudes: Vec<f64>,
    /// Where in `remembered` the outputs of a small set of flips are, by its fingerprint.
    places: HashMap<u64, usize>,
    remembered: Vec<f64>,
    batch: Population<u64>,
}

impl Prober {
    pub(super) fn new(base: &[u64], constraints: usize) -> Self {
        let is_summed = constraints * 64 * base.len() > MAX_COEFFICIENTS;
        let outputs = 1 + if is_summed { 1 } else { constraints };
        Self {
            base: base.to_vec(),
            is_summed,
            scale: Scale::Plain,
            spent: 0,
            magnitudes: vec![0.0; outputs],
            places: HashMap::default(),
            remembered: Vec::new(),
            batch: Population::new(base.len()),
        }
    }

    pub(super) fn outputs(&self) -> usize {
        self.magnitudes.len()
    }

    /// The outputs of each set of flips in `sets`, end to end. Those of a failure are NaN.
    pub(super) fn measure(
        &mut self,
        sets: &[u64],
        evaluator: &mut Evaluator<'_, Bits>,
    ) -> Result<Vec<f64>, Stop> {
        let (width, outputs) = (evaluator.space().width(), self.outputs());
        let mut values = vec![f64::NAN; sets.len() / width * outputs];
        let mut unknown = Vec::new();
        self.batch.resize(0);
        for (flips, values) in sets.chunks_exact(width).zip(values.chunks_exact_mut(outputs)) {
            let size: u32 = flips.iter().map(|word| word.count_ones()).sum();
            let key = (size as usize <= MAX_ORDER).then(|| fingerprint(flips));
            if let Some(&place) = key.and_then(|key| self.places.get(&key)) {
                values.copy_from_slice(&self.remembered[place..][..outputs]);
            } else {
                self.batch.push(flips, Cost::FAILED);
                xor(self.batch.points.row_mut(unknown.len()), &self.base);
                unknown.push((key, values));
            }
        }
        if unknown.is_empty() {
            return Ok(values);
        }
        self.spent += unknown.len() as u64;
        evaluator.evaluate_all(&mut self.batch)?;
        for (row, (key, values)) in unknown.into_iter().enumerate() {
            self.read(self.batch.costs[row], evaluator.constraints(row), values);
            // A failure may have been a passing one.
            if let Some(key) = key.filter(|_| !values[0].is_nan()) {
                self.remember(key, values);
            }
        }
        Ok(values)
    }

    pub(super) fn read(&mut self, cost: Cost, constraints: &[f64], values: &mut [f64]) {
        if cost.is_failed() {
            return;
        }
        values[0] = cost.value();
        if self.is_summed {
            values[1] = cost.violation();
        } else if constraints.len() == values.len() - 1 {
            values[1..].copy_from_slice(constraints);
        }
        for (output, value) in values.iter_mut().enumerate() {
            *value = if output == 0 { self.scale } else { Scale::Plain }.of(*value);
            self.magnitudes[output] = self.magnitudes[output].max(value.abs());
        }
    }

    /// Puts the values on another scale than the plain one, those that it remembers too.
    pub(super) fn rescale(&mut self, scale: Scale) {
        self.scale = scale;
        self.magnitudes[0] = scale.of(self.magnitudes[0]).abs();
        let outputs = self.outputs();
        self.remembered.iter_mut().step_by(outputs).for_each(|value| *value = scale.of(*value));
    }

    fn remember(&mut self, key: u64, values: &[f64]) {
        if self.remembered.len() > MAX_REMEMBERED {
            self.places.clear();
            self.remembered.clear();
        }
        self.places.insert(key, self.remembered.len());
        self.remembered.extend_from_slice(values);
    }

    /// As [`measure`](Self::measure), for any number of sets that are given as lists of bits.
    pub(super) fn measure_lists(
        &mut self,
        lists: impl IntoIterator<Item = impl AsRef<[u32]>>,
        evaluator: &mut Evaluator<'_, Bits>,
    ) -> Result<Vec<f64>, Stop> {
        let width = self.base.len();
        let (mut lists, mut sets, mut values) =
            (lists.into_iter().peekable(), Vec::new(), Vec::new());
        while lists.peek().is_some() {
            sets.clear();
            for list in lists.by_ref().take(MAX_BATCH) {
                let start = sets.len();
                sets.resize(start + width, 0);
                flip_all(&mut sets[start..], list.as_ref());
            }
            values.extend(self.measure(&sets, evaluator)?);
        }
        Ok(values)
    }
}
