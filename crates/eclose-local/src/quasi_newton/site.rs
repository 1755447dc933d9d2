//! An evaluated point of a descent.

use eclose_core::frame::Frame;
use eclose_core::{Cost, Evaluator, Reals, Stop};

/// A point in the frame's units, with all that the objective said about it.
#[derive(Debug, Clone)]
pub(super) struct Site {
    pub(super) x: Vec<f64>,
    pub(super) genes: Vec<f64>,
    pub(super) cost: Cost,
    pub(super) constraints: Vec<f64>,
}

impl Site {
    /// Becomes `origin` + `length` × `step`, or the nearest point of the box.
    pub(super) fn move_to(
        &mut self,
        origin: &Self,
        length: f64,
        step: &[f64],
        frame: &Frame,
        evaluator: &mut Evaluator<'_, Reals>,
    ) -> Result<(), Stop> {
        for (i, x) in self.x.iter_mut().enumerate() {
            *x = frame.nearest(i, origin.x[i] + length * step[i]);
        }
        frame.write(&self.x, &mut self.genes, evaluator.space());
        self.cost = evaluator.evaluate(&self.genes)?;
        if evaluator.constraints(0).len() == self.constraints.len() {
            self.constraints.copy_from_slice(evaluator.constraints(0));
        } else {
            self.cost = Cost::FAILED;
        }
        Ok(())
    }
}
