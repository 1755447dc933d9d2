//! Finds the missing terms of one output by adaptive group testing, with binary splitting.
//!
//! The error of the polynomial at a set of flips is the sum of the missing terms inside that set.
//! Along the prefixes of the set, it therefore changes exactly where a bit completes a missing
//! term. Bisection finds those bits. Then, with one of them always flipped, the same search among
//! the bits before it finds the next bit of its terms, and so on.
//!
//! A term of k bits among n costs about k log n evaluations. We add one shortcut to plain
//! bisection: bits that are already known to be linked come first, and the first split is made
//! after them, so the many terms of one group cost only a few evaluations each.

use std::rc::Rc;

use eclose_core::{Bits, Evaluator, Stop};

use super::forecast::Forecast;
use super::probe::Prober;
use super::rounding::Rounding;
use super::survey::{Structure, Survey};
use super::terms::{MAX_ORDER, MAX_TERMS, Polynomial};

/// What is known of one output.
pub(super) struct Learner {
    pub(super) polynomial: Polynomial,
    pub(super) forecast: Forecast,
    output: usize,
    rounding: Rounding,
    /// Whether every pair has a coefficient, each with its own rounding error.
    is_quadratic: bool,
    /// The errors that are still to be explained, the next one last.
    unexplained: Vec<Discrepancy>,
    /// Whether it has met a term of more than [`MAX_ORDER`] bits.
    exceeds_order: bool,
}

/// A measurement that the polynomial does not explain, with `fixed` and the first `length`
/// `candidates` flipped. The terms that are sought hold all of `fixed`.
struct Discrepancy {
    fixed: Vec<u32>,
    candidates: Rc<[u32]>,
    length: usize,
    value: f64,
}

/// A measurement with some fixed bits and the first `length` candidates flipped.
#[derive(Clone, Copy)]
struct Prefix {
    length: usize,
    value: f64,
    error: f64,
}

impl Learner {
    pub(super) fn new(output: usize, polynomial: Polynomial, survey: Survey) -> Self {
        Self {
            polynomial,
            forecast: Forecast::default(),
            output,
            rounding: survey.rounding,
            is_quadratic: survey.structure == Structure::Quadratic,
            unexplained: Vec::new(),
            exceeds_order: false,
        }
    }

    pub(super) fn has_errors(&self) -> bool {
        !self.unexplained.is_empty()
    }

    pub(super) fn is_too_large(&self) -> bool {
        self.exceeds_order || self.polynomial.len() >= MAX_TERMS
    }

    /// The largest error that rounding explains at so many flips.
    pub(super) fn tolerance(&self, flips: usize, prober: &Prober) -> f64 {
        // The errors of the flips² / 2 pairs partly cancel, so half of them are counted.
        let pairs = if self.is_quadratic { flips * flips / 4 } else { 0 };
        self.rounding.tolerance(flips + pairs, prober.magnitude(self.output))
    }

    /// Takes note of a `value` that the polynomial does not predict. The flips must be in random
    /// order, so that each prefix is a random sample of the bits.
    pub(super) fn add_error(&mut self, flips: &[u32], value: f64) {
        let (candidates, length) = (flips.into(), flips.len());
        self.unexplained.push(Discrepancy { fixed: Vec::new(), candidates, length, value });
    }

    /// Narrows the next error down by one bit, depth first.
    pub(super) fn explain_next(
        &mut self,
        prober: &mut Prober,
        evaluator: &mut Evaluator<'_, Bits>,
    ) -> Result<(), Stop> {
        let Some(discrepancy) = self.unexplained.pop() else { return Ok(()) };
        if discrepancy.fixed.len() == 1 {
            self.forecast.reach((discrepancy.length + 1) as f64 / self.polynomial.bits() as f64);
        }
        let before = prober.evaluations();
        self.split(&discrepancy, prober, evaluator)?;
        self.forecast.spend(prober.evaluations() - before);
        if !self.has_errors() {
            self.forecast.complete_sample();
        }
        Ok(())
    }

