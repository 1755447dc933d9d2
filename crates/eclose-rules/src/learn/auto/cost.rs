//! What a list costs: its errors, its surprise at the classes, and the length of its description.

use std::ops::{Add, Sub};

use crate::learn::bins::{Binned, Check, Scale};

/// A check on a feature.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Term {
    pub(super) feature: usize,
    pub(super) check: Check,
}

/// The weight of the rows that a rule decides, and of those that it gets right.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Tally {
    pub(super) total: f64,
    pub(super) right: f64,
}

impl Add for Tally {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { total: self.total + other.total, right: self.right + other.right }
    }
}

impl Sub for Tally {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { total: self.total - other.total, right: self.right - other.right }
    }
}

/// Costs, in errors.
pub(super) struct Costs {
    /// A nat of description.
    pub(super) nat: f64,
    pub(super) error: f64,
    pub(super) rule: f64,
    /// A condition on each feature, and each further category of a set.
    conditions: Vec<(f64, f64)>,
}

impl Costs {
    pub(super) fn new(
        features: &[Binned],
        class_weights: &[f64],
        rows: usize,
        simplicity: f64,
    ) -> Self {
        let rows = rows as f64;
        let classes = class_weights.len() as f64;
        let nat =
            simplicity * 1.1_f64 * rows / (rows + 30.0_f64) * libm::pow(rows / 1000.0, 0.0_f64);
        let columns = features.iter().filter(|feature| feature.splits() > 0).count().max(1) as f64;
        let condition = |feature: &Binned| {
            let splits = feature.splits().max(1) as f64;
            let tests = match feature.scale {
                Scale::Cuts(_) => 2.0 * splits.min(16.0_f64),
                Scale::Codes(_) if splits <= 2.0 => 2.0,
                Scale::Codes(_) => 2.0 * splits,
            };
            let price = nat * (0.0_f64 + 1.0_f64 * libm::log(columns) + 1.0_f64 * libm::log(tests));
            (price, price * 0.7_f64)
        };
        Self {
            nat,
            error: 1.0_f64 + 0.5_f64 * libm::log(classes - 1.0),
            rule: nat * 2.0_f64,
            conditions: features.iter().map(condition).collect(),
        }
    }

    #[inline]
    pub(super) fn loss(&self, tally: Tally) -> f64 {
        let (right, wrong) = (tally.right.max(0.0), (tally.total - tally.right).max(0.0));
        let prior = 0.5_f64;
        let scale = 1.0 / (right + wrong + 2.0 * prior);
        let surprise = -right * ln((right + prior) * scale) - wrong * ln((wrong + prior) * scale);
        self.error * wrong + 0.5_f64 * surprise
    }

    pub(super) fn further_category(&self, feature: usize) -> f64 {
        self.conditions[feature].1
    }

    #[inline]
    pub(super) fn term(&self, term: &Term) -> f64 {
        let (first, further) = self.conditions[term.feature];
        first + further * (term.check.size() - 1) as f64
    }

    pub(super) fn description(&self, terms: &[Term]) -> f64 {
        self.rule + terms.iter().map(|term| self.term(term)).sum::<f64>()
    }
}

#[inline]
fn ln(x: f64) -> f64 {
    libm::log(x)
}
