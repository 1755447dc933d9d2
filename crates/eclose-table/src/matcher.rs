//! Matches the texts of a new file to the labels of an earlier one.

use foldhash::HashMap;

use crate::cell::{Reading, parse_number, truth_value};
use crate::error::{counted, excerpt};
use crate::labels::Dictionary;
use crate::names::fold;

/// This many texts beyond the known ones are remembered, so that memory stays bounded.
const REMEMBERED: usize = 10_000;

/// Words for false and true.
const TRUTH_PAIRS: [[&str; 2]; 4] = [["no", "yes"], ["n", "y"], ["f", "t"], ["off", "on"]];

/// A label without its letter case, padding and final period. Labels with one key are one value.
pub fn label_key(label: &str) -> String {
    let mut key = fold(label);
    if key.strip_suffix('.').is_some_and(|rest| !rest.is_empty() && !rest.ends_with('.')) {
        key.pop();
    }
    key
}

/// Finds the known label that a text stands for, and counts those that it had to match or could not.
#[derive(Clone, Debug)]
pub struct LabelMatcher {
    column: String,
    known: Vec<String>,
    /// The known labels and then other texts met, with the answer for each and whether it is exact.
    texts: Dictionary,
    answers: Vec<(Option<u32>, bool)>,
    /// The known label for each key, unless several share it.
    by_key: HashMap<String, Option<u32>>,
    /// The cells matched loosely, and those not matched: how many, and the first.
    respelt: (usize, String),
    unseen: (usize, String),
}

impl LabelMatcher {
    /// `column` names the column in notes. A label's code is its position among `known`.
    pub fn new(column: &str, known: impl IntoIterator<Item: AsRef<str>>) -> Self {
        let known: Vec<String> = known.into_iter().map(|label| label.as_ref().to_owned()).collect();
        let (mut texts, mut answers, mut by_key) =
            (Dictionary::default(), Vec::new(), HashMap::default());
        for (label, code) in known.iter().zip(0..) {
            if texts.intern(label) as usize == answers.len() {
                answers.push((Some(code), true));
                for key in keys(label) {
                    by_key.entry(key).and_modify(|shared| *shared = None).or_insert(Some(code));
                }
            }
        }
        // Databases load a column of such a pair as booleans.
        let keys: Vec<String> = known.iter().map(|label| label_key(label)).collect();
        let is_whole = |pair: &&[&str; 2]| keys.iter().all(|key| pair.contains(&key.as_str()));
        for (truth, word) in TRUTH_PAIRS.iter().find(is_whole).into_iter().flatten().enumerate() {
            if let Some(&code) = by_key.get(*word) {
                by_key.insert(format!("\n{truth}"), code);
            }
        }
        let (respelt, unseen) = Default::default();
        Self { column: column.to_owned(), known, texts, answers, by_key, respelt, unseen }
    }

    /// Matches a text only to the label that has the very same letters.
    pub fn exactly(mut self) -> Self {
        self.by_key.clear();
        self
    }

    /// The code of the label that is this text, or else of the only one with the same
    /// [`label_key`] or the same number (`1.0` or `true` for `1`, and either for `yes`). `None` is a value never seen.
    #[inline]
    pub fn code(&mut self, text: &str) -> Option<u32> {
        let (code, is_exact) = match self.texts.find(text) {
            Some(at) => self.answers[at as usize],
            None => (self.learn(text), false),
        };
        if !is_exact {
            self.count(text, code);
        }
        code
    }

    fn learn(&mut self, text: &str) -> Option<u32> {
        let code = keys(text).find_map(|key| self.by_key.get(&key).copied()).flatten();
        if self.answers.len() < self.known.len() + REMEMBERED {
            self.texts.intern(text);
            self.answers.push((code, false));
        }
        code
    }

    fn count(&mut self, text: &str, code: Option<u32>) {
        let (count, example) = if code.is_some() { &mut self.respelt } else { &mut self.unseen };
        if *count == 0 {
            *example = excerpt(text);
            example.extend(code.map(|code| format!(" to {}", excerpt(&self.known[code as usize]))));
        }
        *count += 1;
    }

    /// A sentence on the cells that were matched loosely, and one on those never seen, if any.
    pub fn notes(&self) -> Vec<String> {
        let column = excerpt(&self.column);
        let note = |(count, example): &(usize, String), verb: &str, rest: &str| {
            (*count > 0).then(|| {
                format!("{column}: {verb} {} {rest}, such as {example}", counted(*count, "cell"))
            })
        };
        let respelt = note(&self.respelt, "matched", "to a value spelt differently in training");
        respelt
            .into_iter()
            .chain(note(&self.unseen, "found", "with a value unseen in training"))
            .collect()
    }
}

/// The label's key, and another for its number if it is one that a float holds exactly.
fn keys(label: &str) -> impl Iterator<Item = String> {
    let number = parse_number(label).filter(|number| number.unit.is_none() && label.len() <= 15);
    let number = number.and_then(|number| match number.reading {
        Reading::Sure(value, _) => Some(format!("\n{value}")),
        Reading::Ambiguous(_) => None,
    });
    let truth = truth_value(label).map(|value| format!("\n{value}"));
    std::iter::once(label_key(label)).chain(number).chain(truth)
}
