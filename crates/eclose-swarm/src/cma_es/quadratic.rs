//! A quadratic fitted to the latest points by weighted least squares.

use std::collections::VecDeque;

use eclose_core::matrix::{Matrix, dot};
use ndarray::Array2;

use super::gaussian::{Gaussian, Metric};

/// The most coordinates for which every product of two is a term. Beyond it, only squares are.
const MAX_FULL: usize = 24;

/// The ridge on the products while there are too few points to determine them. A larger one keeps
/// the model nearer to a sphere.
const RIDGE: f64 = 1e-4;

/// The ridge is dropped above this many points for each term.
const DETERMINED: f64 = 1.25;

/// The absolute and the relative ridge that keep the normal equations definite despite rounding.
const JITTER: (f64, f64) = (1e-13, 1e-12);

/// The terms before the coordinates: the constant and |z|².
const LEADING_TERMS: usize = 2;

/// A quadratic in the coordinates in which the search's distribution is standard normal.
///
/// Its terms are 1, |z|², each coordinate and indicator, and the products. Only the products are
/// held back by a ridge, so with few points the model is a sphere, which is what the distribution
/// itself expects, and it gains detail as points arrive.
pub(super) struct Quadratic {
    dimension: usize,
    /// The dimension, and the indicators of choices that follow it in an input.
    inputs: usize,
    terms: usize,
    archive: VecDeque<(Vec<f64>, f64)>,
    metric: Metric,
    /// Values are fitted as (value - `low`) / `unit`: 0 for the best and 1 at the first quartile.
    low: f64,
    unit: f64,
    /// The Cholesky factor of the normal equations, with the values as a last column.
    factor: Array2<f64>,
    coefficients: Vec<f64>,
    // Scratch memory.
    row: Vec<f64>,
    values: Vec<f64>,
    design: Array2<f64>,
    normal_equations: Array2<f64>,
    hessian: Array2<f64>,
    hessian_factor: Array2<f64>,
}

impl Quadratic {
    pub(super) fn new(dimension: usize, indicators: usize) -> Self {
        let products =
            if dimension <= MAX_FULL { dimension * (dimension + 1) / 2 } else { dimension };
        let inputs = dimension + indicators;
        let terms = LEADING_TERMS + inputs + products;
        Self {
            dimension,
            inputs,
            terms,
            archive: VecDeque::new(),
            metric: Metric::default(),
            low: 0.0,
            unit: 1.0,
            factor: Array2::default((0, 0)),
            coefficients: vec![0.0; terms],
            row: vec![0.0; terms + 1],
            values: Vec::new(),
            design: Array2::default((0, 0)),
            normal_equations: Array2::default((0, 0)),
            hessian: Array2::default((0, 0)),
            hessian_factor: Array2::default((0, 0)),
        }
    }

    pub(super) fn terms(&self) -> usize {
        self.terms
    }

    /// Keeps a point for the next fit, and forgets the oldest of more than `capacity`.
    pub(super) fn remember(&mut self, input: &[f64], value: f64, capacity: usize) {
        let oldest = (self.archive.len() >= capacity).then(|| self.archive.pop_front());
        let (mut memory, _) = oldest.flatten().unwrap_or_default();
        input.clone_into(&mut memory);
        self.archive.push_back((memory, value));
    }

    pub(super) fn remembers(&self, input: &[f64]) -> bool {
        self.archive.iter().any(|(known, _)| known == input)
    }

