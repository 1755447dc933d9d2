//! What a polynomial will cost to learn, judged from the terms among some of its bits.

use super::terms::MAX_ORDER;

/// Among fewer of the bits than this share, one chance term would stand for too many.
const LEAST_SHARE: f64 = 0.25;

/// The terms of each order that are put down to chance.
const FLUKES: f64 = 2.0;

/// The evaluations that a term takes: at least, and at most.
const PRICE_OF_A_TERM: (f64, f64) = (2.0, 10.0);

/// A term of k bits lies among a random share q of the bits with probability q^k, so each that is
/// found there stands for q^-k terms (Horvitz and Thompson, 1952).
#[derive(Clone, Copy, Default)]
pub(super) struct Forecast {
    /// The terms that were found, by their order.
    found: [u32; MAX_ORDER + 1],
    /// The share of the bits among which they were sought.
    pub(super) share: f64,
    /// The evaluations that had been spent when the search began.
    start: u64,
    /// The polynomials that are to be learnt after this one.
    later: usize,
}

impl Forecast {
    pub(super) fn new(spent: u64, later: usize) -> Self {
        Self { start: spent, later, ..Self::default() }
    }

    pub(super) fn count(&mut self, order: usize) {
        self.found[order] += 1;
    }

    /// The evaluations that are likely to follow the `spent` ones.
    pub(super) fn outstanding(&self, spent: u64) -> u64 {
        let (mut stands_for, mut missing) = (1.0, 0.0);
        for found in self.found {
            missing += (f64::from(found) - FLUKES).max(0.0) * (stands_for - 1.0);
            stands_for /= self.share.max(LEAST_SHARE);
        }
        let (found, so_far) = (self.found.iter().sum::<u32>(), (spent - self.start) as f64);
        let price = (so_far / f64::from(found.max(1))).clamp(PRICE_OF_A_TERM.0, PRICE_OF_A_TERM.1);
        let rest = price * missing;
        (rest + self.later as f64 * (so_far + rest)) as u64
    }
}
