//! The L1 merit function, which weighs a value against the violation of constraints (Nocedal and
//! Wright 2006, section 15.4).

use eclose_core::matrix::{Matrix, dot};
use eclose_core::{Evaluator, Reals};
use ndarray::Array2;

/// How many times its Lagrange multiplier a constraint's violation costs. Above 1 the merit has the
/// problem's minima; far above 1 it allows only short steps along a curved constraint.
const PENALTY_FACTOR: f64 = 1.5;

/// The share of the run's tolerance within which steps aim to meet an equality. The band gives
/// rounding errors room, so that an equality's two sides never contradict each other.
const EQUALITY_BAND: f64 = 1e-3;

/// The penalty on each constraint, and which constraints are the two sides of an equality.
#[derive(Default)]
pub(crate) struct Merit {
    weights: Vec<f64>,
    /// For each side of an equality, the index of the other.
    mirrors: Vec<Option<usize>>,
    band: f64,
}

impl Merit {
    /// Asks the evaluator which of a point's `constraints` are equalities. That can change, since
    /// two constraints may mirror each other at the first points alone.
    pub(crate) fn find_equalities(
        &mut self,
        constraints: &[f64],
        evaluator: &Evaluator<'_, Reals>,
    ) {
        self.band = EQUALITY_BAND * evaluator.tolerance();
        self.weights.resize(constraints.len(), 0.0);
        self.mirrors.clear();
        self.mirrors.resize(constraints.len(), None);
        // One side of every equality is broken or nearly so.
        for j in (0..constraints.len()).filter(|&j| constraints[j] >= -evaluator.tolerance()) {
            if let Some(mirror) = evaluator.mirror(j).filter(|&k| k < constraints.len()) {
                (self.mirrors[j], self.mirrors[mirror]) = (Some(mirror), Some(j));
            }
        }
    }

    pub(crate) fn is_equality(&self, constraint: usize) -> bool {
        self.mirrors[constraint].is_some()
    }

    /// How far a constraint at `value` is above what steps aim for. It is negative if it has slack.
    pub(crate) fn excess(&self, constraint: usize, value: f64) -> f64 {
        if self.is_equality(constraint) { value - self.band } else { value }
    }

    /// Powell's rule: a weight rises at once to what its multiplier needs, and falls only halfway.
    pub(crate) fn update_weights(&mut self, multipliers: &[f64]) {
        for (j, weight) in self.weights.iter_mut().enumerate() {
            let of_mirror = self.mirrors[j].map_or(0.0, |mirror| multipliers[mirror]);
            let needed = PENALTY_FACTOR * (multipliers[j] - of_mirror).abs();
            *weight = needed.max((*weight + needed) / 2.0);
        }
    }

    /// What a point's constraints add to its merit. It is infinite if they are not the usual ones.
    pub(crate) fn penalty(&self, constraints: &[f64]) -> f64 {
        if constraints.len() != self.weights.len() {
            return f64::INFINITY;
        }
        constraints.iter().enumerate().map(|(j, &value)| self.penalty_of(j, value)).sum()
    }

    /// The fall of the merit over `step` if the value and the `constraints` were linear. The first
    /// row of `gradients` is the value's.
    pub(crate) fn linear_reduction(
        &self,
        constraints: &[f64],
        gradients: &Array2<f64>,
        step: &[f64],
    ) -> f64 {
        let change = |row: usize| dot(gradients.row_slice(row), step);
        constraints.iter().enumerate().fold(-change(0), |reduction, (j, &now)| {
            reduction + (self.penalty_of(j, now) - self.penalty_of(j, now + change(1 + j)))
        })
    }

    fn penalty_of(&self, constraint: usize, value: f64) -> f64 {
        self.weights[constraint] * self.excess(constraint, value).max(0.0)
    }
}
