//! `auto` on real vectors: a relay of a coordinate search, quasi-Newton descents and CMA-ES.
//!
//! The cheap stages come first, and each ends its own turn. The coordinate search stays only while
//! its gains add up. The descents finish smooth problems, and hand any other valley to CMA-ES, which
//! then searches the whole box with ever larger populations. On a noisy objective differences and
//! line searches mean nothing, so there CMA-ES works alone.

use eclose_core::{
    Algorithm, Cost, Error, Evaluator, Findings, Model, ModelStage, Reals, Rng, Search, Stage, Stop,
};
use eclose_swarm::{Handover, cma_es, coordinate, quasi_newton};

use crate::{Auto, Controller, Patience, Policy};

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
    /// CMA-ES.
    pub cma_es: bool,
    /// The quadratic model that saves CMA-ES evaluations.
    pub surrogate: bool,
    /// Whether CMA-ES starts from the Hessian of a descent that is stuck.
    pub handover: bool,
}

impl Default for RealCycle {
    fn default() -> Self {
        Self { coordinate: true, quasi_newton: true, cma_es: true, surrogate: true, handover: true }
    }
}

impl Algorithm<Reals> for RealCycle {
    fn build(&self, space: &Reals) -> Result<Box<dyn Stage<Reals>>, Error> {
        let variables = space.free_coordinates().len().max(1);
        let usual = 4.0 + 3.0 * (variables as f64).ln();
        let evolution = |factor: f64| cma_es::Params {
            population: Some((factor * usual) as usize),
            surrogate: self.surrogate,
            growth: 2.0,
            sigma: 0.2,
            ..cma_es::Params::default()
        };
        let relay = || Controller::new(Policy::Relay).population(2 + 2 * variables.min(50));
        let handover = Handover::default();

        let mut exact = relay();
        if self.coordinate {
            let stage = coordinate::Params::default().build(space)?;
            exact = exact.stage("coordinate", stage, Patience::Endless);
        }
        if self.quasi_newton && variables <= quasi_newton::MAX_VARIABLES {
            let handover = if self.handover { handover.clone() } else { Handover::default() };
            let stage = quasi_newton::Params::default().stage(space, handover)?;
            exact = exact.stage("quasi-newton", stage, Patience::Endless);
        }
        if self.cma_es {
            exact =
                exact.stage("cma-es", evolution(2.0).stage(space, handover)?, Patience::Endless);
        }
        let noisy = relay().stage("cma-es", evolution(1.5).build(space)?, Patience::Endless);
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
