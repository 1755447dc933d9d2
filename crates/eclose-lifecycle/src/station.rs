//! One stage of a cycle, with the controller's notes on its members.

use std::hint::select_unpredictable;

use eclose_core::{Cost, Individual, Rng, Space, Stage};

use crate::{Patience, Policy};

pub(crate) struct Station<'a, S: Space> {
    pub(crate) stage: Box<dyn Stage<S> + 'a>,
    patience: Patience,
    /// One for each member, in the stage's order.
    lives: Vec<Life>,
    /// The time that the stage has worked, in the unit of its patience.
    clock: u64,
    /// Members that last improved before this time are to leave.
    leave_before: u64,
    /// The lowest cost that the stage has been given or, in a relay, has held.
    best: Cost,
}

#[derive(Clone, Copy)]
struct Life {
    id: u32,
    own_best: Cost,
    /// The station's clock when it arrived or last improved.
    improved_at: u64,
}

/// Individuals on their way between stages.
#[derive(Default)]
pub(crate) struct Travellers<G> {
    lives: Vec<(Life, Cost)>,
    points: Vec<G>,
}

impl<G> Travellers<G> {
    pub(crate) fn ids(&self) -> impl Iterator<Item = u32> {
        self.lives.iter().map(|(life, _)| life.id)
    }
}

impl<'a, S: Space> Station<'a, S> {
    pub(crate) fn new(stage: Box<dyn Stage<S> + 'a>, patience: Patience) -> Self {
        Self { stage, patience, lives: Vec::new(), clock: 0, leave_before: 0, best: Cost::FAILED }
    }

    /// Takes note of the members that the stage was populated with.
    pub(crate) fn begin_lives(&mut self) {
        let costs = &self.stage.members().costs;
        self.lives.extend((0..).zip(costs).map(|(id, &own_best)| Life {
            id,
            own_best,
            improved_at: 0,
        }));
        self.best = costs.iter().copied().fold(Cost::FAILED, Cost::min);
    }

    pub(crate) fn has_members(&self) -> bool {
        !self.lives.is_empty()
    }

    pub(crate) fn has_leavers(&self) -> bool {
        self.leave_before > 0
    }

    /// Decides who is to leave, after a step that spent some evaluations.
    pub(crate) fn judge(&mut self, policy: Policy, spent: u64, converged: bool) {
        let (elapsed, limit) = match self.patience {
            Patience::Iterations(limit) => (1, limit),
            // A step that the cache answered still takes time.
            Patience::Evaluations(limit) => (spent.max(1), limit),
            Patience::Endless => (1, u64::MAX),
        };
        self.clock += elapsed;
        let oldest_improvement = match policy {
            Policy::Individual => self.note_own_bests(),
            Policy::Relay => self.note_common_best(),
            Policy::Teamwork | Policy::Portfolio => self.clock,
        };
        if converged {
            // Later than every member's time, and no later than an arrival's.
            self.clock += 1;
            self.leave_before = self.clock;
        } else if self.clock - oldest_improvement > limit {
            self.leave_before = self.clock - limit;
        }
    }

    fn note_own_bests(&mut self) -> u64 {
        let mut oldest = self.clock;
        for (life, &cost) in self.lives.iter_mut().zip(&self.stage.members().costs) {
            let improved = cost < life.own_best;
            life.own_best = select_unpredictable(improved, cost, life.own_best);
            life.improved_at = select_unpredictable(improved, self.clock, life.improved_at);
            oldest = oldest.min(life.improved_at);
        }
        oldest
    }

    fn note_common_best(&mut self) -> u64 {
        let before = self.best;
        for &cost in &self.stage.members().costs {
            if cost < self.best {
                self.best = cost;
            }
        }
        if self.best < before {
            self.lives
                .iter_mut()
                .for_each(|life| (life.own_best, life.improved_at) = (self.best, self.clock));
        }
        self.lives[0].improved_at
    }

    pub(crate) fn release_leavers(&mut self, travellers: &mut Travellers<S::Gene>) {
        for index in (0..self.lives.len()).rev() {
            if self.lives[index].improved_at < self.leave_before {
                self.release(index, travellers);
            }
        }
        self.leave_before = 0;
    }

    pub(crate) fn release(&mut self, index: usize, travellers: &mut Travellers<S::Gene>) {
        let members = self.stage.members();
        travellers.points.extend_from_slice(members.points.row(index));
        travellers.lives.push((self.lives.swap_remove(index), members.costs[index]));
        self.stage.release(index);
    }

    /// Takes in all travellers.
    pub(crate) fn admit(&mut self, travellers: &mut Travellers<S::Gene>, rng: &mut Rng) {
        let points = travellers.points.chunks_exact(self.stage.members().points.width());
        for ((life, cost), genes) in travellers.lives.drain(..).zip(points) {
            self.stage.admit(genes, cost, rng);
            self.lives.push(Life { improved_at: self.clock, ..life });
            self.best = self.best.min(life.own_best);
        }
        travellers.points.clear();
    }

    /// Gives the run's best point to a stage of a portfolio, in its worst member's place. A
    /// population that is still empty will take the point as its starting guess.
    pub(crate) fn hand_over(&mut self, best: &Individual<S::Gene>, rng: &mut Rng) {
        let members = self.stage.members();
        let is_population = members.len() > 1 || self.stage.preferred_size() > 1;
        if is_population && (members.is_empty() || members.costs.contains(&best.cost)) {
            return;
        }
        if !members.is_empty() {
            self.stage.release(members.worst());
        }
        self.stage.admit(&best.genes, best.cost, rng);
    }

    /// Puts the best point of all teams in the worst member's place, unless this team has had it.
    pub(crate) fn share(&mut self, best: &Individual<S::Gene>, rng: &mut Rng) {
        if best.cost < self.best && !self.stage.members().costs.contains(&best.cost) {
            let worst = self.stage.members().worst();
            self.stage.admit(&best.genes, best.cost, rng);
            self.stage.release(worst);
        }
        self.best = best.cost;
    }
}
