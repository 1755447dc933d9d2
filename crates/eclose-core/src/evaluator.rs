//! The only way from an algorithm to the objective.

use std::collections::BTreeMap;
use std::mem;

use foldhash::HashSet;

use crate::dispatch::{Answered, Dispatcher, Until};
use crate::history::Retention;
use crate::ledger::Ledger;
use crate::{Cost, History, Individual, Objective, Outcome, Population, Space, Stop};

/// The points in a row that the cache answers, after which a search is taken to have converged.
const MAX_REPEATS: u64 = 50_000;

/// Evaluates points for a [`Search`](crate::Search), and ends the run by returning a [`Stop`].
///
/// It alone counts evaluations, cuts a batch at the budget, rounds whole numbers, answers repeated
/// points from its [`History`], and keeps the best point.
pub struct Evaluator<'a, S: Space> {
    space: &'a S,
    pub(crate) objective: &'a mut dyn Objective<S>,
    pub(crate) ledger: Ledger<'a, S>,
    /// It is set when workers do not wait for each other.
    pub(crate) dispatcher: Option<Box<Dispatcher<S>>>,
    pub(crate) iteration: u64,
    /// The points that were looked up in the cache, or only started.
    pub(crate) lookups: u64,
    /// The latest of them in a row that it held.
    repeats: u64,
    /// Whether every known point is answered from the history.
    caches: bool,
    noisy: bool,
    rough: Option<bool>,
    pub(crate) has_guess: bool,
    pub(crate) expensive: bool,
    /// The point that a search would give as the answer of a noisy run.
    pub(crate) nominee: Option<Individual<S::Gene>>,
    /// The standard deviation of one point's values, once it has been measured.
    pub(crate) noise: Option<f64>,
    snaps: bool,
    space_size: Option<u64>,
    /// The constraints of the latest batch, as far as its last point that had any.
    constraints: Vec<Vec<f64>>,
    scratch: Scratch<S::Gene>,
}

/// Memory that is kept between batches.
#[derive(Default)]
struct Scratch<G> {
    snapped: Vec<G>,
    keys: Vec<u128>,
    new_points: Vec<G>,
    new_keys: HashSet<u128>,
}

impl<'a, S: Space> Evaluator<'a, S> {
    pub(crate) fn new(
        space: &'a S,
        objective: &'a mut dyn Objective<S>,
        mut ledger: Ledger<'a, S>,
        caches: bool,
    ) -> Self {
        if caches {
            ledger.retain(Retention::All);
        }
        Self {
            space,
            objective,
            ledger,
            dispatcher: None,
            iteration: 0,
            lookups: 0,
            repeats: 0,
            caches,
            noisy: false,
            rough: None,
            has_guess: false,
            expensive: false,
            nominee: None,
            noise: None,
            snaps: space.snaps(),
            space_size: space.size(),
            constraints: Vec::new(),
            scratch: Scratch::default(),
        }
    }

    /// From now on a point's value says nothing of its next one, and a `reserve` of the budget
    /// is kept for repeats.
    pub(crate) fn assume_noise(&mut self, reserve: u64) {
        (self.noisy, self.caches) = (true, false);
        // One lucky value must not end the run: the races say when the target is met.
        self.ledger.limits.target = Cost::new(f64::NEG_INFINITY);
        self.ledger.set_reserve(reserve);
        self.ledger.history.retention = self.ledger.history.retention.min(Retention::Recent);
    }

