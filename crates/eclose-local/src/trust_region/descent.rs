//! One descent. Each iteration fits the models and evaluates one point: a trust-region step, or
//! after a failed one, a geometry step if the points are badly poised.

use std::mem;

use eclose_core::frame::Frame;
use eclose_core::{Evaluator, Reals, Stop};

use super::model::QuadraticModel;
use super::region::Region;
use super::subproblem::{Setting, Subproblem};
use crate::merit::Merit;
use crate::point::Point;

/// The ratios of actual to predicted reduction above which a step is very good, and acceptable.
const VERY_GOOD_RATIO: f64 = 0.6;
const ACCEPTABLE_RATIO: f64 = 0.1;

/// After a very good step, the radius is this many times its length.
const EXPANSION: f64 = 2.5;

/// The radius follows a short step down, but only to this share of itself if the step was
/// acceptable, and to this if it was not. Faster shrinking leaves the samples too far away.
const LEAST_AFTER_SUCCESS: f64 = 0.8;
const LEAST_AFTER_FAILURE: f64 = 0.5;

/// The factor on the radius when a step failed although the points were well poised.
const CONTRACTION: f64 = 0.7;

/// The factor on the radius when noise hides what the model predicts over the whole region.
const NOISE_EXPANSION: f64 = 1.5;

/// A step under this share of the radius is not evaluated: the radius shrinks in its place.
const SHORT_STEP: f64 = 0.02;

/// The points are badly poised if a slope's variance is this many times that of a value.
const BADLY_POISED: f64 = 3.0;

/// The radius stays under this share of the ranges. The descent ends at the least.
const MAX_RADIUS: f64 = 0.5;
const MIN_RADIUS: f64 = 1e-8;

/// It also ends after so many iterations without a gain: some, and more for each variable.
const PATIENCE: usize = 20;
const PATIENCE_PER_VARIABLE: usize = 4;

/// The standard deviations of noise that such a gain must exceed.
const CLEAR_GAIN: f64 = 2.0;

pub(super) struct Descent {
    frame: Frame,
    centre: Point,
    trial: Point,
    /// Values are divided by this, so that their squares neither overflow nor vanish.
    unit: f64,
    region: Region,
    pub(super) model: QuadraticModel,
    subproblem: Subproblem,
    merit: Merit,
    has_first_points: bool,
    last_step_failed: bool,
    /// The iterations since the centre last gained more than noise.
    idle_iterations: usize,
    step: Vec<f64>,
}

impl Descent {
    /// A descent that uses the memory of an earlier one's `model`.
    pub(super) fn new(start: Point, frame: Frame, radius: f64, mut model: QuadraticModel) -> Self {
        model.restart(&start);
        Self {
            unit: start.value_unit(),
            region: Region::new(&frame, radius),
            model,
            subproblem: Subproblem::default(),
            merit: Merit::default(),
            has_first_points: false,
            last_step_failed: false,
            idle_iterations: 0,
            step: Vec::new(),
            frame,
            trial: start.clone(),
            centre: start,
        }
    }

    pub(super) fn centre(&self) -> &[f64] {
        &self.centre.genes
    }

    /// Makes one iteration, and returns whether the descent has ended.
    pub(super) fn iterate(&mut self, evaluator: &mut Evaluator<'_, Reals>) -> Result<bool, Stop> {
        if !mem::replace(&mut self.has_first_points, true) {
            return self.compass_search(evaluator).map(|()| false);
        }
        let last_step_failed = mem::take(&mut self.last_step_failed);
        self.model.read_history(&self.centre, &self.frame, evaluator);
        if !self.model.fit(&self.centre, &self.region, self.unit, last_step_failed) {
            return Ok(true);
        }
        self.merit.find_equalities(&self.centre.constraints, evaluator);
        self.idle_iterations += 1;

        // Was the last failure the fault of the points, or of the radius?
        let is_badly_poised = last_step_failed
            && self.model.regression.least_known_slope(&mut self.step) > BADLY_POISED;
        if is_badly_poised {
            self.geometry_step(evaluator)?;
        } else {
            if last_step_failed {
                self.region.radius *= CONTRACTION;
            }
            self.trust_region_step(evaluator)?;
        }
        self.region.radius = self.region.radius.min(MAX_RADIUS);
        let patience = PATIENCE + PATIENCE_PER_VARIABLE * self.frame.len();
        Ok(self.region.radius < MIN_RADIUS || self.idle_iterations > patience)
    }

