//! Bayesian optimisation: a Gaussian process models the history, and the point with the highest
//! expected improvement is evaluated next. Choose it when evaluations are slow and few. It takes
//! about a millisecond a point, and a descent or CMA-ES finds the last digits sooner.
//!
//! Jones, Schonlau and Welch (1998), "Efficient global optimization of expensive black-box
//! functions". We depart from it in four ways. The values are warped. The model sees only the
//! points nearest to the best. The expected improvement is maximised by random steps from the best
//! points, which suits whole numbers and choices too. And points near a bound must promise more,
//! since people put bounds where they expect no optimum, and the model's variance is highest there.

mod sampler;

use eclose_core::{
    Algorithm, Cost, Error, Evaluator, Fit, Model, ModelStage, Outlook, Population, Proposer,
    Reals, Rng, Search, Space, Stage, Stop, check_population, check_range,
};
use ndarray::aview2;
use serde::{Deserialize, Serialize};

use self::sampler::Sampler;
use crate::cube::Cube;

/// The most variables that are not fixed. With more, a window has too few points to learn from.
pub const MAX_VARIABLES: usize = 200;

/// The evaluations within which it expects to beat the other searches, on a smooth objective and
/// on a rough one. On a smooth one, a descent soon does better.
const FEW_IF_SMOOTH: u64 = 50;
const FEW_IF_ROUGH: u64 = 150;

/// The same for each variable and one more, where that is less.
const FEW_PER_VARIABLE_IF_SMOOTH: u64 = 7;
const FEW_PER_VARIABLE_IF_ROUGH: u64 = 20;

/// An objective is rough if the model leaves more than this share of its variance unexplained.
const ROUGHNESS: f64 = 1e-4;

/// Later, its fit is poor once its points since its last gain are this share of the whole run.
const FRUITLESS_SHARE: f64 = 0.3;

/// The gradients that a descent from a guess could measure before the model is of use near it.
const GRADIENTS_TO_FIRST_GAIN: usize = 2;

/// The evaluations after which it leaves a portfolio, and free workers, to quicker searches.
const MANY_EVALUATIONS: u64 = 1_000;

/// Bayesian optimisation with a Gaussian process: for slow functions and 20 to 200 evaluations.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Params {
    /// The points that are chosen and then evaluated together.
    pub population: usize,
    /// It ends after this many of its points in a row without a better one.
    pub stall: u64,
}

impl Default for Params {
    fn default() -> Self {
        Self { population: 1, stall: 200 }
    }
}

impl Algorithm<Reals> for Params {
    fn build(&self, space: &Reals) -> Result<Box<dyn Stage<Reals>>, Error> {
        check_population("population", self.population, 1, space.width())?;
        check_range("stall", self.stall, 1..=u64::MAX)?;
        let cube = Cube::new(space);
        if cube.dimension() > MAX_VARIABLES {
            return Err(Error::Unsuited(format!(
                "`gp` takes up to {MAX_VARIABLES} variables, not {}; use `cma-es`",
                cube.dimension()
            )));
        }
        let search = Bayesian {
            params: self.clone(),
            sampler: Sampler::new(cube),
            stalled: 0,
            fruitless: 0,
        };
        Ok(Box::new(ModelStage::new(search, space)))
    }
}

struct Bayesian {
    params: Params,
    sampler: Sampler,
    /// Its points of this turn since the last that was the best of the run.
    stalled: u64,
    /// The same over all its turns.
    fruitless: u64,
}

impl Search<Reals> for Bayesian {
    fn step(&mut self, evaluator: &mut Evaluator<'_, Reals>, rng: &mut Rng) -> Result<(), Stop> {
        let mut batch = Population::new(evaluator.space().width());
        for _ in 0..self.batch_size(evaluator) {
            let Some(genes) = self.sampler.next_point(evaluator, batch.points.view(), rng) else {
                break;
            };
            batch.push(&genes, Cost::FAILED);
        }
        if let Some(favourite) = self.sampler.favourite.take().filter(|_| evaluator.is_noisy()) {
            evaluator.nominate(&favourite, None);
        }
        let before = evaluator.best().map_or(Cost::FAILED, |best| best.cost);
        match batch.len() {
            0 => return Err(Stop::Converged),
            // It needs no answer to choose the next point, so a free worker need not wait.
            1 => evaluator.start(batch.points.row(0))?,
            _ => evaluator.evaluate_all(&mut batch)?,
        }

        let has_gained = evaluator.best().is_some_and(|best| best.cost < before);
        for count in [&mut self.stalled, &mut self.fruitless] {
            *count = if has_gained { 0 } else { *count + batch.len() as u64 };
        }
        if self.stalled >= self.params.stall { Err(Stop::Converged) } else { Ok(()) }
    }

