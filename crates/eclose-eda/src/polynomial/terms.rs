//! A sparse pseudo-Boolean polynomial, in the flips of a base point.
//!
//! With z_i = 1 where bit i is flipped, any function of bits is a sum of terms c_S ∏_{i∈S} z_i over
//! sets S of bits. The c_S are its Möbius coefficients. Unlike a Walsh coefficient, c_S depends only
//! on the values at the subsets of S. Two bits are linked if they share a term.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use eclose_core::Bits;
use eclose_core::math::set_bits;
use foldhash::HashMap;

use crate::flips::as_groups;

/// The most bits in a term. Learning one may take a probe of each of their subsets.
pub(super) const MAX_ORDER: usize = 13;

/// The most terms in a polynomial, which bounds it at about 200 MB.
pub(super) const MAX_TERMS: usize = 2_000_000;

/// With more groups than this for each bit, nobody could read them.
const MAX_GROUPS_PER_BIT: usize = 10;

/// A coefficient that counts when all of two or more bits are flipped.
pub(super) struct Term {
    /// In rising order.
    pub(super) bits: Box<[u32]>,
    pub(super) coefficient: f64,
}

pub(crate) struct Polynomial {
    constant: f64,
    /// The coefficient of each bit alone.
    linear: Vec<f64>,
    /// The terms, by their first bit.
    terms: Vec<Vec<Term>>,
    /// For each bit that is in a term, the bits that share one with it, in rising order.
    links: HashMap<u32, Vec<u32>>,
    count: usize,
}

impl Polynomial {
    pub(super) fn new(bits: usize, constant: f64) -> Self {
        Self {
            constant,
            linear: vec![0.0; bits],
            terms: Vec::new(),
            links: HashMap::default(),
            count: 0,
        }
    }

    pub(super) fn bits(&self) -> usize {
        self.linear.len()
    }

    pub(super) fn constant(&self) -> f64 {
        self.constant
    }

    pub(super) fn linear(&self, bit: u32) -> f64 {
        self.linear[bit as usize]
    }

    /// The number of terms of two or more bits.
    pub(super) fn len(&self) -> usize {
        self.count
    }

    pub(super) fn terms(&self) -> impl Iterator<Item = &Term> {
        self.terms.iter().flatten()
    }

    /// The bits that share a term with this one, or once did, in rising order.
    pub(super) fn links(&self, bit: u32) -> &[u32] {
        self.links.get(&bit).map_or(&[], Vec::as_slice)
    }

    /// The value at the base point with the bits of `flips` flipped.
    pub(super) fn value(&self, flips: &[u64]) -> f64 {
        let mut sum = self.constant;
        set_bits(flips).for_each(|first| {
            sum += self.linear[first];
            for term in self.terms.get(first).into_iter().flatten() {
                if term.bits[1..].iter().rev().all(|&bit| Bits::get(flips, bit as usize)) {
                    sum += term.coefficient;
                }
            }
        });
        sum
    }

    /// The values with `fixed` and the first 0, 1, 2, … of `candidates` flipped, in one pass.
    pub(super) fn prefix_values(&self, fixed: &[u32], candidates: &[u32]) -> Vec<f64> {
        // A term counts from the prefix that holds its last bit. Some have a bit that is in none.
        let never = candidates.len() as u32 + 1;
        let mut first_prefix = vec![never; self.bits()];
        fixed.iter().for_each(|&bit| first_prefix[bit as usize] = 0);
        let mut values = Vec::with_capacity(candidates.len() + 2);
        values.push(self.constant + fixed.iter().map(|&bit| self.linear(bit)).sum::<f64>());
        values.extend(candidates.iter().zip(1..).map(|(&bit, length)| {
            first_prefix[bit as usize] = length;
            self.linear(bit)
        }));
        values.push(0.0);
        for (terms, _) in self.terms.iter().zip(&first_prefix).filter(|(_, at)| **at != never) {
            for term in terms {
                let last =
                    term.bits.iter().fold(0, |last, &bit| last.max(first_prefix[bit as usize]));
                values[last as usize] += term.coefficient;
            }
        }
        values.pop();
        let mut sum = 0.0;
        for value in &mut values {
            sum += *value;
            *value = sum;
        }
        values
    }

    /// Adds to the coefficient of `bits`, which are sorted. A term that falls within `tolerance`
    /// of 0 was a mistake, and goes.
    pub(super) fn add(&mut self, bits: &[u32], coefficient: f64, tolerance: f64) {
        if let &[bit] = bits {
            self.linear[bit as usize] += coefficient;
            return;
        }
        self.terms.resize_with(self.linear.len(), Vec::new);
        let terms = &mut self.terms[bits[0] as usize];
        if let Some(index) = terms.iter().position(|term| *term.bits == *bits) {
            terms[index].coefficient += coefficient;
            if terms[index].coefficient.abs() <= tolerance {
                terms.swap_remove(index);
                self.count -= 1;
            }
            return;
        }
        terms.push(Term { bits: bits.into(), coefficient });
        self.count += 1;
        for &bit in bits {
            let links = self.links.entry(bit).or_default();
            bits.iter().filter(|&&other| other != bit).for_each(|&other| link(links, other));
        }
    }

