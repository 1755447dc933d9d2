//! The order in which learners keep the rows.
//!
//! The rows of one word share their class and their weight, so a popcount and a multiplication
//! weigh a word, and weights cost nothing. Unused places pad each group to whole words.

use std::collections::BTreeMap;

use eclose_core::simd::level;
use fearless_simd::{dispatch, f32x16, prelude::*, u32x16};
use fearless_simd_macros::simd;

use crate::TrainingSet;
use crate::rows::{BLOCK, Block, LANES, Rows, WORD, counts};

/// Weights are grouped by their exponent and this many more bits, and a group takes its mean. So
/// counts up to 16 are exact, and no weight moves by more than an eighth.
const WEIGHT_BITS: u32 = 3;
/// Weights under this share of their class's heaviest form one group.
const NEGLIGIBLE: f64 = 1e-6;
/// However uneven the weights, a table is worth this many rows for each class.
const LEAST_EVIDENCE: f64 = 20.0;

pub(super) struct Layout {
    /// The training row at each place. Padding repeats row 0, and is not in `all`.
    pub(super) sources: Vec<u32>,
    pub(super) all: Rows,
    /// The class of each word's rows.
    pub(super) classes: Vec<Block<u32>>,
    /// The weight of each of a word's rows.
    pub(super) weights: Vec<Block<f32>>,
    pub(super) class_count: usize,
}

/// Rows of one class and nearly one weight.
#[derive(Default)]
struct Group {
    rows: Vec<u32>,
    weight: f64,
}

impl Layout {
    pub(super) fn new(data: &TrainingSet) -> Self {
        let groups = groups(data);
        let words =
            groups.iter().flat_map(BTreeMap::values).map(|group| group.rows.len().div_ceil(WORD));
        let mut layout = Self::empty(words.sum(), data.class_count());
        let evidence = 1.0 / design_effect(data);
        let mut word = 0;
        for (class, groups) in groups.iter().enumerate() {
            for Group { rows, weight } in groups.values() {
                for sources in rows.chunks(WORD) {
                    layout.set(
                        word,
                        sources,
                        class as u32,
                        (evidence * weight / rows.len() as f64) as f32,
                    );
                    word += 1;
                }
            }
        }
        layout
    }

    /// The layout of every `stride`th word.
    pub(super) fn sample(&self, stride: usize) -> Self {
        let words = (0..self.blocks() * LANES).step_by(stride);
        let mut sample = Self::empty(words.len(), self.class_count);
        for (to, from) in words.enumerate() {
            let sources = &self.sources[from * WORD..][..self.all.word(from).count_ones() as usize];
            sample.set(to, sources, self.class(from), self.weight(from));
        }
        sample
    }

    fn empty(words: usize, class_count: usize) -> Self {
        let blocks = words.div_ceil(LANES);
        Self {
            sources: vec![0; blocks * BLOCK],
            all: Rows::none(blocks),
            classes: vec![Block::default(); blocks],
            weights: vec![Block::default(); blocks],
            class_count,
        }
    }

    fn set(&mut self, word: usize, sources: &[u32], class: u32, weight: f32) {
        self.sources[word * WORD..][..sources.len()].copy_from_slice(sources);
        *self.all.word_mut(word) = ((1u64 << sources.len()) - 1) as u32;
        self.classes[word / LANES].0[word % LANES] = class;
        self.weights[word / LANES].0[word % LANES] = weight;
    }

    pub(super) fn blocks(&self) -> usize {
        self.classes.len()
    }

    #[inline]
    pub(super) fn class(&self, word: usize) -> u32 {
        self.classes[word / LANES].0[word % LANES]
    }

    #[inline]
    pub(super) fn weight(&self, word: usize) -> f32 {
        self.weights[word / LANES].0[word % LANES]
    }

    /// Drops the rows of other classes.
    pub(super) fn keep_class(&self, class: u32, rows: &mut Rows) {
        dispatch!(level(), simd => keep_class(simd, self, class, rows));
    }

