//! For a sum under a limit that the objective hides: a knapsack whose overfull packings are
//! penalised, score nothing or fail.
//!
//! Within the limit, each item's worth is one evaluation. Any packing whose value is not the sum
//! of its items' worths is over the limit, and that one bit of news narrows down the weights. It
//! packs greedily by a guess at the weights, learns whether that fitted, and packs again. If the
//! objective is no such sum, it says after a few evaluations that it has converged.

mod items;
mod weights;

use eclose_core::{
    Algorithm, Bits, Cost, Error, Evaluator, Fit, Model, ModelStage, Outlook, Population, Rng,
    Search, Space, Stage, Stop,
};
use rand::RngExt;
use serde::{Deserialize, Serialize};

use crate::ascent::best_with_value;
use items::Items;
use weights::Weights;

/// The most bits. Time for each evaluation, and memory, grow with their square.
const MAX_BITS: usize = 1_000;

/// The packings for each item without a record, after which it gives up.
const PATIENCE: usize = 4;

/// The packings that are evaluated together.
const BATCH: usize = 4;

/// The greedy packings from which the best is tried.
const ATTEMPTS: usize = 4;

/// The largest share by which an attempt changes an item's guessed weight.
const JITTER: f64 = 0.2;

/// Learns the weights behind a hidden limit on a sum, and packs up to that limit.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Params {}

impl Algorithm<Bits> for Params {
    fn build(&self, space: &Bits) -> Result<Box<dyn Stage<Bits>>, Error> {
        Ok(Box::new(ModelStage::new(Packing::Unexamined, space)))
    }
}

enum Packing {
    Unexamined,
    Under(Box<Knapsack>),
    Finished,
}

impl Search<Bits> for Packing {
    fn step(&mut self, evaluator: &mut Evaluator<'_, Bits>, rng: &mut Rng) -> Result<(), Stop> {
        match self {
            Self::Unexamined => {
                let Some(best) = best_with_value(evaluator, rng)? else { return Ok(()) };
                *self = Self::Finished;
                if evaluator.space().dimension() <= MAX_BITS
                    && best.cost.is_feasible()
                    && let Some(items) = Items::of(&best, evaluator, rng)?
                {
                    *self = Self::Under(Box::new(Knapsack::new(items)));
                }
            }
            Self::Under(knapsack) if knapsack.has_stalled() => *self = Self::Finished,
            Self::Under(knapsack) => knapsack.try_packings(evaluator, rng)?,
            Self::Finished => return Err(Stop::Converged),
        }
        Ok(())
    }

    fn outlook(&self, evaluator: &Evaluator<'_, Bits>) -> Outlook {
        match self {
            _ if evaluator.is_noisy() => Fit::Inapplicable.into(),
            Self::Unexamined => {
                Outlook { fit: Fit::Unknown, cost: evaluator.space().dimension() as u64 / 2 }
            }
            Self::Under(_) => Fit::Good.into(),
            Self::Finished => Fit::Inapplicable.into(),
        }
    }
}

impl Model<Bits> for Packing {
    fn begin_turn(&mut self, _genes: &[u64], _cost: Cost, _rng: &mut Rng) {}
}

struct Knapsack {
    items: Items,
    weights: Weights,
    tries: usize,
    tries_at_record: usize,
}

impl Knapsack {
    fn new(items: Items) -> Self {
        // An item that seems too heavy is seldom tried, so the first belief errs on the light side.
        let mut weights = Weights::new(&items.worths, items.packed.len() * 4 / 3);
        weights.learn(&items.packed, true);
        Self { items, weights, tries: 0, tries_at_record: 0 }
    }

    fn has_stalled(&self) -> bool {
        let patience = (PATIENCE * self.items.bits.len()).max(self.tries_at_record);
        self.tries - self.tries_at_record > patience
    }

    fn genes(&self, packed: &[usize]) -> Vec<u64> {
        let mut genes = self.items.empty.genes.clone();
        packed.iter().for_each(|&item| Bits::flip(&mut genes, self.items.bits[item] as usize));
        genes
    }

    /// Packs the items by their worth for each unit of the guessed weights, which are jittered.
    /// The limit is kept by the mean weights, so that the packing is as likely to fit as not.
    fn pack(&self, guesses: &[f64], rng: &mut Rng) -> Vec<usize> {
        let jitter = JITTER * rng.random::<f64>();
        let mut order: Vec<(f64, usize)> = (guesses.iter().zip(&self.items.worths).zip(0..))
            .map(|((weight, worth), item)| {
                (weight / worth * (1.0 + jitter * rng.random::<f64>()), item)
            })
            .collect();
        order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let mut room = 1.0;
        order.retain(|&(_, item)| {
            let left = room - self.weights.means[item];
            room = if left >= 0.0 { left } else { room };
            left >= 0.0
        });
        order.into_iter().map(|(_, item)| item).collect()
    }

    fn try_packings(
        &mut self,
        evaluator: &mut Evaluator<'_, Bits>,
        rng: &mut Rng,
    ) -> Result<(), Stop> {
        let (mut batch, mut packings) = (Population::new(evaluator.space().width()), Vec::new());
        for _ in 0..BATCH {
            let guesses = self.weights.sample(rng);
            let attempts = (0..ATTEMPTS).map(|_| self.pack(&guesses, rng));
            let is_new = |genes: &[u64]| !evaluator.history().contains(evaluator.space(), genes);
            let new = attempts.filter(|packed| is_new(&self.genes(packed)));
            if let Some(packed) =
                new.max_by(|a, b| self.items.worth(a).total_cmp(&self.items.worth(b)))
            {
                batch.push(&self.genes(&packed), Cost::FAILED);
                packings.push(packed);
            }
            self.tries += 1;
        }
        let record = evaluator.best().map(|best| best.cost);
        evaluator.recall_all(&mut batch)?;
        for (packed, &cost) in packings.iter().zip(&batch.costs) {
            self.weights.learn(packed, self.items.fit(packed, cost));
            if Some(cost) < record {
                self.tries_at_record = self.tries;
            }
        }
        Ok(())
    }
}
