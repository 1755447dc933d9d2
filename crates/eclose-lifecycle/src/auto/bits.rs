//! `auto` on `Bits`.

use eclose_core::{Algorithm, Bits, Error, Stage};

use crate::{Auto, life_cycle};

impl Algorithm<Bits> for Auto {
    fn build(&self, space: &Bits) -> Result<Box<dyn Stage<Bits>>, Error> {
        life_cycle::Params::default().build(space)
    }
}
