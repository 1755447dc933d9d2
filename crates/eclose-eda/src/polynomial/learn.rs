//! Learning terms from a point at which the polynomial is wrong.
//!
//! The error at a set of flips is the sum of the missing terms inside that set. Along the prefixes
//! of the set, it therefore changes exactly where a bit completes a missing term. Bisection finds
//! those bits. Then, with one of them always flipped, the same search among the bits before it
//! finds the next bit of its terms, and so on. A term of k bits costs about k log n evaluations,
//! and only one if its bits are already known to be linked.

use eclose_core::{Bits, Evaluator, Stop};

use super::forecast::Forecast;
use super::probe::{MAX_BATCH, Prober};
use super::survey::Survey;
use super::terms::{MAX_ORDER, Polynomial};
use crate::flips::flip_all;

/// The most terms in a polynomial, which bounds it at about 200 MB.
pub(super) const MAX_TERMS: usize = 2_000_000;

/// The bits from which a term is large, and the links from which a bit is entangled.
const LARGE: usize = 5;
const ENTANGLED: usize = 7;

/// Why learning stopped early.
pub(super) enum Halt {
    Run(Stop),
    /// The model would cost more than it may for now.
    TooDear,
    /// The objective shows signs of having no sparse model.
    TooDense,
}

impl From<Stop> for Halt {
    fn from(stop: Stop) -> Self {
        Self::Run(stop)
    }
}

/// What learning has found, as far as that tells whether to go on.
#[derive(Default)]
pub(super) struct Tally {
    /// For the first check, in which every term counts.
    pub(super) forecast: Option<Forecast>,
    /// The large terms with an entangled bit that the first check found, and that later ones did.
    early: usize,
    stragglers: usize,
}

impl Tally {
    /// The evaluations that learning is likely to take in all, the `spent` ones among them.
    pub(super) fn price(&self, spent: u64) -> u64 {
        spent.saturating_add(self.forecast.map_or(0, |forecast| forecast.outstanding(spent)))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Limits {
    /// For the evaluations of the prober, past and outstanding.
    pub(super) price: u64,
    pub(super) stragglers: usize,
}

/// The search for the missing terms of one output.
pub(super) struct Learner<'a, 'e> {
    pub(super) polynomial: &'a mut Polynomial,
    pub(super) output: usize,
    pub(super) survey: &'a mut Survey,
    pub(super) tally: &'a mut Tally,
    pub(super) limits: Limits,
    pub(super) prober: &'a mut Prober,
    pub(super) evaluator: &'a mut Evaluator<'e, Bits>,
}

/// A measurement at the fixed bits and the first `length` candidates.
#[derive(Clone, Copy)]
pub(super) struct Prefix {
    pub(super) length: usize,
    value: f64,
    error: f64,
}

impl Learner<'_, '_> {
    fn tolerance(&self, size: usize) -> f64 {
        self.survey.tolerance(size, self.prober.magnitudes[self.output])
    }

    fn as_words(&self, lists: [&[u32]; 2]) -> Vec<u64> {
        let mut flips = vec![0; self.prober.base.len()];
        lists.iter().for_each(|bits| flip_all(&mut flips, bits));
        flips
    }

    /// The prefixes of `bits` whose last bit completes a missing term, shortest first, given the
    /// value with all of them flipped.
    pub(super) fn locate(&mut self, bits: &[u32], value: f64) -> Result<Vec<Prefix>, Halt> {
        let error = value - self.polynomial.value(&self.as_words([bits, &[]]));
        if error.abs() <= self.tolerance(bits.len()) {
            return Ok(Vec::new());
        }
        self.bisect(&[], bits, 0, Prefix { length: bits.len(), value, error })
    }

    /// Learns the missing terms that hold all of `fixed`, the last bit of `prefix`, and any others
    /// of its bits.
    pub(super) fn explain(
        &mut self,
        fixed: &[u32],
        candidates: &[u32],
        prefix: Prefix,
    ) -> Result<(), Halt> {
        let (earlier, last) = candidates[..prefix.length].split_at(prefix.length - 1);
        let fixed = [fixed, last].concat();
        self.settle(&fixed)?;
        let error = prefix.value - self.polynomial.value(&self.as_words([&fixed, earlier]));
        if error.abs() <= self.tolerance(fixed.len() + earlier.len()) {
            return Ok(());
        } else if fixed.len() == MAX_ORDER {
            return Err(Halt::TooDense);
        }
        let (earlier, suspects) = self.suspects_first(&fixed, earlier);
        let whole = Prefix { length: earlier.len(), value: prefix.value, error };
        let prefixes = self.bisect(&fixed, &earlier, suspects, whole)?;
        prefixes.into_iter().try_for_each(|prefix| self.explain(&fixed, &earlier, prefix))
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
            if self.tally.price(self.prober.spent) > self.limits.price {
                return Err(Halt::TooDear);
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
    fn settle(&mut self, bits: &[u32]) -> Result<(), Halt> {
        let Some(error) = self.error_at(bits)? else { return Ok(()) };
        if self.survey.takes_for_rounding(error, self.polynomial.len()) {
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
        let is_entangled = |&bit: &u32| self.polynomial.links(bit).len() >= ENTANGLED;
        let is_large = usize::from(bits.len() >= LARGE && bits.iter().any(is_entangled));
        let Tally { forecast, early, stragglers } = self.tally;
        if let Some(forecast) = forecast {
            forecast.count(bits.len());
            *early += is_large;
        } else {
            *stragglers += is_large;
        }
        // The more it found, the more it may have missed by chance.
        let is_too_dense = stragglers.saturating_sub(*early / 2) > self.limits.stragglers
            || self.polynomial.len() >= MAX_TERMS;
        if is_too_dense { Err(Halt::TooDense) } else { Ok(()) }
    }
}
