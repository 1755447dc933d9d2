//! A quasi-Newton search on finite differences. Choose it for smooth functions, such as curve fits
//! and design formulas, with or without constraints. It does not suit noise.
//!
//! It is sequential quadratic programming with a damped BFGS update and an L1 merit function, as in
//! chapter 18 of Nocedal and Wright (2006), "Numerical optimization". Where a descent ends, the
//! next starts at random or near the best point. Only these restarts change discrete variables.

mod descent;
mod program;
mod site;
mod slopes;

use eclose_core::{
    Algorithm, Cost, Error, Evaluator, Individual, Kind, Model, ModelStage, Reals, Rng, Search,
    Space, Stage, Stop, check_range,
};
use rand::RngExt;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::descent::{Descent, End};
use self::site::Site;
use crate::frame::Frame;
use crate::handover::Handover;

/// The most continuous variables. A descent keeps a few square matrices of this size.
pub const MAX_VARIABLES: usize = 2_000;

/// Quasi-Newton descents on finite differences, with restarts: for smooth functions and constraints.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Params {
    /// The share of restarts that change a few variables of the best point, and not all.
    pub hop_rate: f64,
}

impl Default for Params {
    fn default() -> Self {
        Self { hop_rate: 0.3 }
    }
}

impl Params {
    /// A stage that leaves a valley in `handover` when it is stuck at the best point.
    pub fn stage(&self, space: &Reals, handover: Handover) -> Result<Box<dyn Stage<Reals>>, Error> {
        check_range("hop_rate", self.hop_rate, 0.0..=1.0)?;
        let frame = Frame::new(space, |index| space.kinds()[index] == Kind::Continuous);
        if frame.len() > MAX_VARIABLES {
            return Err(Error::Spec(format!(
                "`quasi-newton` takes up to {MAX_VARIABLES} variables, not {}; use `cma-es`",
                frame.len()
            )));
        }
        let mut discrete = space.free_coordinates();
        discrete.retain(|&index| space.kinds()[index] != Kind::Continuous);
        let search = QuasiNewton {
            hop_rate: self.hop_rate,
            frame,
            discrete,
            handover,
            descent: None,
            start: None,
            best: Individual::none(),
            rival: Cost::FAILED,
            turn: None,
            spent: 0,
            own_best: Cost::FAILED,
            other_best: Cost::FAILED,
            is_polishing: false,
            turns: 0,
        };
        Ok(Box::new(ModelStage::new(search, space)))
    }
}

impl Algorithm<Reals> for Params {
    fn build(&self, space: &Reals) -> Result<Box<dyn Stage<Reals>>, Error> {
        self.stage(space, Handover::default())
    }
}

struct QuasiNewton {
    hop_rate: f64,
    frame: Frame,
    discrete: Vec<usize>,
    handover: Handover,
    descent: Option<Descent>,
    /// Where the next descent starts, if it is not a restart.
    start: Option<Vec<f64>>,
    /// The best point that it has found or been given.
    best: Individual<f64>,
    /// The best cost when the present descent began.
    rival: Cost,
    turn: Option<()>,
    spent: u64,
    own_best: Cost,
    other_best: Cost,
    is_polishing: bool,
    turns: u64,
}

impl Search<Reals> for QuasiNewton {
    fn step(&mut self, evaluator: &mut Evaluator<'_, Reals>, rng: &mut Rng) -> Result<(), Stop> {
        if self.best.cost.is_failed()
            && let Some(guess) = evaluator.best()
        {
            self.best = guess.clone();
            self.start = Some(guess.genes.clone());
        }
        let before = evaluator.evaluations();
        let mut end = None;
        if self.descent.is_none() {
            self.rival = self.best.cost;
            self.is_polishing = self.start.is_some();
            let genes = self.start.take().unwrap_or_else(|| self.restart(evaluator.space(), rng));
            let site = evaluator.keeping_best(&mut self.best, |evaluator| {
                Site::new(genes, &self.frame, evaluator)
            })?;
            if site.cost.is_failed() || self.frame.len() == 0 {
                end = Some(End::Stuck);
            } else {
                self.descent = Some(Descent::new(site, &self.frame));
            }
        }
        let rival = if self.is_polishing { Cost::FAILED } else { self.rival };
        if let Some(descent) = &mut self.descent {
            end = evaluator
                .keeping_best(&mut self.best, |evaluator| descent.advance(rival, evaluator))?;
        }
        self.spent += (evaluator.evaluations() - before).max(1);
        let Some(end) = end else { return Ok(()) };
        let descent = self.descent.take();
        if self.turn.is_none() {
            return Ok(());
        }
        let improved = self.best.cost < self.rival
            && (self.best.cost.violation() < self.rival.violation()
                || self.rival.value() - self.best.cost.value() > 1e-9 * self.rival.value().abs());
        if improved && (!self.is_polishing || self.turns == 1) {
            self.own_best = self.best.cost;
        }
        if improved
            && end == End::Stuck
            && let Some(valley) = descent.and_then(|d| d.valley())
        {
            self.handover.leave(valley);
            return Err(Stop::Converged);
        }
        let leads = self.own_best <= self.other_best;
        let share = if leads { 0.6 } else { 0.1 };
        let allowance = share * evaluator.evaluations() as f64;
        if (self.spent as f64) < allowance { Ok(()) } else { Err(Stop::Converged) }
    }
}

impl Model<Reals> for QuasiNewton {
    fn begin_turn(&mut self, genes: &[f64], cost: Cost, _rng: &mut Rng) {
        self.turn = Some(());
        self.turns += 1;
        let old = self.best.cost;
        if self.best.improve(genes, cost)
            && (cost.violation() < old.violation()
                || old.value() - cost.value() > 1e-9 * old.value().abs())
        {
            self.other_best = cost;
            self.start = Some(genes.to_vec());
            self.descent = None;
        }
    }
}

impl QuasiNewton {
    fn restart(&self, space: &Reals, rng: &mut Rng) -> Vec<f64> {
        let mut random = vec![0.0; space.width()];
        space.sample(&mut random, rng);
        if rng.random() {
            sample_magnitudes(space, &mut random, rng);
        }
        let hop_rate =
            if self.discrete.is_empty() { self.hop_rate } else { self.hop_rate.powf(0.2) };
        if self.best.cost.is_failed() || !rng.random_bool(hop_rate) {
            return random;
        }
        let mut genes = self.best.genes.clone();
        let hops_continuous =
            self.discrete.is_empty() || (self.frame.len() > 0 && rng.random_bool(0.2));
        let candidates = if hops_continuous { &self.frame.indices } else { &self.discrete };
        loop {
            let index = candidates[rng.random_range(..candidates.len())];
            let neighbour = genes[index].round() + if rng.random() { 1.0 } else { -1.0 };
            let is_near = space.kinds()[index] == Kind::Integer
                && (space.lower()[index]..space.upper()[index]).contains(&neighbour);
            genes[index] = if is_near { neighbour } else { random[index] };
            if rng.random() {
                return genes;
            }
        }
    }
}

/// Draws again, evenly in the logarithm, each coordinate whose range spans orders of magnitude.
fn sample_magnitudes(space: &Reals, genes: &mut [f64], rng: &mut Rng) {
    for ((gene, &lower), &upper) in genes.iter_mut().zip(space.lower()).zip(space.upper()) {
        if lower > 0.0 && upper > 100.0 * lower {
            let exponent = rng.random_range(libm::log(lower)..libm::log(upper));
            *gene = libm::exp(exponent).clamp(lower, upper);
        }
    }
}