    /// A word of `rows`. If `share` is uniform from 0 to 1, a word's chance is its rows' weight.
    pub(super) fn word_at(&self, rows: &Rows, share: f32) -> Option<usize> {
        dispatch!(level(), simd => word_at(simd, self, rows, share))
    }

    /// The weight that `rows` have in each class.
    pub(super) fn class_weights(&self, rows: &Rows) -> Vec<f64> {
        let mut weights = vec![0.0; self.class_count];
        for (word, bits) in rows.words().enumerate() {
            weights[self.class(word) as usize] +=
                f64::from(bits.count_ones()) * f64::from(self.weight(word));
        }
        weights
    }
}

#[simd]
fn keep_class<S: Simd>(simd: S, layout: &Layout, class: u32, rows: &mut Rows) {
    for (rows, classes) in rows.0.iter_mut().zip(&layout.classes) {
        rows.0 = classes
            .load(simd)
            .simd_eq(class)
            .select(rows.load(simd), u32x16::splat(simd, 0))
            .to_array();
    }
}

#[simd]
fn word_at<S: Simd>(simd: S, layout: &Layout, rows: &Rows, share: f32) -> Option<usize> {
    let mut lanes = f32x16::splat(simd, 0.0);
    for (rows, weights) in rows.0.iter().zip(&layout.weights) {
        lanes += counts(rows.load(simd)) * weights.load(simd);
    }
    // First the lane, and then the block.
    let mut left = share * lanes.reduce_sum();
    let mut spend = |weight: f32| {
        let is_reached = weight > left;
        left -= if is_reached { 0.0 } else { weight };
        is_reached
    };
    let lane = lanes.to_array().into_iter().position(&mut spend)?;
    let mut words = (lane..rows.0.len() * LANES).step_by(LANES);
    words.find(|&word| spend(rows.word(word).count_ones() as f32 * layout.weight(word)))
}

/// The first class with the most weight.
pub(super) fn commonest(weights: &[f64]) -> u32 {
    (0..weights.len())
        .fold(0, |best, class| if weights[class] > weights[best] { class } else { best }) as u32
}

/// How much uneven weights overstate the evidence, after Kish. A rare row that balancing made
/// heavy is still one row, and must not pay for a rule of its own. Counts of rows overstate nothing.
fn design_effect(data: &TrainingSet) -> f64 {
    let Some(weights) = data.weights() else { return 1.0 };
    let are_counts = (0..data.rows()).all(|row| data.row_weight(row).fract() == 0.0);
    let count = |row: usize| if are_counts { data.row_weight(row) } else { 1.0 };
    let total: f64 = weights.iter().sum();
    let squares: f64 =
        weights.iter().enumerate().map(|(row, weight)| weight * weight / count(row)).sum();
    (squares / total).min(total / (LEAST_EVIDENCE * data.class_count() as f64)).max(1.0)
}

/// Each class's groups, from the lightest.
fn groups(data: &TrainingSet) -> Vec<BTreeMap<u64, Group>> {
    let weight = |row: usize| data.weights().map_or(1.0, |weights| weights[row]);
    let mut heaviest = vec![0f64; data.class_count()];
    for (row, &class) in data.classes().iter().enumerate() {
        heaviest[class as usize] = heaviest[class as usize].max(weight(row));
    }
    let mut groups: Vec<BTreeMap<u64, Group>> = heaviest.iter().map(|_| BTreeMap::new()).collect();
    for (row, &class) in data.classes().iter().enumerate() {
        let size = weight(row).max(NEGLIGIBLE * heaviest[class as usize]);
        let key = size.to_bits() >> (f64::MANTISSA_DIGITS - 1 - WEIGHT_BITS);
        let group = groups[class as usize].entry(key).or_default();
        group.rows.push(row as u32);
        group.weight += weight(row);
    }
    groups
}
