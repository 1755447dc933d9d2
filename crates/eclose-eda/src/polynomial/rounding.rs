//! An estimate of the rounding errors in one output, which tells a missing term from mere error.
//!
//! Values may have passed through single precision or through text. The survey gives a first
//! estimate, and learning raises it when tiny interactions turn out to be common.

/// The relative error of a value that was summed in double precision.
pub(super) const DOUBLE_PRECISION: f64 = 1e-15;

/// The errors that a prediction may have for each coefficient in it. With fewer, rounding passes
/// for terms; with more, weak terms pass for rounding.
const ERRORS_PER_COEFFICIENT: f64 = 4.0;

/// Tiny interactions are put down to rounding when more than one term in this many is tiny.
const TERMS_PER_TINY_ONE: usize = 8;

/// The survey has seen rounding if an error reached this share of the largest tiny interaction.
const VISIBLE_ROUNDING: f64 = 1e-4;

#[derive(Clone, Copy, Default)]
pub(super) struct Rounding {
    /// The size of the errors.
    error: f64,
    /// The largest interaction that is tiny, and so may be an error.
    tiny: f64,
    /// The tiny interactions that learning has met.
    tiny_count: usize,
    /// Whether the survey saw more rounding than double precision has.
    is_evident: bool,
}

impl Rounding {
    /// From the sizes of some pairs' interactions, of which those up to `tiny` are errors.
    pub(super) fn estimate(interactions: &[f64], tiny: f64) -> Self {
        let error = interactions.iter().copied().filter(|&size| size <= tiny).fold(0.0, f64::max);
        Self { error, tiny, tiny_count: 0, is_evident: error > VISIBLE_ROUNDING * tiny }
    }

    /// The largest error that rounding explains in a sum of so many coefficients of an output
    /// whose values reach `magnitude`.
    pub(super) fn tolerance(&self, coefficients: usize, magnitude: f64) -> f64 {
        // Two more, for the constant and for the measurement itself.
        let errors = ERRORS_PER_COEFFICIENT * (coefficients + 2) as f64;
        errors * self.error.max(DOUBLE_PRECISION * magnitude)
    }

    /// Whether an interaction beyond the tolerance is rounding after all, which raises the
    /// estimate. Among many `terms` some are tiny by chance, but rounding makes tiny ones common.
    pub(super) fn absorbs(&mut self, interaction: f64, terms: usize) -> bool {
        let is_tiny = interaction.abs() <= self.tiny;
        self.tiny_count += usize::from(is_tiny);
        let are_common = self.tiny_count > 1 + terms / TERMS_PER_TINY_ONE;
        let is_rounding = is_tiny && (self.is_evident || are_common);
        if is_rounding {
            self.error = interaction.abs();
        }
        is_rounding
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rare_tiny_interaction_is_a_term_and_common_ones_are_rounding() {
        let mut rounding = Rounding::estimate(&[0.0, 0.0, 3.0], 1e-4);
        assert!(rounding.tolerance(2, 100.0) < 1e-10);
        assert!(!rounding.absorbs(1e-6, 5));
        assert!(rounding.absorbs(-2e-6, 5));
        assert!(rounding.tolerance(2, 100.0) > 2e-6);
        assert!(!rounding.absorbs(0.01, 5));
    }
}
