//! Local search on a whole list: rules are inserted, revised, moved and deleted.
//!
//! A move is proposed from stakes that are drawn at random around the true ones, which is what
//! makes proposals differ, and is then accepted or refused by the list's true cost.

use eclose_core::Rng;
use rand::RngExt;

use super::Problem;
use super::cost::Clause;
use super::draft::Draft;
use super::list::{Entry, List, Placing};
use super::stakes::Stakes;
use super::sweep::Merit;
use crate::rows::{Rows, WORD, bits};

/// The rounds in a spell of annealing.
const ROUNDS: usize = 8;
/// Covering ends after this many failures in a row.
const FAILURES: usize = 4;
/// The most rounds that a list from a sample gets on all the rows.
const FINISHING_ROUNDS: usize = 16;

pub(super) struct Annealer<'p> {
    problem: &'p Problem,
    pub(super) list: List<'p>,
    draft: Draft<'p>,
    /// The rule that was last proposed.
    candidate: Entry,
    /// The rows from which a seed is picked.
    seeds: Rows,
    is_covering: bool,
    rng: Rng,
}

impl<'p> Annealer<'p> {
    pub(super) fn new(problem: &'p Problem, clauses: &[Clause], rng: Rng) -> Self {
        let (list, draft) = (List::new(problem, clauses), Draft::new(problem));
        Self {
            problem,
            list,
            draft,
            candidate: Entry::default(),
            seeds: Rows::default(),
            is_covering: false,
            rng,
        }
    }

    /// Adds cautious rules for every class but the default rule's, for as long as they pay.
    pub(super) fn cover(&mut self) {
        self.is_covering = true;
        let mut failures = 0;
        while failures < FAILURES {
            failures = if self.insert(0.0) { 0 } else { failures + 1 };
        }
        self.is_covering = false;
    }

    /// One spell, which cools from `heat`, in nats of description, to nothing.
    pub(super) fn anneal(&mut self, heat: f64) {
        for round in (0..ROUNDS).rev() {
            self.round(heat * self.problem.costs.nat * round as f64 / (ROUNDS - 1) as f64);
        }
    }

    /// Takes only improvements, until a few rounds in a row have changed nothing but details.
    pub(super) fn finish(&mut self) {
        let mut idle = 0;
        for _ in 0..FINISHING_ROUNDS {
            let (rules, cost) = (self.list.rules(), self.list.cost);
            self.round(0.0);
            idle = if self.list.rules() == rules && self.list.cost > 0.999 * cost {
                idle + 1
            } else {
                0
            };
            if idle == 3 {
                break;
            }
        }
    }

    /// Takes in each rule of `donor` that lowers the loss, whatever its price. Annealing then
    /// deletes the weaker of two rivals.
    pub(super) fn borrow_from(&mut self, donor: &[Clause]) {
        let costs = &self.problem.costs;
        for clause in donor.iter().filter(|clause| !clause.terms.is_empty()) {
            self.candidate =
                Entry { clause: clause.clone(), cover: self.problem.cover(&clause.terms) };
            let placing = self.list.place(&self.candidate);
            let gain = self.list.cost + self.list.price(clause) - placing.cost;
            if gain > 0.01 * costs.nat && !self.is_full() {
                self.accept(placing);
            }
        }
    }

    /// Tries some new rules, and then revises every rule once.
    fn round(&mut self, temperature: f64) {
        for _ in 0..2 + self.list.rules() * 2 / 5 {
            self.insert(temperature);
        }
        let mut position = 0;
        while position < self.list.rules() {
            self.revise(position, temperature);
            position += 1;
        }
        self.list.choose_default();
    }

    fn is_full(&self) -> bool {
        self.list.rules() >= self.problem.max_rules
    }

    /// The cost up to which a move is accepted, by the Metropolis rule.
    fn allowance(&mut self, temperature: f64) -> f64 {
        self.list.cost - temperature * libm::log(1.0 - self.rng.random::<f64>())
    }

    fn insert(&mut self, temperature: f64) -> bool {
        if self.is_full() {
            return false;
        }
        let allowance = self.allowance(temperature);
        let placing = self.propose_new().filter(|placing| placing.cost < allowance);
        placing.map(|placing| self.accept(placing)).is_some()
    }

