//! A rule list that knows its cost, and what taking out or putting in one rule would change.

use eclose_core::simd::level;
use fearless_simd::dispatch;

use super::Problem;
use super::cost::{Clause, Tally};
use super::fall::{Falling, Share, fall, uncovered};
use crate::learn::layout::commonest;
use crate::rows::Rows;

/// A clause with the rows that pass it.
#[derive(Clone, Default)]
pub(super) struct Entry {
    pub(super) clause: Clause,
    pub(super) cover: Rows,
}

/// How an entry does on the rows that it decides.
#[derive(Clone, Copy, Default)]
struct Record {
    tally: Tally,
    loss: f64,
}

/// Where a rule would best go: anywhere from `first` to `last`, which all give the same list.
#[derive(Clone, Copy)]
pub(super) struct Placing {
    pub(super) first: usize,
    pub(super) last: usize,
    /// The list's cost with it.
    pub(super) cost: f64,
}

pub(super) struct List<'p> {
    problem: &'p Problem,
    /// The rules, and last the default rule, which has no terms.
    pub(super) entries: Vec<Entry>,
    records: Vec<Record>,
    /// The rows that it predicts rightly.
    pub(super) right: Rows,
    pub(super) cost: f64,
    /// The rows that reach the position last given to `find_reach`.
    pub(super) reach: Rows,
    shares: Vec<Share>,
    falling: Vec<Falling>,
    scratch: Rows,
    before_removal: (Vec<Record>, Rows, f64),
}

impl<'p> List<'p> {
    /// The last of `clauses` is the default rule.
    pub(super) fn new(problem: &'p Problem, clauses: &[Clause]) -> Self {
        let all = &problem.layout.all;
        let entry =
            |clause: &Clause| Entry { clause: clause.clone(), cover: problem.cover(&clause.terms) };
        let mut list = Self {
            problem,
            entries: clauses.iter().map(entry).collect(),
            records: Vec::new(),
            right: all.clone(),
            cost: 0.0,
            reach: all.clone(),
            shares: Vec::new(),
            falling: Vec::new(),
            scratch: all.clone(),
            before_removal: Default::default(),
        };
        list.recount();
        list
    }

    /// The number of rules, without the default rule.
    pub(super) fn rules(&self) -> usize {
        self.entries.len() - 1
    }

    pub(super) fn class(&self, position: usize) -> u32 {
        self.entries[position].clause.class
    }

    pub(super) fn default_class(&self) -> u32 {
        self.class(self.rules())
    }

    pub(super) fn price(&self, clause: &Clause) -> f64 {
        self.problem.costs.rule(clause, self.default_class())
    }

    pub(super) fn tally(&self, position: usize) -> Tally {
        self.records[position].tally
    }

    pub(super) fn clauses(&self) -> Vec<Clause> {
        self.entries.iter().map(|entry| entry.clause.clone()).collect()
    }

    /// Counts everything afresh, which also clears rounding errors.
    fn recount(&mut self) {
        self.records.clear();
        self.records.resize(self.entries.len(), Record::default());
        let descriptions =
            self.entries[..self.rules()].iter().map(|entry| self.price(&entry.clause));
        self.cost = descriptions.sum();
        self.scratch.clone_from(&self.problem.layout.all);
        self.hand_down(0);
    }

    /// Gives the default rule the commonest class of the rows that reach it.
    pub(super) fn choose_default(&mut self) {
        let last = self.rules();
        self.find_reach(last);
        self.entries[last].clause.class =
            commonest(&self.problem.layout.class_weights(&self.reach));
        self.recount();
    }

    pub(super) fn find_reach(&mut self, position: usize) {
        dispatch!(level(), simd => uncovered(simd, &self.problem.layout.all, &self.entries[..position], &mut self.reach));
    }

    /// Takes a rule out, and finds the rows that reach its position.
    pub(super) fn remove(&mut self, position: usize) -> Entry {
        let (records, right, cost) = &mut self.before_removal;
        records.clone_from(&self.records);
        right.clone_from(&self.right);
        *cost = self.cost;

        self.find_reach(position);
        let entry = self.entries.remove(position);
        self.cost -= self.records.remove(position).loss + self.price(&entry.clause);
        self.scratch.clone_from(&entry.cover);
        self.scratch.keep(&self.reach);
        self.hand_down(position);
        entry
    }

    /// Undoes the latest [`remove`](Self::remove), if nothing was inserted since.
    pub(super) fn restore(&mut self, position: usize, entry: Entry) {
        self.entries.insert(position, entry);
        let (records, right, cost) = &mut self.before_removal;
        std::mem::swap(records, &mut self.records);
        std::mem::swap(right, &mut self.right);
        self.cost = *cost;
    }

