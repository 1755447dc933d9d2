//! A stochastic hill climber. Each member tries a random point near itself, and moves there if it
//! is no worse. It finds the nearest optimum of a well-scaled objective.
//!
//! This is the third stage of Krink and Løvbjerg's life cycle (2002). The size of the
//! neighbourhood follows Rechenberg's one-fifth rule, so that it needs no schedule.

use eclose_core::simd::level;
use eclose_core::{
    Algorithm, Cost, Error, Evaluator, Lanes, Population, Reals, Rng, Search, Space, Stage, Stop,
    check_population, check_range, populate,
};
use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;
use rand::RngExt;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::between::between;

/// One success and four failures leave the radius as it was.
const SHRINK: f64 = 0.92;
const GROW: f64 = 1.0 / (SHRINK * SHRINK * SHRINK * SHRINK);

/// Under this share of the range, a climber has arrived, and looks far afield again.
const LEAST_RADIUS: f64 = 1e-12;

/// A stochastic hill climber with an adaptive step.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Params {
    /// The number of independent climbers.
    pub population: usize,
    /// The first radius of the neighbourhood, as a share of each range.
    pub radius: f64,
    /// Above 0, a point that is worse by d is accepted with probability 1 / (1 + exp(d / temperature)).
    pub temperature: f64,
}

impl Default for Params {
    fn default() -> Self {
        Self { population: 1, radius: 0.1, temperature: 0.0 }
    }
}

impl Algorithm<Reals> for Params {
    fn build(&self, space: &Reals) -> Result<Box<dyn Stage<Reals>>, Error> {
        check_population("population", self.population, 1, space.width())?;
        check_range("radius", self.radius, LEAST_RADIUS..=1.0)?;
        check_range("temperature", self.temperature, 0.0..=1e15)?;
        Ok(Box::new(Climbers {
            params: self.clone(),
            members: Population::new(space.width()),
            radii: Vec::new(),
            trials: Population::new(space.width()),
            lanes: None,
        }))
    }
}

struct Climbers {
    params: Params,
    members: Population<f64>,
    radii: Vec<f64>,
    trials: Population<f64>,
    lanes: Option<Lanes>,
}

impl Climbers {
    fn accepts_worse(&self, trial: Cost, current: Cost, rng: &mut Rng) -> bool {
        let temperature = self.params.temperature;
        temperature > 0.0 && trial.violation() == current.violation() && {
            let odds_against = libm::exp((trial.value() - current.value()) / temperature);
            rng.random::<f64>() * (1.0 + odds_against) < 1.0
        }
    }
}

impl Search<Reals> for Climbers {
    fn step(&mut self, evaluator: &mut Evaluator<'_, Reals>, rng: &mut Rng) -> Result<(), Stop> {
        if self.members.is_empty() {
            return populate(self, self.params.population, evaluator, rng);
        }
        self.trials.resize(self.members.len());
        self.lanes.get_or_insert_with(|| Lanes::new(rng)).fill_unit(self.trials.points.all_mut());
        dispatch!(level(), simd => place_trials(simd, self, evaluator.space()));
        evaluator.evaluate_all(&mut self.trials)?;

        for (index, &trial) in self.trials.costs.iter().enumerate() {
            let current = self.members.costs[index];
            // A tie counts as a success, so that a climber crosses a plateau in long steps.
            let succeeded = trial <= current;
            if succeeded || self.accepts_worse(trial, current, rng) {
                self.members.set(index, self.trials.points.row(index), trial);
            }
            let radius = self.radii[index] * if succeeded { GROW } else { SHRINK };
            self.radii[index] = if radius < LEAST_RADIUS { 1.0 } else { radius.min(1.0) };
        }
        Ok(())
    }
}

/// Turns the uniform numbers in each trial into a point within its climber's radius.
#[simd]
fn place_trials<S: Simd>(_: S, climbers: &mut Climbers, space: &Reals) {
    let width = space.width();
    let (lower, upper) = (&space.lower()[..width], &space.upper()[..width]);
    let rows = (climbers.trials.points.all_mut().chunks_exact_mut(width))
        .zip(climbers.members.points.all().chunks_exact(width))
        .zip(&climbers.radii);
    for ((trial, current), radius) in rows {
        for j in 0..width {
            let step = radius * (upper[j] - lower[j]) * (2.0 * trial[j] - 1.0);
            trial[j] = between(current[j] + step, lower[j], upper[j]);
        }
    }
}

impl Stage<Reals> for Climbers {
    fn members(&self) -> &Population<f64> {
        &self.members
    }

    fn admit(&mut self, genes: &[f64], cost: Cost, _rng: &mut Rng) {
        self.members.push(genes, cost);
        self.radii.push(self.params.radius);
    }

    fn release(&mut self, index: usize) {
        self.members.swap_remove(index);
        self.radii.swap_remove(index);
    }

    fn preferred_size(&self) -> usize {
        self.params.population
    }
}
