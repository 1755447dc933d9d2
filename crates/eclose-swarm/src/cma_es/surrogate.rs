//! Which points of a generation are worth evaluating.
//!
//! The idea is from Hansen (2019), "A global surrogate assisted CMA-ES". That paper evaluates a few
//! points at a time until the model ranks them well. Here the model's errors on points that it had
//! not seen set the share of the next generation to evaluate, so each generation is one batch.

use eclose_core::matrix::Matrix;
use eclose_core::{Cost, Evaluator, Population, Reals, Stop};
use ndarray::Array2;

use super::gaussian::Gaussian;
use super::quadratic::Quadratic;
use super::rank;

/// The most coordinates and options that are modelled.
pub(super) const MAX_INPUTS: usize = 100;

/// The fewest points of a generation that are evaluated.
const MIN_BATCH: usize = 3;

/// The error, over the spread of a generation's predictions, at which all points are evaluated.
const USELESS_ERROR: f64 = 1.1;

/// How far the remembered error moves towards each generation's.
const ERROR_RATE: f64 = 0.3;

pub(super) struct Surrogate {
    model: Quadratic,
    /// What the model sees of each point of the generation.
    pub(super) inputs: Array2<f64>,
    /// Whether the model is fitted to every point that it remembers.
    is_current: bool,
    since_fit: usize,
    /// Whether all coordinates are discrete, so that a point may be drawn again.
    may_repeat: bool,
    /// The logarithm of the model's recent errors, over the spread of a generation.
    log_error: f64,
    order: Vec<usize>,
    chosen: Population<f64>,
    errors: Vec<f64>,
}

impl Surrogate {
    pub(super) fn new(dimension: usize, indicators: usize, width: usize, may_repeat: bool) -> Self {
        Self {
            model: Quadratic::new(dimension, indicators),
            inputs: Array2::default((0, 0)),
            is_current: false,
            since_fit: 0,
            may_repeat,
            log_error: 0.0,
            order: Vec::new(),
            chosen: Population::new(width),
            errors: Vec::new(),
        }
    }

    /// The share of a generation that is evaluated.
    fn share(&self) -> f64 {
        (libm::exp(self.log_error) / USELESS_ERROR).min(1.0)
    }

    /// Refits the model if that is due, and writes its lowest point, if it has one.
    pub(super) fn propose(&mut self, gaussian: &Gaussian, point: &mut [f64]) -> bool {
        // A fit costs as much as absorbing a quarter as many points as there are terms.
        let due = self.model.terms() / if self.is_current { 8 } else { 2 };
        if self.since_fit >= due {
            self.since_fit = 0;
            self.is_current = self.model.fit(gaussian);
        }
        self.is_current && self.model.minimum(point)
    }

    /// Gives each point of `generation` a cost, true or predicted, and returns the best true one.
    pub(super) fn judge(
        &mut self,
        generation: &mut Population<f64>,
        evaluator: &mut Evaluator<'_, Reals>,
    ) -> Result<Cost, Stop> {
        let size = generation.len();
        let mut count = size;
        if self.is_current {
            count = ((self.share() * size as f64).ceil() as usize).clamp(size.min(MIN_BATCH), size);
            for (k, cost) in generation.costs.iter_mut().enumerate() {
                *cost = Cost::new(self.model.predict(self.inputs.row_slice(k)));
            }
        }
        rank(&generation.costs, &mut self.order);
        let at_rank = |rank: usize| generation.costs[self.order[rank]].value();
        let spread = at_rank(3 * size / 4) - at_rank(size / 4);
        if self.may_repeat && count < size {
            self.prefer_new_points(count);
        }
        self.chosen.resize(0);
        for &k in &self.order[..count] {
            self.chosen.push(generation.points.row(k), Cost::FAILED);
        }
        evaluator.evaluate_all(&mut self.chosen)?;
        if self.is_current {
            self.measure_error(&generation.costs, spread);
        }

        self.is_current &= count < size || self.share() < 1.0;
        let capacity = 2 * self.model.terms().max(size);
        for (&k, &cost) in self.order.iter().zip(&self.chosen.costs) {
            generation.costs[k] = cost;
            if cost.has_value() {
                self.model.remember(self.inputs.row_slice(k), cost.value(), capacity);
                if self.is_current {
                    self.model.absorb(self.inputs.row_slice(k), cost.value());
                }
            }
        }
        self.since_fit += count;
        self.is_current = self.is_current && self.model.solve();
        if self.is_current {
            for &k in &self.order[count..] {
                generation.costs[k] = Cost::new(self.model.predict(self.inputs.row_slice(k)));
            }
        }
        Ok(self.chosen.costs[self.chosen.best()])
    }

    /// Moves the best `count` points that were not evaluated lately to the front of the order.
    fn prefer_new_points(&mut self, count: usize) {
        let mut found = 0;
        for rank in 0..self.order.len() {
            if found < count && !self.model.remembers(self.inputs.row_slice(self.order[rank])) {
                self.order[found..=rank].rotate_right(1);
                found += 1;
            }
        }
    }

    fn measure_error(&mut self, predicted: &[Cost], spread: f64) {
        let at_rank = |rank: usize| predicted[self.order[rank]].value();
        self.errors.clear();
        // The model knows nothing of constraints or failures, so meeting one is a gross error.
        self.errors.extend(self.chosen.costs.iter().enumerate().map(|(rank, cost)| {
            if cost.is_feasible() { (cost.value() - at_rank(rank)).abs() } else { f64::INFINITY }
        }));
        let all_valid = self.errors.iter().all(|error| error.is_finite());
        let middle = self.errors.len() / 2;
        let typical = *self.errors.select_nth_unstable_by(middle, f64::total_cmp).1 / spread;
        if all_valid && typical.is_finite() {
            self.log_error += ERROR_RATE * (libm::log(typical.clamp(0.02, 3.0)) - self.log_error);
        } else {
            self.log_error = 1.0;
        }
    }
}
