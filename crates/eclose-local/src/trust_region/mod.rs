//! A trust-region method on quadratic models. Choose it for short local searches where values are
//! slightly noisy or have few digits, so that finite differences fail. It takes constraints too.
//!
//! It follows Powell (2009), "The BOBYQA algorithm for bound constrained optimization without
//! derivatives", and for constraints Ragonneau (2022), "Model-based derivative-free optimization
//! methods and software" (COBYQA). We depart from them in these ways:
//!
//! - The model is a weighted regression on the nearest points of the run's history, whichever
//!   stage paid for them. It interpolates the near ones unless they show noise.
//! - The region is an ellipsoid, which slowly takes the shape of the model's Hessian.
//! - The first points are a compass search, which moves on as soon as it gains.
//! - Whole numbers and choices change only between descents.

mod descent;
mod model;
mod region;
mod regression;
mod subproblem;

use std::mem;

use eclose_core::{
    Algorithm, Cost, Error, Evaluator, Fit, Kind, Model, ModelStage, Outlook, Reals, Rng, Search,
    Stage, Stop, check_range,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::descent::Descent;
use self::model::QuadraticModel;
use crate::restart::Restarts;

/// The most continuous variables. The work for a point grows with the cube of their number.
pub const MAX_VARIABLES: usize = 60;

/// The share of restarts that change a few variables of the best point, and not all.
const HOP_RATE: f64 = 0.3;

/// The evaluations for each variable that a descent is expected to need before it pays.
const EVALUATIONS_TO_PAY: u64 = 10;

/// A trust region on quadratic models: for short local searches with slight noise.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Params {
    /// The first radius of each descent, as a share of each range.
    pub radius: f64,
}

impl Default for Params {
    fn default() -> Self {
        Self { radius: 0.05 }
    }
}

impl Algorithm<Reals> for Params {
    fn build(&self, space: &Reals) -> Result<Box<dyn Stage<Reals>>, Error> {
        check_range("radius", self.radius, 1e-6..=0.5)?;
        let restarts = Restarts::new(space, HOP_RATE, |kind| kind == Kind::Continuous);
        if restarts.dimension() > MAX_VARIABLES {
            return Err(Error::Unsuited(format!(
                "`trust-region` takes up to {MAX_VARIABLES} continuous variables, not {}; use `cma-es`",
                restarts.dimension()
            )));
        }
        let search = TrustRegion {
            radius: self.radius,
            restarts,
            descent: None,
            spare: QuadraticModel::default(),
            has_paid: true,
        };
        Ok(Box::new(ModelStage::new(search, space)))
    }
}

struct TrustRegion {
    radius: f64,
    restarts: Restarts,
    descent: Option<Descent>,
    /// The last descent's model, for its memory.
    spare: QuadraticModel,
    /// Whether the last descent improved the best point, or there was none yet.
    has_paid: bool,
}

impl Search<Reals> for TrustRegion {
    fn step(&mut self, evaluator: &mut Evaluator<'_, Reals>, rng: &mut Rng) -> Result<(), Stop> {
        let Some(descent) = &mut self.descent else {
            self.has_paid &= self.restarts.count == 0;
            let start =
                self.restarts.next(evaluator, rng)?.filter(|start| start.point.cost.has_value());
            self.descent = start.map(|start| {
                Descent::new(start.point, start.frame, self.radius, mem::take(&mut self.spare))
            });
            return Ok(());
        };
        let best = &mut self.restarts.best;
        let before = best.cost;
        let has_ended = evaluator.keeping_best(best, |evaluator| descent.iterate(evaluator))?;
        self.has_paid |= best.cost < before;
        // Under noise the lowest single value is luck, and so is a descent's rank by it.
        if evaluator.is_noisy() && self.restarts.count == 1 && evaluator.has_guess() {
            evaluator.nominate(descent.centre(), None);
        }
        if let Some(ended) = self.descent.take_if(|_| has_ended) {
            self.spare = ended.model;
        }
        Ok(())
    }

    fn outlook(&self, evaluator: &Evaluator<'_, Reals>) -> Outlook {
        let dimension = self.restarts.dimension() as u64;
        let is_first_descent = self.restarts.count == usize::from(self.descent.is_some());
        let fit = match evaluator.is_rough() {
            _ if dimension == 0 => Fit::Inapplicable,
            Some(true) if is_first_descent && evaluator.has_guess() => return Fit::Good.into(),
            // Finite differences gain as much there, in a small part of the time.
            Some(false) => Fit::Inapplicable,
            _ if self.has_paid && !evaluator.is_noisy() => Fit::Unknown,
            _ => Fit::Poor,
        };
        let cost = if self.descent.is_some() { 1 } else { EVALUATIONS_TO_PAY * (dimension + 1) };
        Outlook { fit, cost }
    }

    fn reads_history(&self) -> bool {
        true
    }
}

impl Model<Reals> for TrustRegion {
    fn begin_turn(&mut self, genes: &[f64], cost: Cost, _rng: &mut Rng) {
        self.restarts.offer(genes, cost);
    }
}
