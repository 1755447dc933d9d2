//! How good a point is, as an algorithm sees it.

use std::cmp::Ordering;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Outcome;

/// Whether lower or higher values of the objective are better.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    /// Lower is better.
    #[default]
    Minimize,
    /// Higher is better.
    Maximize,
}

impl Direction {
    /// Turns a value of the objective into one to minimise, and back again.
    #[inline]
    pub fn orient(self, value: f64) -> f64 {
        match self {
            Self::Minimize => value,
            Self::Maximize => -value,
        }
    }
}

/// The rank of a point: lower is better, whichever the run's [`Direction`].
///
/// Costs order by violation and then by value, so a feasible point beats any infeasible one.
/// Both parts are finite, except in [`Cost::FAILED`], which ranks last.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Cost {
    violation: f64,
    value: f64,
}

impl Cost {
    /// The cost of a point that has no valid value.
    pub const FAILED: Self = Self { violation: f64::INFINITY, value: f64::INFINITY };

    /// Lower than the cost of any point.
    pub(crate) const UNBEATABLE: Self = Self { violation: 0.0, value: f64::NEG_INFINITY };

    /// The cost of a feasible point with a value to minimise. NaN and +∞ have failed.
    #[inline]
    pub fn new(value: f64) -> Self {
        Self::with_violation(value, 0.0)
    }

    /// The cost of a point whose constraints are exceeded by `violation` in all.
    #[inline]
    pub fn with_violation(value: f64, violation: f64) -> Self {
        if value < f64::INFINITY && violation >= 0.0 {
            Self { violation: violation.min(f64::MAX), value: value.max(f64::MIN) }
        } else {
            Self::FAILED
        }
    }

    #[inline]
    pub(crate) fn of(outcome: &Outcome, direction: Direction) -> Self {
        Self::with_violation(direction.orient(outcome.value()), outcome.violation())
    }

    /// The value to minimise: the objective's, negated when maximising. Infinite if it failed.
    #[inline]
    pub fn value(self) -> f64 {
        self.value
    }

    /// The sum of the constraints that are above zero. Infinite if the point failed.
    #[inline]
    pub fn violation(self) -> f64 {
        self.violation
    }

    /// Whether the point has a value and meets every constraint.
    #[inline]
    pub fn is_feasible(self) -> bool {
        self.violation == 0.0
    }

    /// Whether the point has no valid value.
    #[inline]
    pub fn is_failed(self) -> bool {
        self.violation == f64::INFINITY
    }
}

impl Eq for Cost {}

impl PartialOrd for Cost {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }

    // Free of branches, because tournaments compare costs that no predictor can guess.
    #[inline]
    fn lt(&self, other: &Self) -> bool {
        (self.violation < other.violation)
            | ((self.violation == other.violation) & (self.value < other.value))
    }
}

impl Ord for Cost {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        other.lt(self).cmp(&self.lt(other))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn feasible_beats_infeasible_beats_failed() {
        let ascending = [
            Cost::new(f64::NEG_INFINITY),
            Cost::new(-1.0),
            Cost::new(f64::MAX),
            Cost::with_violation(5.0, 1e-300),
            Cost::with_violation(-5.0, 2.0),
            Cost::with_violation(0.0, f64::INFINITY),
            Cost::FAILED,
        ];
        for (i, a) in ascending.iter().enumerate() {
            for (j, b) in ascending.iter().enumerate() {
                assert_eq!(a.cmp(b), i.cmp(&j));
                assert_eq!(a < b, i < j);
            }
        }
    }

    #[test]
    fn nan_anywhere_is_a_failure() {
        assert!(Cost::new(f64::NAN).is_failed());
        assert!(Cost::new(f64::INFINITY).is_failed());
        let outcome = Outcome::constrained(1.0, vec![-1.0, f64::NAN]);
        assert!(Cost::of(&outcome, Direction::Minimize).is_failed());
    }
}
