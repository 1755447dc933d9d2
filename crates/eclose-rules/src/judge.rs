//! What a model of any form says of one row. Files, tables in memory and folds all come here.

use std::collections::HashMap;

use eclose_table::excerpt;

use crate::matcher::{Matcher, category_value};
use crate::measures::{ErrorSums, Forecast};
use crate::model::Outcomes;
use crate::{AmountErrors, Error, Feature, MISSING, Model, Scorecard, TrainingSet, Values};

/// A category that training never saw is present, and equals none that a rule names.
pub(crate) const UNSEEN: f64 = -1.0;
/// The most rules that are given as the reasons for a score.
const MOST_REASONS: usize = 3;

/// What a model says of one row.
#[derive(Clone, Copy)]
pub(crate) struct Verdict<'a> {
    /// The position of the rule that decided it, in a list. The default rule follows the others.
    pub(crate) position: usize,
    pub(crate) class: u32,
    /// The amount; or, on a scorecard for classes, the total that speaks for the label.
    pub(crate) total: f64,
    /// For each class. It is empty for amounts, and for a rule that has no precision.
    pub(crate) probabilities: &'a [f64],
    /// The lines of a scorecard that applied, each with what it added to `total`.
    pub(crate) contributions: &'a [(usize, f64)],
}

impl Verdict<'_> {
    /// The positions of the lines that raised the total most, from the first.
    pub(crate) fn reasons(&self) -> impl Iterator<Item = usize> + use<> {
        let mut most = [(0, 0.0); MOST_REASONS];
        for &contribution in self.contributions {
            if let Some(place) = most.iter().position(|other| contribution.1 > other.1) {
                most.copy_within(place..MOST_REASONS - 1, place + 1);
                most[place] = contribution;
            }
        }
        most.into_iter().filter(|reason| reason.1 > 0.0).map(|reason| reason.0)
    }
}

/// Takes a row's cells one at a time, and gives its verdict.
pub(crate) struct Judge<'a> {
    model: &'a Model,
    pub(crate) matcher: Matcher,
    /// For each feature, the row's range in the matcher.
    pub(crate) ranges: Vec<u32>,
    /// For each feature that has a slope, the row's number.
    pub(crate) numbers: Vec<f64>,
    /// For each rule of a list. A scorecard has one, which is written anew for each row.
    probabilities: Vec<Vec<f64>>,
    totals: Vec<f64>,
    contributions: Vec<(usize, f64)>,
}

impl<'a> Judge<'a> {
    pub(crate) fn new(model: &'a Model) -> Self {
        let of_rule = |position| model.probabilities_at(position).unwrap_or_default();
        let features = model.features.len();
        Self {
            model,
            matcher: Matcher::new(&model.list, features),
            ranges: vec![0; features],
            numbers: vec![f64::NAN; features],
            probabilities: match model.outcomes {
                Outcomes::Points(_) => vec![vec![0.0; model.classes.len()]],
                _ => (0..=model.rule_count()).map(of_rule).collect(),
            },
            totals: Vec::new(),
            contributions: Vec::new(),
        }
    }

    /// Takes a number, or a [`category_value`].
    #[inline]
    pub(crate) fn set(&mut self, feature: usize, value: f64) {
        (self.ranges[feature], self.numbers[feature]) = (self.matcher.range(feature, value), value);
    }

    #[inline]
    pub(crate) fn verdict(&mut self) -> Verdict<'_> {
        if let Outcomes::Points(card) = &self.model.outcomes {
            return self.add_up(card);
        }
        self.verdict_at(self.matcher.position(&self.ranges))
    }

    /// That of a list's rule.
    #[inline]
    pub(crate) fn verdict_at(&self, position: usize) -> Verdict<'_> {
        Verdict {
            position,
            class: self.model.list.class_at(position),
            total: self.model.amount_at(position).unwrap_or(f64::NAN),
            probabilities: &self.probabilities[position],
            contributions: &[],
        }
    }

    fn add_up(&mut self, card: &Scorecard) -> Verdict<'_> {
        self.totals.clone_from(&card.base);
        self.contributions.clear();
        self.matcher.for_each_match(&self.ranges, card.lines.len(), |position| {
            let line = &card.lines[position];
            let steps = line.slope.map_or(1.0, |slope| slope.steps(self.numbers[slope.feature]));
            self.totals
                .iter_mut()
                .zip(&line.points)
                .for_each(|(total, points)| *total += points * steps);
            self.contributions.push((position, steps));
        });
        let probabilities = &mut self.probabilities[0];
        let class = card.odds.as_ref().map_or(0, |odds| odds.judge(&self.totals, probabilities));
        let total = if self.totals.len() == 1 { 0 } else { class as usize };
        for (position, steps) in &mut self.contributions {
            *steps *= card.lines[*position].points[total];
        }
        Verdict {
            position: 0,
            class,
            total: self.totals[total],
            probabilities,
            contributions: &self.contributions,
        }
    }
}

