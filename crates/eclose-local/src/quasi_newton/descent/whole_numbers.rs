//! Steps that change whole numbers.
//!
//! Rounding breaks a line into pieces, so these steps have a trust region in place of a line
//! search, as in Exler and Schittkowski (2007). Their mixed-integer subproblem is solved roughly
//! here, by diving: one whole number after another is rounded and fixed.

use std::mem;

use eclose_core::{Evaluator, Reals, Stop};

use super::Descent;

/// The most times that an iteration halves the radius.
const MAX_HALVINGS: usize = 7;

/// The most whole numbers for which both roundings are compared. Each costs up to three programs.
const MAX_BRANCHED: usize = 16;

impl Descent {
    /// Tries ever shorter steps, and returns whether one was accepted.
    pub(super) fn try_whole_number_steps(
        &mut self,
        evaluator: &mut Evaluator<'_, Reals>,
    ) -> Result<bool, Stop> {
        let widest_grid = self.frame.grids.iter().copied().fold(0.0, f64::max);
        if widest_grid == 0.0 {
            return Ok(false);
        }
        let mut radius = self.whole_number_radius.max(widest_grid);
        for _ in 0..MAX_HALVINGS {
            let Some(predicted) = self.choose_direction(radius) else { break };
            let whole =
                self.direction.iter().zip(&self.frame.grids).filter(|&(_, &grid)| grid > 0.0);
            let longest =
                whole.map(|(step, grid)| (step / grid).round().abs() * grid).fold(0.0, f64::max);
            if longest == 0.0 {
                break;
            }
            if predicted > 0.0 {
                self.try_full_step(evaluator)?;
                if self.merit_change(&self.trial) < 0.0 {
                    mem::swap(&mut self.accepted, &mut self.trial);
                    self.whole_number_radius = radius.max(2.0 * longest);
                    return Ok(true);
                }
            }
            radius = longest / 2.0;
            self.whole_number_radius = radius;
        }
        Ok(false)
    }

    /// Fixes each whole number of the subproblem's solution on the side that costs less, and
    /// returns whether the step is still finite.
    pub(super) fn round_whole_numbers(&mut self) -> bool {
        let count = self.frame.grids.iter().filter(|&&grid| grid > 0.0).count();
        for i in 0..self.frame.len() {
            let (grid, [least, most]) = (self.frame.grids[i], self.subproblem.bounds[i]);
            if grid == 0.0 {
                continue;
            }
            let cells = self.subproblem.solver.step[i].clamp(least, most) / grid;
            let (near, far) = (cells.round(), cells.floor() + cells.ceil() - cells.round());
            let mut value_at = |cells: f64| {
                self.subproblem.bounds[i] = [cells * grid; 2];
                let (is_finite, value) = self.solve_subproblem();
                if is_finite { value } else { f64::INFINITY }
            };
            if count > MAX_BRANCHED || near == far {
                self.subproblem.bounds[i] = [near * grid; 2];
            } else if value_at(far) < value_at(near) {
                // Solved again, so that the next whole number starts from this side's step.
                value_at(far);
            }
        }
        count == 0 || self.solve_subproblem().0
    }
}
