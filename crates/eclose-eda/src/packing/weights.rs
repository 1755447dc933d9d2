//! A normal distribution over the items' weights, in units of the limit. It learns from whether
//! packings fit, by assumed-density filtering with a probit likelihood.

use eclose_core::Rng;
use rand::RngExt;

/// How far weights are first thought to differ from their mean, as a share of it.
const SPREAD: f64 = 0.6;

/// The blur of the limit, as a share of a mean weight. It keeps one answer from settling too much.
const BLUR: f64 = 0.01;

/// A uniform number within this of 0 has a variance of 1.
const UNIT_SPREAD: f64 = 1.732;

pub(super) struct Weights {
    pub(super) means: Vec<f64>,
    /// The columns of a square root of the covariance, end to end.
    columns: Vec<f64>,
    blur: f64,
}

impl Weights {
    /// The belief when about `fitting` items fit. Weights may well rise with the worths.
    pub(super) fn new(worths: &[f64], fitting: usize) -> Self {
        let (count, mean) = (worths.len(), 1.0 / fitting as f64);
        let mean_worth = worths.iter().sum::<f64>() / count as f64;
        let mut columns = vec![0.0; count * count];
        columns.iter_mut().step_by(count + 1).for_each(|own| *own = SPREAD * mean);
        columns.extend(worths.iter().map(|_| SPREAD * mean));
        columns.extend(worths.iter().map(|worth| mean * (worth / mean_worth - 1.0)));
        Self { means: vec![mean; count], columns, blur: BLUR * mean }
    }

    /// Draws plausible weights.
    pub(super) fn sample(&self, rng: &mut Rng) -> Vec<f64> {
        let mut weights = self.means.clone();
        for column in self.columns.chunks_exact(weights.len()) {
            add(&mut weights, rng.random_range(-UNIT_SPREAD..UNIT_SPREAD), column);
        }
        weights
    }

    pub(super) fn learn(&mut self, packed: &[usize], fits: bool) {
        let count = self.means.len();
        let total = |values: &[f64]| packed.iter().map(|&item| values[item]).sum::<f64>();
        let loads: Vec<f64> = self.columns.chunks_exact(count).map(total).collect();
        let mut covariances = vec![0.0; count];
        for (column, &load) in self.columns.chunks_exact(count).zip(&loads) {
            add(&mut covariances, load, column);
        }
        let variance = loads.iter().map(|load| load * load).sum::<f64>() + self.blur * self.blur;
        let side = if fits { -1.0 } else { 1.0 };
        // A surprise of many deviations says that the limit is no plane, not where it is.
        let margin = (side * (total(&self.means) - 1.0) / variance.sqrt()).max(-4.0);
        let shift = inverse_mills_ratio(margin);
        add(&mut self.means, side * shift / variance.sqrt(), &covariances);
        let shrink = shift * (shift + margin) / variance;
        let kept = 1.0 - shrink * (variance - self.blur * self.blur);
        for (column, load) in self.columns.chunks_exact_mut(count).zip(loads) {
            add(column, -load * shrink / (1.0 + kept.sqrt()), &covariances);
        }
    }
}

fn add(sum: &mut [f64], factor: f64, values: &[f64]) {
    sum.iter_mut().zip(values).for_each(|(sum, value)| *sum += factor * value);
}

/// The normal density over the normal distribution function.
fn inverse_mills_ratio(x: f64) -> f64 {
    use std::f64::consts::{FRAC_2_PI, SQRT_2};
    FRAC_2_PI.sqrt() * libm::exp(-0.5 * x * x) / libm::erfc(-x / SQRT_2)
}