    /// The best position for `entry`, of all there are, from one pass over its rows.
    pub(super) fn place(&mut self, entry: &Entry) -> Placing {
        let Self { problem, entries, falling, shares, .. } = self;
        dispatch!(level(), simd => fall(simd, &problem.layout, entries, 0, &entry.cover, entry.clause.class, falling, shares, None));
        let costs = &self.problem.costs;
        let mut others = self.cost + self.price(&entry.clause);
        let mut best = Placing { first: 0, last: 0, cost: f64::INFINITY };
        let mut own = Tally::default();
        for (index, share) in self.shares.iter().enumerate().rev() {
            let record = self.records[share.position];
            own = own + share.asked_tally();
            others += costs.loss(record.tally - share.tally()) - record.loss;
            let cost = others + costs.loss(own);
            if cost < best.cost {
                let first =
                    index.checked_sub(1).map_or(0, |earlier| self.shares[earlier].position + 1);
                best = Placing { first, last: share.position, cost };
            }
        }
        best
    }

    /// Puts in the entry that was last given to [`place`](Self::place).
    pub(super) fn insert(&mut self, position: usize, entry: Entry) {
        let mut own = Tally::default();
        for index in 0..self.shares.len() {
            let share = self.shares[index];
            if share.position >= position {
                own = own + share.asked_tally();
                self.set_tally(share.position, self.tally(share.position) - share.tally());
            }
        }
        self.find_reach(position);
        self.scratch.clone_from(&entry.cover);
        self.scratch.keep(&self.reach);
        self.right.remove(&self.scratch);
        self.problem.layout.keep_class(entry.clause.class, &mut self.scratch);
        self.right.add(&self.scratch);
        self.cost += self.price(&entry.clause);
        self.entries.insert(position, entry);
        self.records.insert(position, Record::default());
        self.set_tally(position, own);
    }

    /// Moves a rule to another position.
    pub(super) fn shift(&mut self, from: usize, to: usize) {
        let entry = self.remove(from);
        self.place(&entry);
        self.insert(to, entry);
    }

    /// Gives the rows in `scratch` to the entries from `position` on.
    fn hand_down(&mut self, position: usize) {
        self.right.remove(&self.scratch);
        let Self { problem, entries, falling, shares, scratch, right, .. } = self;
        dispatch!(level(), simd => fall(simd, &problem.layout, entries, position, scratch, 0, falling, shares, Some(right)));
        for index in 0..self.shares.len() {
            let share = self.shares[index];
            self.set_tally(share.position, self.tally(share.position) + share.tally());
        }
    }

    fn set_tally(&mut self, position: usize, tally: Tally) {
        let loss = self.problem.costs.loss(tally);
        self.cost += loss - self.records[position].loss;
        self.records[position] = Record { tally, loss };
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use rand::RngExt;

    use super::*;
    use crate::TrainingSet;
    use crate::learn::auto::cost::Term;
    use crate::learn::testing::{config, members, tables};

    /// The cost, and the rows that are right, from reading the list for each row.
    fn row_by_row(problem: &Problem, data: &TrainingSet, clauses: &[Clause]) -> (f64, Vec<usize>) {
        let (mut tallies, mut right) = (vec![Tally::default(); clauses.len()], Vec::new());
        for row in 0..data.rows() {
            let holds = |term: &Term| {
                let test = problem.features[term.feature].condition(term.feature, term.check).test;
                data.values()[term.feature].passes(row, &test)
            };
            let position =
                clauses.iter().position(|clause| clause.terms.iter().all(holds)).unwrap();
            tallies[position].total += data.row_weight(row);
            if clauses[position].class == data.classes()[row] {
                tallies[position].right += data.row_weight(row);
                right.push(row);
            }
        }
        let rules = clauses[..clauses.len() - 1].iter().map(|clause| problem.costs.rule(clause, 0));
        (rules.chain(tallies.into_iter().map(|tally| problem.costs.loss(tally))).sum(), right)
    }

    proptest! {
        #![proptest_config(config())]

        #[test]
        fn the_cost_stays_true_as_rules_come_and_go((data, mut rng) in tables()) {
            let problem = Problem::of(&data, Default::default(), 1.0);
            let mut list = List::new(&problem, &[Clause::default()]);
            for _ in 0..10 {
                if list.rules() > 0 && rng.random_bool(0.4) {
                    let position = rng.random_range(0..list.rules());
                    let entry = list.remove(position);
                    if rng.random() {
                        list.restore(position, entry);
                    }
                } else {
                    let mut term = || problem.splits.term_for(rng.random_range(0..problem.splits.len()), 0);
                    let clause = Clause { terms: [term(), term()].into_iter().flatten().collect(), class: rng.random_range(0..3) };
                    let cost_at = |position: usize| {
                        let mut clauses = list.clauses();
                        clauses.insert(position, clause.clone());
                        row_by_row(&problem, &data, &clauses).0
                    };
                    let costs: Vec<f64> = (0..=list.rules()).map(cost_at).collect();
                    let entry = Entry { cover: problem.cover(&clause.terms), clause };
                    let placing = list.place(&entry);
                    prop_assert!(costs[placing.first..=placing.last].iter().all(|cost| (cost - placing.cost).abs() < 1e-6));
                    list.insert(rng.random_range(0..=list.rules()), entry);
                }
                let (cost, right) = row_by_row(&problem, &data, &list.clauses());
                prop_assert!((list.cost - cost).abs() < 1e-6);
                prop_assert_eq!(members(&problem.layout, &list.right), right);
            }
        }
    }
}
