//! Each feature as a byte a row, and the tests on those bytes.

use eclose_core::simd::level;
use fearless_simd::{dispatch, mask8x64, prelude::*, u8x64};
use fearless_simd_macros::simd;
use rayon::prelude::*;

use super::layout::Layout;
use super::rows::{BLOCK, Block, Rows, WORD, bits};
use crate::{Condition, MISSING, Test, TrainingSet, Values};

/// The bin of a missing value.
pub(super) const MISSING_BIN: u8 = u8::MAX;
/// The most cuts or named categories of a feature. One more bin holds what lies beyond them.
pub(super) const MAX_SPLITS: usize = MISSING_BIN as usize - 1;
/// Cuts are placed by about this many rows.
const CUT_SAMPLE: usize = 4096;
/// A table of fewer cells is not worth waking other threads for.
const PARALLEL_CELLS: usize = 100_000;

/// What a feature's bins stand for.
pub(super) enum Scale {
    /// Bin `b` holds the numbers above cut `b - 1` and up to cut `b`.
    Cuts(Vec<f64>),
    /// Bin `b` holds the category with code `b` of these. The next bin holds any others.
    Codes(Vec<u32>),
}

pub(super) struct Binned {
    pub(super) scale: Scale,
    /// The bin at each place of the layout.
    pub(super) bins: Vec<u8>,
}

/// A test on a feature's bins. A missing value passes only `Missing`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Check {
    AtMost(u8),
    Above(u8),
    Is(u8),
    IsNot(u8),
    AnyOf(BinSet),
    Missing,
    Present,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct BinSet([u32; 8]);

impl BinSet {
    pub(super) fn insert(&mut self, bin: u8) {
        self.0[usize::from(bin) / WORD] |= 1 << (usize::from(bin) % WORD);
    }

    #[inline]
    pub(super) fn iter(self) -> impl Iterator<Item = u8> {
        (0..8).flat_map(move |word| bits(self.0[word]).map(move |bit| (word * WORD + bit) as u8))
    }
}

impl Check {
    /// As [`Test::size`].
    pub(super) fn size(&self) -> usize {
        match self {
            Check::AnyOf(set) => set.iter().count(),
            _ => 1,
        }
    }
}

/// Bins every feature, with at most `cuts` cuts on a numeric one.
pub(super) fn bin_features(data: &TrainingSet, layout: &Layout, cuts: usize) -> Vec<Binned> {
    let sample = cut_sample(layout);
    let bin = |values: &Values| match values {
        Values::Numbers(numbers) => {
            bin_numbers(numbers, place_cuts(numbers, &sample, cuts), layout)
        }
        Values::Categories { codes, count } => bin_categories(codes, *count, layout),
    };
    let features_a_task = PARALLEL_CELLS.div_ceil(data.rows());
    data.values().par_iter().with_min_len(features_a_task).map(bin).collect()
}

impl Binned {
    /// The number of cuts or named categories.
    pub(super) fn splits(&self) -> usize {
        match &self.scale {
            Scale::Cuts(cuts) => cuts.len(),
            Scale::Codes(codes) => codes.len(),
        }
    }

    /// Drops the rows that fail `check`.
    pub(super) fn restrict(&self, check: Check, rows: &mut Rows) {
        dispatch!(level(), simd => restrict(simd, &self.bins, check, rows));
    }

    /// `check` in terms of the feature's own values.
    pub(super) fn condition(&self, feature: usize, check: Check) -> Condition {
        let test = match (&self.scale, check) {
            (Scale::Cuts(cuts), Check::AtMost(bin)) => Test::AtMost(cuts[usize::from(bin)]),
            (Scale::Cuts(cuts), Check::Above(bin)) => Test::Above(cuts[usize::from(bin)]),
            (Scale::Codes(codes), Check::Is(bin)) => Test::In(vec![codes[usize::from(bin)]]),
            (Scale::Codes(codes), Check::IsNot(bin)) => Test::NotIn(vec![codes[usize::from(bin)]]),
            (Scale::Codes(codes), Check::AnyOf(set)) => {
                Test::In(set.iter().map(|bin| codes[usize::from(bin)]).collect())
            }
            (_, Check::Missing) => Test::Missing,
            (_, Check::Present) => Test::Present,
            _ => unreachable!("a check suits its feature"),
        };
        Condition { feature, test }
    }
}

