//! The quadratic program that chooses a step.

use eclose_core::matrix::{Matrix, add_scaled, dot, largest};
use ndarray::Array2;

/// Added to the dual's unit diagonal. It makes repeated or contradictory limits solvable.
const SOFTNESS: f64 = 1e-11;

/// The most discrete coordinates for which both roundings are compared.
const MAX_BRANCHED: usize = 16;

/// From so many variables on, a change of limits is dear, and a rough step has to do.
const MANY: usize = 100;

/// Minimises gᵀd + ½ dᵀH⁻¹d within the walls and the linearised constraints, through its dual.
///
/// A limit is an inequality aᵀd ≤ room. The constraints come first, then the lower walls, then the
/// upper ones. The set of those that hold with equality is found by block principal pivoting, as in
/// Júdice and Pires (1994), or one at a time where that makes no headway. The set is kept from one
/// step to the next.
#[derive(Default)]
pub(super) struct Program {
    pub(super) step: Vec<f64>,
    /// One for each limit.
    pub(super) multipliers: Vec<f64>,
    free_step: Vec<f64>,
    active: Vec<usize>,
    wrong: Vec<usize>,
    /// The latest multipliers of which none was negative.
    last_valid: Vec<f64>,
    /// H a, for each active limit, scaled so that aᵀH a = 1.
    pushes: Array2<f64>,
    scales: Vec<f64>,
    dual: Array2<f64>,
    factor: Array2<f64>,
    solution: Vec<f64>,
}

/// What a [`Program`] is about.
#[derive(Clone, Copy)]
pub(super) struct Terms<'a> {
    /// The least and the greatest step in each coordinate.
    pub(super) walls: &'a [[f64; 2]],
    pub(super) inverse_hessian: &'a Array2<f64>,
    /// The value's gradient, and then the constraints'.
    pub(super) gradients: &'a Array2<f64>,
    /// What each constraint would be after a step of zero.
    pub(super) constraints: &'a [f64],
}

impl Terms<'_> {
    fn within<'b>(&'b self, walls: &'b [[f64; 2]]) -> Terms<'b> {
        let Self { inverse_hessian, gradients, constraints, .. } = *self;
        Terms { walls, inverse_hessian, gradients, constraints }
    }

    /// The coordinate and the outward sign of a limit that is a wall.
    fn wall(&self, limit: usize) -> Option<(usize, f64)> {
        let wall = limit.checked_sub(self.constraints.len())?;
        Some(if wall < self.walls.len() { (wall, -1.0) } else { (wall - self.walls.len(), 1.0) })
    }

    /// aᵀ`vector`.
    fn along(&self, limit: usize, vector: &[f64]) -> f64 {
        match self.wall(limit) {
            Some((i, sign)) => sign * vector[i],
            None => dot(self.gradients.row_slice(1 + limit), vector),
        }
    }

    fn room(&self, limit: usize) -> f64 {
        match self.wall(limit) {
            Some((i, sign)) if sign < 0.0 => -self.walls[i][0],
            Some((i, _)) => self.walls[i][1],
            None => -self.constraints[limit],
        }
    }

    /// Adds `scale` × H a to `sum`.
    fn push(&self, limit: usize, scale: f64, sum: &mut [f64]) {
        match self.wall(limit) {
            Some((i, sign)) => add_scaled(sum, scale * sign, self.inverse_hessian.row_slice(i)),
            None => {
                self.inverse_hessian.add_product(sum, scale, self.gradients.row_slice(1 + limit))
            }
        }
    }
}

impl Program {
    /// Whether a constraint, and not only a wall, shaped the step.
    pub(super) fn is_constrained(&self, constraints: usize) -> bool {
        self.active.iter().any(|&limit| limit < constraints)
    }

    /// Finds a step in which each coordinate that has a grid moves by whole cells of it, and returns
    /// whether it is finite. It closes `walls` on those coordinates one by one, each time on the side
    /// that costs less.
    pub(super) fn solve_on_grids(
        &mut self,
        terms: Terms<'_>,
        walls: &mut [[f64; 2]],
        grids: &[f64],
    ) -> bool {
        let discrete = || grids.iter().enumerate().filter(|&(_, &grid)| grid > 0.0);
        let few = discrete().count() <= MAX_BRANCHED;
        if !self.solve(terms.within(walls)) {
            return false;
        }
        for (i, grid) in discrete() {
            let cells = self.step[i].clamp(walls[i][0], walls[i][1]) / grid;
            let (near, far) = (cells.round(), cells.floor() + cells.ceil() - cells.round());
            let mut value_at = |cells: f64| {
                walls[i] = [cells * grid; 2];
                let terms = terms.within(walls);
                if self.solve(terms) { self.value(terms) } else { f64::INFINITY }
            };
            let (mut chosen, is_open) = (near, few && near != far);
            if is_open && value_at(far) < value_at(near) {
                // Solved again, so that the next coordinate starts from this side's step.
                chosen = far;
                value_at(far);
            }
            walls[i] = [chosen * grid; 2];
        }
        discrete().next().is_none() || self.solve(terms.within(walls))
    }