    /// Replaces a rule with a variant of it, at the best position for that, or deletes it.
    fn revise(&mut self, position: usize, temperature: f64) {
        let (cost, allowance) = (self.list.cost, self.allowance(temperature));
        // Into a full list, a new rule can come only in place of another.
        let starts_afresh = self.is_full() && self.rng.random_bool(0.3);
        let old = self.list.remove(position);
        if self.list.cost < cost {
            return;
        }
        match if starts_afresh { self.propose_new() } else { self.propose_variant(&old) } {
            Some(placing) if placing.cost < allowance.min(self.list.cost) => {
                self.accept(placing);
                self.candidate = old;
            }
            _ if self.list.cost < allowance => {}
            _ => self.list.restore(position, old),
        }
    }

    /// Grows a rule around a row that is predicted wrongly.
    fn propose_new(&mut self) -> Option<Placing> {
        let Problem { layout, splits, max_conditions, .. } = self.problem;
        self.seeds.clone_from(&layout.all);
        self.seeds.remove(&self.list.right);
        let seed = self.pick_seed()?;
        let class = layout.class(seed / WORD);
        if self.is_covering && class == self.list.default_class() {
            return None;
        }
        let covers = |entry: &Entry| entry.cover.word(seed / WORD) >> (seed % WORD) & 1 == 1;
        let owner = self.list.entries.iter().position(covers)?;
        let position =
            if self.rng.random_bool(0.8) { owner } else { self.rng.random_range(0..=owner) };
        self.list.find_reach(position);
        self.draft.start(&self.list.reach);
        // Two columns may tell the class together though neither does alone, and then no sweep
        // would take the first step.
        if splits.len() > 0
            && *max_conditions > 1
            && self.rng.random_bool(0.25)
            && let Some(term) = splits.term_for(self.rng.random_range(0..splits.len()), seed)
        {
            self.draft.push(term);
        }
        let merit = self.rough_merit();
        self.complete(class, merit, Some(seed))
    }

    /// Drops up to two terms of a rule that was just removed, and grows it again, mostly around a
    /// row that it missed.
    fn propose_variant(&mut self, old: &Entry) -> Option<Placing> {
        let Clause { terms, class } = &old.clause;
        let mut drops = if self.rng.random_bool(0.1) { 0 } else { self.rng.random_range(1..=2) };
        self.draft.start(&self.list.reach);
        for (index, &term) in terms.iter().enumerate() {
            if self.rng.random_range(0..terms.len() - index) < drops {
                drops -= 1;
            } else {
                self.draft.push(term);
            }
        }
        let mut seed = None;
        if self.rng.random_bool(0.75) {
            self.seeds.clone_from(&self.draft.rows);
            self.seeds.remove(&self.list.right);
            self.seeds.remove(&old.cover);
            self.problem.layout.keep_class(*class, &mut self.seeds);
            seed = self.pick_seed();
        }
        let merit = if self.rng.random_bool(0.6) { Merit::Net } else { self.rough_merit() };
        self.complete(*class, merit, seed)
    }

    fn rough_merit(&mut self) -> Merit {
        if self.rng.random() { Merit::Broad } else { Merit::Precise }
    }

    /// Grows and tunes the draft, and finds its place.
    fn complete(&mut self, class: u32, merit: Merit, seed: Option<usize>) -> Option<Placing> {
        let rng = &mut self.rng;
        let mut between = |low: f32, high: f32| low + (high - low) * rng.random::<f32>();
        let caution = between(0.65, 1.65) * if self.is_covering { 2.0 } else { 1.0 };
        let stakes = Stakes {
            class,
            right: &self.list.right,
            gains: [1.0, between(-0.2, 0.3).max(0.0)],
            losses: [caution * between(0.0, 0.5), caution],
        };
        // What an error costs at the margin depends on how pure its rule is.
        let thrift = 1.0 / (self.problem.costs.error as f32 + between(0.5, 2.5));
        if merit != Merit::Net {
            self.draft.grow(stakes, merit, seed, thrift, rng);
        }
        self.draft.grow(stakes, Merit::Net, seed, thrift, rng);
        self.draft.tune(&self.list.reach, stakes, thrift, rng);
        if self.draft.is_empty() {
            return None;
        }
        self.draft.finish(class, &mut self.candidate);
        Some(self.list.place(&self.candidate))
    }

    fn accept(&mut self, placing: Placing) {
        let position = self.rng.random_range(placing.first..=placing.last);
        self.list.insert(position, std::mem::take(&mut self.candidate));
    }

    /// One of the rows in `seeds`, by weight.
    fn pick_seed(&mut self) -> Option<usize> {
        let word = self.problem.layout.word_at(&self.seeds, self.rng.random())?;
        let rows = self.seeds.word(word);
        let bit = bits(rows).nth(self.rng.random_range(0..rows.count_ones()) as usize)?;
        Some(word * WORD + bit)
    }
}
