//! A point of the model with a table of what each flip would do, as local searches for MAX-SAT and
//! QUBO keep one (Boros, Hammer and Tavares 2007). A flip updates only the entries of the bits that
//! share a term with it, so a move that is refused costs one look-up.
//!
//! We keep an entry for each constraint that a bit touches, beside that for the objective.

use eclose_core::{Bits, Cost};

use super::problem::{Limit, Problem};

/// A change below this share of the largest is a zero with a rounding error.
const NEGLIGIBLE: f64 = 1e-9;

/// What flipping a bit would add to an output. Output 0 is the objective.
#[derive(Clone, Copy)]
pub(super) struct Change {
    pub(super) output: usize,
    pub(super) size: f64,
}

/// A term, as one of its bits sees it.
#[derive(Clone, Copy)]
struct Incidence {
    coefficient: f64,
    /// Where its other bits are in [`GainTable::partners`].
    start: u32,
    len: u32,
}

/// Another bit of a term.
#[derive(Clone, Copy)]
struct Partner {
    bit: u32,
    /// Where in [`GainTable::changes`] this bit's change of the term's output is.
    change: u32,
}

pub(super) struct GainTable {
    flips: Vec<u64>,
    /// The objective, and then the constraints.
    outputs: Vec<f64>,
    /// One for each constraint.
    limits: Vec<Limit>,
    /// The number of constraints that are violated.
    violated: usize,
    /// For each bit in turn: its change of the objective, then of each constraint that it touches.
    changes: Vec<Change>,
    /// Where each bit's changes begin, and where the last one's end.
    starts: Vec<usize>,
    /// For each bit, its terms.
    incidences: Vec<Vec<Incidence>>,
    partners: Vec<Partner>,
}

impl GainTable {
    /// Starts at the base point, where a flip changes each output by its linear coefficient.
    pub(super) fn new(problem: &Problem<'_>) -> Self {
        let (mut changes, mut starts) = (Vec::new(), vec![0]);
        for bit in 0..problem.bits() as u32 {
            for (output, polynomial) in problem.outputs().enumerate() {
                let size = polynomial.linear(bit);
                if output == 0 || size != 0.0 || !polynomial.links(bit).is_empty() {
                    changes.push(Change { output, size });
                }
            }
            starts.push(changes.len());
        }
        let (mut incidences, mut partners) = (vec![Vec::new(); problem.bits()], Vec::new());
        for (output, polynomial) in problem.outputs().enumerate() {
            let partner = |&bit: &u32| {
                let (start, end) = (starts[bit as usize], starts[bit as usize + 1]);
                let offset = changes[start..end].partition_point(|change| change.output < output);
                Partner { bit, change: (start + offset) as u32 }
            };
            for term in polynomial.terms() {
                for &bit in &term.bits {
                    let (start, len) = (partners.len() as u32, term.bits.len() as u32 - 1);
                    partners.extend(term.bits.iter().filter(|&&other| other != bit).map(partner));
                    let incidence = Incidence { coefficient: term.coefficient, start, len };
                    incidences[bit as usize].push(incidence);
                }
            }
        }
        let outputs: Vec<f64> = problem.outputs().map(|output| output.constant()).collect();
        let limits: Vec<Limit> = problem.constraints.iter().map(|one| one.limit).collect();
        let flips = vec![0; problem.bits().div_ceil(64)];
        let mut table =
            Self { flips, outputs, limits, violated: 0, changes, starts, incidences, partners };
        table.violated = table.violations().filter(|&violation| violation > 0.0).count();
        table
    }

    pub(super) fn flips(&self) -> &[u64] {
        &self.flips
    }

    pub(super) fn outputs(&self) -> &[f64] {
        &self.outputs
    }

    pub(super) fn limits(&self) -> &[Limit] {
        &self.limits
    }

    pub(super) fn is_feasible(&self) -> bool {
        self.violated == 0
    }

