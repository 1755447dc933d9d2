//! Each feature as a byte a row, and the tests on those bytes.

use eclose_core::simd::level;
use fearless_simd::{dispatch, prelude::*, u8x64, u32x16};
use fearless_simd_macros::simd;
use rayon::prelude::*;

use super::layout::Layout;
use super::scale::{
    MAX_SPLITS, cut_sample, cuts_for_narrow_classes, place_cuts, telling_categories,
};
use crate::rows::{BLOCK, Block, Rows, WORD, bits};
use crate::{Condition, Test, TrainingSet, Values};

/// The bin of a missing value.
pub(super) const MISSING_BIN: u8 = u8::MAX;
/// A first look at a numeric feature cuts it into this many parts. A cut is then tuned to any bin.
const COARSE_BINS: usize = 16;
/// A table of fewer cells is not worth waking other threads for.
pub(crate) const PARALLEL_CELLS: usize = 100_000;

/// What a feature's bins stand for.
#[derive(Clone)]
pub(super) enum Scale {
    /// Bin `b` holds the numbers above cut `b - 1` and up to cut `b`.
    Cuts(Vec<f64>),
    /// Bin `b` holds the category with code `b` of these. The next bin holds any others.
    Codes(Vec<u32>),
}

pub(super) struct Binned {
    /// The position of its feature in the training set.
    pub(super) feature: usize,
    pub(super) scale: Scale,
    /// The bin at each place of the layout.
    pub(super) bins: Vec<u8>,
    /// The same by binary digit, on which a check takes one instruction a digit for a whole block.
    planes: Vec<Block<u32>>,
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

/// Bins every feature once, with at most `cuts` cuts on a numeric one.
pub(super) fn bin_features(data: &TrainingSet, layout: &Layout, cuts: usize) -> Vec<Binned> {
    bin_in_pages(data, layout, cuts, 1)
}

/// Bins every feature. One that needs more splits than a byte can tell apart is binned up to
/// `pages` times, each time by the next of its cuts or categories.
pub(super) fn bin_in_pages(
    data: &TrainingSet,
    layout: &Layout,
    cuts: usize,
    pages: usize,
) -> Vec<Binned> {
    let sample = cut_sample(layout, cuts);
    let bin = |(feature, values): (usize, &Values)| match values {
        Values::Numbers(numbers) => {
            let bin = |cuts: &[f64]| bin_numbers(feature, numbers, cuts.to_vec(), layout);
            let binned = bin(&place_cuts(numbers, &sample, cuts));
            match cuts_for_narrow_classes(&binned.bins, binned.splits(), layout)
                .filter(|_| pages > 1)
            {
                Some(cuts) => {
                    let cuts = cuts.min(pages * MAX_SPLITS);
                    let cuts = place_cuts(numbers, &cut_sample(layout, cuts), cuts);
                    cuts.chunks(MAX_SPLITS).map(bin).collect()
                }
                None => vec![binned],
            }
        }
        &Values::Categories { ref codes, count } => {
            let named = if count <= MAX_SPLITS {
                vec![(0..count as u32).collect()]
            } else {
                telling_categories(codes, count, layout, pages)
            };
            let bin = |named| bin_categories(feature, codes, count, named, layout);
            named.into_iter().map(bin).collect()
        }
    };
    let features_a_task = PARALLEL_CELLS.div_ceil(data.rows());
    data.values().par_iter().enumerate().with_min_len(features_a_task).flat_map_iter(bin).collect()
}

impl Binned {
    fn new(feature: usize, scale: Scale, bins: Vec<u8>) -> Self {
        let mut binned = Self { feature, scale, bins, planes: Vec::new() };
        let digits = (usize::BITS - binned.splits().leading_zeros()) as usize;
        binned.planes = dispatch!(level(), simd => slice_into_planes(simd, &binned.bins, digits));
        binned
    }

    /// The feature on the `words` of [`Layout::sample`].
    pub(super) fn sample(&self, words: &[usize]) -> Self {
        let all = self.bins.as_chunks::<WORD>().0;
        let mut bins: Vec<u8> = words.iter().flat_map(|&word| all[word]).collect();
        bins.resize(bins.len().next_multiple_of(BLOCK), bins[0]);
        Self::new(self.feature, self.scale.clone(), bins)
    }

    /// The number of cuts or named categories.
    pub(super) fn splits(&self) -> usize {
        match &self.scale {
            Scale::Cuts(cuts) => cuts.len(),
            Scale::Codes(codes) => codes.len(),
        }
    }

    /// The bins between two neighbouring coarse cuts.
    pub(super) fn coarse_step(&self) -> usize {
        (self.splits() + 1).div_ceil(COARSE_BINS)
    }

    /// Drops the rows that fail `check`.
    pub(super) fn restrict(&self, check: Check, rows: &mut Rows) {
        dispatch!(level(), simd => restrict(simd, &self.planes, &check, rows));
    }

