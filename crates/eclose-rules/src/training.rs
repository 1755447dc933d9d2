//! The rows that a learner sees.

use crate::feature::recode;
use crate::{Feature, Kind, Values};

/// Features, classes and weights, ready for a learner.
///
/// Features are in the order of their names, and categories and classes in the order of their
/// text, so the order of a table's columns does not change what is learnt.
#[derive(Clone, Debug)]
pub struct TrainingSet {
    target: String,
    features: Vec<Feature>,
    values: Vec<Values>,
    class_names: Vec<String>,
    classes: Vec<u32>,
    weights: Option<Vec<f64>>,
}

impl TrainingSet {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.classes.len()
    }

    /// The name of the column to predict.
    pub fn target(&self) -> &str {
        &self.target
    }

    /// The columns that rules may test.
    pub fn features(&self) -> &[Feature] {
        &self.features
    }

    /// The values of each feature.
    pub fn values(&self) -> &[Values] {
        &self.values
    }

    /// Each row's class.
    pub fn classes(&self) -> &[u32] {
        &self.classes
    }

    /// The number of classes. Each occurs in some row.
    pub fn class_count(&self) -> usize {
        self.class_names.len()
    }

    /// Each class's label, as the table spells it.
    pub fn class_names(&self) -> &[String] {
        &self.class_names
    }

    /// How many rows' worth of evidence each row is, with any balancing of the classes applied.
    /// Every weight is positive. `None` means that all are 1.
    pub fn weights(&self) -> Option<&[f64]> {
        self.weights.as_deref()
    }

    /// A copy of the given rows that knows nothing of the others: categories and classes that do
    /// not occur in it are gone, and the rest are numbered afresh.
    pub fn subset(&self, rows: &[usize]) -> TrainingSet {
        let (features, values) = self
            .features
            .iter()
            .zip(&self.values)
            .map(|(feature, values)| select(feature, values, rows))
            .unzip();
        let (classes, class_names) =
            recode(rows.iter().map(|&row| self.classes[row]), &self.class_names);
        let weights =
            self.weights.as_ref().map(|weights| rows.iter().map(|&row| weights[row]).collect());
        TrainingSet { target: self.target.clone(), features, values, class_names, classes, weights }
    }
}

fn select(feature: &Feature, values: &Values, rows: &[usize]) -> (Feature, Values) {
    match (values, &feature.kind) {
        (Values::Categories { codes, .. }, Kind::Category(names)) => {
            let (codes, names) = recode(rows.iter().map(|&row| codes[row]), names);
            let values = Values::Categories { codes, count: names.len() };
            (Feature { name: feature.name.clone(), kind: Kind::Category(names) }, values)
        }
        (Values::Numbers(numbers), _) => {
            (feature.clone(), Values::Numbers(rows.iter().map(|&row| numbers[row]).collect()))
        }
        (Values::Categories { .. }, _) => unreachable!("codes belong to a feature of categories"),
    }
}
