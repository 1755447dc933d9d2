//! What one stage of a life cycle leaves for the next.

use std::cell::Cell;
use std::rc::Rc;

use crate::matrix::Matrix;

/// A place where the quasi-Newton stage leaves what it has learnt of a valley that it could not
/// finish, so that CMA-ES need not learn it again. Give a clone to each of the two.
#[derive(Clone, Default)]
pub struct Handover(Rc<Cell<Option<Valley>>>);

/// A point, and the region around it that is worth searching.
pub(crate) struct Valley {
    pub(crate) genes: Vec<f64>,
    /// The coordinates that the covariance is about, in ascending order.
    pub(crate) indices: Vec<usize>,
    /// In the units of a [`Frame`](crate::frame::Frame).
    pub(crate) covariance: Matrix,
}

impl Handover {
    pub(crate) fn leave(&self, valley: Valley) {
        self.0.set(Some(valley));
    }

    pub(crate) fn take(&self) -> Option<Valley> {
        self.0.take()
    }
}
