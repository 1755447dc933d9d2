//! The trust-region subproblem: the lowest point of the model within the region, the bounds and
//! the linearised constraints.
//!
//! As in Moré and Sorensen (1983), the step minimises the model with H + λM for its Hessian, where
//! M is the region's metric and the shift λ is the least that keeps the step inside. Here each λ
//! gives a convex program for the active-set method, and λ is found by bisection. As in the method
//! of Byrd and Omojokun, constraints are first relaxed until they can be met well inside the region.

use eclose_core::frame::Frame;
use eclose_core::matrix::{Matrix, dot};
use ndarray::Array2;

use super::model::QuadraticModel;
use super::region::{Region, quadratic_form, set_inverse};
use crate::merit::Merit;
use crate::point::Point;
use crate::quadratic_program::{ActiveSet, Program};

/// A step is at the region's edge if its length is within this share of the radius.
const EDGE_TOLERANCE: f64 = 0.1;

/// The most shifts that are tried, and the factor between them until one fits and one does not.
const MAX_SHIFTS: usize = 20;
const SHIFT_FACTOR: f64 = 10.0;

/// As multiples of the shift that fits a linear model: one that changes nothing, and one under
/// which only the constraints shape the step.
const NO_SHIFT: f64 = 1e-10;
const HUGE_SHIFT: f64 = 1e4;

/// The share of the radius that the way back to the constraints may take.
const NORMAL_SHARE: f64 = 0.8;

/// Contradictory constraints are asked to shed only this share of their violation, so many times over.
const RELAXATION: f64 = 0.3;
const MAX_RELAXATIONS: usize = 6;

/// A step aims this share of the radius inside each inequality, since the models are inexact.
const FEASIBILITY_MARGIN: f64 = 1e-3;

#[derive(Default)]
pub(super) struct Subproblem {
    pub(super) step: Vec<f64>,
    /// The constraints' Lagrange multipliers at the latest step.
    multipliers: Vec<f64>,
    /// H, the Lagrangian's Hessian, and H + λM.
    hessian: Array2<f64>,
    pub(super) shifted_hessian: Array2<f64>,
    factor: Array2<f64>,
    inverse: Array2<f64>,
    bounds: Vec<[f64; 2]>,
    /// What each linearised constraint is at a step of zero, with its margin and relaxation.
    constants: Vec<f64>,
    solver: ActiveSet,
}

/// What a subproblem is built from.
#[derive(Clone, Copy)]
pub(super) struct Setting<'a> {
    pub(super) centre: &'a Point,
    pub(super) frame: &'a Frame,
    pub(super) model: &'a QuadraticModel,
    pub(super) region: &'a Region,
}

impl Subproblem {
    /// Finds the step, gives the merit the weights that it needs, and returns the reduction of the
    /// merit that the models predict.
    pub(super) fn solve(&mut self, setting: Setting<'_>, merit: &mut Merit) -> Option<f64> {
        let Setting { centre, model, region, .. } = setting;
        self.set_up(setting, merit);
        let slope = quadratic_form(&region.inverse_metric, model.gradients.row_slice(0)).sqrt();
        let linear_shift = if slope > 0.0 { slope / region.radius } else { 1.0 };
        if self.constants.iter().any(|&constant| constant > 0.0) {
            self.relax_constraints(HUGE_SHIFT * linear_shift, setting);
        }
        let shift = self.find_shift(linear_shift, setting)?;
        self.step_length(shift, setting)?;
        self.multipliers.copy_from_slice(&self.solver.multipliers[..self.constants.len()]);
        self.step.clone_from(&self.solver.step);
        if self.constants.is_empty() {
            return Some(-model.value_change(&self.step));
        }

        // The second-order correction, which the constraints' models give for nothing.
        model.add_constraint_curvature(&self.step, &mut self.constants);
        if self
            .step_length(shift, setting)
            .is_some_and(|length| length <= 2.0 * region.length(&self.step))
        {
            self.step.clone_from(&self.solver.step);
        }
        merit.update_weights(&self.multipliers);
        let predicted_constraints = &mut self.constants;
        for (j, (predicted, now)) in
            predicted_constraints.iter_mut().zip(&centre.constraints).enumerate()
        {
            *predicted = now + dot(model.gradients.row_slice(1 + j), &self.step);
        }
        model.add_constraint_curvature(&self.step, predicted_constraints);
        Some(
            merit.penalty(&centre.constraints)
                - merit.penalty(predicted_constraints)
                - model.value_change(&self.step),
        )
    }

