//! Estimates with their 95% intervals.

use std::fmt;

use eclose_plot::{Point, quantile, rounded};
use statrs::distribution::{Beta, Binomial, ContinuousCDF, DiscreteCDF, StudentsT};

use super::basics::{ALPHA, sorted};

/// An estimate and its 95% interval. What too few values cannot tell is NaN.
///
/// It prints as `7.1 [6.9, 7.3]`, with four significant digits unless a precision is given.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Interval {
    /// The estimate.
    pub estimate: f64,
    /// The lower end.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

impl Interval {
    /// Cuts the ends to what the quantity can be, such as 0 to 1 for an accuracy. Only impossible
    /// values are lost, so it still holds 95%. A bound of NaN cuts nothing.
    #[must_use]
    pub fn within(self, lowest: f64, highest: f64) -> Self {
        let cut = |end: f64| if end.is_nan() { end } else { end.max(lowest).min(highest) };
        Self { low: cut(self.low), high: cut(self.high), ..self }
    }

    /// The point that shows this interval at `x`.
    pub fn at(self, x: f64) -> Point {
        Point::new(x, self.estimate).between(self.low, self.high)
    }

    /// The interval of a rising or falling function of the estimate.
    #[must_use]
    pub fn map(self, function: impl Fn(f64) -> f64) -> Self {
        let (a, b) = (function(self.low), function(self.high));
        Self { estimate: function(self.estimate), low: a.min(b), high: a.max(b) }
    }

    fn student(estimate: f64, variance: f64, freedom: f64) -> Self {
        let margin = match StudentsT::new(0.0, 1.0, freedom) {
            _ if variance == 0.0 => 0.0,
            Ok(student) => student.inverse_cdf(1.0 - ALPHA / 2.0) * variance.sqrt(),
            Err(_) => f64::NAN,
        };
        Self { estimate, low: estimate - margin, high: estimate + margin }
    }
}

impl fmt::Display for Interval {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = formatter.precision().unwrap_or(4);
        let [estimate, low, high] =
            [self.estimate, self.low, self.high].map(|x| rounded(x, digits));
        if self.low.is_nan() {
            return formatter.write_str(&estimate);
        }
        write!(formatter, "{estimate} [{low}, {high}]")
    }
}

/// The arithmetic mean.
pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The variance of the mean of independent values.
fn variance_of_mean(values: &[f64]) -> f64 {
    let (mean, count) = (mean(values), values.len() as f64);
    values.iter().map(|value| (value - mean) * (value - mean)).sum::<f64>() / (count - 1.0) / count
}

/// The variance of the mean over repeats of `folds`-fold cross-validation (Nadeau and Bengio, 2003).
pub(super) fn variance_over_folds(values: &[f64], folds: usize) -> f64 {
    variance_of_mean(values) * (1.0 + values.len() as f64 / (folds as f64 - 1.0))
}

/// The mean, with Student's interval.
pub fn mean_interval(values: &[f64]) -> Interval {
    Interval::student(mean(values), variance_of_mean(values), values.len() as f64 - 1.0)
}

/// The first mean less the second, with Welch's interval. For pairs, take the
/// [`mean_interval`] of their differences.
pub fn difference_interval(first: &[f64], second: &[f64]) -> Interval {
    let (a, b) = (variance_of_mean(first), variance_of_mean(second));
    let spread = a * a / (first.len() as f64 - 1.0) + b * b / (second.len() as f64 - 1.0);
    Interval::student(mean(first) - mean(second), a + b, (a + b) * (a + b) / spread)
}

/// The mean of a figure over every fold of repeated `folds`-fold cross-validation. The interval is
/// Nadeau and Bengio's, which allows for the rows that the folds share.
pub fn fold_interval(values: &[f64], folds: usize) -> Interval {
    Interval::student(mean(values), variance_over_folds(values, folds), values.len() as f64 - 1.0)
}

/// The median, with its percentile bootstrap interval.
///
/// A resample's middle value has a known distribution, so this is the interval of infinitely many
/// resamples, and needs no seed. With an even count it runs from the lower middle value's lower
/// end to the upper one's upper end.
pub fn median_interval(values: &[f64]) -> Interval {
    let (sorted, count) = (sorted(values), values.len());
    let end = |rank: usize, share: f64| {
        // How many of a resample come from the lowest `below` values is binomial.
        let draws = |below: usize| Binomial::new(below as f64 / count as f64, count as u64);
        let short = |below| draws(below).is_ok_and(|draws| draws.sf(rank as u64 - 1) < share);
        let (mut low, mut high) = (0, count);
        while high - low > 1 {
            let middle = low.midpoint(high);
            *(if short(middle) { &mut low } else { &mut high }) = middle;
        }
        if count > 1 { sorted[high - 1] } else { f64::NAN }
    };
    let (low, high) = (end(count.div_ceil(2), ALPHA / 2.0), end(count / 2 + 1, 1.0 - ALPHA / 2.0));
    Interval { estimate: quantile(&sorted, 0.5), low, high }
}

/// The share of successes, with Clopper and Pearson's interval.
pub fn share_interval(successes: usize, trials: usize) -> Interval {
    let (good, bad) = (successes as f64, trials as f64 - successes as f64);
    let end = |a, b, share, limit| Beta::new(a, b).map_or(limit, |beta| beta.inverse_cdf(share));
    Interval {
        estimate: good / trials as f64,
        low: end(good, bad + 1.0, ALPHA / 2.0, 0.0),
        high: end(good + 1.0, bad, 1.0 - ALPHA / 2.0, 1.0),
    }
}

/// The evaluations that restarting until a success is expected to take. Each run gives the
/// evaluations that it spent, up to its success if it had one, and whether it had.
pub fn expected_running_time(runs: impl IntoIterator<Item = (f64, bool)>) -> f64 {
    let add = |(spent, successes), (evaluations, success)| {
        (spent + evaluations, successes + f64::from(u8::from(success)))
    };
    let (spent, successes) = runs.into_iter().fold((0.0, 0.0), add);
    if successes == 0.0 { f64::INFINITY } else { spent / successes }
}
