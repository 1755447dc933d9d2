//! The inverse Hessian, and how it learns from a step.

use eclose_core::frame::Frame;
use eclose_core::matrix::{Matrix, add_scaled, dot};
use ndarray::Array2;

use super::program::Program;

/// The share of its range that a typical coordinate moves in the first step.
const FIRST_STEP: f64 = 0.3;

/// The least share of the expected curvature that a step is taken to have shown.
const DAMPING: f64 = 0.2;

/// The most by which one step enlarges the whole inverse Hessian.
const MAX_SCALE: f64 = 100.0;

/// The inverse Hessian H of the Lagrangian.
#[derive(Default)]
pub(super) struct Curvature {
    pub(super) inverse: Array2<f64>,
    /// The step s that is still to be learnt from, if any.
    step: Vec<f64>,
    /// The gradients and the constraints' multipliers from before that step.
    gradients: Array2<f64>,
    multipliers: Vec<f64>,
    /// H⁻¹s: the change of gradient that the model expects of the step.
    expected: Vec<f64>,
    length: f64,
    change: Vec<f64>,
}

impl Curvature {
    /// Starts with a diagonal with which the first step crosses a good part of the box. BFGS soon
    /// mends an inverse Hessian that is too large, and only slowly one that is too small.
    pub(super) fn guess(&mut self, gradient: &[f64], frame: &Frame) {
        let slopes = &mut self.change;
        slopes.clear();
        slopes.extend(gradient.iter().map(|slope| slope.abs()).filter(|&slope| slope > 0.0));
        slopes.sort_by(f64::total_cmp);
        let typical = slopes.get(slopes.len() / 2).copied().unwrap_or(1.0);
        self.inverse.reset(frame.len(), frame.len());
        for (i, slope) in gradient.iter().map(|slope| slope.abs()).enumerate() {
            // A slope far from the others tells of a variable on another scale.
            let slope =
                if slope == 0.0 { typical } else { typical.clamp(slope / 5.0, slope * 100.0) };
            self.inverse[(i, i)] = FIRST_STEP * frame.range(i) / slope;
        }
    }

    /// Takes note of the program that chose a direction.
    pub(super) fn expect(&mut self, program: &Program, gradients: &Array2<f64>) {
        let (m, n) = (gradients.nrows() - 1, program.step.len());
        let (constraints, walls) = program.multipliers.split_at(m);
        self.gradients.clone_from(gradients);
        constraints.clone_into(&mut self.multipliers);
        // The program made H⁻¹d the negative of the Lagrangian's gradient.
        self.expected.clear();
        self.expected.extend((0..n).map(|i| walls[i] - walls[n + i]));
        for (row, weight) in [1.0].iter().chain(constraints).enumerate() {
            add_scaled(&mut self.expected, -weight, gradients.row_slice(row));
        }
    }

    /// Takes note of a step, which was `length` times that direction.
    pub(super) fn note_step(&mut self, from: &[f64], to: &[f64], length: f64) {
        self.step.clear();
        self.step.extend(to.iter().zip(from).map(|(to, from)| to - from));
        self.length = length;
    }

    /// The BFGS update, with Powell's damping where the Lagrangian curves the wrong way.
    pub(super) fn learn(&mut self, gradients: &Array2<f64>) {
        let Self { inverse, step: s, change: y, expected, .. } = self;
        if s.is_empty() {
            return;
        }
        y.clear();
        y.resize(s.len(), 0.0);
        for (row, &weight) in [1.0].iter().chain(&self.multipliers).enumerate() {
            add_scaled(y, weight, gradients.row_slice(row));
            add_scaled(y, -weight, self.gradients.row_slice(row));
        }
        let length = self.length.min(1.0);
        let (modelled, found) = (length * dot(s, expected), dot(s, y));
        if found < DAMPING * modelled && modelled > 0.0 {
            let theta = (1.0 - DAMPING) * modelled / (modelled - found);
            for (y, expected) in y.iter_mut().zip(&*expected) {
                *y = theta * *y + (1.0 - theta) * length * expected;
            }
        }
        let sy = dot(s, y);
        let hy = expected;
        hy.fill(0.0);
        inverse.add_product(hy, 1.0 / sy, y);
        let overshoot = dot(y, hy);
        // Oren and Luenberger's scaling, but only upwards: where H proved too small along this
        // step, it is likely too small along others.
        let is_free = self.multipliers.iter().all(|&multiplier| multiplier == 0.0);
        let scale = if is_free { (1.0 / overshoot).clamp(1.0, MAX_SCALE) } else { 1.0 };
        let stretch = (1.0 + scale * overshoot) / sy;
        if sy > 0.0 && stretch.is_finite() {
            for i in 0..s.len() {
                for ((cell, s_j), hy_j) in inverse.row_slice_mut(i).iter_mut().zip(&*s).zip(&*hy) {
                    *cell = scale * (*cell - (s[i] * hy_j + hy[i] * s_j)) + stretch * (s[i] * s_j);
                }
            }
        }
        s.clear();
    }
}