#[simd]
fn restrict<S: Simd>(simd: S, bins: &[u8], check: Check, rows: &mut Rows) {
    // A macro, since a closure that is not inlined loses the vector instructions.
    macro_rules! keep {
        ($passes:expr) => {
            keep_where(
                simd,
                bins,
                rows,
                #[inline(always)]
                $passes,
            )
        };
    }
    match check {
        Check::AtMost(bin) => keep!(|bins| bins.simd_le(bin)),
        Check::Above(bin) => keep!(|bins| bins.simd_gt(bin) & bins.simd_ne(MISSING_BIN)),
        Check::Is(bin) => keep!(|bins| bins.simd_eq(bin)),
        Check::IsNot(bin) => keep!(|bins| bins.simd_ne(bin) & bins.simd_ne(MISSING_BIN)),
        Check::Missing => keep!(|bins| bins.simd_eq(MISSING_BIN)),
        Check::Present => keep!(|bins| bins.simd_ne(MISSING_BIN)),
        Check::AnyOf(set) => {
            let (mut members, mut count) = ([0; 256], 0);
            for bin in set.iter() {
                members[count] = bin;
                count += 1;
            }
            keep!(|bins| {
                let mut passes = mask8x64::splat(simd, false);
                for &bin in &members[..count] {
                    passes |= bins.simd_eq(bin);
                }
                passes
            });
        }
    }
}

#[inline(always)]
fn keep_where<S: Simd>(
    simd: S,
    bins: &[u8],
    rows: &mut Rows,
    passes: impl Fn(u8x64<S>) -> mask8x64<S>,
) {
    for (block, bins) in rows.0.iter_mut().zip(bins.as_chunks::<BLOCK>().0) {
        let mut passing = Block::<u32>::default();
        for (pair, bins) in
            passing.0.as_chunks_mut::<2>().0.iter_mut().zip(bins.as_chunks::<64>().0)
        {
            let mask = passes(u8x64::load_array_ref(simd, bins)).to_bitmask();
            *pair = [mask as u32, (mask >> WORD) as u32];
        }
        block.0 = (block.load(simd) & passing.load(simd)).to_array();
    }
}

/// Training rows that stand for all, each with its say in where cuts go. A rare class has more than
/// its share of both, as it may lie in a tail that even quantiles would not resolve.
fn cut_sample(layout: &Layout) -> Vec<(u32, f32)> {
    let mut by_class = vec![Vec::new(); layout.class_count];
    for (word, rows) in layout.all.words().enumerate() {
        by_class[layout.class(word) as usize]
            .extend(bits(rows).map(|bit| layout.sources[word * WORD + bit]));
    }
    let say = |rows: &Vec<u32>| (rows.len() as f32).sqrt();
    let total: f32 = by_class.iter().map(say).sum();
    let is_small = by_class.iter().map(Vec::len).sum::<usize>() <= CUT_SAMPLE;
    let mut sample = Vec::new();
    for rows in &by_class {
        let share = (CUT_SAMPLE as f32 * say(rows) / total).ceil() as usize;
        let count = if is_small { rows.len() } else { share.min(rows.len()) };
        sample.extend(
            (0..count).map(|index| (rows[index * rows.len() / count], say(rows) / count as f32)),
        );
    }
    sample
}

/// A cut between every two neighbouring values or, if those are over `most`, at quantiles.
fn place_cuts(numbers: &[f64], sample: &[(u32, f32)], most: usize) -> Vec<f64> {
    let mut values: Vec<(f64, f32)> =
        sample.iter().map(|&(row, say)| (numbers[row as usize], say)).collect();
    values.retain(|(value, _)| !value.is_nan());
    values.sort_unstable_by(|one, other| one.0.total_cmp(&other.0));
    values.dedup_by(|next, kept| {
        let is_same = next.0 == kept.0;
        kept.1 += if is_same { next.1 } else { 0.0 };
        is_same
    });
    let mut left: f32 = values.iter().map(|value| value.1).sum();
    let (mut cuts, mut held) = (Vec::new(), 0.0);
    for (index, pair) in values.windows(2).enumerate() {
        let [(low, say), (high, next_say)] = [pair[0], pair[1]];
        held += say;
        let spare = most - cuts.len();
        let is_full = held + next_say / 2.0 >= left / (spare + 1) as f32;
        if spare > 0 && (is_full || values.len() - index - 1 <= spare) {
            cuts.push(between(low, high));
            (left, held) = (left - held, 0.0);
        }
    }
    cuts
}

