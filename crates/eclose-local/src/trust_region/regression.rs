//! A quadratic fitted to points z around the origin, with the least Frobenius norm of its Hessian.
//!
//! It is Powell's (2004) least-norm interpolation, whose Hessian is a weighted sum of zzᵀ and whose
//! weights solve a system in the kernel (zᵢᵀzⱼ)². Here the kernel's diagonal also has the variance
//! of each point's error, which makes it a ridge regression with a free linear part (universal
//! kriging). A far point then counts for little, since no quadratic holds that far.

use eclose_core::matrix::{Matrix, dot};
use ndarray::Array2;

/// The variance of the cubic remainder at the region's edge, beside 1 for the quadratic term. More
/// smooths the model, and less makes it follow far points.
const REMAINDER: f64 = 2e-4;

/// The variances of noise among which the likelihood chooses, on the same scale. The first is for
/// exact values, and only keeps the system solvable.
const NOISE_LEVELS: [f64; 4] = [1e-6, 1e-3, 3e-2, 1.0];

/// What each higher level must gain in -2 ln(likelihood), since few points often look noisy.
const NOISE_EVIDENCE: f64 = 6.0;

/// The points beyond those of a plane that a test for noise needs.
const POINTS_FOR_NOISE: usize = 3;

/// The precision of a slope that no point shows. It keeps the system solvable.
const UNSEEN_SLOPE: f64 = 1e-7;

/// The share by which diagonals grow, so that rounding leaves the matrices positive definite.
const JITTER: f64 = 1e-12;

/// The rounds of inverse iteration that find the least known slope. A rough one will do.
const INVERSE_ITERATIONS: usize = 4;

#[derive(Default)]
pub(super) struct Regression {
    /// A row for each point.
    pub(super) points: Array2<f64>,
    /// The latest fit is `linear[0]` + `linear[1..]`ᵀz + Σ `weights[i]` (zᵢᵀz)².
    pub(super) linear: Vec<f64>,
    pub(super) weights: Vec<f64>,
    /// The weighted sum of its squared residuals from a plane.
    misfit: f64,
    noise_level: usize,
    /// K, and its factor U.
    kernel: Array2<f64>,
    factor: Array2<f64>,
    /// U⁻ᵀ times the constant and each coordinate, in rows.
    basis: Array2<f64>,
    /// The inverse of the linear part's covariance, and its factor.
    information: Array2<f64>,
    information_factor: Array2<f64>,
}

impl Regression {
    /// Prepares for fits to the present points, and returns whether that worked.
    pub(super) fn prepare(&mut self) -> bool {
        let count = self.points.nrows();
        self.kernel.reset(count, count);
        for i in 0..count {
            let (z, row) = (self.points.row_slice(i), self.kernel.row_slice_mut(i));
            (i + 1..count).for_each(|j| row[j] = dot(z, self.points.row_slice(j)).powi(2));
        }
        self.factorise()
    }

    /// Chooses the level of noise under which `values` are likeliest, by restricted maximum
    /// likelihood. Returns whether it is still prepared.
    pub(super) fn estimate_noise(&mut self, values: &[f64]) -> bool {
        if self.degrees_of_freedom() < POINTS_FOR_NOISE {
            return true;
        }
        let mut best = (f64::INFINITY, 0);
        for level in 0..NOISE_LEVELS.len().min(self.noise_level + 2) {
            self.noise_level = level;
            if self.factorise() {
                self.fit(values);
                let deviance = self.deviance() + NOISE_EVIDENCE * level as f64;
                best = if deviance < best.0 { (deviance, level) } else { best };
            }
        }
        self.noise_level = best.1;
        self.factorise()
    }

    pub(super) fn forget_noise(&mut self) {
        self.noise_level = 0;
    }

    /// Fits a value for each point.
    pub(super) fn fit(&mut self, values: &[f64]) {
        let Self { linear, weights: residuals, basis, .. } = self;
        values.clone_into(residuals);
        self.factor.solve_transposed(residuals);
        linear.clear();
        linear.extend((0..basis.nrows()).map(|term| dot(basis.row_slice(term), residuals)));
        self.information_factor.solve_transposed(linear);
        self.information_factor.solve(linear);
        basis.add_product(residuals, -1.0, linear);
        self.misfit = dot(residuals, residuals);
        self.factor.solve(&mut self.weights);
    }

    /// The standard deviation of the noise in the values of the latest fit, if they show any.
    pub(super) fn noise(&self) -> f64 {
        let variance = if self.noise_level == 0 { 0.0 } else { NOISE_LEVELS[self.noise_level] };
        (variance * self.misfit / self.degrees_of_freedom().max(1) as f64).sqrt()
    }

