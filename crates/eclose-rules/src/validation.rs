//! Cross-validation: how well rules do on rows that they were not learnt from.

use std::time::Instant;

use rayon::prelude::*;
use serde::Serialize;

use crate::confusion::mean;
use crate::{Confusion, Error, Folds, Model, TrainingSet};

/// The standard errors on each side of a 95% interval.
pub(crate) const Z_95: f64 = 1.959_963_984_540_054;

/// The result of cross-validation. Shares are from 0 to 1, and plain figures are means over the folds.
#[derive(Clone, Debug, Serialize)]
pub struct Validation {
    /// The share of held-out rows that were predicted rightly.
    pub accuracy: f64,
    /// Wilson's 95% interval around `accuracy`, for this many rows.
    pub accuracy_interval: [f64; 2],
    /// The mean of `recall`.
    pub balanced_accuracy: f64,
    /// Each class's recall, as a mean over the folds that hold the class.
    pub recall: Vec<f64>,
    /// Accuracy on the rows that each model was learnt from.
    pub training_accuracy: f64,
    /// The number of rules, without the default rule.
    pub rules: f64,
    /// The number of conditions in all the rules.
    pub conditions: f64,
    /// The time that a fit took.
    pub fit_seconds: f64,
    /// What always predicting the commonest class achieves on the same folds.
    pub baseline: Baseline,
    /// Every row, as it was predicted when it was held out.
    pub confusion: Confusion,
    /// Each fold's own figures.
    pub folds: Vec<FoldResult>,
}

/// The scores of always predicting the commonest class of the training rows.
#[derive(Clone, Debug, Serialize)]
pub struct Baseline {
    /// The commonest class of the whole table.
    pub class: String,
    /// As [`Validation::accuracy`].
    pub accuracy: f64,
    /// As [`Validation::balanced_accuracy`].
    pub balanced_accuracy: f64,
    /// As [`Validation::recall`].
    pub recall: Vec<f64>,
}

/// The figures of one fold, named as in [`Validation`].
#[derive(Clone, Debug, Serialize)]
pub struct FoldResult {
    /// On the fold's rows.
    pub accuracy: f64,
    /// The mean recall of the classes that the fold holds.
    pub balanced_accuracy: f64,
    /// On the other rows.
    pub training_accuracy: f64,
    /// Without the default rule.
    pub rules: usize,
    /// In all the rules.
    pub conditions: usize,
    /// The time that the fit took.
    pub fit_seconds: f64,
}

/// One fold's figures, with what is needed to pool them.
struct Tested {
    result: FoldResult,
    /// Each held-out row's actual class, predicted class and weight.
    rows: Vec<(u32, u32, f64)>,
    recall: Vec<Option<f64>>,
    majority_accuracy: f64,
    majority_recall: Vec<Option<f64>>,
}

/// As [`cross_validate`](crate::cross_validate), but `fit` makes the model from the training rows and the fold's index.
///
/// # Panics
/// If `fit` returns a model that predicts a class which `data` lacks.
pub fn cross_validate_with(
    data: &TrainingSet,
    folds: &Folds,
    fit: impl Fn(&TrainingSet, usize) -> Result<Model, Error> + Sync,
) -> Result<Validation, Error> {
    if folds.of_rows().len() != data.rows() {
        return Err(Error::Folds("the folds were made for another table".into()));
    }
    let test = |fold| test_fold(data, folds, fold, &fit);
    // Collecting every result first makes the error, too, the same on any number of threads.
    let tested: Vec<_> = (0..folds.count()).into_par_iter().with_max_len(1).map(test).collect();
    let tested = tested.into_iter().collect::<Result<Vec<Tested>, Error>>()?;

    let mut confusion = Confusion::new(data.class_names());
    for &(actual, predicted, weight) in tested.iter().flat_map(|fold| &fold.rows) {
        confusion.add(actual, predicted, weight);
    }
    let mean_of = |figure: fn(&Tested) -> f64| mean(tested.iter().map(figure));
    let mean_recall = |recall: fn(&Tested) -> &[Option<f64>]| -> Vec<f64> {
        let of_class = |class| mean(tested.iter().filter_map(|fold| recall(fold)[class]));
        (0..data.class_count()).map(of_class).collect()
    };
    let (recall, majority_recall) =
        (mean_recall(|fold| &fold.recall), mean_recall(|fold| &fold.majority_recall));
    let accuracy = mean_of(|fold| fold.result.accuracy);
    Ok(Validation {
        accuracy,
        accuracy_interval: wilson_interval(accuracy, effective_rows(data)),
        balanced_accuracy: mean(recall.iter().copied()),
        recall,
        training_accuracy: mean_of(|fold| fold.result.training_accuracy),
        rules: mean_of(|fold| fold.result.rules as f64),
        conditions: mean_of(|fold| fold.result.conditions as f64),
        fit_seconds: mean_of(|fold| fold.result.fit_seconds),
        baseline: Baseline {
            class: data.class_names()[data.majority_class() as usize].clone(),
            accuracy: mean_of(|fold| fold.majority_accuracy),
            balanced_accuracy: mean(majority_recall.iter().copied()),
            recall: majority_recall,
        },
        confusion,
        folds: tested.into_iter().map(|fold| fold.result).collect(),
    })
}

fn test_fold(
    data: &TrainingSet,
    folds: &Folds,
    fold: usize,
    fit: impl Fn(&TrainingSet, usize) -> Result<Model, Error>,
) -> Result<Tested, Error> {
    let training = data.subset(&folds.training_rows(fold));
    let start = Instant::now();
    let model = fit(&training, fold)?;
    let fit_seconds = start.elapsed().as_secs_f64();

    let majority = &training.class_names()[training.majority_class() as usize];
    let majority = data.class_names().iter().take_while(|&name| name != majority).count() as u32;
    let [mut held_out, mut seen, mut baseline] =
        [(); 3].map(|()| Confusion::new(data.class_names()));
    let mut rows = Vec::new();
    for (row, predicted) in model.classify(data)?.enumerate() {
        let (actual, weight) = (data.classes()[row], data.row_weight(row));
        if folds.of_rows()[row] == fold {
            held_out.add(actual, predicted, weight);
            baseline.add(actual, majority, weight);
            rows.push((actual, predicted, weight));
        } else {
            seen.add(actual, predicted, weight);
        }
    }
    let recall = |confusion: &Confusion| {
        (0..data.class_count()).map(|class| confusion.recall(class)).collect()
    };
    Ok(Tested {
        result: FoldResult {
            accuracy: held_out.accuracy(),
            balanced_accuracy: held_out.balanced_accuracy(),
            training_accuracy: seen.accuracy(),
            rules: model.rule_count(),
            conditions: model.condition_count(),
            fit_seconds,
        },
        rows,
        recall: recall(&held_out),
        majority_accuracy: baseline.accuracy(),
        majority_recall: recall(&baseline),
    })
}

/// Kish's effective sample size: uneven weights tell less than as many equal ones.
fn effective_rows(data: &TrainingSet) -> f64 {
    let weights = || (0..data.rows()).map(|row| data.row_weight(row));
    let total: f64 = weights().sum();
    total * total / weights().map(|weight| weight * weight).sum::<f64>()
}

fn wilson_interval(share: f64, rows: f64) -> [f64; 2] {
    const Z: f64 = Z_95;
    let centre = share + Z * Z / (2.0 * rows);
    let margin = Z * (share * (1.0 - share) / rows + Z * Z / (4.0 * rows * rows)).sqrt();
    [centre - margin, centre + margin].map(|end| (end / (1.0 + Z * Z / rows)).clamp(0.0, 1.0))
}
