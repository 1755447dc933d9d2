//! The function that is optimised.

use crate::{Error, Outcome, Space, Stop};

/// Receives the outcome of the point at an index of a batch. After an error, no further point
/// should be started, but those that finish must still be given to it.
pub type Sink<'a> = dyn FnMut(usize, Outcome) -> Result<(), Stop> + 'a;

/// A function to optimise. For a closure, [`Run::minimize`](crate::Run::minimize) is shorter.
pub trait Objective<S: Space> {
    /// Evaluates one point. An error ends the run, and the point does not count.
    fn evaluate(&mut self, space: &S, genes: &[S::Gene]) -> Result<Outcome, Stop>;

    /// Evaluates points that lie end to end, and gives each outcome to `sink`, in any order.
    fn evaluate_batch(
        &mut self,
        space: &S,
        points: &[S::Gene],
        sink: &mut Sink<'_>,
    ) -> Result<(), Stop> {
        for (index, genes) in points.chunks_exact(space.width()).enumerate() {
            sink(index, self.evaluate(space, genes)?)?;
        }
        Ok(())
    }

    /// Tells it, before a run, that the run's journal holds valid values of it.
    fn resume(&mut self) {}

    /// Why it ended the run with [`Stop::Aborted`].
    fn error(&self) -> Option<Error> {
        None
    }
}

/// A closure as an [`Objective`]. It is called on one thread, so it may borrow and mutate.
#[derive(Debug, Clone)]
pub struct Closure<F>(pub F);

impl<S, F, R> Objective<S> for Closure<F>
where
    S: Space,
    F: FnMut(&S::Point) -> R,
    R: Into<Outcome>,
{
    #[inline]
    fn evaluate(&mut self, space: &S, genes: &[S::Gene]) -> Result<Outcome, Stop> {
        Ok(self.0(space.point(genes)).into())
    }
}