    /// Fits the remembered points afresh, and returns whether that gave a model.
    pub(super) fn fit(&mut self, gaussian: &Gaussian) -> bool {
        let determines_a_sphere = self.archive.len() > LEADING_TERMS + self.inputs;
        if !determines_a_sphere {
            return false;
        }
        self.values.clear();
        self.values.extend(self.archive.iter().map(|&(_, value)| value));
        let rank = (self.values.len() / 4).max(2);
        let (better, &mut quartile, _) = self.values.select_nth_unstable_by(rank, f64::total_cmp);
        self.low = better.iter().copied().fold(quartile, f64::min);
        self.unit = quartile - self.low;
        if !self.unit.is_normal() {
            return false;
        }
        gaussian.copy_metric(&mut self.metric);

        let archive = std::mem::take(&mut self.archive);
        self.design.reset(archive.len(), self.terms + 1);
        for (k, (input, value)) in archive.iter().enumerate() {
            self.set_equation(input, *value);
            self.design.row_slice_mut(k).copy_from_slice(&self.row);
        }
        self.archive = archive;
        self.normal_equations.reset(self.terms + 1, self.terms + 1);
        self.normal_equations.add_gram(0.0, &self.design, &self.design);
        let is_determined = self.archive.len() as f64 > DETERMINED * self.terms as f64;
        for term in 0..self.terms {
            let ridge =
                if is_determined || term < LEADING_TERMS + self.inputs { JITTER.0 } else { RIDGE };
            self.normal_equations[(term, term)] +=
                ridge + JITTER.1 * self.normal_equations[(term, term)];
        }
        // The last pivot is the residual, which may be zero, and is not used.
        self.normal_equations[(self.terms, self.terms)] = f64::MAX;
        self.factor.set_factor(&self.normal_equations) && self.solve()
    }

    /// Adds a point to the present fit, by a rank-one update of its factor. It counts after the next [`solve`](Self::solve).
    pub(super) fn update_fit(&mut self, input: &[f64], value: f64) {
        self.set_equation(input, value);
        self.factor.absorb(&mut self.row);
    }

    /// Finds the coefficients, and returns whether they are finite.
    pub(super) fn solve(&mut self) -> bool {
        for (term, coefficient) in self.coefficients.iter_mut().enumerate() {
            *coefficient = self.factor[(term, self.terms)];
        }
        self.factor.solve(&mut self.coefficients);
        self.coefficients.iter().all(|coefficient| coefficient.is_finite())
    }

    pub(super) fn predict(&mut self, input: &[f64]) -> f64 {
        self.set_terms(input);
        self.low + self.unit * dot(&self.row[..self.terms], &self.coefficients)
    }

    /// Writes the lowest point of the model, by one Newton step, and returns whether it has one.
    pub(super) fn minimum(&mut self, point: &mut [f64]) -> bool {
        let n = self.dimension;
        let mut products = self.coefficients[LEADING_TERMS + self.inputs..].iter();
        self.hessian.reset(n, n);
        for i in 0..n {
            let end = if n <= MAX_FULL { n } else { i + 1 };
            for (cell, product) in
                self.hessian.row_slice_mut(i)[i..end].iter_mut().zip(&mut products)
            {
                *cell = *product;
            }
            self.hessian[(i, i)] = 2.0 * (self.hessian[(i, i)] + self.coefficients[1]);
        }
        if !self.hessian_factor.set_factor(&self.hessian) {
            return false;
        }
        let z = &mut self.row[..n];
        z.iter_mut().zip(&self.coefficients[LEADING_TERMS..]).for_each(|(z, slope)| *z = -slope);
        self.hessian_factor.solve_transposed(z);
        self.hessian_factor.solve(z);
        self.metric.restore(z, point);
        point.iter().all(|x| x.is_finite())
    }

    /// Sets the row to a point's terms and value, weighted so that good points count most.
    fn set_equation(&mut self, input: &[f64], value: f64) {
        self.set_terms(input);
        let height = ((value - self.low) / self.unit).min(1e100);
        self.row[self.terms] = height;
        let weight = 1.0 / (1.0 + height.max(0.0));
        self.row.iter_mut().for_each(|term| *term *= weight);
    }

    fn set_terms(&mut self, input: &[f64]) {
        let n = self.dimension;
        let (head, mut products) = self.row.split_at_mut(LEADING_TERMS + self.inputs);
        self.metric.standardize(&input[..n], &mut head[LEADING_TERMS..][..n]);
        head[LEADING_TERMS + n..].copy_from_slice(&input[n..]);
        let z = &head[LEADING_TERMS..][..n];
        for i in 0..n {
            let partners = if n <= MAX_FULL { &z[i..] } else { &z[i..=i] };
            products.iter_mut().zip(partners).for_each(|(product, other)| *product = z[i] * other);
            products = &mut products[partners.len()..];
        }
        (head[0], head[1]) = (1.0, dot(z, z));
    }
}
