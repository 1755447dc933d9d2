//! Tournament selection and crossover on whole words, for the simple GA and GAGA's sub-GA.

use std::hint::select_unpredictable;
use std::mem;

use eclose_core::simd::level;
use eclose_core::{Bits, Cost, Evaluator, Lanes, Population, Rng, Space, Stop};
use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use serde::{Deserialize, Serialize};

/// About how many random words are drawn at once: few enough to stay in the first cache.
const DRAWS_AT_ONCE: usize = 512;

/// How two parents make two children. Each child gets the bits that the other does not.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Crossover {
    /// Each bit comes from either parent.
    Uniform,
    /// The bits before a random cut come from one parent, and the rest from the other.
    OnePoint,
}

/// Replaces a population by its children.
pub(crate) struct Breeder {
    mating: Mating,
    children: Population<u64>,
    lanes: Option<Lanes>,
    draws: Vec<u64>,
}

#[derive(Debug, Clone, Copy)]
struct Mating {
    space: Bits,
    tournament: usize,
    crossover: Crossover,
}

impl Mating {
    /// Two tournaments, and then a mask or a cut.
    fn draws_per_pair(&self) -> usize {
        2 * self.tournament
            + match self.crossover {
                Crossover::Uniform => self.space.width(),
                Crossover::OnePoint => 1,
            }
    }
}

impl Breeder {
    pub(crate) fn new(space: &Bits, tournament: usize, crossover: Crossover) -> Self {
        let mating = Mating { space: *space, tournament, crossover };
        Self { mating, children: Population::new(space.width()), lanes: None, draws: Vec::new() }
    }

    /// Makes one generation, and evaluates every child. If the run ends meanwhile, the parents stay.
    pub(crate) fn next_generation(
        &mut self,
        members: &mut Population<u64>,
        evaluator: &mut Evaluator<'_, Bits>,
        rng: &mut Rng,
    ) -> Result<(), Stop> {
        let Self { mating, children, lanes, draws } = self;
        let lanes = lanes.get_or_insert_with(|| Lanes::new(rng));
        let pairs = members.len().div_ceil(2);
        let pairs_at_once = DRAWS_AT_ONCE.div_ceil(mating.draws_per_pair()).min(pairs);
        draws.resize(pairs_at_once * mating.draws_per_pair(), 0);

        children.resize(2 * pairs);
        for some in children.points.all_mut().chunks_mut(2 * pairs_at_once * mating.space.width()) {
            lanes.fill_words(draws);
            dispatch!(level(), simd => mate(simd, mating, members, draws, some));
        }
        // In an odd population, the last pair gives one child.
        children.resize(members.len());
        evaluator.evaluate_all(children)?;
        mem::swap(members, children);
        Ok(())
    }
}

/// Fills `children`, two at a time, from the winners of tournaments among `parents`.
#[simd]
fn mate<S: Simd>(
    _simd: S,
    mating: &Mating,
    parents: &Population<u64>,
    draws: &[u64],
    children: &mut [u64],
) {
    let (width, genes) = (mating.space.width(), parents.points.all());
    let draws = draws.chunks_exact(mating.draws_per_pair());
    for (pair, draws) in children.chunks_exact_mut(2 * width).zip(draws) {
        let (first_draws, draws) = draws.split_at(mating.tournament);
        let (second_draws, draws) = draws.split_at(mating.tournament);
        let mother = &genes[winner(&parents.costs, first_draws) * width..][..width];
        let father = &genes[winner(&parents.costs, second_draws) * width..][..width];
        match mating.crossover {
            Crossover::Uniform => exchange(mother, father, pair, draws.iter().copied()),
            Crossover::OnePoint => {
                let cut = 1 + below(mating.space.dimension() - 1, draws[0]);
                let from_cut = (0..width).map(|word| {
                    let later_word = if word > cut / 64 { u64::MAX } else { 0 };
                    if word == cut / 64 { u64::MAX << (cut % 64) } else { later_word }
                });
                exchange(mother, father, pair, from_cut);
            }
        }
    }
}

/// The best of one member for each draw, with replacement.
#[inline(always)]
fn winner(costs: &[Cost], draws: &[u64]) -> usize {
    let mut best = below(costs.len(), draws[0]);
    for &draw in &draws[1..] {
        let rival = below(costs.len(), draw);
        best = select_unpredictable(costs[rival] < costs[best], rival, best);
    }
    best
}

/// Turns a random word into a number under `count`.
#[inline(always)]
fn below(count: usize, draw: u64) -> usize {
    ((u128::from(draw) * count as u128) >> 64) as usize
}

/// Copies two parents into `pair`, with their bits exchanged where the masks have ones.
#[inline(always)]
fn exchange(mother: &[u64], father: &[u64], pair: &mut [u64], masks: impl Iterator<Item = u64>) {
    let (first, second) = pair.split_at_mut(mother.len());
    let words = first.iter_mut().zip(second).zip(mother.iter().zip(father));
    for (((first, second), (mother, father)), mask) in words.zip(masks) {
        let exchanged = (mother ^ father) & mask;
        (*first, *second) = (mother ^ exchanged, father ^ exchanged);
    }
}

#[cfg(test)]
mod tests {
    use eclose_core::seeded;
    use eclose_core::simd::levels;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn children_equal_those_made_bit_by_bit(
            bits in 1..1_300usize,
            tournament in 1..5usize,
            uniform: bool,
            seed: u64,
        ) {
            let (space, mut rng) = (Bits::new(bits).unwrap(), seeded(seed));
            let crossover = if uniform { Crossover::Uniform } else { Crossover::OnePoint };
            let mating = Mating { space, tournament, crossover };
            let mut parents = Population::new(space.width());
            parents.resize(7);
            for member in 0..7 {
                space.sample(parents.points.row_mut(member), &mut rng);
                parents.costs[member] = Cost::new((member * 3 % 5) as f64);
            }
            let mut draws = vec![0; mating.draws_per_pair()];
            Lanes::new(&mut rng).fill_words(&mut draws);

            let (entrants, rest) = draws.split_at(2 * tournament);
            let winners = entrants.chunks(tournament).map(|draws| {
                draws.iter().map(|&draw| below(7, draw)).min_by_key(|&i| parents.costs[i]).unwrap()
            });
            let winners: Vec<&[u64]> = winners.map(|index| parents.points.row(index)).collect();
            let is_exchanged =
                |bit| if uniform { Bits::get(rest, bit) } else { bit > below(bits - 1, rest[0]) };
            for level in levels() {
                let mut pair = vec![u64::MAX; 2 * space.width()];
                dispatch!(level, simd => mate(simd, &mating, &parents, &draws, &mut pair));
                for (index, child) in pair.chunks(space.width()).enumerate() {
                    prop_assert!(space.contains(child));
                    for bit in 0..bits {
                        let parent = winners[index ^ usize::from(is_exchanged(bit))];
                        prop_assert_eq!(Bits::get(child, bit), Bits::get(parent, bit));
                    }
                }
            }
        }
    }

    #[test]
    fn tournaments_of_two_favour_ranks_linearly() {
        let costs: Vec<Cost> = (0..5).map(|rank| Cost::new(f64::from(rank))).collect();
        let mut draws = vec![0; 200_000];
        Lanes::new(&mut seeded(1)).fill_words(&mut draws);
        let mut wins = [0usize; 5];
        draws.chunks(2).for_each(|draws| wins[winner(&costs, draws)] += 1);
        for (wins, expected) in wins.into_iter().zip([36_000, 28_000, 20_000, 12_000, 4_000]) {
            assert!(wins.abs_diff(expected) < 600, "{wins}");
        }
    }
}
