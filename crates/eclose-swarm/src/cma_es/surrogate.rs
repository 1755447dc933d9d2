//! Which points of a generation are worth evaluating.
//!
//! The idea is from Hansen (2019), "A global surrogate assisted CMA-ES". That paper evaluates a few
//! points at a time until the model ranks them well. Here the model's errors on points that it had
//! not seen set the share of the next generation to evaluate, so each generation is one batch.

use eclose_core::{Cost, Evaluator, Population, Reals, Stop};

use super::gaussian::Gaussian;
use super::quadratic::Quadratic;
use super::rank;
use crate::matrix::Matrix;

/// The most coordinates and options that are modelled.
pub(super) const MAX_INPUTS: usize = 100;

pub(super) struct Surrogate {
    model: Quadratic,
    /// What the model sees of each point of the generation.
    pub(super) inputs: Matrix,
    /// Whether the model is fitted to every point that it remembers.
    is_current: bool,
    since_fit: usize,
    /// The logarithm of the model's recent errors, over the spread of a generation.
    log_error: f64,
    order: Vec<usize>,
    chosen: Population<f64>,
    errors: Vec<f64>,
}

impl Surrogate {
    pub(super) fn new(dimension: usize, indicators: usize, width: usize) -> Self {
        Self {
            model: Quadratic::new(dimension, indicators),
            inputs: Matrix::default(),
            is_current: false,
            since_fit: 0,
            log_error: 0.0,
            order: Vec::new(),
            chosen: Population::new(width),
            errors: Vec::new(),
        }
    }

    /// The share of a generation that is evaluated.
    fn share(&self) -> f64 {
        (libm::exp(self.log_error) / 0.7).min(1.0)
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
            count = ((self.share() * size as f64).ceil() as usize).clamp(1, size);
            for (k, cost) in generation.costs.iter_mut().enumerate() {
                *cost = Cost::new(self.model.predict(self.inputs.row(k)));
            }
        }
        rank(&generation.costs, &mut self.order);
        self.chosen.resize(0);
        for &k in &self.order[..count] {
            self.chosen.push(generation.points.row(k), Cost::FAILED);
        }
        evaluator.evaluate_all(&mut self.chosen)?;
        if self.is_current {
            self.measure_error(&generation.costs);
        }

        self.is_current &= count < size || self.share() < 1.0;
        let capacity =
            ((self.model.terms() as f64 * 2.0) as usize).max((2.0 * size as f64) as usize);
        for (&k, &cost) in self.order.iter().zip(&self.chosen.costs) {
            generation.costs[k] = cost;
            if !cost.is_failed() {
                self.model.remember(self.inputs.row(k), cost.value(), capacity);
                if self.is_current {
                    self.model.absorb(self.inputs.row(k), cost.value());
                }
            }
        }
        self.since_fit += count;
        self.is_current = self.is_current && self.model.solve();
        if self.is_current {
            for &k in &self.order[count..] {
                generation.costs[k] = Cost::new(self.model.predict(self.inputs.row(k)));
            }
        }
        Ok(self.chosen.costs[self.chosen.best()])
    }

    fn measure_error(&mut self, predicted: &[Cost]) {
        let at_rank = |rank: usize| predicted[self.order[rank]].value();
        let spread = at_rank(3 * predicted.len() / 4) - at_rank(predicted.len() / 4);
        self.errors.clear();
        // The model knows nothing of constraints or failures, so meeting one is a gross error.
        self.errors.extend(self.chosen.costs.iter().enumerate().map(|(rank, cost)| {
            if cost.is_feasible() { (cost.value() - at_rank(rank)).abs() } else { f64::INFINITY }
        }));
        let all_valid = self.errors.iter().all(|error| error.is_finite());
        let middle = self.errors.len() / 2;
        let typical = *self.errors.select_nth_unstable_by(middle, f64::total_cmp).1 / spread;
        if all_valid && typical.is_finite() {
            self.log_error += 0.3 * (libm::log(typical.clamp(0.02, 3.0)) - self.log_error);
        } else {
            self.log_error = 1.0;
        }
    }
}
