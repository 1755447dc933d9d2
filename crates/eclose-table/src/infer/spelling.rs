//! Merges categories that are one value spelt in several ways.

use crate::column::Categories;
use crate::error::{counted, excerpt};
use crate::labels::{Dictionary, Labels};
use crate::matcher::label_key;

/// Gives each group of spellings its commonest one, and returns a note if any row changed.
pub(super) fn merge_spellings(categories: &mut Categories, column: &str) -> Option<String> {
    let mut keys = Dictionary::default();
    let groups: Vec<u32> =
        categories.labels().map(|label| keys.intern(&label_key(label))).collect();
    if keys.labels.len() == groups.len() {
        return None;
    }
    let counts = categories.counts();
    let rank = |code: usize| (counts[code], categories.label(code as u32));
    let mut commonest = vec![None; keys.labels.len()];
    for (code, &group) in groups.iter().enumerate() {
        let best = &mut commonest[group as usize];
        *best = best.filter(|&best| rank(best) > rank(code)).or(Some(code));
    }
    let commonest: Vec<usize> = commonest.into_iter().flatten().collect();
    let kept = |code: usize| commonest[groups[code] as usize];
    let merged = (0..groups.len()).filter(|&code| kept(code) != code);

    // In short codes, case carries meaning (the genotypes AA, Aa and aa) unless it is a rare slip.
    let is_short = categories.labels().all(|label| label.chars().count() <= 2);
    if is_short && merged.clone().any(|code| counts[code] * 5 >= counts[kept(code)]) {
        return None;
    }
    let example = merged.clone().next()?;
    let [from, to] = [example, kept(example)].map(|code| excerpt(categories.label(code as u32)));
    let cells = counted(merged.map(|code| counts[code]).sum(), "cell");
    let mut labels = Labels::default();
    for &code in &commonest {
        labels.push(categories.label(code as u32));
    }
    categories.recode(&groups, labels);
    Some(format!(
        "{}: matched {cells} to a commoner spelling, such as {from} to {to}",
        excerpt(column)
    ))
}