    /// `check` in terms of the feature's own values.
    pub(super) fn condition(&self, check: Check) -> Condition {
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
        Condition { feature: self.feature, test }
    }
}

#[simd]
fn restrict<S: Simd>(simd: S, planes: &[Block<u32>], check: &Check, rows: &mut Rows) {
    let depth = planes.len() / rows.0.len();
    for (rows, planes) in rows.0.iter_mut().zip(planes.chunks_exact(depth)) {
        let (present, digits) = (planes[0].load(simd), &planes[1..]);
        let passing = match *check {
            Check::AtMost(bin) => present & !above(simd, digits, bin),
            Check::Above(bin) => present & above(simd, digits, bin),
            Check::Is(bin) => present & !unequal(simd, digits, bin),
            Check::IsNot(bin) => present & unequal(simd, digits, bin),
            Check::Missing => !present,
            Check::Present => present,
            Check::AnyOf(set) => {
                let mut failing = present;
                for bin in set.iter() {
                    failing &= unequal(simd, digits, bin);
                }
                present & !failing
            }
        };
        rows.0 = (rows.load(simd) & passing).to_array();
    }
}

/// The rows whose binary `digits`, from the lowest, spell a number above `bin`.
#[inline(always)]
fn above<S: Simd>(simd: S, digits: &[Block<u32>], bin: u8) -> u32x16<S> {
    let mut above = u32x16::splat(simd, 0);
    for (digit, theirs) in digits.iter().zip(&DIGITS[usize::from(bin)]) {
        let (own, is_low) = (digit.load(simd), u32x16::splat(simd, !theirs));
        above = (own & is_low) | (above & (own | is_low));
    }
    above
}

#[inline(always)]
fn unequal<S: Simd>(simd: S, digits: &[Block<u32>], bin: u8) -> u32x16<S> {
    let mut unequal = u32x16::splat(simd, 0);
    for (digit, &theirs) in digits.iter().zip(&DIGITS[usize::from(bin)]) {
        unequal |= digit.load(simd) ^ theirs;
    }
    unequal
}

/// Each byte's binary digits, as words of all ones or all zeros.
static DIGITS: [[u32; 8]; 256] = {
    let (mut digits, mut index) = ([[0; 8]; 256], 0);
    while index < 256 * 8 {
        digits[index / 8][index % 8] = ((index / 8) as u32 >> (index % 8) & 1).wrapping_neg();
        index += 1;
    }
    digits
};

/// For each block, the rows that have a value, and then the rows with each of `digits` bits set.
#[simd]
fn slice_into_planes<S: Simd>(simd: S, bins: &[u8], digits: usize) -> Vec<Block<u32>> {
    let mut planes = vec![Block::default(); bins.len() / BLOCK * (digits + 1)];
    for (planes, bins) in planes.chunks_exact_mut(digits + 1).zip(bins.as_chunks::<BLOCK>().0) {
        for (pair, bins) in bins.as_chunks::<64>().0.iter().enumerate() {
            let bins = u8x64::load_array_ref(simd, bins);
            for (index, plane) in planes.iter_mut().enumerate() {
                let rows = match index.checked_sub(1) {
                    None => bins.simd_ne(MISSING_BIN).to_bitmask(),
                    Some(digit) => (bins & (1 << digit)).simd_ne(0).to_bitmask(),
                };
                (plane.0[2 * pair], plane.0[2 * pair + 1]) = (rows as u32, (rows >> WORD) as u32);
            }
        }
    }
    planes
}

fn bin_numbers(feature: usize, numbers: &[f64], cuts: Vec<f64>, layout: &Layout) -> Binned {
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
    Binned::new(feature, Scale::Cuts(cuts), bins)
}

fn bin_categories(
    feature: usize,
    codes: &[u32],
    count: usize,
    named: Vec<u32>,
    layout: &Layout,
) -> Binned {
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
    Binned::new(feature, Scale::Codes(named), bins)
}

#[cfg(test)]
mod tests {
    use eclose_core::simd::levels;
    use proptest::prelude::*;
    use rand::RngExt;

    use super::*;
    use crate::learn::testing::{config, members, tables};

    proptest! {
        #![proptest_config(config())]

        #[test]
        fn a_check_passes_the_rows_that_its_condition_does((data, mut rng) in tables()) {
            let layout = Layout::new(&data, data.weights());
            let features = bin_features(&data, &layout, MAX_SPLITS);
            for (index, feature) in features.iter().enumerate().filter(|(_, feature)| feature.splits() > 0) {
                let mut any_bin = || rng.random_range(0..feature.splits()) as u8;
                let mut set = BinSet::default();
                (0..3).for_each(|_| set.insert(any_bin()));
                let checks = match feature.scale {
                    Scale::Cuts(_) => [Check::AtMost(any_bin()), Check::Above(any_bin()), Check::Above(0)],
                    Scale::Codes(_) => [Check::Is(any_bin()), Check::IsNot(any_bin()), Check::AnyOf(set)],
                };
                for check in checks.into_iter().chain([Check::Missing, Check::Present]) {
                    let test = feature.condition(check).test;
                    let expected: Vec<usize> = (0..data.rows()).filter(|&row| data.values()[index].passes(row, &test)).collect();
                    for level in levels() {
                        let mut rows = layout.all.clone();
                        dispatch!(level, simd => restrict(simd, &feature.planes, &check, &mut rows));
                        prop_assert_eq!(&members(&layout, &rows), &expected, "{:?}", check);
                    }
                }
            }
        }
    }
}
