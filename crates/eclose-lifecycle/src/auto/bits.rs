//! `auto` on bit strings: climb, model, mix.
//!
//! One individual goes round the cycle. The climber solves what is easy and leaves a local optimum,
//! around which the polynomial stage builds its model. The pyramid takes whatever has no sparse
//! model. The averaging stage passes its turns unless the objective is noisy or looks so.

use eclose_core::{
    Algorithm, Bits, Cost, Error, Evaluator, Findings, Model, ModelStage, Rng, Search, Space,
    Stage, Stop,
};
use eclose_eda::polynomial::Roughness;
use eclose_eda::{averaging, hill_climb, polynomial, pyramid};

use crate::{Auto, Controller, Patience, Policy};

/// The evaluations for each bit without a better point, after which the pyramid's turn ends.
const PYRAMID_PATIENCE: u64 = 30;

impl Algorithm<Bits> for Auto {
    fn build(&self, space: &Bits) -> Result<Box<dyn Stage<Bits>>, Error> {
        let bits = space.dimension();
        let roughness = Roughness::default();
        let averaging = || averaging::Params {}.stage(space, roughness.clone());
        let pyramid = || pyramid::Params {}.build(space);
        let stall = Patience::Evaluations(PYRAMID_PATIENCE * bits as u64);
        // A batch costs one more evaluation, which is too much for the few flips of a short string.
        let climber = hill_climb::Params { batch: if bits < 64 { 1 } else { (bits / 8).min(32) } };
        let model = polynomial::Params {}.stage(space, roughness.clone());

        let exact = Controller::new(Policy::Relay)
            .stage("hill-climb", climber.build(space)?, Patience::Endless)
            .stage("polynomial", model, Patience::Endless)
            .stage("averaging", averaging(), Patience::Endless)
            .stage("pyramid", pyramid()?, stall);
        let noisy = Controller::new(Policy::Relay)
            .stage("averaging", averaging(), Patience::Endless)
            .stage("pyramid", pyramid()?, stall);
        Ok(Box::new(ModelStage::new(Cycles { exact, noisy, is_noisy: false }, space)))
    }
}

/// Only the evaluator knows whether the objective is noisy, so both cycles stand ready.
struct Cycles {
    exact: Controller<'static, Bits>,
    noisy: Controller<'static, Bits>,
    is_noisy: bool,
}

impl Search<Bits> for Cycles {
    fn step(&mut self, evaluator: &mut Evaluator<'_, Bits>, rng: &mut Rng) -> Result<(), Stop> {
        self.is_noisy = evaluator.is_noisy();
        if self.is_noisy { &mut self.noisy } else { &mut self.exact }.step(evaluator, rng)
    }

    fn report(&self, findings: &mut Findings<u64>) {
        if self.is_noisy { &self.noisy } else { &self.exact }.report(findings);
    }
}

impl Model<Bits> for Cycles {
    fn begin_turn(&mut self, _genes: &[u64], _cost: Cost, _rng: &mut Rng) {}
}
