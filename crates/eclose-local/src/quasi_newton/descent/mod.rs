//! One descent, from its start to a local minimum.

mod steps;

use std::mem;

use eclose_core::frame::{Frame, power_of_two_below};
use eclose_core::matrix::{Matrix, dot};
use eclose_core::{Cost, Evaluator, Reals, Stop};

use super::curvature::Curvature;
use super::program::{Program, Terms};
use super::site::Site;
use super::slopes::Slopes;

/// In rounding errors of the value: the promise that is not worth a step, and the one whose failure
/// is no surprise.
const INVISIBLE: f64 = 30.0;
const NEGLIGIBLE: f64 = 1e4;

/// A descent that fails within so many moves was blind.
const FEW_MOVES: usize = 6;

/// A descent goes on while two iterations close this share of its distance to the best value.
const HOPE: f64 = 0.01;

/// How many times its multiplier a constraint's violation costs.
const PENALTY: f64 = 1.5;

/// Why a descent ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum End {
    /// The model promises no gain that the value's digits could show.
    Minimum,
    /// The slopes misled from the start, as on a plateau or where values have few digits.
    Blind,
    /// The slopes have come to mislead, as at a kink or beside failures.
    Stuck,
    /// It gains too little ever to reach the best point known.
    Hopeless,
}

pub(super) struct Descent {
    pub(super) frame: Frame,
    pub(super) site: Site,
    trial: Site,
    candidate: Site,
    /// Values are divided by this, so that their squares neither overflow nor vanish.
    unit: f64,
    slopes: Slopes,
    curvature: Curvature,
    program: Program,
    /// The least and the greatest step in each coordinate.
    walls: Vec<[f64; 2]>,
    /// What the program takes each constraint to be after a step of zero.
    levels: Vec<f64>,
    direction: Vec<f64>,
    /// What a unit of each constraint's violation costs in the merit.
    penalties: Vec<f64>,
    /// The longest step of a whole number, in the frame's units.
    stride: f64,
    /// The merit gained in the last iterations, the latest first.
    gains: [f64; 2],
    /// The merit gained in the present lap of iterations, and in the one before.
    laps: [f64; 2],
    iterations: usize,
    /// The iterations that found a better point.
    pub(super) moves: usize,
}

