//! Ranking algorithms over several problems.

use std::f64::consts::TAU;

use statrs::distribution::{ChiSquared, ContinuousCDF};

use super::basics::{ALPHA, normal_below, ranks};

/// The result of [`friedman`].
#[derive(Debug, Clone, PartialEq)]
pub struct Friedman {
    /// Each algorithm's mean rank, where 1 is the lowest value.
    pub mean_ranks: Vec<f64>,
    /// The chance of ranks so unequal if no algorithm differs.
    pub p_value: f64,
    /// Nemenyi's distance: mean ranks that are further apart differ significantly.
    pub critical_difference: f64,
}

/// Friedman's test, corrected for ties. Each row is a problem, with a value for each algorithm.
pub fn friedman(rows: &[Vec<f64>]) -> Friedman {
    let mut sums = vec![0.0; rows.first().map_or(0, Vec::len)];
    let (n, k, mut all_ties) = (rows.len() as f64, sums.len() as f64, 0.0);
    for (ranks, ties) in rows.iter().map(|row| ranks(row)) {
        sums.iter_mut().zip(ranks).for_each(|(sum, rank)| *sum += rank);
        all_ties += ties;
    }
    let spread: f64 = sums.iter().map(|sum| (sum - n * (k + 1.0) / 2.0).powi(2)).sum();
    let statistic = 12.0 * spread / (n * k * (k + 1.0) - all_ties / (k - 1.0));
    let distribution = ChiSquared::new(k - 1.0).ok().filter(|_| statistic > 0.0);
    Friedman {
        mean_ranks: sums.iter().map(|sum| sum / n).collect(),
        p_value: distribution.map_or(1.0, |distribution| distribution.sf(statistic)),
        critical_difference: normal_range(k) * (k * (k + 1.0) / (12.0 * n)).sqrt(),
    }
}

/// The range that `count` standard normal values exceed with a chance of [`ALPHA`].
fn normal_range(count: f64) -> f64 {
    const STEP: f64 = 0.1;
    let chance_within = |range: f64| {
        let highest_at = |z: f64| {
            let others = libm::pow(normal_below(z) - normal_below(z - range), count - 1.0);
            count * libm::exp(-z * z / 2.0) / TAU.sqrt() * others
        };
        (-90..=90).map(|index| highest_at(f64::from(index) * STEP) * STEP).sum::<f64>()
    };
    let narrow = |(low, high): (f64, f64), _| match low.midpoint(high) {
        middle if chance_within(middle) < 1.0 - ALPHA => (middle, high),
        middle => (low, middle),
    };
    (0..36).fold((0.0, 16.0), narrow).0
}
