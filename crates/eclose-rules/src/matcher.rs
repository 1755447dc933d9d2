//! Finds the rules that match a row, without a branch for each condition.
//!
//! A feature's thresholds cut its values into ranges, and each range has a bit for every rule that
//! it leaves possible. The lowest bit that all of a row's ranges leave is the rule that fires.

use eclose_core::math::set_bits;

use crate::{MISSING, RuleList, Test};

const RULES_IN_WORD: usize = u128::BITS as usize;
const LONGEST_COUNTED: usize = 48;

pub(crate) struct Matcher {
    /// For each feature.
    cuts: Vec<Cuts>,
    /// `words` for each range. The bit after the last rule's is the default rule's, and always set.
    possible: Vec<u128>,
    words: usize,
}

/// One feature's ranges. A missing value has one of its own, after the others.
struct Cuts {
    /// The upper end of each range but the last, in order.
    ends: Vec<f64>,
    /// The number of the first range, among those of all the features.
    first: usize,
}

/// A category as [`Matcher::range`] takes it.
#[inline]
pub(crate) fn category_value(code: u32) -> f64 {
    if code == MISSING { f64::NAN } else { f64::from(code) }
}

impl Matcher {
    pub(crate) fn new(list: &RuleList, features: usize) -> Self {
        let mut tests: Vec<Vec<(usize, Test)>> = vec![Vec::new(); features];
        for (position, rule) in list.rules.iter().enumerate() {
            for condition in &rule.conditions {
                tests[condition.feature].push((position, on_sorted_numbers(&condition.test)));
            }
        }
        let words = list.rules.len() / RULES_IN_WORD + 1;
        let (mut cuts, mut possible) = (Vec::new(), Vec::new());
        for tests in tests {
            let (ends, first) = (ends(&tests), possible.len() / words);
            for value in ends.iter().copied().chain([f64::INFINITY, f64::NAN]) {
                let start = possible.len();
                possible.resize(start + words, u128::MAX);
                for (position, _) in tests.iter().filter(|(_, test)| !passes(test, value)) {
                    possible[start + position / RULES_IN_WORD] &=
                        !(1 << (position % RULES_IN_WORD));
                }
            }
            cuts.push(Cuts { ends, first });
        }
        Self { cuts, possible, words }
    }

    /// The range of a value.
    #[inline]
    pub(crate) fn range(&self, feature: usize, value: f64) -> u32 {
        let Cuts { ends, first, .. } = &self.cuts[feature];
        // Counting has no chain of dependent loads, so it beats bisection on short lists.
        let range = match ends.len() {
            ..=LONGEST_COUNTED => ends.iter().filter(|&&end| end < value).count(),
            _ => ends.partition_point(|&end| end < value),
        };
        (first + if value.is_nan() { ends.len() + 1 } else { range }) as u32
    }

    /// The position of the rule that decides a row. The default rule follows the others.
    #[inline]
    pub(crate) fn position(&self, ranges: &[u32]) -> usize {
        let first_in = |word: usize| {
            let possible = self.matches(ranges, word);
            (possible != 0).then(|| word * RULES_IN_WORD + possible.trailing_zeros() as usize)
        };
        (0..self.words).find_map(first_in).expect("the default rule is always possible")
    }

    /// Calls `visit` with the position of each of the first `rules` that matches a row, in order.
    #[inline]
    pub(crate) fn for_each_match(
        &self,
        ranges: &[u32],
        rules: usize,
        mut visit: impl FnMut(usize),
    ) {
        for word in 0..self.words {
            let matches = self.matches(ranges, word);
            let halves = [matches as u64, (matches >> u64::BITS) as u64];
            let positions = set_bits(&halves).map(|bit| word * RULES_IN_WORD + bit);
            positions.take_while(|&position| position < rules).for_each(&mut visit);
        }
    }

    #[inline]
    fn matches(&self, ranges: &[u32], word: usize) -> u128 {
        ranges.iter().fold(u128::MAX, |left, &range| {
            left & self.possible[range as usize * self.words + word]
        })
    }
}

fn on_sorted_numbers(test: &Test) -> Test {
    let numbers = |codes: &[u32]| codes.iter().copied().map(category_value).collect();
    let mut test = match test {
        Test::In(codes) => Test::AnyOf(numbers(codes)),
        Test::NotIn(codes) => Test::NoneOf(numbers(codes)),
        _ => test.clone(),
    };
    if let Test::AnyOf(numbers) | Test::NoneOf(numbers) = &mut test {
        numbers.sort_by(f64::total_cmp);
    }
    test
}

/// As [`Test::passes_number`], but quick on a long sorted set.
fn passes(test: &Test, value: f64) -> bool {
    let holds = |numbers: &[f64]| {
        numbers.get(numbers.partition_point(|&number| number < value)) == Some(&value)
    };
    match test {
        Test::AnyOf(numbers) => holds(numbers),
        Test::NoneOf(numbers) => !value.is_nan() && !holds(numbers),
        _ => test.passes_number(value),
    }
}

/// The values after which some test changes its answer.
fn ends(tests: &[(usize, Test)]) -> Vec<f64> {
    let mut ends = Vec::new();
    for (_, test) in tests {
        match test {
            Test::AtMost(threshold) | Test::Above(threshold) => ends.push(*threshold),
            Test::Below(threshold) | Test::AtLeast(threshold) => ends.push(threshold.next_down()),
            Test::AnyOf(numbers) | Test::NoneOf(numbers) => {
                ends.extend(numbers.iter().flat_map(|&number| [number.next_down(), number]));
            }
            _ => {}
        }
    }
    ends.sort_by(f64::total_cmp);
    ends.dedup();
    ends
}
