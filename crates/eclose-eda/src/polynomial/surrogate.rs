//! What is known of an objective around one base point, and the ways to learn more.

use eclose_core::{Bits, Evaluator, Rng, Space, Stop};
use rand::RngExt;
use rand::seq::SliceRandom;

use super::forecast::Forecast;
use super::learn::{Halt, Learner, Limits, Prefix, Tally};
use super::probe::Prober;
use super::survey::{Survey, Texture, survey};
use super::terms::Polynomial;
use crate::flips::{flip_all, ones, xor};

/// How the model fared at some points.
pub(super) enum Verdict {
    Right,
    /// It was wrong at one at least, and has that to learn from.
    Wrong,
    /// It was right, but by rounding it took an infeasible point for feasible. It has a margin now.
    TooTight,
    /// None of them had a value.
    Failed,
}

pub(super) struct Surrogate {
    pub(super) prober: Prober,
    /// One for the value, and one for each constraint.
    pub(super) polynomials: Vec<Polynomial>,
    surveys: Vec<Survey>,
    /// The bits that can be flipped alone without a failure, once all have been tried.
    movable: Option<Vec<u64>>,
    /// The errors that are still to be explained, the next one last.
    leads: Vec<Lead>,
    tally: Tally,
}

/// A set of flips at which an output's polynomial is wrong.
struct Lead {
    output: usize,
    /// In random order.
    bits: Vec<u32>,
    value: f64,
    /// Once located, the prefixes that are still to be explained, the next one last.
    prefixes: Option<Vec<Prefix>>,
}

impl Surrogate {
    /// Surveys the objective around `base`. There is no model if that point fails.
    pub(super) fn around(
        base: &[u64],
        evaluator: &mut Evaluator<'_, Bits>,
        rng: &mut Rng,
    ) -> Result<Option<Self>, Stop> {
        let cost = evaluator.evaluate(base)?;
        let mut prober = Prober::new(base, evaluator.constraints(0).len());
        let mut values = vec![f64::NAN; prober.outputs()];
        prober.read(cost, evaluator.constraints(0), &mut values);
        if values.iter().any(|value| value.is_nan()) {
            return Ok(None);
        }
        let surveys = survey(&mut prober, &mut values, evaluator, rng)?;
        let bits = evaluator.space().dimension();
        let polynomials = values.iter().map(|&value| Polynomial::new(bits, value)).collect();
        Ok(Some(Self {
            prober,
            polynomials,
            surveys,
            movable: None,
            leads: Vec::new(),
            tally: Tally::default(),
        }))
    }

    pub(super) fn texture(&self) -> Texture {
        self.surveys.iter().map(|survey| survey.texture).max().unwrap_or_default()
    }

    pub(super) fn has_begun(&self) -> bool {
        self.movable.is_some()
    }

    pub(super) fn has_leads(&self) -> bool {
        !self.leads.is_empty()
    }

    /// The evaluations that the model has taken, and is likely still to take.
    pub(super) fn price(&self) -> u64 {
        let bits = self.polynomials[0].linear.len() as u64;
        let has_pairs_to_fit = self.texture() == Texture::Quadratic && !self.has_begun();
        self.tally.price(self.prober.spent + if has_pairs_to_fit { bits * bits / 2 } else { 0 })
    }

    /// Measures each bit's own effect, and each pair's where nearly all pairs have one. Then comes
    /// the first check, with all bits flipped: every term counts there, however rare it is elsewhere.
    pub(super) fn begin(
        &mut self,
        evaluator: &mut Evaluator<'_, Bits>,
        rng: &mut Rng,
    ) -> Result<Verdict, Stop> {
        let (bits, outputs) = (evaluator.space().dimension() as u32, self.prober.outputs());
        let singles = self.prober.measure_lists((0..bits).map(|bit| [bit]), evaluator)?;
        let mut movable = vec![0; self.prober.base.len()];
        // Only those that failed are evaluated again.
        let singles = match singles.iter().any(|value| value.is_nan()) {
            true => self.prober.measure_lists((0..bits).map(|bit| [bit]), evaluator)?,
            false => singles,
        };
        for (values, bit) in singles.chunks_exact(outputs).zip(0..) {
            if values.iter().all(|value| !value.is_nan()) {
                Bits::flip(&mut movable, bit);
                for (polynomial, value) in self.polynomials.iter_mut().zip(values) {
                    polynomial.linear[bit] = value - polynomial.constant;
                }
            }
        }
        if self.texture() == Texture::Quadratic {
            self.fit_pairs(&ones(&movable).collect::<Vec<_>>(), evaluator)?;
        }
        let verdict = self.check(&movable, evaluator, rng)?;
        self.tally.forecast = self.has_leads().then(Forecast::default);
        self.movable = Some(movable);
        Ok(verdict)
    }

