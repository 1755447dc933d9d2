//! A model as one SQL expression, which gives what `predict` gives or fails with an error.
//!
//! The types of the table's columns are not known, so a cell is read from its text, as `predict`
//! reads it. The expression starts with the cells that SQL would misread, and fails on those.

mod category;
mod cell;
mod dialect;
mod expression;
mod moment;
mod number;

use std::str::FromStr;

use eclose_table::{DateOrder, DecimalMark, excerpt};

pub use dialect::Dialect;

use crate::text::{Phrase, phrase};
use crate::{Condition, Error, Kind, Model, Test};
use category::Category;
use cell::{Cell, Refusal};
use dialect::Syntax;
use moment::{Date, Time};
use number::Number;

/// What the database table is known to hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SqlColumns {
    /// Either clean columns, or the cells of a file as an import leaves them: numbers as text, `?`
    /// or nothing for a missing cell, and categories with any padding or letter case.
    #[default]
    AsImported,
    /// Numbers in columns of a numeric type, categories spelt as in the model, and `NULL` for a
    /// missing cell. The SQL is much shorter.
    Typed,
}

/// The column of `predict` that the SQL gives.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum SqlSelect {
    /// The label.
    #[default]
    Prediction,
    /// The number of the rule that decides the row, or `otherwise`.
    Rule,
}

impl FromStr for SqlSelect {
    type Err = Error;

    /// From the name that `predict` gives the column.
    fn from_str(name: &str) -> Result<Self, Error> {
        match name {
            "prediction" => Ok(Self::Prediction),
            "rule" => Ok(Self::Rule),
            _ => Err(Error::Column(format!("SQL gives prediction or rule, not {}", excerpt(name)))),
        }
    }
}

/// How [`Model::to_sql_with`] writes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SqlOptions {
    /// The database. Without one, the SQL runs in SQLite, PostgreSQL and DuckDB, and MySQL refuses it.
    pub dialect: Option<Dialect>,
    /// What the table holds.
    pub columns: SqlColumns,
    /// What the expression gives.
    pub select: SqlSelect,
    /// The decimal mark of numbers in text columns, if it is not the training table's.
    pub decimal: Option<DecimalMark>,
    /// The order of dates in text columns, if it is not the training table's.
    pub date_order: Option<DateOrder>,
}

impl Model {
    /// One `CASE … END` expression that gives each row's prediction, for no dialect in particular.
    pub fn to_sql(&self, columns: SqlColumns) -> String {
        let options = SqlOptions { columns, ..SqlOptions::default() };
        self.to_sql_with(&options).expect("every model has a prediction")
    }

    /// One `CASE … END` expression over the table's columns. It is an error to select what the
    /// model does not give.
    pub fn to_sql_with(&self, options: &SqlOptions) -> Result<String, Error> {
        if self.class_at(0).is_none() {
            return Err(Error::Column("SQL gives only the labels of a list".into()));
        }
        let writer = Writer::new(self, options);
        let result = |position: usize| match options.select {
            SqlSelect::Prediction => writer.sql.literal(self.label_at(position)),
            SqlSelect::Rule => writer
                .sql
                .literal(&self.numbers.get(position).map_or("otherwise".into(), usize::to_string)),
        };
        let rules = self.list.rules.iter().enumerate().map(|(position, rule)| {
            format!("  WHEN {}\n    THEN {}\n", writer.all_hold(&rule.conditions), result(position))
        });
        let (rules, otherwise) = (rules.collect::<String>(), result(self.rule_count()));
        Ok(format!("CASE\n{}{rules}  ELSE {otherwise}\nEND", writer.refusals()))
    }
}

struct Writer<'a> {
    model: &'a Model,
    sql: Syntax,
    /// For each feature.
    cells: Vec<Cell<'a>>,
    /// For each feature, the numbers that it is compared with.
    thresholds: Vec<Vec<f64>>,
}

impl<'a> Writer<'a> {
    fn new(model: &'a Model, options: &SqlOptions) -> Self {
        let cells = model.features.iter().map(|feature| Cell::new(feature, &model.source, options));
        let mut thresholds = vec![Vec::new(); model.features.len()];
        for condition in model.list.rules.iter().flat_map(|rule| &rule.conditions) {
            thresholds[condition.feature].extend(numbers_in(&condition.test));
        }
        Self { model, sql: Syntax(options.dialect), cells: cells.collect(), thresholds }
    }

    fn number(&self, feature: usize) -> Number<'_> {
        Number::new(&self.cells[feature], &self.thresholds[feature])
    }

    /// A `WHEN` that never holds, for each way in which a cell could be misread.
    fn refusals(&self) -> String {
        let mut branches = String::new();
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
                branches += &format!(
                    "  WHEN CASE WHEN {when}\n      THEN {failure} END = 0\n    THEN NULL\n"
                );
            }
        }
        if self.cells.is_empty() {
            // A CASE needs a WHEN, and SQL of no dialect needs something that MySQL refuses.
            branches = format!("  WHEN {} = ''\n    THEN NULL\n", self.sql.text("1"));
        }
        branches
    }

    /// True if every condition holds, and otherwise false or `NULL`.
    fn all_hold(&self, conditions: &[Condition]) -> String {
        let clauses = conditions.iter().map(|condition| self.holds(condition));
        clauses.collect::<Vec<_>>().join("\n    AND ")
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
