//! What a list costs: its errors, its surprise at the classes, and the length of its description.

use std::ops::{Add, Sub};

use crate::learn::bins::{Binned, Check, Scale};
use crate::learn::layout::Layout;

/// A check on a feature.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Term {
    pub(super) feature: usize,
    pub(super) check: Check,
}

/// A rule on binned features.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Clause {
    pub(super) terms: Vec<Term>,
    pub(super) class: u32,
}

/// The weight of the rows that a rule decides, and of those that it gets right.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Tally {
    pub(super) total: f64,
    pub(super) right: f64,
}

impl Tally {
    /// Neither is negative, whatever the rounding errors.
    #[inline]
    fn right_and_wrong(self) -> (f64, f64) {
        (self.right.max(0.0), (self.total - self.right).max(0.0))
    }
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

/// The price of a nat of description, in errors, on a table of two classes and some hundreds of rows.
const NAT: f64 = 1.15;
/// The nats that a rule takes besides its conditions.
const RULE_NATS: f64 = 1.0;
/// The further nats of a rule for the default class, of two. Without such exceptions a list is a
/// plain "any of these", whose rules can be read in any order.
const EXCEPTION_NATS: f64 = 4.0;
/// The further nats of `!=`, so that `=` is chosen where both would do.
const NEGATION_NATS: f64 = 0.3;
/// Neighbouring cuts split the rows almost alike, so only this many count as different choices.
const DISTINCT_CUTS: f64 = 16.0;
/// The price of each further category of a set, as a share of the first's.
const FURTHER_CATEGORY: f64 = 0.7;
/// The standard deviations that are added to a rule's errors. Chance saves the more errors, the
/// noisier the rows are, so this raises the bar for a condition just where it must be higher.
const PESSIMISM: f64 = 2.0;
/// The cost of a nat of log loss, in errors.
const SURPRISE: f64 = 0.2;
/// The cost of a nat of doubt about which of the other classes a wrong row has.
const OTHER_CLASS: f64 = 0.5;
/// The right rows, and the wrong ones, that each rule's precision is smoothed with.
const PRIOR: f64 = 2.0;

/// The parts of a list's cost, in errors.
pub(super) struct Costs {
    /// A nat of description.
    pub(super) nat: f64,
    /// An error, with the surprise at which of the other classes it was.
    pub(super) error: f64,
    /// The logarithm of each class's share of the rows, and of the other classes' share.
    log_shares: Vec<[f64; 2]>,
    /// A condition on each feature.
    conditions: Vec<f64>,
    /// What it takes besides to name the very cut.
    exact_cuts: Vec<f64>,
}

impl Costs {
    pub(super) fn new(features: &[Binned], layout: &Layout, simplicity: f64) -> Self {
        let weights = layout.class_weights(&layout.all);
        let rows: f64 = weights.iter().sum();
        let log_share = |weight: f64| libm::log((weight / rows).max(f64::EPSILON));
        let classes = layout.class_count as f64;
        let nat = simplicity * nat_price(rows, classes);
        let columns = features.iter().filter(|feature| feature.splits() > 0).count().max(1) as f64;
        let condition = |feature: &Binned| {
            let splits = feature.splits().max(1) as f64;
            let choices = match feature.scale {
                Scale::Cuts(_) => 2.0 * splits.min(DISTINCT_CUTS),
                Scale::Codes(_) if splits <= 2.0 => 2.0,
                Scale::Codes(_) => 2.0 * splits,
            };
            nat * libm::log(columns * choices)
        };
        let exact_cut = |feature: &Binned| match feature.scale {
            Scale::Cuts(_) => nat * libm::log((feature.splits() as f64 / DISTINCT_CUTS).max(1.0)),
            Scale::Codes(_) => 0.0,
        };
        Self {
            nat,
            error: 1.0 + OTHER_CLASS * libm::log(classes - 1.0),
            log_shares: weights
                .iter()
                .map(|&weight| [weight, rows - weight].map(log_share))
                .collect(),
            conditions: features.iter().map(condition).collect(),
            exact_cuts: features.iter().map(exact_cut).collect(),
        }
    }

