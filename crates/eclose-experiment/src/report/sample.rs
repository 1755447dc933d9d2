//! The figures of one algorithm's runs on one problem, gathered as the records stream past.

use super::measure::Yardstick;
use crate::statistics::{
    Interval, expected_running_time, fold_interval, into_sorted, mean, median_interval, quantile,
    share_interval,
};
use crate::{Measures, Problem, Record};

/// The most values of a sample that are kept for its figures.
const MOST_DRAWN: usize = 1001;

#[derive(Default)]
pub(super) struct Sample {
    runs: usize,
    failed: usize,
    infeasible: usize,
    first_error: Option<String>,
    /// The compared measure of each run. A learner has one for each fold, and NaN for a missing run's.
    pub(super) values: Vec<f64>,
    /// The evaluations that each run took to succeed, or infinity.
    pub(super) successes: Vec<f64>,
    /// The evaluations of the runs that did not succeed.
    wasted: f64,
    /// The sum and the count of each of the problem's measures.
    totals: Vec<(f64, f64)>,
}

/// What the tables and figures need of a sample.
pub(super) struct Row {
    pub(super) runs: usize,
    pub(super) failed: usize,
    /// The runs that found no point that meets the constraints.
    pub(super) infeasible: usize,
    pub(super) first_error: Option<String>,
    /// The median over the runs, or a learner's mean over the folds.
    pub(super) centre: Interval,
    pub(super) success: Interval,
    pub(super) median_runtime: Interval,
    pub(super) expected_running_time: f64,
    /// The mean of each of the problem's measures, over the runs that have it.
    pub(super) means: Vec<f64>,
    pub(super) drawn_values: Vec<f64>,
    pub(super) drawn_successes: Vec<f64>,
}

impl Sample {
    pub(super) fn add(&mut self, record: &Record, problem: &Problem, yardstick: &Yardstick<'_>) {
        self.runs += 1;
        if let Some(error) = &record.error {
            self.failed += 1;
            self.first_error.get_or_insert_with(|| error.clone());
        }
        let is_infeasible = record.measures.is_infeasible();
        self.infeasible += usize::from(is_infeasible);
        self.totals.resize(problem.facts.measures.len(), (0.0, 0.0));
        for (name, (sum, count)) in problem.facts.measures.iter().zip(&mut self.totals) {
            let counts = !is_infeasible || name != "best_value";
            if let Some(value) = record.measures.get(name).filter(|_| counts) {
                (*sum, *count) = (*sum + value, *count + 1.0);
            }
        }
        if let Some(folds) = problem.limits.folds {
            // Folds are paired by their place, and a failed fit predicts nothing rightly.
            self.values.resize(record.run as usize * folds, f64::NAN);
            let of_fold = |fold: usize| {
                let own =
                    record.folds.get(fold).filter(|fold| fold.get(yardstick.measure).is_some());
                yardstick.value(own.unwrap_or(&record.measures)).max(0.0)
            };
            let values: Vec<f64> = (0..folds).map(of_fold).collect();
            // A fold that lacks a rare class leaves it out of its balanced accuracy, and the run does not.
            let bias =
                record.measures.get(yardstick.measure).map_or(0.0, |own| mean(&values) - own);
            let bias = if yardstick.measure == "balanced_accuracy" { bias } else { 0.0 };
            return self.values.extend(values.iter().map(|value| value - bias));
        }
        self.values.push(yardstick.value(&record.measures));
        let success = record.measures.get("evaluations_to_target");
        self.successes.push(success.unwrap_or(f64::INFINITY));
        if success.is_none() {
            self.wasted += spent(&record.measures, problem);
        }
    }

    pub(super) fn summarise(self, problem: &Problem, measure: &str, is_drawn: bool) -> Row {
        let mut values = into_sorted(self.values);
        values.retain(|value| !value.is_nan());
        let successes = into_sorted(self.successes);
        let reached = &successes[..successes.partition_point(|count| count.is_finite())];
        let attempts = reached.iter().map(|&count| (count, true)).chain([(self.wasted, false)]);
        let drawn = |sorted: &[f64]| if is_drawn { thinned(sorted) } else { Vec::new() };
        let highest = if measure.ends_with("accuracy") { 1.0 } else { f64::INFINITY };
        let over_folds = |folds| fold_interval(&values, folds).within(0.0, highest);
        Row {
            runs: self.runs,
            failed: self.failed,
            infeasible: self.infeasible,
            first_error: self.first_error,
            centre: problem.limits.folds.map_or_else(|| median_interval(&values), over_folds),
            success: share_interval(reached.len(), successes.len()),
            median_runtime: median_interval(&successes),
            expected_running_time: expected_running_time(attempts),
            means: self.totals.iter().map(|(sum, count)| sum / count).collect(),
            drawn_values: drawn(&values),
            drawn_successes: drawn(&successes),
        }
    }
}

/// A failed run is charged its whole budget.
fn spent(measures: &Measures, problem: &Problem) -> f64 {
    measures.get("evaluations").unwrap_or(problem.limits.budget.unwrap_or(0) as f64)
}

fn thinned(sorted: &[f64]) -> Vec<f64> {
    if sorted.len() <= MOST_DRAWN {
        return sorted.to_vec();
    }
    (0..MOST_DRAWN).map(|index| quantile(sorted, index as f64 / (MOST_DRAWN - 1) as f64)).collect()
}
