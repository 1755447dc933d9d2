//! Rule lists as learners build them: features, categories and classes are numbers here.

use eclose_table::MISSING;

/// What a condition asks of one value. A missing value passes only [`Test::Missing`].
#[derive(Clone, Debug, PartialEq)]
pub enum Test {
    /// `value <= threshold`
    AtMost(f64),
    /// `value > threshold`
    Above(f64),
    /// `value < threshold`
    Below(f64),
    /// `value >= threshold`
    AtLeast(f64),
    /// The number or date is one of these.
    AnyOf(Vec<f64>),
    /// The number or date is present, and none of these.
    NoneOf(Vec<f64>),
    /// The category is one of these.
    In(Vec<u32>),
    /// The category is present, and none of these.
    NotIn(Vec<u32>),
    /// The value is missing.
    Missing,
    /// The value is not missing.
    Present,
}

impl Test {
    /// How many conditions this counts as: one for each value in a set, otherwise one.
    pub fn size(&self) -> usize {
        match self {
            Test::In(codes) | Test::NotIn(codes) => codes.len(),
            Test::AnyOf(numbers) | Test::NoneOf(numbers) => numbers.len(),
            _ => 1,
        }
    }

    /// Whether a number or date passes. NaN is a missing value.
    #[inline]
    pub fn passes_number(&self, value: f64) -> bool {
        match *self {
            Test::AtMost(threshold) => value <= threshold,
            Test::Above(threshold) => value > threshold,
            Test::Below(threshold) => value < threshold,
            Test::AtLeast(threshold) => value >= threshold,
            Test::AnyOf(ref numbers) => numbers.contains(&value),
            Test::NoneOf(ref numbers) => !value.is_nan() && !numbers.contains(&value),
            Test::In(_) | Test::NotIn(_) => false,
            Test::Missing => value.is_nan(),
            Test::Present => !value.is_nan(),
        }
    }

    /// Whether a category passes. [`MISSING`] is a missing value.
    #[inline]
    pub fn passes_category(&self, code: u32) -> bool {
        match self {
            Test::In(codes) => codes.contains(&code),
            Test::NotIn(codes) => code != MISSING && !codes.contains(&code),
            Test::Missing => code == MISSING,
            Test::Present => code != MISSING,
            _ => false,
        }
    }
}

/// A test on one feature.
#[derive(Clone, Debug, PartialEq)]
pub struct Condition {
    /// The feature's position in the training set or the model.
    pub feature: usize,
    /// What its value must pass.
    pub test: Test,
}

/// If every condition holds, then the class.
#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    /// What a row must meet.
    pub conditions: Vec<Condition>,
    /// The position of the predicted class.
    pub class: u32,
}

impl Rule {
    /// The number of conditions: an interval is two, and a set is one for each category named.
    pub fn size(&self) -> usize {
        self.conditions.iter().map(|condition| condition.test.size()).sum()
    }
}

/// Rules in order. The first that matches a row decides it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RuleList {
    /// The rules, without the default rule.
    pub rules: Vec<Rule>,
    /// The class of a row that no rule matches.
    pub default_class: u32,
}

impl RuleList {
    /// The number of conditions in all the rules.
    pub fn size(&self) -> usize {
        self.rules.iter().map(Rule::size).sum()
    }

    /// The class of the rule at `position`. The default rule follows the others.
    pub(crate) fn class_at(&self, position: usize) -> u32 {
        self.rules.get(position).map_or(self.default_class, |rule| rule.class)
    }

    /// That of each rule, and then the default.
    pub(crate) fn classes_mut(&mut self) -> impl Iterator<Item = &mut u32> {
        self.rules.iter_mut().map(|rule| &mut rule.class).chain([&mut self.default_class])
    }

    pub(crate) fn conditions_mut(&mut self) -> impl Iterator<Item = &mut Condition> {
        self.rules.iter_mut().flat_map(|rule| &mut rule.conditions)
    }
}

/// The most that a learner may return.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Limits {
    /// The most rules, without the default rule.
    pub max_rules: Option<usize>,
    /// The most conditions in one rule, as [`Rule::size`] counts them.
    pub max_conditions: Option<usize>,
}
