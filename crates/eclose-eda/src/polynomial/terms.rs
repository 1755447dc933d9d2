//! A sparse polynomial in the flips of a base point.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use eclose_core::Bits;
use foldhash::HashMap;

use crate::flips::{as_groups, ones};

/// The most bits in a term.
pub(super) const MAX_ORDER: usize = 13;

/// With more groups than this for each bit, nobody could read them.
const MAX_GROUPS_PER_BIT: usize = 10;

/// A coefficient that counts when all of two or more bits are flipped.
pub(super) struct Term {
    /// In rising order.
    pub(super) bits: Box<[u32]>,
    pub(super) coefficient: f64,
}

pub(super) struct Polynomial {
    pub(super) constant: f64,
    /// What the solver adds to a constraint whose rounding has once made a point infeasible.
    pub(super) margin: f64,
    pub(super) linear: Vec<f64>,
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
            margin: 0.0,
            linear: vec![0.0; bits],
            terms: Vec::new(),
            links: HashMap::default(),
            count: 0,
        }
    }

    /// The number of terms of two or more bits.
    pub(super) fn len(&self) -> usize {
        self.count
    }

    pub(super) fn terms(&self) -> impl Iterator<Item = &Term> {
        self.terms.iter().flatten()
    }

    pub(super) fn links(&self, bit: u32) -> &[u32] {
        self.links.get(&bit).map_or(&[], Vec::as_slice)
    }

    /// The value at the base point with the bits of `flips` flipped.
    pub(super) fn value(&self, flips: &[u64]) -> f64 {
        let mut sum = self.constant;
        ones(flips).for_each(|first| {
            sum += self.linear[first as usize];
            for term in self.terms.get(first as usize).into_iter().flatten() {
                if term.bits[1..].iter().rev().all(|&bit| Bits::get(flips, bit as usize)) {
                    sum += term.coefficient;
                }
            }
        });
        sum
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
    pub(super) fn terms_around(&self, bits: &[u32]) -> Vec<Box<[u32]>> {
        let links = bits.iter().map(|&bit| self.links(bit)).min_by_key(|links| links.len());
        let firsts = links.into_iter().flatten().take_while(|&&first| first < bits[0]);
        let terms = firsts.chain(&bits[..1]).filter_map(|&first| self.terms.get(first as usize));
        let sets = terms.flatten().map(|term| &term.bits);
        let mut around: Vec<_> = sets.filter(|set| is_inside(bits, set)).cloned().collect();
        around.sort_by_key(|set| set.len());
        around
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
                let all = (0..bits as u32).filter(|&bit| !self.links(bit).is_empty());
                return as_groups(self.components(all).iter().map(Vec::as_slice));
            } else if !groups_of[term[0] as usize].iter().any(|&group| is_inside(term, group)) {
                groups.push(term);
                term.iter().for_each(|&bit| groups_of[bit as usize].push(term));
            }
        }
        as_groups(groups.into_iter())
    }

    /// Splits some bits into parts that have no link to each other.
    pub(super) fn components(&self, bits: impl Iterator<Item = u32>) -> Vec<Vec<u32>> {
        let (mut left, mut parts) = (bits.collect::<BTreeSet<u32>>(), Vec::new());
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
