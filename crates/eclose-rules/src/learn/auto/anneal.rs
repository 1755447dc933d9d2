//! Local search on a whole list: rules are inserted, revised, moved and deleted.

use eclose_core::Rng;
use rand::RngExt;

use super::Problem;
use super::draft::Draft;
use super::list::{Clause, Entry, List, Placing};
use super::sweep::{Merit, Stakes};
use crate::learn::rows::{Rows, WORD, bits};

pub(super) struct Annealer<'p> {
    problem: &'p Problem,
    pub(super) list: List<'p>,
    draft: Draft<'p>,
    candidate: Entry,
    wrong: Rows,
    rng: Rng,
    pub(super) moves: usize,
}

impl<'p> Annealer<'p> {
    pub(super) fn new(problem: &'p Problem, clauses: &[Clause], rng: Rng) -> Self {
        let (candidate, wrong) = Default::default();
        Self {
            problem,
            list: List::new(problem, clauses),
            draft: Draft::new(problem),
            candidate,
            wrong,
            rng,
            moves: 0,
        }
    }

    /// Revises every rule once, and tries some new ones.
    pub(super) fn round(&mut self, temperature: f64) {
        let rules = self.list.rules();
        for _ in 0..(2.0_f64 + 0.4_f64 * rules as f64) as usize {
            self.insert(temperature);
        }
        let mut position = 0;
        while position < self.list.rules() {
            self.revise(position, temperature);
            position += 1;
        }
        self.list.choose_default();
    }

    /// The cost up to which a move is accepted.
    fn allowance(&mut self, temperature: f64) -> f64 {
        self.moves += 1;
        self.list.cost - temperature * libm::log(1.0 - self.rng.random::<f64>())
    }

    /// Grows a rule from a row that is predicted wrongly.
    pub(super) fn insert(&mut self, temperature: f64) -> bool {
        let allowance = self.allowance(temperature);
        if self.list.rules() >= self.problem.max_rules {
            return false;
        }
        self.propose_new().is_some_and(|placing| placing.cost < allowance && self.accept(placing))
    }

    fn propose_new(&mut self) -> Option<Placing> {
        let layout = &self.problem.layout;
        self.wrong.clone_from(&layout.all);
        self.wrong.remove(&self.list.right);
        let seed = pick(self.problem, &self.wrong, &mut self.rng)?;
        let covers = |entry: &Entry| entry.cover.word(seed / WORD) >> (seed % WORD) & 1 == 1;
        let owner = self.list.entries.iter().position(covers)?;
        let position =
            if self.rng.random_bool(0.5_f64) { owner } else { self.rng.random_range(0..=owner) };
        self.list.find_reach(position);
        self.draft.start(&self.list.reach);
        let merit = if self.rng.random_bool(0.5_f64) { Merit::Broad } else { Merit::Precise };
        self.complete(layout.class(seed / WORD), merit, Some(seed), None)
    }

    fn revise(&mut self, position: usize, temperature: f64) {
        let (cost, allowance) = (self.list.cost, self.allowance(temperature));
        let old = self.list.remove(position);
        if self.list.cost < cost {
            return;
        }
        let placing = if self.list.rules() + 1 >= self.problem.max_rules
            && self.rng.random_bool(0.3)
            || self.rng.random_bool(0.05_f64)
        {
            self.propose_new()
        } else {
            self.propose_revision(&old)
        };
        match placing {
            Some(placing) if placing.cost < allowance && placing.cost < self.list.cost => {
                self.accept(placing);
                self.candidate = old;
            }
            _ if self.list.cost < allowance => {}
            _ => self.list.restore(position, old),
        }
    }

    fn propose_revision(&mut self, old: &Entry) -> Option<Placing> {
        let Clause { terms, class } = &old.clause;
        let roll = self.rng.random::<f64>();
        let mut drops = if roll < 0.15_f64 {
            0
        } else if roll < 1.0 - 0.3_f64 {
            1
        } else {
            2
        };
        self.draft.start(&self.list.reach);
        for (index, &term) in terms.iter().enumerate() {
            if self.rng.random_range(0..terms.len() - index) < drops {
                drops -= 1;
            } else {
                self.draft.push(term);
            }
        }
        let mut seed = None;
        if self.rng.random_bool(0.5_f64) {
            self.wrong.clone_from(&self.draft.rows);
            self.wrong.remove(&self.list.right);
            self.wrong.remove(&old.cover);
            self.problem.layout.keep_class(*class, &mut self.wrong);
            seed = pick(self.problem, &self.wrong, &mut self.rng);
        }
        let merit = if self.rng.random_bool(0.6_f64) {
            Merit::Net
        } else if self.rng.random_bool(0.5_f64) {
            Merit::Broad
        } else {
            Merit::Precise
        };
        self.complete(*class, merit, seed, Some(old))
    }

    /// Grows and tunes the draft, and finds its place.
    fn complete(
        &mut self,
        class: u32,
        merit: Merit,
        seed: Option<usize>,
        _old: Option<&Entry>,
    ) -> Option<Placing> {
        let rng = &mut self.rng;
        let mut between = |low: f64, high: f64| (low + (high - low) * rng.random::<f64>()) as f32;
        let caution = between(0.8_f64, 1.3_f64).powi(2);
        let stakes = Stakes {
            class,
            right: &self.list.right,
            gains: [1.0, between(-0.2_f64, 0.3_f64).max(0.0)],
            losses: [caution * between(0.0_f64, 0.7_f64), caution],
        };
        let thrift = 1.0 / (self.problem.costs.error as f32 + between(0.5_f64, 2.5_f64));
        self.draft.grow(stakes, merit, seed, thrift, rng);
        if merit != Merit::Net && 1.0_f64 > 0.0 {
            self.draft.grow(stakes, Merit::Net, seed, thrift, rng);
        }
        self.draft.tune(&self.list.reach, stakes, thrift, rng);
        if self.draft.terms().is_empty() {
            return None;
        }
        self.draft.finish(class, &mut self.candidate);
        Some(self.list.place(&self.candidate))
    }

    fn accept(&mut self, placing: Placing) -> bool {
        let position = self.rng.random_range(placing.first..=placing.last);
        self.list.insert(position, std::mem::take(&mut self.candidate));
        true
    }
}

/// One of `rows`, by weight.
fn pick(problem: &Problem, rows: &Rows, rng: &mut Rng) -> Option<usize> {
    let word = problem.layout.word_at(rows, rng.random())?;
    let members = rows.word(word);
    bits(members)
        .nth(rng.random_range(0..members.count_ones()) as usize)
        .map(|bit| word * WORD + bit)
}
