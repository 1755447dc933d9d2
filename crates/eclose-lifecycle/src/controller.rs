//! The controller, which alone counts stalls and moves individuals between stages.

use eclose_core::{
    Cost, Evaluator, Findings, Individual, Model, ModelStage, Move, Rng, Search, Space, Stage,
    StageLog, Stop, populate,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Who moves between the stages of a life cycle.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Policy {
    /// All start in the first stage. Each moves on when its own best has stalled.
    Individual,
    /// All start in the first stage. They move on together when the best of all has stalled.
    Relay,
    /// The stages run side by side from the start, and share their best point. Nobody moves.
    Teamwork,
}

/// How long an individual may go without improving before it leaves a stage.
///
/// Whatever the patience, all members leave a stage that returns [`Stop::Converged`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Patience {
    /// It leaves after more than this many steps of the stage.
    Iterations(u64),
    /// It leaves after the stage has spent more than this many evaluations.
    Evaluations(u64),
    /// It stays until the stage converges.
    Endless,
}

/// A life cycle over any genome and any stages. It is a [`Search`], for
/// [`Run::drive`](eclose_core::Run::drive).
pub struct Controller<'a, S: Space> {
    policy: Policy,
    population: Option<usize>,
    stations: Vec<Station<'a, S>>,
    /// The lowest cost that any individual has had.
    best: Cost,
    travelling: Individual<S::Gene>,
    log: StageLog,
}

/// A stage, and the controller's notes on its members, in the stage's order.
struct Station<'a, S: Space> {
    stage: Box<dyn Stage<S> + 'a>,
    patience: Patience,
    lives: Vec<Life>,
    /// The lowest cost that the stage has held or been given.
    best: Cost,
}

#[derive(Clone, Copy)]
struct Life {
    id: u32,
    own_best: Cost,
    stalled_for: u64,
    is_leaving: bool,
}

impl<'a, S: Space> Controller<'a, S> {
    /// A cycle with no stages yet.
    pub fn new(policy: Policy) -> Self {
        Self {
            policy,
            population: None,
            stations: Vec::new(),
            best: Cost::FAILED,
            travelling: Individual::none(),
            log: StageLog::default(),
        }
    }

    /// Adds a stage, which must have no members. After the last comes the first again.
    #[must_use]
    pub fn stage(mut self, name: &str, stage: Box<dyn Stage<S> + 'a>, patience: Patience) -> Self {
        self.stations.push(Station { stage, patience, lives: Vec::new(), best: Cost::FAILED });
        self.log.names.push(name.to_owned());
        self.log.evaluations.push(0);
        self
    }

    /// Sets the number of individuals. By default it is the largest that a stage prefers.
    #[must_use]
    pub fn population(mut self, individuals: usize) -> Self {
        self.population = Some(individuals);
        self
    }

    /// Fills the first stage, and under teamwork deals its members out to all stages.
    fn give_birth(&mut self, evaluator: &mut Evaluator<'_, S>, rng: &mut Rng) -> Result<(), Stop> {
        let teams = if self.policy == Policy::Teamwork { self.stations.len() } else { 1 };
        let preferred = self.stations.iter().map(|station| station.stage.preferred_size()).max();
        let count = self.population.or(preferred).unwrap_or(1).max(teams);
        let first = self.stations.first_mut().ok_or(Stop::Converged)?;
        let before = evaluator.evaluations();
        let born = populate(first.stage.as_mut(), count, evaluator, rng);
        self.log.evaluations[0] += evaluator.evaluations() - before;
        born?;
        for (id, &own_best) in (0..).zip(&first.stage.members().costs) {
            first.lives.push(Life { id, own_best, stalled_for: 0, is_leaving: false });
            self.best = self.best.min(own_best);
            self.log.moves.push(Move { evaluations: 0, individual: id, stage: id % teams as u32 });
        }
        for index in (0..count).rev().filter(|index| index % teams != 0) {
            let life = self.remove(0, index);
            self.insert(index % teams, life, rng);
        }
        Ok(())
    }

