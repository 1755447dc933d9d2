//! Sequential quadratic programming (SQP) on finite differences, with restarts. Choose it for
//! smooth functions, such as curve fits and design formulas, with or without constraints. It does
//! not suit noise.
//!
//! A descent is the line-search SQP of Nocedal and Wright (2006), "Numerical optimization", chapter
//! 18, with a damped BFGS update and an L1 merit function. Without constraints that is plain BFGS.
//! We depart from the book in these ways:
//!
//! - Differences go along conjugate directions. Their intervals assume exact values, and are
//!   lengthened if the function proves rough at that scale.
//! - Steps aim slightly inside the inequalities, so that the answer is strictly feasible.
//! - From a point that breaks constraints and has no value, a descent first restores feasibility.
//! - Whole numbers take part, with differences of one and rounded steps.
//! - A descent is abandoned when it gains too little ever to reach the best point known.

mod bfgs;
mod descent;
mod differences;
mod restart;

use eclose_core::{
    Algorithm, Cost, Error, Evaluator, Fit, Individual, Model, ModelStage, Outlook, Reals, Rng,
    Search, Stage, Stop, check_range,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::descent::{Descent, End};
use self::restart::Restarts;
use crate::point::is_clearly_better;

/// The most variables that are not choices. A descent keeps a few square matrices of this size.
pub const MAX_VARIABLES: usize = 2_000;

/// The relative errors that values are taken to have, one after another: that of double precision,
/// that of single precision or six printed digits, and that of a rough objective.
const PRECISIONS: [f64; 3] = [f64::EPSILON, 1e-7, 1e-3];
const ROUGHEST: usize = PRECISIONS.len() - 1;

/// The share of its range by which a typical variable moves in the first step. From a random point
/// it is long, since BFGS soon mends steps that are too long and only slowly those that are too
/// short. From a given point it is short, so that the search stays in that point's basin.
const FIRST_STEP: f64 = 0.3;
const FIRST_STEP_FROM_GIVEN: f64 = 0.03;

/// Quasi-Newton descents on finite differences, with restarts: for smooth functions and constraints.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Params {
    /// The share of restarts that change a few variables of the best point, and not all. It is
    /// raised where there are whole numbers or choices.
    pub hop_rate: f64,
}

impl Default for Params {
    fn default() -> Self {
        Self { hop_rate: 0.3 }
    }
}

impl Algorithm<Reals> for Params {
    fn build(&self, space: &Reals) -> Result<Box<dyn Stage<Reals>>, Error> {
        check_range("hop_rate", self.hop_rate, 0.0..=1.0)?;
        let restarts = Restarts::new(space, self.hop_rate);
        if restarts.dimension() > MAX_VARIABLES {
            return Err(Error::Unsuited(format!(
                "`quasi-newton` takes up to {MAX_VARIABLES} variables, not {}; use `cma-es`",
                restarts.dimension()
            )));
        }
        let search = QuasiNewton {
            restarts,
            descent: None,
            precision: 0,
            smooth_at: None,
            best: Individual::none(),
            given: None,
            is_refining: false,
            earlier_best: Cost::FAILED,
            gradients_mislead: false,
        };
        Ok(Box::new(ModelStage::new(search, space)))
    }
}

struct QuasiNewton {
    restarts: Restarts,
    descent: Option<Descent>,
    /// The present descent's index in [`PRECISIONS`].
    precision: usize,
    /// The index at which the function has proved smooth, and at which descents then start.
    smooth_at: Option<usize>,
    /// The best point that it has found or been given.
    best: Individual<f64>,
    /// A guess, or another stage's best point, from which the next descent is to start.
    given: Option<Individual<f64>>,
    /// Whether the present descent started from such a point.
    is_refining: bool,
    /// The best cost that does not come from the present descent.
    earlier_best: Cost,
    /// Whether they did in the last descent that began or ended at the best point.
    gradients_mislead: bool,
}

