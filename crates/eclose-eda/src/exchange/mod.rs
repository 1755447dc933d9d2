//! A local search that flips and swaps bits, and learns which moves are worth trying.
//!
//! Choose it to select a subset: the items of a knapsack, the features of a model, sites, sets
//! that cover. Single flips soon stall there, because the good points lie on a boundary, along which
//! one item must leave as another enters.
//!
//! It takes any move that does no harm. When it has stalled, it takes the least harmful move to a
//! point where it has not been, as tabu search does with a candidate list (Glover and Laguna, *Tabu
//! Search*, 1997). After some such escapes it returns to the best point of the run.

mod moves;

use eclose_core::{
    Algorithm, Bits, Cost, Error, Evaluator, Fit, Individual, Model, ModelStage, Outlook,
    Population, Rng, Search, Space, Stage, Stop,
};
use foldhash::HashSet;
use rand::RngExt;
use serde::{Deserialize, Serialize};

use crate::ascent::best_with_value;
use crate::flips::{fingerprint, flip_all};
use moves::{Move, Moves};

/// A batch has one move for this many that were tried in vain, so few are wasted on an old point.
const TRIES_PER_BATCH_MEMBER: usize = 4;
const MAX_BATCH: usize = 32;
const BATCHES_IN_A_STEP: usize = 4;

/// The escapes of the shortest excursion. Every second has twice as many, every fourth four times.
const ESCAPES: u64 = 8;

/// The longest tabu list, which bounds its memory. A full one is forgotten.
const MAX_VISITED: usize = 1 << 14;

/// It expects its next gain to take this many times as long as it has gone without one.
const STALL_FACTOR: u64 = 6;

/// The wins that a kind of move earns with an improvement, an escape and a tie.
const WINS: [f32; 3] = [1.0, 0.3, 0.1];

/// A move that changes nothing counts as harmful, or bits that do nothing would be tried most.
const HARM_OF_A_TIE: f32 = 0.5;

/// Local search by flips and swaps, which learns which bits are worth moving.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Params {}

impl Algorithm<Bits> for Params {
    fn build(&self, space: &Bits) -> Result<Box<dyn Stage<Bits>>, Error> {
        let search = Exchange {
            point: Individual::none(),
            home: Individual::none(),
            excursion: Excursion::default(),
            moves: Moves::new(space.dimension()),
            visited: HashSet::default(),
            fruitless: 0,
            batch: Population::new(space.width()),
            proposals: Vec::new(),
            small_change: 0.0,
        };
        Ok(Box::new(ModelStage::new(search, space)))
    }
}

struct Exchange {
    point: Individual<u64>,
    /// The best point, or the latest that is as good.
    home: Individual<u64>,
    excursion: Excursion,
    moves: Moves,
    /// The tabu list: fingerprints of the points that it has left.
    visited: HashSet<u64>,
    /// The evaluations since it last improved the best point.
    fruitless: u64,
    batch: Population<u64>,
    /// The moves to the points of the batch.
    proposals: Vec<Move>,
    /// About the lower quartile of the changes in value.
    small_change: f64,
}

/// One walk away from the best point.
#[derive(Default)]
struct Excursion {
    number: u64,
    escapes_left: u64,
    /// The tries without an improvement after which it escapes.
    patience: usize,
    tries_since_gain: usize,
    tries_since_move: usize,
    /// The best move from the current point so far.
    best_move: Option<(Move, Cost)>,
}

impl Excursion {
    fn offer(&mut self, proposal: Move, cost: Cost) {
        if cost < self.best_move.map_or(Cost::FAILED, |best| best.1) {
            self.best_move = Some((proposal, cost));
        }
    }
}

impl Exchange {
    fn start_excursion(&mut self, space: &Bits, rng: &mut Rng) {
        self.point.set(&self.home.genes, self.home.cost);
        self.moves.start_at(&self.point.genes);
        let number = self.excursion.number + 1;
        self.excursion = Excursion {
            number,
            escapes_left: ESCAPES << number.trailing_zeros(),
            // From a quarter of the bits to twice their number.
            patience: (space.dimension() / 4 + 2) << rng.random_range(0..4),
            ..Excursion::default()
        };
    }

