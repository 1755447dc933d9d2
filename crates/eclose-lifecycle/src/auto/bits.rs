//! `auto` on bit strings: climb, model, exchange, mix.
//!
//! One individual goes round the cycle. The climber solves what is easy and leaves a local optimum,
//! around which the polynomial stage builds its model, as far as the length of the run warrants.
//! The other stages take whatever has no sparse model, and share the evaluations by their success.

use eclose_core::{Algorithm, Bits, Error, Space, Stage};
use eclose_eda::polynomial::Roughness;
use eclose_eda::{averaging, exchange, hill_climb, polynomial, pyramid};

use super::shares::{Claim, Shares};
use crate::{Auto, Controller, Patience, Policy};

impl Algorithm<Bits> for Auto {
    fn build(&self, space: &Bits) -> Result<Box<dyn Stage<Bits>>, Error> {
        let (shares, roughness) = (Shares::default(), Roughness::default());
        let bits = space.dimension();
        // A batch costs one more evaluation, which is too much for the few flips of a short string.
        let climber = hill_climb::Params { batch: if bits < 64 { 1 } else { (bits / 8).min(32) } };
        let once = Claim {
            weight: Box::new(|_| 0.0),
            works_apart: false,
            head_start: f64::INFINITY,
            trial: 0.0,
        };
        let model = polynomial::Params {}.stage(space, roughness.clone());
        let early =
            Claim { weight: Box::new(|_| 1.0), works_apart: false, head_start: 0.0, trial: 3.0 };
        let if_rough = move |is_noisy| {
            if is_noisy {
                8.0
            } else if roughness.get() {
                0.5
            } else {
                0.0
            }
        };
        let if_rough =
            Claim { weight: Box::new(if_rough), works_apart: true, head_start: 0.0, trial: 40.0 };
        // Its first points cost a climb each, and have little to mix with.
        let late = Claim {
            weight: Box::new(|_| 1.0),
            works_apart: true,
            head_start: -2.0,
            trial: f64::INFINITY,
        };

        let stages = [
            ("hill-climb", shares.ration(climber.build(space)?, once)),
            ("polynomial", model),
            ("exchange", shares.ration(exchange::Params {}.build(space)?, early)),
            ("averaging", shares.ration(averaging::Params {}.build(space)?, if_rough)),
            ("pyramid", shares.ration(pyramid::Params { immigrants: false }.build(space)?, late)),
        ];
        let cycle =
            stages.into_iter().fold(Controller::new(Policy::Relay), |cycle, (name, stage)| {
                cycle.stage(name, stage, Patience::Endless)
            });
        Ok(cycle.into_stage(space))
    }
}
