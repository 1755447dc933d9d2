//! Pieces of SQL that every database writes alike.

use std::fmt;

use crate::text::number_text;

/// A whole `CASE … END`.
pub(super) struct Branches {
    /// Each condition with its result.
    pub(super) when: Vec<(String, String)>,
    pub(super) otherwise: String,
}

impl fmt::Display for Branches {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "CASE")?;
        self.when
            .iter()
            .try_for_each(|(when, then)| writeln!(out, "  WHEN {when}\n    THEN {then}"))?;
        write!(out, "  ELSE {}\nEND", self.otherwise)
    }
}

/// A number that every database reads as this very double.
pub(super) fn number(value: f64) -> String {
    // Without an exponent it is a decimal, which DuckDB converts exactly only if it is short.
    Some(number_text(value)).filter(|text| text.len() <= 15).unwrap_or_else(|| format!("{value:e}"))
}

pub(super) fn is_in(value: &str, literals: &[String]) -> String {
    match literals {
        [literal] => format!("{value} = {literal}"),
        _ => format!("{value} IN ({})", literals.join(", ")),
    }
}

/// `operator` is one of the model's own.
pub(super) fn comparison(value: &str, operator: &str, literals: &[String]) -> String {
    match operator {
        "=" | "in" => is_in(value, literals),
        "!=" | "not in" => format!("{value} NOT IN ({})", literals.join(", ")),
        "is missing" => format!("{value} IS NULL"),
        "is not missing" => format!("{value} IS NOT NULL"),
        _ => format!("{value} {operator} {}", literals[0]),
    }
}

pub(super) fn any(clauses: &[String]) -> String {
    match clauses {
        [clause] => clause.clone(),
        _ => format!("({})", clauses.join("\n      OR ")),
    }
}

pub(super) fn all(clauses: &[String]) -> String {
    format!("({})", clauses.join("\n      AND "))
}

/// The value beside the first condition that holds, or else `NULL`.
pub(super) fn first_of(branches: &[(String, String)]) -> String {
    let branches =
        branches.iter().map(|(when, then)| format!("\n      WHEN {when}\n      THEN {then}"));
    format!("CASE{} END", branches.collect::<String>())
}

/// `value`, but `NULL` where it is one of the `literals`.
pub(super) fn unless(value: String, literals: impl IntoIterator<Item = String>) -> String {
    literals.into_iter().fold(value, |value, literal| format!("NULLIF({value}, {literal})"))
}