    /// Learns the term of the fixed bits. If an error remains, it is replaced with one for each
    /// candidate that completes a missing term, with that candidate fixed too.
    fn split(
        &mut self,
        discrepancy: &Discrepancy,
        prober: &mut Prober,
        evaluator: &mut Evaluator<'_, Bits>,
    ) -> Result<(), Stop> {
        let &Discrepancy { ref fixed, ref candidates, length, value } = discrepancy;
        let candidates = &candidates[..length];
        self.fit_exactly(fixed, prober, evaluator)?;
        let error = value - self.polynomial.value(&prober.mask(&[fixed, candidates]));
        let is_explained = error.abs() <= self.tolerance(fixed.len() + length, prober);
        if is_explained {
            return Ok(());
        } else if fixed.len() == MAX_ORDER {
            self.exceeds_order = true;
            return Ok(());
        }
        let (candidates, linked) = self.linked_first(fixed, candidates);
        let whole = Prefix { length, value, error };
        let completions = self.bisect(fixed, &candidates, linked, whole, prober, evaluator)?;
        // The shortest comes first, as its terms are part of the errors of all longer ones.
        self.unexplained.extend(completions.iter().rev().map(|prefix| Discrepancy {
            fixed: [fixed, &candidates[prefix.length - 1..prefix.length]].concat(),
            candidates: candidates.clone(),
            length: prefix.length - 1,
            value: prefix.value,
        }));
        Ok(())
    }

    /// The candidates with those that are linked to all fixed bits first, and how many those are.
    fn linked_first(&self, fixed: &[u32], candidates: &[u32]) -> (Rc<[u32]>, usize) {
        let links: Vec<&[u32]> = fixed.iter().map(|&bit| self.polynomial.links(bit)).collect();
        let (mut first, rest): (Vec<u32>, Vec<u32>) = candidates
            .iter()
            .partition(|bit| links.iter().all(|links| links.binary_search(bit).is_ok()));
        let linked = first.len();
        first.extend(rest);
        (first.into(), linked)
    }

    /// The prefixes whose last bit changes the error, shortest first. All intervals over which the
    /// error changes are split together, so that each round is one batch.
    fn bisect(
        &self,
        fixed: &[u32],
        candidates: &[u32],
        first_split: usize,
        whole: Prefix,
        prober: &mut Prober,
        evaluator: &mut Evaluator<'_, Bits>,
    ) -> Result<Vec<Prefix>, Stop> {
        let predictions = self.polynomial.prefix_values(fixed, candidates);
        let empty = Prefix { length: 0, value: f64::NAN, error: 0.0 };
        let (mut intervals, mut completions) = (vec![(empty, whole)], Vec::new());
        while !intervals.is_empty() {
            let narrowed = intervals.extract_if(.., |(low, high)| high.length - low.length <= 1);
            completions.extend(narrowed.map(|(_, high)| high).filter(|high| high.length > 0));
            let split = |&(low, high): &(Prefix, Prefix)| {
                let holds_first_split = low.length < first_split && first_split < high.length;
                if holds_first_split { first_split } else { low.length.midpoint(high.length) }
            };
            let lengths: Vec<usize> = intervals.iter().map(split).collect();
            let values =
                prober.measure_prefixes(fixed, candidates, &lengths, self.output, evaluator)?;
            let middles = lengths.into_iter().zip(values).map(|(length, value)| Prefix {
                length,
                value,
                error: value - predictions[length],
            });
            let halves = intervals.iter().zip(middles);
            let halves = halves.flat_map(|(&(low, high), middle)| [(low, middle), (middle, high)]);
            let error_changes = |(low, high): &(Prefix, Prefix)| {
                (high.error - low.error).abs() > self.tolerance(fixed.len() + high.length, prober)
            };
            intervals = halves.filter(error_changes).collect();
        }
        completions.sort_by_key(|prefix| prefix.length);
        Ok(completions)
    }

    /// The polynomial's error with exactly `bits` flipped, if it is more than rounding.
    fn error_at(
        &self,
        bits: &[u32],
        prober: &mut Prober,
        evaluator: &mut Evaluator<'_, Bits>,
    ) -> Result<Option<f64>, Stop> {
        let mask = prober.mask(&[bits]);
        let value = prober.measure(&mask, evaluator)?[[0, self.output]];
        let error = value - self.polynomial.value(&mask);
        Ok((error.abs() > self.tolerance(bits.len(), prober)).then_some(error))
    }