    fn outlook(&self, evaluator: &Evaluator<'_, Reals>) -> Outlook {
        if !is_worth_its_time(evaluator) {
            return Fit::Inapplicable.into();
        }
        let (space, evaluations) = (evaluator.space(), evaluator.evaluations());
        // Where nothing is discrete, a descent is the better bet from a guess, and for the last digits.
        let suits_descents = !space.snaps();
        let favours_descent = suits_descents && evaluator.has_guess();
        let is_rough = self.sampler.roughness() > ROUGHNESS;
        let is_rough =
            evaluator.is_rough().filter(|&tested| tested || suits_descents).unwrap_or(is_rough);
        let are_few = evaluations < few_evaluations(space.width() as u64, is_rough);
        // Its gains there are frequent and small, and would win it a share that they do not earn.
        let is_outdone = suits_descents && !are_few && !evaluator.is_noisy();
        let is_fruitless = self.fruitless as f64 > FRUITLESS_SHARE * evaluations as f64;
        let fit = if is_outdone || must_follow_constraints(evaluator) {
            Fit::Poor
        } else if are_few && !favours_descent {
            Fit::Good
        } else if is_fruitless {
            Fit::Poor
        } else {
            Fit::Unknown
        };
        let delay = if favours_descent { GRADIENTS_TO_FIRST_GAIN * (space.width() + 1) } else { 0 };
        Outlook { fit, cost: (self.batch_size(evaluator) + delay) as u64 }
    }

    fn reads_history(&self) -> bool {
        true
    }

    fn proposer(&self, space: &Reals) -> Option<Box<dyn Proposer<Reals>>> {
        Some(Box::new(Sampler::new(Cube::new(space))))
    }
}

impl Bayesian {
    /// What is missing of the first design is one batch.
    fn batch_size(&self, evaluator: &Evaluator<'_, Reals>) -> usize {
        let known = evaluator.history().len() + evaluator.history().pending().nrows();
        self.params.population.max(self.sampler.design_size().saturating_sub(known))
    }
}

impl Model<Reals> for Bayesian {
    fn begin_turn(&mut self, _genes: &[f64], _cost: Cost, _rng: &mut Rng) {
        self.stalled = 0;
    }
}

impl Proposer<Reals> for Sampler {
    fn propose(
        &mut self,
        evaluator: &Evaluator<'_, Reals>,
        rng: &mut Rng,
        genes: &mut [f64],
    ) -> bool {
        let no_batch = aview2::<f64, 1>(&[]);
        let point = is_worth_its_time(evaluator).then(|| self.next_point(evaluator, no_batch, rng));
        point.flatten().map(|point| genes.copy_from_slice(&point)).is_some()
    }
}

fn few_evaluations(variables: u64, is_rough: bool) -> u64 {
    if is_rough {
        FEW_IF_ROUGH.min(FEW_PER_VARIABLE_IF_ROUGH * (variables + 1))
    } else {
        FEW_IF_SMOOTH.min(FEW_PER_VARIABLE_IF_SMOOTH * (variables + 1))
    }
}

/// Whether there are equalities, or values only inside the constraints. Descents follow such
/// constraints exactly, and random candidates cannot.
fn must_follow_constraints(evaluator: &Evaluator<'_, Reals>) -> bool {
    let history = evaluator.history();
    let constraints =
        history.len().checked_sub(1).map_or(0, |last| history.constraints(last).len());
    (0..constraints).any(|constraint| evaluator.mirror(constraint).is_some())
        || history.costs().iter().any(|cost| !cost.has_value() && !cost.is_failed())
}

fn is_worth_its_time(evaluator: &Evaluator<'_, Reals>) -> bool {
    evaluator.is_expensive() && evaluator.evaluations() < MANY_EVALUATIONS
}

#[cfg(test)]
mod tests;
