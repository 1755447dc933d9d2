//! The random parts of an instance. The generator and its seeds are those of the 2009 benchmark,
//! so that an instance here is the one of that number in COCO and IOHexperimenter.

use std::f64::consts::TAU;

/// Park and Miller's generator behind Bays and Durham's shuffle, on (0, 1).
pub(super) fn uniform(count: usize, seed: u64) -> Vec<f64> {
    const MODULUS: u64 = 2_147_483_647;
    let mut state = seed.max(1);
    let mut next = || {
        state = state * 16_807 % MODULUS;
        state
    };
    let mut table = [0; 40];
    table.iter_mut().rev().for_each(|slot| *slot = next());
    let mut drawn = table[0];
    let mut draw = || {
        drawn = std::mem::replace(&mut table[(drawn / 67_108_865) as usize], next());
        drawn as f64 / MODULUS as f64
    };
    (0..count).map(|_| draw()).collect()
}

/// Standard normal numbers, by Box and Muller's transform.
pub(super) fn normal(count: usize, seed: u64) -> Vec<f64> {
    let numbers = uniform(2 * count, seed);
    let pairs = numbers.iter().zip(&numbers[count..]);
    pairs.map(|(&a, &b)| (-2.0 * libm::log(a)).sqrt() * libm::cos(TAU * b)).collect()
}

/// The numbers below `count` in a random order.
pub(super) fn permutation(count: usize, seed: u64) -> Vec<usize> {
    let keys = uniform(count, seed);
    let mut order: Vec<usize> = (0..count).collect();
    order.sort_by(|&a, &b| keys[a].total_cmp(&keys[b]));
    order
}

/// A point of [-4, 4] in each coordinate, on a grid that avoids zero.
pub(super) fn location(dimension: usize, seed: u64) -> Vec<f64> {
    let on_grid = |unit: f64| 8.0 * (1e4 * unit).floor() / 1e4 - 4.0;
    let points = uniform(dimension, seed).into_iter().map(on_grid);
    points.map(|x| if x == 0.0 { -1e-5 } else { x }).collect()
}

/// The lowest value: a Cauchy number, rounded to hundredths.
pub(super) fn lowest_value(seed: u64) -> f64 {
    let hundredths = 1e4 * normal(1, seed)[0] / normal(1, seed + 1)[0];
    ((hundredths + 0.5).floor() / 100.0).clamp(-1000.0, 1000.0)
}

/// An orthogonal matrix, column by column.
#[derive(Default)]
pub(super) struct Rotation(Vec<f64>);

impl Rotation {
    /// Gram and Schmidt's process on normal numbers.
    pub(super) fn new(dimension: usize, seed: u64) -> Self {
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        let mut cells = normal(dimension * dimension, seed);
        for finished in 0..dimension {
            let (earlier, rest) = cells.split_at_mut(finished * dimension);
            let column = &mut rest[..dimension];
            for other in earlier.chunks_exact(dimension) {
                let shared = dot(column, other);
                column.iter_mut().zip(other).for_each(|(x, other)| *x -= shared * other);
            }
            let length = dot(column, column).sqrt();
            column.iter_mut().for_each(|x| *x /= length);
        }
        Self(cells)
    }

    /// Rotates `point`, by way of `spare`.
    pub(super) fn apply(&self, point: &mut [f64], spare: &mut [f64]) {
        spare.fill(0.0);
        for (column, x) in self.0.chunks_exact(point.len()).zip(&*point) {
            spare.iter_mut().zip(column).for_each(|(sum, cell)| *sum += cell * x);
        }
        point.copy_from_slice(spare);
    }
}
