//! A quasi-Newton search on finite differences. Choose it for smooth functions, such as curve fits
//! and design formulas, with or without constraints. It does not suit noise.
//!
//! It is sequential quadratic programming with a damped BFGS update and an L1 merit function, as in
//! chapter 18 of Nocedal and Wright (2006), "Numerical optimization". Whole numbers take part with
//! differences of one and rounded steps. Where a descent ends, the next starts at random or a hop
//! away from the best point.

mod curvature;
mod descent;
mod program;
mod restart;
mod site;
mod slopes;

use eclose_core::{
    Algorithm, Cost, Error, Evaluator, Individual, Model, ModelStage, Reals, Rng, Search, Stage,
    Stop, check_range,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::descent::{Descent, End};
use self::restart::Restarts;
use crate::ration::Ration;

/// The most variables that are not choices. A descent keeps a few square matrices of this size.
pub const MAX_VARIABLES: usize = 2_000;

/// The relative errors that values are taken to have. A descent that is blind starts again with the
/// next: that of single precision or six printed digits, and that of a rough objective.
const PRECISIONS: [f64; 3] = [f64::EPSILON, 1e-7, 1e-3];

/// The iterations after which a descent in a life cycle pauses for the other stages.
const LONG_DESCENT: usize = 250;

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
            return Err(Error::Spec(format!(
                "`quasi-newton` takes up to {MAX_VARIABLES} variables, not {}; use `cma-es`",
                restarts.dimension()
            )));
        }
        let search = QuasiNewton {
            restarts,
            descent: None,
            precision: 0,
            usual_precision: 0,
            best: Individual::none(),
            is_unpolished: false,
            is_polishing: false,
            rival: Individual::none(),
            last_end: End::Minimum,
            leads: false,
            ration: Ration::default(),
            in_cycle: false,
        };
        Ok(Box::new(ModelStage::new(search, space)))
    }
}

struct QuasiNewton {
    restarts: Restarts,
    descent: Option<Descent>,
    /// The index in `PRECISIONS` of the present descent, and the one at which each descent starts.
    precision: usize,
    usual_precision: usize,
    /// The best point that it has found or been given.
    best: Individual<f64>,
    /// Whether that point came from elsewhere, and no descent has started from it yet.
    is_unpolished: bool,
    /// Whether the present descent started from such a point.
    is_polishing: bool,
    /// The best point when the present descent began.
    rival: Individual<f64>,
    /// How the last descent ended that began or ended at the best point.
    last_end: End,
    /// Whether the best point came of its own descents, and not from another stage.
    leads: bool,
    ration: Ration,
    in_cycle: bool,
}

impl Search<Reals> for QuasiNewton {
    fn step(&mut self, evaluator: &mut Evaluator<'_, Reals>, rng: &mut Rng) -> Result<(), Stop> {
        if self.best.cost.is_failed()
            && let Some(guess) = evaluator.best()
        {
            (self.best, self.is_unpolished) = (guess.clone(), true);
        }
        let before = evaluator.evaluations();
        let may_pause = self.descent.as_ref().is_none_or(|descent| descent.moves > LONG_DESCENT);
        if self.in_cycle && may_pause && !self.ration.allows(self.share(), before) {
            return Err(Stop::Converged);
        }
        let end = self.descend(evaluator, rng)?;
        self.ration.charge(evaluator.evaluations() - before);
        let has_gained = is_clearly_better(self.best.cost, self.rival.cost);
        // The first point was only the best of a random few, so what comes of it is this stage's.
        self.leads |= has_gained && (!self.is_polishing || self.restarts.count == 1);
        let Some((end, descent)) = end.and_then(|end| Some((end, self.descent.take()?))) else {
            return Ok(());
        };

        // Values may have fewer digits than it thought.
        if end == End::Blind
            && (self.is_polishing || has_gained)
            && self.precision + 1 < PRECISIONS.len()
        {
            self.precision += 1;
            self.descent =
                Some(Descent::new(descent.site, descent.frame, PRECISIONS[self.precision]));
            return Ok(());
        }
        if self.is_polishing || has_gained {
            self.last_end = end;
        }
        if end != End::Blind && self.restarts.count == 1 {
            self.usual_precision = self.precision;
        }
        Ok(())
    }
}

impl Model<Reals> for QuasiNewton {
    fn begin_turn(&mut self, genes: &[f64], cost: Cost, _rng: &mut Rng) {
        self.in_cycle = true;
        if is_clearly_better(cost, self.best.cost) {
            (self.is_unpolished, self.leads, self.descent) = (true, false, None);
        }
        self.best.improve(genes, cost);
    }
}

impl QuasiNewton {
    /// The share of a cycle's evaluations up to which another descent may start: most while
    /// descents find the best points, and least where they see no slopes.
    fn share(&self) -> f64 {
        match self.last_end {
            End::Blind => 0.05,
            End::Minimum | End::Hopeless if self.leads => 0.65,
            _ if self.is_unpolished => 0.3,
            _ => 0.15,
        }
    }

    /// Makes an iteration of the present descent, which it first begins if there is none.
    fn descend(
        &mut self,
        evaluator: &mut Evaluator<'_, Reals>,
        rng: &mut Rng,
    ) -> Result<Option<End>, Stop> {
        if self.descent.is_none() {
            self.rival.set(&self.best.genes, self.best.cost);
            self.is_polishing = std::mem::take(&mut self.is_unpolished);
            self.precision = self.usual_precision;
            let given = self.is_polishing.then_some(&self.rival.genes[..]);
            let start = evaluator.keeping_best(&mut self.best, |evaluator| {
                self.restarts.next(given, &self.rival, evaluator, rng)
            })?;
            self.descent =
                start.map(|(site, frame)| Descent::new(site, frame, PRECISIONS[self.precision]));
        }
        let Some(descent) = &mut self.descent else { return Ok(None) };
        let rival = if self.is_polishing { Cost::FAILED } else { self.rival.cost };
        evaluator.keeping_best(&mut self.best, |evaluator| descent.advance(rival, evaluator))
    }
}

/// Whether `cost` is better than `other` by more than another visit to the same minimum would be.
fn is_clearly_better(cost: Cost, other: Cost) -> bool {
    const MARGIN: f64 = 1e-9;
    cost.violation() < other.violation() * (1.0 - MARGIN)
        || (cost < other && cost.value() < other.value() - MARGIN * other.value().abs())
}
