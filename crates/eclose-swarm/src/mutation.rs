//! Michalewicz's non-uniform mutation, equation 6 of the life-cycle paper.

use eclose_core::{Error, Evaluator, Reals, Rng, check_range};
use rand::RngExt;
use rand_distr::Exp1;

use crate::schedule::{check_horizon, progress};

/// The paper's b.
pub(crate) const DEFAULT_DECAY: f64 = 5.0;

pub(crate) fn check_schedule(horizon: u64, decay: f64) -> Result<(), Error> {
    check_horizon(horizon)?;
    check_range("decay", decay, 0.0..=100.0)
}

/// The mutation of one iteration. Its steps shrink as the iteration nears the horizon.
#[derive(Clone, Copy)]
pub(crate) struct Mutation<'a> {
    space: &'a Reals,
    /// (1 - t/T)^b
    exponent: f64,
}

impl<'a> Mutation<'a> {
    pub(crate) fn now(evaluator: &Evaluator<'a, Reals>, horizon: u64, decay: f64) -> Self {
        let exponent = libm::pow(1.0 - progress(evaluator, horizon), decay);
        Self { space: evaluator.space(), exponent }
    }

    /// Moves one coordinate the share 1 - r^exponent of the way to one of its bounds.
    #[inline]
    pub(crate) fn change(self, x: &mut f64, coordinate: usize, rng: &mut Rng) {
        let bounds = [self.space.lower()[coordinate], self.space.upper()[coordinate]];
        let bound = bounds[usize::from(rng.random::<bool>())];
        // -ln r is exponentially distributed, and drawing it saves the logarithm. Its tail comes
        // from the system's `ln`, whose last digit differs between machines, but not as an `f32`.
        let share = 1.0 - exp_of_minus(self.exponent * f64::from(rng.sample::<f32, _>(Exp1)));
        *x = (*x + share * (bound - *x)).clamp(bounds[0], bounds[1]);
    }

    /// Changes each coordinate of points that lie end to end with probability `rate`.
    pub(crate) fn change_some(self, points: &mut [f64], rate: f64, rng: &mut Rng) {
        if rate == 0.0 {
            return;
        }
        // The gaps between changed coordinates are geometric, so the others cost nothing.
        let gap_scale = -1.0 / libm::log1p(-rate);
        let gap = |rng: &mut Rng| (rng.sample::<f64, _>(Exp1) * gap_scale) as u32 as usize;
        let mut next = gap(rng);
        for point in points.chunks_exact_mut(self.space.lower().len()) {
            while next < point.len() {
                self.change(&mut point[next], next, rng);
                next += 1 + gap(rng);
            }
            next -= point.len();
        }
    }
}

/// e^-z to within 1e-8 for z ≥ 0, as the 64th power of a Padé approximant. libm's `exp` branches on
/// its argument, which took two fifths of the GA's time at 1,000 dimensions.
#[inline]
fn exp_of_minus(z: f64) -> f64 {
    let (odd, even) = (z * (1.0 / 128.0), 1.0 + z * z * (1.0 / (12.0 * 64.0 * 64.0)));
    (0..6).fold((even - odd) / (even + odd), |power, _| power * power)
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;
    use eclose_core::seeded;

    use super::*;

    #[test]
    fn the_quick_exponential_agrees_with_the_exact_one() {
        for z in (0..6_000).map(|hundredths| f64::from(hundredths) / 100.0) {
            assert_abs_diff_eq!(exp_of_minus(z), (-z).exp(), epsilon = 1e-8);
        }
    }

    #[test]
    fn each_coordinate_changes_at_the_given_rate() {
        let space = Reals::cube(7, -1.0, 1.0).unwrap();
        for rate in [0.0, 0.05, 0.6, 1.0] {
            let mut points = vec![0.0; 7 * 20_000];
            Mutation { space: &space, exponent: 1.0 }.change_some(
                &mut points,
                rate,
                &mut seeded(1),
            );
            for coordinate in 0..7 {
                let changed = points.iter().skip(coordinate).step_by(7).filter(|&&x| x != 0.0);
                assert_abs_diff_eq!(changed.count() as f64 / 20_000.0, rate, epsilon = 0.012);
            }
        }
    }

    #[test]
    fn the_mean_step_is_that_of_equation_6() {
        let space = Reals::cube(1, -1.0, 1.0).unwrap();
        for exponent in [1.0, 0.25, 0.01] {
            let mut points = vec![0.0; 50_000];
            Mutation { space: &space, exponent }.change_some(&mut points, 1.0, &mut seeded(2));
            let mean = |of: fn(f64) -> f64| points.iter().copied().map(of).sum::<f64>() / 50_000.0;
            // The integral of 1 - r^e over [0, 1] is e / (1 + e).
            assert_abs_diff_eq!(mean(f64::abs) * (1.0 + exponent) / exponent, 1.0, epsilon = 0.02);
            assert_abs_diff_eq!(mean(f64::signum), 0.0, epsilon = 0.02);
        }
    }
}
