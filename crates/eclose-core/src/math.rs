//! Small routines that several algorithms need in their inner loops.

use std::iter::successors;

/// The positions of the set bits of some words, in ascending order.
#[inline]
pub fn set_bits(words: &[u64]) -> impl Iterator<Item = usize> {
    words.iter().enumerate().flat_map(|(index, &word)| {
        set_bits_of_word(word).map(move |bit| index * u64::BITS as usize + bit)
    })
}

/// The positions of the set bits of one word, in ascending order.
#[inline]
pub fn set_bits_of_word(word: u64) -> impl Iterator<Item = usize> {
    successors(Some(word), |word| Some(word & word.wrapping_sub(1)))
        .take_while(|&word| word != 0)
        .map(|word| word.trailing_zeros() as usize)
}

/// A natural logarithm that is the same on every machine, and several times quicker than libm's.
/// It has no branch, so a loop over it takes vector instructions.
pub trait QuickLn {
    /// The logarithm of a positive normal number, to within 1e-7 and rounding.
    fn quick_ln(self) -> Self;
}

macro_rules! quick_ln {
    ($float:ident, $signed:ty) => {
        impl QuickLn for $float {
            #[inline(always)]
            fn quick_ln(self) -> Self {
                use std::$float::consts::{FRAC_1_SQRT_2, LN_2};
                const FRACTION_BITS: u32 = $float::MANTISSA_DIGITS - 1;

                // The number is 2^exponent times a mantissa from 0.707 to 1.414.
                let bits = self.to_bits() as $signed;
                let exponent =
                    bits.wrapping_sub(FRAC_1_SQRT_2.to_bits() as $signed) >> FRACTION_BITS;
                let mantissa = Self::from_bits(bits.wrapping_sub(exponent << FRACTION_BITS) as _);
                // ln(mantissa) = 2 artanh(z), by the first four terms of its series.
                let z = (mantissa - 1.0) / (mantissa + 1.0);
                let square = z * z;
                exponent as Self * LN_2
                    + z * (2.0 + square * (2.0 / 3.0 + square * (0.4 + square * (2.0 / 7.0))))
            }
        }
    };
}
quick_ln!(f32, i32);
quick_ln!(f64, i64);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn set_bits_come_in_order_across_words() {
        let found: Vec<usize> = set_bits(&[0b101, 0, 1 << 63 | 2]).collect();
        assert_eq!(found, [0, 2, 129, 191]);
    }

    #[test]
    fn the_quick_logarithm_is_close_to_the_true_one() {
        for x in (-2_000..2_000).map(|step| 0.99f64.powi(step)) {
            assert!((x.quick_ln() - x.ln()).abs() < 1e-7, "{x}");
            assert!((f64::from((x as f32).quick_ln()) - x.ln()).abs() < 3e-6, "{x}");
        }
    }
}
