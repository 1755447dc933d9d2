//! The numbers in which a probability is kept.

use std::fmt::Debug;

use fearless_simd::{f32x16, f64x8, i16x32, prelude::*, u8x64, u32x16, u64x8};

/// A probability this near to its limit is taken to be there. Otherwise a rounding residue, which
/// no sample would ever show, would keep the vector from converging.
const SNAP: f64 = 1e-9;

/// What the values of a counter mean.
#[derive(Debug, Clone, Copy)]
pub(super) struct Scale {
    /// The value that stands for probability 1.
    pub(super) one: f64,
    /// The value of a step.
    pub(super) step: f64,
    /// The lowest value. The highest is as far below `one`.
    pub(super) margin: f64,
    /// How near to a limit a value must be to be moved there.
    pub(super) snap: f64,
}

impl Scale {
    pub(super) fn exact(steps: u64) -> Self {
        // `one` is even, so that a half is whole, and over 256, so that `i16`'s factor fits.
        let step = 512u64.div_ceil(steps);
        let step = step + step * steps % 2;
        Self { one: (steps * step) as f64, step: step as f64, margin: 0.0, snap: 0.0 }
    }

    pub(super) fn real(steps: u64, margin: f64) -> Self {
        let one = steps as f64;
        Self { one, step: 1.0, margin: margin * one, snap: SNAP * one }
    }
}

/// A number that holds one probability.
pub(super) trait Counter: Copy + Debug + Into<f64> {
    /// 512 bits of them.
    type Vector<S: Simd>: SimdBase<S, Element = Self>;
    /// Whether it is ever used with a [`Scale::snap`].
    const SNAPS: bool = false;

    fn from_f64(value: f64) -> Self;

    /// What [`thresholds`](Self::thresholds) needs to know about the scale.
    fn factor(one: f64) -> Self;

    /// For each of 64 counters, 256 times its probability, rounded down by no more than 2.
    fn thresholds<S: Simd>(counters: &[Self::Vector<S>], factor: Self) -> u8x64<S>;
}

impl Counter for i16 {
    type Vector<S: Simd> = i16x32<S>;

    #[inline(always)]
    fn from_f64(value: f64) -> Self {
        value as i16
    }

    /// 65,535 / `one`, with eight bits after the point.
    fn factor(one: f64) -> Self {
        ((256.0 * f64::from(u16::MAX) / one) as u16).cast_signed()
    }

    #[inline(always)]
    fn thresholds<S: Simd>(counters: &[i16x32<S>], factor: Self) -> u8x64<S> {
        // The product is made in two parts, so that it never needs more than 16 bits.
        let [fraction, whole] = factor.to_le_bytes().map(u16::from);
        let (low, high) = (counters[0].cast_unsigned(), counters[1].cast_unsigned());
        let low = (low * whole + (((low >> 7) * fraction) >> 1)) >> 8;
        let high = (high * whole + (((high >> 7) * fraction) >> 1)) >> 8;
        low.relaxed_narrow(high)
    }
}

impl Counter for f32 {
    type Vector<S: Simd> = f32x16<S>;

    #[inline(always)]
    fn from_f64(value: f64) -> Self {
        value as f32
    }

    fn factor(one: f64) -> Self {
        (256.0 / one) as f32
    }

    #[inline(always)]
    fn thresholds<S: Simd>(counters: &[f32x16<S>], factor: Self) -> u8x64<S> {
        let mut whole = [counters[0].to_bits(); 4];
        for (whole, &counters) in whole.iter_mut().zip(counters) {
            // Adding 1 / EPSILON rounds to a whole number in the low bits.
            *whole = ((counters * factor - 1.0).max(0.0) + 1.0 / Self::EPSILON).to_bits();
        }
        low_bytes(whole)
    }
}

impl Counter for f64 {
    type Vector<S: Simd> = f64x8<S>;
    const SNAPS: bool = true;

    #[inline(always)]
    fn from_f64(value: f64) -> Self {
        value
    }

    fn factor(one: f64) -> Self {
        256.0 / one
    }

    #[inline(always)]
    fn thresholds<S: Simd>(counters: &[f64x8<S>], factor: Self) -> u8x64<S> {
        let mut whole: [u64x8<S>; 8] = [counters[0].to_bits(); 8];
        for (whole, &counters) in whole.iter_mut().zip(counters) {
            *whole = ((counters * factor - 1.0).max(0.0) + 1.0 / Self::EPSILON).to_bits();
        }
        let [a, b, c, d, e, f, g, h] = whole;
        low_bytes([a.narrow(b), c.narrow(d), e.narrow(f), g.narrow(h)])
    }
}

#[inline(always)]
fn low_bytes<S: Simd>([a, b, c, d]: [u32x16<S>; 4]) -> u8x64<S> {
    a.narrow(b).narrow(c.narrow(d))
}

#[cfg(test)]
mod tests {
    use eclose_core::simd::levels;
    use fearless_simd::dispatch;

    use super::*;

    fn assert_thresholds_are_near<S: Simd, T: Counter>(simd: S, one: u32) {
        let lanes = T::Vector::<S>::LEN;
        for first in (0..=one).rev().step_by(64 * (one as usize).div_ceil(32_768)) {
            let counter = |bit: usize| f64::from(first.saturating_sub(bit as u32));
            let vector = |at| T::Vector::from_fn(simd, |lane| T::from_f64(counter(at + lane)));
            let counters: Vec<_> = (0..64).step_by(lanes).map(vector).collect();
            let thresholds = T::thresholds(&counters, T::factor(f64::from(one)));
            for (bit, &threshold) in thresholds.iter().enumerate() {
                let shortfall = 256.0 * counter(bit) / f64::from(one) - f64::from(threshold);
                assert!((0.0..=2.0).contains(&shortfall), "{}/{one}: {shortfall}", counter(bit));
            }
        }
    }

    #[test]
    fn thresholds_fall_short_by_no_more_than_a_second_draw_can_make_up() {
        for level in levels() {
            for one in (512..32_768).step_by(254).chain([32_766]) {
                dispatch!(level, simd => assert_thresholds_are_near::<_, i16>(simd, one));
            }
            for one in [512, 32_770, 1_000_002, 16_777_214] {
                dispatch!(level, simd => assert_thresholds_are_near::<_, f32>(simd, one));
                dispatch!(level, simd => assert_thresholds_are_near::<_, f64>(simd, one));
            }
        }
    }
}
