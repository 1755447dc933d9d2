//! The default learner's parameters.

use eclose_core::{Error, check_range};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Form, TrainingSet};

/// Searches whole models for the best balance of accuracy and length. It is the default.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Params {
    /// `list` or `points`. By default it is a list for classes, and points for amounts.
    form: Option<Form>,
    /// How much a condition must achieve to be kept. More gives shorter models.
    pub(super) simplicity: f64,
    /// How long to search, as a multiple of the usual. With 0 the search is only greedy.
    pub(super) effort: f64,
    /// The lists that share that effort.
    pub(super) population: usize,
    /// Whether the lists start from sequential covering, and not empty.
    pub(super) cover: bool,
    /// Whether the lists exchange rules.
    pub(super) recombine: bool,
}

impl Default for Params {
    fn default() -> Self {
        Self {
            form: None,
            simplicity: 1.0,
            effort: 1.0,
            population: 4,
            cover: true,
            recombine: true,
        }
    }
}

impl Params {
    pub(crate) fn check(&self) -> Result<(), Error> {
        check_range("simplicity", self.simplicity, 0.01..=1e6)?;
        check_range("effort", self.effort, 0.0..=1000.0)?;
        check_range("population", self.population, 1..=256)
    }

    pub(super) fn form(&self, data: &TrainingSet) -> Form {
        self.form.unwrap_or(if data.amounts().is_some() { Form::Points } else { Form::List })
    }
}
