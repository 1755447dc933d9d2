//! The linkage tree: bits clustered by how much they tell about each other in a population.

use std::cmp::Reverse;

use eclose_core::Rng;
use eclose_core::simd::level;
use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;
use rand::seq::SliceRandom;

use super::columns::Columns;
use crate::flips::as_groups;

/// The most leaves that are clustered together, which bounds the distances at 16 MB.
const MAX_LEAVES: usize = 2_048;

/// The distance under which bits are reported as a group. Independent bits are 1 apart.
const GROUP_DISTANCE: f32 = 0.5;

#[derive(Default)]
pub(super) struct Tree {
    /// All bits, in an order in which every cluster's are side by side.
    order: Vec<u32>,
    /// From the smallest to the largest, without the one of all bits.
    clusters: Vec<Cluster>,
}

struct Cluster {
    start: usize,
    len: usize,
    /// The distance between its two parts; infinite if its bits never vary.
    distance: f32,
}

impl Tree {
    pub(super) fn new(columns: &Columns, rng: &mut Rng) -> Self {
        // Bits that are always equal or always opposite make one leaf.
        let height = columns.height;
        let mut patterns = Vec::with_capacity(columns.bits * height);
        for column in (0..columns.bits).map(|bit| columns.column(bit)) {
            let first = (column[0] & 1).wrapping_neg();
            patterns.extend(column.iter().map(|word| word ^ first));
            *patterns.last_mut().expect("a level is never empty") &= columns.last_word_mask();
        }
        let pattern = |bit: u32| &patterns[bit as usize * height..][..height];
        let mut bits: Vec<u32> = (0..columns.bits as u32).collect();
        bits.sort_by_key(|&bit| pattern(bit));
        let mut leaves: Vec<&[u32]> = bits.chunk_by(|&a, &b| pattern(a) == pattern(b)).collect();

        let mut tree = Self::default();
        // Leaves that are near in this order agree on the first points, so parts keep most links.
        let part = leaves.len().div_ceil(leaves.len().div_ceil(MAX_LEAVES));
        for leaves in leaves.chunks_mut(part) {
            leaves.shuffle(rng);
            let patterns: Vec<&[u64]> = leaves.iter().map(|leaf| pattern(leaf[0])).collect();
            let distances = dispatch!(level(), simd => distances(simd, &patterns, columns.points));
            let merges = dispatch!(level(), simd => merge_all(simd, distances, leaves));
            tree.add(leaves, &patterns, &merges);
        }
        tree.clusters.retain(|cluster| cluster.len < columns.bits);
        tree.clusters.shuffle(rng);
        tree.clusters.sort_by_key(|cluster| cluster.len);
        tree
    }

    fn add(&mut self, leaves: &[&[u32]], patterns: &[&[u64]], merges: &[Merge]) {
        let mut lens: Vec<usize> = leaves.iter().map(|leaf| leaf.len()).collect();
        merges.iter().for_each(|merge| lens[merge.into] += lens[merge.from]);
        let mut starts = vec![self.order.len(); leaves.len()];
        for &Merge { into, from, distance } in merges.iter().rev() {
            self.clusters.push(Cluster { start: starts[into], len: lens[into], distance });
            lens[into] -= lens[from];
            starts[from] = starts[into] + lens[into];
        }
        self.order.resize(self.order.len() + lens.iter().sum::<usize>(), 0);
        for ((leaf, pattern), start) in leaves.iter().zip(patterns).zip(starts) {
            self.order[start..][..leaf.len()].copy_from_slice(leaf);
            let distance = if pattern.iter().all(|&word| word == 0) { f32::INFINITY } else { 0.0 };
            self.clusters.push(Cluster { start, len: leaf.len(), distance });
        }
    }

    pub(super) fn clusters(&self) -> impl Iterator<Item = &[u32]> {
        self.clusters.iter().map(|cluster| &self.order[cluster.start..][..cluster.len])
    }

