//! Tabu search: a walk that always moves to its best neighbour, even a worse one, and may not
//! change a coordinate again for some steps. It is the local search of the
//! [`memetic`](crate::memetic) algorithm, and suits objectives whose variables act apart.
//!
//! The life-cycle paper gives only the length of the list. Here a neighbour changes one coordinate
//! by the paper's mutation, and a tabu move is allowed when it gives the walk's best point.

use eclose_core::{
    Algorithm, Cost, Error, Evaluator, Individual, Model, ModelStage, Population, Reals, Rng,
    Search, Space, Stage, Stop, check_population, check_range,
};
use rand::seq::IndexedRandom;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::mutation::{DEFAULT_DECAY, Mutation, check_schedule};
use crate::schedule::DEFAULT_HORIZON;

/// Tabu search that changes one coordinate at a time.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Params {
    /// The steps in an iteration. Each iteration sets out from the best point.
    pub steps: u32,
    /// The neighbours that are tried in a step.
    pub neighbours: usize,
    /// The steps for which a changed coordinate is tabu.
    pub tenure: u32,
    /// The iterations over which changes shrink, before they start again.
    pub horizon: u64,
    /// How fast changes shrink.
    pub decay: f64,
}

impl Default for Params {
    fn default() -> Self {
        Self { steps: 5, neighbours: 8, tenure: 7, horizon: DEFAULT_HORIZON, decay: DEFAULT_DECAY }
    }
}

impl Algorithm<Reals> for Params {
    fn build(&self, space: &Reals) -> Result<Box<dyn Stage<Reals>>, Error> {
        Ok(Box::new(ModelStage::new(Walk::new(self.clone(), space)?, space)))
    }
}

pub(crate) struct Walk {
    params: Params,
    free: Vec<usize>,
    current: Vec<f64>,
    best: Individual<f64>,
    neighbours: Population<f64>,
    /// The coordinate that each neighbour changed.
    changed: Vec<usize>,
    steps_taken: u64,
    /// For each coordinate, the last step in which it is tabu.
    tabu_until: Vec<u64>,
}

impl Walk {
    pub(crate) fn new(params: Params, space: &Reals) -> Result<Self, Error> {
        check_range("steps", params.steps, 1..=1_000_000)?;
        check_population("neighbours", params.neighbours, 1, space.width())?;
        check_schedule(params.horizon, params.decay)?;
        let mut neighbours = Population::new(space.width());
        neighbours.resize(params.neighbours);
        Ok(Self {
            free: space.free_coordinates(),
            current: Vec::new(),
            best: Individual::none(),
            neighbours,
            changed: vec![0; params.neighbours],
            steps_taken: 0,
            tabu_until: vec![0; space.width()],
            params,
        })
    }

    pub(crate) fn start(&mut self, genes: &[f64], cost: Cost) {
        self.best.set(genes, cost);
    }

    /// The best point since the start.
    pub(crate) fn best(&self) -> &Individual<f64> {
        &self.best
    }

    /// Takes one iteration's steps from the best point.
    pub(crate) fn advance(
        &mut self,
        mutation: Mutation<'_>,
        evaluator: &mut Evaluator<'_, Reals>,
        rng: &mut Rng,
    ) -> Result<(), Stop> {
        self.current.clone_from(&self.best.genes);
        // One coordinate at least stays free to change.
        let tenure = u64::from(self.params.tenure).min(self.free.len().saturating_sub(1) as u64);
        for _ in 0..self.params.steps {
            self.steps_taken += 1;
            let rows = self.neighbours.points.all_mut().chunks_exact_mut(self.current.len());
            for (neighbour, changed) in rows.zip(&mut self.changed) {
                *changed = *self.free.choose(rng).ok_or(Stop::Converged)?;
                neighbour.copy_from_slice(&self.current);
                mutation.change(&mut neighbour[*changed], *changed, rng);
            }
            evaluator.evaluate_all(&mut self.neighbours)?;

            let costs = &self.neighbours.costs;
            let is_allowed = |&i: &usize| {
                (self.tabu_until[self.changed[i]] < self.steps_taken) | (costs[i] < self.best.cost)
            };
            if let Some(chosen) = (0..costs.len()).filter(is_allowed).min_by_key(|&i| costs[i]) {
                let coordinate = self.changed[chosen];
                self.current[coordinate] = self.neighbours.points.row(chosen)[coordinate];
                self.tabu_until[coordinate] = self.steps_taken + tenure;
                self.best.improve(&self.current, costs[chosen]);
            }
        }
        Ok(())
    }
}

impl Search<Reals> for Walk {
    fn step(&mut self, evaluator: &mut Evaluator<'_, Reals>, rng: &mut Rng) -> Result<(), Stop> {
        if !self.best.cost.is_failed() {
            let mutation = Mutation::now(evaluator, self.params.horizon, self.params.decay);
            return self.advance(mutation, evaluator, rng);
        }
        match evaluator.best() {
            Some(guess) => self.best.clone_from(guess),
            None => {
                self.best.genes.resize(evaluator.space().width(), 0.0);
                evaluator.space().sample(&mut self.best.genes, rng);
                self.best.cost = evaluator.evaluate(&self.best.genes)?;
            }
        }
        Ok(())
    }
}

impl Model<Reals> for Walk {
    fn begin_turn(&mut self, genes: &[f64], cost: Cost, _rng: &mut Rng) {
        self.start(genes, cost);
    }
}
