//! The quadratic subproblem of an iteration: the model of the Lagrangian, minimised within the
//! bounds and the linearised constraints.

use eclose_core::matrix::{Matrix, dot, largest};

use super::Descent;
use crate::quadratic_program::{ActiveSet, Program};

/// A step aims so many rounding errors inside each inequality, since a point that is outside by
/// one is no answer. It is at most [`MAX_MARGIN`] of the constraint's terms.
const FEASIBILITY_MARGIN: f64 = 500.0;
const MAX_MARGIN: f64 = 1e-6;

/// Where broken constraints leave no value, a step aims so many finite differences inside them.
const PROBE_MARGIN: f64 = 2.0;

/// From a point with no value, a step aims this far inside the constraints, in the frame's units.
/// More clears curved constraints in fewer steps, and strays further from a guess.
const RESTORATION_MARGIN: f64 = 0.01;

/// The share of a violation by which a second-order correction goes further, to end inside.
const OVERSHOOT: f64 = 0.2;

/// Linearised constraints that contradict each other are asked to shed only this share of their
/// violation, up to [`MAX_RELAXATIONS`] times over (Powell 1978).
const RELAXATION: f64 = 0.3;
const MAX_RELAXATIONS: usize = 5;

/// What a descent's quadratic program is built from, and its solver.
#[derive(Default)]
pub(super) struct Subproblem {
    pub(super) solver: ActiveSet,
    /// The least and the greatest step in each coordinate.
    pub(super) bounds: Vec<[f64; 2]>,
    /// What each linearised constraint is at a step of zero, with its margin.
    constants: Vec<f64>,
}

impl Descent {
    /// Chooses a direction in which no whole number moves by more than `whole_number_radius`, and
    /// returns the reduction of the merit that its slope predicts.
    pub(super) fn choose_direction(&mut self, whole_number_radius: f64) -> Option<f64> {
        let Self { iterate, frame, subproblem, .. } = self;
        subproblem.bounds.clear();
        subproblem.bounds.extend(iterate.x.iter().zip(&frame.grids).enumerate().map(
            |(i, (x, &grid))| {
                let reach = if grid > 0.0 {
                    (whole_number_radius / grid).floor() * grid
                } else {
                    f64::INFINITY
                };
                [(frame.lower[i] - x).max(-reach), (frame.upper[i] - x).min(reach)]
            },
        ));
        subproblem.constants.clone_from(&iterate.constraints);
        self.add_margins();
        self.solve_with_relaxation().then_some(())?;
        self.round_whole_numbers().then_some(())?;

        let (solver, gradients) = (&self.subproblem.solver, &self.differences.gradients);
        self.direction.clone_from(&solver.step);
        self.bfgs.note_direction(gradients, &solver.multipliers);
        self.merit.update_weights(&solver.multipliers);
        let predicted =
            self.merit.linear_reduction(&self.iterate.constraints, gradients, &self.direction);
        predicted.is_finite().then_some(predicted)
    }

    /// Solves the subproblem again, with the constraints shifted by the error of their
    /// linearisation at the trial point (Nocedal and Wright 2006, equation 18.54).
    pub(super) fn solve_second_order_correction(&mut self) -> bool {
        let Subproblem { solver, constants, .. } = &mut self.subproblem;
        for (j, (constant, &found)) in constants.iter_mut().zip(&self.trial.constraints).enumerate()
        {
            let linear = dot(self.differences.gradients.row_slice(1 + j), &solver.step);
            let overshoot =
                if self.merit.is_equality(j) { 0.0 } else { OVERSHOOT * found.max(0.0) };
            *constant = found - linear + overshoot;
        }
        self.add_margins();
        self.solve_subproblem().0
    }

    /// Solves the program as it stands. Returns whether the step is finite, and the program's value.
    pub(super) fn solve_subproblem(&mut self) -> (bool, f64) {
        let (solver, program) = self.program();
        (solver.solve(program), solver.value(program))
    }

    fn solve_with_relaxation(&mut self) -> bool {
        for _ in 0..MAX_RELAXATIONS {
            let (solver, program) = self.program();
            if solver.solve(program) && solver.is_consistent(program) {
                return true;
            }
            let violated = self.subproblem.constants.iter_mut().filter(|constant| **constant > 0.0);
            violated.for_each(|constant| *constant *= RELAXATION);
        }
        self.solve_subproblem().0
    }

    fn program(&mut self) -> (&mut ActiveSet, Program<'_>) {
        let Subproblem { solver, bounds, constants } = &mut self.subproblem;
        let (inverse_hessian, gradients) =
            (&self.bfgs.inverse_hessian, &self.differences.gradients);
        (solver, Program { inverse_hessian, gradients, constants, bounds })
    }

    /// Tightens each inequality by its margin, and widens each equality to its band.
    fn add_margins(&mut self) {
        let (iterate, frame, differences) = (&self.iterate, &self.frame, &self.differences);
        let rounding = (FEASIBILITY_MARGIN * differences.precision).min(MAX_MARGIN);
        for (j, constant) in self.subproblem.constants.iter_mut().enumerate() {
            let gradient = self.differences.gradients.row_slice(1 + j);
            let continuous = (0..frame.len()).filter(|&i| frame.grids[i] == 0.0);
            let terms: f64 =
                continuous.map(|i| gradient[i].abs() * frame.magnitude(i, iterate.x[i])).sum();
            let margin = if self.merit.is_equality(j) {
                0.0
            } else if !iterate.cost.has_value() {
                RESTORATION_MARGIN * largest(gradient)
            } else if self.has_unrelaxable_constraints {
                rounding * terms + PROBE_MARGIN * differences.constraint_changes[j]
            } else {
                rounding * terms
            };
            *constant = self.merit.excess(j, *constant) + margin;
        }
    }
}
