//! Sets of bits, as lists of positions and as words.

use eclose_core::Bits;

pub(crate) fn flip_all(words: &mut [u64], bits: &[u32]) {
    bits.iter().for_each(|&bit| Bits::flip(words, bit as usize));
}

pub(crate) fn xor(words: &mut [u64], other: &[u64]) {
    words.iter_mut().zip(other).for_each(|(word, other)| *word ^= other);
}

/// A hash that is the same on every machine.
pub(crate) fn fingerprint(words: &[u64]) -> u64 {
    let mix = |word: u64| {
        let product = u128::from(word) * 0x9e37_79b9_7f4a_7c15;
        product as u64 ^ (product >> 64) as u64
    };
    mix(words.iter().fold(0x243f_6a88_85a3_08d3, |hash, word| mix(hash ^ word).rotate_left(29)))
}

/// Sets of bits as [`Findings::groups`](eclose_core::Findings::groups) has them: sorted.
pub(crate) fn as_groups<'a>(sets: impl Iterator<Item = &'a [u32]>) -> Vec<Vec<usize>> {
    let mut groups: Vec<Vec<usize>> =
        sets.map(|set| set.iter().map(|&bit| bit as usize).collect()).collect();
    groups.iter_mut().for_each(|group| group.sort_unstable());
    groups.sort_unstable();
    groups
}