    /// Writes the unit direction in which the slope is least certain, and returns its variance over
    /// that of one value at the region's edge. That says how badly poised the points are.
    pub(super) fn least_known_slope(&self, direction: &mut Vec<f64>) -> f64 {
        let (factor, terms) = (&self.information_factor, self.basis.nrows());
        let weakest = (1..terms).min_by(|&a, &b| factor[(a, a)].total_cmp(&factor[(b, b)]));
        direction.clear();
        direction.extend((0..terms).map(|term| f64::from(Some(term) == weakest)));
        let mut variance = 0.0;
        for _ in 0..INVERSE_ITERATIONS {
            factor.solve_transposed(direction);
            factor.solve(direction);
            direction[0] = 0.0;
            variance = dot(direction, direction).sqrt();
            direction.iter_mut().for_each(|x| *x /= variance);
        }
        direction.remove(0);
        variance / (1.0 + NOISE_LEVELS[self.noise_level])
    }

    fn factorise(&mut self) -> bool {
        let (count, terms) = (self.points.nrows(), 1 + self.points.ncols());
        for i in 0..count {
            let square = dot(self.points.row_slice(i), self.points.row_slice(i));
            let error = REMAINDER * square * square * square + NOISE_LEVELS[self.noise_level];
            self.kernel[(i, i)] = square * square * (1.0 + JITTER) + error;
        }
        if !self.factor.set_factor(&self.kernel) {
            return false;
        }
        self.basis.reset(terms, count);
        self.information.reset(terms, terms);
        for term in 0..terms {
            let row = self.basis.row_slice_mut(term);
            (0..count)
                .for_each(|i| row[i] = if term == 0 { 1.0 } else { self.points[(i, term - 1)] });
            self.factor.solve_transposed(row);
            for other in 0..=term {
                self.information[(other, term)] =
                    dot(self.basis.row_slice(other), self.basis.row_slice(term));
            }
            self.information[(term, term)] +=
                UNSEEN_SLOPE + JITTER * self.information[(term, term)];
        }
        self.information_factor.set_factor(&self.information)
    }

    fn degrees_of_freedom(&self) -> usize {
        self.points.nrows().saturating_sub(1 + self.points.ncols())
    }

    /// -2 ln(likelihood) of the latest fit, but for a constant.
    fn deviance(&self) -> f64 {
        let pivots = self.factor.diag().into_iter().chain(self.information_factor.diag());
        let log_determinant = 2.0 * pivots.map(|&pivot| libm::log(pivot)).sum::<f64>();
        self.degrees_of_freedom() as f64 * libm::log(self.misfit) + log_determinant
    }
}

#[cfg(test)]
mod tests {
    use eclose_core::seeded;
    use rand::RngExt;

    use super::*;

    /// A fit to 30 points of 2 + z₀ - 3 z₁ + z₀² + 2 z₀z₁, with uniform noise of this deviation.
    fn fitted(noise: f64) -> Regression {
        let mut rng = seeded(1);
        let points = Array2::from_shape_simple_fn((30, 2), || rng.random_range(-1.0..1.0));
        let mut value = |z: &[f64]| {
            2.0 + z[0] - 3.0 * z[1]
                + z[0] * (z[0] + 2.0 * z[1])
                + noise * 3f64.sqrt() * rng.random_range(-1.0..1.0)
        };
        let values: Vec<f64> = (0..30).map(|i| value(points.row_slice(i))).collect();
        let mut regression = Regression { points, ..Regression::default() };
        assert!(regression.prepare());
        NOISE_LEVELS.iter().for_each(|_| assert!(regression.estimate_noise(&values)));
        regression.fit(&values);
        regression
    }

    #[test]
    fn a_quadratic_is_recovered_with_its_noise() {
        for (noise, tolerance) in [(0.0, 1e-3), (0.1, 0.1)] {
            let fit = fitted(noise);
            let cross: f64 = (0..30)
                .map(|i| 2.0 * fit.weights[i] * fit.points[(i, 0)] * fit.points[(i, 1)])
                .sum();
            let found = [fit.linear[0], fit.linear[1], fit.linear[2], cross];
            assert!(
                found.iter().zip([2.0, 1.0, -3.0, 2.0]).all(|(a, b)| (a - b).abs() < tolerance),
                "{found:?}"
            );
            assert!((fit.noise() - noise).abs() <= 0.4 * noise, "{}", fit.noise());
        }
    }

    #[test]
    fn points_on_a_line_leave_the_slope_across_it_unknown() {
        let points = Array2::from_shape_fn((4, 2), |(i, _)| i as f64 / 4.0);
        let (mut regression, mut across) =
            (Regression { points, ..Regression::default() }, Vec::new());
        assert!(regression.prepare());
        assert!(regression.least_known_slope(&mut across) > 1e6);
        assert!((across[0] + across[1]).abs() < 1e-3, "{across:?}");
    }
}
