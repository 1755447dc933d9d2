//! An objective's workers, which start points and finish them one at a time.

use crate::{Outcome, Space, Stop};

/// Receives the outcome of the point at an index of a batch. After an error, no further point
/// should be started, but those that finish must still be given to it.
pub type Sink<'a> = dyn FnMut(usize, Outcome) -> Result<(), Stop> + 'a;

/// What a run would give to a free worker.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Work {
    /// Nothing. It only waits for outcomes.
    Nothing,
    /// A point that it would not choose unless a worker were free. Workers may pass it over while
    /// they have others under way.
    Spare,
    /// A point that the algorithm is waiting for.
    Awaited,
}

/// What ended a [wait](Workers::wait).
#[derive(Debug, Clone, PartialEq)]
pub enum Event {
    /// One point can be started.
    Free,
    /// The trial with this number has its outcome.
    Finished(u64, Outcome),
}

/// Evaluates points side by side, each at its own pace.
///
/// The order of its events is all that chance adds to a run, so a journal that records it can
/// replay the run.
pub trait Workers<S: Space> {
    /// Whether more than one point can be under way.
    fn overlap(&self) -> bool;

    /// Starts a point under a number of the caller's. It may be called once after each
    /// [`Event::Free`], and any error comes from the next wait.
    fn start(&mut self, space: &S, trial: u64, genes: &[S::Gene]);

    /// Waits until a point finishes or, if there is work, until a worker is free. Outcomes come
    /// first. An error ends the run, and the points that are under way do not count.
    fn wait(&mut self, space: &S, work: Work) -> Result<Event, Stop>;

    /// Does the job of [`Objective::evaluate`](crate::Objective::evaluate).
    fn evaluate_one(&mut self, space: &S, genes: &[S::Gene]) -> Result<Outcome, Stop> {
        let mut answer = None;
        self.share(space, genes, &mut |_, outcome| {
            answer = Some(outcome);
            Ok(())
        })?;
        Ok(answer.expect("a batch that succeeds answers every point"))
    }

    /// Does the job of [`Objective::evaluate_batch`](crate::Objective::evaluate_batch).
    fn share(&mut self, space: &S, points: &[S::Gene], sink: &mut Sink<'_>) -> Result<(), Stop> {
        let mut waiting = (0..).zip(points.chunks_exact(space.width())).peekable();
        let (mut running, mut result) = (0, Ok(()));
        loop {
            let has_work = result.is_ok() && waiting.peek().is_some();
            if !has_work && running == 0 {
                return result;
            }
            match self.wait(space, if has_work { Work::Awaited } else { Work::Nothing })? {
                Event::Free => {
                    let (trial, genes) = waiting.next().expect("there was work");
                    self.start(space, trial, genes);
                    running += 1;
                }
                Event::Finished(trial, outcome) => {
                    result = result.and(sink(trial as usize, outcome));
                    running -= 1;
                }
            }
        }
    }
}
