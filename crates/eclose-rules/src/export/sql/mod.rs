//! A model as one SQL expression.

mod imported;

use eclose_table::parse_date;

use crate::text::{Phrase, number_text, phrase};
use crate::{Condition, Feature, Kind, Model, Test};

/// What the database table is known to hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SqlColumns {
    /// Either clean columns, or the cells of a file as SQLite's `.import` leaves them: numbers as
    /// text, `?` or nothing for a missing cell, and categories with any padding or letter case.
    /// A row gets `NULL` if SQL would misread one of its cells, such as `1,5` or `31/01/2024`.
    #[default]
    AsImported,
    /// Numbers and dates in columns of those types, categories spelt as in the model, and `NULL` for
    /// a missing cell. The SQL is plainer, and standard.
    Typed,
}

impl Model {
    /// One `CASE … END` expression, which gives each row's label.
    pub fn to_sql(&self, columns: SqlColumns) -> String {
        let label = |position| literal(self.label_at(position));
        let mut sql = String::from("CASE\n");
        if columns == SqlColumns::AsImported {
            sql.extend(
                self.features.iter().map(|feature| imported::refusals(feature, &self.source)),
            );
        }
        for (position, rule) in self.list.rules.iter().enumerate() {
            let mut clauses: Vec<String> = Vec::new();
            for clause in
                rule.conditions.iter().flat_map(|condition| self.clauses(condition, columns))
            {
                if !clauses.contains(&clause) {
                    clauses.push(clause);
                }
            }
            sql += &when(&clauses, &label(position));
        }
        if self.list.rules.is_empty() {
            sql += &when(&["1 = 0".into()], &label(0));
        }
        sql + &format!("  ELSE {}\nEND", label(self.rule_count()))
    }

    /// What must all be true for a condition to hold. A comparison with `NULL` never is.
    fn clauses(&self, condition: &Condition, columns: SqlColumns) -> Vec<String> {
        let Phrase { feature, operator, values } = phrase(self, condition);
        let (name, test) = (identifier(feature), &condition.test);
        if let Test::Missing | Test::Present = test {
            let present = self.guards(feature, columns, |_| true).join(" AND ");
            return vec![match (test, present.is_empty()) {
                (Test::Missing, true) => format!("{name} IS NULL"),
                (Test::Missing, false) => format!("({name} IS NULL OR NOT ({present}))"),
                (_, true) => format!("{name} IS NOT NULL"),
                (_, false) => present,
            }];
        }
        let compared = match (columns, &feature.kind) {
            (SqlColumns::AsImported, _) => {
                imported::compared(feature, &self.source, operator, &values)
            }
            (SqlColumns::Typed, Kind::Number) => comparison(&name, operator, &values),
            (SqlColumns::Typed, _) => comparison(&name, operator, &literals(&values)),
        };
        let could_pass = |number| match test {
            Test::In(_) => false,
            Test::NotIn(_) => true,
            _ => feature.kind == Kind::Date || test.passes_number(number),
        };
        [vec![compared], self.guards(feature, columns, could_pass)].concat()
    }

    /// Clauses that keep out missing cells that are not `NULL`, as far as they `could_pass` a test
    /// by reading as some number. Text that is no number reads as 0.
    fn guards(
        &self,
        feature: &Feature,
        columns: SqlColumns,
        could_pass: impl Fn(f64) -> bool,
    ) -> Vec<String> {
        let given = self.source.missing.iter();
        let markers = match &feature.kind {
            Kind::Number => self
                .source
                .missing_numbers()
                .filter(|&number| could_pass(number))
                .map(number_text)
                .collect(),
            Kind::Date => literals(given.filter(|marker| parse_date(marker).is_some())),
            Kind::Category(known) if could_pass(0.0) => {
                literals(given.filter(|marker| !known.contains(marker)))
            }
            _ => Vec::new(),
        };
        let (cell, mut guards) = match columns {
            SqlColumns::Typed => (identifier(feature), Vec::new()),
            SqlColumns::AsImported if could_pass(0.0) => {
                (imported::cell(feature), imported::guards(feature))
            }
            SqlColumns::AsImported => (imported::cell(feature), Vec::new()),
        };
        guards.extend((!markers.is_empty()).then(|| comparison(&cell, "!=", &markers)));
        guards
    }
}

fn when(clauses: &[String], result: &str) -> String {
    format!("  WHEN {}\n    THEN {result}\n", clauses.join("\n    AND "))
}

fn comparison(value: &str, operator: &str, literals: &[String]) -> String {
    match (operator, literals) {
        ("=" | "in", [literal]) => format!("{value} = {literal}"),
        ("=" | "in", _) => format!("{value} IN ({})", literals.join(", ")),
        ("!=" | "not in", [literal]) => format!("{value} <> {literal}"),
        ("!=" | "not in", _) => format!("{value} NOT IN ({})", literals.join(", ")),
        _ => format!("{value} {operator} {}", literals[0]),
    }
}

fn identifier(feature: &Feature) -> String {
    format!("\"{}\"", feature.name.replace('"', "\"\""))
}

fn literal(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}

fn literals(texts: impl IntoIterator<Item: AsRef<str>>) -> Vec<String> {
    texts.into_iter().map(|text| literal(text.as_ref())).collect()
}
