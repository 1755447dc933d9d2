//! Decides rows one at a time, and keeps count of how the model does on them.

use eclose_table::{LabelMatcher, counted};
use serde::Serialize;

use crate::matcher::{Matcher, category_value};
use crate::{Confusion, Evidence, Model};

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
    /// The current row.
    values: Vec<f64>,
    categories: Vec<LabelMatcher>,
    classes: LabelMatcher,
    rows: u64,
    /// For each rule, the rows with a class that it decided, and those that it got right.
    tallies: Vec<(f64, f64)>,
    confusion: Confusion,
}

impl<'a> Scorer<'a> {
    pub(super) fn new(model: &'a Model) -> Self {
        let matcher = |name: &str, labels: &[String]| {
            LabelMatcher::new(name, labels.iter().map(String::as_str))
        };
        Self {
            model,
            matcher: Matcher::new(&model.list),
            values: vec![f64::NAN; model.features.len()],
            categories: model
                .features
                .iter()
                .map(|feature| matcher(&feature.name, feature.categories()))
                .collect(),
            classes: matcher(&model.target, &model.classes),
            rows: 0,
            tallies: vec![(0.0, 0.0); model.evidence.len()],
            confusion: Confusion::new(&[&model.classes[..], &[OTHER_CLASSES.to_owned()]].concat()),
        }
    }

    #[inline]
    pub(super) fn set_number(&mut self, feature: usize, number: f64) {
        self.values[feature] = number;
    }

    #[inline]
    pub(super) fn set_category(&mut self, feature: usize, text: Option<&str>) {
        // An unseen category is present, and equals none that a rule names.
        const UNSEEN: f64 = -1.0;
        let value = |text| self.categories[feature].code(text).map_or(UNSEEN, category_value);
        self.values[feature] = text.map_or(f64::NAN, value);
    }

    /// The position of the rule that decides the current row, whose class is `actual` if known.
    #[inline]
    pub(super) fn decide(&mut self, actual: Option<&str>) -> usize {
        let position = self.matcher.position(|feature| self.values[feature]);
        self.rows += 1;
        if let Some(actual) = actual {
            let actual = self.classes.code(actual).unwrap_or(self.model.classes.len() as u32);
            let predicted = self.model.list.class_at(position);
            self.confusion.add(actual, predicted, 1.0);
            self.tallies[position].0 += 1.0;
            self.tallies[position].1 += f64::from(actual == predicted);
        }
        position
    }

    pub(super) fn finish(mut self, mut notes: Vec<String>) -> Scores {
        let listed =
            self.categories.iter().zip(&self.model.unlisted).filter(|(_, unlisted)| !**unlisted);
        notes.extend(
            listed.flat_map(|(categories, _)| categories.notes()).chain(self.classes.notes()),
        );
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
                .map(|(cover, right)| Evidence::measured(cover, right))
                .collect(),
        }
    }
}
