//! The probability vector that the compact GA, GAGA, UMDA and PBIL sample and learn.

mod counter;
mod kernels;
mod search;
#[cfg(test)]
mod tests;
mod update;

use eclose_core::simd::level;
use eclose_core::{Bits, Lanes, Rng, Space};
use fearless_simd::{Level, dispatch};

use self::counter::Scale;
use self::kernels::Counters;
pub(crate) use self::search::{Round, until_converged};
pub(crate) use self::update::{Pull, Update};

/// The largest population that a vector can stand for.
pub(crate) const MAX_POPULATION: u64 = 1_000_000_000_000;

/// For each bit, the probability that it is one. All start at a half.
#[derive(Debug, Clone)]
pub(crate) struct ProbabilityVector {
    space: Bits,
    level: Level,
    storage: Storage,
    lanes: Option<Lanes>,
    /// The bits before this one are known to be decided.
    decided: usize,
}

/// The narrowest numbers that hold the vector exactly, since more of them fit in a register.
#[derive(Debug, Clone)]
enum Storage {
    Narrow(Counters<i16>),
    Medium(Counters<f32>),
    Wide(Counters<f64>),
}

macro_rules! with_counters {
    ($storage:expr, $counters:ident => $body:expr) => {
        match $storage {
            Storage::Narrow($counters) => $body,
            Storage::Medium($counters) => $body,
            Storage::Wide($counters) => $body,
        }
    };
}

impl ProbabilityVector {
    /// A vector that moves by whole steps of 1 / `steps`, and so reaches 0 and 1 exactly. No pull
    /// of an update may add up to more than `reach` steps.
    pub(crate) fn exact(space: &Bits, steps: u64, reach: u64) -> Self {
        let scale = Scale::exact(steps);
        let largest = scale.one + reach as f64 * scale.step;
        let storage = if largest <= f64::from(i16::MAX) {
            Storage::Narrow(Counters::new(space, scale))
        } else if largest <= f64::from(1 << f32::MANTISSA_DIGITS) {
            Storage::Medium(Counters::new(space, scale))
        } else {
            Storage::Wide(Counters::new(space, scale))
        };
        Self::new(space, storage)
    }

    /// A vector that moves by any fraction of a step of 1 / `steps`, and stays `margin` away from
    /// 0 and 1.
    pub(crate) fn real(space: &Bits, steps: u64, margin: f64) -> Self {
        Self::new(space, Storage::Wide(Counters::new(space, Scale::real(steps, margin))))
    }

    fn new(space: &Bits, storage: Storage) -> Self {
        Self { space: *space, level: level(), storage, lanes: None, decided: 0 }
    }

    /// Overwrites `points`, which lie end to end, with independent samples.
    #[inline]
    pub(crate) fn sample(&mut self, points: &mut [u64], rng: &mut Rng) {
        let lanes = self.lanes.get_or_insert_with(|| Lanes::new(rng));
        with_counters!(&mut self.storage, counters => {
            dispatch!(self.level, simd => kernels::sample(simd, counters, points, lanes, rng))
        });
    }

    /// Applies an update whose rows are those of `points`, and clamps the result.
    #[inline]
    pub(crate) fn update(&mut self, points: &[u64], update: &Update<'_>) {
        with_counters!(&mut self.storage, counters => {
            dispatch!(self.level, simd => kernels::update(simd, counters, points, update))
        });
    }

    /// Multiplies every probability by `factor`, as the first half of an update.
    pub(crate) fn fade(&mut self, factor: f64) {
        with_counters!(&mut self.storage, counters => counters.fade(factor));
    }

    /// Whether every probability is 0 or 1.
    #[inline]
    fn has_converged(&mut self) -> bool {
        // All samples agree on a decided bit, so no update moves it, and it is checked only once.
        let bits = self.space.dimension();
        with_counters!(&self.storage, counters => {
            while self.decided < bits && counters.is_decided(self.decided) {
                self.decided += 1;
            }
        });
        self.decided == bits
    }

    fn probability(&self, bit: usize) -> f64 {
        with_counters!(&self.storage, counters => counters.probability(bit))
    }

    fn likeliest_point(&self) -> Vec<u64> {
        let mut point = vec![0; self.space.width()];
        for bit in (0..self.space.dimension()).filter(|&bit| self.probability(bit) > 0.5) {
            Bits::flip(&mut point, bit);
        }
        point
    }

    fn reset(&mut self) {
        with_counters!(&mut self.storage, counters => counters.reset());
        self.decided = 0;
    }
}