    fn set_up(&mut self, Setting { centre, frame, model, region }: Setting<'_>, merit: &Merit) {
        self.multipliers.resize(centre.constraints.len(), 0.0);
        model.write_lagrangian_hessian(&self.multipliers, &mut self.hessian);
        self.bounds.clear();
        for (i, (x, &slope)) in centre.x.iter().zip(model.gradients.row_slice(0)).enumerate() {
            let [least, most] = [frame.lower[i] - x, frame.upper[i] - x];
            self.bounds.push([least, most]);
            // Curvature in a variable that a bound holds must not call for a shift.
            if (least == 0.0 && slope > 0.0) || (most == 0.0 && slope < 0.0) {
                let own = self.hessian[(i, i)].abs();
                self.hessian.row_mut(i).fill(0.0);
                self.hessian.column_mut(i).fill(0.0);
                self.hessian[(i, i)] = own;
            }
        }
        self.constants.clear();
        self.constants.extend(centre.constraints.iter().enumerate().map(|(j, &value)| {
            let slope =
                quadratic_form(&region.inverse_metric, model.gradients.row_slice(1 + j)).sqrt();
            let margin = if merit.is_equality(j) { 0.0 } else { FEASIBILITY_MARGIN };
            merit.excess(j, value) + margin * slope * region.radius
        }));
    }

    /// Lowers the violations until the shortest step that removes them lies well inside the region.
    fn relax_constraints(&mut self, huge_shift: f64, setting: Setting<'_>) {
        let allowed = NORMAL_SHARE * setting.region.radius;
        for _ in 0..MAX_RELAXATIONS {
            let share =
                self.step_length(huge_shift, setting).map_or(RELAXATION, |length| allowed / length);
            if share >= 1.0 - EDGE_TOLERANCE {
                return;
            }
            self.constants
                .iter_mut()
                .filter(|constant| **constant > 0.0)
                .for_each(|constant| *constant *= share);
        }
    }

    /// The least shift, roughly, with which the step stays in the region.
    fn find_shift(&mut self, linear_shift: f64, setting: Setting<'_>) -> Option<f64> {
        let radius = setting.region.radius;
        let (mut too_small, mut large_enough) = (None, None);
        let mut shift = NO_SHIFT * linear_shift;
        for attempt in 0..MAX_SHIFTS {
            match self
                .step_length(shift, setting)
                .filter(|&length| length <= (1.0 + EDGE_TOLERANCE) * radius)
            {
                Some(length) if attempt == 0 || length >= (1.0 - EDGE_TOLERANCE) * radius => {
                    return Some(shift);
                }
                Some(_) => large_enough = Some(shift),
                None if attempt > 0 => too_small = Some(shift),
                None => (),
            }
            shift = match (too_small, large_enough) {
                (None, None) => linear_shift,
                (Some(_), None) => shift * SHIFT_FACTOR,
                (None, Some(_)) => shift / SHIFT_FACTOR,
                (Some(low), Some(high)) => (low * high).sqrt(),
            };
        }
        large_enough
    }

    /// Solves the program with a shift, and returns the step's length, unless the program is not
    /// convex or its constraints contradict each other.
    fn step_length(
        &mut self,
        shift: f64,
        Setting { model, region, .. }: Setting<'_>,
    ) -> Option<f64> {
        self.shifted_hessian.clone_from(&self.hessian);
        self.shifted_hessian.scaled_add(shift, &region.metric);
        self.factor.set_factor(&self.shifted_hessian).then_some(())?;
        set_inverse(&mut self.inverse, &self.factor);
        let Self { inverse: inverse_hessian, constants, bounds, solver, .. } = self;
        let program = Program { inverse_hessian, gradients: &model.gradients, constants, bounds };
        (solver.solve(program) && solver.is_consistent(program))
            .then(|| region.length(&solver.step))
    }
}
