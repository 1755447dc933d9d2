//! How a descent finds a better point along the step that it planned.

use std::mem;

use eclose_core::matrix::{Matrix, dot};
use eclose_core::{Evaluator, Reals, Stop};

use super::Descent;

/// The most points on one line.
const MAX_TRIES: usize = 7;

/// The share of its promise that a step must gain: Armijo's condition.
const LEAST_GAIN: f64 = 1e-4;

/// The share of a violation by which its correction goes further.
const OVERSHOOT: f64 = 0.2;

impl Descent {
    /// Tries steps that change whole numbers, ever shorter, and leaves the first better point in
    /// `trial`. Rounding breaks a line into pieces, so these steps are whole or nothing.
    pub(super) fn leap(&mut self, evaluator: &mut Evaluator<'_, Reals>) -> Result<bool, Stop> {
        let cell = self.frame.grids.iter().copied().fold(0.0, f64::max);
        let mut stride = self.stride.max(cell);
        for _ in 0..if cell > 0.0 { MAX_TRIES } else { 0 } {
            let Some(promise) = self.plan(stride) else { break };
            let whole =
                self.direction.iter().zip(&self.frame.grids).filter(|&(_, &grid)| grid > 0.0);
            let longest =
                whole.map(|(step, grid)| (step / grid).round().abs() * grid).fold(0.0, f64::max);
            if longest == 0.0 {
                break;
            }
            if promise > 0.0 {
                self.try_full_step(evaluator)?;
                if self.merit(&self.candidate) < self.merit(&self.site) {
                    mem::swap(&mut self.trial, &mut self.candidate);
                    self.stride = stride.max(2.0 * longest);
                    return Ok(true);
                }
            }
            stride = longest / 2.0;
            self.stride = stride;
        }
        Ok(false)
    }

    /// Leaves a better point in `trial`, and returns its share of the step, or else zero.
    ///
    /// A point on the line costs one evaluation, where new slopes cost one for each variable, so
    /// the line is searched more closely than is usual.
    pub(super) fn search_line(
        &mut self,
        promise: f64,
        evaluator: &mut Evaluator<'_, Reals>,
    ) -> Result<f64, Stop> {
        let start = self.merit(&self.site);
        let constrained = self.program.is_constrained(self.penalties.len());
        let (mut length, mut best, mut too_long) = (1.0, (0.0, 0.0), f64::INFINITY);
        for attempt in 0..MAX_TRIES {
            if attempt == 0 {
                self.try_full_step(evaluator)?;
                if self.moves == 0 && !constrained && self.is_on_ripples(promise, evaluator)? {
                    break;
                }
            } else {
                self.candidate.move_to(
                    &self.site,
                    length,
                    &self.direction,
                    &self.frame,
                    evaluator,
                )?;
            }
            let rise = self.merit(&self.candidate) - start;
            if rise < best.1 && rise < -LEAST_GAIN * length.min(1.0) * promise {
                best = (length, rise);
                mem::swap(&mut self.trial, &mut self.candidate);
            } else if best.0 > 0.0 || self.candidate.x == self.site.x {
                break;
            } else {
                too_long = length;
            }
            // The lowest point of the parabola with the known slope that passes through this one.
            let bend = (rise + promise * length) / (length * length);
            let lowest = if bend > 0.0 { promise / (2.0 * bend) } else { f64::INFINITY };
            if best.0 == 0.0 {
                let least = if rise.is_finite() { 0.05 } else { 0.3 };
                length = lowest.clamp(least * length, 0.5 * length);
                continue;
            }
            let next = lowest.min(4.0 * length).min((length + too_long) / 2.0);
            let further_gain = rise - next * (bend * next - promise);
            // A whole iteration gained `rise` for an evaluation a variable.
            let pays = further_gain >= -0.5 * rise / self.frame.len() as f64;
            if constrained || !pays {
                break;
            }
            length = next;
        }
        Ok(best.0)
    }

    /// Whether the slopes are those of fine ripples: both the full step in `candidate` and a tenth
    /// of it changed the merit far less than they promised.
    fn is_on_ripples(
        &mut self,
        promise: f64,
        evaluator: &mut Evaluator<'_, Reals>,
    ) -> Result<bool, Stop> {
        let start = self.merit(&self.site);
        if (self.merit(&self.candidate) - start).abs() > 0.06 * promise {
            return Ok(false);
        }
        self.trial.move_to(&self.site, 0.1, &self.direction, &self.frame, evaluator)?;
        Ok((self.merit(&self.trial) - start).abs() < 0.02 * promise)
    }

    /// Makes `candidate` the end of the full step, bent back inside the curved constraints that it
    /// left: the second-order correction, with some overshoot so that the result is feasible.
    fn try_full_step(&mut self, evaluator: &mut Evaluator<'_, Reals>) -> Result<(), Stop> {
        self.candidate.move_to(&self.site, 1.0, &self.direction, &self.frame, evaluator)?;
        for _ in 0..2 {
            if self.candidate.cost.is_failed() || self.candidate.cost.is_feasible() {
                break;
            }
            self.levels.clear();
            for (j, &found) in self.candidate.constraints.iter().enumerate() {
                let linear = dot(self.slopes.gradients.row_slice(1 + j), &self.program.step);
                self.levels.push(found - linear + OVERSHOOT * found.max(0.0));
            }
            if !self.solve_program() {
                break;
            }
            self.trial.move_to(&self.site, 1.0, &self.program.step, &self.frame, evaluator)?;
            if self.merit(&self.trial) >= self.merit(&self.candidate) {
                break;
            }
            mem::swap(&mut self.trial, &mut self.candidate);
        }
        Ok(())
    }
}