/// One of a model's features among those of a training set.
pub(crate) struct Cells<'a> {
    pub(crate) values: &'a Values,
    /// For each of the set's categories, the model's [`category_value`].
    categories: Vec<f64>,
}

impl Cells<'_> {
    /// As [`Judge::set`] takes it.
    #[inline]
    pub(crate) fn value(&self, row: usize) -> f64 {
        match self.values {
            Values::Numbers(numbers) => numbers[row],
            Values::Categories { codes, .. } => {
                self.categories.get(codes[row] as usize).copied().unwrap_or(f64::NAN)
            }
        }
    }
}

impl Model {
    /// The share of the rows of `data` that it predicts rightly, by their weights before balancing.
    /// Names must match exactly; [`predict`](Self::predict) is for tables from elsewhere.
    pub fn accuracy(&self, data: &TrainingSet) -> Result<f64, Error> {
        let (classes, mut total, mut right) =
            (codes_among(&self.classes, data.class_names()), 0.0, 0.0);
        self.judge_rows(data, 0..data.rows(), |row, verdict| {
            let is_right = classes.get(verdict.class as usize) == Some(&data.classes()[row]);
            total += data.row_weight(row);
            right += if is_right { data.row_weight(row) } else { 0.0 };
        })?;
        Ok(right / total)
    }

    /// How close it comes to the amounts of `data`, if both are of amounts.
    pub fn errors(&self, data: &TrainingSet) -> Result<Option<AmountErrors>, Error> {
        let Some(amounts) = data.amounts().filter(|_| self.classes.is_empty()) else {
            return Ok(None);
        };
        let mut sums = ErrorSums::default();
        self.judge_rows(data, 0..data.rows(), |row, verdict| {
            sums.add(Forecast {
                predicted: verdict.total,
                actual: amounts[row],
                weight: data.row_weight(row),
            });
        })?;
        Ok(Some(sums.errors()))
    }

    /// Calls `visit` with each of `rows` and its verdict, whose classes are the model's own.
    pub(crate) fn judge_rows(
        &self,
        data: &TrainingSet,
        rows: impl Iterator<Item = usize>,
        mut visit: impl FnMut(usize, Verdict<'_>),
    ) -> Result<(), Error> {
        let (cells, mut judge) = (self.cells_in(data)?, Judge::new(self));
        for row in rows {
            cells
                .iter()
                .enumerate()
                .for_each(|(feature, cells)| judge.set(feature, cells.value(row)));
            visit(row, judge.verdict());
        }
        Ok(())
    }

    /// Names must match exactly.
    pub(crate) fn cells_in<'d>(&self, data: &'d TrainingSet) -> Result<Vec<Cells<'d>>, Error> {
        let cells = |feature: &Feature| {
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
            let codes = codes_among(data.features()[at].categories(), feature.categories());
            let value = |code| if code == MISSING { UNSEEN } else { category_value(code) };
            Ok(Cells {
                values: &data.values()[at],
                categories: codes.into_iter().map(value).collect(),
            })
        };
        self.features.iter().map(cells).collect()
    }
}

/// The position of each name in `all`, or [`MISSING`].
pub(crate) fn codes_among(names: &[String], all: &[String]) -> Vec<u32> {
    let codes: HashMap<&String, u32> = all.iter().zip(0..).collect();
    names.iter().map(|name| codes.get(name).copied().unwrap_or(MISSING)).collect()
}
