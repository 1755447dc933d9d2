//! `auto` on `Reals`.

use eclose_core::{Algorithm, Error, Reals, Stage};

use crate::{Auto, life_cycle};

impl Algorithm<Reals> for Auto {
    fn build(&self, space: &Reals) -> Result<Box<dyn Stage<Reals>>, Error> {
        life_cycle::Params::default().build(space)
    }
}