    /// The cost of the rows that one rule decides.
    #[inline]
    pub(super) fn loss(&self, tally: Tally) -> f64 {
        let (right, wrong) = tally.right_and_wrong();
        let deviation = (right * wrong * (1.0 / (right + wrong + 2.0 * PRIOR))).sqrt();
        self.error * (wrong + PESSIMISM * deviation) + SURPRISE * surprise(right, wrong, PRIOR)
    }

    /// What a rule tells of the classes of its rows, beyond their shares of the table, in nats.
    pub(super) fn information(&self, tally: Tally, class: u32) -> f64 {
        let (right, wrong) = tally.right_and_wrong();
        let [own, others] = self.log_shares[class as usize];
        -right * own - wrong * others - surprise(right, wrong, 0.01)
    }

    pub(super) fn further_category(&self, feature: usize) -> f64 {
        FURTHER_CATEGORY * self.conditions[feature]
    }

    #[inline]
    pub(super) fn term(&self, term: &Term) -> f64 {
        let negation = if matches!(term.check, Check::IsNot(_)) { NEGATION_NATS } else { 0.0 };
        negation * self.nat
            + self.conditions[term.feature]
                * (1.0 + FURTHER_CATEGORY * (term.check.size() - 1) as f64)
    }

    /// The price of a rule in a list whose default rule has `default_class`.
    pub(super) fn rule(&self, clause: &Clause, default_class: u32) -> f64 {
        let is_exception = clause.class == default_class && self.log_shares.len() == 2;
        self.description(&clause.terms) + if is_exception { EXCEPTION_NATS * self.nat } else { 0.0 }
    }

    /// The description if every cut counts as a choice of its own.
    pub(super) fn full_description(&self, terms: &[Term]) -> f64 {
        self.description(terms)
            + terms.iter().map(|term| self.exact_cuts[term.feature]).sum::<f64>()
    }

    pub(super) fn description(&self, terms: &[Term]) -> f64 {
        RULE_NATS * self.nat + terms.iter().map(|term| self.term(term)).sum::<f64>()
    }
}

/// The price of a nat on a table of this size.
fn nat_price(rows: f64, classes: f64) -> f64 {
    // A handful of rows can pay for nothing, yet whoever types them in expects the obvious rule.
    let tiny = rows / (rows + 20.0);
    // Among very many rows even trifles are significant, and a reader does not want them.
    let large = libm::pow((rows / classes / 300.0).max(1.0), 0.17);
    // A rule is less often right by chance when there are more than two classes.
    let chance = if classes > 2.0 { 0.85 } else { 1.0 };
    NAT * tiny * large * chance
}

/// The log loss, in nats, of predicting a rule's smoothed precision.
#[inline]
fn surprise(right: f64, wrong: f64, prior: f64) -> f64 {
    let scale = 1.0 / (right + wrong + 2.0 * prior);
    -right * ln((right + prior) * scale) - wrong * ln((wrong + prior) * scale)
}

/// The natural logarithm to within 1e-7, at a fraction of libm's cost and as portably.
#[inline]
fn ln(x: f64) -> f64 {
    // x = 2^exponent * mantissa, with the mantissa from 0.707 to 1.414.
    let exponent =
        (x.to_bits().wrapping_sub(std::f64::consts::FRAC_1_SQRT_2.to_bits()) as i64) >> 52;
    let mantissa = f64::from_bits(x.to_bits().wrapping_sub((exponent << 52) as u64));
    let z = (mantissa - 1.0) / (mantissa + 1.0);
    let square = z * z;
    exponent as f64 * std::f64::consts::LN_2
        + z * (2.0 + square * (2.0 / 3.0 + square * (0.4 + square * (2.0 / 7.0))))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_quick_logarithm_is_close_to_the_true_one() {
        for x in (0..2000).map(|step| 0.99f64.powi(step)) {
            approx::assert_abs_diff_eq!(super::ln(x), x.ln(), epsilon = 1e-7);
        }
    }
}
