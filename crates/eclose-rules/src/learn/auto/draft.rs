//! One rule in the making: it grows by sweeps, and then each of its terms is tuned or dropped.

use eclose_core::Rng;
use rand::RngExt;

use super::Problem;
use super::cost::Term;
use super::list::Entry;
use super::stakes::Stakes;
use super::sweep::{Merit, Query, Sweeper, spacing};
use crate::learn::bins::{BinSet, Check, Scale};
use crate::rows::{Rows, WORD, bits};

/// The rows on each side that a sweep looks at. The first terms of a rule need few, and the noise
/// of a small sample makes the rules that are tried more varied.
const ROUGH_SAMPLE: usize = 300;
const NET_SAMPLE: usize = 2000;

pub(super) struct Draft<'p> {
    problem: &'p Problem,
    terms: Vec<Term>,
    /// The rows that pass each term, and spare sets after those.
    passing: Vec<Rows>,
    /// The rows that reach the rule and pass its terms.
    pub(super) rows: Rows,
    scratch: Rows,
    sweeper: Sweeper,
}

impl<'p> Draft<'p> {
    pub(super) fn new(problem: &'p Problem) -> Self {
        let (rows, scratch) = Default::default();
        Self {
            problem,
            terms: Vec::new(),
            passing: Vec::new(),
            rows,
            scratch,
            sweeper: Sweeper::default(),
        }
    }

    pub(super) fn start(&mut self, reach: &Rows) {
        self.terms.clear();
        self.rows.clone_from(reach);
    }

    pub(super) fn is_empty(&self) -> bool {
        self.terms.is_empty()
    }

    pub(super) fn push(&mut self, term: Term) {
        let index = self.terms.len();
        self.terms.push(term);
        if index == self.passing.len() {
            self.passing.push(Rows::default());
        }
        self.set(index, term.check);
        self.rows.keep(&self.passing[index]);
    }

    /// Adds the best terms, all of which `seed` passes, for as long as they pay.
    pub(super) fn grow(
        &mut self,
        stakes: Stakes<'_>,
        merit: Merit,
        seed: Option<usize>,
        thrift: f32,
        rng: &mut Rng,
    ) {
        let Problem { splits, layout, max_conditions, .. } = self.problem;
        while self.size() < *max_conditions {
            let sample = if merit == Merit::Net { NET_SAMPLE } else { ROUGH_SAMPLE };
            let query = Query {
                rows: &self.rows,
                stakes,
                merit,
                seed,
                sample,
                offset: rng.random::<u32>() as usize,
                thrift,
            };
            match self.sweeper.best_term(splits, layout, &query) {
                Some(term) if !self.terms.contains(&term) => self.push(term),
                _ => break,
            }
        }
    }

    /// Drops each term that does not pay, and moves the others' thresholds or changes their sets.
    pub(super) fn tune(&mut self, reach: &Rows, stakes: Stakes<'_>, thrift: f32, rng: &mut Rng) {
        let Problem { layout, costs, features, .. } = self.problem;
        let mut index = 0;
        while let Some(&term) = self.terms.get(index) {
            self.rows.clone_from(reach);
            for other in (0..self.terms.len()).filter(|&other| other != index) {
                self.rows.keep(&self.passing[other]);
            }
            self.scratch.clone_from(&self.rows);
            self.scratch.remove(&self.passing[index]);
            if stakes.net(layout, &self.scratch) + thrift * costs.term(&term) as f32 >= 0.0 {
                self.passing[index..self.terms.len()].rotate_left(1);
                self.terms.remove(index);
                continue;
            }
            let feature = &features[term.feature];
            let check = match (term.check, &feature.scale) {
                (check, _) if feature.splits() < 2 => check,
                (Check::AtMost(bin), _) => {
                    Check::AtMost(self.best_cut(term.feature, bin, stakes, 1.0, rng))
                }
                (Check::Above(bin), _) => {
                    Check::Above(self.best_cut(term.feature, bin, stakes, -1.0, rng))
                }
                (Check::Is(_) | Check::IsNot(_) | Check::AnyOf(_), Scale::Codes(codes))
                    if codes.len() > 2 =>
                {
                    self.best_set(term, stakes, thrift)
                }
                (check, _) => check,
            };
            if check != term.check {
                self.set(index, check);
            }
            self.rows.keep(&self.passing[index]);
            index += 1;
        }
    }

