//! Bucket elimination (Dechter 1999), or nonserial dynamic programming (Bertelè and Brioschi 1972):
//! minimises a polynomial exactly, one bit after another, in the minimum-degree order.
//!
//! Eliminating a bit tabulates its best value for all values of its neighbours, so the time grows
//! exponentially with their number, the width. Where that would pass a limit, we condition on a
//! cutset: some bits keep their values, and the others are set optimally around those.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::mem::take;

use eclose_core::{Bits, Rng};
use rand::RngExt;

use crate::polynomial::terms::{Polynomial, Term, link};

/// The place in the order of a bit that keeps its value.
const HELD: usize = usize::MAX;

/// Improves `flips` with tables of at most `width` + 1 bits, and says whether it is now optimal.
pub(super) fn minimise(
    polynomial: &Polynomial,
    flips: &mut [u64],
    width: usize,
    rng: &mut Rng,
) -> bool {
    let order = elimination_order(polynomial, width, rng);
    let mut place = vec![HELD; polynomial.bits()];
    order.iter().enumerate().for_each(|(at, &bit)| place[bit as usize] = at);
    let is_free = |bit: u32| place[bit as usize] != HELD;
    let first_place = |bits: &[u32]| bits.iter().map(|&bit| place[bit as usize]).min();

    // Each term goes to the bucket of its first bit to be eliminated, unless a held bit zeroes it.
    let mut buckets: Vec<Bucket<'_>> = order.iter().map(|_| Bucket::default()).collect();
    for term in polynomial.terms() {
        let can_count = |&bit: &u32| is_free(bit) || Bits::get(flips, bit as usize);
        if let Some(at) = first_place(&term.bits).filter(|&at| at != HELD)
            && term.bits.iter().all(can_count)
        {
            buckets[at].terms.push(term);
        }
    }

    // Forward: minimise each bucket over its bit, and pass the result on to a later bucket.
    let mut best_values = Vec::with_capacity(order.len());
    for (at, &bit) in order.iter().enumerate() {
        let sum = take(&mut buckets[at]).sum(bit, polynomial.linear(bit), is_free);
        let (message, best_value) = sum.minimise_first(Bits::get(flips, bit as usize));
        best_values.push((message.scope.clone(), best_value));
        if let Some(next) = first_place(&message.scope) {
            buckets[next].tables.push(message);
        }
    }

    // Backward: each bit takes its best value, given those of the bits after it.
    for (&bit, (scope, best_value)) in order.iter().zip(best_values).rev() {
        let value = |&other: &u32| usize::from(Bits::get(flips, other as usize));
        let index = scope.iter().rev().fold(0, |index, other| index << 1 | value(other));
        if Bits::get(&best_value, index) != Bits::get(flips, bit as usize) {
            Bits::flip(flips, bit as usize);
        }
    }
    order.len() == polynomial.bits()
}

/// The bits to eliminate, each when it has the fewest links. If even that one has more than
/// `width`, its busiest neighbour is held, and so left out.
fn elimination_order(polynomial: &Polynomial, width: usize, rng: &mut Rng) -> Vec<u32> {
    let bits = polynomial.bits() as u32;
    let mut links: Vec<Vec<u32>> = (0..bits).map(|bit| polynomial.links(bit).to_vec()).collect();
    // Random ties make each call hold other bits.
    let ties: Vec<u32> = (0..bits).map(|_| rng.random()).collect();
    let key = |links: &[Vec<u32>], bit: u32| (links[bit as usize].len(), ties[bit as usize], bit);
    let mut queue: BinaryHeap<_> = (0..bits).map(|bit| Reverse(key(&links, bit))).collect();
    let (mut order, mut is_gone) = (Vec::new(), vec![false; bits as usize]);
    while let Some(Reverse((degree, _, bit))) = queue.pop() {
        let is_outdated = is_gone[bit as usize] || degree != links[bit as usize].len();
        if is_outdated {
            continue;
        }
        let busiest = || links[bit as usize].iter().copied().max_by_key(|&bit| key(&links, bit));
        let held = (degree > width).then(busiest).flatten();
        if held.is_none() {
            order.push(bit);
        }
        let leaving = held.unwrap_or(bit);
        is_gone[leaving as usize] = true;
        let neighbours = take(&mut links[leaving as usize]);
        for &neighbour in &neighbours {
            let own = &mut links[neighbour as usize];
            own.retain(|&other| other != leaving);
            // Fill-in: the neighbours of an eliminated bit now share a table.
            if held.is_none() {
                let others = neighbours.iter().filter(|&&other| other != neighbour);
                others.for_each(|&other| link(own, other));
            }
            queue.push(Reverse(key(&links, neighbour)));
        }
    }
    order
}

