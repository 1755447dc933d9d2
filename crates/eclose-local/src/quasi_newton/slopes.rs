//! Gradients by finite differences.

use eclose_core::frame::Frame;
use eclose_core::matrix::{Matrix, dot, largest};
use eclose_core::{Cost, Evaluator, Population, Reals, Stop};
use ndarray::Array2;

use super::site::Site;

/// The precision beyond which one-sided differences are too rough from the start.
const CENTRAL_ABOVE: f64 = 1e-6;

/// The gradients of the value and of each constraint, from one batch unless a probe fails.
///
/// The differences go along directions that are conjugate under the present Hessian. Along the
/// axes, the error from a valley's steep walls would drown the slope of its floor. A whole number
/// is probed at its two neighbours.
pub(super) struct Slopes {
    /// The value's gradient in the first row, and the constraints' below it.
    pub(super) gradients: Array2<f64>,
    /// Whether to pay twice as much for differences on both sides.
    pub(super) central: bool,
    /// The relative error that the objective's values are taken to have.
    pub(super) precision: f64,
    /// One in each row, and upper triangular.
    directions: Array2<f64>,
    decoupled: Array2<f64>,
    probes: Population<f64>,
    /// The direction of each probe.
    probed: Vec<usize>,
    /// For each direction, the number of probes that had an answer.
    answers: Vec<u8>,
    /// The side, 1 or -1, of each probe.
    sides: Vec<f64>,
    point: Vec<f64>,
}

impl Slopes {
    pub(super) fn new(width: usize, precision: f64) -> Self {
        Self {
            gradients: Array2::default((0, 0)),
            central: precision > CENTRAL_ABOVE,
            precision,
            directions: Array2::default((0, 0)),
            decoupled: Array2::default((0, 0)),
            probes: Population::new(width),
            probed: Vec::new(),
            answers: Vec::new(),
            sides: Vec::new(),
            point: Vec::new(),
        }
    }

    /// The longest difference, in the frame's units.
    fn longest(&self) -> f64 {
        1.5 * libm::cbrt(self.precision)
    }

    /// Aims along the axes, for a point of which nothing is known.
    pub(super) fn aim_along_axes(&mut self, site: &Site, frame: &Frame) {
        self.directions.reset(site.x.len(), site.x.len());
        for (i, &x) in site.x.iter().enumerate() {
            let length = 2.0 * self.precision.sqrt() * frame.magnitude(i, x).max(0.1);
            self.directions[(i, i)] = length.min(self.longest());
        }
    }

