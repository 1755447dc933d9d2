//! Finding columns by name or position.

use crate::error::{Error, Result, counted, excerpt};

/// A name without its letter case and padding.
pub(crate) fn fold(name: &str) -> String {
    name.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

/// Whether two names differ only in letter case and padding.
pub fn same_name(one: &str, other: &str) -> bool {
    fold(one) == fold(other)
}

/// The index of the column with this name, whatever its case and padding, or else at this
/// position from 1. The error gives the nearest name.
pub fn find_column(names: &[impl AsRef<str>], wanted: &str) -> Result<usize> {
    let position = wanted.trim().parse::<usize>().ok().filter(|at| (1..=names.len()).contains(at));
    find_name(names, wanted).or_else(|error| position.map(|at| at - 1).ok_or(error))
}

/// As [`find_column`], but a number is only ever a name.
pub(crate) fn find_name(names: &[impl AsRef<str>], wanted: &str) -> Result<usize> {
    let names = || names.iter().map(AsRef::as_ref);
    let folded = fold(wanted);
    let exact = names().position(|name| name == wanted);
    exact.or_else(|| names().position(|name| fold(name) == folded)).ok_or_else(|| Error::NoColumn {
        name: wanted.to_owned(),
        hint: hint(&names().collect::<Vec<_>>(), &folded),
    })
}

fn hint(names: &[&str], wanted: &str) -> String {
    const LISTED: usize = 8;
    let likeness = |name: &str| strsim::jaro_winkler(&fold(name), wanted);
    let scored = names.iter().rev().map(|name| (likeness(name), name));
    match scored.max_by(|one, other| one.0.total_cmp(&other.0)) {
        Some((likeness, name)) if likeness >= 0.75 => format!("the nearest is {}", excerpt(name)),
        _ => {
            let listed: Vec<_> = names.iter().take(LISTED).map(|name| excerpt(name)).collect();
            let more = if names.len() > LISTED { ", …" } else { "" };
            format!("the table has {}: {}{more}", counted(names.len(), "column"), listed.join(", "))
        }
    }
}
