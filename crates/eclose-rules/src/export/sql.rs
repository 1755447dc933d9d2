//! A model as one SQL expression.

use std::collections::HashSet;

use eclose_table::{MISSING_TEXTS, parse_date};

use crate::text::{Phrase, number_text, phrase};
use crate::training::Source;
use crate::{Condition, Feature, Kind, Model, Test};

/// What the database table is known to hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SqlColumns {
    /// Either clean columns, or the cells of a file as SQLite's `.import` leaves them: numbers as
    /// text, `?` or nothing for a missing cell, and categories with any padding or letter case.
    #[default]
    AsImported,
    /// Numbers and dates in columns of those types, categories spelt as in the model, and `NULL` for
    /// a missing cell. The SQL is plainer.
    Typed,
}

impl Model {
    /// One `CASE … END` expression in standard SQL, which gives each row's label.
    pub fn to_sql(&self, columns: SqlColumns) -> String {
        let label = |position| literal(self.label_at(position));
        let mut sql = String::from("CASE\n");
        for (position, rule) in self.list.rules.iter().enumerate() {
            let mut clauses: Vec<String> = Vec::new();
            for clause in
                rule.conditions.iter().flat_map(|condition| self.clauses(condition, columns))
            {
                if !clauses.contains(&clause) {
                    clauses.push(clause);
                }
            }
            sql +=
                &format!("  WHEN {}\n    THEN {}\n", clauses.join("\n    AND "), label(position));
        }
        if self.list.rules.is_empty() {
            sql += &format!("  WHEN 1 = 0 THEN {}\n", label(0));
        }
        sql + &format!("  ELSE {}\nEND", label(self.rule_count()))
    }

    /// What must all be true for a condition to hold. A comparison with `NULL` never is.
    fn clauses(&self, condition: &Condition, columns: SqlColumns) -> Vec<String> {
        let Phrase { feature, operator, values } = phrase(self, condition);
        let column = SqlColumn::new(feature, columns, &self.source);
        match condition.test {
            Test::Missing | Test::Present => {
                let name = &column.name;
                let present = column.guards(|_| true).join(" AND ");
                let clause = match (&condition.test, present.is_empty()) {
                    (Test::Missing, true) => format!("{name} IS NULL"),
                    (Test::Missing, false) => format!("({name} IS NULL OR NOT ({present}))"),
                    (_, true) => format!("{name} IS NOT NULL"),
                    (_, false) => present,
                };
                vec![clause]
            }
            ref test => {
                let could_pass = |number| match test {
                    Test::In(_) => false,
                    Test::NotIn(_) => true,
                    _ => feature.kind == Kind::Date || test.passes_number(number),
                };
                [vec![column.compared(operator, values)], column.guards(could_pass)].concat()
            }
        }
    }
}

struct SqlColumn<'a> {
    name: String,
    kind: &'a Kind,
    is_imported: bool,
    /// Whether categories can be compared without their padding and letter case.
    is_folded: bool,
    source: &'a Source,
}

impl<'a> SqlColumn<'a> {
    fn new(feature: &'a Feature, columns: SqlColumns, source: &'a Source) -> Self {
        let (is_imported, mut folded) = (columns == SqlColumns::AsImported, HashSet::new());
        Self {
            name: format!("\"{}\"", feature.name.replace('"', "\"\"")),
            kind: &feature.kind,
            is_imported,
            is_folded: is_imported
                && feature
                    .categories()
                    .iter()
                    .all(|name| folded.insert(name.trim().to_lowercase())),
            source,
        }
    }

    fn compared(&self, operator: &str, mut values: Vec<String>) -> String {
        let mut value = self.value();
        // As text, a time of day may follow a T, and may lack its seconds.
        if self.is_imported
            && *self.kind == Kind::Date
            && values.iter().any(|date| date.contains(':'))
        {
            value = format!("REPLACE(CAST({value} AS VARCHAR(32)), 'T', ' ')");
            if let ("<" | ">=", Some(minute)) = (operator, values[0].strip_suffix(":00")) {
                values[0] = minute.to_owned();
            }
        }
        comparison(
            &value,
            operator,
            &values.iter().map(|text| self.literal(text)).collect::<Vec<_>>(),
        )
    }

    /// The cell, ready to be compared.
    fn value(&self) -> String {
        match self.kind {
            // SQLite would compare text as text, and find that '12' <= '5'.
            Kind::Number if self.is_imported => format!("{} + 0", self.name),
            Kind::Category(_) if self.is_folded => format!("LOWER(TRIM({}))", self.name),
            _ => self.name.clone(),
        }
    }

    fn literal(&self, text: &str) -> String {
        match self.kind {
            Kind::Number => text.to_owned(),
            // Databases differ on which letters have a lower case, so they fold both sides.
            Kind::Category(_) if self.is_folded && text != text.to_lowercase() => {
                format!("LOWER({})", literal(text.trim_matches(' ')))
            }
            Kind::Category(_) if self.is_folded => literal(text.trim_matches(' ')),
            _ => literal(text),
        }
    }

    /// Clauses that keep out missing cells that are not `NULL`, as far as they `could_pass` a test
    /// by reading as some number. Text that is no number reads as 0.
    fn guards(&self, could_pass: impl Fn(f64) -> bool) -> Vec<String> {
        let name = &self.name;
        let (mut guards, mut markers) = (Vec::new(), Vec::new());
        match self.kind {
            Kind::Number => {
                if self.is_imported && could_pass(0.0) {
                    guards.push(format!("{name} = CAST({name} AS DOUBLE PRECISION)"));
                }
                let numbers = self.source.missing_numbers().filter(|&number| could_pass(number));
                markers.extend(numbers.map(number_text));
            }
            Kind::Date => {
                if self.is_imported {
                    guards.push(format!("{name} BETWEEN '0001-01-01' AND '9999-12-31 23:59:59'"));
                }
                let dates =
                    self.source.missing.iter().filter(|marker| parse_date(marker).is_some());
                markers.extend(dates.map(|marker| literal(marker)));
            }
            Kind::Category(known) if could_pass(0.0) => {
                let mut usual = if self.is_imported { MISSING_TEXTS.to_vec() } else { Vec::new() };
                // One pattern stands for all of a spreadsheet's errors, if no category looks like them.
                if self.is_imported && !known.iter().any(|name| name.starts_with('#')) {
                    usual.retain(|text| !text.starts_with('#'));
                    guards.push(format!("TRIM({name}) NOT LIKE '#%'"));
                }
                let texts = usual.into_iter().chain(self.source.missing.iter().map(String::as_str));
                markers.extend(
                    texts
                        .filter(|text| !known.iter().any(|name| name == text))
                        .map(|text| self.literal(text)),
                );
            }
            Kind::Category(_) => {}
        }
        if !markers.is_empty() {
            guards.push(comparison(
                &self.value(),
                if markers.len() == 1 { "!=" } else { "not in" },
                &markers,
            ));
        }
        guards
    }
}

fn comparison(value: &str, operator: &str, literals: &[String]) -> String {
    match (operator, literals) {
        ("!=", [literal]) => format!("{value} <> {literal}"),
        (_, [literal]) => format!("{value} {operator} {literal}"),
        _ => format!("{value} {} ({})", operator.to_uppercase(), literals.join(", ")),
    }
}

fn literal(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}
