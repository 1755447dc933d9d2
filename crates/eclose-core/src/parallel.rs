//! A closure whose batches run on several threads.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use crate::{Closure, Objective, Outcome, Sink, Space, Stop};

/// The least work in a batch, and in a point, that pays for waking other threads.
const WORTHWHILE_BATCH: Duration = Duration::from_micros(100);
const WORTHWHILE_POINT: Duration = Duration::from_nanos(500);

/// The points between two readings of the clock, once the closure has proved cheap.
const UNTIMED_POINTS: usize = 1024;

/// A closure as an [`Objective`] whose batches run on rayon's threads.
///
/// It times the closure, and stays on the calling thread while that is faster. The result of a
/// run is the same either way.
#[derive(Debug, Clone)]
pub struct Parallel<F> {
    function: F,
    time_per_point: Option<Duration>,
    untimed_points: usize,
}

impl<F> Parallel<F> {
    /// Wraps a closure that can be called from several threads at once.
    pub fn new(function: F) -> Self {
        Self { function, time_per_point: None, untimed_points: 0 }
    }

    fn pays_to_share(&self, count: usize) -> bool {
        // Until it is timed, take the closure to be slow: that mistake costs only microseconds.
        let slow = self.time_per_point.is_none_or(|time| {
            time >= WORTHWHILE_POINT && time.saturating_mul(count as u32) >= WORTHWHILE_BATCH
        });
        slow && count > 1 && rayon::current_num_threads() > 1
    }
}

impl<S, F, R> Objective<S> for Parallel<F>
where
    S: Space<Gene: Sync> + Sync,
    F: Fn(&S::Point) -> R + Sync,
    R: Into<Outcome>,
{
    #[inline]
    fn evaluate(&mut self, space: &S, genes: &[S::Gene]) -> Result<Outcome, Stop> {
        Closure(&self.function).evaluate(space, genes)
    }

    fn evaluate_batch(
        &mut self,
        space: &S,
        points: &[S::Gene],
        sink: &mut Sink<'_>,
    ) -> Result<(), Stop> {
        let width = space.width();
        let count = points.len() / width;
        if self.pays_to_share(count) {
            let function = &self.function;
            let evaluate = |i: usize| function(space.point(&points[i * width..][..width])).into();
            self.time_per_point = share(count, &evaluate, sink)?.or(self.time_per_point);
            return Ok(());
        }
        let start = (self.untimed_points < count).then(Instant::now);
        Closure(&self.function).evaluate_batch(space, points, sink)?;
        match start {
            Some(start) => {
                self.time_per_point = Some(start.elapsed() / count as u32);
                self.untimed_points = UNTIMED_POINTS;
            }
            None => self.untimed_points -= count,
        }
        Ok(())
    }
}

/// Evaluates `count` points on the calling thread and rayon's, and returns the time that a point
/// took on the calling thread, if it got one.
fn share(
    count: usize,
    evaluate: &(dyn Fn(usize) -> Outcome + Sync),
    sink: &mut Sink<'_>,
) -> Result<Option<Duration>, Stop> {
    let next = AtomicUsize::new(0);
    let claims = || std::iter::from_fn(|| Some(next.fetch_add(1, Relaxed)).filter(|&i| i < count));
    let (sender, finished) = mpsc::channel();
    let mut result = Ok(());
    let mut deliver = |(index, outcome)| {
        if let Err(stop) = sink(index, outcome) {
            next.store(count, Relaxed);
            result = Err(stop);
        }
    };
    let time_per_point = rayon::in_place_scope(|scope| {
        for _ in 1..rayon::current_num_threads().min(count) {
            // The receiver outlives the scope, so sending cannot fail.
            scope.spawn(|_| claims().for_each(|index| _ = sender.send((index, evaluate(index)))));
        }
        let (start, mut own) = (Instant::now(), 0);
        for index in claims() {
            deliver((index, evaluate(index)));
            finished.try_iter().for_each(&mut deliver);
            own += 1;
        }
        start.elapsed().checked_div(own)
    });
    finished.try_iter().for_each(deliver);
    result.map(|()| time_per_point)
}
