//! The default learner: it searches whole models, under one cost for their loss and their length.
//!
//! The cost follows the minimum description length principle (Rissanen 1978): a condition stays if
//! it saves more nats of log loss than it takes to name it. `table` bins the rows and prices the
//! conditions, `cycle` runs a form's stages under the controller, and `threshold` turns a bin into
//! a number. `list` and `points` are the two forms.

mod cycle;
mod list;
mod params;
mod points;
mod table;
mod threshold;

pub(super) use self::params::Params;
use super::record::failure;
use crate::{Form, Limits, Model, TrainingSet};

impl Params {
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
