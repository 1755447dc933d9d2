//! A closure whose batches run on several threads.

use std::iter::from_fn;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use crate::{Closure, Objective, Outcome, Sink, Space, Stop};

/// The least work in a batch, and in a point, that pays for waking other threads.
const WORTHWHILE_BATCH: Duration = Duration::from_micros(100);
const WORTHWHILE_POINT: Duration = Duration::from_nanos(500);

/// For points this slow the calling thread only waits, so that each outcome reaches the journal
/// and the callback as soon as it is known.
const PRECIOUS_POINT: Duration = Duration::from_millis(10);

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

    /// A thread of the pool must work, because the others may all be waiting too.
    fn caller_works(&self) -> bool {
        self.time_per_point.is_some_and(|time| time < PRECIOUS_POINT)
            || rayon::current_thread_index().is_some()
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
            self.time_per_point = Some(share(count, self.caller_works(), &evaluate, sink)?);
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

/// Evaluates `count` points on several threads, gives each outcome to `sink` on the calling one,
/// and returns the mean time of a point.
fn share(
    count: usize,
    caller_works: bool,
    evaluate: &(dyn Fn(usize) -> Outcome + Sync),
    sink: &mut Sink<'_>,
) -> Result<Duration, Stop> {
    let next = AtomicUsize::new(0);
    let claim = || Some(next.fetch_add(1, Relaxed)).filter(|&index| index < count);
    let timed = |index| {
        let start = Instant::now();
        (index, evaluate(index), start.elapsed())
    };
    let (mut result, mut total) = (Ok(()), Duration::ZERO);
    let mut deliver = |(index, outcome, time)| {
        total += time;
        if let Err(stop) = sink(index, outcome) {
            next.store(count, Relaxed);
            result = Err(stop);
        }
    };
    let (sender, finished) = mpsc::channel();
    rayon::in_place_scope(|scope| {
        for _ in usize::from(caller_works)..rayon::current_num_threads().min(count) {
            // The receiver outlives the scope, so sending cannot fail.
            let (sender, claims) = (sender.clone(), from_fn(&claim));
            scope.spawn(move |_| claims.for_each(|index| _ = sender.send(timed(index))));
        }
        drop(sender);
        if !caller_works {
            return finished.iter().for_each(&mut deliver);
        }
        for index in from_fn(&claim) {
            deliver(timed(index));
            finished.try_iter().for_each(&mut deliver);
        }
    });
    finished.try_iter().for_each(deliver);
    result.map(|()| total / count as u32)
}
