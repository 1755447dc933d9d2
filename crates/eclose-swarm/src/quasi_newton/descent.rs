//! One descent, from its start to a local minimum.

use std::mem;

use eclose_core::{Cost, Evaluator, Reals, Stop};

use super::program::{Program, Terms};
use super::site::Site;
use super::slopes::Slopes;
use crate::frame::{Frame, power_of_two_below};
use crate::handover::Valley;
use crate::matrix::{Matrix, add_scaled, dot};

/// Why a descent ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum End {
    /// The model promises no gain that the value's digits could show.
    Minimum,
    /// The slopes mislead, as at a kink, on a plateau or beside failures.
    Stuck,
    /// It gains too little ever to reach the best point known.
    Hopeless,
}

pub(super) struct Descent {
    frame: Frame,
    site: Site,
    trial: Site,
    candidate: Site,
    /// Values are divided by this, so that their squares neither overflow nor vanish.
    unit: f64,
    slopes: Slopes,
    inverse_hessian: Matrix,
    program: Program,
    /// What a unit of each constraint's violation costs in the merit.
    penalties: Vec<f64>,
    /// The last step, with the gradients and the multipliers from before it.
    last: LastStep,
    /// The merit gained in the last iterations, the latest first.
    gains: [f64; 3],
    iterations: usize,
    moves: usize,
    work: Vec<f64>,
    change: Vec<f64>,
}

#[derive(Default)]
struct LastStep {
    step: Vec<f64>,
    /// Its share of the program's step, or zero once it has been learnt from.
    length: f64,
    gradients: Matrix,
    multipliers: Vec<f64>,
}

impl Descent {
    pub(super) fn new(site: Site, frame: &Frame) -> Self {
        Self {
            frame: frame.clone(),
            unit: power_of_two_below(site.cost.value().abs().max(1e-200))
                .min(if site.cost.value() == 0.0 { 1.0 } else { f64::MAX })
                .max(if site.cost.value() == 0.0 { 1.0 } else { 0.0 }),
            slopes: Slopes::new(site.genes.len()),
            inverse_hessian: Matrix::default(),
            program: Program::default(),
            penalties: vec![0.0; site.constraints.len()],
            last: LastStep::default(),
            gains: [f64::INFINITY; 3],
            iterations: 0,
            moves: 0,
            work: Vec::new(),
            change: Vec::new(),
            trial: site.clone(),
            candidate: site.clone(),
            site,
        }
    }

    /// Makes one iteration: a batch for the slopes, and a search along one line.
    pub(super) fn advance(
        &mut self,
        rival: Cost,
        evaluator: &mut Evaluator<'_, Reals>,
    ) -> Result<Option<End>, Stop> {
        let noise = f64::EPSILON * (self.site.cost.value() / self.unit).abs();
        if self.iterations == 0 {
            self.slopes.aim_along_axes(&self.site);
        } else {
            let rise = 4.0 * noise + 1e-14 * self.gains[0];
            if !self.slopes.aim(&self.site, &self.frame, &self.inverse_hessian, rise) {
                return Ok(Some(End::Stuck));
            }
        }
        if !self.slopes.measure(&self.site, &self.frame, self.unit, evaluator)? {
            return Ok(Some(End::Stuck));
        }
        if self.iterations == 0 {
            self.guess_hessian();
        } else if self.last.length > 0.0 {
            self.learn();
        }
        self.iterations += 1;

        let Some(promise) = self.plan() else { return Ok(Some(End::Stuck)) };
        if promise <= 30.0 * noise && self.site.cost.is_feasible() {
            return Ok(Some(if self.moves > 0 { End::Minimum } else { End::Stuck }));
        }
        let before = self.merit(&self.site);
        let length = self.search_line(promise, evaluator)?;
        if length == 0.0 {
            if promise <= 1e4 * noise && self.site.cost.is_feasible() {
                return Ok(Some(End::Minimum));
            }
            self.gains[0] = self.gains[0].min(promise);
            return Ok(mem::replace(&mut self.slopes.central, true).then_some(End::Stuck));
        }
        self.gains = [before - self.merit(&self.trial), self.gains[0], self.gains[1]];
        self.accept(length);
        Ok(self.verdict(rival))
    }

