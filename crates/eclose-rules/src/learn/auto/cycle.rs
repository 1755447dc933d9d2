//! Runs a form's stages on a few whole models, under the life-cycle controller.
//!
//! A stage is a function that takes a model as far as it can. The controller passes the models from
//! each stage to the next, and the run's budget or a stall ends the search. Nothing reads a clock,
//! so a seed gives one result.

use std::fmt::Debug;
use std::marker::PhantomData;

use eclose_core::{
    Closure, Cost, Error, Evaluator, Population, Rng, Run, Search, Space, Stage, Stop, seeded,
};
use eclose_lifecycle::{Controller, Patience, Policy};
use rand::RngExt;
use rayon::prelude::*;

/// A model under search. The default is one that no stage has worked on yet.
pub(super) trait Candidate:
    Clone + Debug + Default + PartialEq + Send + Sync + 'static
{
}

impl<M: Clone + Debug + Default + PartialEq + Send + Sync + 'static> Candidate for M {}

/// What a stage sees when it works on one model.
pub(super) struct Turn<'a, M> {
    pub(super) population: &'a Population<M>,
    /// The model's position in the population.
    pub(super) index: usize,
    /// The best model so far, which the population may have lost.
    pub(super) best: &'a M,
    pub(super) rng: Rng,
}

impl<M> Turn<'_, M>
where
    M: Candidate,
{
    pub(super) fn model(&self) -> &M {
        &self.population.points.all()[self.index]
    }
}

/// A stage's work: the model that it arrives at, or `None` if it has nothing to do for this one.
pub(super) type Improve<'a, M> = &'a (dyn Fn(Turn<'_, M>) -> Option<M> + Sync);

/// How long a search goes on, in results of a stage for one model.
pub(super) struct Length {
    pub(super) population: usize,
    pub(super) budget: u64,
    /// It ends early after this many without a better model.
    pub(super) stall: u64,
}

/// The model with the lowest cost that the stages find.
pub(super) fn search<M: Candidate>(
    stages: &[(&str, Improve<'_, M>)],
    cost: impl Fn(&M) -> f64,
    length: &Length,
    seed: u64,
) -> Result<M, Error> {
    // The controller first evaluates the models that no stage has worked on.
    let budget = length.population as u64 + length.budget;
    let mut controller = Controller::new(Policy::Relay).population(length.population);
    for &(name, improve) in stages {
        let stage = EachModel { improve, members: Population::new(1) };
        controller = controller.stage(name, Box::new(stage), Patience::Endless);
    }
    let cost = |model: &M| if *model == M::default() { f64::MAX } else { cost(model) };
    let run = Run::new(Models(PhantomData)).seed(seed).budget(budget).stall(length.stall);
    Ok(run.drive(&mut controller, &mut Closure(cost))?.best_point)
}

/// The space of models. A model is a single gene.
struct Models<M>(PhantomData<M>);

impl<M: Candidate> Space for Models<M> {
    type Gene = M;
    type Point = M;

    fn width(&self) -> usize {
        1
    }

    fn point<'g>(&self, genes: &'g [M]) -> &'g M {
        &genes[0]
    }

    fn genes(&self, point: &M) -> Result<Vec<M>, Error> {
        Ok(vec![point.clone()])
    }

    fn sample(&self, genes: &mut [M], _: &mut Rng) {
        genes[0] = M::default();
    }

    fn identify(&self, genes: &[M], identity: &mut Vec<u8>) {
        identity.extend(format!("{genes:?}").bytes());
    }
}

/// A stage that improves each of its members, in parallel.
struct EachModel<'a, M> {
    improve: Improve<'a, M>,
    members: Population<M>,
}

impl<M: Candidate> Search<Models<M>> for EachModel<'_, M> {
    fn step(
        &mut self,
        evaluator: &mut Evaluator<'_, Models<M>>,
        rng: &mut Rng,
    ) -> Result<(), Stop> {
        let best = evaluator.best().map(|best| best.genes[0].clone()).unwrap_or_default();
        let seeds: Vec<u64> = (0..self.members.len()).map(|_| rng.random()).collect();
        let improve = |(index, seed)| {
            let population = &self.members;
            (self.improve)(Turn { population, index, best: &best, rng: seeded(seed) })
        };
        let improved: Vec<Option<M>> = seeds.into_par_iter().enumerate().map(improve).collect();
        if improved.iter().any(Option::is_some) {
            for (member, improved) in self.members.points.all_mut().iter_mut().zip(improved) {
                if let Some(improved) = improved {
                    *member = improved;
                }
            }
            evaluator.evaluate_all(&mut self.members)?;
        }
        // Each model is now at a local optimum of this stage's moves.
        Err(Stop::Converged)
    }
}

impl<M: Candidate> Stage<Models<M>> for EachModel<'_, M> {
    fn members(&self) -> &Population<M> {
        &self.members
    }

    fn admit(&mut self, genes: &[M], cost: Cost, _: &mut Rng) {
        self.members.push(genes, cost);
    }

    fn release(&mut self, index: usize) {
        self.members.swap_remove(index);
    }
}
