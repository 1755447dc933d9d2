//! A model's conditions and slopes, each by the reader for its kind of column.

use eclose_table::excerpt;

use super::category::Category;
use super::cell::{Cell, Refusal};
use super::dialect::Syntax;
use super::expression::number;
use super::moment::{Date, Time};
use super::number::Number;
use super::options::SqlOptions;
use crate::text::{Phrase, phrase};
use crate::{Condition, Kind, Model, Slope, Test};

pub(super) struct Conditions<'a> {
    model: &'a Model,
    pub(super) sql: Syntax,
    /// For each feature.
    cells: Vec<Cell<'a>>,
    /// For each feature, the numbers that it is compared with.
    thresholds: Vec<Vec<f64>>,
}

impl<'a> Conditions<'a> {
    pub(super) fn new(model: &'a Model, options: &SqlOptions) -> Self {
        let cells = model.features.iter().map(|feature| Cell::new(feature, &model.source, options));
        let mut thresholds = vec![Vec::new(); model.features.len()];
        for condition in model.list.rules.iter().flat_map(|rule| &rule.conditions) {
            thresholds[condition.feature].extend(numbers_in(&condition.test));
        }
        for slope in (0..model.rule_count()).filter_map(|position| model.slope_at(position)) {
            thresholds[slope.feature].extend([slope.from, slope.to]);
        }
        Self { model, sql: Syntax(options.dialect), cells: cells.collect(), thresholds }
    }

    fn number(&self, feature: usize) -> Number<'_> {
        Number::new(&self.cells[feature], &self.thresholds[feature])
    }

    /// A branch that is never taken, for each way in which a cell could be misread.
    pub(super) fn refusals(&self) -> Vec<(String, String)> {
        let mut branches = Vec::new();
        for (feature, _) in self.model.columns() {
            let cell = &self.cells[feature];
            let unreadable = match cell.feature.kind {
                Kind::Number => self.number(feature).refusals(),
                Kind::Date => vec![Date::new(cell).refusal()],
                Kind::Time => vec![Time::new(cell).refusal()],
                Kind::Category(_) | Kind::Item { .. } => {
                    Category::new(cell).refusal().into_iter().collect()
                }
            };
            for Refusal { when, why } in cell.refusal_if_absent().into_iter().chain(unreadable) {
                let failure = self.sql.failure(&format!("{} {why}", excerpt(cell.name)), &cell.raw);
                branches.push((
                    format!("CASE WHEN {when}\n      THEN {failure} END = 0"),
                    "NULL".into(),
                ));
            }
        }
        branches
    }

    /// True if every condition of a rule holds, and otherwise false or `NULL`.
    pub(super) fn of_rule(&self, position: usize) -> String {
        let clauses = self.model.list.rules[position]
            .conditions
            .iter()
            .map(|condition| self.holds(condition));
        clauses.reduce(|all, clause| all + "\n    AND " + &clause).unwrap_or("TRUE".into())
    }

    /// As [`Slope::steps`], by the same arithmetic.
    pub(super) fn steps(&self, &Slope { feature, step, from, to, missing }: &Slope) -> String {
        let value = format!("COALESCE({}, {})", self.number(feature).amount(), number(missing));
        let value = self.sql.double(&self.sql.clamp(&value, from.min(to), from.max(to)));
        format!("ABS({value} - {}) / {}", number(from), number(step))
    }

    fn holds(&self, condition: &Condition) -> String {
        let Phrase { feature, operator, values } = phrase(self.model, condition);
        let (cell, numbers) = (&self.cells[condition.feature], numbers_in(&condition.test));
        match feature.kind {
            Kind::Number => self.number(condition.feature).compared(operator, numbers),
            Kind::Date => Date::new(cell).compared(operator, numbers),
            Kind::Time => Time::new(cell).compared(operator, numbers),
            Kind::Category(_) | Kind::Item { .. } => {
                Category::new(cell).compared(operator, &values)
            }
        }
    }
}

fn numbers_in(test: &Test) -> &[f64] {
    match test {
        Test::AtMost(number)
        | Test::Above(number)
        | Test::Below(number)
        | Test::AtLeast(number) => std::slice::from_ref(number),
        Test::AnyOf(numbers) | Test::NoneOf(numbers) => numbers,
        _ => &[],
    }
}
