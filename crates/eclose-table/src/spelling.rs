//! Decides whether texts that are nearly the same are one value, like `Yes` and `yes`, or several,
//! like the genotypes `AaBb` and `aabb` or the versions 1.1 and 1.10.

use std::collections::BTreeMap;

use foldhash::HashMap;

use crate::column::{Categories, Column, MISSING, SetAside, Spelling, Values};
use crate::error::{counted, excerpt};
use crate::kind::Kind;
use crate::labels::{Dictionary, Labels};
use crate::matcher::label_key;

/// A column of numbers keeps the texts of up to this many. A target of classes has fewer.
pub(crate) const KEPT_SPELLINGS: usize = 64;
/// A spelling is a slip if another is over this many times as common.
const SLIP: usize = 5;
/// More numbers than this are amounts, even if some were written both as 2.5 and as 2.50.
const MOST_VERSIONS: usize = 30;

/// Gives each group of spellings its commonest one, unless their letter case is a code.
/// Returns a note if any row changed.
pub(crate) fn merge_spellings(column: &mut Column) -> Option<String> {
    let Values::Categories(categories) = &mut column.values else { return None };
    let mut keys = Dictionary::default();
    let groups: Vec<u32> =
        categories.labels().map(|label| keys.intern(&label_key(label))).collect();
    if keys.labels.len() == groups.len() {
        return None;
    }
    let counts = categories.counts();
    let label = |code: usize| categories.label(code as u32);
    let rank = |code: usize| (counts[code], label(code));
    let mut commonest = vec![None; keys.labels.len()];
    for (code, &group) in groups.iter().enumerate() {
        let best = &mut commonest[group as usize];
        *best = best.filter(|&best| rank(best) > rank(code)).or(Some(code));
    }
    let commonest: Vec<usize> = commonest.into_iter().flatten().collect();
    let kept = |code: usize| commonest[groups[code] as usize];
    let merged = (0..groups.len()).filter(|&code| kept(code) != code);

    let is_short = categories.labels().all(|label| label.chars().count() <= 2);
    let is_common = |&code: &usize| counts[code] * SLIP >= counts[kept(code)];
    // One odd pattern of capitals is a name, such as McDonald. Two of the same letters are codes.
    let mut patterns = HashMap::default();
    let is_second_pattern = |code: usize| {
        let letters: String = label(code).matches(char::is_alphabetic).collect();
        has_hump(label(code)) && *patterns.entry(groups[code]).or_insert(letters.clone()) != letters
    };
    if is_short && merged.clone().any(|code| is_common(&code))
        || (0..groups.len()).filter(is_common).any(is_second_pattern)
    {
        column.notation.is_exact = true;
        return None;
    }
    let example = merged.clone().next()?;
    let [from, to] = [example, kept(example)].map(|code| excerpt(label(code)));
    let cells = counted(merged.map(|code| counts[code]).sum(), "cell");
    let mut labels = Labels::default();
    for &code in &commonest {
        labels.push(label(code));
    }
    column.spelling = Spelling::Rows(categories.clone());
    categories.recode(&groups, labels);
    categories.sort_labels();
    let name = excerpt(&column.name);
    Some(format!(
        "{}{cells} to a commoner spelling, such as {from} to {to}; if they differ, set `exact` to {name}",
        start_of_note(column)
    ))
}

fn start_of_note(column: &Column) -> String {
    format!("{}: matched ", excerpt(&column.name))
}

/// Whether a capital follows a small letter, which no change of letter case brings about.
fn has_hump(text: &str) -> bool {
    text.chars()
        .zip(text.chars().skip(1))
        .any(|(one, next)| one.is_lowercase() && next.is_uppercase())
}

fn differ_in_zeros(long: &str, short: &str) -> bool {
    if long.len() <= short.len() {
        return false;
    }
    let leading = || long.strip_suffix(short).filter(|_| !short.contains(['.', ',']));
    let extra = long.strip_prefix(short).filter(|_| short.contains(['.', ','])).or_else(leading);
    extra.is_some_and(|extra| extra.bytes().all(|byte| byte == b'0'))
}

/// Whether a column's numbers are codes, since some differ only in their zeros and they are few.
pub(crate) fn are_versions(column: &Column) -> bool {
    let Spelling::Rows(texts) = &column.spelling else { return false };
    column.kind() == Kind::Numeric
        && texts.label_count() <= MOST_VERSIONS.min(column.rows() / 2)
        && has_twins(texts)
}