    /// The program's value at its solution. It is huge where the limits contradict each other.
    fn value(&self, terms: Terms<'_>) -> f64 {
        let held = self.active.iter().map(|&limit| self.multipliers[limit] * terms.room(limit));
        (dot(terms.gradients.row_slice(0), &self.step) - held.sum::<f64>()) / 2.0
    }

    /// Finds the step, and returns whether it is finite.
    pub(super) fn solve(&mut self, terms: Terms<'_>) -> bool {
        let n = terms.walls.len();
        let limits = terms.constraints.len() + 2 * n;
        self.free_step.clear();
        self.free_step.resize(n, 0.0);
        terms.inverse_hessian.add_product(&mut self.free_step, -1.0, terms.gradients.row_slice(0));
        self.multipliers.resize(limits, 0.0);

        let (mut fewest_wrong, mut chances) = (usize::MAX, 3);
        self.last_valid.clear();
        for _ in 0..if n < MANY { 50 + 10 * n } else { 30 } {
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
            if self.wrong.len() < fewest_wrong && chances > 0 {
                (fewest_wrong, chances) = (self.wrong.len(), 4);
            }
            chances = if self.wrong.len() > n { 0 } else { chances - 1 };
            if chances <= 0 {
                let limit = self.surest_change(terms);
                self.wrong.clear();
                self.wrong.push(limit);
            }
            for &limit in &self.wrong {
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

    /// One wrong limit whose change cannot lead to a cycle, as in Lawson and Hanson's non-negative
    /// least squares: the first whose multiplier turns negative, or else the most violated.
    fn surest_change(&mut self, terms: Terms<'_>) -> usize {
        let Self { multipliers, last_valid, wrong, step, .. } = self;
        last_valid.resize(multipliers.len(), 0.0);
        let negative = wrong.iter().filter(|&&limit| multipliers[limit] < 0.0);
        let crossings = negative
            .map(|&limit| (last_valid[limit] / (last_valid[limit] - multipliers[limit]), limit));
        if let Some((share, limit)) = crossings.min_by(|a, b| a.0.total_cmp(&b.0)) {
            for (valid, new) in last_valid.iter_mut().zip(&*multipliers) {
                *valid = (*valid + share * (new - *valid)).max(0.0);
            }
            return limit;
        }
        last_valid.clone_from(multipliers);
        let distances = wrong.iter().map(|&limit| {
            let steepness = if terms.wall(limit).is_some() {
                1.0
            } else {
                largest(terms.gradients.row_slice(1 + limit))
            };
            ((terms.along(limit, step) - terms.room(limit)) / steepness, limit)
        });
        distances.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(wrong[0], |(_, limit)| limit)
    }

    /// Finds the step and the multipliers with which the active limits hold with equality.
    fn hold_active(&mut self, terms: Terms<'_>) -> bool {
        let Self { step, active, pushes, scales, dual, factor, solution, .. } = self;
        pushes.reset(active.len(), terms.walls.len());
        dual.reset(active.len(), active.len());
        scales.clear();
        for (k, &limit) in active.iter().enumerate() {
            let push = pushes.row_slice_mut(k);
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
                add_scaled(step, -solution[k], pushes.row_slice(k));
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

#[cfg(test)]
mod tests {
    use eclose_core::seeded;
    use rand::RngExt;

    use super::*;

    #[test]
    fn random_programs_are_solved_to_their_optimality_conditions() {
        let mut rng = seeded(1);
        for (n, m) in [(1, 0), (2, 9), (5, 3), (8, 200), (30, 0), (30, 40)].repeat(10) {
            let mut gradients = Array2::zeros((1 + m, n));
            (0..=m).for_each(|row| {
                gradients.row_slice_mut(row).fill_with(|| rng.random_range(-3.0..3.0))
            });
            let mut inverse_hessian = Array2::eye(n);
            for (i, j) in (0..n).flat_map(|i| (0..n).map(move |j| (i, j))) {
                inverse_hessian[(i, j)] += gradients[(m, i)] * gradients[(m, j)];
            }
            let constraints: Vec<f64> = (0..m).map(|_| rng.random_range(-1.0..0.0)).collect();
            let walls = &vec![[-0.5, 1.0]; n];
            let terms = Terms {
                walls,
                inverse_hessian: &inverse_hessian,
                gradients: &gradients,
                constraints: &constraints,
            };
            let mut program = Program::default();
            assert!(program.solve(terms));

            let mut residual = program.step.clone();
            inverse_hessian.add_product(&mut residual, 1.0, gradients.row_slice(0));
            for (limit, &multiplier) in program.multipliers.iter().enumerate() {
                let slack = terms.room(limit) - terms.along(limit, &program.step);
                assert!(
                    multiplier >= 0.0 && slack > -1e-8 && multiplier * slack < 1e-6,
                    "{n}, {m}"
                );
                terms.push(limit, multiplier, &mut residual);
            }
            assert!(largest(&residual) < 1e-6, "{n}, {m}");
        }
    }
}
