//! The answer of CMA-ES on a noisy objective.

use eclose_core::{Cost, Evaluator, Individual, Population, Reals, Stop};

/// Keeps the point to report. The luckiest value says little about its point, so this is the
/// distribution's recent mean, with a cost from evaluations that no selection has seen.
pub(super) struct Referee {
    /// The mean, averaged over the last few generations.
    pub(super) centre: Vec<f64>,
    pub(super) estimate: Individual<f64>,
    repeats: Population<f64>,
}

impl Referee {
    pub(super) fn new(mean: &[f64], width: usize) -> Self {
        Self {
            centre: mean.to_vec(),
            estimate: Individual::none(),
            repeats: Population::new(width),
        }
    }

    pub(super) fn follow(&mut self, mean: &[f64]) {
        for (centre, mean) in self.centre.iter_mut().zip(mean) {
            *centre += 0.3 * (mean - *centre);
        }
    }

    /// Evaluates `genes` `count` times, and reports them from now on unless they are infeasible.
    pub(super) fn assess(
        &mut self,
        genes: &[f64],
        count: usize,
        evaluator: &mut Evaluator<'_, Reals>,
    ) -> Result<(), Stop> {
        self.repeats.resize(0);
        (0..count).for_each(|_| self.repeats.push(genes, Cost::FAILED));
        evaluator.evaluate_all(&mut self.repeats)?;
        let mean = |part: fn(Cost) -> f64| -> f64 {
            self.repeats.costs.iter().map(|&cost| part(cost) / count as f64).sum()
        };
        let cost = Cost::with_violation(mean(Cost::value), mean(Cost::violation));
        if cost.violation() <= self.estimate.cost.violation() {
            self.estimate.set(genes, cost);
        }
        Ok(())
    }
}
