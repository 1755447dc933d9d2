//! The power transformations of Box and Cox (*An Analysis of Transformations*, 1964).
//!
//! An objective is often a sum only on another scale: a distance is the root of a sum, a
//! reliability is a product, and a rate is one over a sum. Box and Cox choose the power by
//! likelihood. We need an exact fit, so the survey tries a ladder of simple fractions instead.

/// The ladder has steps of one over this, which gives halves and thirds.
const STEPS_PER_UNIT: i32 = 6;

/// The highest power, and the negative of the lowest. Each rung costs time, but no evaluations.
const HIGHEST_POWER: i32 = 3;

/// A larger value marks a forbidden point, and would drown every other difference.
const LARGEST_VALUE: f64 = 1e100;

/// An exponent, with 0 for the logarithm. It keeps the order of values of one sign.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Power(f64);

impl Power {
    pub(super) const IDENTITY: Self = Self(1.0);

    pub(super) fn ladder() -> impl Iterator<Item = Self> {
        let top = HIGHEST_POWER * STEPS_PER_UNIT;
        (-top..=top).map(|step| Self(f64::from(step) / f64::from(STEPS_PER_UNIT)))
    }

    /// The value on this scale, or NaN if it has none. The sign is kept apart, as the values of
    /// an objective that is maximised arrive negated.
    pub(super) fn apply(self, value: f64) -> f64 {
        let size = match self.0 {
            1.0 => value.abs(),
            0.0 => libm::log(value.abs()),
            power => power.signum() * libm::pow(value.abs(), power),
        };
        if size.abs() <= LARGEST_VALUE { value.signum() * size } else { f64::NAN }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_power_keeps_the_order_of_values_of_one_sign() {
        for power in Power::ladder() {
            for values in [[0.1, 0.9, 1.0, 70.0], [-70.0, -1.0, -0.9, -0.1]] {
                assert!(values.map(|value| power.apply(value)).is_sorted_by(|a, b| a < b));
            }
        }
    }

    #[test]
    fn a_huge_or_missing_value_has_no_place_on_any_scale() {
        assert!(Power::IDENTITY.apply(-1e300).is_nan());
        assert!(Power(-1.0).apply(0.0).is_nan());
        assert!(Power::ladder().all(|power| power.apply(f64::NAN).is_nan()));
    }
}
