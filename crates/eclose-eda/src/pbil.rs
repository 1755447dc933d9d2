//! Population-based incremental learning: a probability for each bit moves part of the way to the
//! mean of each generation's best points. It suits problems whose bits hardly depend on each other.
//!
//! Baluja, *Population-Based Incremental Learning*, report CMU-CS-94-163, 1994. In place of his
//! mutation of the vector, probabilities keep a margin of 1/bits from 0 and 1.

use eclose_core::{
    Algorithm, Bits, Error, Evaluator, Population, Rng, Space, Stage, Stop, check_population,
    check_range,
};
use serde::{Deserialize, Serialize};

use crate::probability::{ProbabilityVector, Pull, Round, Update, until_converged};

/// Population-based incremental learning: each bit's probability drifts to the best points.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Params {
    /// The points of a generation.
    pub population: usize,
    /// The share of them that is learnt from. The best point always is.
    pub selection: f64,
    /// The part of the way to their mean that the probabilities move.
    pub learning_rate: f64,
    /// Whether probabilities stay 1/bits away from 0 and 1. Without it, the search converges.
    pub margin: bool,
}

impl Default for Params {
    fn default() -> Self {
        Self { population: 100, selection: 0.02, learning_rate: 0.1, margin: true }
    }
}

impl Algorithm<Bits> for Params {
    fn build(&self, space: &Bits) -> Result<Box<dyn Stage<Bits>>, Error> {
        check_population("population", self.population, 2, space.width())?;
        check_range("selection", self.selection, 0.0..=1.0)?;
        check_range("learning_rate", self.learning_rate, 1e-6..=1.0)?;
        let selected = ((self.selection * self.population as f64).round() as usize).max(1);
        // On one or two bits, a margin of 1/bits would leave nothing to learn.
        let margin = if self.margin { 1.0 / space.dimension().max(4) as f64 } else { 0.0 };
        let mut sample = Population::new(space.width());
        sample.resize(self.population);
        let round =
            Generation { sample, ranking: Vec::new(), selected, learning_rate: self.learning_rate };
        Ok(until_converged(ProbabilityVector::real(space, selected as u64, margin), round))
    }
}

struct Generation {
    sample: Population<u64>,
    ranking: Vec<usize>,
    selected: usize,
    learning_rate: f64,
}

impl Round for Generation {
    fn play(
        &mut self,
        vector: &mut ProbabilityVector,
        evaluator: &mut Evaluator<'_, Bits>,
        rng: &mut Rng,
    ) -> Result<(), Stop> {
        let Self { sample, ranking, selected, learning_rate } = self;
        vector.sample(sample.points.all_mut(), rng);
        evaluator.evaluate_all(sample)?;

        ranking.clear();
        ranking.extend(0..sample.len());
        ranking.select_nth_unstable_by_key(*selected - 1, |&row| (sample.costs[row], row));
        vector.fade(1.0 - *learning_rate);
        let towards = Pull { rows: &ranking[..*selected], steps: *learning_rate };
        vector.update(sample.points.all(), &Update { towards, ..Update::default() });
        Ok(())
    }
}
