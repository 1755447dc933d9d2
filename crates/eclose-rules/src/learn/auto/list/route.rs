//! The kernels that route rows to the first rule that covers them.

use fearless_simd::{f32x16, prelude::*, u32x16};
use fearless_simd_macros::simd;

use super::cost::{Clause, Tally};
use crate::learn::layout::Layout;
use crate::rows::{Block, Rows, counts};

/// A clause with the rows that pass it.
#[derive(Clone, Default)]
pub(super) struct Entry {
    pub(super) clause: Clause,
    pub(super) cover: Rows,
}

/// The part of some rows that one entry decides.
#[derive(Clone, Copy)]
pub(super) struct Share {
    pub(super) position: usize,
    total: f32,
    /// The sum of the outcomes for the entry's own class.
    own: f32,
    /// The same for the class that was asked about.
    asked: f32,
}

impl Share {
    pub(super) fn tally(&self) -> Tally {
        Tally { total: self.total.into(), sum: self.own.into() }
    }

    pub(super) fn asked_tally(&self) -> Tally {
        Tally { total: self.total.into(), sum: self.asked.into() }
    }
}

/// A block of rows that no entry has decided yet.
#[derive(Clone, Copy)]
pub(super) struct Undecided {
    rows: Block<u32>,
    right: Block<u32>,
    block: usize,
}

/// Finds the rows that none of `entries` covers.
#[simd]
pub(super) fn uncovered<S: Simd>(simd: S, all: &Rows, entries: &[Entry], reach: &mut Rows) {
    reach.0.copy_from_slice(&all.0);
    for entry in entries {
        for (reach, cover) in reach.0.iter_mut().zip(&entry.cover.0) {
            reach.0 = (reach.load(simd) & !cover.load(simd)).to_array();
        }
    }
}

/// Routes `rows` through the entries from `start` on, and notes each entry's share of them.
/// Those that have their entry's class are added to `right`.
#[simd]
#[expect(clippy::too_many_arguments)]
pub(super) fn route<S: Simd>(
    simd: S,
    layout: &Layout,
    entries: &[Entry],
    start: usize,
    rows: &Rows,
    asked_class: u32,
    undecided: &mut Vec<Undecided>,
    shares: &mut Vec<Share>,
    right: Option<&mut Rows>,
) {
    undecided.clear();
    shares.clear();
    for (block, &rows) in rows.0.iter().enumerate() {
        if rows.load(simd).simd_ne(0).any_true() {
            undecided.push(Undecided { rows, right: Block::default(), block });
        }
    }
    let (none, zero) = (u32x16::splat(simd, 0), f32x16::splat(simd, 0.0));
    for (position, entry) in entries.iter().enumerate().skip(start) {
        // In a long list most entries take none of the rows.
        let mut meeting = none;
        for undecided in &*undecided {
            meeting |= undecided.rows.load(simd) & entry.cover.0[undecided.block].load(simd);
        }
        if !meeting.simd_ne(0).any_true() {
            continue;
        }
        let (mut total, mut own, mut asked) = (zero, zero, zero);
        for Undecided { rows, right, block } in undecided.iter_mut() {
            let taken = rows.load(simd) & entry.cover.0[*block].load(simd);
            let weights = counts(taken) * layout.weights[*block].load(simd);
            let is_own = layout.classes[*block].load(simd).simd_eq(entry.clause.class);
            rows.0 = (rows.load(simd) ^ taken).to_array();
            right.0 = (right.load(simd) | is_own.select(taken, none)).to_array();
            total += weights;
            own += layout.outcomes(simd, *block, entry.clause.class) * weights;
            asked += layout.outcomes(simd, *block, asked_class) * weights;
        }
        shares.push(Share {
            position,
            total: total.reduce_sum(),
            own: own.reduce_sum(),
            asked: asked.reduce_sum(),
        });
    }
    if let Some(right) = right {
        for undecided in &*undecided {
            let block = &mut right.0[undecided.block];
            block.0 = (block.load(simd) | undecided.right.load(simd)).to_array();
        }
    }
}
