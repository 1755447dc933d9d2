//! Minimises the model, in rounds that cost no evaluations.
//!
//! With no constraints, the first round is bucket elimination, which is exact if the links are
//! close to a tree. Each other round is a run of simulated annealing, a little longer than the
//! last, whose result is polished by a narrower elimination.

mod annealing;
mod elimination;
mod gains;
mod problem;

use eclose_core::{Individual, Rng};

use super::terms::MAX_ORDER;
use annealing::Annealer;
pub(super) use problem::{Constraint, Limit, Problem};

/// The sweeps of the first annealing, and the part by which each further one is longer. Slow
/// growth gives easy models many quick tries, and brings hard ones to long runs later.
const FIRST_SWEEPS: u64 = 32;
const SWEEP_GROWTH: u64 = 8;

/// The work of one round, a fraction of a second, so that the run can be stopped between rounds.
const MAX_ROUND_WORK: u64 = 100_000_000;

/// The width of the elimination that polishes. Each further bit frees more, and doubles the time.
const POLISH_WIDTH: usize = 6;

/// The most terms for each bit with which a point is polished. Among more links, elimination frees
/// few bits and takes long to find them.
const MAX_POLISHED_TERMS: usize = 20;

/// The search for the optimum of one state of the model.
pub(super) struct Optimiser {
    annealer: Option<Annealer>,
    sweeps: u64,
    /// The best flips so far, with the cost that the model gives them.
    best: Individual<u64>,
    is_exact: bool,
    work: u64,
}

impl Optimiser {
    pub(super) fn new() -> Self {
        let best = Individual::none();
        Self { annealer: None, sweeps: FIRST_SWEEPS, best, is_exact: false, work: 0 }
    }

    pub(super) fn best_flips(&self) -> &[u64] {
        &self.best.genes
    }

    /// Whether the best flips are proven optimal.
    pub(super) fn is_exact(&self) -> bool {
        self.is_exact
    }

    /// Roughly, the numbers that all rounds have read.
    pub(super) fn work(&self) -> u64 {
        self.work
    }

    /// Makes one round, and says whether it found better flips.
    pub(super) fn improve(&mut self, problem: &Problem<'_>, rng: &mut Rng) -> bool {
        let (objective, bits) = (problem.objective, problem.bits());
        let (is_first_round, is_unconstrained) = (self.work == 0, problem.constraints.is_empty());
        // About what one elimination reads.
        self.work += ((bits + objective.len()) as u64) << POLISH_WIDTH;

        let mut flips = vec![0; bits.div_ceil(64)];
        if is_first_round && is_unconstrained {
            let width = ((MAX_ROUND_WORK / bits as u64).ilog2() as usize).min(MAX_ORDER - 1);
            self.is_exact = elimination::minimise(objective, &mut flips, width, rng);
        } else {
            flips = self.anneal(problem, rng);
            if is_unconstrained && objective.len() <= MAX_POLISHED_TERMS * bits {
                elimination::minimise(objective, &mut flips, POLISH_WIDTH, rng);
            }
        }
        self.best.improve(&flips, problem.cost(&flips))
    }

    fn anneal(&mut self, problem: &Problem<'_>, rng: &mut Rng) -> Vec<u64> {
        let annealer = self.annealer.get_or_insert_with(|| Annealer::new(problem, rng));
        let (flips, work) = annealer.run(self.sweeps, rng);
        self.work += work;
        if work < MAX_ROUND_WORK {
            self.sweeps += self.sweeps / SWEEP_GROWTH;
        }
        flips
    }
}

#[cfg(test)]
mod tests {
    use eclose_core::seeded;

    use super::*;
    use crate::polynomial::terms::{Polynomial, random_polynomial};

    #[test]
    fn it_finds_what_enumeration_finds_under_an_inequality_and_an_equality() {
        // Six flips of 0.1 miss 0.6 by rounding, and only the tolerance lets them meet it.
        let mut tenths = Polynomial::new(14, -0.6);
        (0..14).for_each(|bit| tenths.add(&[bit], 0.1, 0.0));
        for seed in 0..8 {
            let (objective, other) =
                (random_polynomial(14, 30, seed), random_polynomial(14, 5, seed + 100));
            let constraints = vec![
                Constraint { polynomial: &other, limit: Limit::AtMost(0.0) },
                Constraint { polynomial: &tenths, limit: Limit::Within(1e-6) },
            ];
            let problem = Problem { objective: &objective, constraints };
            let (mut optimiser, mut rng) = (Optimiser::new(), seeded(seed));
            (0..20).for_each(|_| _ = optimiser.improve(&problem, &mut rng));
            let optimum = (0..1 << 14).min_by_key(|&flips| problem.cost(&[flips])).unwrap();
            assert_eq!((optimiser.best_flips(), optimum.count_ones()), (&[optimum][..], 6));
        }
    }
}
