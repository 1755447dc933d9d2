//! The search inside the search: rounds of optimising the model, which cost no evaluations.

use eclose_core::{Bits, Individual, Rng, Space};

use super::anneal::Schedule;
use super::eliminate::minimise;
use super::terms::{MAX_ORDER, Polynomial};
use super::walk::{Walk, cost};

/// The sweeps of the first annealing. Each further one has an eighth more.
const FIRST_SWEEPS: u64 = 32;

/// The work of one round, a fraction of a second, so that the run can be stopped between rounds.
const MAX_ROUND_WORK: u64 = 100_000_000;

/// The width of the elimination that polishes each annealed point.
const POLISH_WIDTH: usize = 6;

/// The most terms for each bit with which a point is polished.
const MAX_POLISHED_TERMS: usize = 20;

/// Optimises one state of the model.
pub(super) struct Solver {
    walk: Option<(Walk, Schedule)>,
    sweeps: u64,
    /// The best flips so far, with the cost that the model gives them.
    pub(super) best: Individual<u64>,
    pub(super) is_exact: bool,
    /// Roughly, the numbers that all rounds have read.
    pub(super) work: u64,
}

impl Solver {
    pub(super) fn new() -> Self {
        let best = Individual::none();
        Self { walk: None, sweeps: FIRST_SWEEPS, best, is_exact: false, work: 0 }
    }

    /// Makes one attempt, and says whether it found a better point.
    pub(super) fn round(&mut self, model: &[Polynomial], space: &Bits, rng: &mut Rng) -> bool {
        let is_first = self.work == 0;
        self.work += ((space.dimension() + model[0].len()) as u64) << POLISH_WIDTH;
        if let ([objective], true) = (model, is_first) {
            let mut flips = vec![0; space.width()];
            let affordable = (MAX_ROUND_WORK / space.dimension() as u64).ilog2() as usize;
            self.is_exact = minimise(objective, &mut flips, affordable.min(MAX_ORDER - 1), rng);
            return self.offer(model, &flips);
        }
        let (walk, schedule) = self.walk.get_or_insert_with(|| {
            let mut walk = Walk::new(model, space);
            let schedule = Schedule::new(&mut walk, rng);
            (walk, schedule)
        });
        walk.work = 0;
        let mut flips = schedule.anneal(walk, self.sweeps, rng);
        // Among many links, elimination frees few bits and takes long to find them.
        if let [objective] = model
            && objective.len() <= MAX_POLISHED_TERMS * space.dimension()
        {
            minimise(objective, &mut flips, POLISH_WIDTH, rng);
        }
        if walk.work < MAX_ROUND_WORK {
            self.sweeps += self.sweeps / 8;
        }
        self.work += walk.work;
        self.offer(model, &flips)
    }

    fn offer(&mut self, model: &[Polynomial], flips: &[u64]) -> bool {
        let outputs: Vec<f64> =
            model.iter().map(|output| output.value(flips) + output.margin).collect();
        self.best.improve(flips, cost(&outputs))
    }
}