    /// The terms that hold all of `bits` and more, smallest first.
    pub(super) fn supersets(&self, bits: &[u32]) -> Vec<Box<[u32]>> {
        // Such a term begins with the first of these bits, or with an earlier one that is linked
        // to each of them.
        let links = bits.iter().map(|&bit| self.links(bit)).min_by_key(|links| links.len());
        let firsts = links.into_iter().flatten().take_while(|&&first| first < bits[0]);
        let terms = firsts.chain(&bits[..1]).filter_map(|&first| self.terms.get(first as usize));
        let sets = terms.flatten().map(|term| &term.bits);
        let mut supersets: Vec<_> = sets.filter(|set| is_inside(bits, set)).cloned().collect();
        supersets.sort_by_key(|set| set.len());
        supersets
    }

    /// The terms that are part of no larger one. If those are too many, the sets of bits that are
    /// linked at all.
    pub(super) fn groups(&self) -> Vec<Vec<usize>> {
        let bits = self.linear.len();
        let mut terms: Vec<&[u32]> = self.terms().map(|term| &*term.bits).collect();
        terms.sort_by_key(|term| Reverse(term.len()));
        let (mut groups, mut groups_of) = (Vec::new(), vec![Vec::new(); bits]);
        for term in terms {
            if groups.len() > MAX_GROUPS_PER_BIT * bits {
                return as_groups(self.components().iter().map(Vec::as_slice));
            } else if !groups_of[term[0] as usize].iter().any(|&group| is_inside(term, group)) {
                groups.push(term);
                term.iter().for_each(|&bit| groups_of[bit as usize].push(term));
            }
        }
        as_groups(groups.into_iter())
    }

    /// The connected components of the graph of links.
    fn components(&self) -> Vec<Vec<u32>> {
        let (mut left, mut parts) =
            (self.links.keys().copied().collect::<BTreeSet<_>>(), Vec::new());
        while let Some(first) = left.pop_first() {
            let (mut part, mut done) = (vec![first], 0);
            while let Some(&bit) = part.get(done) {
                part.extend(self.links(bit).iter().filter(|other| left.remove(other)));
                done += 1;
            }
            parts.push(part);
        }
        parts
    }
}

fn is_inside(part: &[u32], whole: &[u32]) -> bool {
    part.len() < whole.len() && part.iter().all(|bit| whole.contains(bit))
}

/// Puts a bit into a sorted list, unless it is there.
pub(super) fn link(links: &mut Vec<u32>, bit: u32) {
    if let Err(place) = links.binary_search(&bit) {
        links.insert(place, bit);
    }
}

/// A polynomial with random linear coefficients, and random terms of two to four bits.
#[cfg(test)]
pub(super) fn random_polynomial(bits: usize, terms: usize, seed: u64) -> Polynomial {
    use rand::RngExt;

    let mut rng = eclose_core::seeded(seed);
    let mut polynomial = Polynomial::new(bits, rng.random());
    (0..bits as u32).for_each(|bit| polynomial.add(&[bit], rng.random_range(-1.0..1.0), 0.0));
    for index in 0..terms {
        let sample = rand::seq::index::sample(&mut rng, bits, 2 + index % 3);
        let mut term: Vec<u32> = sample.iter().map(|bit| bit as u32).collect();
        term.sort_unstable();
        polynomial.add(&term, rng.random_range(-2.0..2.0), 0.0);
    }
    polynomial
}

#[cfg(test)]
mod tests {
    use super::*;

    fn example() -> Polynomial {
        let mut polynomial = Polynomial::new(70, 1.0);
        for (bits, coefficient) in
            [(&[2][..], 10.0), (&[2, 65], 100.0), (&[0, 2, 65], 1000.0), (&[5, 65], -0.5)]
        {
            polynomial.add(bits, coefficient, 0.0);
        }
        polynomial
    }

    #[test]
    fn a_term_counts_when_all_of_its_bits_are_flipped() {
        let values =
            [[0, 0], [0b101, 0], [0b100, 2], [0b101, 2]].map(|mask| example().value(&mask));
        assert_eq!(values, [1.0, 11.0, 111.0, 1111.0]);
        assert_eq!(example().prefix_values(&[2], &[65, 9, 0]), [11.0, 111.0, 111.0, 1111.0]);
    }

    #[test]
    fn the_groups_are_the_largest_terms_and_a_cancelled_term_is_none() {
        let mut polynomial = example();
        assert_eq!(polynomial.supersets(&[2, 65]), [[0, 2, 65].into()]);
        assert_eq!(polynomial.groups(), [vec![0, 2, 65], vec![5, 65]]);
        polynomial.add(&[0, 2, 65], -1000.0 + 1e-12, 1e-9);
        assert_eq!(polynomial.groups(), [vec![2, 65], vec![5, 65]]);
    }
}