/// A function of some bits. Bit `i` of an index is the value of `scope[i]`.
struct Table {
    scope: Vec<u32>,
    values: Vec<f64>,
}

/// What depends on one bit, and on no bit that is eliminated before it.
#[derive(Default)]
struct Bucket<'a> {
    terms: Vec<&'a Term>,
    tables: Vec<Table>,
}

impl Bucket<'_> {
    /// Everything in one table, with `bit` first in its scope.
    fn sum(self, bit: u32, linear: f64, is_free: impl Fn(u32) -> bool) -> Table {
        let mut scope = vec![bit];
        let in_terms = self.terms.iter().flat_map(|term| &term.bits);
        for &other in in_terms.chain(self.tables.iter().flat_map(|table| &table.scope)) {
            if is_free(other) && !scope.contains(&other) {
                scope.push(other);
            }
        }
        // What a bit adds to the index of a table over `bits`.
        let mask =
            |bits: &[u32], bit: &u32| bits.iter().position(|b| b == bit).map_or(0, |i| 1 << i);

        let mut values = vec![0.0; 1 << scope.len()];
        values[1] = linear;
        for term in &self.terms {
            values[term.bits.iter().map(|bit| mask(&scope, bit)).sum::<usize>()] +=
                term.coefficient;
        }
        // From coefficients to values: each entry becomes the sum over its subsets.
        for half in (0..scope.len()).map(|i| 1 << i) {
            for block in values.chunks_exact_mut(2 * half) {
                let (without, with) = block.split_at_mut(half);
                with.iter_mut().zip(without).for_each(|(with, without)| *with += *without);
            }
        }
        for table in &self.tables {
            // For each index of the sum, the index of the same values in this table.
            let mut indices = Vec::with_capacity(values.len());
            indices.push(0);
            for bit in &scope {
                let (stride, half): (usize, _) = (mask(&table.scope, bit), indices.len());
                indices.extend_from_within(..);
                indices[half..].iter_mut().for_each(|index| *index += stride);
            }
            values.iter_mut().zip(indices).for_each(|(value, index)| *value += table.values[index]);
        }
        Table { scope, values }
    }
}

impl Table {
    /// The least over the first bit, and that bit's best value at each index of the rest.
    fn minimise_first(mut self, on_a_tie: bool) -> (Self, Vec<u64>) {
        let half = self.values.len() / 2;
        let mut choice = vec![0; half.div_ceil(64)];
        for index in 0..half {
            let (off, on) = (self.values[2 * index], self.values[2 * index + 1]);
            choice[index / 64] |= u64::from(on < off || (on == off && on_a_tie)) << (index % 64);
            self.values[index] = off.min(on);
        }
        self.values.truncate(half);
        self.scope.remove(0);
        (self, choice)
    }
}

#[cfg(test)]
mod tests {
    use eclose_core::seeded;

    use super::*;
    use crate::polynomial::terms::random_polynomial;

    #[test]
    fn a_wide_elimination_is_exact_and_a_narrow_one_never_does_harm() {
        for seed in 0..20 {
            let (polynomial, mut rng) = (random_polynomial(12, 25, seed), seeded(seed));
            let optimum = (0..1 << 12).map(|flips| polynomial.value(&[flips])).reduce(f64::min);
            let start = [rng.random_range(0..1 << 12)];
            let (mut wide, mut narrow) = (start, start);
            assert!(minimise(&polynomial, &mut wide, 11, &mut rng));
            assert_eq!(Some(polynomial.value(&wide)), optimum);
            assert!(!minimise(&polynomial, &mut narrow, 2, &mut rng));
            assert!(polynomial.value(&narrow) <= polynomial.value(&start));
        }
    }
}