/// Whether one number is another with more zeros, as in 1.10 and 1.1, or 01 and 1.
pub(crate) fn has_twins(numbers: &Categories) -> bool {
    let mut with_zeros =
        numbers.labels().filter(|text| text.starts_with('0') || text.ends_with('0'));
    numbers.label_count() <= KEPT_SPELLINGS
        && with_zeros.any(|long| numbers.labels().any(|short| differ_in_zeros(long, short)))
}

/// Whether the column has a value that the file spells in ways that could mean different things.
pub(crate) fn has_merged_spellings(column: &Column) -> bool {
    match (&column.spelling, column.kind()) {
        (Spelling::Rows(texts), Kind::Numeric) => has_twins(texts),
        (Spelling::Rows(_), Kind::Categorical) => true,
        _ => false,
    }
}

/// Makes each of the file's spellings a category again, and says so in place of the earlier note.
pub(crate) fn restore_spellings(column: &mut Column, reason: &str, notes: &mut Vec<String>) {
    let Spelling::Rows(texts) = &column.spelling else { return };
    let mut texts = texts.clone();
    texts.sort_labels();
    let set_aside = column.set_aside.filter(|&reason| reason != SetAside::Constant);
    let padded_name = column.padded_name.take();
    *column =
        Column { set_aside, padded_name, ..Column::new(column.name(), Values::Categories(texts)) };
    column.notation.is_exact = true;
    let merged = start_of_note(column);
    notes.retain(|note| !note.starts_with(&merged));
    notes.push(format!("{}: kept every spelling apart, {reason}", excerpt(&column.name)));
}

/// Whether some value has spellings whose rows differ in their classes by far more than chance.
pub(crate) fn classes_tell_spellings_apart(column: &Column, classes: &[u32]) -> bool {
    let Spelling::Rows(texts) = &column.spelling else { return false };
    let values = counts_by_value(column, texts, classes);
    let tests = values.values().map(g_test);
    let pooled = tests.clone().fold((0.0, 0.0), |sum, test| (sum.0 + test.0, sum.1 + test.1));
    tests.chain([pooled]).any(|(statistic, freedom)| is_significant(statistic, freedom))
}

/// For each value, the number of rows with each spelling and class.
fn counts_by_value(
    column: &Column,
    texts: &Categories,
    classes: &[u32],
) -> BTreeMap<u64, BTreeMap<[u32; 2], f64>> {
    // The last row with each spelling and class, and how many there are.
    let mut pairs = HashMap::<[u32; 2], (usize, f64)>::default();
    for (row, (&spelling, &class)) in texts.codes().iter().zip(classes).enumerate() {
        let (last, count) = pairs.entry([spelling, class]).or_default();
        (*last, *count) = (row, *count + 1.0);
    }
    let mut values = BTreeMap::<_, BTreeMap<_, _>>::new();
    for (pair @ [_, class], (row, count)) in pairs {
        let value = match &column.values {
            _ if class == MISSING || column.is_missing(row) => continue,
            Values::Categories(categories) => categories.codes[row].into(),
            Values::Numbers(cells) | Values::Dates(cells) | Values::Times(cells) => {
                cells[row].to_bits()
            }
        };
        values.entry(value).or_default().insert(pair, count);
    }
    values
}

/// The likelihood-ratio statistic for independence in a table of counts, and its degrees of freedom.
fn g_test(counts: &BTreeMap<[u32; 2], f64>) -> (f64, f64) {
    let margins = [0, 1].map(|side| {
        let mut margin = BTreeMap::<u32, f64>::new();
        counts.iter().for_each(|(cell, count)| *margin.entry(cell[side]).or_default() += count);
        margin
    });
    let total: f64 = counts.values().sum();
    let term = |(cell, &count): (&[u32; 2], &f64)| {
        count * (count * total / (margins[0][&cell[0]] * margins[1][&cell[1]])).ln()
    };
    let freedom = (margins[0].len() - 1) * (margins[1].len() - 1);
    (2.0 * counts.iter().map(term).sum::<f64>(), freedom as f64)
}

/// Roughly, whether chance gives so large a statistic less than once in 100,000 times. The first
/// term is not `freedom` itself, because sparse tables raise the mean by up to 2 ln 2.
fn is_significant(statistic: f64, freedom: f64) -> bool {
    statistic > 1.4 * freedom + 4.0 * (2.0 * freedom).sqrt() + 13.0
}
