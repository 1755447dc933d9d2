//! What a rule stands to gain or lose by each row, given the rest of the list.

use eclose_core::simd::level;
use fearless_simd::{dispatch, f32x16, prelude::*};
use fearless_simd_macros::simd;

use crate::learn::layout::Layout;
use crate::rows::{Rows, counts};

/// What a rule would gain by taking a row, in errors.
#[derive(Clone, Copy)]
pub(super) struct Stakes<'a> {
    pub(super) class: u32,
    /// The rows that the rest of the list gets right.
    pub(super) right: &'a Rows,
    /// For a row of `class` that is now wrong, and one that is now right.
    pub(super) gains: [f32; 2],
    /// The loss for a row of another class that is now wrong, and one that is now right.
    pub(super) losses: [f32; 2],
}

impl Stakes<'_> {
    /// What taking each row of a word gains: `[if it is now wrong, if it is now right]`.
    #[inline]
    pub(super) fn of_word(&self, layout: &Layout, word: usize) -> [f32; 2] {
        let stakes = if layout.class(word) == self.class {
            self.gains
        } else {
            self.losses.map(|loss| -loss)
        };
        stakes.map(|stake| stake * layout.weight(word))
    }

    /// What taking all of `rows` gains.
    pub(super) fn net(&self, layout: &Layout, rows: &Rows) -> f32 {
        dispatch!(level(), simd => net(simd, self, layout, rows))
    }
}

#[simd]
fn net<S: Simd>(simd: S, stakes: &Stakes<'_>, layout: &Layout, rows: &Rows) -> f32 {
    let mut net = f32x16::splat(simd, 0.0);
    for (block, (rows, right)) in rows.0.iter().zip(&stakes.right.0).enumerate() {
        let (rows, right) = (rows.load(simd), right.load(simd));
        let (wrong, right) = (counts(rows & !right), counts(rows & right));
        let gain = wrong * stakes.gains[0] + right * stakes.gains[1];
        let loss = wrong * stakes.losses[0] + right * stakes.losses[1];
        let is_own = layout.classes[block].load(simd).simd_eq(stakes.class);
        net += is_own.select(gain, -loss) * layout.weights[block].load(simd);
    }
    net.reduce_sum()
}
