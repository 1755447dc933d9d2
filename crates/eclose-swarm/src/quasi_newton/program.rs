//! The quadratic program that chooses a step.

use crate::frame::Frame;
use crate::matrix::{Matrix, add_scaled, dot};

/// Added to the dual's unit diagonal. It makes repeated or contradictory limits solvable.
const SOFTNESS: f64 = 1e-11;

/// Minimises gᵀd + ½ dᵀH⁻¹d within the walls and the linearised constraints, through its dual.
///
/// A limit is an inequality aᵀd ≤ room. The constraints come first, then the lower walls, then the
/// upper ones. The set of those that hold with equality is found by block principal pivoting, as in
/// Júdice and Pires (1994), and is kept from one step to the next.
#[derive(Default)]
pub(super) struct Program {
    pub(super) step: Vec<f64>,
    /// One for each limit.
    pub(super) multipliers: Vec<f64>,
    free_step: Vec<f64>,
    active: Vec<usize>,
    wrong: Vec<usize>,
    /// H a, for each active limit, scaled so that aᵀH a = 1.
    pushes: Matrix,
    scales: Vec<f64>,
    dual: Matrix,
    factor: Matrix,
    solution: Vec<f64>,
}

/// What a [`Program`] is about.
#[derive(Clone, Copy)]
pub(super) struct Terms<'a> {
    pub(super) x: &'a [f64],
    pub(super) frame: &'a Frame,
    pub(super) inverse_hessian: &'a Matrix,
    /// The value's gradient, and then the constraints'.
    pub(super) gradients: &'a Matrix,
    /// What each constraint would be after a step of zero.
    pub(super) constraints: &'a [f64],
}

impl Terms<'_> {
    /// The coordinate and the outward sign of a limit that is a wall.
    fn wall(&self, limit: usize) -> Option<(usize, f64)> {
        let wall = limit.checked_sub(self.constraints.len())?;
        Some(if wall < self.x.len() { (wall, -1.0) } else { (wall - self.x.len(), 1.0) })
    }

    /// aᵀ`vector`.
    fn along(&self, limit: usize, vector: &[f64]) -> f64 {
        match self.wall(limit) {
            Some((i, sign)) => sign * vector[i],
            None => dot(self.gradients.row(1 + limit), vector),
        }
    }

    fn room(&self, limit: usize) -> f64 {
        match self.wall(limit) {
            Some((i, sign)) if sign < 0.0 => self.x[i] - self.frame.lower[i],
            Some((i, _)) => self.frame.upper[i] - self.x[i],
            None => -self.constraints[limit],
        }
    }

    /// Adds `scale` × H a to `sum`.
    fn push(&self, limit: usize, scale: f64, sum: &mut [f64]) {
        match self.wall(limit) {
            Some((i, sign)) => add_scaled(sum, scale * sign, self.inverse_hessian.row(i)),
            None => self.inverse_hessian.add_product(sum, scale, self.gradients.row(1 + limit)),
        }
    }
}

impl Program {
    /// Whether a constraint, and not only a wall, shaped the step.
    pub(super) fn is_constrained(&self, constraints: usize) -> bool {
        self.active.iter().any(|&limit| limit < constraints)
    }

    /// Finds the step, and returns whether it is finite.
    pub(super) fn solve(&mut self, terms: Terms<'_>) -> bool {
        let n = terms.x.len();
        let limits = terms.constraints.len() + 2 * n;
        self.free_step.clear();
        self.free_step.resize(n, 0.0);
        terms.inverse_hessian.add_product(&mut self.free_step, -1.0, terms.gradients.row(0));
        self.multipliers.resize(limits, 0.0);

        let (mut fewest_wrong, mut chances) = (usize::MAX, 0);
        for _ in 0..if n < 100 { 30 + 3 * limits } else { 30 } {
            if !self.hold_active(terms) {
                self.active.clear();
                return false;
            }
            self.wrong.clear();
            self.wrong.extend((0..limits).filter(|&limit| {
                let (used, room) = (terms.along(limit, &self.step), terms.room(limit));
                let multiplier = self.multipliers[limit];
                multiplier < 0.0 || (multiplier == 0.0 && used - room > 1e-12 * room.abs())
            }));
            if self.wrong.is_empty() {
                break;
            }
            // Changing all at once is fast but may cycle. Changing only the last one cannot.
            if self.wrong.len() < fewest_wrong {
                (fewest_wrong, chances) = (self.wrong.len(), 3);
            }
            chances -= 1;
            for &limit in &self.wrong[if chances >= 0 { 0 } else { self.wrong.len() - 1 }..] {
                match self.active.binary_search(&limit) {
                    Ok(place) => drop(self.active.remove(place)),
                    Err(place) => self.active.insert(place, limit),
                }
            }
        }
        // Exactly on a wall, and not a rounding error away from it.
        for &limit in self.active.iter().filter(|&&limit| self.multipliers[limit] > 0.0) {
            if let Some((i, sign)) = terms.wall(limit) {
                self.step[i] = sign * terms.room(limit);
            }
        }
        self.step.iter().all(|x| x.is_finite())
    }

    /// Finds the step and the multipliers with which the active limits hold with equality.
    fn hold_active(&mut self, terms: Terms<'_>) -> bool {
        let Self { step, active, pushes, scales, dual, factor, solution, .. } = self;
        pushes.reset(active.len(), terms.x.len());
        dual.reset(active.len(), active.len());
        scales.clear();
        for (k, &limit) in active.iter().enumerate() {
            let push = pushes.row_mut(k);
            terms.push(limit, 1.0, push);
            let square = terms.along(limit, push);
            scales.push(if square > 0.0 { 1.0 / square.sqrt() } else { 0.0 });
            push.iter_mut().for_each(|x| *x *= scales[k]);
            (0..k).for_each(|other| {
                dual[(other, k)] = scales[other] * terms.along(active[other], push)
            });
            dual[(k, k)] = 1.0 + SOFTNESS;
        }
        if !factor.set_factor(dual) {
            return false;
        }
        step.clone_from(&self.free_step);
        self.multipliers.fill(0.0);
        // The second pass removes what softness and cancellation left over.
        for _ in 0..2 {
            let excess = |(&limit, scale): (&usize, &f64)| {
                scale * (terms.along(limit, step) - terms.room(limit))
            };
            solution.clear();
            solution.extend(active.iter().zip(&*scales).map(excess));
            factor.solve_transposed(solution);
            factor.solve(solution);
            for (k, &limit) in active.iter().enumerate() {
                add_scaled(step, -solution[k], pushes.row(k));
                self.multipliers[limit] += solution[k] * scales[k];
            }
        }
        // A zero would read as inactive.
        for &limit in &*active {
            if self.multipliers[limit] == 0.0 {
                self.multipliers[limit] = f64::MIN_POSITIVE;
            }
        }
        true
    }
}