/// The middle of `low..high`.
pub(super) fn between(low: f64, high: f64) -> f64 {
    Some(low.midpoint(high)).filter(|&middle| middle < high).unwrap_or(low)
}

fn bin_numbers(numbers: &[f64], cuts: Vec<f64>, layout: &Layout) -> Binned {
    let mut padded = [f64::INFINITY; 256];
    padded[..cuts.len()].copy_from_slice(&cuts);
    let first_step = (cuts.len() + 1).next_power_of_two() / 2;
    let mut bins = vec![0; layout.sources.len()];
    // Eight binary searches in step hide each other's latency.
    for (bins, sources) in
        bins.as_chunks_mut::<8>().0.iter_mut().zip(layout.sources.as_chunks::<8>().0)
    {
        let values = sources.map(|source| numbers[source as usize]);
        let mut below = [0usize; 8];
        let mut step = first_step;
        while step > 0 {
            for (below, &value) in below.iter_mut().zip(&values) {
                let is_above = padded[(*below + step - 1) % 256] < value;
                *below = std::hint::select_unpredictable(is_above, *below + step, *below);
            }
            step /= 2;
        }
        *bins = std::array::from_fn(|lane| {
            if values[lane].is_nan() { MISSING_BIN } else { below[lane] as u8 }
        });
    }
    Binned { scale: Scale::Cuts(cuts), bins }
}

fn bin_categories(codes: &[u32], count: usize, layout: &Layout) -> Binned {
    let named = if count <= MAX_SPLITS {
        (0..count as u32).collect()
    } else {
        telling_categories(codes, count, layout)
    };
    let mut bin_of = vec![named.len() as u8; count];
    bin_of.push(MISSING_BIN);
    for (bin, &code) in named.iter().enumerate() {
        bin_of[code as usize] = bin as u8;
    }
    let bins = layout
        .sources
        .iter()
        .map(|&row| bin_of[(codes[row as usize] as usize).min(count)])
        .collect();
    Binned { scale: Scale::Codes(named), bins }
}

/// The codes of the categories whose classes differ most from the table's, by the G statistic.
fn telling_categories(codes: &[u32], count: usize, layout: &Layout) -> Vec<u32> {
    let class_weights = layout.class_weights(&layout.all);
    let total: f64 = class_weights.iter().sum();
    let mut cells = Vec::new();
    for (word, rows) in layout.all.words().enumerate() {
        let code = |bit| codes[layout.sources[word * WORD + bit] as usize];
        let present = bits(rows).map(code).filter(|&code| code != MISSING);
        cells.extend(present.map(|code| (code, layout.class(word), layout.weight(word))));
    }
    cells.sort_by_key(|cell| cell.0);
    let weight =
        |cells: &[(u32, u32, f32)]| cells.iter().map(|cell| f64::from(cell.2)).sum::<f64>();
    let mut statistics = vec![0.0; count];
    // One row tells nothing of another.
    for category in cells.chunk_by(|one, other| one.0 == other.0).filter(|rows| rows.len() > 1) {
        let share = weight(category) / total;
        for class in category.chunk_by(|one, other| one.1 == other.1) {
            let (seen, expected) = (weight(class), share * class_weights[class[0].1 as usize]);
            statistics[category[0].0 as usize] += seen * libm::log(seen / expected);
        }
    }
    let mut named: Vec<u32> =
        (0..count as u32).filter(|&code| statistics[code as usize] > 0.0).collect();
    named.sort_by(|&one, &other| statistics[other as usize].total_cmp(&statistics[one as usize]));
    named.truncate(MAX_SPLITS);
    named.sort_unstable();
    named
}
