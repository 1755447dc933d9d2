//! The compact genetic algorithm keeps one probability for each bit in place of a population. It
//! needs almost no memory, and suits problems whose bits hardly depend on each other.
//!
//! Harik, Lobo and Goldberg, *The Compact Genetic Algorithm*, IEEE Transactions on Evolutionary
//! Computation 3(4), 1999; Figures 1 and 2 of the GAGA paper. The first of equal points wins.

use eclose_core::{
    Algorithm, Bits, Error, Evaluator, Population, Rng, Space, Stage, Stop, check_population,
    check_range,
};
use serde::{Deserialize, Serialize};

use crate::probability::{MAX_POPULATION, ProbabilityVector, Pull, Round, Update, until_converged};

/// The compact genetic algorithm: a probability for each bit stands in for the population.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Params {
    /// The size n of the population that is simulated. Probabilities move by 1/n.
    pub population: u64,
    /// The points of a round, of which the best competes with each of the others.
    pub tournament: usize,
}

impl Default for Params {
    fn default() -> Self {
        Self { population: 1000, tournament: 2 }
    }
}

impl Algorithm<Bits> for Params {
    fn build(&self, space: &Bits) -> Result<Box<dyn Stage<Bits>>, Error> {
        check_range("population", self.population, 2..=MAX_POPULATION)?;
        check_population("tournament", self.tournament, 2, space.width())?;
        let mut sample = Population::new(space.width());
        sample.resize(self.tournament);
        let vector = ProbabilityVector::exact(space, self.population, self.tournament as u64);
        Ok(until_converged(vector, Tournament { sample, losers: vec![0; self.tournament - 1] }))
    }
}

struct Tournament {
    sample: Population<u64>,
    losers: Vec<usize>,
}

impl Round for Tournament {
    #[inline]
    fn play(
        &mut self,
        vector: &mut ProbabilityVector,
        evaluator: &mut Evaluator<'_, Bits>,
        rng: &mut Rng,
    ) -> Result<(), Stop> {
        let Self { sample, losers } = self;
        let (points, costs) = (sample.points.all_mut(), &mut sample.costs);
        vector.sample(points, rng);
        evaluator.evaluate_batch(points, costs)?;

        let winner = sample.best();
        for (index, loser) in losers.iter_mut().enumerate() {
            *loser = index + usize::from(index >= winner);
        }
        // Each contest adds winner - loser. All pull a bit the same way, so one sum does for all.
        let towards = Pull { rows: &[winner], steps: losers.len() as f64 };
        let away = Pull { rows: losers, steps: 1.0 };
        vector.update(sample.points.all(), &Update { towards, away, drift: 0.0 });
        Ok(())
    }
}