impl Descent {
    /// A descent that takes the objective's values to have the relative error `precision`.
    pub(super) fn new(site: Site, frame: Frame, precision: f64) -> Self {
        let size = site.cost.value().abs();
        Self {
            frame,
            unit: if size == 0.0 { 1.0 } else { power_of_two_below(size.max(1e-200)) },
            slopes: Slopes::new(site.genes.len(), precision),
            curvature: Curvature::default(),
            program: Program::default(),
            walls: Vec::new(),
            levels: Vec::new(),
            direction: Vec::new(),
            penalties: vec![0.0; site.constraints.len()],
            stride: 1.0,
            gains: [f64::INFINITY; 2],
            laps: [0.0; 2],
            iterations: 0,
            moves: 0,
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
        let size = (self.site.cost.value() / self.unit).abs();
        if !self.measure(size, evaluator)? {
            return Ok(Some(self.failure()));
        }
        let mut length = if self.leap(evaluator)? { 1.0 } else { 0.0 };
        if length == 0.0 {
            let Some(promise) = self.plan(0.0) else { return Ok(Some(self.failure())) };
            // An infeasible point is never an answer, however little a step promises.
            let rounding =
                if self.site.cost.is_feasible() { f64::EPSILON * size } else { f64::NEG_INFINITY };
            if promise <= INVISIBLE * rounding {
                let is_sure = self.moves > 0 && self.slopes.precision == f64::EPSILON;
                return Ok(Some(if is_sure { End::Minimum } else { self.failure() }));
            }
            length = self.search_line(promise, evaluator)?;
            if length == 0.0 && promise <= NEGLIGIBLE * rounding {
                return Ok(Some(End::Minimum));
            } else if length == 0.0 {
                // Differences on both sides may yet show the way.
                self.gains[0] = self.gains[0].min(promise);
                let was_central = mem::replace(&mut self.slopes.central, true);
                return Ok(Some(self.failure()).filter(|&end| was_central || end == End::Blind));
            }
        }
        self.gains = [self.merit(&self.site) - self.merit(&self.trial), self.gains[0]];
        self.curvature.note_step(&self.site.x, &self.trial.x, length);
        mem::swap(&mut self.site, &mut self.trial);
        self.moves += 1;
        Ok(self.verdict(rival))
    }

    fn failure(&self) -> End {
        if self.moves <= FEW_MOVES { End::Blind } else { End::Stuck }
    }

    fn verdict(&mut self, rival: Cost) -> Option<End> {
        let behind = (self.site.cost.value() - rival.value()) / self.unit;
        if rival.is_feasible() && self.gains[0] + self.gains[1] < HOPE * behind {
            return Some(End::Hopeless);
        }
        self.laps[0] += self.gains[0];
        let lap = 15 + 3 * self.frame.len();
        if !self.moves.is_multiple_of(lap) {
            return None;
        }
        // Steady gains tell of a long, curved valley. Gains that have dwindled for so long without
        // an end tell of a function that is not smooth.
        let [last, before] = self.laps;
        self.laps = [0.0, last];
        let is_steady = last > 0.1 * before && last > 0.1 * behind;
        (self.moves >= 3 * lap && !is_steady).then_some(End::Stuck)
    }

    /// Measures the slopes and learns from them. Returns whether they are of any use.
    fn measure(&mut self, size: f64, evaluator: &mut Evaluator<'_, Reals>) -> Result<bool, Stop> {
        let Self { site, frame, slopes, curvature, .. } = self;
        // A difference is most exact where curvature and rounding add alike to its error. Near a
        // value of zero, the last gain is the better guide to the size of what was rounded.
        let rise = slopes.precision * (4.0 * size + 50.0 * self.gains[0]);
        if self.iterations == 0 {
            slopes.aim_along_axes(site, frame);
        } else if !slopes.aim(site, frame, &curvature.inverse, rise) {
            return Ok(false);
        }
        if !slopes.measure(site, frame, self.unit, evaluator)? {
            return Ok(false);
        }
        if self.iterations == 0 {
            curvature.guess(slopes.gradients.row_slice(0), frame);
        } else {
            curvature.learn(&slopes.gradients);
        }
        self.iterations += 1;
        Ok(true)
    }

    /// Chooses a direction in which no whole number moves by more than `stride`, and returns the
    /// merit's rate of fall along it.
    fn plan(&mut self, stride: f64) -> Option<f64> {
        let Self { site, frame, walls, .. } = self;
        walls.clear();
        walls.extend(site.x.iter().zip(&frame.grids).enumerate().map(|(i, (x, &grid))| {
            let reach = if grid > 0.0 { (stride / grid).floor() * grid } else { f64::INFINITY };
            [(frame.lower[i] - x).max(-reach), (frame.upper[i] - x).min(reach)]
        }));
        self.levels.clone_from(&self.site.constraints);
        self.solve_program().then_some(())?;
        self.direction.clone_from(&self.program.step);
        let gradients = &self.slopes.gradients;
        self.curvature.expect(&self.program, gradients);
        let mut promise = -dot(gradients.row_slice(0), &self.direction);
        for (j, penalty) in self.penalties.iter_mut().enumerate() {
            let needed = PENALTY * self.program.multipliers[j].abs();
            *penalty = needed.max((*penalty + needed) / 2.0);
            let now = self.site.constraints[j];
            let then = now + dot(gradients.row_slice(1 + j), &self.direction);
            promise += *penalty * (now.max(0.0) - then.max(0.0));
        }
        promise.is_finite().then_some(promise)
    }

    /// Solves the program for the constraints in `levels`, and aims a hair inside them, since a
    /// point that is outside by a rounding error is no answer.
    fn solve_program(&mut self) -> bool {
        let Self { site, frame, slopes, levels, .. } = self;
        let hair = (500.0 * slopes.precision).min(1e-6);
        for (j, level) in levels.iter_mut().enumerate() {
            let terms = slopes.gradients.row_slice(1 + j).iter().zip(&site.x).enumerate();
            let terms = terms.filter(|&(i, _)| frame.grids[i] == 0.0);
            *level += hair
                * terms.map(|(i, (slope, &x))| slope.abs() * frame.magnitude(i, x)).sum::<f64>();
        }
        let (inverse_hessian, gradients) = (&self.curvature.inverse, &slopes.gradients);
        let terms = Terms { walls: &[], inverse_hessian, gradients, constraints: levels };
        self.program.solve_on_grids(terms, &mut self.walls, &frame.grids)
    }

    fn merit(&self, site: &Site) -> f64 {
        let violations = site.constraints.iter().map(|constraint| constraint.max(0.0));
        let penalty: f64 = violations.zip(&self.penalties).map(|(v, penalty)| v * penalty).sum();
        let merit = site.cost.value() / self.unit + penalty;
        if merit.is_nan() { f64::INFINITY } else { merit }
    }
}
