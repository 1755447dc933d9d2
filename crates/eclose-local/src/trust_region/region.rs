//! The trust region: the steps d with dᵀMd ≤ radius².

use eclose_core::frame::Frame;
use eclose_core::matrix::{Matrix, dot};
use ndarray::Array2;

/// How far the metric moves towards the model's Hessian with each step. More suits badly scaled
/// functions sooner, and follows the errors of the first models further.
const SHAPE_RATE: f64 = 0.12;

/// An ellipsoid. Its metric M changes shape but keeps its determinant, so the radius sets its size.
pub(super) struct Region {
    /// While the metric is as it began, this is a share of each range.
    pub(super) radius: f64,
    pub(super) metric: Array2<f64>,
    pub(super) inverse_metric: Array2<f64>,
    /// U, with UᵀU = M.
    factor: Array2<f64>,
    next_factor: Array2<f64>,
}

impl Region {
    pub(super) fn new(frame: &Frame, radius: f64) -> Self {
        let diagonal = |power: i32| {
            let cell = |(i, j)| if i == j { frame.range(i).powi(power) } else { 0.0 };
            Array2::from_shape_fn((frame.len(), frame.len()), cell)
        };
        let (factor, next_factor) = (diagonal(-1), diagonal(0));
        Self { radius, metric: diagonal(-2), inverse_metric: diagonal(2), factor, next_factor }
    }

    /// The length of a step, in the units of the radius.
    pub(super) fn length(&self, step: &[f64]) -> f64 {
        quadratic_form(&self.metric, step).sqrt()
    }

    /// Turns a step into the coordinates z = Ud / radius, in which the region is the unit ball.
    pub(super) fn to_ball(&self, step: &mut [f64]) {
        for i in 0..step.len() {
            step[i] = dot(&self.factor.row_slice(i)[i..], &step[i..]) / self.radius;
        }
    }

    /// The inverse of [`to_ball`](Self::to_ball).
    pub(super) fn to_step(&self, z: &mut [f64]) {
        self.factor.solve(z);
        z.iter_mut().for_each(|x| *x *= self.radius);
    }

    /// Writes the gradient by the step of a function whose gradient by z is `by_z`.
    pub(super) fn gradient_by_step(&self, by_z: &[f64], gradient: &mut [f64]) {
        gradient.fill(0.0);
        self.factor.add_product(gradient, 1.0 / self.radius, by_z);
    }

    /// Moves the metric towards the shape of a positive definite `hessian`.
    pub(super) fn adapt_shape(&mut self, hessian: &Array2<f64>) {
        let n = hessian.nrows();
        let trace: f64 =
            (0..n).map(|i| dot(self.inverse_metric.row_slice(i), hessian.row_slice(i))).sum();
        // The inverse is made afresh below, so until then its memory holds the blend.
        let blend = &mut self.inverse_metric;
        blend.clone_from(&self.metric);
        blend.scaled_add(SHAPE_RATE / (1.0 - SHAPE_RATE) * n as f64 / trace, hessian);
        if self.next_factor.set_factor(blend) {
            let pivots = (0..n).map(|i| self.next_factor[(i, i)] / self.factor[(i, i)]);
            let shrink = libm::pow(pivots.product(), -1.0 / n as f64);
            self.metric.zip_mut_with(blend, |cell, blended| *cell = blended * shrink * shrink);
            self.factor.zip_mut_with(&self.next_factor, |cell, next| *cell = next * shrink);
        }
        set_inverse(&mut self.inverse_metric, &self.factor);
    }
}

/// vᵀAv.
pub(super) fn quadratic_form(matrix: &Array2<f64>, vector: &[f64]) -> f64 {
    vector.iter().enumerate().map(|(i, x)| x * dot(matrix.row_slice(i), vector)).sum()
}

/// Makes `inverse` that of UᵀU, where U is `factor`.
pub(super) fn set_inverse(inverse: &mut Array2<f64>, factor: &Array2<f64>) {
    inverse.reset(factor.nrows(), factor.nrows());
    for i in 0..factor.nrows() {
        let row = inverse.row_slice_mut(i);
        row[i] = 1.0;
        factor.solve_transposed(row);
        factor.solve(row);
    }
}