    /// Writes the rule into `entry`, whose memory it reuses.
    pub(super) fn finish(&self, class: u32, entry: &mut Entry) {
        entry.clause.class = class;
        entry.clause.terms.clone_from(&self.terms);
        entry.cover.clone_from(&self.problem.layout.all);
        for passing in &self.passing[..self.terms.len()] {
            entry.cover.keep(passing);
        }
    }

    fn size(&self) -> usize {
        self.terms.iter().map(|term| term.check.size()).sum()
    }

    fn set(&mut self, index: usize, check: Check) {
        self.terms[index].check = check;
        self.passing[index].clone_from(&self.problem.layout.all);
        self.problem.features[self.terms[index].feature].restrict(check, &mut self.passing[index]);
    }

    /// What the rows in `scratch` would gain, by their bin of a feature.
    fn histogram(&self, feature: usize, stakes: Stakes<'_>) -> [f32; 256] {
        let mut gains = [0.0; 256];
        let bins = self.problem.features[feature].bins.as_chunks::<WORD>().0;
        self.scratch.for_each_word(|word, rows| {
            let (stake, right) =
                (stakes.of_word(&self.problem.layout, word), stakes.right.word(word));
            let bins = &bins[word];
            for bit in bits(rows) {
                gains[usize::from(bins[bit % WORD])] += stake[(right >> bit & 1) as usize];
            }
        });
        gains
    }

    /// The best cut near `bin`. `sign` is 1 if the rows below it are taken, and -1 if not.
    fn best_cut(
        &mut self,
        feature: usize,
        bin: u8,
        stakes: Stakes<'_>,
        sign: f32,
        rng: &mut Rng,
    ) -> u8 {
        let binned = &self.problem.features[feature];
        let reach = spacing(binned);
        let (low, high) = (
            usize::from(bin).saturating_sub(reach),
            (usize::from(bin) + reach).min(binned.splits() - 1),
        );
        self.scratch.clone_from(&self.rows);
        binned.restrict(Check::Above(low as u8), &mut self.scratch);
        binned.restrict(Check::AtMost(high as u8), &mut self.scratch);
        let gains = self.histogram(feature, stakes);
        let (mut gain, mut best, mut first, mut last) = (0.0, 0.0, low, low);
        for (cut, bin_gain) in gains.iter().enumerate().take(high + 1).skip(low + 1) {
            gain += sign * bin_gain;
            if gain > best {
                (best, first, last) = (gain, cut, cut);
            } else if gain == best && last == cut - 1 {
                last = cut;
            }
        }
        rng.random_range(first..=last) as u8
    }

    /// The best set of categories, if it beats `term`.
    fn best_set(&mut self, term: Term, stakes: Stakes<'_>, thrift: f32) -> Check {
        self.scratch.clone_from(&self.rows);
        let count = self.problem.features[term.feature].splits();
        let gains = self.histogram(term.feature, stakes);
        let price = thrift * self.problem.costs.further_category(term.feature) as f32;
        let gain = |bin: u8| gains[usize::from(bin)];
        let present = match term.check {
            Check::IsNot(bin) => gains[..=count].iter().sum::<f32>() - gain(bin),
            _ => f32::NEG_INFINITY,
        };
        let mut paying = [0; 256];
        let mut len = 0;
        for bin in (0..count as u8).filter(|&bin| gain(bin) > price) {
            paying[len] = bin;
            len += 1;
        }
        paying[..len].sort_unstable_by(|&one, &other| {
            gain(other).total_cmp(&gain(one)).then(one.cmp(&other))
        });
        let room = self.problem.max_conditions - (self.size() - term.check.size());
        let paying = &paying[..len.min(room)];
        let worth = price + paying.iter().map(|&bin| gain(bin) - price).sum::<f32>();
        match *paying {
            [] => term.check,
            _ if worth < present => term.check,
            [only] => Check::Is(only),
            _ => {
                let mut set = BinSet::default();
                paying.iter().for_each(|&bin| set.insert(bin));
                Check::AnyOf(set)
            }
        }
    }
}