    /// The space that is searched.
    #[inline]
    pub fn space(&self) -> &'a S {
        self.space
    }

    /// The calls of the objective so far.
    #[inline]
    pub fn evaluations(&self) -> u64 {
        self.ledger.evaluations
    }

    /// The most evaluations that the run may make. A search that reads it gives up the promise
    /// that a longer run begins with the shorter one.
    pub fn budget(&self) -> u64 {
        self.ledger.limits.budget
    }

    /// What all stages have evaluated. It has points only for a search that
    /// [asks for them](crate::Search::reads_history).
    pub fn history(&self) -> &History<S::Gene> {
        &self.ledger.history
    }

    /// The steps that the run has finished. All stages of a life cycle share this clock.
    #[inline]
    pub fn iteration(&self) -> u64 {
        self.iteration
    }

    /// Whether one point can give different values. It may become true during a run.
    pub fn is_noisy(&self) -> bool {
        self.noisy
    }

    /// Whether values jump between points that are very close, from noise or from steps. It is
    /// `None` until the run is known to be noisy, or a search has [tested](Self::note_roughness) it.
    pub fn is_rough(&self) -> Option<bool> {
        if self.noisy { Some(true) } else { self.rough }
    }

    /// Records the result of a test for roughness, so that other stages need not pay for one.
    pub fn note_roughness(&mut self, is_rough: bool) {
        self.rough = Some(is_rough);
    }

    /// Whether the run began at a starting guess.
    pub fn has_guess(&self) -> bool {
        self.has_guess
    }

    /// Whether an evaluation is [worth](crate::Run::expensive) a millisecond of choosing it.
    pub fn is_expensive(&self) -> bool {
        self.expensive
    }

    /// The standard deviation of the values of the run's present answer, once a noisy run has
    /// repeated it.
    pub fn noise(&self) -> Option<f64> {
        self.noise
    }

    /// Puts a point forward as the answer of a noisy run, in place of any earlier nominee. It
    /// costs nothing: between steps the run re-evaluates its latest nominee now and then. Give an
    /// `estimate` only if no luck flatters it, as with the mean of a model.
    pub fn nominate(&mut self, genes: &[S::Gene], estimate: Option<Cost>) {
        let nominee = self.nominee.get_or_insert_with(Individual::none);
        nominee.set(genes, estimate.unwrap_or(Cost::FAILED));
        self.space.snap(&mut nominee.genes);
    }

    /// The best point of the whole run, once one has not failed.
    #[inline]
    pub fn best(&self) -> Option<&Individual<S::Gene>> {
        let Ledger { best, best_without_value, .. } = &self.ledger;
        let best = if best_without_value.cost < best.cost { best_without_value } else { best };
        Some(best).filter(|best| !best.cost.is_failed())
    }

    /// The constraints of the point at `index` of the latest batch; 0 after a single evaluation.
    /// Each is met at zero or less. The equalities follow them, and then the equalities negated.
    pub fn constraints(&self, index: usize) -> &[f64] {
        self.constraints.get(index).map_or(&[], Vec::as_slice)
    }

    /// The one of the [constraints](Self::constraints) that has so far always been the negative
    /// of this one. The two are an equality, which is met within the run's tolerance.
    pub fn mirror(&self, constraint: usize) -> Option<usize> {
        self.ledger.ranker.mirror(constraint)
    }

    /// How far from zero an equality may be.
    pub fn tolerance(&self) -> f64 {
        self.ledger.ranker.tolerance
    }

    /// Fails if the run is over. It tells the evaluator's [`Stop::Converged`] from a stage's own.
    #[inline]
    pub fn check(&self) -> Result<(), Stop> {
        self.ledger.check()
    }

    /// Runs `work`, and replaces `best` with each point that it evaluates and that is better.
    #[inline]
    pub fn keeping_best<R>(
        &mut self,
        best: &mut Individual<S::Gene>,
        work: impl FnOnce(&mut Self) -> R,
    ) -> R {
        mem::swap(&mut self.ledger.recent_best, best);
        let result = work(self);
        mem::swap(&mut self.ledger.recent_best, best);
        // For an enclosing call. A `best` that came from earlier has been offered before.
        self.ledger.recent_best.improve(&best.genes, best.cost);
        result
    }

    /// Evaluates one point.
    #[inline]
    pub fn evaluate(&mut self, genes: &[S::Gene]) -> Result<Cost, Stop> {
        if self.snaps || self.ledger.history.retention > Retention::Nothing {
            let mut cost = [Cost::FAILED];
            self.evaluate_batch(genes, &mut cost)?;
            return Ok(cost[0]);
        }
        self.pay_for_one(genes)
    }

    #[inline]
    fn pay_for_one(&mut self, genes: &[S::Gene]) -> Result<Cost, Stop> {
        debug_assert!(self.space.contains(genes), "{genes:?} is outside the space");
        self.ledger.check()?;
        let outcome =
            self.objective.evaluate(self.space, genes).map_err(|stop| self.ledger.halt(stop))?;
        self.constraints.clear();
        keep_constraints(&mut self.constraints, 0, &outcome);
        let cost = self.ledger.record(genes, &outcome);
        self.ledger.check().map(|()| cost)
    }

    /// Evaluates every member of a population, as one batch.
    #[inline]
    pub fn evaluate_all(&mut self, population: &mut Population<S::Gene>) -> Result<(), Stop> {
        self.evaluate_batch(population.points.all(), &mut population.costs)
    }

    /// Evaluates points that lie end to end, perhaps in parallel, and writes a cost for each.
    ///
    /// # Panics
    /// If there is not one cost for each point.
    pub fn evaluate_batch(&mut self, points: &[S::Gene], costs: &mut [Cost]) -> Result<(), Stop> {
        self.answer(points, costs, self.caches, Until::Answered)
    }

    /// As [`evaluate`](Self::evaluate), but a point that any stage has lately evaluated costs
    /// nothing, even in a run with no cache.
    pub fn recall(&mut self, genes: &[S::Gene]) -> Result<Cost, Stop> {
        // The way of a batch would double the time of a cheap evaluation.
        let needs_batch = self.noisy || self.snaps || self.caches || self.dispatcher.is_some();
        if needs_batch || self.ledger.history.retention == Retention::Nothing {
            let mut cost = [Cost::FAILED];
            return self.recall_batch(genes, &mut cost).map(|()| cost[0]);
        }
        self.ledger.check()?;
        let Self { space, ledger: Ledger { history, recent_best, .. }, constraints, .. } = self;
        history.trim();
        let key = history.key(*space, genes);
        let Some(known) = history.find(key).filter(|known| !known.cost.is_failed()) else {
            return self.pay_for_one(genes);
        };
        constraints.clear();
        keep_constraints(constraints, 0, &known.outcome);
        recent_best.improve(genes, known.cost);
        Ok(known.cost)
    }

    /// As [`evaluate_all`](Self::evaluate_all), but it [recalls](Self::recall) what it can.
    pub fn recall_all(&mut self, population: &mut Population<S::Gene>) -> Result<(), Stop> {
        self.recall_batch(population.points.all(), &mut population.costs)
    }

    /// As [`evaluate_batch`](Self::evaluate_batch), but it [recalls](Self::recall) what it can.
    /// The history is kept from the first call on. Noisy values and failures are asked again.
    pub fn recall_batch(&mut self, points: &[S::Gene], costs: &mut [Cost]) -> Result<(), Stop> {
        if !self.noisy {
            self.ledger.retain(Retention::Recent);
        }
        self.answer(points, costs, !self.noisy, Until::Answered)
    }

    /// Starts a point, and returns as soon as a worker is free for the next. The point is
    /// [pending](History::pending) until its outcome enters the history. With one worker, that is
    /// before this returns.
    pub fn start(&mut self, genes: &[S::Gene]) -> Result<(), Stop> {
        self.lookups += 1;
        self.answer(genes, &mut [Cost::FAILED], self.caches, Until::Started)
    }

    /// Waits for the points that are still under way when a run stops, and says why it ended.
    pub(crate) fn finish_pending(&mut self, stop: Stop) -> Stop {
        if self.dispatcher.is_none() {
            return stop;
        }
        self.dispatch(&[], false, Until::Drained, &mut |_, _, _| ());
        match self.check() {
            Err(late @ (Stop::Target | Stop::Interrupted | Stop::Aborted)) => late,
            _ => stop,
        }
    }

    /// Evaluates a point even if the cache holds it.
    pub(crate) fn evaluate_again(&mut self, genes: &[S::Gene]) -> Result<Cost, Stop> {
        let mut cost = [Cost::FAILED];
        self.answer(genes, &mut cost, false, Until::Answered).map(|()| cost[0])
    }

    #[inline]
    fn answer(
        &mut self,
        points: &[S::Gene],
        costs: &mut [Cost],
        recalls: bool,
        until: Until,
    ) -> Result<(), Stop> {
        let (space, width) = (self.space, self.space.width());
        assert_eq!(points.len(), costs.len() * width, "one cost for each point");
        debug_assert!(points.chunks(width).all(|genes| space.contains(genes)), "outside the space");
        self.ledger.check()?;
        self.constraints.clear();
        if self.ledger.history.retention > Retention::Nothing {
            self.ledger.history.trim();
        }
        let mut snapped = mem::take(&mut self.scratch.snapped);
        let points = if self.snaps {
            points.clone_into(&mut snapped);
            snapped.chunks_exact_mut(width).for_each(|genes| space.snap(genes));
            &snapped
        } else {
            points
        };
        if recalls {
            self.pay_for_new(points, costs, until)
        } else if self.dispatcher.is_some() {
            self.dispatch_all(points, costs, until)
        } else {
            self.pay_for_all(points, costs)
        }
        self.scratch.snapped = snapped;
        self.ledger.check()
    }

    #[inline]
    fn pay_for_all(&mut self, points: &[S::Gene], costs: &mut [Cost]) {
        let Self { space, objective, ledger, constraints, .. } = self;
        let affordable = &points[..costs.len().min(ledger.remaining()) * space.width()];
        pay(*space, *objective, ledger, affordable, |index, cost, outcome| {
            costs[index] = cost;
            keep_constraints(constraints, index, &outcome);
        });
    }

    fn dispatch_all(&mut self, points: &[S::Gene], costs: &mut [Cost], until: Until) {
        let mut constraints = mem::take(&mut self.constraints);
        self.dispatch(points, false, until, &mut |index, cost, outcome| {
            costs[index] = cost;
            keep_constraints(&mut constraints, index, &outcome);
        });
        self.constraints = constraints;
    }

    fn dispatch(
        &mut self,
        points: &[S::Gene],
        recalls: bool,
        until: Until,
        answered: &mut Answered<'_>,
    ) {
        let mut dispatcher = self.dispatcher.take().expect("the workers overlap");
        dispatcher.serve(self, points, recalls, until, answered);
        self.dispatcher = Some(dispatcher);
    }

    /// Pays once for each point that the history lacks, and then answers all from the history.
    fn pay_for_new(&mut self, points: &[S::Gene], costs: &mut [Cost], until: Until) {
        let Self { space, objective, ledger, scratch, caches, repeats, dispatcher, .. } = self;
        let Scratch { keys, new_points, new_keys, .. } = scratch;
        let (space, width) = (*space, space.width());
        keys.clear();
        new_points.clear();
        new_keys.clear();
        for genes in points.chunks_exact(width) {
            if new_keys.len() == ledger.remaining() {
                break;
            }
            let key = ledger.history.key(space, genes);
            // A failure may have been a passing one, so only a cache takes it for an answer.
            let known = ledger.history.find(key).filter(|known| *caches || !known.cost.is_failed());
            let is_new = known.is_none() && new_keys.insert(key);
            if is_new {
                new_points.extend_from_slice(genes);
            }
            *repeats = if is_new { 0 } else { *repeats + 1 };
            keys.push(key);
        }
        if dispatcher.is_some() {
            let new_points = mem::take(new_points);
            self.dispatch(&new_points, true, until, &mut |_, _, _| ());
            self.scratch.new_points = new_points;
        } else {
            pay(space, *objective, ledger, new_points, |_, _, _| ());
        }
        let Self { ledger, constraints, scratch, .. } = self;
        for (index, (genes, &key)) in points.chunks_exact(width).zip(&scratch.keys).enumerate() {
            if let Some(known) = ledger.history.find(key) {
                costs[index] = known.cost;
                keep_constraints(constraints, index, &known.outcome);
                ledger.recent_best.improve(genes, known.cost);
            }
        }
        if self.caches {
            self.lookups += costs.len() as u64;
            self.stop_if_nothing_is_new();
        }
    }

    fn stop_if_nothing_is_new(&mut self) {
        if self.space_size == Some(self.ledger.history.distinct()) {
            self.ledger.halt(Stop::Exhausted);
        } else if self.repeats >= MAX_REPEATS {
            self.ledger.halt(Stop::Converged);
        }
    }
}

