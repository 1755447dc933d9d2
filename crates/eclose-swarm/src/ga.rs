//! A real-coded genetic algorithm: roulette selection with one elite, arithmetic crossover and
//! non-uniform mutation. It is the life-cycle paper's baseline, and the [`memetic`](crate::memetic)
//! algorithm without its local search.
//!
//! Equations 4 to 6 of Jaganathan and Thangavel. They call the crossover single-point, but their
//! equations blend the parents, and we follow the equations.

use eclose_core::simd::level;
use eclose_core::{
    Algorithm, Cost, Error, Evaluator, Population, Reals, Rng, Search, Space, Stage, Stop,
    check_population, check_range, populate,
};
use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;
use rand::RngExt;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::mutation::{DEFAULT_DECAY, Mutation, check_schedule};
use crate::roulette::Roulette;
use crate::schedule::DEFAULT_HORIZON;
use crate::tabu::Walk;

/// A real-coded genetic algorithm with roulette selection and one elite.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Params {
    /// The number of members.
    pub population: usize,
    /// The probability that a pair of parents is blended.
    pub crossover: f64,
    /// The probability that a coordinate mutates.
    pub mutation: f64,
    /// The generations over which mutations shrink, before they start again.
    pub horizon: u64,
    /// How fast mutations shrink.
    pub decay: f64,
}

impl Default for Params {
    fn default() -> Self {
        Self {
            population: 10,
            crossover: 0.8,
            mutation: 0.05,
            horizon: DEFAULT_HORIZON,
            decay: DEFAULT_DECAY,
        }
    }
}

impl Algorithm<Reals> for Params {
    fn build(&self, space: &Reals) -> Result<Box<dyn Stage<Reals>>, Error> {
        Ok(Box::new(Ga::new(self.clone(), None, space)?))
    }
}

pub(crate) struct Ga {
    params: Params,
    local_search: Option<Walk>,
    members: Population<f64>,
    children: Population<f64>,
    roulette: Roulette,
}

impl Ga {
    pub(crate) fn new(
        params: Params,
        local_search: Option<Walk>,
        space: &Reals,
    ) -> Result<Self, Error> {
        check_population("population", params.population, 1, space.width())?;
        check_range("crossover", params.crossover, 0.0..=1.0)?;
        check_range("mutation", params.mutation, 0.0..=1.0)?;
        check_schedule(params.horizon, params.decay)?;
        let members = Population::new(space.width());
        let children = members.clone();
        Ok(Self { params, local_search, members, children, roulette: Roulette::default() })
    }

    /// Replaces the members with their children, and puts the best member back unless a child
    /// beats it. It keeps its own place, and the worst child goes.
    fn replace_keeping_elite(&mut self) {
        let (elite, worst) = (self.members.best(), self.children.worst());
        std::mem::swap(&mut self.members, &mut self.children);
        let (members, parents) = (&mut self.members, &self.children);
        if parents.costs[elite] < members.costs[members.best()] {
            let width = members.points.width();
            members.points.all_mut().copy_within(elite * width..(elite + 1) * width, worst * width);
            members.costs[worst] = members.costs[elite];
            members.set(elite, parents.points.row(elite), parents.costs[elite]);
        }
    }
}

impl Search<Reals> for Ga {
    fn step(&mut self, evaluator: &mut Evaluator<'_, Reals>, rng: &mut Rng) -> Result<(), Stop> {
        if self.members.is_empty() {
            return populate(self, self.params.population, evaluator, rng);
        }
        let mutation = Mutation::now(evaluator, self.params.horizon, self.params.decay);
        self.roulette.set(&self.members.costs);
        self.children.resize(self.members.len());
        dispatch!(level(), simd => breed(simd, self, rng));
        mutation.change_some(self.children.points.all_mut(), self.params.mutation, rng);
        evaluator.evaluate_all(&mut self.children)?;
        self.replace_keeping_elite();

        if let Some(walk) = &mut self.local_search {
            let best = self.members.best();
            walk.start(self.members.points.row(best), self.members.costs[best]);
            walk.advance(mutation, evaluator, rng)?;
            self.members.set(best, &walk.best().genes, walk.best().cost);
        }
        Ok(())
    }
}

/// Fills the children in pairs by equations 4 and 5. With an odd number, the last pair gives one.
#[simd]
fn breed<S: Simd>(_: S, ga: &mut Ga, rng: &mut Rng) {
    let (parents, width) = (ga.members.points.all(), ga.members.points.width());
    for pair in ga.children.points.all_mut().chunks_mut(2 * width) {
        let first = &parents[ga.roulette.spin(rng) * width..][..width];
        let second = &parents[ga.roulette.spin(rng) * width..][..width];
        let crosses = rng.random::<f64>() < ga.params.crossover;
        let weight = f64::from(u8::from(crosses)) * rng.random::<f64>();
        let (elder, younger) = pair.split_at_mut(width);
        blend(elder, first, second, weight);
        blend(younger, second, first, weight);
    }
}

/// With a weight under 1, rounding cannot carry a child past a parent, and so not out of the box.
#[inline(always)]
fn blend(child: &mut [f64], from: &[f64], towards: &[f64], weight: f64) {
    for ((x, from), towards) in child.iter_mut().zip(from).zip(towards) {
        *x = from + weight * (towards - from);
    }
}

impl Stage<Reals> for Ga {
    fn members(&self) -> &Population<f64> {
        &self.members
    }

    fn admit(&mut self, genes: &[f64], cost: Cost, _rng: &mut Rng) {
        self.members.push(genes, cost);
    }

    fn release(&mut self, index: usize) {
        self.members.swap_remove(index);
    }

    fn preferred_size(&self) -> usize {
        self.params.population
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_child_lies_between_its_parents(a in -1e9..1e9, b in -1e-3..1e-3, gap in 1..9u8) {
            let (mut children, weight) = ([0.0; 2], 1.0 - f64::from(gap) * f64::EPSILON / 2.0);
            blend(&mut children, &[a, b], &[b, a], weight);
            prop_assert!(children.iter().all(|x| (f64::min(a, b)..=f64::max(a, b)).contains(x)));
        }
    }
}
