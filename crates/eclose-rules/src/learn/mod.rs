//! The learners, and the catalogue in which users choose one by name.

mod auto;
mod bins;
mod encoding;
mod layout;
mod paper;
mod record;
mod scale;
#[cfg(test)]
mod testing;

use std::fmt;
use std::str::FromStr;
use std::sync::{Arc, LazyLock};

use eclose_core::{Catalogue, Spec};
use serde::{Deserialize, Serialize};

pub(crate) use bins::PARALLEL_CELLS;
use record::failure;
pub use record::{Learnt, SearchRecord};

use crate::{Decision, Error, Form, Limits, Model, RuleList, TrainingSet};

/// A way to learn rules, with its parameters checked.
///
/// It is made from a [`Spec`]: `auto` is the default learner, and `paper` is the life-cycle
/// paper's miner.
///
/// ```
/// use eclose_rules::Learner;
///
/// let miner: Learner = "paper:algorithm=pso(population=20),iterations=100".parse()?;
/// assert!("paper:iterations=0".parse::<Learner>().is_err());
/// # Ok::<(), eclose_rules::Error>(())
/// ```
#[derive(Clone, Serialize, Deserialize)]
#[serde(try_from = "Spec", into = "Spec")]
pub struct Learner {
    spec: Spec,
    method: Arc<Method>,
}

enum Method {
    Auto(auto::Params),
    Paper(paper::Miner),
}

impl Learner {
    /// Values of the default learner's `simplicity` that span its range, from the most detailed.
    pub const SIMPLICITIES: [f64; 8] = [0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0];

    /// Every learner, with its parameters.
    pub fn catalogue() -> &'static Catalogue<Learner> {
        static CATALOGUE: LazyLock<Catalogue<Learner>> = LazyLock::new(|| {
            Catalogue::new("learner")
                .with("auto", |params: auto::Params| {
                    params.check()?;
                    Ok(Learner::of("auto", &params, Method::Auto(params.clone())))
                })
                .with("paper", |params: paper::Params| {
                    Ok(Learner::of(
                        "paper",
                        &params,
                        Method::Paper(paper::Miner::new(params.clone())?),
                    ))
                })
        });
        &CATALOGUE
    }

    /// The learner that `spec` names.
    pub fn new(spec: &Spec) -> Result<Self, Error> {
        Ok(Self { spec: spec.clone(), ..Self::catalogue().make(spec).map_err(failure)? })
    }

    /// Turns the default learner's dial: 1 is the default, and more gives shorter lists.
    pub fn with_simplicity(&self, simplicity: f64) -> Result<Self, Error> {
        Self::new(&self.spec.clone().with("simplicity", simplicity))
    }

    /// Chooses the form that the default learner gives its models.
    pub fn with_form(&self, form: Form) -> Result<Self, Error> {
        match self.method.as_ref() {
            Method::Auto(_) => Self::new(&self.spec.clone().with("form", form.to_string())),
            Method::Paper(_) if form == Form::List => Ok(self.clone()),
            Method::Paper(_) => Err(Error::Learner("the paper's miner learns only lists".into())),
        }
    }

    /// As [`Model::fit`], with a record of the searches.
    pub fn learn_recorded(
        &self,
        data: &TrainingSet,
        limits: Limits,
        seed: u64,
    ) -> Result<Learnt, Error> {
        if data.rows() == 0 {
            return Err(eclose_table::Error::NoRows.into());
        }
        let model = match self.method.as_ref() {
            _ if data.class_count() == 1 => Model::from_rules(data, RuleList::default()),
            Method::Auto(params) => params.learn(data, limits, seed)?,
            Method::Paper(_)
                if data.amounts().is_some() || data.decision() != Decision::Likeliest =>
            {
                let cause =
                    "the paper's miner predicts only classes, and takes no cost, recall or share";
                return Err(Error::Learner(cause.into()));
            }
            Method::Paper(miner) => return miner.learn(data, limits, seed).map_err(failure),
        };
        Ok(Learnt { model, searches: Vec::new() })
    }

    fn of(name: &str, params: &impl Serialize, method: Method) -> Self {
        let params = serde_json::to_value(params).unwrap_or_default();
        let given = params.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
        let spec = given.fold(Spec::new(name), |spec, (key, value)| spec.with(key, value.clone()));
        Self { spec, method: Arc::new(method) }
    }
}

impl Default for Learner {
    fn default() -> Self {
        Self::new(&Spec::new("auto")).expect("the defaults are valid")
    }
}

impl TryFrom<Spec> for Learner {
    type Error = Error;

    fn try_from(spec: Spec) -> Result<Self, Error> {
        Self::new(&spec)
    }
}

impl From<Learner> for Spec {
    fn from(learner: Learner) -> Self {
        learner.spec
    }
}

impl FromStr for Learner {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::new(&text.parse().map_err(failure)?)
    }
}

impl PartialEq for Learner {
    fn eq(&self, other: &Self) -> bool {
        self.spec == other.spec
    }
}

impl fmt::Display for Learner {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.spec.fmt(formatter)
    }
}

impl fmt::Debug for Learner {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Learner({})", self.spec)
    }
}
