//! The evaluator's records: the count, the best point, the trace, the history, and the limits
//! that end a run.

use std::ops::ControlFlow;
use std::time::Instant;

use crate::history::Retention;
use crate::ranking::Ranker;
use crate::{Cost, Evaluation, History, Improvement, Individual, Outcome, Progress, Space, Stop};

pub(crate) type Callback<'a, S> = Box<dyn FnMut(&Progress<'_, S>) -> ControlFlow<()> + 'a>;

/// What ends a run.
pub(crate) struct Limits<'a, S: Space> {
    pub(crate) budget: u64,
    pub(crate) target: Cost,
    pub(crate) stall: u64,
    pub(crate) deadline: Option<Instant>,
    pub(crate) callback: Option<Callback<'a, S>>,
}

pub(crate) struct Ledger<'a, S: Space> {
    space: &'a S,
    pub(crate) limits: Limits<'a, S>,
    /// Whether the history, the clock or a callback must hear of every evaluation.
    watched: bool,
    /// The count of evaluations at which the run ends, unless it improves first.
    end: u64,
    /// The part of the budget that is not to be spent yet.
    reserve: u64,
    halt: Option<Stop>,
    pub(crate) ranker: Ranker,
    pub(crate) history: History<S::Gene>,
    pub(crate) evaluations: u64,
    pub(crate) failures: u64,
    pub(crate) first_failure: Option<String>,
    /// The best point that has a value.
    pub(crate) best: Individual<S::Gene>,
    /// The least violating point that has none.
    pub(crate) best_without_value: Individual<S::Gene>,
    /// The best point within `Evaluator::keeping_best`.
    pub(crate) recent_best: Individual<S::Gene>,
    pub(crate) trace: Vec<Improvement>,
}

impl<'a, S: Space> Ledger<'a, S> {
    pub(crate) fn new(space: &'a S, ranker: Ranker, limits: Limits<'a, S>) -> Self {
        Self {
            space,
            watched: limits.deadline.is_some() || limits.callback.is_some(),
            end: limits.budget.min(limits.stall),
            limits,
            reserve: 0,
            halt: None,
            ranker,
            history: History::new(space.width()),
            evaluations: 0,
            failures: 0,
            first_failure: None,
            best: Individual::none(),
            best_without_value: Individual::none(),
            recent_best: Individual { genes: Vec::new(), cost: Cost::UNBEATABLE },
            trace: Vec::new(),
        }
    }

    /// Keeps at least this much history from now on.
    #[inline]
    pub(crate) fn retain(&mut self, retention: Retention) {
        self.history.retention = self.history.retention.max(retention);
        self.watched = true;
    }

    /// The evaluations that are left in the budget.
    #[inline]
    pub(crate) fn remaining(&self) -> usize {
        usize::try_from(self.spendable().saturating_sub(self.evaluations)).unwrap_or(usize::MAX)
    }

    /// Enters one call of the objective.
    #[inline(always)]
    pub(crate) fn record(&mut self, genes: &[S::Gene], outcome: &Outcome) -> Cost {
        let cost = self.ranker.cost(outcome);
        self.evaluations += 1;
        self.recent_best.improve(genes, cost);
        if !cost.has_value() {
            self.record_failure(genes, cost, outcome);
        } else if cost < self.best.cost {
            self.record_improvement(genes, cost, outcome);
        }
        if self.watched {
            self.tell_watchers(genes, cost, outcome);
        }
        cost
    }

    #[cold]
    fn record_improvement(&mut self, genes: &[S::Gene], cost: Cost, outcome: &Outcome) {
        self.best.set(genes, cost);
        let (value, violation) = (outcome.value(), cost.violation());
        self.trace.push(Improvement { evaluation: self.evaluations, value, violation });
        self.update_end();
    }

    /// Keeps a part of the budget back, or with 0 releases it.
    pub(crate) fn set_reserve(&mut self, evaluations: u64) {
        self.reserve = evaluations;
        self.update_end();
    }

    #[inline]
    fn spendable(&self) -> u64 {
        self.limits.budget - self.reserve
    }

    fn update_end(&mut self) {
        if self.halt.is_none() {
            let improved_at = self.trace.last().map_or(0, |last| last.evaluation);
            let patience = if self.best.cost <= self.limits.target { 0 } else { self.limits.stall };
            self.end = self.spendable().min(improved_at.saturating_add(patience));
        }
    }

    #[cold]
    fn record_failure(&mut self, genes: &[S::Gene], cost: Cost, outcome: &Outcome) {
        self.best_without_value.improve(genes, cost);
        self.failures += 1;
        self.first_failure.get_or_insert_with(|| match outcome.failure() {
            Some(reason) => reason.to_owned(),
            None if outcome.violation().is_nan() => "a constraint was NaN".to_owned(),
            None => format!("the value was {}", outcome.value()),
        });
    }

    fn tell_watchers(&mut self, genes: &[S::Gene], cost: Cost, outcome: &Outcome) {
        if self.history.retention > Retention::Nothing {
            self.history.push(self.space, genes, cost, outcome.clone());
        }
        if let Some(callback) = &mut self.limits.callback {
            let progress = Progress {
                evaluations: self.evaluations,
                budget: self.limits.budget,
                failures: self.failures,
                best: self.trace.last().map(|&last| (self.space.point(&self.best.genes), last)),
                latest: Evaluation { genes, outcome, cost },
            };
            if callback(&progress).is_break() {
                self.halt(Stop::Interrupted);
            }
        }
        if self.limits.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            self.halt(Stop::Time);
        }
    }

    /// Ends the run now, even in the middle of a batch. The first reason stands.
    pub(crate) fn halt(&mut self, stop: Stop) -> Stop {
        self.end = 0;
        *self.halt.get_or_insert(stop)
    }

    /// Fails if the rest of a batch is to be dropped. A target or a stall lets it finish, so that
    /// the count of evaluations does not depend on the number of threads.
    #[inline]
    pub(crate) fn check_halt(&self) -> Result<(), Stop> {
        self.halt.map_or(Ok(()), Err)
    }

    /// Fails if the run is over.
    #[inline]
    pub(crate) fn check(&self) -> Result<(), Stop> {
        if self.evaluations < self.end { Ok(()) } else { Err(self.reason()) }
    }

    #[cold]
    fn reason(&self) -> Stop {
        match self.halt {
            _ if self.best.cost <= self.limits.target => Stop::Target,
            Some(stop) => stop,
            None if self.evaluations >= self.spendable() => Stop::Budget,
            None => Stop::Stall,
        }
    }
}
