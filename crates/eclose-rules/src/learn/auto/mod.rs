//! The default learner: it searches whole models, under one cost for their loss and their length.
//!
//! The cost follows the minimum description length principle (Rissanen 1978): a condition stays if
//! it saves more nats of log loss than it takes to name it. `table` bins the rows and prices the
//! conditions, `cycle` runs a form's stages under the controller, and `threshold` turns a bin into
//! a number. `list` and `points` are the two forms.

mod cycle;
mod list;
mod points;
mod table;
mod threshold;

use eclose_core::{Error, check_range};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::failure;
use crate::{Form, Limits, Model, TrainingSet};

/// Searches whole models for the best balance of accuracy and length. It is the default.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Params {
    /// `list` or `points`. By default it is a list for classes, and points for amounts.
    form: Option<Form>,
    /// How much a condition must achieve to be kept. More gives shorter models.
    simplicity: f64,
    /// How long to search, as a multiple of the usual. With 0 the search is only greedy.
    effort: f64,
    /// The lists that share that effort.
    population: usize,
    /// Whether the lists start from sequential covering, and not empty.
    cover: bool,
    /// Whether the lists exchange rules.
    recombine: bool,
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
    pub(super) fn check(&self) -> Result<(), Error> {
        check_range("simplicity", self.simplicity, 0.01..=1e6)?;
        check_range("effort", self.effort, 0.0..=1000.0)?;
        check_range("population", self.population, 1..=256)
    }

    fn form(&self, data: &TrainingSet) -> Form {
        self.form.unwrap_or(if data.amounts().is_some() { Form::Points } else { Form::List })
    }

    pub(super) fn learn(
        &self,
        data: &TrainingSet,
        limits: Limits,
        seed: u64,
    ) -> Result<Model, crate::Error> {
        match self.form(data) {
            Form::List => {
                Model::from_bands(data, list::learn(data, self, limits, seed).map_err(failure)?)
            }
            Form::Points => {
                let (rules, scorecard) =
                    points::learn(data, self, limits, seed).map_err(failure)?;
                Model::from_scorecard(data, rules, scorecard)
            }
        }
    }
}
