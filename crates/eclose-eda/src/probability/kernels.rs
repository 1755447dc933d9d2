//! Sampling and updating, 64 bits at a time.
//!
//! Random numbers are most of the cost of sampling, so each bit gets only a byte. A byte under
//! [`DEFERRED`] is compared with the bit's threshold. The two highest bytes defer the bit to a
//! second, full-width draw, which makes up exactly what the threshold was rounded down by.

use eclose_core::{Bits, Lanes, Rng, Space};
use fearless_simd::{prelude::*, u8x64};
use fearless_simd_macros::simd;
use rand::RngExt;

use super::counter::{Counter, Scale};
use super::update::{Pull, Update};

const DEFERRED: u8 = 254;

/// The probabilities of one word's bits.
#[derive(Debug, Clone, Copy)]
#[repr(C, align(64))]
struct Block<T> {
    thresholds: [u8; 64],
    counters: [T; 64],
}

/// The bits of a sampled word that wait for their second draw.
#[derive(Debug, Clone, Copy, Default)]
struct Deferred {
    bits: u64,
    word: u32,
    block: u32,
}

/// A probability vector in numbers of one type.
#[derive(Debug, Clone)]
pub(super) struct Counters<T> {
    blocks: Vec<Block<T>>,
    scale: Scale,
    factor: T,
    limits: [T; 2],
    last_word_mask: u64,
    deferred: Vec<Deferred>,
}

impl<T: Counter> Counters<T> {
    pub(super) fn new(space: &Bits, scale: Scale) -> Self {
        Self {
            blocks: vec![Self::undecided_block(&scale); space.width()],
            scale,
            factor: T::factor(scale.one),
            limits: [scale.margin, scale.one - scale.margin].map(T::from_f64),
            last_word_mask: space.last_word_mask(),
            deferred: Vec::new(),
        }
    }

    fn undecided_block(scale: &Scale) -> Block<T> {
        Block { thresholds: [128; 64], counters: [T::from_f64(scale.one / 2.0); 64] }
    }

    pub(super) fn reset(&mut self) {
        self.blocks.fill(Self::undecided_block(&self.scale));
    }

    pub(super) fn fade(&mut self, factor: f64) {
        for block in &mut self.blocks {
            block.counters = block.counters.map(|counter| T::from_f64(counter.into() * factor));
        }
    }

    pub(super) fn probability(&self, bit: usize) -> f64 {
        self.blocks[bit / 64].counters[bit % 64].into() / self.scale.one
    }

    #[inline]
    pub(super) fn is_decided(&self, bit: usize) -> bool {
        let counter: f64 = self.blocks[bit / 64].counters[bit % 64].into();
        counter == 0.0 || counter == self.scale.one
    }
}

/// Sets each bit of each point with its probability.
#[simd]
pub(super) fn sample<S: Simd, T: Counter>(
    simd: S,
    vector: &mut Counters<T>,
    points: &mut [u64],
    lanes: &mut Lanes,
    rng: &mut Rng,
) {
    let Counters { blocks, deferred, scale, last_word_mask, .. } = vector;
    deferred.resize(points.len(), Deferred::default());
    let (blocks, deferred, one) = (&blocks[..], &mut deferred[..], scale.one);
    // Local copies of the generators stay in registers.
    let (mut local_lanes, mut local_rng) = (lanes.clone(), rng.clone());

    let (mut waiting, mut word) = (0, 0);
    while word < points.len() {
        for (index, (block, out)) in blocks.iter().zip(&mut points[word..]).enumerate() {
            let bytes: u8x64<S> = local_lanes.next(simd).bitcast();
            let bits = bytes.simd_ge(DEFERRED).to_bitmask();
            *out = bytes.simd_lt(u8x64::from_slice(simd, &block.thresholds)).to_bitmask() & !bits;
            // Two words in five defer a bit, so a branch here would often be mispredicted.
            deferred[waiting] = Deferred { bits, word: (word + index) as u32, block: index as u32 };
            waiting += usize::from(bits != 0);
        }
        word += blocks.len();
    }

    let deferring_bytes = f64::from(256 - u16::from(DEFERRED));
    while waiting > 0 {
        let mut still_waiting = 0;
        for index in 0..waiting {
            let Deferred { bits, word, block } = deferred[index];
            let bit = bits.trailing_zeros() as usize % 64;
            let Block { thresholds, counters } = &blocks[block as usize];
            let given = f64::from(thresholds[bit].min(DEFERRED)) * one;
            let owed = 256.0 * counters[bit].into() - given;
            let is_set = local_rng.random::<f64>() * (deferring_bytes * one) < owed;
            points[word as usize] |= u64::from(is_set) << bit;
            let bits = bits & (bits - 1);
            deferred[still_waiting] = Deferred { bits, word, block };
            still_waiting += usize::from(bits != 0);
        }
        waiting = still_waiting;
    }

    while word > 0 {
        points[word - 1] &= *last_word_mask;
        word -= blocks.len();
    }
    (*lanes, *rng) = (local_lanes, local_rng);
}

/// Adds an update to the counters, clamps them, and renews their thresholds.
#[simd]
pub(super) fn update<S: Simd, T: Counter>(
    simd: S,
    vector: &mut Counters<T>,
    points: &[u64],
    update: &Update<'_>,
) {
    let Counters { blocks, scale, factor, limits, .. } = vector;
    let (width, lanes, factor) = (blocks.len(), T::Vector::<S>::LEN, *factor);
    let splat = |value: f64| T::Vector::splat(simd, T::from_f64(value));
    let Update { towards, away, drift } = *update;
    let (zero, drift) = (splat(0.0), splat(drift * scale.step));
    let (gain, loss) = (splat(towards.steps * scale.step), splat(-away.steps * scale.step));
    let (low, high) = (T::Vector::splat(simd, limits[0]), T::Vector::splat(simd, limits[1]));
    let snap = splat(scale.snap);

    for (word, block) in blocks.iter_mut().enumerate() {
        // A word takes up to eight vectors. Those that a narrow type leaves idle are compiled away.
        let mut sums = [zero; 8];
        let sums = &mut sums[..64 / lanes];
        for (sum, counters) in sums.iter_mut().zip(block.counters.chunks_exact(lanes)) {
            *sum = T::Vector::from_slice(simd, counters) + drift;
        }
        add_to_ones(simd, sums, gain, zero, &towards, &points[word..], width);
        add_to_ones(simd, sums, loss, zero, &away, &points[word..], width);
        for (sum, counters) in sums.iter_mut().zip(block.counters.chunks_exact_mut(lanes)) {
            *sum = if T::SNAPS {
                sum.simd_lt(low + snap).select(low, sum.simd_gt(high - snap).select(high, *sum))
            } else {
                sum.max(low).min(high)
            };
            sum.store_slice(counters);
        }
        T::thresholds(sums, factor).store_slice(&mut block.thresholds);
    }
}

/// Adds `amount` to each lane of `sums` once for each of the pull's rows that has a one there.
#[inline(always)]
fn add_to_ones<S: Simd, V: SimdBase<S>>(
    simd: S,
    sums: &mut [V],
    amount: V,
    zero: V,
    pull: &Pull<'_>,
    column: &[u64],
    width: usize,
) {
    for &row in pull.rows {
        let word = column[row * width];
        for (part, sum) in sums.iter_mut().enumerate() {
            *sum += V::Mask::from_bitmask(simd, word >> (part * V::LEN)).select(amount, zero);
        }
    }
}
