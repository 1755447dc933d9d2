//! Telling whether an objective is a sum of items' worths, as far as the best point goes.

use eclose_core::{Bits, Cost, Evaluator, Individual, Population, Rng, Space, Stop};
use rand::seq::SliceRandom;

use crate::flips::flip_all;

/// The share of a value by which a sum may miss it.
const ROUNDING: f64 = 1e-5;

/// The items that are tried in the room that others have left. All but one must be a gain.
const NEWCOMERS: usize = 4;

/// The bits that improve the empty point.
pub(super) struct Items {
    /// All zeros, or all ones where the limit is a lower one.
    pub(super) empty: Individual<u64>,
    pub(super) bits: Vec<u32>,
    pub(super) worths: Vec<f64>,
    /// The items of a packing that fits.
    pub(super) packed: Vec<usize>,
}

impl Items {
    /// The items of which `best` is a packing, if it is one. Most objectives fail the test in eight
    /// evaluations.
    pub(super) fn of(
        best: &Individual<u64>,
        evaluator: &mut Evaluator<'_, Bits>,
        rng: &mut Rng,
    ) -> Result<Option<Self>, Stop> {
        let all: Vec<u32> = (0..evaluator.space().dimension() as u32).collect();
        for side in [true, false] {
            let is_on_side = |bit: &&u32| Bits::get(&best.genes, **bit as usize) == side;
            let (mut packed, mut left): (Vec<u32>, Vec<u32>) = all.iter().partition(is_on_side);
            if packed.len() < 3 || left.is_empty() {
                continue;
            }
            packed.shuffle(rng);
            left.shuffle(rng);
            // Under a mild penalty the best point may be over the limit, so a few items go first.
            let (spare, packed) = packed.split_at(packed.len().div_ceil(8));
            let mut genes = best.genes.clone();
            flip_all(&mut genes, spare);
            let within = Individual { cost: evaluator.evaluate(&genes)?, genes: genes.clone() };
            if !looks_full(&within, packed, &left, evaluator)? {
                continue;
            }
            flip_all(&mut genes, packed);
            let is_packed = |bit: u32| packed.contains(&bit);
            let empty = Individual { cost: evaluator.evaluate(&genes)?, genes };
            let gains = gains(&empty, all.chunks(1), evaluator)?;
            let (bits, worths): (Vec<u32>, Vec<f64>) =
                (0..).zip(gains).filter(|item| item.1 > 0.0).unzip();
            let packed: Vec<usize> =
                (0..bits.len()).filter(|&item| is_packed(bits[item])).collect();
            let items = Self { empty, bits, worths, packed };
            let is_limited = (1..items.bits.len()).contains(&items.packed.len());
            return Ok((is_limited && items.fit(&items.packed, within.cost)).then_some(items));
        }
        Ok(None)
    }

    pub(super) fn worth(&self, packed: &[usize]) -> f64 {
        packed.iter().map(|&item| self.worths[item]).sum()
    }

    /// Whether a packing's cost is that of its items, as it is within the limit.
    pub(super) fn fit(&self, packed: &[usize], cost: Cost) -> bool {
        agree(gain(self.empty.cost, cost), self.worth(packed), self.empty.cost)
    }
}

/// Whether two quarters of `packed` are each a loss when taken out, lose their sum together, and
/// then leave room for items that were `left`.
fn looks_full(
    best: &Individual<u64>,
    packed: &[u32],
    left: &[u32],
    evaluator: &mut Evaluator<'_, Bits>,
) -> Result<bool, Stop> {
    let half = &packed[..packed.len().div_ceil(4) * 2];
    let parts = gains(best, half.chunks(half.len() / 2).chain([half]), evaluator)?;
    // A constraint that tells how much room is left is no hidden limit.
    let is_hidden = evaluator.constraints(2).iter().all(|&constraint| constraint >= 0.0);
    if !(is_hidden
        && parts[0] < 0.0
        && parts[1] < 0.0
        && agree(parts[2], parts[0] + parts[1], best.cost))
    {
        return Ok(false);
    }
    let trades: Vec<Vec<u32>> =
        left.iter().take(NEWCOMERS).map(|&bit| [half, &[bit]].concat()).collect();
    let traded = gains(best, trades.iter().map(Vec::as_slice), evaluator)?;
    Ok(traded.iter().filter(|&&gain| gain > parts[2]).count() >= trades.len().min(NEWCOMERS - 1))
}

/// What flipping each set of bits gains.
fn gains<'a>(
    from: &Individual<u64>,
    sets: impl Iterator<Item = &'a [u32]>,
    evaluator: &mut Evaluator<'_, Bits>,
) -> Result<Vec<f64>, Stop> {
    let mut batch = Population::new(evaluator.space().width());
    for (row, set) in sets.enumerate() {
        batch.push(&from.genes, Cost::FAILED);
        flip_all(batch.points.row_mut(row), set);
    }
    evaluator.evaluate_all(&mut batch)?;
    Ok(batch.costs.iter().map(|&cost| gain(from.cost, cost)).collect())
}

/// NaN unless both points are feasible.
fn gain(from: Cost, to: Cost) -> f64 {
    if from.is_feasible() && to.is_feasible() { from.value() - to.value() } else { f64::NAN }
}

fn agree(gain: f64, expected: f64, from: Cost) -> bool {
    expected.is_finite()
        && (gain - expected).abs() <= ROUNDING * (expected.abs() + from.value().abs())
}