    /// Tries a batch of moves from the current point.
    fn try_moves(
        &mut self,
        evaluator: &mut Evaluator<'_, Bits>,
        rng: &mut Rng,
    ) -> Result<(), Stop> {
        let Self { point, excursion, moves, visited, batch, proposals, .. } = self;
        let size = (excursion.tries_since_move / TRIES_PER_BATCH_MEMBER).clamp(1, MAX_BATCH);
        excursion.tries_since_move += size;
        excursion.tries_since_gain += size;
        batch.resize(0);
        proposals.clear();
        for _ in 0..size {
            let proposal = moves.propose(rng);
            flip_all(&mut point.genes, proposal.bits());
            if !visited.contains(&fingerprint(&point.genes)) {
                batch.push(&point.genes, Cost::FAILED);
                proposals.push(proposal);
            }
            flip_all(&mut point.genes, proposal.bits());
        }
        evaluator.recall_all(batch)?;
        for row in 0..self.proposals.len() {
            let (proposal, cost) = (self.proposals[row], self.batch.costs[row]);
            self.excursion.offer(proposal, cost);
            let harm = self.harm(cost);
            self.moves.learn(&proposal, &self.point.genes, harm);
            if cost <= self.point.cost {
                self.moves.reward(&proposal, WINS[if cost < self.point.cost { 0 } else { 2 }]);
            }
        }
        Ok(())
    }

    /// How much worse a cost is than the current one, from -1 to 1.
    fn harm(&mut self, cost: Cost) -> f32 {
        let rise = cost.value() - self.point.cost.value();
        if cost.violation() != self.point.cost.violation() || !rise.is_finite() {
            return if cost < self.point.cost { -1.0 } else { 1.0 };
        } else if rise == 0.0 {
            return HARM_OF_A_TIE;
        }
        self.small_change = match self.small_change {
            small if !small.is_normal() => rise.abs(),
            small if rise.abs() < small => 0.85 * small,
            small => 1.05 * small,
        };
        (rise.signum() / (1.0 + self.small_change / rise.abs())) as f32
    }

    /// Makes the best move if it does no harm or if patience is over, or else may go home.
    fn decide(&mut self, space: &Bits, rng: &mut Rng) {
        let Self { point, home, excursion, moves, visited, .. } = self;
        let has_stalled = excursion.tries_since_gain >= excursion.patience;
        let may_escape = has_stalled && excursion.escapes_left > 0;
        let chosen = excursion.best_move.take_if(|best| best.1 <= point.cost || may_escape);
        let Some((chosen, cost)) = chosen else {
            if has_stalled && (!may_escape || excursion.tries_since_move >= excursion.patience) {
                self.start_excursion(space, rng);
            }
            return;
        };
        if cost > point.cost {
            moves.reward(&chosen, WINS[1]);
            excursion.escapes_left -= 1;
        } else if cost < home.cost {
            excursion.escapes_left = excursion.escapes_left.max(ESCAPES);
        }
        if cost != point.cost {
            excursion.tries_since_gain = 0;
        }
        excursion.tries_since_move = 0;
        if visited.len() == MAX_VISITED {
            visited.clear();
        }
        visited.insert(fingerprint(&point.genes));
        moves.follow(&chosen, &point.genes);
        flip_all(&mut point.genes, chosen.bits());
        point.cost = cost;
        if cost <= home.cost {
            home.set(&point.genes, cost);
        }
    }
}

impl Search<Bits> for Exchange {
    fn step(&mut self, evaluator: &mut Evaluator<'_, Bits>, rng: &mut Rng) -> Result<(), Stop> {
        let space = evaluator.space();
        let Some(best) = evaluator.best() else { return best_with_value(evaluator, rng).map(drop) };
        if self.home.improve(&best.genes, best.cost) {
            self.start_excursion(space, rng);
        }
        self.moves.weigh_kinds();
        let (before, record) = (evaluator.evaluations(), self.home.cost);
        for _ in 0..BATCHES_IN_A_STEP {
            self.try_moves(evaluator, rng)?;
            self.decide(space, rng);
        }
        let spent = evaluator.evaluations() - before;
        self.fruitless = if self.home.cost < record { 0 } else { self.fruitless + spent };
        Ok(())
    }

    fn outlook(&self, evaluator: &Evaluator<'_, Bits>) -> Outlook {
        let cost = evaluator.space().dimension() as u64 / 2 + STALL_FACTOR * self.fruitless;
        Outlook { fit: Fit::Unknown, cost }
    }
}

impl Model<Bits> for Exchange {
    fn begin_turn(&mut self, _genes: &[u64], _cost: Cost, _rng: &mut Rng) {}
}
