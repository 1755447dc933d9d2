//! Fitting and validating with a [`Learner`].

use eclose_core::{DEFAULT_SEED, derive_seed};

use crate::{Error, Folds, Learner, Limits, Model, TrainingSet, Validation, cross_validate_with};

/// How to fit a [`Model`].
#[derive(Clone, Debug)]
pub struct FitOptions {
    /// What searches for the rules.
    pub learner: Learner,
    /// The most rules, and conditions in a rule.
    pub limits: Limits,
    /// The same seed gives the same model.
    pub seed: u64,
}

impl Default for FitOptions {
    fn default() -> Self {
        Self { learner: Learner::default(), limits: Limits::default(), seed: DEFAULT_SEED }
    }
}

impl Model {
    /// Learns rules from `data`.
    pub fn fit(data: &TrainingSet, options: &FitOptions) -> Result<Model, Error> {
        Ok(options.learner.learn_recorded(data, options.limits, options.seed)?.model)
    }
}

/// Fits a model without each fold in turn, and tests it on that fold.
///
/// The folds run in parallel, and the result is the same on any number of threads.
pub fn cross_validate(
    data: &TrainingSet,
    folds: &Folds,
    options: &FitOptions,
) -> Result<Validation, Error> {
    cross_validate_with(data, folds, |training, fold| {
        let seed = derive_seed(options.seed, format!("fold {fold}"));
        Model::fit(training, &FitOptions { seed, ..options.clone() })
    })
}
