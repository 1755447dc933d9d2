//! `auto` on real vectors: a relay of a coordinate search, quasi-Newton descents and CMA-ES.
//!
//! The specialists come first, and each ends its own turn. The coordinate search stays only while
//! its gains add up. The descents finish smooth problems, and keep most of the evaluations while
//! they find the best points. CMA-ES takes the rest, with ever larger populations. On a noisy
//! objective differences and line searches mean nothing, so there CMA-ES works alone.

use eclose_core::{
    Algorithm, Cost, Error, Evaluator, Findings, Model, ModelStage, Population, Reals, Rng, Search,
    Space, Stage, Stop,
};
use eclose_local::{coordinate, quasi_newton};
use eclose_swarm::cma_es;

use crate::{Auto, Controller, Patience, Policy};

/// The most random points with which a run begins. Below it there are two for each variable.
const MAX_FIRST_POINTS: usize = 100;

/// The genes beyond which a population is kept small, since there are several copies of it.
const MANY_GENES: usize = 1 << 20;

/// The evaluations for each variable that any turn of CMA-ES may take.
const SHORTEST_TURN: u64 = 30;

impl Algorithm<Reals> for Auto {
    fn build(&self, space: &Reals) -> Result<Box<dyn Stage<Reals>>, Error> {
        RealCycle::default().build(space)
    }
}

/// [`Auto`] on real vectors, with parts that can be left out to see what they are worth.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct RealCycle {
    /// The global line search along each coordinate.
    pub coordinate: bool,
    /// The quasi-Newton descents.
    pub quasi_newton: bool,
    /// CMA-ES. A noisy objective gets it in any case.
    pub cma_es: bool,
    /// The quadratic model that saves CMA-ES evaluations.
    pub surrogate: bool,
}

impl Default for RealCycle {
    fn default() -> Self {
        Self { coordinate: true, quasi_newton: true, cma_es: true, surrogate: true }
    }
}

impl Algorithm<Reals> for RealCycle {
    fn build(&self, space: &Reals) -> Result<Box<dyn Stage<Reals>>, Error> {
        let variables = space.free_coordinates().len().max(1);
        let affordable = (MANY_GENES / space.width()).max(8);
        let evolution = |factor: f64| cma_es::Params {
            population: None,
            population_factor: factor,
            growth: 1.7,
            sigma: 0.15,
            diagonal: None,
            surrogate: self.surrogate,
        };
        let first_points = (2 + 2 * variables).min(MAX_FIRST_POINTS).min(affordable);
        let relay = || Controller::new(Policy::Portfolio).population(first_points);

        let mut exact = relay();
        if self.coordinate {
            let stage = coordinate::Params::default().build(space)?;
            exact = exact.stage("coordinate", stage, Patience::Endless);
        }
        if self.quasi_newton && variables <= quasi_newton::MAX_VARIABLES {
            let stage = quasi_newton::Params::default().build(space)?;
            exact = exact.stage("quasi-newton", stage, Patience::Endless);
        }
        if self.cma_es {
            // What the others have left is likely to be rugged, which takes a large population.
            let stage = evolution(2.6).build(space)?;
            let stage = Sliced { stage, shortest: SHORTEST_TURN * variables as u64, end: None };
            exact = exact.stage("cma-es", Box::new(stage), Patience::Endless);
        }
        let noisy = relay().stage("cma-es", evolution(1.4).build(space)?, Patience::Endless);
        Ok(Box::new(ModelStage::new(ByNoise { cycles: [exact, noisy], is_noisy: false }, space)))
    }
}

/// A cycle for exact values and one for noisy ones. Only the evaluator knows which it gives.
struct ByNoise {
    cycles: [Controller<'static, Reals>; 2],
    is_noisy: bool,
}

impl Search<Reals> for ByNoise {
    fn step(&mut self, evaluator: &mut Evaluator<'_, Reals>, rng: &mut Rng) -> Result<(), Stop> {
        self.is_noisy = evaluator.is_noisy();
        self.cycles[usize::from(self.is_noisy)].step(evaluator, rng)
    }

    fn report(&self, findings: &mut Findings<f64>) {
        self.cycles[usize::from(self.is_noisy)].report(findings);
    }
}

impl Model<Reals> for ByNoise {
    fn begin_turn(&mut self, _genes: &[f64], _cost: Cost, _rng: &mut Rng) {}
}

/// A stage whose turn ends when the run has grown by a third, so that a slow search that still
/// gains a little cannot starve the others. It carries on in its next turn.
struct Sliced {
    stage: Box<dyn Stage<Reals>>,
    /// The evaluations that any turn may take.
    shortest: u64,
    /// The count of evaluations at which the present turn ends.
    end: Option<u64>,
}

impl Search<Reals> for Sliced {
    fn step(&mut self, evaluator: &mut Evaluator<'_, Reals>, rng: &mut Rng) -> Result<(), Stop> {
        let now = evaluator.evaluations();
        let end = *self.end.get_or_insert(now + self.shortest.max(now / 3));
        self.stage.step(evaluator, rng)?;
        if evaluator.evaluations() < end { Ok(()) } else { Err(Stop::Converged) }
    }
}

impl Stage<Reals> for Sliced {
    fn members(&self) -> &Population<f64> {
        self.stage.members()
    }

    fn admit(&mut self, genes: &[f64], cost: Cost, rng: &mut Rng) {
        self.end = None;
        self.stage.admit(genes, cost, rng);
    }

    fn release(&mut self, index: usize) {
        self.stage.release(index);
    }
}
