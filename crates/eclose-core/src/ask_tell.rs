//! Ask and tell: the caller runs the loop, and evaluates points wherever it likes.
//!
//! The search runs on a thread of its own, against an objective that passes each batch to the
//! caller and waits. So every algorithm has this form, and gives the same run in both.

use std::panic::resume_unwind;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::{self, JoinHandle};

use crate::{Algorithm, Error, Objective, Outcome, Report, Run, Sink, Space, Stop};

/// Trials are numbered across all searches, so that none can be told to the wrong one.
static NEXT_ID: AtomicU64 = AtomicU64::new(0);

/// A point that waits for its outcome.
#[non_exhaustive]
pub struct Trial<S: Space> {
    /// What to give to [`AskTell::tell`].
    pub id: u64,
    /// The point to evaluate.
    pub point: <S::Point as ToOwned>::Owned,
}

/// A run that hands out batches of points, and is told their outcomes in any order.
///
/// ```
/// use eclose_core::{Reals, Run, random};
///
/// let run = Run::new(Reals::cube(2, -5.0, 5.0)?).budget(1_000);
/// let mut search = run.ask_tell(random::Params::default())?;
/// while let Some(trials) = search.ask()? {
///     for trial in trials.iter().rev() {
///         search.tell(trial.id, trial.point[0].hypot(trial.point[1]))?;
///     }
/// }
/// assert!(search.finish()?.best_value < 0.5);
/// # Ok::<(), eclose_core::Error>(())
/// ```
pub struct AskTell<S: Space> {
    space: S,
    /// The points of the latest batch, end to end.
    batch: Vec<S::Gene>,
    first_id: u64,
    told: Vec<bool>,
    batches: Receiver<Vec<S::Gene>>,
    /// Closing it ends the search.
    outcomes: Option<Sender<(usize, Outcome)>>,
    thread: Option<JoinHandle<Result<Report<S>, Error>>>,
}

impl<S> Run<'_, S>
where
    S: Space<Gene: Send> + Clone + Send + 'static,
    <S::Point as ToOwned>::Owned: Send,
{
    /// Starts the run in ask-and-tell form. It searches in the run's
    /// [`direction`](Self::direction), and takes no callback: the caller sees every outcome.
    pub fn ask_tell(self, algorithm: impl Algorithm<S> + 'static) -> Result<AskTell<S>, Error> {
        self.check()?;
        let Self { space, settings, start, journal, callback: None } = self else {
            return Err(Error::parameter("watch", "cannot be used with ask and tell"));
        };
        let (ask, batches) = channel();
        let (outcomes, told) = channel();
        let (building, built) = channel();
        let own_space = space.clone();
        let thread = thread::spawn(move || {
            let mut search = algorithm.build(&space)?;
            let run = Run { space, settings, start, journal, callback: None };
            _ = building.send(());
            run.drive(search.as_mut(), &mut Caller { ask, told })
        });
        let mut search = AskTell {
            space: own_space,
            batch: Vec::new(),
            first_id: 0,
            told: Vec::new(),
            batches,
            outcomes: Some(outcomes),
            thread: Some(thread),
        };
        if built.recv().is_err() {
            search.join().transpose()?;
        }
        Ok(search)
    }
}

impl<S: Space> AskTell<S> {
    /// The next batch, or `None` when the run is over and [`finish`](Self::finish) has its result.
    /// A local search asks for one point at a time.
    ///
    /// It fails, and changes nothing, while trials of the last batch are still untold.
    pub fn ask(&mut self) -> Result<Option<Vec<Trial<S>>>, Error> {
        let untold = self.told.iter().filter(|&&told| !told).count();
        if untold > 0 {
            return Err(Error::AskTell(format!(
                "the last batch has {untold} untold trials; tell each an outcome or a failure \
                 before asking again (`pending` lists them)"
            )));
        }
        let Ok(batch) = self.batches.recv() else { return Ok(None) };
        self.told = vec![false; batch.len() / self.space.width()];
        self.first_id = NEXT_ID.fetch_add(self.told.len() as u64, Relaxed);
        self.batch = batch;
        Ok(Some(self.pending()))
    }

    /// The trials that were handed out and not told yet.
    pub fn pending(&self) -> Vec<Trial<S>> {
        let trials = (self.first_id..).zip(self.batch.chunks_exact(self.space.width()));
        let untold = trials.zip(&self.told).filter(|(_, told)| !**told);
        untold
            .map(|((id, genes), _)| Trial { id, point: self.space.point(genes).to_owned() })
            .collect()
    }

    /// Gives a trial's outcome. It fails, and changes nothing, if the trial is not pending.
    pub fn tell(&mut self, id: u64, outcome: impl Into<Outcome>) -> Result<(), Error> {
        let index = usize::try_from(id.wrapping_sub(self.first_id)).unwrap_or(usize::MAX);
        let Some(told @ false) = self.told.get_mut(index) else {
            let problem = format!("trial {id} was told already, or is not of this search");
            return Err(Error::AskTell(problem));
        };
        *told = true;
        // If the search has ended, `finish` says why.
        _ = self.outcomes.as_ref().map(|outcomes| outcomes.send((index, outcome.into())));
        Ok(())
    }

    /// The result of all that was told. A run that is not over ends as [`Stop::Interrupted`].
    pub fn finish(mut self) -> Result<Report<S>, Error> {
        self.join().expect("only a search that could not start is joined earlier")
    }

    fn join(&mut self) -> Option<Result<Report<S>, Error>> {
        self.outcomes = None;
        Some(self.thread.take()?.join().unwrap_or_else(|panic| resume_unwind(panic)))
    }
}

impl<S: Space> Drop for AskTell<S> {
    fn drop(&mut self) {
        // Waiting means that a journal is whole and unlocked by the time this returns.
        self.outcomes = None;
        _ = self.thread.take().map(JoinHandle::join);
    }
}

/// The caller, as the search's objective.
struct Caller<G> {
    ask: Sender<Vec<G>>,
    told: Receiver<(usize, Outcome)>,
}

impl<G: Clone> Caller<G> {
    fn ask(&self, points: &[G]) -> Result<(), Stop> {
        self.ask.send(points.to_vec()).map_err(|_| Stop::Interrupted)
    }

    fn wait(&self) -> Result<(usize, Outcome), Stop> {
        self.told.recv().map_err(|_| Stop::Interrupted)
    }
}

impl<S: Space> Objective<S> for Caller<S::Gene> {
    fn evaluate(&mut self, _space: &S, genes: &[S::Gene]) -> Result<Outcome, Stop> {
        self.ask(genes)?;
        Ok(self.wait()?.1)
    }

    fn evaluate_batch(
        &mut self,
        space: &S,
        points: &[S::Gene],
        sink: &mut Sink<'_>,
    ) -> Result<(), Stop> {
        self.ask(points)?;
        // The whole batch is under way, so all of it counts even after a time limit.
        let mut result = Ok(());
        for _ in 0..points.len() / space.width() {
            let (index, outcome) = self.wait()?;
            result = result.and(sink(index, outcome));
        }
        result
    }
}
