//! Tests of whether two algorithms differ.

use std::borrow::Cow;

use statrs::distribution::{ContinuousCDF, StudentsT};

use super::basics::{normal_below, ranks, sorted};
use super::intervals::{mean, variance_over_folds};

/// The result of [`rank_sum`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct RankSum {
    /// The chance of so large a difference between samples of one distribution.
    pub p_value: f64,
    /// Vargha and Delaney's A: the chance that a value of the first sample is above one of the
    /// second, with a tie counted as half.
    pub effect: f64,
}

/// The Mann–Whitney test of two independent samples. It is exact without ties if one sample has at
/// most 8 values, and otherwise normal, corrected for ties and continuity.
pub fn rank_sum(first: &[f64], second: &[f64]) -> RankSum {
    let (wins, ties) = wins_and_ties(&in_order(first), &in_order(second));
    let (m, n) = (first.len() as f64, second.len() as f64);
    let fewer = wins.min(m * n - wins);
    let tail = if ties == 0.0 && m.min(n) <= 8.0 {
        exact_rank_sum_tail(m.min(n) as usize, m.max(n) as usize, fewer as usize)
    } else {
        let variance = m * n / 12.0 * (m + n + 1.0 - ties / ((m + n) * (m + n - 1.0)));
        normal_below((fewer + 0.5 - m * n / 2.0) / variance.max(0.0).sqrt())
    };
    RankSum { p_value: (2.0 * tail).min(1.0), effect: wins / (m * n) }
}

/// A report's samples are large and already sorted, so they are not copied.
fn in_order(values: &[f64]) -> Cow<'_, [f64]> {
    if values.is_sorted() { values.into() } else { sorted(values).into() }
}

/// The pairs in which the first value is the higher, with a tie as half, and the sum of t³ − t over
/// groups of t ties.
fn wins_and_ties(mut first: &[f64], mut second: &[f64]) -> (f64, f64) {
    let (mut wins, mut ties, mut below) = (0.0, 0.0, 0.0);
    while let Some(lowest) =
        first.first().into_iter().chain(second.first()).copied().min_by(f64::total_cmp)
    {
        let take = |values: &mut &[f64]| {
            let is_equal = |value: &&f64| **value == lowest || value.total_cmp(&lowest).is_eq();
            let count = values.iter().take_while(is_equal).count();
            *values = &values[count..];
            count as f64
        };
        let (a, b) = (take(&mut first), take(&mut second));
        wins += a * (below + b / 2.0);
        ties += (a + b) * (a + b) * (a + b) - (a + b);
        below += b;
    }
    (wins, ties)
}

/// The chance of at most `wins`, from the product of (1 − q^(large + i)) / (1 − q^i).
fn exact_rank_sum_tail(small: usize, large: usize, wins: usize) -> f64 {
    let mut ways = vec![0.0; wins + 1];
    ways[0] = 1.0;
    let mut orders = 1.0;
    for i in 1..=small {
        (large + i..=wins).rev().for_each(|power| ways[power] -= ways[power - large - i]);
        (i..=wins).for_each(|power| ways[power] += ways[power - i]);
        orders *= (large + i) as f64 / i as f64;
    }
    ways.iter().sum::<f64>() / orders
}

/// The p-value of Wilcoxon's test of paired values, without the pairs that are equal. It is exact
/// for up to 50 pairs, or 13 with ties, and otherwise normal, corrected for ties.
pub fn signed_rank(first: &[f64], second: &[f64]) -> f64 {
    let unequal = first.iter().zip(second).filter(|(a, b)| a != b);
    let (above, sizes): (Vec<bool>, Vec<f64>) =
        unequal.map(|(a, b)| (a > b, (a - b).abs())).unzip();
    let (ranks, ties) = ranks(&sizes);
    let n = sizes.len() as f64;
    let total = n * (n + 1.0) / 2.0;
    let positive: f64 = ranks.iter().zip(above).filter(|pair| pair.1).map(|pair| pair.0).sum();
    let smaller = positive.min(total - positive);
    let tied = ties > 0.0 || sizes.len() < first.len();
    let tail = if first.len() <= if tied { 13 } else { 50 } {
        exact_signed_rank_tail(&ranks, smaller)
    } else {
        normal_below(
            (smaller - total / 2.0) / (total * (2.0 * n + 1.0) / 12.0 - ties / 48.0).sqrt(),
        )
    };
    (2.0 * tail).min(1.0)
}

/// The chance that random signs give a sum of at most `sum`. Doubling makes shared ranks whole.
fn exact_signed_rank_tail(ranks: &[f64], sum: f64) -> f64 {
    let mut chances = vec![0.0; (2.0 * sum) as usize + 1];
    chances[0] = 1.0;
    for doubled in ranks.iter().map(|rank| (2.0 * rank) as usize) {
        for total in (0..chances.len()).rev() {
            let with_it = total.checked_sub(doubled).map_or(0.0, |rest| chances[rest]);
            chances[total] = f64::midpoint(chances[total], with_it);
        }
    }
    chances.iter().sum()
}

/// The p-value of Nadeau and Bengio's corrected t-test, from two learners' differences on every
/// fold of repeated `folds`-fold cross-validation.
pub fn fold_test(differences: &[f64], folds: usize) -> f64 {
    let t = mean(differences).abs() / variance_over_folds(differences, folds).sqrt();
    match StudentsT::new(0.0, 1.0, differences.len() as f64 - 1.0) {
        Ok(student) if !t.is_nan() => 2.0 * student.sf(t),
        _ => 1.0,
    }
}

/// Holm's correction of a family of p-values, in their order.
pub fn holm(p_values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..p_values.len()).collect();
    order.sort_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    let (mut corrected, mut highest) = (p_values.to_vec(), 0.0_f64);
    for (place, index) in order.into_iter().enumerate() {
        highest = highest.max(p_values[index] * (p_values.len() - place) as f64);
        corrected[index] = highest.min(1.0);
    }
    corrected
}
