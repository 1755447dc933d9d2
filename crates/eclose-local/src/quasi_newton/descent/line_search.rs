//! The line search on the merit function: Armijo's condition, with quadratic interpolation and
//! second-order corrections.
//!
//! A point on the line costs one evaluation, where new gradients cost one for each variable. So
//! the search goes on past the first acceptable point, outwards too, while that is the better buy.

use std::mem;

use eclose_core::matrix::largest;
use eclose_core::{Evaluator, Reals, Stop};

use super::Descent;

/// The most points on one line.
const MAX_TRIALS: usize = 7;

/// The share of its predicted reduction that a step must achieve: Armijo's constant.
const SUFFICIENT_DECREASE: f64 = 1e-4;

/// A rejected step is cut to between these shares of its length, as the interpolation advises.
const LEAST_BACKTRACK: f64 = 0.05;
const MOST_BACKTRACK: f64 = 0.5;

/// The share to which a step is cut after a failure, which says nothing of how far is too far.
const BACKTRACK_AFTER_FAILURE: f64 = 0.3;

/// The factor on the inverse Hessian after a rejected step that constraints shaped, and the
/// share of its length to which the step must then shrink to be worth a trial.
const CONSTRAINED_BACKTRACK: f64 = 0.3;
const SHORTER: f64 = 0.7;

/// The most by which an accepted step is lengthened at once.
const MAX_EXTRAPOLATION: f64 = 4.0;

/// Another point must promise this share of what the iteration has gained for each evaluation.
const WORTHWHILE: f64 = 0.5;

/// The most second-order corrections of one step. Each costs an evaluation.
const MAX_CORRECTIONS: usize = 3;

impl Descent {
    /// Looks for a better point along the direction, whose slope predicts the reduction
    /// `predicted`. Leaves it in `accepted`, and returns its share of the direction.
    pub(super) fn search_line(
        &mut self,
        mut predicted: f64,
        evaluator: &mut Evaluator<'_, Reals>,
    ) -> Result<Option<f64>, Stop> {
        let is_constrained = self.subproblem.solver.is_constrained(self.iterate.constraints.len());
        let (mut length, mut shortest_rejected) = (1.0, f64::INFINITY);
        let (mut best_length, mut best_change) = (None, 0.0);
        self.try_full_step(evaluator)?;
        if is_constrained && self.merit_change(&self.trial) >= 0.0 {
            predicted = self.shorten_along_constraints(predicted, evaluator)?;
        }
        for trial in 0..MAX_TRIALS {
            if trial > 0 {
                self.trial.move_to(
                    &self.iterate,
                    length,
                    &self.direction,
                    &self.frame,
                    evaluator,
                )?;
            }
            let change = self.merit_change(&self.trial);
            // The parabola through this point that has the known slope at the iterate.
            let curvature = (change + predicted * length) / (length * length);
            let vertex =
                if curvature > 0.0 { predicted / (2.0 * curvature) } else { f64::INFINITY };

            let is_sufficient = change < -SUFFICIENT_DECREASE * length.min(1.0) * predicted;
            // A constraint that the step did not expect to meet has no weight in the merit yet.
            let strays = best_length.is_some()
                && self.trial.cost.violation() > self.accepted.cost.violation();
            if is_sufficient && change < best_change && !strays {
                (best_length, best_change) = (Some(length), change);
                mem::swap(&mut self.accepted, &mut self.trial);
                length =
                    vertex.min(MAX_EXTRAPOLATION * length).min((length + shortest_rejected) / 2.0);
                let further_gain = change - length * (curvature * length - predicted);
                let is_worthwhile = further_gain >= WORTHWHILE * -change / self.frame.len() as f64;
                // Beyond a constraint the merit has a kink, which no parabola foresees.
                if is_constrained || !is_worthwhile {
                    break;
                }
            } else if best_length.is_some() || self.trial.x == self.iterate.x {
                break;
            } else {
                shortest_rejected = length;
                let least =
                    if change.is_finite() { LEAST_BACKTRACK } else { BACKTRACK_AFTER_FAILURE };
                length = vertex.clamp(least * length, MOST_BACKTRACK * length);
            }
        }
        Ok(best_length)
    }

    /// Tries a step from a smaller inverse Hessian, and returns its predicted reduction. Cutting
    /// the line would also cut the step's return to the constraints; this shortens only its move
    /// along them. A step that is mostly such a return stays as it is.
    fn shorten_along_constraints(
        &mut self,
        predicted: f64,
        evaluator: &mut Evaluator<'_, Reals>,
    ) -> Result<f64, Stop> {
        let wanted = SHORTER * largest(&self.direction);
        self.bfgs.inverse_hessian *= CONSTRAINED_BACKTRACK;
        if let Some(predicted) = self.choose_direction(0.0)
            && largest(&self.direction) <= wanted
        {
            self.try_full_step(evaluator)?;
            return Ok(predicted);
        }
        self.bfgs.inverse_hessian /= CONSTRAINED_BACKTRACK;
        Ok(self.choose_direction(0.0).unwrap_or(predicted))
    }

    /// Makes `trial` the end of the whole direction, bent back inside any curved constraints that
    /// it left. Without that correction the merit would reject good steps: the Maratos effect.
    pub(super) fn try_full_step(
        &mut self,
        evaluator: &mut Evaluator<'_, Reals>,
    ) -> Result<(), Stop> {
        self.trial.move_to(&self.iterate, 1.0, &self.direction, &self.frame, evaluator)?;
        for _ in 0..MAX_CORRECTIONS {
            let cost = self.trial.cost;
            let has_constraints =
                !cost.is_failed() && self.trial.constraints.len() == self.iterate.constraints.len();
            self.has_unrelaxable_constraints |= has_constraints && !cost.has_value();
            if cost.is_feasible() || !has_constraints || !self.solve_second_order_correction() {
                break;
            }
            let step = &self.subproblem.solver.step;
            self.accepted.move_to(&self.iterate, 1.0, step, &self.frame, evaluator)?;
            let is_better = if cost.has_value() {
                self.merit_change(&self.accepted) < self.merit_change(&self.trial)
            } else {
                self.accepted.cost < cost
            };
            if !is_better {
                break;
            }
            mem::swap(&mut self.accepted, &mut self.trial);
        }
        Ok(())
    }
}