    /// Steps one stage, and marks the members that are to leave it.
    fn work(
        &mut self,
        at: usize,
        evaluator: &mut Evaluator<'_, S>,
        rng: &mut Rng,
    ) -> Result<(), Stop> {
        let station = &mut self.stations[at];
        let before = evaluator.evaluations();
        let result = station.stage.step(evaluator, rng);
        let spent = evaluator.evaluations() - before;
        self.log.evaluations[at] += spent;
        let converged = match result {
            Err(Stop::Converged) => evaluator.check().map(|()| true)?,
            other => other.map(|()| false)?,
        };
        let (elapsed, limit) = match station.patience {
            _ if self.policy == Policy::Teamwork => (0, 0),
            Patience::Iterations(limit) => (1, limit),
            // A step that the cache answered still takes time.
            Patience::Evaluations(limit) => (spent.max(1), limit),
            Patience::Endless => (0, 0),
        };

        let members = station.stage.members();
        let best = members.costs[members.best()];
        let together = (self.policy == Policy::Relay).then_some(best < self.best);
        self.best = self.best.min(best);
        station.best = station.best.min(best);
        for (life, &cost) in station.lives.iter_mut().zip(&members.costs) {
            let improved = cost < life.own_best;
            if improved {
                life.own_best = cost;
            }
            life.stalled_for =
                if together.unwrap_or(improved) { 0 } else { life.stalled_for + elapsed };
            life.is_leaving = converged | (life.stalled_for > limit);
        }
        Ok(())
    }

    /// Moves the marked members of a stage to the next. Under teamwork they come straight back,
    /// which starts a converged stage again.
    fn move_on(&mut self, from: usize, evaluations: u64, rng: &mut Rng) {
        let to =
            if self.policy == Policy::Teamwork { from } else { (from + 1) % self.stations.len() };
        // Those who return to their own stage must all be out before the first is in again.
        let mut returning = Vec::new();
        for index in (0..self.stations[from].lives.len()).rev() {
            if !self.stations[from].lives[index].is_leaving {
                continue;
            }
            let life = self.remove(from, index);
            if to == from {
                returning.push((life, self.travelling.clone()));
            } else {
                self.insert(to, life, rng);
                self.log.moves.push(Move { evaluations, individual: life.id, stage: to as u32 });
            }
        }
        for (life, individual) in returning {
            self.travelling = individual;
            self.insert(to, life, rng);
        }
    }

    /// Takes a member out of a stage, and leaves its point in `travelling`.
    fn remove(&mut self, from: usize, index: usize) -> Life {
        let station = &mut self.stations[from];
        let members = station.stage.members();
        self.travelling.set(members.points.row(index), members.costs[index]);
        station.stage.release(index);
        station.lives.swap_remove(index)
    }

    fn insert(&mut self, to: usize, life: Life, rng: &mut Rng) {
        let station = &mut self.stations[to];
        station.stage.admit(&self.travelling.genes, self.travelling.cost, rng);
        station.lives.push(Life { stalled_for: 0, is_leaving: false, ..life });
    }

    /// In each stage that has not seen the best point, the worst member takes it.
    fn share(&mut self, best: &Individual<S::Gene>, rng: &mut Rng) {
        for station in self.stations.iter_mut().filter(|station| best.cost < station.best) {
            let worst = station.stage.members().worst();
            station.stage.admit(&best.genes, best.cost, rng);
            station.stage.release(worst);
            station.best = best.cost;
        }
    }
}

impl<S: Space + 'static> Controller<'static, S> {
    /// The cycle in the form that [`Algorithm::build`](eclose_core::Algorithm::build) returns.
    pub fn into_stage(self, space: &S) -> Box<dyn Stage<S>> {
        Box::new(ModelStage::new(self, space))
    }
}

impl<S: Space> Search<S> for Controller<'_, S> {
    fn step(&mut self, evaluator: &mut Evaluator<'_, S>, rng: &mut Rng) -> Result<(), Stop> {
        if self.log.moves.is_empty() {
            return self.give_birth(evaluator, rng);
        }
        for at in 0..self.stations.len() {
            if !self.stations[at].lives.is_empty() {
                self.work(at, evaluator, rng)?;
            }
        }
        // Only now, so that nobody has two steps in one iteration.
        for from in 0..self.stations.len() {
            self.move_on(from, evaluator.evaluations(), rng);
        }
        if let Some(best) = evaluator.best().filter(|_| self.policy == Policy::Teamwork) {
            self.share(best, rng);
        }
        Ok(())
    }

    fn report(&self, findings: &mut Findings<S::Gene>) {
        self.stations.iter().for_each(|station| station.stage.report(findings));
        // A stage may converge, but a cycle never does.
        findings.final_point = None;
        findings.stages = Some(self.log.clone());
    }
}

impl<S: Space> Model<S> for Controller<'_, S> {
    fn begin_turn(&mut self, _genes: &[S::Gene], _cost: Cost, _rng: &mut Rng) {}
}
