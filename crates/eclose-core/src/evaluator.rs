//! The only way from an algorithm to the objective.

use std::collections::BTreeMap;
use std::mem;

use crate::cache::Cache;
use crate::ledger::Ledger;
use crate::{Cost, Individual, Objective, Outcome, Population, Space, Stop};

/// Evaluates points for a [`Search`](crate::Search), and ends the run by returning a [`Stop`].
///
/// It alone counts evaluations, cuts a batch at the budget, rounds whole numbers, answers repeated
/// points from the cache, and keeps the best point. It does not tell the budget, so that any
/// prefix of a run is the run with that smaller budget.
pub struct Evaluator<'a, S: Space> {
    space: &'a S,
    pub(crate) objective: &'a mut dyn Objective<S>,
    pub(crate) ledger: Ledger<'a, S>,
    pub(crate) iteration: u64,
    /// The points that were looked up in the cache.
    pub(crate) lookups: u64,
    noisy: bool,
    snaps: bool,
    cache: Option<Cache>,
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
    new_keys: Vec<u128>,
}

impl<'a, S: Space> Evaluator<'a, S> {
    pub(crate) fn new(
        space: &'a S,
        objective: &'a mut dyn Objective<S>,
        ledger: Ledger<'a, S>,
        cache: Option<Cache>,
        noisy: bool,
    ) -> Self {
        Self {
            space,
            objective,
            ledger,
            iteration: 0,
            lookups: 0,
            noisy,
            snaps: space.snaps(),
            cache,
            constraints: Vec::new(),
            scratch: Scratch::default(),
        }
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

    /// The steps that the run has finished. All stages of a life cycle share this clock.
    #[inline]
    pub fn iteration(&self) -> u64 {
        self.iteration
    }

    /// Whether the user said that one point can give different values.
    pub fn is_noisy(&self) -> bool {
        self.noisy
    }

    /// The best point of the whole run, once one had a valid value.
    #[inline]
    pub fn best(&self) -> Option<&Individual<S::Gene>> {
        Some(&self.ledger.best).filter(|best| !best.cost.is_failed())
    }

    /// The constraints of the point at `index` of the latest batch; 0 after a single evaluation.
    pub fn constraints(&self, index: usize) -> &[f64] {
        self.constraints.get(index).map_or(&[], Vec::as_slice)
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
        if self.snaps || self.cache.is_some() {
            let mut cost = [Cost::FAILED];
            self.evaluate_batch(genes, &mut cost)?;
            return Ok(cost[0]);
        }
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
        let (space, width) = (self.space, self.space.width());
        assert_eq!(points.len(), costs.len() * width, "one cost for each point");
        debug_assert!(points.chunks(width).all(|genes| space.contains(genes)), "outside the space");
        self.ledger.check()?;
        self.constraints.clear();
        if self.snaps {
            let mut snapped = mem::take(&mut self.scratch.snapped);
            points.clone_into(&mut snapped);
            snapped.chunks_exact_mut(width).for_each(|genes| space.snap(genes));
            self.answer(&snapped, costs);
            self.scratch.snapped = snapped;
        } else {
            self.answer(points, costs);
        }
        self.ledger.check()
    }

    #[inline]
    fn answer(&mut self, points: &[S::Gene], costs: &mut [Cost]) {
        let Self { space, objective, ledger, constraints, cache, scratch, .. } = self;
        let (space, width) = (*space, space.width());
        let Some(cache) = cache else {
            let affordable = costs.len().min(ledger.remaining());
            return pay(
                space,
                *objective,
                ledger,
                &points[..affordable * width],
                |i, cost, outcome| {
                    costs[i] = cost;
                    keep_constraints(constraints, i, &outcome);
                },
            );
        };

        self.lookups += costs.len() as u64;
        let Scratch { keys, new_points, new_keys, .. } = scratch;
        keys.clear();
        new_points.clear();
        new_keys.clear();
        for genes in points.chunks_exact(width) {
            if new_keys.len() == ledger.remaining() {
                break;
            }
            let (key, is_new) = cache.request(space, genes);
            keys.push(key);
            if is_new {
                new_keys.push(key);
                new_points.extend_from_slice(genes);
            }
        }
        pay(space, *objective, ledger, new_points, |i, _, outcome| {
            cache.insert(new_keys[i], outcome)
        });
        for (index, (genes, &key)) in points.chunks_exact(width).zip(&*keys).enumerate() {
            if let Some(outcome) = cache.get(key) {
                costs[index] = Cost::of(outcome, ledger.direction);
                keep_constraints(constraints, index, outcome);
                ledger.recent_best.improve(genes, costs[index]);
            }
        }
        if let Err(stop) = cache.check() {
            ledger.halt(stop);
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
        all.resize(index, Vec::new());
        all.push(constraints.to_vec());
    }
    if !outcome.constraints().is_empty() {
        keep(constraints, index, outcome.constraints());
    }
}
