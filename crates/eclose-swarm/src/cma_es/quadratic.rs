//! A quadratic fitted to the latest points by weighted least squares.

use std::collections::VecDeque;

use eclose_core::matrix::{Matrix, dot};
use ndarray::Array2;

use super::gaussian::{Gaussian, Metric};

/// The most coordinates for which every product of two is a term. Beyond it, only squares are.
const MAX_FULL: usize = 24;

/// What the square of a product's coefficient adds to the squared error while points are few.
const RIDGE: f64 = 1e-4;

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
    /// Values are fitted as (value - `low`) / `unit`.
    low: f64,
    unit: f64,
    /// The Cholesky factor of the normal equations, with the values as a last column.
    factor: Array2<f64>,
    coefficients: Vec<f64>,
    row: Vec<f64>,
    values: Vec<f64>,
    design: Array2<f64>,
    square: Array2<f64>,
    square_factor: Array2<f64>,
}

impl Quadratic {
    pub(super) fn new(dimension: usize, indicators: usize) -> Self {
        let products =
            if dimension <= MAX_FULL { dimension * (dimension + 1) / 2 } else { dimension };
        let inputs = dimension + indicators;
        let terms = 2 + inputs + products;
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
            square: Array2::default((0, 0)),
            square_factor: Array2::default((0, 0)),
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
        if self.archive.len() < self.inputs + 3 {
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
        self.square.reset(self.terms + 1, self.terms + 1);
        self.square.add_gram(0.0, &self.design, &self.design);
        let is_determined = 4 * self.archive.len() > 5 * self.terms;
        for term in 0..self.terms {
            let ridge = if is_determined || term < 2 + self.inputs { 1e-13 } else { RIDGE };
            self.square[(term, term)] += ridge + 1e-12 * self.square[(term, term)];
        }
        // The last pivot is the residual, which may be zero, and is not used.
        self.square[(self.terms, self.terms)] = f64::MAX;
        self.factor.set_factor(&self.square) && self.solve()
    }

    /// Adds a point to the present fit. It counts after the next [`solve`](Self::solve).
    pub(super) fn absorb(&mut self, input: &[f64], value: f64) {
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

    /// Writes the lowest point of the model, and returns whether it has one.
    pub(super) fn minimum(&mut self, point: &mut [f64]) -> bool {
        let n = self.dimension;
        let mut products = self.coefficients[2 + self.inputs..].iter();
        self.square.reset(n, n);
        for i in 0..n {
            let end = if n <= MAX_FULL { n } else { i + 1 };
            for (cell, product) in
                self.square.row_slice_mut(i)[i..end].iter_mut().zip(&mut products)
            {
                *cell = *product;
            }
            self.square[(i, i)] = 2.0 * (self.square[(i, i)] + self.coefficients[1]);
        }
        if !self.square_factor.set_factor(&self.square) {
            return false;
        }
        let z = &mut self.row[..n];
        z.iter_mut().zip(&self.coefficients[2..]).for_each(|(z, slope)| *z = -slope);
        self.square_factor.solve_transposed(z);
        self.square_factor.solve(z);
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
        let (head, mut products) = self.row.split_at_mut(2 + self.inputs);
        self.metric.standardize(&input[..n], &mut head[2..2 + n]);
        head[2 + n..].copy_from_slice(&input[n..]);
        let z = &head[2..2 + n];
        for i in 0..n {
            let partners = if n <= MAX_FULL { &z[i..] } else { &z[i..=i] };
            products.iter_mut().zip(partners).for_each(|(product, other)| *product = z[i] * other);
            products = &mut products[partners.len()..];
        }
        (head[0], head[1]) = (1.0, dot(z, z));
    }
}
