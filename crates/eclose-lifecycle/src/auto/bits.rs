//! `auto` on bit strings: climb, model, exchange, mix.
//!
//! One individual goes round the cycle. The climber solves what is easy and leaves a local optimum.
//! Around that, the packing stage looks for a sum under a hidden limit, and the polynomial stage
//! builds its model as far as the length of the run warrants. The other stages take whatever has
//! no model, and share the evaluations by their success.

use std::cell::Cell;
use std::rc::Rc;

use eclose_core::{Algorithm, Bits, Error, Space, Stage};
use eclose_eda::polynomial::Texture;
use eclose_eda::{averaging, exchange, hill_climb, packing, polynomial, pyramid};

use super::shares::{Claim, Shares};
use crate::{Auto, Controller, Patience, Policy};

impl Algorithm<Bits> for Auto {
    fn build(&self, space: &Bits) -> Result<Box<dyn Stage<Bits>>, Error> {
        let texture = Rc::new(Cell::new(Texture::default()));
        let shares = Shares::new(texture.clone());
        let bits = space.dimension();
        // A batch costs one more evaluation, which is too much for the few flips of a short string.
        let climber = hill_climb::Params { batch: if bits < 64 { 1 } else { (bits / 8).min(32) } };
        let pyramid = pyramid::Params { immigrants: false };
        let stages = [
            ("hill-climb", shares.ration(climber.build(space)?, CLIMBER)),
            ("packing", packing::Params {}.build(space)?),
            ("polynomial", polynomial::Params {}.stage(space, texture)),
            ("exchange", shares.ration(exchange::Params {}.build(space)?, EXCHANGE)),
            ("averaging", shares.ration(averaging::Params {}.build(space)?, AVERAGING)),
            ("pyramid", shares.ration(pyramid.build(space)?, PYRAMID)),
        ];
        let mut cycle = Controller::new(Policy::Relay);
        for (name, stage) in stages {
            cycle = cycle.stage(name, stage, Patience::Endless);
        }
        Ok(cycle.into_stage(space))
    }
}

/// It has one turn, to the first local optimum.
const CLIMBER: Claim =
    Claim { weight: |_, _| 0.0, works_apart: false, head_start: f64::INFINITY, trial: 0.0 };

const EXCHANGE: Claim =
    Claim { weight: |_, _| 1.0, works_apart: false, head_start: 0.0, trial: 3.0 };

const AVERAGING: Claim = Claim {
    weight: |texture, is_noisy| match texture {
        _ if is_noisy => 5.0,
        Texture::Rough => 0.5,
        _ => 0.0,
    },
    works_apart: true,
    head_start: 0.0,
    trial: 40.0,
};

/// Building blocks are likelier where most bits do not interact. It starts late, because its first
/// points cost a climb each and have little to mix with.
const PYRAMID: Claim = Claim {
    weight: |texture, is_noisy| if texture == Texture::Sparse || is_noisy { 2.5 } else { 0.8 },
    works_apart: true,
    head_start: -2.0,
    trial: f64::INFINITY,
};