    /// Probes each coordinate at the radius, and on the other side too unless that gained.
    fn compass_search(&mut self, evaluator: &mut Evaluator<'_, Reals>) -> Result<(), Stop> {
        for i in 0..self.frame.len() {
            self.step.clear();
            self.step.resize(self.frame.len(), 0.0);
            for side in [1.0, -1.0] {
                self.step[i] = side * self.region.radius * self.frame.range(i);
                if self.frame.nearest(i, self.centre.x[i] + self.step[i]) == self.centre.x[i] {
                    continue;
                }
                self.trial.move_to(&self.centre, 1.0, &self.step, &self.frame, evaluator)?;
                let is_comparable = self.trial.constraints.len() == self.centre.constraints.len();
                if self.trial.cost < self.centre.cost
                    && self.trial.cost.has_value()
                    && is_comparable
                {
                    mem::swap(&mut self.centre, &mut self.trial);
                    break;
                }
            }
        }
        Ok(())
    }

    /// Evaluates the lowest point of the model, and fits the radius to how well it was predicted.
    fn trust_region_step(&mut self, evaluator: &mut Evaluator<'_, Reals>) -> Result<(), Stop> {
        let Self { centre, frame, model, region, .. } = self;
        let predicted =
            self.subproblem.solve(Setting { centre, frame, model, region }, &mut self.merit);
        let radius = region.radius;
        let length = predicted.map_or(0.0, |_| region.length(&self.subproblem.step));
        let is_worth_a_point = length >= SHORT_STEP * radius || model.noise > 0.0;
        let Some(predicted) = predicted.filter(|&predicted| predicted > 0.0 && is_worth_a_point)
        else {
            self.last_step_failed = true;
            region.radius *= LEAST_AFTER_FAILURE;
            return Ok(());
        };
        // Curvature adds this much at the region's edge, in the direction of the step.
        let is_lost_in_noise = predicted * (radius / length).powi(2) < model.noise;
        region.adapt_shape(&self.subproblem.shifted_hessian);

        self.step.clone_from(&self.subproblem.step);
        let ratio = self.try_step(evaluator)? / predicted;
        self.last_step_failed = is_lost_in_noise || ratio <= ACCEPTABLE_RATIO;
        self.region.radius = if is_lost_in_noise {
            NOISE_EXPANSION * radius
        } else if ratio > VERY_GOOD_RATIO {
            (EXPANSION * length).max(LEAST_AFTER_SUCCESS * radius)
        } else if ratio > ACCEPTABLE_RATIO {
            length.max(LEAST_AFTER_SUCCESS * radius)
        } else {
            length.clamp(LEAST_AFTER_FAILURE * radius, radius)
        };
        Ok(())
    }

    /// Evaluates a point at the region's edge along the least known slope, which is in `step`.
    fn geometry_step(&mut self, evaluator: &mut Evaluator<'_, Reals>) -> Result<(), Stop> {
        self.region.to_step(&mut self.step);
        // The side that the bounds cut less, or if they cut neither much, the lower one.
        let [forwards, backwards] = [1.0, -1.0].map(|side| {
            let inside =
                |(i, (x, step)): (usize, (&f64, &f64))| self.frame.nearest(i, x + side * step) - x;
            self.subproblem.step.clear();
            self.subproblem
                .step
                .extend(self.centre.x.iter().zip(&self.step).enumerate().map(inside));
            let step = &self.subproblem.step;
            (self.region.length(step) < self.region.radius / 2.0, self.model.value_change(step))
        });
        if backwards < forwards {
            self.step.iter_mut().for_each(|x| *x = -*x);
        }
        let is_cut = forwards.0 && backwards.0;
        if self.try_step(evaluator)? == f64::NEG_INFINITY || is_cut {
            self.region.radius *= CONTRACTION;
        }
        Ok(())
    }

    /// Evaluates the centre plus `step`, moves there if that lowers the merit, and returns by how
    /// much it does.
    fn try_step(&mut self, evaluator: &mut Evaluator<'_, Reals>) -> Result<f64, Stop> {
        self.trial.move_to(&self.centre, 1.0, &self.step, &self.frame, evaluator)?;
        let merit =
            |point: &Point| point.cost.value() / self.unit + self.merit.penalty(&point.constraints);
        // The centre counts as the model sees it, since its own value was chosen for being low.
        let reduction = merit(&self.centre) + self.model.centre_error - merit(&self.trial);
        if reduction > 0.0 {
            mem::swap(&mut self.centre, &mut self.trial);
        }
        if reduction > CLEAR_GAIN * self.model.noise {
            self.idle_iterations = 0;
        }
        Ok(if reduction.is_nan() { f64::NEG_INFINITY } else { reduction })
    }
}
