//! Gradients by finite differences.

use eclose_core::{Cost, Evaluator, Population, Reals, Stop};

use super::site::Site;
use crate::frame::Frame;
use crate::matrix::{Matrix, dot, largest};

/// The longest difference, in the frame's units.
const LONGEST: f64 = 1e-5;

/// The gradients of the value and of each constraint, all from one batch.
///
/// The differences go along directions that are conjugate under the present Hessian. Along the
/// axes, the error from a valley's steep walls would drown the slope of its floor.
pub(super) struct Slopes {
    /// The value's gradient in the first row, and the constraints' below it.
    pub(super) gradients: Matrix,
    /// Whether to pay twice as much for differences on both sides.
    pub(super) central: bool,
    directions: Matrix,
    decoupled: Matrix,
    probes: Population<f64>,
    point: Vec<f64>,
}

impl Slopes {
    pub(super) fn new(width: usize) -> Self {
        Self {
            gradients: Matrix::default(),
            central: false,
            directions: Matrix::default(),
            decoupled: Matrix::default(),
            probes: Population::new(width),
            point: Vec::new(),
        }
    }

    /// Aims along the axes, for a point of which nothing is known.
    pub(super) fn aim_along_axes(&mut self, site: &Site) {
        self.directions.reset(site.x.len(), site.x.len());
        for (i, x) in site.x.iter().enumerate() {
            self.directions[(i, i)] = (2e-8 * x.abs().max(1e-2)).min(LONGEST);
        }
    }

    /// Aims along conjugate directions, so far that the curvature adds `rise` to the value.
    /// Returns whether `inverse_hessian` has such directions.
    pub(super) fn aim(
        &mut self,
        site: &Site,
        frame: &Frame,
        inverse_hessian: &Matrix,
        rise: f64,
    ) -> bool {
        let n = site.x.len();
        self.decoupled.copy_from(inverse_hessian);
        for (i, &x) in site.x.iter().enumerate() {
            self.decoupled[(i, i)] *= 1.0 + 1e-14;
            // Beside a wall a coordinate gets a direction of its own, which can be turned round.
            let reach = (2.0 * rise * inverse_hessian[(i, i)]).sqrt().clamp(1e-10, LONGEST);
            if (x - frame.lower[i]).min(frame.upper[i] - x) < reach {
                (0..i).for_each(|k| self.decoupled[(k, i)] = 0.0);
                self.decoupled.row_mut(i)[i + 1..].fill(0.0);
            }
        }
        if !self.directions.set_factor(&self.decoupled) {
            return false;
        }
        for i in 0..n {
            let direction = &mut self.directions.row_mut(i)[i..];
            let digits = 1e-12 * site.x[i].abs() / direction[0];
            let length = (2.0 * rise).sqrt().max(digits).min(LONGEST / largest(direction));
            direction.iter_mut().for_each(|x| *x *= length);
        }
        true
    }

    /// Measures the gradients, with the value's in units of `unit`, and says if they are finite.
    pub(super) fn measure(
        &mut self,
        site: &Site,
        frame: &Frame,
        unit: f64,
        evaluator: &mut Evaluator<'_, Reals>,
    ) -> Result<bool, Stop> {
        let (n, m) = (site.x.len(), site.constraints.len());
        self.probes.resize(0);
        for i in 0..n {
            if !self.fits(site, frame, i, 1.0) {
                self.directions.row_mut(i).iter_mut().for_each(|x| *x = -*x);
            }
            self.add_probe(site, frame, i, 1.0, evaluator.space());
            // What rounding left of the step is the true direction.
            for (j, step) in self.directions.row_mut(i).iter_mut().enumerate().skip(i) {
                *step = self.point[j] - site.x[j];
            }
        }
        if self.central {
            for i in 0..n {
                let side = if self.fits(site, frame, i, -1.0) { -1.0 } else { 0.0 };
                self.add_probe(site, frame, i, side, evaluator.space());
            }
        }
        evaluator.evaluate_all(&mut self.probes)?;

        self.gradients.reset(1 + m, n);
        for i in 0..n {
            let answer = |k: usize| {
                let cost = self.probes.costs.get(k).filter(|cost| !cost.is_failed())?;
                let moved = self.probes.points.row(k) != site.genes;
                (moved && evaluator.constraints(k).len() == m)
                    .then(|| (cost.value(), evaluator.constraints(k)))
            };
            let here = (site.cost.value(), &site.constraints[..]);
            let (ahead, behind, span) = match (answer(i), answer(n + i)) {
                (Some(ahead), Some(behind)) => (ahead, behind, 2.0),
                (ahead, behind) => (ahead.unwrap_or(here), behind.unwrap_or(here), 1.0),
            };
            self.gradients[(0, i)] = (ahead.0 / unit - behind.0 / unit) / span;
            for j in 0..m {
                self.gradients[(1 + j, i)] = (ahead.1[j] - behind.1[j]) / span;
            }
            if self.directions[(i, i)] == 0.0 {
                // The range has too few digits for a difference, so this coordinate looks flat.
                self.directions[(i, i)] = 1.0;
            }
        }
        (0..=m).for_each(|row| self.directions.solve(self.gradients.row_mut(row)));
        Ok((0..=m).all(|row| dot(self.gradients.row(row), self.gradients.row(row)).is_finite()))
    }

    fn fits(&self, site: &Site, frame: &Frame, i: usize, side: f64) -> bool {
        let ends = site.x.iter().zip(self.directions.row(i)).map(|(x, step)| x + side * step);
        ends.enumerate().all(|(j, end)| (frame.lower[j]..=frame.upper[j]).contains(&end))
    }

    fn add_probe(&mut self, site: &Site, frame: &Frame, i: usize, side: f64, space: &Reals) {
        let ends = site.x.iter().zip(self.directions.row(i)).map(|(x, step)| x + side * step);
        self.point.clear();
        self.point.extend(ends.enumerate().map(|(j, x)| x.max(frame.lower[j]).min(frame.upper[j])));
        self.probes.push(&site.genes, Cost::FAILED);
        frame.write(&self.point, self.probes.points.row_mut(self.probes.len() - 1), space);
    }
}
