//! The relative error of the objective's values, which sets the intervals of finite differences.
//!
//! It is read from a table of differences along one line, as in Moré and Wild (2011), "Estimating
//! computational noise". Their table has eight points. This one stops as soon as it has a verdict,
//! which on a smooth function takes two.

use std::f64::consts::SQRT_2;

use eclose_core::frame::Frame;
use eclose_core::{Evaluator, Reals, Stop};

use super::differences::first_interval;
use crate::point::Point;

/// What is tried when values prove to have fewer digits than was thought: those of single
/// precision or of six printed digits, and then the fewest that can still give a slope.
const COARSER: [f64; 2] = [1e-7, COARSEST];
const COARSEST: f64 = 1e-3;

/// Beyond this error a function is rough, and its finite differences are poor value.
pub(super) const ROUGH: f64 = 1e-5;

/// On a smooth function, a column of the table is at most this share of the one before. Less takes
/// noise for smoothness more seldom, and takes strong curvature for noise more often.
const DECAY: f64 = 0.02;

/// A second difference within so many rounding errors of the value is no sign of noise.
const ROUNDINGS: f64 = 100.0;

/// The next precision to try, unless `precision` is the coarsest.
pub(super) fn coarser(precision: f64) -> Option<f64> {
    COARSER.into_iter().find(|&coarser| coarser > precision)
}

/// Measures the precision at a point that has a value.
pub(super) fn measure(
    point: &Point,
    frame: &Frame,
    evaluator: &mut Evaluator<'_, Reals>,
) -> Result<f64, Stop> {
    let mut precision = f64::EPSILON;
    while let Some(coarser) = coarser(precision) {
        match noise_at(precision, point, frame, evaluator)? {
            Some(noise) => return Ok(noise.clamp(precision, COARSEST)),
            None => precision = coarser,
        }
    }
    Ok(precision)
}

/// The relative noise over the intervals that suit `precision`. It is zero if there is no sign of
/// any, and `None` if the values do not change at all.
fn noise_at(
    precision: f64,
    point: &Point,
    frame: &Frame,
    evaluator: &mut Evaluator<'_, Reals>,
) -> Result<Option<f64>, Stop> {
    let step: Vec<f64> =
        (0..frame.len()).map(|i| step_in(i, point.x[i], precision, frame)).collect();
    let (mut probe, mut size) = (point.clone(), point.cost.value().abs());
    let mut changes = [0.0; 3];
    for k in 0..changes.len() {
        let before = probe.cost.value();
        probe.move_to(point, (k + 1) as f64, &step, frame, evaluator)?;
        changes[k] = probe.cost.value() - before;
        size = size.max(probe.cost.value().abs());
        if changes[0] == 0.0 && probe.constraints == point.constraints {
            return Ok(None);
        }
        let [a, b, c] = changes;
        let is_smooth = match k {
            _ if !changes[k].is_finite() => true,
            0 => false,
            1 => (b - a).abs() <= DECAY * a.abs() + ROUNDINGS * precision * size,
            // At a stationary point the second differences are large, but equal.
            _ => ((c - b) - (b - a)).abs() <= DECAY * (b - a).abs(),
        };
        if is_smooth {
            return Ok(Some(0.0));
        }
    }
    let [a, b, c] = changes;
    Ok(Some((b - a).abs().max((c - b).abs()) / size))
}

/// One coordinate of the table's step, towards the middle of the box. Whole numbers stay.
fn step_in(coordinate: usize, x: f64, precision: f64, frame: &Frame) -> f64 {
    if frame.grids[coordinate] > 0.0 {
        return 0.0;
    }
    // Unequal shares, so that a function of the coordinates' differences changes too.
    let share = 1.0 / (1.0 + (coordinate as f64 * SQRT_2).fract());
    let inwards = frame.lower[coordinate] + frame.range(coordinate) / 2.0 - x;
    (share * first_interval(precision, frame.magnitude(coordinate, x))).copysign(inwards)
}