    /// The valley in which the descent is, as wide as its last gains suggest.
    pub(super) fn valley(&self) -> Option<Valley> {
        let n = self.frame.len();
        if self.moves < n + 1 {
            return None;
        }
        let mut covariance = self.inverse_hessian.clone();
        let widest = (0..n).map(|i| covariance[(i, i)]).fold(0.0, f64::max);
        let gain: f64 = self.gains.iter().filter(|gain| gain.is_finite()).sum();
        let scale = gain.clamp(1e-8 / widest, 0.01 / widest);
        (0..n).for_each(|i| covariance.row_mut(i).iter_mut().for_each(|x| *x *= scale));
        let (genes, indices) = (self.site.genes.clone(), self.frame.indices.clone());
        Some(Valley { genes, indices, covariance })
    }

    fn verdict(&self, rival: Cost) -> Option<End> {
        let behind = (self.site.cost.value() - rival.value()) / self.unit;
        let n = self.frame.len();
        if rival.is_feasible() && self.gains[0] + self.gains[1] < 0.01 * behind {
            Some(End::Hopeless)
        } else if self.iterations >= 50 + 10 * n {
            Some(End::Stuck)
        } else {
            None
        }
    }

    /// A diagonal with which the first step crosses a good part of the box. BFGS soon mends an
    /// inverse Hessian that is too large, and only slowly one that is too small.
    fn guess_hessian(&mut self) {
        let (n, gradient) = (self.frame.len(), self.slopes.gradients.row(0));
        self.work.clear();
        self.work.extend(gradient.iter().map(|slope| slope.abs()).filter(|&slope| slope > 0.0));
        self.work.sort_by(f64::total_cmp);
        let typical = self.work.get(self.work.len() / 2).copied().unwrap_or(1.0);
        self.inverse_hessian.reset(n, n);
        for (i, slope) in gradient.iter().enumerate() {
            // A slope far from the others tells of a variable on another scale.
            let slope = if *slope == 0.0 {
                typical
            } else {
                typical.clamp(slope.abs() / 5.0, slope.abs() * 100.0)
            };
            self.inverse_hessian[(i, i)] = 0.3 * self.frame.range(i) / slope;
        }
    }

    /// The BFGS update for the Lagrangian, with Powell's damping where it curves the wrong way.
    fn learn(&mut self) {
        let Self { last, slopes, change: y, work, inverse_hessian, site, .. } = self;
        let (s, n, m) = (&last.step, site.x.len(), site.constraints.len());
        y.clear();
        y.resize(n, 0.0);
        // The program made B d the negative of the old Lagrangian's gradient.
        work.clear();
        work.extend((0..n).map(|i| last.multipliers[m + i] - last.multipliers[m + n + i]));
        for (row, &weight) in [1.0].iter().chain(&last.multipliers[..m]).enumerate() {
            add_scaled(y, weight, slopes.gradients.row(row));
            add_scaled(y, -weight, last.gradients.row(row));
            add_scaled(work, -weight, last.gradients.row(row));
        }
        let length = mem::take(&mut last.length).min(1.0);
        let (expected, found) = (length * dot(s, work), dot(s, y));
        if found < 0.2 * expected && expected > 0.0 {
            let theta = (1.0 - 0.2) * expected / (expected - found);
            y.iter_mut()
                .zip(&*work)
                .for_each(|(y, bd)| *y = theta * *y + (1.0 - theta) * length * bd);
        }
        let curvature = dot(s, y);
        let hy = work;
        hy.fill(0.0);
        inverse_hessian.add_product(hy, 1.0 / curvature, y);
        let stretch = (1.0 + dot(y, hy)) / curvature;
        if curvature > 0.0 && stretch.is_finite() {
            for i in 0..n {
                for (j, cell) in inverse_hessian.row_mut(i).iter_mut().enumerate() {
                    *cell += stretch * (s[i] * s[j]) - (s[i] * hy[j] + hy[i] * s[j]);
                }
            }
        }
    }