    /// The largest clusters of bits that depend strongly on each other.
    pub(super) fn groups(&self) -> Vec<Vec<usize>> {
        let is_group = |cluster: &&Cluster| cluster.len > 1 && cluster.distance < GROUP_DISTANCE;
        let mut close: Vec<&Cluster> = self.clusters.iter().filter(is_group).collect();
        close.sort_by_key(|cluster| (cluster.start, Reverse(cluster.len)));
        close.dedup_by(|inner, outer| inner.start < outer.start + outer.len);
        let bits = close.iter().map(|cluster| &self.order[cluster.start..][..cluster.len]);
        as_groups(bits)
    }
}

/// 2 - (H(a) + H(b)) / H(a, b) for every pair of distinct patterns, and infinity on the diagonal.
#[simd]
fn distances<S: Simd>(_: S, patterns: &[&[u64]], points: usize) -> Vec<f32> {
    let share = |count: usize| count as f32 / points as f32;
    let entropy: Vec<f32> =
        (0..=points).map(|count| -share(count) * libm::logf(share(count.max(1)))).collect();
    let count = patterns.len();
    let mut ones: Vec<(usize, f32)> = Vec::with_capacity(count);
    let mut matrix = vec![f32::INFINITY; count * count];
    for (a, first) in patterns.iter().enumerate() {
        let own = first.iter().map(|word| word.count_ones() as usize).sum::<usize>();
        let own_entropy = entropy[own] + entropy[points - own];
        for (b, (second, &(other, other_entropy))) in patterns.iter().zip(&ones).enumerate() {
            let both: usize =
                first.iter().zip(*second).map(|(x, y)| (x & y).count_ones() as usize).sum();
            let joint = entropy[both]
                + entropy[own - both]
                + entropy[other - both]
                + entropy[points + both - own - other];
            let distance = 2.0 - (own_entropy + other_entropy) / joint;
            // Rounding must not put a distance below 0, because they are compared by their bits.
            (matrix[a * count + b], matrix[b * count + a]) = (distance.abs(), distance.abs());
        }
        ones.push((own, own_entropy));
    }
    matrix
}

/// The cluster that began as leaf `from` joins the one that began as leaf `into`.
struct Merge {
    into: usize,
    from: usize,
    distance: f32,
}

/// Average linkage, by following a chain of nearest neighbours until two are each other's.
#[simd]
fn merge_all<S: Simd>(_: S, mut matrix: Vec<f32>, leaves: &[&[u32]]) -> Vec<Merge> {
    let count = leaves.len();
    let mut sizes: Vec<f32> = leaves.iter().map(|leaf| leaf.len() as f32).collect();
    let mut active: Vec<usize> = (0..count).collect();
    // All ones for a cluster that has joined another, which puts it beyond any distance.
    let mut gone = vec![0_u32; count];
    let (mut merges, mut chain) = (Vec::with_capacity(count), Vec::new());
    while active.len() > 1 {
        let last = chain.pop().unwrap_or(active[0]);
        let row = &matrix[last * count..][..count];
        let keys = || row.iter().zip(&gone).map(|(distance, gone)| distance.to_bits() | gone);
        let least = keys().fold(u32::MAX, u32::min);
        let Some(into) = chain.pop_if(|previous| row[*previous].to_bits() == least) else {
            chain.extend([last, keys().position(|key| key == least).expect("it was found there")]);
            continue;
        };
        merges.push(Merge { into, from: last, distance: f32::from_bits(least) });
        gone[last] = u32::MAX;
        active.retain(|&other| other != last);
        let weight = sizes[last] / (sizes[into] + sizes[last]);
        sizes[into] += sizes[last];
        for &other in active.iter().filter(|&&other| other != into) {
            let (kept, joined) = (matrix[into * count + other], matrix[last * count + other]);
            // Rounding must not bring it nearer than both parts, or the chain could loop.
            let mean = (kept + weight * (joined - kept)).max(kept.min(joined));
            (matrix[into * count + other], matrix[other * count + into]) = (mean, mean);
        }
    }
    merges
}
