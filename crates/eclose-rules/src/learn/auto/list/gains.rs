//! What a new rule would gain or lose by each row, to a first approximation.
//!
//! Log loss and squared error are both mixtures of the errors at every decision threshold (Schervish
//! 1989; Ehm, Gneiting, Jordan and Krüger 2016). So a rule can be grown for one threshold, the
//! pivot: a row counts for it if its outcome is above the pivot, and against it if not.

use eclose_core::simd::level;
use fearless_simd::{dispatch, f32x16, prelude::*};
use fearless_simd_macros::simd;

use crate::learn::layout::Layout;
use crate::rows::{Rows, WORD, counts};

/// A rule for `class` gains `scale * (outcome - pivot)` by taking a row, in units of cost.
#[derive(Clone, Copy)]
pub(super) struct RowGains<'a> {
    pub(super) class: u32,
    pub(super) pivot: f32,
    pub(super) scale: f32,
    /// The rows whose prediction would hardly change.
    pub(super) settled: &'a Rows,
    /// The share of a gain that counts for such a row, and of a loss.
    pub(super) settled_gain: f32,
    pub(super) settled_loss: f32,
}

impl RowGains<'_> {
    /// The gain by each row of a word: `[if it is not settled, if it is]`.
    #[inline]
    pub(super) fn of_word(&self, layout: &Layout, word: usize) -> [f32; 2] {
        let gain =
            (layout.outcome(word, self.class) - self.pivot) * self.scale * layout.weight(word);
        [gain, gain * if gain > 0.0 { self.settled_gain } else { self.settled_loss }]
    }

    #[inline]
    pub(super) fn of_row(&self, layout: &Layout, row: usize) -> f32 {
        self.of_word(layout, row / WORD)[usize::from(self.settled.contains(row))]
    }

    /// The gain by a row that is not settled, for each word of a block.
    #[inline(always)]
    pub(super) fn of_block<S: Simd>(&self, simd: S, layout: &Layout, block: usize) -> f32x16<S> {
        (layout.outcomes(simd, block, self.class) - self.pivot)
            * self.scale
            * layout.weights[block].load(simd)
    }

    /// The gain by all of `rows`.
    pub(super) fn net(&self, layout: &Layout, rows: &Rows) -> f32 {
        dispatch!(level(), simd => net(simd, self, layout, rows))
    }
}

#[simd]
fn net<S: Simd>(simd: S, gains: &RowGains<'_>, layout: &Layout, rows: &Rows) -> f32 {
    let mut net = f32x16::splat(simd, 0.0);
    let (settled_gain, settled_loss) =
        (f32x16::splat(simd, gains.settled_gain), f32x16::splat(simd, gains.settled_loss));
    for (block, (rows, settled)) in rows.0.iter().zip(&gains.settled.0).enumerate() {
        let (rows, settled) = (rows.load(simd), settled.load(simd));
        let gain = gains.of_block(simd, layout, block);
        let share = gain.simd_gt(0.0).select(settled_gain, settled_loss);
        net += gain * (counts(rows & !settled) + counts(rows & settled) * share);
    }
    net.reduce_sum()
}
