//! The simple genetic algorithm: each generation is bred from the last by tournaments and
//! crossover. It is the baseline of the GAGA paper, and the cheapest algorithm per evaluation.
//!
//! Holland, *Adaptation in Natural and Artificial Systems*, 1975. As in Harik, Lobo and Goldberg's
//! comparison with the compact GA, every pair is crossed and nothing mutates, so a run ends when
//! all members are equal.

use eclose_core::{
    Algorithm, Bits, Cost, Error, Evaluator, Findings, Population, Rng, Search, Space, Stage, Stop,
    check_population, check_range, populate,
};
use serde::{Deserialize, Serialize};

use crate::breeding::Breeder;
pub use crate::breeding::Crossover;

/// The simple genetic algorithm: tournaments and crossover, with no mutation.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Params {
    /// The members of a generation.
    pub population: usize,
    /// The members, drawn with replacement, of which the best becomes a parent.
    pub tournament: usize,
    /// `uniform` or `one-point`.
    pub crossover: Crossover,
}

impl Default for Params {
    fn default() -> Self {
        Self { population: 1000, tournament: 2, crossover: Crossover::Uniform }
    }
}

impl Algorithm<Bits> for Params {
    fn build(&self, space: &Bits) -> Result<Box<dyn Stage<Bits>>, Error> {
        check_population("population", self.population, 2, space.width())?;
        check_range("tournament", self.tournament, 1..=10_000)?;
        // Room for all members at once, which is quicker than growing as each is admitted.
        let mut members = Population::new(space.width());
        members.resize(self.population);
        members.resize(0);
        let breeder = Breeder::new(space, self.tournament, self.crossover);
        Ok(Box::new(SimpleGa { size: self.population, members, breeder }))
    }
}

struct SimpleGa {
    size: usize,
    members: Population<u64>,
    breeder: Breeder,
}

impl Search<Bits> for SimpleGa {
    fn step(&mut self, evaluator: &mut Evaluator<'_, Bits>, rng: &mut Rng) -> Result<(), Stop> {
        if self.members.is_empty() {
            return populate(self, self.size, evaluator, rng);
        }
        let (points, width) = (self.members.points.all(), self.members.points.width());
        let each_equals_the_next = points[width..] == points[..points.len() - width];
        if each_equals_the_next {
            return Err(Stop::Converged);
        }
        self.breeder.next_generation(&mut self.members, evaluator, rng)
    }

    fn report(&self, findings: &mut Findings<u64>) {
        if !self.members.is_empty() {
            findings.final_point = Some(self.members.points.row(self.members.best()).to_vec());
        }
    }
}

impl Stage<Bits> for SimpleGa {
    fn members(&self) -> &Population<u64> {
        &self.members
    }

    fn admit(&mut self, genes: &[u64], cost: Cost, _rng: &mut Rng) {
        self.members.push(genes, cost);
    }

    fn release(&mut self, index: usize) {
        self.members.swap_remove(index);
    }

    fn preferred_size(&self) -> usize {
        self.size
    }
}
