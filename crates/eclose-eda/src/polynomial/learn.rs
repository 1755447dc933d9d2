//! Learning terms from a point at which the polynomial is wrong.
//!
//! The error at a set of flips is the sum of the missing terms inside that set. Along the prefixes
//! of the set, it therefore changes exactly where a bit completes a missing term. Bisection finds
//! those bits. Then, with one of them always flipped, the same search among the bits before it
//! finds the next bit of its terms, and so on. A term of k bits costs about k log n evaluations,
//! and only one if its bits are already known to be linked.

use eclose_core::{Bits, Evaluator, Stop};

use super::probe::{MAX_BATCH, Prober};
use super::survey::Survey;
use super::terms::{MAX_ORDER, Polynomial};
use crate::flips::flip_all;

/// The most terms in a polynomial, which bounds it at about 200 MB.
pub(super) const MAX_TERMS: usize = 2_000_000;

/// The bits from which a term is large, and the links from which a bit is entangled.
const LARGE: usize = 5;
const ENTANGLED: usize = 9;

/// Why learning stopped early.
pub(super) enum Halt {
    Run(Stop),
    /// The objective is less sparse than the limits allow.
    Limit,
}

impl From<Stop> for Halt {
    fn from(stop: Stop) -> Self {
        Self::Run(stop)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Limits {
    /// For the evaluations of the prober.
    pub(super) spent: u64,
    /// For the terms that are found with one bit in one search.
    pub(super) terms_of_a_bit: usize,
    /// For the large terms with an entangled bit, if those are to be counted.
    pub(super) stragglers: Option<usize>,
}

/// The search for the missing terms of one output.
pub(super) struct Learner<'a, 'e> {
    pub(super) polynomial: &'a mut Polynomial,
    pub(super) output: usize,
    pub(super) survey: &'a mut Survey,
    pub(super) limits: Limits,
    pub(super) prober: &'a mut Prober,
    pub(super) evaluator: &'a mut Evaluator<'e, Bits>,
    /// The terms that were found since the outermost bit was fixed.
    pub(super) found: usize,
}

/// A measurement at the fixed bits and the first `length` candidates.
#[derive(Clone, Copy)]
struct Prefix {
    length: usize,
    value: f64,
    error: f64,
}

impl Learner<'_, '_> {
    /// The largest error at `size` flips that rounding can explain: each coefficient has its own.
    fn tolerance(&self, size: usize) -> f64 {
        let rounding = self.survey.rounding.max(1e-15 * self.prober.magnitudes[self.output]);
        4.0 * rounding * (size + 2) as f64
    }

    fn as_words(&self, lists: [&[u32]; 2]) -> Vec<u64> {
        let mut flips = vec![0; self.prober.base.len()];
        lists.iter().for_each(|bits| flip_all(&mut flips, bits));
        flips
    }

    /// Learns the missing terms that hold all of `fixed` and some of `candidates`, given the value
    /// with all of both flipped. It returns whether there was an error to explain.
    pub(super) fn explain(
        &mut self,
        fixed: &mut Vec<u32>,
        candidates: &[u32],
        value: f64,
    ) -> Result<bool, Halt> {
        let error = value - self.polynomial.value(&self.as_words([fixed, candidates]));
        if error.is_nan() || error.abs() <= self.tolerance(fixed.len() + candidates.len()) {
            return Ok(false);
        } else if fixed.len() == MAX_ORDER {
            return Err(Halt::Limit);
        }
        let (candidates, suspects) = self.suspects_first(fixed, candidates);
        let whole = Prefix { length: candidates.len(), value, error };
        for Prefix { length, value, .. } in self.bisect(fixed, &candidates, suspects, whole)? {
            if fixed.is_empty() {
                self.found = 0;
            }
            fixed.push(candidates[length - 1]);
            self.settle(fixed)?;
            self.explain(fixed, &candidates[..length - 1], value)?;
            fixed.pop();
        }
        Ok(true)
    }

    /// The candidates with those that are linked to all fixed bits first, and how many those are.
    fn suspects_first(&self, fixed: &[u32], candidates: &[u32]) -> (Vec<u32>, usize) {
        let links: Vec<&[u32]> = fixed.iter().map(|&bit| self.polynomial.links(bit)).collect();
        let (mut first, rest): (Vec<u32>, Vec<u32>) = candidates
            .iter()
            .partition(|bit| links.iter().all(|links| links.binary_search(bit).is_ok()));
        let suspects = first.len();
        first.extend(rest);
        (first, suspects)
    }

    /// The prefixes whose last bit changes the error, shortest first. Each round is one batch.
    fn bisect(
        &mut self,
        fixed: &[u32],
        candidates: &[u32],
        suspects: usize,
        whole: Prefix,
    ) -> Result<Vec<Prefix>, Halt> {
        let mut open = vec![(Prefix { length: 0, value: f64::NAN, error: 0.0 }, whole)];
        let mut changes = Vec::new();
        while !open.is_empty() {
            changes.extend(open.extract_if(.., |(a, b)| b.length - a.length <= 1).map(|(_, b)| b));
            let middle = |&(low, high): &(Prefix, Prefix)| match suspects {
                _ if low.length < suspects && suspects < high.length => suspects,
                _ => low.length.midpoint(high.length),
            };
            let lengths: Vec<usize> = open.iter().map(middle).collect();
            let middles = self.measure_prefixes(fixed, candidates, &lengths)?;
            let halves = open.iter().zip(middles).flat_map(|(&(a, c), b)| [(a, b), (b, c)]);
            let differ = |(low, high): &(Prefix, Prefix)| {
                (high.error - low.error).abs() > self.tolerance(fixed.len() + high.length)
            };
            open = halves.filter(differ).collect();
        }
        changes.retain(|prefix| prefix.length > 0);
        changes.sort_by_key(|prefix| prefix.length);
        Ok(changes)
    }

    fn measure_prefixes(
        &mut self,
        fixed: &[u32],
        candidates: &[u32],
        rising_lengths: &[usize],
    ) -> Result<Vec<Prefix>, Halt> {
        let (mut flips, mut flipped) = (self.as_words([fixed, &[]]), 0);
        let mut prefixes = Vec::with_capacity(rising_lengths.len());
        for lengths in rising_lengths.chunks(MAX_BATCH) {
            if self.prober.spent >= self.limits.spent {
                return Err(Halt::Limit);
            }
            let mut sets = Vec::with_capacity(lengths.len() * flips.len());
            for &length in lengths {
                flip_all(&mut flips, &candidates[flipped..length]);
                flipped = length;
                sets.extend_from_slice(&flips);
            }
            let values = self.prober.measure(&sets, self.evaluator)?;
            let values = values.into_iter().skip(self.output).step_by(self.prober.outputs());
            for ((&length, set), value) in lengths.iter().zip(sets.chunks(flips.len())).zip(values)
            {
                prefixes.push(Prefix { length, value, error: value - self.polynomial.value(set) });
            }
        }
        Ok(prefixes)
    }

    fn error_at(&mut self, bits: &[u32]) -> Result<Option<f64>, Halt> {
        let error = self.measure_prefixes(bits, &[], &[0])?[0].error;
        Ok(Some(error).filter(|error| error.abs() > self.tolerance(bits.len())))
    }

    /// Makes the polynomial right with exactly `bits` flipped.
    pub(super) fn settle(&mut self, bits: &[u32]) -> Result<(), Halt> {
        let Some(error) = self.error_at(bits)? else { return Ok(()) };
        if error.abs() <= self.survey.negligible {
            self.survey.rounding = error.abs();
            return Ok(());
        }
        let mut bits = bits.to_vec();
        // Terms that cancelled in every prefix may have hidden in a part of these bits.
        if bits.len() > 2 {
            for left_out in 0..bits.len() {
                self.settle(&[&bits[..left_out], &bits[left_out + 1..]].concat())?;
            }
        }
        let Some(error) = self.error_at(&bits)? else { return Ok(()) };
        bits.sort_unstable();
        self.polynomial.add(&bits, error, self.tolerance(bits.len()));
        // These were fitted without the new term. Their values are remembered.
        for larger in self.polynomial.terms_around(&bits) {
            if let Some(error) = self.error_at(&larger)? {
                self.polynomial.add(&larger, error, self.tolerance(larger.len()));
            }
        }
        self.count(&bits)
    }

    /// Counts a new term against the limits.
    fn count(&mut self, bits: &[u32]) -> Result<(), Halt> {
        self.found += usize::from(bits.len() > 2);
        let is_entangled = |&bit: &u32| self.polynomial.links(bit).len() >= ENTANGLED;
        if self.limits.stragglers.is_some() && bits.len() >= LARGE && bits.iter().any(is_entangled)
        {
            self.survey.stragglers += 1;
        }
        let is_too_dense = self.found > self.limits.terms_of_a_bit
            || self.limits.stragglers.is_some_and(|most| self.survey.stragglers > most)
            || self.polynomial.len() >= MAX_TERMS;
        if is_too_dense { Err(Halt::Limit) } else { Ok(()) }
    }
}
