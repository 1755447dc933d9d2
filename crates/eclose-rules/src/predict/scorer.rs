//! Decides rows one at a time, and keeps count of how the model does on them.

use eclose_table::{ItemMatcher, LabelMatcher, counted, excerpt};
use serde::Serialize;

use super::memo::Meaning;
use crate::matcher::{Matcher, category_value};
use crate::{Confusion, Evidence, Feature, Kind, MISSING, Model};

/// Stands for every class of the table that the model does not know.
const OTHER_CLASSES: &str = "(other)";

/// What was found while predicting a table. Every row counts once, whatever its weight.
#[derive(Clone, Debug, Serialize)]
pub struct Scores {
    /// The number of rows that were predicted.
    pub rows: u64,
    /// The share of right predictions, if the table has the target.
    pub accuracy: Option<f64>,
    /// The mean of the classes' recalls, if the table has the target.
    pub balanced_accuracy: Option<f64>,
    /// The rows that have a class, if any do.
    pub confusion: Option<Confusion>,
    /// Unseen categories, values that were matched loosely, and what the reader skipped.
    pub notes: Vec<String>,
    /// How each rule did on the rows that have a class.
    #[serde(skip)]
    pub(super) evidence: Vec<Evidence>,
}

pub(super) struct Scorer<'a> {
    model: &'a Model,
    matcher: Matcher,
    categories: Vec<LabelMatcher>,
    /// For each feature that is an item of a list.
    items: Vec<Option<ItemMatcher>>,
    classes: LabelMatcher,
    /// The class of each rule, and then of the default rule.
    labels: Vec<u32>,
    rows: u64,
    /// For each feature, whether some row has had a value.
    has_values: Vec<bool>,
    /// For each rule, the rows with a class that it decided, and those that it got right.
    tallies: Vec<(u64, u64)>,
    confusion: Confusion,
}

impl<'a> Scorer<'a> {
    pub(super) fn new(model: &'a Model) -> Self {
        let matcher = |name: &str, labels: &[String]| {
            LabelMatcher::new(name, labels.iter().map(String::as_str))
        };
        let categories = |feature: &Feature| {
            let loose = matcher(&feature.name, feature.categories());
            if model.source.is_exact(feature) { loose.exactly() } else { loose }
        };
        let item = |feature: &Feature| match &feature.kind {
            Kind::Item { item, separators } => {
                Some(ItemMatcher::new(item, separators, model.source.is_exact(feature)))
            }
            _ => None,
        };
        Self {
            model,
            matcher: Matcher::new(&model.list),
            categories: model.features.iter().map(categories).collect(),
            items: model.features.iter().map(item).collect(),
            classes: matcher(&model.target, &model.classes),
            labels: (0..=model.rule_count())
                .map(|position| model.list.class_at(position))
                .collect(),
            rows: 0,
            has_values: vec![false; model.features.len()],
            tallies: vec![(0, 0); model.evidence.len()],
            confusion: Confusion::new(&[&model.classes[..], &[OTHER_CLASSES.to_owned()]].concat()),
        }
    }

    /// The range of a feature's number, date or time.
    #[inline]
    pub(super) fn number(&mut self, feature: usize, number: f64) -> u32 {
        self.has_values[feature] |= !number.is_nan();
        self.matcher.range(feature, number)
    }

    /// The range of a feature's category or list.
    pub(super) fn text(&mut self, feature: usize, text: Option<&str>) -> Meaning {
        // An unseen category is present, and equals none that a rule names.
        const UNSEEN: f64 = -1.0;
        let Some(text) = text else {
            return Meaning { code: self.number(feature, f64::NAN), is_plain: true };
        };
        if let Some(item) = &self.items[feature] {
            let has = f64::from(item.is_in(text));
            return Meaning { code: self.number(feature, has), is_plain: true };
        }
        let (code, known) =
            (self.categories[feature].code(text), self.model.features[feature].categories());
        Meaning {
            code: self.number(feature, code.map_or(UNSEEN, category_value)),
            is_plain: self.model.unlisted[feature]
                || code.is_some_and(|code| known[code as usize] == text),
        }
    }

    /// The position of a row's actual class, or [`MISSING`].
    pub(super) fn class(&mut self, text: Option<&str>) -> Meaning {
        let Some(text) = text else { return Meaning { code: MISSING, is_plain: true } };
        let (code, known) = (self.classes.code(text), &self.model.classes);
        Meaning {
            code: code.unwrap_or(known.len() as u32),
            is_plain: code.is_some_and(|code| known[code as usize] == text),
        }
    }

    /// The position of the rule that decides a row with these ranges and this actual class.
    #[inline]
    pub(super) fn decide(&mut self, ranges: &[u32], actual: u32) -> usize {
        let position = self.matcher.position(ranges);
        self.rows += 1;
        if actual != MISSING {
            let predicted = self.labels[position];
            self.confusion.add(actual, predicted, 1.0);
            self.tallies[position].0 += 1;
            self.tallies[position].1 += u64::from(actual == predicted);
        }
        position
    }

    pub(super) fn finish(mut self, mut notes: Vec<String>) -> Scores {
        let listed =
            self.categories.iter().zip(&self.model.unlisted).filter(|(_, unlisted)| !**unlisted);
        notes.extend(
            listed.flat_map(|(categories, _)| categories.notes()).chain(self.classes.notes()),
        );
        let empty = self.model.columns().filter(|(at, _)| !self.has_values[*at] && self.rows > 0);
        notes.extend(empty.map(|(_, feature)| {
            format!("{}: the rules test it, but it is missing in every row", excerpt(&feature.name))
        }));
        let scored = self.confusion.total() as u64;
        if 0 < scored && scored < self.rows {
            notes.push(format!(
                "the scores leave out {} with no class",
                counted((self.rows - scored) as usize, "row")
            ));
        }
        if self.confusion.actual(self.model.classes.len()) == 0.0 {
            self.confusion.drop_last_class();
        }
        let confusion = (scored > 0).then_some(self.confusion);
        Scores {
            rows: self.rows,
            accuracy: confusion.as_ref().map(Confusion::accuracy),
            balanced_accuracy: confusion.as_ref().map(Confusion::balanced_accuracy),
            confusion,
            notes,
            evidence: self
                .tallies
                .into_iter()
                .map(|(cover, right)| Evidence::measured(cover as f64, right as f64))
                .collect(),
        }
    }
}
