//! A polynomial to minimise, under limits on other polynomials.

use eclose_core::Cost;

use crate::polynomial::terms::Polynomial;

pub(crate) struct Problem<'a> {
    pub(crate) objective: &'a Polynomial,
    pub(crate) constraints: Vec<Constraint<'a>>,
}

pub(crate) struct Constraint<'a> {
    pub(crate) polynomial: &'a Polynomial,
    pub(crate) limit: Limit,
}

/// The values at which a constraint is met.
#[derive(Clone, Copy)]
pub(crate) enum Limit {
    /// An inequality: up to this value.
    AtMost(f64),
    /// An equality: up to this far from zero.
    Within(f64),
}

impl Limit {
    pub(super) fn violation(self, value: f64) -> f64 {
        match self {
            Self::AtMost(most) => (value - most).max(0.0),
            Self::Within(tolerance) => (value.abs() - tolerance).max(0.0),
        }
    }
}

impl Problem<'_> {
    pub(super) fn bits(&self) -> usize {
        self.objective.bits()
    }

    /// The objective, and then the constraints.
    pub(super) fn outputs(&self) -> impl Iterator<Item = &Polynomial> {
        let constraints = self.constraints.iter().map(|constraint| constraint.polynomial);
        [self.objective].into_iter().chain(constraints)
    }

    pub(super) fn cost(&self, flips: &[u64]) -> Cost {
        let violation = |Constraint { polynomial, limit }: &Constraint<'_>| {
            limit.violation(polynomial.value(flips))
        };
        let violation = self.constraints.iter().map(violation).fold(0.0, |sum, one| sum + one);
        Cost::with_violation(self.objective.value(flips), violation)
    }
}