    /// Aims along conjugate directions, so far that the curvature adds `rise` to the value.
    /// Returns whether `inverse_hessian` has such directions.
    pub(super) fn aim(
        &mut self,
        site: &Site,
        frame: &Frame,
        inverse_hessian: &Array2<f64>,
        rise: f64,
    ) -> bool {
        let longest = self.longest();
        self.decoupled.clone_from(inverse_hessian);
        for (i, &x) in site.x.iter().enumerate() {
            self.decoupled[(i, i)] *= 1.0 + 1e-14;
            // Beside a wall a coordinate gets a direction of its own, which can be turned round.
            let reach = (2.0 * rise * inverse_hessian[(i, i)]).sqrt().clamp(1e-10, longest);
            if (x - frame.lower[i]).min(frame.upper[i] - x) < reach || frame.grids[i] > 0.0 {
                (0..i).for_each(|k| self.decoupled[(k, i)] = 0.0);
                self.decoupled.row_slice_mut(i)[i + 1..].fill(0.0);
            }
        }
        if !self.directions.set_factor(&self.decoupled) {
            return false;
        }
        // A step must also be far longer than the rounding of the coordinate itself.
        let least = (4000.0 * self.precision).min(0.1 * self.precision.sqrt());
        for (i, &x) in site.x.iter().enumerate() {
            let direction = &mut self.directions.row_slice_mut(i)[i..];
            let digits = least * frame.magnitude(i, x) / direction[0];
            let length = (2.0 * rise).sqrt().max(digits).min(longest / largest(direction));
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
        let (n, m, space) = (site.x.len(), site.constraints.len(), evaluator.space());
        self.gradients.reset(1 + m, n);
        self.answers.clear();
        self.answers.resize(n, 0);
        let central = self.central;
        let has_two_sides = |i: &usize| central || frame.grids[*i] > 0.0;
        for i in 0..n {
            if frame.grids[i] > 0.0 {
                self.directions[(i, i)] = frame.grids[i];
            }
            if !self.fits(site, frame, i, 1.0) {
                self.directions.row_slice_mut(i).iter_mut().for_each(|x| *x = -*x);
            }
            // What rounding leaves of the step is the true direction.
            for (j, step) in self.directions.row_slice_mut(i).iter_mut().enumerate().skip(i) {
                *step = (site.x[j] + *step).max(frame.lower[j]).min(frame.upper[j]) - site.x[j];
            }
            self.add_probe(site, frame, i, 1.0, space);
        }
        (0..n).filter(has_two_sides).for_each(|i| self.add_probe(site, frame, i, -1.0, space));
        self.collect(site, unit, evaluator)?;
        for i in (0..n).filter(|i| !has_two_sides(i)) {
            if self.answers[i] == 0 {
                self.add_probe(site, frame, i, -1.0, space);
            }
        }
        self.collect(site, unit, evaluator)?;

        for i in 0..n {
            if self.answers[i] == 2 {
                (0..=m).for_each(|row| self.gradients[(row, i)] /= 2.0);
            }
            if self.directions[(i, i)] == 0.0 {
                // The range has too few digits for a difference, so this coordinate looks flat.
                self.directions[(i, i)] = 1.0;
            }
        }
        (0..=m).for_each(|row| self.directions.solve(self.gradients.row_slice_mut(row)));
        Ok((0..=m).all(|row| {
            dot(self.gradients.row_slice(row), self.gradients.row_slice(row)).is_finite()
        }))
    }

    fn fits(&self, site: &Site, frame: &Frame, i: usize, side: f64) -> bool {
        let steps = self.directions.row_slice(i);
        (i..steps.len())
            .all(|j| (frame.lower[j]..=frame.upper[j]).contains(&(site.x[j] + side * steps[j])))
    }

    fn add_probe(&mut self, site: &Site, frame: &Frame, i: usize, side: f64, space: &Reals) {
        if self.directions[(i, i)] == 0.0 || (side < 0.0 && !self.fits(site, frame, i, side)) {
            return;
        }
        self.point.clear();
        self.point.extend(
            site.x.iter().zip(self.directions.row_slice(i)).map(|(x, step)| x + side * step),
        );
        self.probes.push(&site.genes, Cost::FAILED);
        frame.write(&self.point, self.probes.points.row_mut(self.probed.len()), space);
        self.probed.push(i);
        self.sides.push(side);
    }

    /// Evaluates the probes, and adds their differences to the columns of their directions.
    fn collect(
        &mut self,
        site: &Site,
        unit: f64,
        evaluator: &mut Evaluator<'_, Reals>,
    ) -> Result<(), Stop> {
        evaluator.evaluate_all(&mut self.probes)?;
        for (k, (i, side)) in self.probed.drain(..).zip(self.sides.drain(..)).enumerate() {
            let (cost, constraints) = (self.probes.costs[k], evaluator.constraints(k));
            if cost.is_failed() || constraints.len() != site.constraints.len() {
                continue;
            }
            self.answers[i] += 1;
            self.gradients[(0, i)] += side * (cost.value() / unit - site.cost.value() / unit);
            for (j, (there, here)) in constraints.iter().zip(&site.constraints).enumerate() {
                self.gradients[(1 + j, i)] += side * (there - here);
            }
        }
        self.probes.resize(0);
        Ok(())
    }
}
