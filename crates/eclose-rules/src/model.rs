//! A rule list with its names and its evidence: what is printed, saved and used to predict.

use std::collections::HashMap;

use eclose_table::excerpt;

use crate::matcher::Matcher;
use crate::source::Source;
use crate::tidy::tidy;
use crate::{Condition, Error, Feature, RuleList, Test, TrainingSet};

/// Rules that predict one column of a table from the others.
///
/// The printed text is the model: [`Display`](std::fmt::Display) writes all of it, and
/// [`FromStr`](std::str::FromStr) reads it back.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    pub(crate) target: String,
    pub(crate) classes: Vec<String>,
    /// Only those that the rules test.
    pub(crate) features: Vec<Feature>,
    pub(crate) list: RuleList,
    /// Each rule's number, which stays with it when a person moves or deletes rules.
    pub(crate) numbers: Vec<usize>,
    /// For each rule, and then the default rule.
    pub(crate) evidence: Vec<Evidence>,
    /// For each feature, whether a person left its categories unlisted, so that none is unseen.
    pub(crate) unlisted: Vec<bool>,
    pub(crate) source: Source,
}

/// How a rule did on the rows that it decided. A hand-written rule need not say.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Evidence {
    /// The number of rows, or their total weight.
    pub cover: Option<f64>,
    /// The percentage of those that it got right, as it is printed.
    pub precision: Option<f64>,
}

impl Evidence {
    /// Rounds to one decimal, or to more where that would hide that the rule is ever wrong.
    pub(crate) fn measured(cover: f64, right: f64) -> Self {
        let percent = 100.0 * (right / cover);
        let mut rounded =
            [1e1, 1e2, 1e3, 1e4].into_iter().map(|scale| (percent * scale).round() / scale);
        let precision = rounded.find(|&rounded| rounded < 100.0).unwrap_or(100.0);
        Self {
            cover: Some((cover * 10.0).round() / 10.0),
            precision: (cover > 0.0).then_some(precision),
        }
    }

    /// The chance that the rule is right on a new row: its precision, as if it had met one more row
    /// that was right and one that was wrong. Three right out of three gives 0.8, not certainty.
    pub fn probability(&self) -> Option<f64> {
        let precision = self.precision? / 100.0;
        Some(self.cover.map_or(precision, |cover| (precision * cover + 1.0) / (cover + 2.0)))
    }
}

impl Model {
    /// Makes a model of rules that were learnt from `data`.
    ///
    /// It predicts the same for every row of `data`, and is never larger. Every rule, condition and
    /// named category that those predictions do not need is removed, and each threshold becomes the
    /// shortest decimal that splits the rows in the same way.
    ///
    /// # Panics
    /// If `list` names a feature, category or class that `data` does not have.
    pub fn from_rules(data: &TrainingSet, list: RuleList) -> Model {
        let (mut list, evidence) = tidy(list, data);
        let used = list.renumber_features();
        let features: Vec<_> = used.iter().map(|&at| data.features()[at].clone()).collect();
        Model {
            source: data.source.only_for(&features),
            target: data.target().to_owned(),
            classes: data.class_names().to_vec(),
            features,
            numbers: (1..=list.rules.len()).collect(),
            evidence,
            list,
            unlisted: vec![false; used.len()],
        }
    }

    /// The name of the column that it predicts.
    pub fn target(&self) -> &str {
        &self.target
    }

    /// The labels of the classes.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// The columns that the rules test, or their items.
    pub fn features(&self) -> &[Feature] {
        &self.features
    }

    /// The first feature of each column, with its position. Those of one column are adjacent.
    pub(crate) fn columns(&self) -> impl Iterator<Item = (usize, &Feature)> {
        let features = self.features.iter().enumerate();
        features.filter(|(at, feature)| *at == 0 || self.features[at - 1].name != feature.name)
    }

    /// The rules, in terms of [`features`](Self::features) and [`classes`](Self::classes).
    pub fn list(&self) -> &RuleList {
        &self.list
    }

    /// The number of rules, without the default rule.
    pub fn rule_count(&self) -> usize {
        self.list.rules.len()
    }

    /// The number of conditions: an interval is two, and a set is one for each category named.
    pub fn condition_count(&self) -> usize {
        self.list.size()
    }

    /// The cover and precision of each rule, and then of the default rule.
    pub fn evidence(&self) -> &[Evidence] {
        &self.evidence
    }

    /// The share of the rows of `data` that it predicts rightly, by their weights before balancing.
    /// Names must match exactly; [`predict`](Self::predict) is for tables from elsewhere.
    pub fn accuracy(&self, data: &TrainingSet) -> Result<f64, Error> {
        let (mut total, mut right) = (0.0, 0.0);
        for (row, class) in self.classify(data)?.enumerate() {
            total += data.row_weight(row);
            right += if class == data.classes()[row] { data.row_weight(row) } else { 0.0 };
        }
        Ok(right / total)
    }

    /// The label of the rule at `position`. The default rule follows the others.
    pub(crate) fn label_at(&self, position: usize) -> &str {
        &self.classes[self.list.class_at(position) as usize]
    }

    /// Each row's predicted class, in the codes of `data`.
    pub(crate) fn classify(&self, data: &TrainingSet) -> Result<impl Iterator<Item = u32>, Error> {
        let place = |feature: &Feature| {
            let is_same = |other: &Feature| {
                other.name == feature.name
                    && other.column_kind() == feature.column_kind()
                    && (other.item() == feature.item() || feature.item() == Some(""))
            };
            let lacking = || {
                Error::Column(format!(
                    "the rows have no column {} of the model's type",
                    excerpt(&feature.name)
                ))
            };
            let at = data.features().iter().position(is_same).ok_or_else(lacking)?;
            Ok((at, codes_among(feature.categories(), data.features()[at].categories())))
        };
        let places: Vec<(usize, Vec<u32>)> =
            self.features.iter().map(place).collect::<Result<_, Error>>()?;
        let mut list = self.list.clone();
        for Condition { feature, test } in list.conditions_mut() {
            let (at, new_codes) = &places[*feature];
            *feature = *at;
            if let Test::In(codes) | Test::NotIn(codes) = test {
                codes.iter_mut().for_each(|code| *code = new_codes[*code as usize]);
            }
        }
        let classes = codes_among(&self.classes, data.class_names());
        Ok(Matcher::new(&list)
            .positions(data)
            .map(move |position| classes[list.class_at(position) as usize]))
    }
}

/// The position of each name in `all`; for one that is not there, a position past the end.
fn codes_among(names: &[String], all: &[String]) -> Vec<u32> {
    let codes: HashMap<&String, u32> = all.iter().zip(0..).collect();
    names.iter().map(|name| codes.get(name).copied().unwrap_or(all.len() as u32)).collect()
}
