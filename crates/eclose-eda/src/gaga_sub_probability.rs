//! GAGA with sub-probability vectors: a small sample is grouped by value, and the probability
//! vector moves by the difference between the mean of the best group and that of another good one.
//!
//! Ponsawat, Rimcharoen, Sutivong and Chongstitvatana, *GAGA: Model Building Genetic Algorithms
//! Using Sub-population and Sub-probability Vector*, Figure 4. As printed, the best group can be
//! drawn as its own rival, which wastes the round. We leave it out unless `draw_winner` is set.

use std::cmp::Reverse;

use eclose_core::{
    Algorithm, Bits, Error, Evaluator, Population, Rng, Space, Stage, Stop, check_population,
    check_range,
};
use rand::RngExt;
use serde::{Deserialize, Serialize};

use crate::probability::{MAX_POPULATION, ProbabilityVector, Pull, Round, Update, until_converged};

/// For a sample of up to `index + 1` points, a multiple of every size that a group with a rival
/// can have. Steps that are divided so finely keep the groups' means exact.
const COMMON_MULTIPLES: [u64; 11] = [1, 1, 2, 6, 12, 60, 60, 420, 840, 2520, 2520];

/// GAGA with sub-probability vectors: a probability vector learns from groups of equal value.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Params {
    /// The size n of the population that is simulated. Probabilities move by up to sample/n.
    pub population: u64,
    /// The points of a round.
    pub sample: usize,
    /// Whether the best group can be drawn as its own rival, as the paper's Figure 4 is printed.
    pub draw_winner: bool,
}

impl Default for Params {
    fn default() -> Self {
        Self { population: 1000, sample: 4, draw_winner: false }
    }
}

impl Algorithm<Bits> for Params {
    fn build(&self, space: &Bits) -> Result<Box<dyn Stage<Bits>>, Error> {
        check_range("population", self.population, 2..=MAX_POPULATION)?;
        check_population("sample", self.sample, 2, space.width())?;
        let (n, m) = (self.population, self.sample as u64);
        let (vector, steps) = match COMMON_MULTIPLES.get(self.sample - 1) {
            Some(parts) => (ProbabilityVector::exact(space, n * parts, m * parts), m * parts),
            None => (ProbabilityVector::real(space, n, 0.0), m),
        };
        let mut sample = Population::new(space.width());
        sample.resize(self.sample);
        let round = Groups {
            sample,
            ranking: (0..self.sample).collect(),
            starts: vec![0; self.sample + 1],
            steps: steps as f64,
            draw_winner: self.draw_winner,
        };
        Ok(until_converged(vector, round))
    }
}

struct Groups {
    sample: Population<u64>,
    /// The rows of the sample, from worst to best.
    ranking: Vec<usize>,
    /// Where each group starts in the ranking, and then where the last one ends.
    starts: Vec<usize>,
    /// m/n, in the vector's steps.
    steps: f64,
    draw_winner: bool,
}

impl Groups {
    /// Groups the sample by cost, and returns the number of groups.
    fn form(&mut self) -> usize {
        let Self { sample: Population { costs, .. }, ranking, starts, .. } = self;
        ranking.sort_by_key(|&row| Reverse(costs[row]));
        let mut groups = 1;
        for place in 1..ranking.len() {
            starts[groups] = place;
            groups += usize::from(costs[ranking[place]] < costs[ranking[place - 1]]);
        }
        starts[groups] = ranking.len();
        groups
    }

    /// m/n times the mean of a group. They are numbered from 1, the worst.
    fn pull(&self, group: usize) -> Pull<'_> {
        let rows = &self.ranking[self.starts[group - 1]..self.starts[group]];
        Pull { rows, steps: self.steps / rows.len() as f64 }
    }
}

impl Round for Groups {
    fn play(
        &mut self,
        vector: &mut ProbabilityVector,
        evaluator: &mut Evaluator<'_, Bits>,
        rng: &mut Rng,
    ) -> Result<(), Stop> {
        vector.sample(self.sample.points.all_mut(), rng);
        evaluator.evaluate_all(&mut self.sample)?;

        let winner = self.form();
        if winner == 1 {
            return Ok(());
        }
        let loser = rng.random_range(winner / 2..winner + usize::from(self.draw_winner));
        if loser != winner {
            let update = Update { towards: self.pull(winner), away: self.pull(loser), drift: 0.0 };
            vector.update(self.sample.points.all(), &update);
        }
        Ok(())
    }
}
