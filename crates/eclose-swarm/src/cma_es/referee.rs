//! CMA-ES on a noisy objective: how wide it stays, and what it answers.

use eclose_core::{Cost, Evaluator, Individual, Population, Reals, Stop};

/// The generations in the noise after which the first population doubles.
const GENERATIONS: f64 = 8.0;

/// The evaluations of the search for each one that assesses the centre.
const SEARCH_PER_REPEAT: usize = 10;

/// How far the measured noise moves towards each new measurement.
const NOISE_RATE: f64 = 0.2;

/// Measures the noise, and keeps the point to report.
///
/// Left alone, the distribution shrinks until noise hides every slope, and then only wanders. So it
/// is held wide enough for its values to differ by more than the noise. The luckiest value says
/// little about its point, so the answer is the average of the distribution's means, with a cost
/// from evaluations that no selection has seen.
pub(super) struct Referee {
    /// The average of the recent means.
    pub(super) centre: Vec<f64>,
    pub(super) estimate: Individual<f64>,
    repeats: Population<f64>,
    /// The usual difference between two values of the centre, once it is measured.
    noise: Option<f64>,
    /// The count of evaluations at which the centre is next assessed.
    due: u64,
    /// The points that were drawn since values last stood far above the noise.
    drawn_in_noise: usize,
    first_population: usize,
}

/// What the noise asks of the distribution.
pub(super) struct Advice {
    pub(super) widen: bool,
    pub(super) grow: bool,
}

impl Referee {
    pub(super) fn new(mean: &[f64], width: usize, first_population: usize) -> Self {
        Self {
            centre: mean.to_vec(),
            estimate: Individual::none(),
            repeats: Population::new(width),
            noise: None,
            due: 0,
            drawn_in_noise: 0,
            first_population,
        }
    }

    /// Follows a generation, given its costs, their ranking and the new mean.
    pub(super) fn follow(&mut self, costs: &[Cost], ranking: &[usize], mean: &[f64]) -> Advice {
        let population = costs.len();
        let growth = population as f64 / self.first_population as f64;
        let feasible = ranking.partition_point(|&k| costs[k].is_feasible());
        let at_rank = |rank: usize| costs[ranking[rank]].value();
        let spread = if feasible < 3 {
            f64::INFINITY
        } else {
            at_rank(3 * feasible / 4) - at_rank(feasible / 4)
        };
        // A larger population can follow a fainter slope.
        let wanted = self.noise.unwrap_or(0.0) * (1.3 + 2.0 / growth.sqrt());
        if spread > 4.0 * wanted {
            self.drawn_in_noise /= 2;
        } else {
            self.drawn_in_noise += population;
        }
        let generations = self.drawn_in_noise as f64 / population as f64;
        // The longer that has been, the more means the average takes in.
        let rate = 3.0 / (generations + 4.0);
        self.centre
            .iter_mut()
            .zip(mean)
            .for_each(|(centre, mean)| *centre += rate * (mean - *centre));
        Advice { widen: spread < wanted, grow: generations > GENERATIONS * growth }
    }

    pub(super) fn is_due(&self, evaluations: u64) -> bool {
        evaluations >= self.due
    }

    /// Evaluates `genes` a few times, and reports them from now on unless they are infeasible.
    pub(super) fn assess(
        &mut self,
        genes: &[f64],
        population: usize,
        evaluator: &mut Evaluator<'_, Reals>,
    ) -> Result<(), Stop> {
        let count = (population / 6).max(2);
        self.repeats.resize(0);
        (0..count).for_each(|_| self.repeats.push(genes, Cost::FAILED));
        evaluator.evaluate_all(&mut self.repeats)?;
        self.due = evaluator.evaluations() + (SEARCH_PER_REPEAT * count) as u64;
        let costs = &mut self.repeats.costs;
        costs.retain(|cost| !cost.is_failed());
        let mean =
            |part: fn(Cost) -> f64| costs.iter().map(|&cost| part(cost) / costs.len() as f64).sum();
        let cost = Cost::with_violation(mean(Cost::value), mean(Cost::violation));
        if !costs.is_empty() && cost.violation() <= self.estimate.cost.violation() {
            self.estimate.set(genes, cost);
        }
        if costs.len() > 1 {
            let differences = costs.array_windows().map(|[a, b]| (a.value() - b.value()).abs());
            let found = differences.sum::<f64>() / (costs.len() - 1) as f64;
            self.noise =
                Some(self.noise.map_or(found, |noise| noise + NOISE_RATE * (found - noise)));
        }
        Ok(())
    }
}