impl Search<Reals> for QuasiNewton {
    fn step(&mut self, evaluator: &mut Evaluator<'_, Reals>, rng: &mut Rng) -> Result<(), Stop> {
        if self.best.cost.is_failed()
            && let Some(guess) = evaluator.best()
        {
            self.begin_turn(&guess.genes, guess.cost, rng);
        }
        let Some(descent) = &mut self.descent else { return self.begin_descent(evaluator, rng) };
        let iteration =
            |evaluator: &mut Evaluator<'_, Reals>| descent.iterate(self.earlier_best, evaluator);
        let Some(end) = evaluator.keeping_best(&mut self.best, iteration)? else { return Ok(()) };

        // Only a descent at the best point says how useful gradients are where it matters.
        if self.is_at_best_point() {
            if end == End::NoGradient && self.precision < ROUGHEST {
                self.lengthen_differences();
                return Ok(());
            }
            self.gradients_mislead = end == End::NoGradient;
        }
        self.descent = None;
        Ok(())
    }

    fn outlook(&self, evaluator: &Evaluator<'_, Reals>) -> Outlook {
        let is_descending = self.descent.is_some() && self.smooth_at.is_some();
        let fit = if evaluator.is_noisy() {
            Fit::Inapplicable
        } else if self.gradients_mislead || (self.descent.is_some() && self.precision == ROUGHEST) {
            Fit::Poor
        } else if is_descending && self.is_at_best_point() {
            Fit::Good
        } else {
            Fit::Unknown
        };
        // A gradient and a step.
        Outlook { fit, cost: self.restarts.dimension() as u64 + 1 }
    }
}

impl Model<Reals> for QuasiNewton {
    fn begin_turn(&mut self, genes: &[f64], cost: Cost, _rng: &mut Rng) {
        if is_clearly_better(cost, self.best.cost) {
            // A descent that is under way goes on, for as long as it may hope to catch up.
            self.given = Some(Individual { genes: genes.to_vec(), cost });
            self.earlier_best = cost;
        }
        self.best.improve(genes, cost);
    }
}

impl QuasiNewton {
    /// Chooses a start, and the finest precision at which the function is smooth there.
    fn begin_descent(
        &mut self,
        evaluator: &mut Evaluator<'_, Reals>,
        rng: &mut Rng,
    ) -> Result<(), Stop> {
        let given =
            self.given.take().filter(|given| !is_clearly_better(self.best.cost, given.cost));
        self.is_refining = given.is_some();
        self.earlier_best = if self.is_refining { Cost::FAILED } else { self.best.cost };
        let best = self.best.clone();
        let start = evaluator.keeping_best(&mut self.best, |evaluator| match &given {
            Some(given) => self.restarts.at(&given.genes, evaluator),
            None => self.restarts.elsewhere(&best, evaluator, rng),
        })?;
        let Some((point, frame)) = start else { return Ok(()) };
        let is_testable = point.cost.has_value() && frame.grids.contains(&0.0);
        let first_step = if self.is_refining { FIRST_STEP_FROM_GIVEN } else { FIRST_STEP };
        self.precision = self.smooth_at.unwrap_or(0);
        self.descent = Some(Descent::new(point, frame, PRECISIONS[self.precision], first_step));

        while self.smooth_at.is_none()
            && self.precision < ROUGHEST
            && let Some(descent) = &self.descent
        {
            let test = |evaluator: &mut Evaluator<'_, Reals>| descent.is_smooth(evaluator);
            if !is_testable || evaluator.keeping_best(&mut self.best, test)? {
                self.smooth_at = Some(self.precision);
            } else {
                self.lengthen_differences();
            }
        }
        Ok(())
    }

    /// Begins the descent again where it is, and takes values to have fewer digits.
    fn lengthen_differences(&mut self) {
        self.precision += 1;
        self.descent = self.descent.take().map(|Descent { iterate, frame, first_step, .. }| {
            Descent::new(iterate, frame, PRECISIONS[self.precision], first_step)
        });
    }

    /// Whether the present descent began at the best point, or has passed it.
    fn is_at_best_point(&self) -> bool {
        is_clearly_better(self.best.cost, self.earlier_best)
    }
}