/// Calls the objective on every point, and records the outcomes in the points' order, whichever
/// order they arrive in.
#[inline]
fn pay<S: Space>(
    space: &S,
    objective: &mut dyn Objective<S>,
    ledger: &mut Ledger<'_, S>,
    points: &[S::Gene],
    mut answered: impl FnMut(usize, Cost, Outcome),
) {
    if points.is_empty() {
        return;
    }
    let width = space.width();
    let point = |index: usize| &points[index * width..][..width];
    let mut early = BTreeMap::new();
    let mut next = 0;
    let result = objective.evaluate_batch(space, points, &mut |index, outcome| {
        if index == next {
            let mut ready = Some(outcome);
            while let Some(outcome) = ready {
                answered(next, ledger.record(point(next), &outcome), outcome);
                next += 1;
                ready = if early.is_empty() { None } else { early.remove(&next) };
            }
        } else {
            early.insert(index, outcome);
        }
        ledger.check_halt()
    });
    if let Err(stop) = result {
        ledger.halt(stop);
        for (index, outcome) in early {
            answered(index, ledger.record(point(index), &outcome), outcome);
        }
    }
}

#[inline]
fn keep_constraints(constraints: &mut Vec<Vec<f64>>, index: usize, outcome: &Outcome) {
    #[cold]
    fn keep(all: &mut Vec<Vec<f64>>, index: usize, constraints: &[f64]) {
        all.resize(all.len().max(index + 1), Vec::new());
        all[index] = constraints.to_vec();
    }
    if !outcome.is_plain() {
        keep(constraints, index, outcome.as_inequalities());
    }
}
