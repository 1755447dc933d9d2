//! The five classic real functions. Each has a minimum of 0.

use std::f64::consts::{E, TAU};

use eclose_core::simd::level;
use eclose_core::{Error, Reals};
use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Function, Problem};

/// One of the classic functions.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Classic {
    /// Σ x², on ±100.
    Sphere,
    /// Σ 100 (xᵢ₊₁ - xᵢ²)² + (1 - xᵢ)², on ±30.
    Rosenbrock,
    /// Σ x² + 10 - 10 cos 2πx, on ±5.12.
    Rastrigin,
    /// 1 + Σ x² / 4000 - Π cos(xᵢ / √i), on ±600.
    Griewank,
    /// 20 + e - 20 exp(-0.2 √mean x²) - exp(mean cos 2πx), on ±32.768.
    Ackley,
}

/// The size of a classic function.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Params {
    /// The number of variables.
    pub dimension: usize,
}

impl Default for Params {
    fn default() -> Self {
        Self { dimension: 30 }
    }
}

impl Params {
    /// Makes the problem.
    pub fn build(self, function: Classic) -> Result<Problem, Error> {
        let bound = match function {
            Classic::Sphere => 100.0,
            Classic::Rosenbrock if self.dimension == 1 => {
                return Err(Error::parameter("dimension", "must be at least 2, not 1"));
            }
            Classic::Rosenbrock => 30.0,
            Classic::Rastrigin => 5.12,
            Classic::Griewank => 600.0,
            Classic::Ackley => 32.768,
        };
        Ok(Problem::on_reals(Reals::cube(self.dimension, -bound, bound)?, function))
    }
}

impl Function<Reals> for Classic {
    fn value(&self, x: &[f64]) -> f64 {
        let squares = || dispatch!(level(), simd => sum_of_pairs(simd, x, x, |a, b| a * b));
        let ripples = || x.iter().map(|x| 1.0 - libm::cos(TAU * x)).sum::<f64>();
        match self {
            Self::Sphere => squares(),
            Self::Rosenbrock => {
                let term =
                    |a: f64, b: f64| 100.0 * (b - a * a) * (b - a * a) + (1.0 - a) * (1.0 - a);
                dispatch!(level(), simd => sum_of_pairs(simd, &x[..x.len() - 1], &x[1..], term))
            }
            Self::Rastrigin => squares() + 10.0 * ripples(),
            Self::Griewank => {
                let waves = (1..).zip(x).map(|(i, x)| libm::cos(x / f64::from(i).sqrt()));
                squares() / 4000.0 + (1.0 - waves.product::<f64>())
            }
            Self::Ackley => {
                let count = x.len() as f64;
                let well = libm::expm1(-0.2 * (squares() / count).sqrt());
                -20.0 * well - E * libm::expm1(-ripples() / count)
            }
        }
    }

    fn optimum(&self) -> Option<f64> {
        Some(0.0)
    }
}

/// Σ term(aᵢ, bᵢ), in eight running sums, whose order is the same on every processor.
#[simd]
fn sum_of_pairs<S: Simd>(_: S, a: &[f64], b: &[f64], term: impl Fn(f64, f64) -> f64) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..8 {
            sums[lane] += term(a[lane], b[lane]);
        }
    }
    let rest = a_rest.iter().zip(b_rest).fold(0.0, |sum, (&a, &b)| sum + term(a, b));
    let half: [f64; 4] = std::array::from_fn(|lane| sums[lane] + sums[lane + 4]);
    (half[0] + half[2]) + (half[1] + half[3]) + rest
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    #[test]
    fn values_agree_with_the_textbook_forms_in_python() {
        let x: Vec<f64> = (0..19).map(|i| f64::from(i) * 0.37 - 3.0).collect();
        for (function, expected) in [
            (Classic::Sphere, 80.1021),
            (Classic::Rosenbrock, 41121.92010899999),
            (Classic::Rastrigin, 269.6081005753616),
            (Classic::Griewank, 1.0147224985978665),
            (Classic::Ackley, 8.451339723384379),
        ] {
            assert_relative_eq!(function.value(&x), expected, max_relative = 1e-12);
            let minimum = [if function == Classic::Rosenbrock { 1.0 } else { 0.0 }; 19];
            assert_eq!(function.value(&minimum), 0.0);
        }
    }
}
