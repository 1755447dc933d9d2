//! Standard normal numbers in bulk.

use std::f32::consts::{FRAC_1_SQRT_2, FRAC_PI_2, LN_2};

use eclose_core::simd::level;
use eclose_core::{Lanes, Rng};
use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;

/// Box and Muller's transform in single precision. It has no branch, so it runs in vector
/// registers, and its polynomials give the same bits on every processor.
pub(super) struct Normals {
    lanes: Lanes,
    words: Vec<u64>,
    numbers: Vec<f64>,
}

impl Normals {
    pub(super) fn new(rng: &mut Rng) -> Self {
        Self { lanes: Lanes::new(rng), words: Vec::new(), numbers: Vec::new() }
    }

    pub(super) fn draw(&mut self, count: usize) -> &[f64] {
        // Whole vectors, so that no scalar loop has to finish the job.
        self.words.resize(count.div_ceil(2).next_multiple_of(32), 0);
        self.numbers.resize(2 * self.words.len(), 0.0);
        self.lanes.fill_words(&mut self.words);
        let (first, second) = self.numbers.split_at_mut(self.words.len());
        dispatch!(level(), simd => transform(simd, &self.words, first, second));
        &self.numbers[..count]
    }
}

#[simd]
fn transform<S: Simd>(_simd: S, words: &[u64], first: &mut [f64], second: &mut [f64]) {
    const HALF_RANGE: f32 = (1u32 << 31) as f32;
    for ((&word, first), second) in words.iter().zip(first).zip(second) {
        let (high, low) = ((word >> 32) as u32, word as u32);
        let uniform = ((high >> 1) as i32 as f32 + 0.5) / HALF_RANGE;
        // The sign turns half a circle into a whole one.
        let radius = f32::from_bits((-2.0 * ln(uniform)).abs().sqrt().to_bits() | high << 31);
        let angle = low as i32 as f32 * (FRAC_PI_2 / HALF_RANGE);
        let series =
            |terms: [f32; 6]| terms.into_iter().fold(0.0, |sum, term| sum * (angle * angle) + term);
        let sine = angle
            * series([
                -1.0 / 39_916_800.0,
                1.0 / 362_880.0,
                -1.0 / 5040.0,
                1.0 / 120.0,
                -1.0 / 6.0,
                1.0,
            ]);
        let cosine =
            series([-1.0 / 3_628_800.0, 1.0 / 40_320.0, -1.0 / 720.0, 1.0 / 24.0, -0.5, 1.0]);
        (*first, *second) = (f64::from(radius * cosine), f64::from(radius * sine));
    }
}

/// The logarithm of a positive normal number, from its exponent and the series of artanh.
#[inline(always)]
fn ln(number: f32) -> f32 {
    let exponent = (number.to_bits() as i32 - FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let near_one = f32::from_bits((number.to_bits() as i32 - (exponent << 23)) as u32);
    let t = (near_one - 1.0) / (near_one + 1.0);
    let square = t * t;
    exponent as f32 * LN_2
        + t * (2.0 + square * (2.0 / 3.0 + square * (0.4 + square * (2.0 / 7.0))))
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;
    use eclose_core::seeded;
    use eclose_core::simd::levels;

    use super::*;

    #[test]
    fn the_numbers_follow_the_normal_distribution() {
        let numbers = Normals::new(&mut seeded(1)).draw(400_000).to_vec();
        for bound in [-3.0, -2.0, -1.0, -0.3, 0.0, 0.5, 1.5, 2.5] {
            let expected = libm::erfc(-bound / 2f64.sqrt()) / 2.0;
            for half in numbers.chunks(200_000) {
                let share = half.iter().filter(|&&x| x < bound).count() as f64 / 2e5;
                let deviation = (expected * (1.0 - expected) / 2e5).sqrt();
                assert_abs_diff_eq!(share, expected, epsilon = 4.0 * deviation);
            }
        }
    }

    #[test]
    fn every_level_of_instructions_gives_the_same_finite_numbers() {
        let mut words = [0; 100];
        Lanes::new(&mut seeded(2)).fill_words(&mut words[2..]);
        words[1] = u64::MAX;
        let all = levels().map(|level| {
            let (mut first, mut second) = ([0.0; 100], [0.0; 100]);
            dispatch!(level, simd => transform(simd, &words, &mut first, &mut second));
            [first, second].concat()
        });
        assert!(all[0].iter().all(|x| x.abs() < 7.0));
        assert!(all.iter().all(|numbers| *numbers == all[0]));
    }
}
