//! Sets of rows as bits, in blocks that fill a vector register.

use eclose_core::math::set_bits_of_word;
use eclose_core::simd::level;
use fearless_simd::{dispatch, f32x16, prelude::*, u32x16};
use fearless_simd_macros::simd;

/// The rows in a word.
pub(crate) const WORD: usize = u32::BITS as usize;
/// The words in a block.
pub(crate) const LANES: usize = 16;
/// The rows in a block.
pub(crate) const BLOCK: usize = WORD * LANES;

/// One value for each of sixteen words, on one cache line.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(align(64))]
pub(crate) struct Block<T>(pub(crate) [T; LANES]);

impl Block<u32> {
    #[inline(always)]
    pub(crate) fn load<S: Simd>(&self, simd: S) -> u32x16<S> {
        u32x16::load_array_ref(simd, &self.0)
    }
}

impl Block<f32> {
    #[inline(always)]
    pub(crate) fn load<S: Simd>(&self, simd: S) -> f32x16<S> {
        f32x16::load_array_ref(simd, &self.0)
    }
}

/// Values in order, with the last block filled up by defaults.
pub(crate) fn in_blocks<T: Copy + Default>(values: impl Iterator<Item = T>) -> Vec<Block<T>> {
    let mut blocks = Vec::with_capacity(values.size_hint().0.div_ceil(LANES));
    for (index, value) in values.enumerate() {
        if index % LANES == 0 {
            blocks.push(Block::default());
        }
        blocks[index / LANES].0[index % LANES] = value;
    }
    blocks
}

/// The number of rows in each word.
#[inline(always)]
pub(crate) fn counts<S: Simd>(words: u32x16<S>) -> f32x16<S> {
    // Only AVX-512 converts unsigned numbers in one instruction.
    words.count_ones().cast_signed().to_float()
}

/// A set of rows. The learners number them as their `Layout` does.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Rows(pub(crate) Vec<Block<u32>>);

impl Clone for Rows {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }

    fn clone_from(&mut self, source: &Self) {
        self.0.clone_from(&source.0);
    }
}

impl Rows {
    pub(crate) fn none(blocks: usize) -> Self {
        Self(vec![Block::default(); blocks])
    }

    /// The rows whose cell passes.
    pub(crate) fn of<T: Copy>(cells: &[T], passes: impl Fn(T) -> bool) -> Self {
        let mut rows = Self::none(cells.len().div_ceil(BLOCK));
        for (word, cells) in cells.chunks(WORD).enumerate() {
            *rows.word_mut(word) =
                cells.iter().rev().fold(0, |word, &cell| word << 1 | u32::from(passes(cell)));
        }
        rows
    }

    #[inline]
    pub(crate) fn word(&self, word: usize) -> u32 {
        self.0[word / LANES].0[word % LANES]
    }

    #[inline]
    pub(crate) fn word_mut(&mut self, word: usize) -> &mut u32 {
        &mut self.0[word / LANES].0[word % LANES]
    }

    pub(crate) fn words(&self) -> impl Iterator<Item = u32> {
        self.0.iter().flat_map(|block| block.0)
    }

    #[inline]
    pub(crate) fn contains(&self, row: usize) -> bool {
        self.word(row / WORD) >> (row % WORD) & 1 == 1
    }

    /// Calls `visit` with each row, in order.
    #[inline]
    pub(crate) fn for_each(&self, mut visit: impl FnMut(usize)) {
        self.for_each_word(|word, rows| bits(rows).for_each(|bit| visit(word * WORD + bit)));
    }

    pub(crate) fn len(&self) -> usize {
        self.words().map(|word| word.count_ones() as usize).sum()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.iter().all(|block| *block == Block::default())
    }

    /// Whether any row is in both.
    pub(crate) fn meets(&self, other: &Rows) -> bool {
        let shared = |own: &Block<u32>, other: &Block<u32>| {
            own.0.iter().zip(&other.0).fold(0, |shared, (own, other)| shared | own & other)
        };
        self.0.iter().zip(&other.0).any(|(own, other)| shared(own, other) != 0)
    }

    pub(crate) fn and(mut self, other: &Rows) -> Self {
        self.keep(other);
        self
    }

    pub(crate) fn without(mut self, other: &Rows) -> Self {
        self.remove(other);
        self
    }

    /// Calls `visit` with each word that holds a row, and its position.
    #[inline]
    pub(crate) fn for_each_word(&self, visit: impl FnMut(usize, u32)) {
        dispatch!(level(), simd => for_each_word(simd, self, visit));
    }

    /// Adds the rows of `other`.
    #[inline]
    pub(crate) fn add(&mut self, other: &Rows) {
        dispatch!(level(), simd => combine(simd, self, other, #[inline(always)] |own, other| own | other));
    }

    /// Keeps the rows that are also in `other`.
    #[inline]
    pub(crate) fn keep(&mut self, other: &Rows) {
        dispatch!(level(), simd => combine(simd, self, other, #[inline(always)] |own, other| own & other));
    }

    /// Keeps the rows that are in just one of the two.
    #[inline]
    pub(crate) fn toggle(&mut self, other: &Rows) {
        dispatch!(level(), simd => combine(simd, self, other, #[inline(always)] |own, other| own ^ other));
    }

    /// Drops the rows that are in `other`.
    #[inline]
    pub(crate) fn remove(&mut self, other: &Rows) {
        dispatch!(level(), simd => combine(simd, self, other, #[inline(always)] |own, other| own & !other));
    }
}

#[simd]
fn combine<S: Simd>(
    simd: S,
    own: &mut Rows,
    other: &Rows,
    operation: impl Fn(u32x16<S>, u32x16<S>) -> u32x16<S>,
) {
    for (own, other) in own.0.iter_mut().zip(&other.0) {
        own.0 = operation(own.load(simd), other.load(simd)).to_array();
    }
}

#[simd]
fn for_each_word<S: Simd>(simd: S, rows: &Rows, mut visit: impl FnMut(usize, u32)) {
    for (index, block) in rows.0.iter().enumerate() {
        for lane in bits(block.load(simd).simd_ne(0).to_bitmask() as u32) {
            visit(index * LANES + lane, block.0[lane % LANES]);
        }
    }
}

/// The positions of a word's bits that are set.
#[inline]
pub(crate) fn bits(word: u32) -> impl Iterator<Item = usize> {
    set_bits_of_word(word.into())
}
