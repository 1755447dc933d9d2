//! Random numbers in bulk.

use fearless_simd::{dispatch, prelude::*, u64x8};
use fearless_simd_macros::simd;
use rand::RngExt;

use crate::Rng;
use crate::simd::level;

/// The number of generators in [`Lanes`]. It is fixed, so that every processor gives one stream.
pub const LANES: usize = 8;

/// Eight xoshiro256++ generators that advance together in vector registers.
#[derive(Debug, Clone)]
pub struct Lanes {
    state: [[u64; LANES]; 4],
}

impl Lanes {
    /// Seeds the generators from `rng`.
    pub fn new(rng: &mut Rng) -> Self {
        Self { state: rng.random() }
    }

    /// The next word of each generator, for use inside a `#[simd]` kernel.
    #[inline(always)]
    pub fn next<S: Simd>(&mut self, simd: S) -> u64x8<S> {
        let [a, b, c, d] = &self.state;
        let (a, b) = (u64x8::from_slice(simd, a), u64x8::from_slice(simd, b));
        let (c, d) = (u64x8::from_slice(simd, c) ^ a, u64x8::from_slice(simd, d));
        let sum = a + d;
        let d = d ^ b;
        (a ^ d).store_slice(&mut self.state[0]);
        (b ^ c).store_slice(&mut self.state[1]);
        (c ^ (b << 17)).store_slice(&mut self.state[2]);
        ((d << 45) | (d >> 19)).store_slice(&mut self.state[3]);
        ((sum << 23) | (sum >> 41)) + a
    }

    /// Fills `words` with random bits.
    pub fn fill_words(&mut self, words: &mut [u64]) {
        dispatch!(level(), simd => fill(simd, self, words, |word| word));
    }

    /// Fills `numbers` uniformly from [0, 1).
    pub fn fill_unit(&mut self, numbers: &mut [f64]) {
        // Random bits under the exponent of 1.0 are uniform on [1, 2).
        let unit = |word: u64| f64::from_bits((word >> 12) | 1f64.to_bits()) - 1.0;
        dispatch!(level(), simd => fill(simd, self, numbers, unit));
    }
}

#[simd]
fn fill<S: Simd, T>(simd: S, lanes: &mut Lanes, out: &mut [T], convert: impl Fn(u64) -> T) {
    // A local copy stays in registers.
    let mut local = lanes.clone();
    let (chunks, rest) = out.as_chunks_mut::<LANES>();
    for chunk in chunks {
        let words: [u64; LANES] = local.next(simd).into();
        for (slot, word) in chunk.iter_mut().zip(words) {
            *slot = convert(word);
        }
    }
    if !rest.is_empty() {
        let words: [u64; LANES] = local.next(simd).into();
        for (slot, word) in rest.iter_mut().zip(words) {
            *slot = convert(word);
        }
    }
    *lanes = local;
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;
    use crate::seeded;
    use crate::simd::levels;

    #[test]
    fn each_lane_is_rands_xoshiro_at_every_level() {
        let lanes = Lanes::new(&mut seeded(3));
        for level in levels() {
            let mut words = [0; 101];
            dispatch!(level, simd => fill(simd, &mut lanes.clone(), &mut words, |word| word));
            for lane in 0..LANES {
                let seed = lanes.state.map(|row| row[lane].to_le_bytes()).concat();
                let mut plain = Rng::from_seed(seed.try_into().unwrap());
                for &word in words.iter().skip(lane).step_by(LANES) {
                    assert_eq!(word, plain.random::<u64>());
                }
            }
        }
    }

    #[test]
    fn unit_numbers_fill_each_tenth_evenly() {
        let mut numbers = vec![-1.0; 100_003];
        Lanes::new(&mut seeded(1)).fill_unit(&mut numbers);
        assert!(numbers.iter().all(|number| (0.0..1.0).contains(number)));
        for tenth in 0..10 {
            let count = numbers.iter().filter(|&&number| (number * 10.0) as i32 == tenth).count();
            assert!(count.abs_diff(10_000) < 400, "{count}");
        }
    }
}
