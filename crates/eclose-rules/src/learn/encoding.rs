//! How the paper's miner reads a real vector as a rule, and counts the rows that it covers.
//!
//! A categorical feature has one coordinate and a numeric one has two, for the ends of an interval.
//! Every coordinate runs from 0 to 1. The upper part of that range means "indifferent", and the
//! lower part is shared equally among the categories, or among the cuts from the tightest on.

use eclose_core::simd::level;
use fearless_simd::{dispatch, f32x16, prelude::*};
use fearless_simd_macros::simd;

use super::bins::{Binned, Check, Scale, bin_features};
use super::layout::Layout;
use super::scale::MAX_SPLITS;
use crate::rows::{Block, Rows, counts};
use crate::{Condition, TrainingSet};

/// A large table gets fewer cuts, so that the tests' rows take about this many bits.
const TEST_BITS: usize = 1 << 31;
const MIN_CUTS: usize = 15;
/// The tests that a random rule has by default.
const RANDOM_TESTS: f64 = 2.0;

struct Coordinate {
    /// The tests for each unit of the coordinate.
    density: f64,
    first_test: u32,
    tests: u32,
}

pub(super) struct Encoding {
    features: Vec<Binned>,
    coordinates: Vec<Coordinate>,
    tests: Vec<(usize, Check)>,
    /// The rows that pass each test, end to end.
    passing: Vec<Block<u32>>,
}

/// The rows that are left, and what each weighs as a positive and as a negative.
pub(super) struct Target(Vec<(Block<u32>, Block<f32>, Block<f32>)>);

impl Target {
    pub(super) fn new(layout: &Layout, rows: &Rows, class: u32) -> Self {
        let block = |block: usize| {
            let weights = |positive: bool| {
                let is_counted = |lane: usize| (layout.classes[block].0[lane] == class) == positive;
                Block(std::array::from_fn(|lane| {
                    if is_counted(lane) { layout.weights[block].0[lane] } else { 0.0 }
                }))
            };
            (rows.0[block], weights(true), weights(false))
        };
        Self((0..layout.blocks()).map(block).collect())
    }
}

impl Encoding {
    /// `indifference` is the share of a coordinate's range that stands for no test.
    pub(super) fn new(data: &TrainingSet, layout: &Layout, indifference: Option<f64>) -> Self {
        let cuts = TEST_BITS / (2 * layout.sources.len() * data.values().len());
        let features = bin_features(data, layout, cuts.clamp(MIN_CUTS, MAX_SPLITS));
        let mut choices: Vec<Vec<(usize, Check)>> = Vec::new();
        for (index, feature) in
            features.iter().enumerate().filter(|(_, feature)| feature.splits() > 0)
        {
            let tests = |check: fn(u8) -> Check| {
                (0..feature.splits() as u8).map(move |bin| (index, check(bin)))
            };
            match feature.scale {
                Scale::Codes(_) => choices.push(tests(Check::Is).collect()),
                Scale::Cuts(_) => choices
                    .extend([tests(Check::Above).rev().collect(), tests(Check::AtMost).collect()]),
            }
        }
        let tested = indifference
            .map_or((RANDOM_TESTS / choices.len() as f64).min(0.5), |share| 1.0 - share);
        let mut encoding =
            Self { features, coordinates: Vec::new(), tests: Vec::new(), passing: Vec::new() };
        for tests in choices {
            encoding.coordinates.push(Coordinate {
                density: tests.len() as f64 / tested,
                first_test: encoding.tests.len() as u32,
                tests: tests.len() as u32,
            });
            encoding.tests.extend(tests);
        }
        for test in 0..encoding.tests.len() as u32 {
            let cover = encoding.cover(&[test], &layout.all);
            encoding.passing.extend(cover.0);
        }
        encoding
    }

    pub(super) fn dimension(&self) -> usize {
        self.coordinates.len()
    }

    /// The tests that `point` stands for, in `room`, which has a place for each coordinate.
    #[inline(always)]
    pub(super) fn decode<'r>(&self, point: &[f64], room: &'r mut [u32]) -> &'r [u32] {
        let mut count = 0;
        // Without a branch, since no predictor could guess which coordinates are indifferent.
        for (coordinate, &position) in self.coordinates.iter().zip(point) {
            // Truncating to `i32` needs checks that cost more than all the rest. Adding 2^52 leaves
            // the nearest whole number in the low bits.
            let nearest =
                (position * coordinate.density + 0.5 + (1u64 << 52) as f64).to_bits() as u32;
            let choice = nearest.saturating_sub(1);
            room[count] = coordinate.first_test.wrapping_add(choice);
            count += usize::from(choice < coordinate.tests);
        }
        &room[..count]
    }

    /// The weight of the positives and of the negatives that pass all of `tests`.
    #[inline]
    pub(super) fn count(&self, tests: &[u32], target: &Target) -> (f64, f64) {
        dispatch!(level(), simd => count(simd, &self.passing, tests, target))
    }

    /// Those of `rows` that pass all of `tests`.
    pub(super) fn cover(&self, tests: &[u32], rows: &Rows) -> Rows {
        let mut cover = rows.clone();
        for &test in tests {
            let (feature, check) = self.tests[test as usize];
            self.features[feature].restrict(check, &mut cover);
        }
        cover
    }

    pub(super) fn condition(&self, test: u32) -> Condition {
        let (feature, check) = self.tests[test as usize];
        self.features[feature].condition(check)
    }
}

#[simd]
fn count<S: Simd>(simd: S, passing: &[Block<u32>], tests: &[u32], target: &Target) -> (f64, f64) {
    let blocks = target.0.len();
    let (mut positives, mut negatives) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 0.0));
    for (block, (rows, positive, negative)) in target.0.iter().enumerate() {
        let mut cover = rows.load(simd);
        for &test in tests {
            cover &= passing[test as usize * blocks + block].load(simd);
        }
        positives += counts(cover) * positive.load(simd);
        negatives += counts(cover) * negative.load(simd);
    }
    (positives.reduce_sum().into(), negatives.reduce_sum().into())
}

#[cfg(test)]
mod tests {
    use eclose_core::simd::levels;
    use proptest::prelude::*;
    use rand::RngExt;

    use super::*;
    use crate::learn::testing::{config, members, random_rows, tables};

    proptest! {
        #![proptest_config(config())]

        #[test]
        fn a_count_is_the_weight_of_the_rows_that_pass((data, mut rng) in tables()) {
            let layout = Layout::new(&data, data.weights());
            let (encoding, left) = (Encoding::new(&data, &layout, None), random_rows(&layout, &mut rng));
            let target = Target::new(&layout, &left, 1);
            let point: Vec<f64> = (0..encoding.dimension()).map(|_| rng.random()).collect();
            let tests = encoding.decode(&point, &mut vec![0; point.len()]).to_vec();
            let mut expected = [0.0; 2];
            for row in members(&layout, &left) {
                let mut conditions = tests.iter().map(|&test| encoding.condition(test));
                if conditions.all(|condition| data.values()[condition.feature].passes(row, &condition.test)) {
                    expected[usize::from(data.classes()[row] != 1)] += data.row_weight(row);
                }
            }
            for level in levels() {
                let counted = dispatch!(level, simd => count(simd, &encoding.passing, &tests, &target));
                prop_assert_eq!(counted, expected.into());
            }
        }
    }
}
