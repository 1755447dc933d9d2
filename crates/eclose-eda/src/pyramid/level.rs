//! One population of the pyramid, and optimal mixing with it.

use eclose_core::{Bits, Individual, Rng, Stop};
use rand::RngExt;

use super::tree::Tree;
use crate::ascent::Costs;
use crate::flips::{flip_all, ones};

/// A tree is rebuilt once its population has grown by one part in this many.
const REBUILD_GROWTH: usize = 32;

/// The fewest points from which groups are reported. Among fewer, bits agree by chance.
const TRUSTED_SIZE: usize = 16;

/// A population, stored by bit: each column has one bit for each point.
pub(super) struct Columns {
    pub(super) bits: usize,
    pub(super) points: usize,
    /// The words in a column.
    pub(super) height: usize,
    words: Vec<u64>,
}

impl Columns {
    pub(super) fn column(&self, bit: usize) -> &[u64] {
        &self.words[bit * self.height..][..self.height]
    }

    /// The points that a column's last word holds.
    pub(super) fn last_word_mask(&self) -> u64 {
        u64::MAX >> (self.height * 64 - self.points)
    }

    fn add(&mut self, genes: &[u64]) {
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

pub(super) struct Level {
    columns: Columns,
    tree: Tree,
    /// The points from which the tree was built.
    tree_points: usize,
    donors: Vec<u64>,
    flipped: Vec<u32>,
}

impl Level {
    pub(super) fn new(bits: usize) -> Self {
        Self {
            columns: Columns { bits, points: 0, height: 0, words: Vec::new() },
            tree: Tree::default(),
            tree_points: 0,
            donors: Vec::new(),
            flipped: Vec::new(),
        }
    }

    pub(super) fn add(&mut self, genes: &[u64]) {
        self.columns.add(genes);
    }

    /// For each cluster, smallest first, copies its bits from a random member that differs there,
    /// and keeps them unless the point gets worse.
    pub(super) fn mix(
        &mut self,
        point: &mut Individual<u64>,
        source: &mut impl Costs,
        rng: &mut Rng,
    ) -> Result<(), Stop> {
        let Self { columns, tree, tree_points, donors, flipped } = self;
        if columns.points > *tree_points + *tree_points / REBUILD_GROWTH {
            *tree = Tree::new(columns, rng);
            *tree_points = columns.points;
        }
        for cluster in tree.clusters() {
            let Some(donor) = differing_member(columns, cluster, &point.genes, donors, rng) else {
                continue;
            };
            let differs = |&bit: &u32| {
                Bits::get(columns.column(bit as usize), donor)
                    != Bits::get(&point.genes, bit as usize)
            };
            flipped.clear();
            flipped.extend(cluster.iter().copied().filter(differs));
            flip_all(&mut point.genes, flipped);
            let cost = source.cost(&point.genes)?;
            if cost <= point.cost {
                point.cost = cost;
            } else {
                flip_all(&mut point.genes, flipped);
            }
        }
        Ok(())
    }

    pub(super) fn groups(&self) -> Vec<Vec<usize>> {
        if self.tree_points < TRUSTED_SIZE { Vec::new() } else { self.tree.groups() }
    }
}

/// A random member that differs from `genes` somewhere in `cluster`.
fn differing_member(
    columns: &Columns,
    cluster: &[u32],
    genes: &[u64],
    donors: &mut Vec<u64>,
    rng: &mut Rng,
) -> Option<usize> {
    donors.clear();
    donors.resize(columns.height, 0);
    for &bit in cluster {
        let own = u64::from(Bits::get(genes, bit as usize)).wrapping_neg();
        for (donors, word) in donors.iter_mut().zip(columns.column(bit as usize)) {
            *donors |= word ^ own;
        }
    }
    donors[columns.height - 1] &= columns.last_word_mask();
    let count: u32 = donors.iter().map(|word| word.count_ones()).sum();
    let mut skip = (count > 0).then(|| rng.random_range(0..count))?;
    for (index, &word) in donors.iter().enumerate() {
        match skip.checked_sub(word.count_ones()) {
            Some(rest) => skip = rest,
            None => return ones(&[word]).nth(skip as usize).map(|i| index * 64 + i as usize),
        }
    }
    None
}