    /// Makes the polynomial right with exactly `bits` flipped, by adding their term.
    fn fit_exactly(
        &mut self,
        bits: &[u32],
        prober: &mut Prober,
        evaluator: &mut Evaluator<'_, Bits>,
    ) -> Result<(), Stop> {
        if bits.is_empty() {
            return Ok(());
        }
        let Some(mut error) = self.error_at(bits, prober, evaluator)? else { return Ok(()) };
        if self.rounding.absorbs(error, self.polynomial.len()) {
            return Ok(());
        }
        // The error may come from smaller terms, which cancelled in every prefix.
        if bits.len() > 2 {
            for left_out in 0..bits.len() {
                let part = [&bits[..left_out], &bits[left_out + 1..]].concat();
                self.fit_exactly(&part, prober, evaluator)?;
            }
            let Some(rest) = self.error_at(bits, prober, evaluator)? else { return Ok(()) };
            error = rest;
        }
        let mut term = bits.to_vec();
        term.sort_unstable();
        self.polynomial.add(&term, error, self.tolerance(term.len(), prober));
        // Larger terms were fitted without this one. The history still has their values.
        for larger in self.polynomial.supersets(&term) {
            if let Some(error) = self.error_at(&larger, prober, evaluator)? {
                self.polynomial.add(&larger, error, self.tolerance(larger.len(), prober));
            }
        }
        let links = term.iter().map(|&bit| self.polynomial.links(bit).len()).max();
        self.forecast.count(term.len(), links.unwrap_or(0));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use eclose_core::BitString;

    use super::*;
    use crate::polynomial::probe::with_prober;

    /// Learns a sum of terms from one point with all bits flipped, and tells what that cost.
    fn learn(bits: u32, terms: &[(&[u32], f64)]) -> (Learner, u64) {
        let function = |x: &BitString| {
            let counts = |term: &[u32]| term.iter().all(|&bit| x[bit as usize]);
            terms.iter().filter(|term| counts(term.0)).map(|term| term.1).sum::<f64>()
        };
        with_prober(bits as usize, function, |mut prober, evaluator| {
            let mut learner =
                Learner::new(0, Polynomial::new(bits as usize, 0.0), Survey::default());
            let all: Vec<u32> = (0..bits).collect();
            learner.add_error(&all, prober.measure_sets(&[&all], evaluator)?[[0, 0]]);
            while learner.has_errors() {
                learner.explain_next(&mut prober, evaluator)?;
            }
            Ok((learner, prober.evaluations()))
        })
    }

    fn terms_of(learner: &Learner) -> Vec<(&[u32], f64)> {
        let mut terms: Vec<_> =
            learner.polynomial.terms().map(|term| (&*term.bits, term.coefficient)).collect();
        terms.sort_by_key(|term| term.0);
        terms
    }

    #[test]
    fn a_term_of_k_bits_among_n_takes_about_k_log_n_evaluations() {
        let terms: [(&[u32], f64); 1] = [(&[3, 200, 517, 900], 2.5)];
        let (learner, evaluations) = learn(1024, &terms);
        assert_eq!(terms_of(&learner), terms);
        assert!(evaluations <= 4 * 10 + 8, "{evaluations}");
    }

    #[test]
    fn terms_that_overlap_or_cancel_come_out_exactly() {
        let terms: [(&[u32], f64); 4] =
            [(&[1, 20], 1.0), (&[1, 20, 31], 4.0), (&[1, 31], -2.0), (&[20, 31], 2.0)];
        assert_eq!(terms_of(&learn(40, &terms).0), terms);
    }

    #[test]
    fn a_term_beyond_the_highest_order_is_too_large() {
        let bits: Vec<u32> = (0..=MAX_ORDER as u32).collect();
        assert!(learn(20, &[(&bits, 1.0)]).0.is_too_large());
        assert!(!learn(20, &[(&bits[1..], 1.0)]).0.is_too_large());
    }
}
