//! For noisy objectives: each bit's effect is averaged over all points so far, and a bit is set as
//! often as the evidence says that setting it helps. Nothing is decided by one lucky value, and
//! there is no population size to match to the noise, because evidence simply takes longer to
//! gather when there is more. Like any search with one probability a bit, it falls into traps.
//!
//! This is probability matching (Thompson, Biometrika 25, 1933) on a linear model of ranks.

mod referee;

use eclose_core::{
    Algorithm, Bits, Cost, Error, Evaluator, Findings, Model, ModelStage, Population, Rng, Search,
    Space, Stage, Stop,
};
use rand::RngExt;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::polynomial::Roughness;
use referee::Referee;

/// The points that are ranked together.
const BATCH: usize = 24;

/// The evaluations for each bit of its first turn in a cycle.
const FIRST_TURN: u64 = 20;

/// In a cycle, it has one evaluation for this many of the others, unless it holds the best point.
const SHARE_WHEN_BEHIND: u64 = 7;

/// Averages each bit's effect over all points so far. For noisy objectives.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Params {}

impl Params {
    /// The stage. In a cycle it passes its turns, unless the run is noisy or `roughness` is set.
    pub fn stage(&self, space: &Bits, roughness: Roughness) -> Box<dyn Stage<Bits>> {
        let search = Averaging {
            evidence: Vec::new(),
            batch: Population::new(space.width()),
            generations: 0,
            referee: Referee::new(),
            roughness,
            in_cycle: false,
            arrival: None,
            spent: 0,
            spent_at_gain: 0,
            next_review: 0,
            own_best: Cost::FAILED,
        };
        Box::new(ModelStage::new(search, space))
    }
}

impl Algorithm<Bits> for Params {
    fn build(&self, space: &Bits) -> Result<Box<dyn Stage<Bits>>, Error> {
        Ok(self.stage(space, Roughness::new(true.into())))
    }
}

/// For one bit: the sum of rank times deviation, and that sum's variance if the bit does nothing.
#[derive(Clone, Copy, Default)]
struct Evidence {
    score: f32,
    variance: f32,
}

impl Evidence {
    /// How often to set the bit: an S-curve of the score in standard deviations.
    fn probability(self, margin: f32) -> f32 {
        let z = self.score / (self.variance + 1.0).sqrt();
        (1.0 / (1.0 + libm::expf(-1.7 * z))).clamp(margin, 1.0 - margin)
    }
}

struct Averaging {
    evidence: Vec<Evidence>,
    batch: Population<u64>,
    generations: u64,
    referee: Referee,
    roughness: Roughness,
    in_cycle: bool,
    /// The point with which the turn began, until the referee has seen it.
    arrival: Option<Vec<u64>>,
    spent: u64,
    /// What it had spent when it last improved on the run's best point.
    spent_at_gain: u64,
    next_review: u64,
    own_best: Cost,
}

impl Averaging {
    fn generation(
        &mut self,
        evaluator: &mut Evaluator<'_, Bits>,
        rng: &mut Rng,
    ) -> Result<(), Stop> {
        let Self { evidence, batch, generations, .. } = self;
        evidence.resize(evaluator.space().dimension(), Evidence::default());
        let margin = 1.0 / evidence.len().max(4) as f32;
        batch.resize(BATCH);
        let width = batch.points.width();
        let points = batch.points.all_mut();
        points.fill(0);
        for (bit, evidence) in evidence.iter().enumerate() {
            let probability = evidence.probability(margin);
            for point in points.chunks_exact_mut(width) {
                point[bit / 64] |= u64::from(rng.random::<f32>() < probability) << (bit % 64);
            }
        }
        evaluator.evaluate_all(batch)?;

        // Wins less losses, which sum to 0 and give ties no weight.
        let ranks: [f32; BATCH] = std::array::from_fn(|row| {
            let results = batch.costs.iter().map(|other| other.cmp(&batch.costs[row]) as i32);
            results.sum::<i32>() as f32
        });
        let spread = ranks.iter().map(|rank| rank * rank).sum::<f32>() / (BATCH - 1) as f32;
        *generations += 1;
        // A bit's effect depends on the others, so what was seen long ago counts for less.
        let keep = 1.0 - 1.0 / (*generations + 8) as f32;
        for (bit, evidence) in evidence.iter_mut().enumerate() {
            let (mut score, mut ones) = (0.0, 0.0);
            for (point, rank) in batch.points.all().chunks_exact(width).zip(ranks) {
                let set = f32::from(u8::from(Bits::get(point, bit)));
                (score, ones) = (score + set * rank, ones + set);
            }
            let variance = spread * ones * (1.0 - ones / BATCH as f32);
            evidence.score = keep * evidence.score + score;
            evidence.variance = keep * keep * evidence.variance + variance;
        }
        Ok(())
    }

    /// The point that the evidence favours.
    fn favourite(&self) -> Vec<u64> {
        let word = |bits: &[Evidence]| {
            bits.iter().rev().fold(0, |word, bit| word << 1 | u64::from(bit.score > 0.0))
        };
        self.evidence.chunks(64).map(word).collect()
    }

    /// A generation, and from time to time a trial of the favourite.
    fn advance(&mut self, evaluator: &mut Evaluator<'_, Bits>, rng: &mut Rng) -> Result<(), Stop> {
        let record = evaluator.best().map_or(Cost::FAILED, |best| best.cost);
        self.generation(evaluator, rng)?;
        self.spent += BATCH as u64;
        if self.spent >= self.next_review {
            self.next_review = self.spent + self.spent / 8 + 2 * BATCH as u64;
            let favourite = self.favourite();
            if evaluator.is_noisy() {
                self.referee.judge(favourite, true, evaluator)?;
            } else {
                evaluator.evaluate(&favourite)?;
            }
        }
        if let Some(best) = evaluator.best().filter(|best| best.cost < record) {
            (self.own_best, self.spent_at_gain) = (best.cost, self.spent);
        }
        Ok(())
    }

    /// Whether it has had its share of a cycle's evaluations.
    fn has_had_its_share(&self, evaluator: &Evaluator<'_, Bits>) -> bool {
        let others = evaluator.evaluations().saturating_sub(self.spent);
        let is_ahead = if evaluator.is_noisy() {
            self.referee.holder_is_own()
        } else {
            evaluator.best().is_some_and(|best| best.cost == self.own_best)
        };
        let first = FIRST_TURN * evaluator.space().dimension() as u64;
        let share = if is_ahead {
            (2 * others).max(3 * self.spent_at_gain / 2)
        } else {
            others / SHARE_WHEN_BEHIND
        };
        self.spent >= first.max(share)
    }
}

impl Search<Bits> for Averaging {
    fn step(&mut self, evaluator: &mut Evaluator<'_, Bits>, rng: &mut Rng) -> Result<(), Stop> {
        if let Some(point) = self.arrival.take().filter(|_| evaluator.is_noisy()) {
            self.referee.judge(point, false, evaluator)?;
        }
        let is_needed = evaluator.is_noisy() || self.roughness.get();
        if self.in_cycle && (!is_needed || self.has_had_its_share(evaluator)) {
            return Err(Stop::Converged);
        }
        self.advance(evaluator, rng)
    }

    fn report(&self, findings: &mut Findings<u64>) {
        findings.estimate = self.referee.estimate();
    }
}

impl Model<Bits> for Averaging {
    fn begin_turn(&mut self, genes: &[u64], _cost: Cost, _rng: &mut Rng) {
        self.in_cycle = true;
        self.arrival = Some(genes.to_vec());
    }
}
