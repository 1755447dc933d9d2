//! Rules with their names and their evidence: what is printed, saved and used to predict.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::source::Source;
use crate::{Evidence, Feature, RuleList, Scorecard, Slope};

/// How a model's rules make a prediction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Form {
    /// The first rule that matches a row decides it.
    List,
    /// Every rule that matches a row adds points to its total.
    Points,
}

impl fmt::Display for Form {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(out)
    }
}

/// What the rules give a row.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Outcomes {
    /// The classes of the list.
    Classes,
    /// An amount for each rule of the list, and then the default rule.
    Amounts(Vec<f64>),
    Points(Scorecard),
}

/// Rules that predict one column of a table from the others.
///
/// The printed text is the model: [`Display`](std::fmt::Display) writes all of it, and
/// [`FromStr`](std::str::FromStr) reads it back.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    pub(crate) target: String,
    /// None if the target holds amounts.
    pub(crate) classes: Vec<String>,
    /// Only those that the rules test.
    pub(crate) features: Vec<Feature>,
    /// The rules' conditions, in any form. Their classes count only under [`Outcomes::Classes`].
    pub(crate) list: RuleList,
    pub(crate) outcomes: Outcomes,
    /// Each rule's number, which stays with it when a person moves or deletes rules.
    pub(crate) numbers: Vec<usize>,
    /// For each rule, and then the default rule or, on a scorecard, all the rows.
    pub(crate) evidence: Vec<Evidence>,
    /// For each feature, whether a person left its categories unlisted, so that none is unseen.
    pub(crate) unlisted: Vec<bool>,
    pub(crate) source: Source,
}

impl Model {
    /// The name of the column that it predicts.
    pub fn target(&self) -> &str {
        &self.target
    }

    /// The labels of the classes. A model of amounts has none.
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

    /// How the rules make a prediction.
    pub fn form(&self) -> Form {
        if self.scorecard().is_some() { Form::Points } else { Form::List }
    }

    /// The points of each rule of [`list`](Self::list), if that is the model's form.
    pub fn scorecard(&self) -> Option<&Scorecard> {
        if let Outcomes::Points(card) = &self.outcomes { Some(card) } else { None }
    }

    /// The number of rules, without the default rule.
    pub fn rule_count(&self) -> usize {
        self.list.rules.len()
    }

    /// The number of conditions: an interval is two, and a set is one for each category named.
    /// A slope is one.
    pub fn condition_count(&self) -> usize {
        self.list.size()
            + (0..self.rule_count()).filter_map(|position| self.slope_at(position)).count()
    }

    /// What is known of each rule's rows, and then of the default rule's or, on a scorecard, of all.
    pub fn evidence(&self) -> &[Evidence] {
        &self.evidence
    }

    /// The label of the rule at `position` of a list of classes. The default rule follows the others.
    pub(crate) fn label_at(&self, position: usize) -> &str {
        self.class_at(position).map_or("", |class| &self.classes[class as usize])
    }

    pub(crate) fn class_at(&self, position: usize) -> Option<u32> {
        matches!(self.outcomes, Outcomes::Classes).then(|| self.list.class_at(position))
    }

    /// Each class's probability under a rule of a list of classes, if it has a precision.
    pub(crate) fn probabilities_at(&self, position: usize) -> Option<Vec<f64>> {
        self.evidence[position].probabilities(self.class_at(position)?, self.classes.len())
    }

    #[inline]
    pub(crate) fn amount_at(&self, position: usize) -> Option<f64> {
        if let Outcomes::Amounts(amounts) = &self.outcomes { Some(amounts[position]) } else { None }
    }

    pub(crate) fn slope_at(&self, position: usize) -> Option<&Slope> {
        self.scorecard()?.lines.get(position)?.slope.as_ref()
    }
}