    fn fit_pairs(&mut self, bits: &[u32], evaluator: &mut Evaluator<'_, Bits>) -> Result<(), Stop> {
        for (index, &a) in bits.iter().enumerate() {
            let pairs = || bits[index + 1..].iter().map(|&b| [a, b]);
            let values = self.prober.measure_lists(pairs(), evaluator)?;
            for ([a, b], values) in pairs().zip(values.chunks_exact(self.prober.outputs())) {
                for (output, polynomial) in self.polynomials.iter_mut().enumerate() {
                    let apart = polynomial.linear[a as usize] + polynomial.linear[b as usize];
                    let coefficient = values[output] - polynomial.constant - apart;
                    if coefficient.abs() > 1e-15 * self.prober.magnitudes[output] {
                        polynomial.add(&[a, b], coefficient, 0.0);
                    }
                }
            }
        }
        Ok(())
    }

    fn all_flips(&self) -> &[u64] {
        self.movable.as_deref().unwrap_or_default()
    }

    /// The flips from the base to `point`, as far as they are possible.
    pub(super) fn flips_to(&self, point: &[u64]) -> Vec<u64> {
        let differences = point.iter().zip(&self.prober.base).map(|(point, base)| point ^ base);
        differences.zip(self.all_flips()).map(|(flips, movable)| flips & movable).collect()
    }

    /// Four sets of flips: two uniform ones, one of most bits, and one near `best`.
    pub(super) fn random_flips(&self, best: &[u64], rng: &mut Rng) -> Vec<u64> {
        let near = self.flips_to(best);
        let mut sets = Vec::with_capacity(4 * near.len());
        for kind in 0..4 {
            sets.extend(self.all_flips().iter().zip(&near).map(|(movable, near)| {
                let [a, b, c]: [u64; 3] = rng.random();
                movable & [a, a | b, b, near ^ (a & b & c)][kind]
            }));
        }
        sets
    }

    /// Evaluates sets of flips, and keeps a lead for each error of the model.
    pub(super) fn check(
        &mut self,
        sets: &[u64],
        evaluator: &mut Evaluator<'_, Bits>,
        rng: &mut Rng,
    ) -> Result<Verdict, Stop> {
        let Self { prober, polynomials, surveys, leads, .. } = self;
        let values = prober.measure(sets, evaluator)?;
        let has_failed = values.iter().all(|value| value.is_nan());
        let mut verdict = if has_failed { Verdict::Failed } else { Verdict::Right };
        for (flips, values) in sets.chunks(prober.base.len()).zip(values.chunks(surveys.len())) {
            let mut bits: Vec<u32> = ones(flips).collect();
            for (output, &value) in values.iter().enumerate() {
                let tolerance = surveys[output].tolerance(bits.len(), prober.magnitudes[output]);
                let predicted = polynomials[output].value(flips);
                if (value - predicted).abs() > tolerance {
                    bits.shuffle(rng);
                    leads.push(Lead { output, bits: bits.clone(), value, prefixes: None });
                } else if output > 0 && value > 0.0 && predicted + polynomials[output].margin <= 0.0
                {
                    polynomials[output].margin = 2.0 * tolerance;
                    verdict = Verdict::TooTight;
                }
            }
        }
        // In a small space everything may be remembered, and the limit must still be reached.
        prober.spent += u64::from(!leads.is_empty());
        Ok(if leads.is_empty() { verdict } else { Verdict::Wrong })
    }

    /// Takes the next lead one bit further. After a halt, the same bit is taken up again.
    pub(super) fn follow_lead(
        &mut self,
        limits: Limits,
        evaluator: &mut Evaluator<'_, Bits>,
    ) -> Result<(), Halt> {
        let Self { prober, polynomials, surveys, leads, tally, .. } = self;
        let later = leads.len().saturating_sub(1);
        let Some(Lead { output, bits, value, prefixes }) = leads.last_mut() else { return Ok(()) };
        let next = prefixes.as_ref().and_then(|prefixes| prefixes.last().copied());
        if let (Some(forecast), Some(prefix)) = (&mut tally.forecast, next) {
            forecast.share = prefix.length as f64 / bits.len() as f64;
        }
        let (polynomial, survey) = (&mut polynomials[*output], &mut surveys[*output]);
        let mut learner =
            Learner { polynomial, output: *output, survey, tally, limits, prober, evaluator };
        match (prefixes, next) {
            (Some(prefixes), Some(prefix)) => {
                learner.explain(&[], bits, prefix)?;
                prefixes.pop();
            }
            (Some(_), None) => {
                leads.pop();
                tally.forecast = tally.forecast.filter(|_| later > 0).map(|_| Forecast::default());
            }
            (prefixes @ None, _) => {
                *prefixes = Some(learner.locate(bits, *value)?.into_iter().rev().collect());
                tally.forecast = tally.forecast.map(|_| Forecast::new(prober.spent, later));
            }
        }
        Ok(())
    }

    /// Moves the best point towards `flips`, one linked group of bits at a time. This saves what is
    /// good in a point that fails as a whole.
    pub(super) fn graft(
        &mut self,
        flips: &[u64],
        evaluator: &mut Evaluator<'_, Bits>,
    ) -> Result<(), Stop> {
        let Some(mut best) = evaluator.best().cloned() else { return Ok(()) };
        let mut left = self.flips_to(&best.genes);
        xor(&mut left, flips);
        for group in self.polynomials[0].components(ones(&left)) {
            let mut trial = best.genes.clone();
            flip_all(&mut trial, &group);
            self.prober.spent += 1;
            best.improve(&trial, evaluator.evaluate(&trial)?);
        }
        Ok(())
    }
}
