//! What the intervals and the tests have in common.

/// The level below which a p-value is significant.
pub const ALPHA: f64 = 0.05;

/// The values in rising order.
pub fn sorted(values: &[f64]) -> Vec<f64> {
    into_sorted(values.to_vec())
}

pub(crate) fn into_sorted(mut values: Vec<f64>) -> Vec<f64> {
    values.sort_unstable_by(f64::total_cmp);
    values
}

/// Each value's rank from 1, shared among equal values, and the sum of t³ − t over groups of t ties.
pub(super) fn ranks(values: &[f64]) -> (Vec<f64>, f64) {
    let mut order: Vec<(f64, usize)> = values.iter().copied().zip(0..).collect();
    order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let (mut ranks, mut ties, mut below) = (vec![0.0; values.len()], 0.0, 0.0);
    for equal in order.chunk_by(|a, b| a.0 == b.0) {
        let count = equal.len() as f64;
        equal.iter().for_each(|&(_, index)| ranks[index] = below + (count + 1.0) / 2.0);
        ties += count * count * count - count;
        below += count;
    }
    (ranks, ties)
}

/// The chance that a standard normal value is below `z`.
pub(super) fn normal_below(z: f64) -> f64 {
    libm::erfc(-z / std::f64::consts::SQRT_2) / 2.0
}
