//! A model as one SQL expression, which gives what `predict` gives or fails with an error.
//!
//! The types of the table's columns are not known, so a cell is read from its text, as `predict`
//! reads it. The expression starts with the cells that SQL would misread, and fails on those.

mod category;
mod cell;
mod conditions;
mod dialect;
mod expression;
mod moment;
mod number;
mod options;
mod points;

use eclose_table::excerpt;

pub use dialect::Dialect;
pub use options::{SqlColumns, SqlOptions, SqlSelect};

use crate::{Error, Model};
use conditions::Conditions;
use expression::{Branches, number};
use points::Points;

/// The SQL of a scorecard compares each class with every other.
const MOST_TOTALS: usize = 50;

impl Model {
    /// One `CASE … END` expression that gives each row's prediction, for no dialect in particular.
    pub fn to_sql(&self, columns: SqlColumns) -> String {
        let options = SqlOptions { columns, ..SqlOptions::default() };
        self.sql(&options).expect("every model has a prediction")
    }

    /// One `CASE … END` expression over the table's columns. It is an error to select what the
    /// model does not give, or to export points for more than 50 classes.
    pub fn to_sql_with(&self, options: &SqlOptions) -> Result<String, Error> {
        if self.scorecard().is_some_and(|card| card.base.len() > MOST_TOTALS) {
            return Err(Error::Column(format!(
                "points for more than {MOST_TOTALS} classes are too long as SQL; fit a list"
            )));
        }
        self.sql(options)
    }

    fn sql(&self, options: &SqlOptions) -> Result<String, Error> {
        let conditions = Conditions::new(self, options);
        let mut branches = self.selected(&options.select, &conditions)?;
        branches.when.splice(..0, conditions.refusals());
        // A CASE needs a WHEN, and SQL of no dialect needs something that MySQL refuses.
        if branches.when.is_empty() || self.features.is_empty() {
            branches.when.insert(0, (format!("{} = ''", conditions.sql.text("1")), "NULL".into()));
        }
        Ok(branches.to_string())
    }

    fn selected(&self, select: &SqlSelect, conditions: &Conditions) -> Result<Branches, Error> {
        let sql = conditions.sql;
        let by_rule = |result: &dyn Fn(usize) -> String| Branches {
            when: (0..self.rule_count()).map(|at| (conditions.of_rule(at), result(at))).collect(),
            otherwise: result(self.rule_count()),
        };
        let points = self.scorecard().map(|card| Points { model: self, card, conditions });
        Ok(match (select, points) {
            (SqlSelect::Prediction, Some(points)) => points.prediction(),
            (SqlSelect::Prediction, None) => by_rule(&|at| {
                self.amount_at(at).map_or_else(|| sql.literal(self.label_at(at)), number)
            }),
            (SqlSelect::Rule, Some(points)) => points.rule(),
            (SqlSelect::Rule, None) => by_rule(&|at| {
                sql.literal(&self.numbers.get(at).map_or("otherwise".into(), usize::to_string))
            }),
            (SqlSelect::Probability(label), Some(points)) => {
                points.probability(self.class_named(label)?)
            }
            (SqlSelect::Probability(label), None) => {
                let class = self.class_named(label)?;
                let chance = |all: Vec<f64>| number(crate::predict::class_probability(all[class]));
                by_rule(&|at| self.probabilities_at(at).map_or("NULL".into(), chance))
            }
            (SqlSelect::Points, Some(points)) => points.points(),
            (SqlSelect::Points, None) => {
                return Err(Error::Column("a list of rules has no points".into()));
            }
        })
    }

    fn class_named(&self, label: &str) -> Result<usize, Error> {
        self.classes.iter().position(|class| class == label).ok_or_else(|| {
            Error::Column(match self.classes.first() {
                Some(first) => format!(
                    "the model has no class {}; its first is {}",
                    excerpt(label),
                    excerpt(first)
                ),
                None => "the model predicts an amount, so it gives no probabilities".into(),
            })
        })
    }
}
