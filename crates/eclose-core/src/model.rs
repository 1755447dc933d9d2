//! The wrapper that makes a search with no population of its own a stage.

use crate::{
    Cost, Evaluator, Findings, Individual, Outlook, Population, Proposer, Rng, Search, Space,
    Stage, Stop,
};

/// A search that keeps a model or a single point, and no population that could be shared.
///
/// Alone, it is simply stepped, and finds any starting guess in [`Evaluator::best`]. In a life
/// cycle it works in turns. A turn begins when individuals arrive at its empty stage. It ends when
/// they have all stalled and left, or when `step` returns [`Stop::Converged`]. In a portfolio, a
/// turn begins whenever the stage is taken up after another.
pub trait Model<S: Space>: Search<S> {
    /// Prepares for a turn, given the best of the individuals that arrived. A model may start
    /// afresh, start from that point, or carry on where its last turn ended.
    fn begin_turn(&mut self, genes: &[S::Gene], cost: Cost, rng: &mut Rng);
}

/// A [`Model`] as a [`Stage`]. The members are passengers: whenever the model finds the best point
/// of its turn, that point replaces the worst of them.
pub struct ModelStage<S: Space, M> {
    model: M,
    passengers: Population<S::Gene>,
    best_of_turn: Individual<S::Gene>,
    in_turn: bool,
}

impl<S: Space, M: Model<S>> ModelStage<S, M> {
    /// Wraps a model of `space`.
    pub fn new(model: M, space: &S) -> Self {
        let passengers = Population::new(space.width());
        Self { model, passengers, best_of_turn: Individual::none(), in_turn: false }
    }
}

impl<S: Space, M: Model<S>> Search<S> for ModelStage<S, M> {
    fn step(&mut self, evaluator: &mut Evaluator<'_, S>, rng: &mut Rng) -> Result<(), Stop> {
        let Self { model, passengers, best_of_turn, in_turn } = self;
        if passengers.is_empty() {
            return model.step(evaluator, rng);
        }
        if !*in_turn {
            let best = passengers.best();
            model.begin_turn(passengers.points.row(best), passengers.costs[best], rng);
            best_of_turn.cost = Cost::FAILED;
            *in_turn = true;
        }
        let before = best_of_turn.cost;
        let result = evaluator.keeping_best(best_of_turn, |evaluator| model.step(evaluator, rng));
        if best_of_turn.cost < before {
            passengers.set(passengers.worst(), &best_of_turn.genes, best_of_turn.cost);
        }
        result
    }

    fn outlook(&self, evaluator: &Evaluator<'_, S>) -> Outlook {
        self.model.outlook(evaluator)
    }

    fn reads_history(&self) -> bool {
        self.model.reads_history()
    }

    fn proposer(&self, space: &S) -> Option<Box<dyn Proposer<S>>> {
        self.model.proposer(space)
    }

    fn report(&self, findings: &mut Findings<S::Gene>) {
        self.model.report(findings);
    }
}

impl<S: Space, M: Model<S>> Stage<S> for ModelStage<S, M> {
    fn members(&self) -> &Population<S::Gene> {
        &self.passengers
    }

    fn admit(&mut self, genes: &[S::Gene], cost: Cost, _rng: &mut Rng) {
        self.passengers.push(genes, cost);
    }

    fn release(&mut self, index: usize) {
        self.passengers.swap_remove(index);
        self.in_turn &= !self.passengers.is_empty();
    }
}
