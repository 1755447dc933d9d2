//! GAGA with a sub-GA: a small sample of the probability vector evolves for a few generations, and
//! the vector then moves towards its best member. It converges in few evaluations, and one-point
//! crossover helps it where dependent bits lie side by side.
//!
//! Ponsawat, Rimcharoen, Sutivong and Chongstitvatana, *GAGA: Model Building Genetic Algorithms
//! Using Sub-population and Sub-probability Vector*, Figure 3. The paper does not give the number
//! of generations or the size of the tournaments: we take 5 and 2, and count every child.

use eclose_core::{
    Algorithm, Bits, Error, Evaluator, Population, Rng, Space, Stage, Stop, check_population,
    check_range,
};
use serde::{Deserialize, Serialize};

use crate::breeding::{Breeder, Crossover};
use crate::probability::{MAX_POPULATION, ProbabilityVector, Pull, Round, Update, until_converged};

/// GAGA with a sub-GA: a probability vector learns from a small sample that evolves briefly.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Params {
    /// The size n of the population that is simulated. Probabilities move by sample/n.
    pub population: u64,
    /// The members of the sub-GA: `log` for log2 n, `sqrt` for √n, or a number.
    pub sample: Sample,
    /// The generations that each sample evolves for.
    pub generations: usize,
}

impl Default for Params {
    fn default() -> Self {
        Self { population: 1000, sample: Sample::Sqrt, generations: 5 }
    }
}

/// The size of the sub-GA.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase", expecting = "expected `log`, `sqrt` or a whole number")]
pub enum Sample {
    /// log2 n, rounded down.
    Log,
    /// √n, rounded down.
    Sqrt,
    /// This many, whatever n is.
    #[serde(untagged)]
    Fixed(usize),
}

impl Sample {
    /// The members for a simulated population of `n`. A formula gives at least 2.
    pub fn size(self, n: u64) -> usize {
        match self {
            Self::Log => n.max(4).ilog2() as usize,
            Self::Sqrt => n.max(4).isqrt() as usize,
            Self::Fixed(size) => size,
        }
    }
}

impl Algorithm<Bits> for Params {
    fn build(&self, space: &Bits) -> Result<Box<dyn Stage<Bits>>, Error> {
        check_range("population", self.population, 2..=MAX_POPULATION)?;
        let size = self.sample.size(self.population);
        check_population("sample", size, 2, space.width())?;
        let mut members = Population::new(space.width());
        members.resize(size);
        let breeder = Breeder::new(space, 2, Crossover::OnePoint);
        let vector = ProbabilityVector::exact(space, self.population, 3 * size as u64);
        Ok(until_converged(vector, SubGa { members, breeder, generations: self.generations }))
    }
}

struct SubGa {
    members: Population<u64>,
    breeder: Breeder,
    generations: usize,
}

impl Round for SubGa {
    fn play(
        &mut self,
        vector: &mut ProbabilityVector,
        evaluator: &mut Evaluator<'_, Bits>,
        rng: &mut Rng,
    ) -> Result<(), Stop> {
        let Self { members, breeder, generations } = self;
        vector.sample(members.points.all_mut(), rng);
        evaluator.evaluate_all(members)?;
        for _ in 0..*generations {
            breeder.next_generation(members, evaluator, rng)?;
        }

        // One step towards the best's bit, and two where the worst differs: 3·best - worst - 1.
        let step = members.len() as f64;
        let towards = Pull { rows: &[members.best()], steps: 3.0 * step };
        let away = Pull { rows: &[members.worst()], steps: step };
        vector.update(members.points.all(), &Update { towards, away, drift: -step });
        Ok(())
    }
}
