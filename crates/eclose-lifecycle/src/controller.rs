//! The controller, which alone counts stalls and moves individuals between stages.

use eclose_core::{
    Cost, Evaluator, Findings, Model, ModelStage, Move, Rng, Search, Space, Stage, StageLog, Stop,
    populate,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::station::{Station, Travellers};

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
    travellers: Travellers<S::Gene>,
    log: StageLog,
}

impl<'a, S: Space> Controller<'a, S> {
    /// A cycle with no stages yet.
    pub fn new(policy: Policy) -> Self {
        Self {
            policy,
            population: None,
            stations: Vec::new(),
            travellers: Travellers::default(),
            log: StageLog::default(),
        }
    }

    /// Adds a stage, which must have no members. After the last comes the first again.
    #[must_use]
    pub fn stage(mut self, name: &str, stage: Box<dyn Stage<S> + 'a>, patience: Patience) -> Self {
        self.stations.push(Station::new(stage, patience));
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
        first.begin_lives();
        for id in 0..count as u32 {
            self.log.moves.push(Move { evaluations: 0, individual: id, stage: id % teams as u32 });
        }
        for index in (0..count).rev().filter(|index| index % teams != 0) {
            self.stations[0].release(index, &mut self.travellers);
            self.stations[index % teams].admit(&mut self.travellers, rng);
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
        station.judge(self.policy, spent, converged);
        Ok(())
    }

    /// Moves the members that are leaving a stage to the next. Under teamwork they come straight
    /// back, which starts a converged stage again.
    fn move_on(&mut self, from: usize, evaluations: u64, rng: &mut Rng) {
        let to =
            if self.policy == Policy::Teamwork { from } else { (from + 1) % self.stations.len() };
        self.stations[from].release_leavers(&mut self.travellers);
        if to != from {
            let arrival = |individual| Move { evaluations, individual, stage: to as u32 };
            self.log.moves.extend(self.travellers.ids().map(arrival));
        }
        self.stations[to].admit(&mut self.travellers, rng);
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
            if self.stations[at].has_members() {
                self.work(at, evaluator, rng)?;
            }
        }
        // Only now, so that nobody has two steps in one iteration.
        for from in 0..self.stations.len() {
            if self.stations[from].has_leavers() {
                self.move_on(from, evaluator.evaluations(), rng);
            }
        }
        if let Some(best) = evaluator.best().filter(|_| self.policy == Policy::Teamwork) {
            self.stations.iter_mut().for_each(|station| station.share(best, rng));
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
