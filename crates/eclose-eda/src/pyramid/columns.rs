//! A population that is stored by bit, so that bits can be compared a word of points at a time.

use eclose_core::Bits;

/// Each column has one bit for each point.
pub(super) struct Columns {
    pub(super) bits: usize,
    pub(super) points: usize,
    /// The words in a column.
    pub(super) height: usize,
    words: Vec<u64>,
}

impl Columns {
    pub(super) fn new(bits: usize) -> Self {
        Self { bits, points: 0, height: 0, words: Vec::new() }
    }

    pub(super) fn column(&self, bit: usize) -> &[u64] {
        &self.words[bit * self.height..][..self.height]
    }

    /// The points that a column's last word holds.
    pub(super) fn last_word_mask(&self) -> u64 {
        u64::MAX >> (self.height * 64 - self.points)
    }

    pub(super) fn add(&mut self, genes: &[u64]) {
        if self.points == self.height * 64 {
            let longer = (0..self.bits).flat_map(|bit| self.column(bit).iter().copied().chain([0]));
            self.words = longer.collect();
            self.height += 1;
        }
        for (bit, column) in self.words.chunks_exact_mut(self.height).enumerate() {
            column[self.points / 64] |= u64::from(Bits::get(genes, bit)) << (self.points % 64);
        }
        self.points += 1;
    }
}
