//! What the held-out rows say of a model's probabilities or amounts.

use serde::Serialize;

use super::fold::{HeldOut, Tested, auc, ranked, rows};
use crate::TrainingSet;
use crate::confusion::mean;
use crate::measures::{AmountErrors, CalibrationBin, ErrorSums, Forecast, calibration_error};

/// A figure is the mean of the folds' own if each has this many rows, and otherwise that of all
/// rows together. Small folds would give wild ones.
const ROWS_FOR_OWN_FIGURE: usize = 30;

/// How well the held-out probabilities rank the rows, and how true they are.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Ranking {
    /// The class that `base_rate`, `lift`, `gains` and `calibration` are for.
    pub positive: String,
    /// Its share of the rows.
    pub base_rate: f64,
    /// The chance that a row of a class ranks above a row of another. Guessing gives 0.5. With more
    /// than two classes it is the mean over them, and with more than 50 there is none.
    pub auc: Option<f64>,
    /// The mean of `-ln p`, where `p` is the probability that a row's own class was given.
    pub log_loss: f64,
    /// The same for giving every row the classes' shares of the training rows.
    pub baseline_log_loss: f64,
    /// How many times the base rate the riskiest tenth of the rows has.
    pub lift: Option<f64>,
    /// The mean gap between predicted and actual rates, over the bins of `calibration`.
    pub calibration_error: f64,
    /// From the lowest predictions.
    pub calibration: Vec<CalibrationBin>,
    /// Shares of the rows, from the riskiest, each with the share of the positive rows in it.
    #[serde(skip)]
    pub gains: Vec<[f64; 2]>,
}

/// How close the held-out amounts came.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct AmountFit {
    /// Those of the model.
    #[serde(flatten)]
    pub errors: AmountErrors,
    /// Those of always predicting the mean of the training rows.
    pub baseline: AmountErrors,
    /// From the lowest predictions.
    pub calibration: Vec<CalibrationBin>,
}

/// Each fold by itself, or all as one part.
fn parts(folds: &[Tested], has_figure: impl Fn(&Tested) -> bool) -> std::slice::Chunks<'_, Tested> {
    let stands_alone = |fold: &Tested| fold.rows.len() >= ROWS_FOR_OWN_FIGURE && has_figure(fold);
    folds.chunks(if folds.iter().all(stands_alone) { 1 } else { folds.len() })
}

pub(super) fn ranking(data: &TrainingSet, folds: &[Tested]) -> Option<Ranking> {
    let positive = data.class_names().get(data.positive() as usize)?.clone();
    let weight: f64 = rows(folds).map(|row| row.weight).sum();
    let by_row = |figure: fn(&HeldOut) -> f64| {
        rows(folds).map(|row| figure(row) * row.weight / weight).sum()
    };
    let has_both = |fold: &Tested| {
        [0.0, 1.0].iter().all(|&actual| fold.rows.iter().any(|row| row.forecast.actual == actual))
    };
    let by_part = |figure: &dyn Fn(&[Tested]) -> Option<f64>| {
        Some(mean(parts(folds, has_both).filter_map(figure))).filter(|mean| !mean.is_nan())
    };
    let all = ranked(folds);
    let calibration = all.calibration();
    Some(Ranking {
        positive,
        base_rate: by_row(|row| row.forecast.actual),
        auc: by_part(&|part| {
            if let [fold] = part { fold.result.auc } else { auc(part, data.class_count()) }
        }),
        log_loss: by_row(|row| row.log_loss),
        baseline_log_loss: by_row(|row| row.baseline_log_loss),
        lift: by_part(&|part| ranked(part).lift()),
        calibration_error: calibration_error(&calibration),
        calibration,
        gains: all.gains(),
    })
}

pub(super) fn amount_fit(data: &TrainingSet, folds: &[Tested]) -> Option<AmountFit> {
    data.amounts()?;
    let errors = |predicted: fn(&Tested, &HeldOut) -> f64| {
        let of_part = |part: &[Tested]| {
            let forecasts = part.iter().flat_map(|fold| {
                fold.rows
                    .iter()
                    .map(move |row| Forecast { predicted: predicted(fold, row), ..row.forecast })
            });
            ErrorSums::of(forecasts).errors()
        };
        let has_r2 = |fold: &Tested| fold.result.r2.is_some_and(|r2| !r2.is_nan());
        AmountErrors::mean(&parts(folds, has_r2).map(of_part).collect::<Vec<_>>())
    };
    Some(AmountFit {
        errors: errors(|_, row| row.forecast.predicted),
        baseline: errors(|fold, _| fold.training_mean),
        calibration: ranked(folds).calibration(),
    })
}
