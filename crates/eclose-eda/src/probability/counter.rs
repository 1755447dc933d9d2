//! The numbers in which a probability is kept.

use std::fmt::Debug;

use fearless_simd::{f32x16, f64x8, i16x32, prelude::*};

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
pub(super) trait Counter: Copy + Debug + PartialEq + Into<f64> {
    /// 512 bits of them.
    type Vector<S: Simd>: SimdBase<S, Element = Self>;
    /// Whether it is ever used with a [`Scale::snap`].
    const SNAPS: bool = false;

    fn from_f64(value: f64) -> Self;

    /// What [`threshold`](Self::threshold) needs to know about the scale.
    fn factor(one: f64) -> Self;

    /// 256 times the probability, rounded down by no more than 2.
    fn threshold(self, factor: Self) -> u8;
}

impl Counter for i16 {
    type Vector<S: Simd> = i16x32<S>;

    #[inline(always)]
    fn from_f64(value: f64) -> Self {
        value as i16
    }

    fn factor(one: f64) -> Self {
        // Just under 2^24, so that probability 1 gives 255.
        ((f64::from((1 << 24) - 1) / one) as u16).cast_signed()
    }

    #[inline(always)]
    fn threshold(self, factor: Self) -> u8 {
        ((u32::from(self.cast_unsigned()) * u32::from(factor.cast_unsigned())) >> 16) as u8
    }
}

macro_rules! float_counter {
    ($float:ty, $vector:ident, snaps: $snaps:literal) => {
        impl Counter for $float {
            type Vector<S: Simd> = $vector<S>;
            const SNAPS: bool = $snaps;

            #[inline(always)]
            fn from_f64(value: f64) -> Self {
                value as Self
            }

            fn factor(one: f64) -> Self {
                (256.0 / one) as Self
            }

            #[inline(always)]
            fn threshold(self, factor: Self) -> u8 {
                // Adding 1 / EPSILON rounds into the low bits, which vectorises where `as` does not.
                let lowered = self * factor - 1.0;
                (if lowered > 0.0 { lowered } else { 0.0 } + 1.0 / Self::EPSILON).to_bits() as u8
            }
        }
    };
}
float_counter!(f32, f32x16, snaps: false);
float_counter!(f64, f64x8, snaps: true);