    /// Chooses a step, and returns the merit's rate of fall along it.
    fn plan(&mut self) -> Option<f64> {
        self.work.clone_from(&self.site.constraints);
        self.solve_program().then_some(())?;
        self.last.multipliers.clone_from(&self.program.multipliers);
        let (step, gradients) = (&self.program.step, &self.slopes.gradients);
        let mut promise = -dot(gradients.row(0), step);
        for (j, penalty) in self.penalties.iter_mut().enumerate() {
            let needed = 1.5 * self.program.multipliers[j].abs();
            *penalty = needed.max((*penalty + needed) / 2.0).min(needed.max(*penalty * 0.5) * 10.0);
            let now = self.site.constraints[j];
            promise += *penalty * (now.max(0.0) - (now + dot(gradients.row(1 + j), step)).max(0.0));
        }
        promise.is_finite().then_some(promise)
    }

    /// Solves the program for the constraints in `work`, and aims a hair inside them, since a
    /// point that is outside by a rounding error is no answer.
    fn solve_program(&mut self) -> bool {
        let Self { site, frame, inverse_hessian, slopes, work, .. } = self;
        for (j, constraint) in work.iter_mut().enumerate() {
            let terms = slopes.gradients.row(1 + j).iter().zip(&site.x);
            *constraint += 1e-13 * terms.map(|(slope, x)| (slope * x).abs()).sum::<f64>();
        }
        let (x, gradients) = (&site.x, &slopes.gradients);
        self.program.solve(Terms { x, frame, inverse_hessian, gradients, constraints: work })
    }

    fn merit(&self, site: &Site) -> f64 {
        let violations = site.constraints.iter().map(|constraint| constraint.max(0.0));
        let penalty: f64 = violations.zip(&self.penalties).map(|(v, penalty)| v * penalty).sum();
        let merit = site.cost.value() / self.unit + penalty;
        if merit.is_nan() { f64::INFINITY } else { merit }
    }

    /// Leaves a better point in `trial`, and returns its share of the step, or else zero.
    ///
    /// A point on the line costs one evaluation, where new slopes cost one for each variable, so
    /// the line is searched more closely than is usual.
    fn search_line(
        &mut self,
        promise: f64,
        evaluator: &mut Evaluator<'_, Reals>,
    ) -> Result<f64, Stop> {
        let start = self.merit(&self.site);
        let constrained = self.program.is_constrained(self.penalties.len());
        self.last.step.clone_from(&self.program.step);
        let (mut length, mut best, mut too_long) = (1.0, (0.0, 0.0), f64::INFINITY);
        let mut refinements = 0;
        for attempt in 0..12 {
            self.candidate.move_to(&self.site, length, &self.last.step, &self.frame, evaluator)?;
            if attempt == 0 && !self.candidate.cost.is_feasible() {
                self.correct(evaluator)?;
            }
            let rise = self.merit(&self.candidate) - start;
            if rise < best.1 && rise < -1e-4 * length.min(1.0) * promise {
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
                length =
                    lowest.clamp(if rise.is_finite() { 0.05 } else { 0.3 } * length, 0.5 * length);
                continue;
            }
            let next = lowest.min(4.0 * length).min((length + too_long) / 2.0);
            let further_gain = rise - next * (bend * next - promise);
            refinements += 1;
            if constrained
                || further_gain < -rise * 0.5 / self.frame.len() as f64
                || refinements > 4
            {
                break;
            }
            length = next;
        }
        Ok(best.0)
    }

    /// Bends a full step back inside the curved constraints that it left: the second-order
    /// correction, with some overshoot so that the result is feasible.
    fn correct(&mut self, evaluator: &mut Evaluator<'_, Reals>) -> Result<(), Stop> {
        for _ in 0..2 {
            if self.candidate.cost.is_failed() || self.candidate.cost.is_feasible() {
                break;
            }
            self.work.clear();
            for (j, &found) in self.candidate.constraints.iter().enumerate() {
                let linear = dot(self.slopes.gradients.row(1 + j), &self.program.step);
                self.work.push(found - linear + 0.2 * found.max(0.0));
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

    fn accept(&mut self, length: f64) {
        for ((step, new), old) in self.last.step.iter_mut().zip(&self.trial.x).zip(&self.site.x) {
            *step = new - old;
        }
        self.last.length = length;
        self.last.gradients.copy_from(&self.slopes.gradients);
        mem::swap(&mut self.site, &mut self.trial);
        self.moves += 1;
    }
}
