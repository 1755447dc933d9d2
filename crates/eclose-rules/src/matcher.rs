//! Finds the first rule that matches a row, without a branch for each condition.
//!
//! A feature's thresholds cut its values into ranges, and each range has a bit for every rule that
//! it leaves possible. The lowest bit that all the features leave is the rule that fires.

use std::collections::BTreeMap;

use crate::{MISSING, Rule, RuleList, Test, TrainingSet, Values};

const RULES_IN_BLOCK: usize = u64::BITS as usize;

pub(crate) struct Matcher {
    blocks: Vec<Vec<Ranges>>,
    rules: usize,
}

/// What one feature says about one block of rules.
struct Ranges {
    feature: usize,
    /// The upper end of each range but the last, in order.
    ends: Vec<f64>,
    /// The rules left possible by each range, and then by a missing value.
    possible: Vec<u64>,
}

/// A category as [`Matcher::position`] takes it.
#[inline]
pub(crate) fn category_value(code: u32) -> f64 {
    if code == MISSING { f64::NAN } else { f64::from(code) }
}

impl Matcher {
    pub(crate) fn new(list: &RuleList) -> Self {
        Self {
            blocks: list.rules.chunks(RULES_IN_BLOCK).map(block).collect(),
            rules: list.rules.len(),
        }
    }

    /// The position of the rule that decides a row. The default rule follows the others.
    #[inline]
    pub(crate) fn position(&self, value_of: impl Fn(usize) -> f64) -> usize {
        for (index, block) in self.blocks.iter().enumerate() {
            let possible = block
                .iter()
                .fold(u64::MAX, |possible, ranges| possible & ranges.at(value_of(ranges.feature)));
            if possible != 0 {
                // In a block that is not full, the first spare bit is the default rule's.
                return index * RULES_IN_BLOCK + possible.trailing_zeros() as usize;
            }
        }
        self.rules
    }

    /// The position for each row of `data`, whose codes the rules must use.
    pub(crate) fn positions(self, data: &TrainingSet) -> impl Iterator<Item = usize> {
        (0..data.rows()).map(move |row| {
            self.position(|feature| match &data.values()[feature] {
                Values::Numbers(numbers) => numbers[row],
                Values::Categories { codes, .. } => category_value(codes[row]),
            })
        })
    }
}

fn block(rules: &[Rule]) -> Vec<Ranges> {
    let mut tests: BTreeMap<usize, Vec<(usize, Test)>> = BTreeMap::new();
    for (bit, rule) in rules.iter().enumerate() {
        for condition in &rule.conditions {
            tests.entry(condition.feature).or_default().push((bit, on_numbers(&condition.test)));
        }
    }
    tests.into_iter().map(|(feature, tests)| Ranges::new(feature, &tests)).collect()
}

fn on_numbers(test: &Test) -> Test {
    let numbers = |codes: &[u32]| codes.iter().copied().map(category_value).collect();
    match test {
        Test::In(codes) => Test::AnyOf(numbers(codes)),
        Test::NotIn(codes) => Test::NoneOf(numbers(codes)),
        _ => test.clone(),
    }
}

impl Ranges {
    fn new(feature: usize, tests: &[(usize, Test)]) -> Self {
        let mut ends = Vec::new();
        for (_, test) in tests {
            match test {
                Test::AtMost(threshold) | Test::Above(threshold) => ends.push(*threshold),
                Test::Below(threshold) | Test::AtLeast(threshold) => {
                    ends.push(threshold.next_down())
                }
                Test::AnyOf(numbers) | Test::NoneOf(numbers) => {
                    ends.extend(numbers.iter().flat_map(|&number| [number.next_down(), number]));
                }
                _ => {}
            }
        }
        ends.sort_by(f64::total_cmp);
        ends.dedup();
        let possible_at = |value: f64| {
            let failed = tests.iter().filter(|(_, test)| !test.passes_number(value));
            failed.fold(u64::MAX, |possible, (bit, _)| possible & !(1 << bit))
        };
        let possible =
            ends.iter().copied().chain([f64::INFINITY, f64::NAN]).map(possible_at).collect();
        Self { feature, ends, possible }
    }

    #[inline]
    fn at(&self, value: f64) -> u64 {
        let range = self.ends.partition_point(|&end| end < value);
        self.possible[if value.is_nan() { self.ends.len() + 1 } else { range }]
    }
}