    #[inline]
    pub(super) fn cost(&self) -> Cost {
        let violation = if self.is_feasible() { 0.0 } else { self.violations().sum() };
        Cost::with_violation(self.outputs[0], violation)
    }

    fn violations(&self) -> impl Iterator<Item = f64> {
        self.limits.iter().zip(&self.outputs[1..]).map(|(limit, &value)| limit.violation(value))
    }

    /// What flipping a bit would add to the objective, and to the constraints.
    pub(super) fn changes(&self, bit: usize) -> (f64, &[Change]) {
        let changes = &self.changes[self.starts[bit]..self.starts[bit + 1]];
        (changes[0].size, &changes[1..])
    }

    /// Flips a bit, and returns the number of entries that it visited.
    pub(super) fn flip(&mut self, bit: usize) -> u64 {
        let Self { flips, outputs, limits, violated, changes, starts, incidences, partners } = self;
        let direction = if Bits::get(flips, bit) { -1.0 } else { 1.0 };
        Bits::flip(flips, bit);
        for Change { output, size } in &mut changes[starts[bit]..starts[bit + 1]] {
            let before = outputs[*output];
            outputs[*output] += *size;
            if let Some(limit) = output.checked_sub(1).map(|constraint| limits[constraint]) {
                *violated -= usize::from(limit.violation(before) > 0.0);
                *violated += usize::from(limit.violation(outputs[*output]) > 0.0);
            }
            *size = -*size;
        }
        let mut visited = 0;
        for &Incidence { coefficient, start, len } in &incidences[bit] {
            let others = &partners[start as usize..][..len as usize];
            let is_off = |other: &Partner| usize::from(!Bits::get(flips, other.bit as usize));
            let off: usize = others.iter().map(is_off).sum();
            for other in others {
                // Flipping `other` switches the term if the rest of its bits are on: off if
                // `other` is on, and on if it is off. A table takes no branch.
                let rest_are_on = usize::from(off == is_off(other));
                let switch = [[0.0, -1.0], [0.0, 1.0]][is_off(other)][rest_are_on];
                changes[other.change as usize].size += switch * direction * coefficient;
            }
            visited += u64::from(len);
        }
        visited
    }

    /// The numbers that are read to weigh every flip once.
    pub(super) fn sweep_work(&self) -> u64 {
        (self.changes.len() + self.outputs.len()) as u64
    }

    /// For each output, the sizes of its changes in rising order, without the zeros.
    pub(super) fn change_sizes(&self) -> Vec<Vec<f64>> {
        let mut all = vec![Vec::new(); self.outputs.len()];
        self.changes.iter().for_each(|change| all[change.output].push(change.size.abs()));
        for sizes in &mut all {
            sizes.sort_by(f64::total_cmp);
            let largest = sizes.last().copied().unwrap_or(0.0);
            sizes.retain(|&size| size > NEGLIGIBLE * largest);
        }
        all
    }
}

#[cfg(test)]
mod tests {
    use eclose_core::seeded;
    use rand::RngExt;

    use super::*;
    use crate::polynomial::optimiser::problem::Constraint;
    use crate::polynomial::terms::random_polynomial;

    #[test]
    fn the_table_agrees_with_the_polynomials_along_a_random_walk() {
        let (objective, other) = (random_polynomial(70, 200, 1), random_polynomial(70, 20, 2));
        let constraints = vec![Constraint { polynomial: &other, limit: Limit::AtMost(0.0) }];
        let problem = Problem { objective: &objective, constraints };
        let (mut table, mut rng) = (GainTable::new(&problem), seeded(3));
        for _ in 0..500 {
            let bit = rng.random_range(0..70);
            let expected = table.outputs()[0] + table.changes(bit).0;
            table.flip(bit);
            let truth = problem.cost(table.flips());
            assert!((expected - truth.value()).abs() < 1e-9);
            assert!((table.cost().violation() - truth.violation()).abs() < 1e-9);
        }
    }
}
