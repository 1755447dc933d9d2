//! What is known of an objective around one base point, and the ways to learn more.

use eclose_core::{Bits, Evaluator, Rng, Space, Stop};
use rand::RngExt;
use rand::seq::SliceRandom;

use super::learn::{Halt, Learner, Limits};
use super::probe::Prober;
use super::survey::{Survey, Texture, survey};
use super::terms::Polynomial;
use crate::flips::{flip_all, ones, xor};

/// How the model fared at some points.
pub(super) enum Verdict {
    Right,
    /// It was wrong at one at least, and has learnt from that.
    Wrong,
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
        let surveys = survey(&mut prober, &values, evaluator, rng)?;
        let bits = evaluator.space().dimension();
        let polynomials = values.iter().map(|&value| Polynomial::new(bits, value)).collect();
        Ok(Some(Self { prober, polynomials, surveys, movable: None }))
    }

    pub(super) fn texture(&self) -> Texture {
        self.surveys.iter().map(|survey| survey.texture).max().unwrap_or_default()
    }

    /// Measures each bit's own effect, and each pair's where nearly all pairs have one. It does
    /// so only once.
    pub(super) fn fit_low_orders(
        &mut self,
        evaluator: &mut Evaluator<'_, Bits>,
    ) -> Result<(), Stop> {
        if self.movable.is_some() {
            return Ok(());
        }
        let (bits, outputs) = (evaluator.space().dimension() as u32, self.prober.outputs());
        let singles = self.prober.measure_lists((0..bits).map(|bit| [bit]), evaluator)?;
        let mut movable = vec![0; self.prober.base.len()];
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
        self.movable = Some(movable);
        Ok(())
    }

    fn fit_pairs(&mut self, bits: &[u32], evaluator: &mut Evaluator<'_, Bits>) -> Result<(), Stop> {
        for (index, &a) in bits.iter().enumerate() {
            let pairs = || bits[index + 1..].iter().map(|&b| [a, b]);
            let values = self.prober.measure_lists(pairs(), evaluator)?;
            for ([a, b], values) in pairs().zip(values.chunks_exact(self.prober.outputs())) {
                for (output, polynomial) in self.polynomials.iter_mut().enumerate() {
                    let apart = polynomial.linear[a as usize] + polynomial.linear[b as usize];
                    let coefficient = values[output] - polynomial.constant - apart;
                    if coefficient.abs() > 1e-14 * self.prober.magnitudes[output] {
                        polynomial.add(&[a, b], coefficient, 0.0);
                    }
                }
            }
        }
        Ok(())
    }

    /// All flips that are possible. Every term counts there, however rare it is elsewhere.
    pub(super) fn all_flips(&self) -> Vec<u64> {
        self.movable.clone().unwrap_or_default()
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

    /// Evaluates sets of flips, and learns from each at which the model is wrong.
    pub(super) fn check(
        &mut self,
        sets: &[u64],
        limits: Limits,
        evaluator: &mut Evaluator<'_, Bits>,
        rng: &mut Rng,
    ) -> Result<Verdict, Halt> {
        let Self { prober, polynomials, surveys, .. } = self;
        let values = prober.measure(sets, evaluator)?;
        let mut was_wrong = false;
        for (flips, values) in sets.chunks(prober.base.len()).zip(values.chunks(polynomials.len()))
        {
            let mut bits: Vec<u32> = ones(flips).collect();
            bits.shuffle(rng);
            for (output, polynomial) in polynomials.iter_mut().enumerate() {
                let survey = &mut surveys[output];
                let mut learner =
                    Learner { polynomial, output, survey, limits, prober, evaluator, found: 0 };
                was_wrong |= learner.explain(&mut Vec::new(), &bits, values[output])?;
            }
        }
        // In a small space everything may be remembered, and the limit must still be reached.
        prober.spent += u64::from(was_wrong);
        Ok(match was_wrong {
            true => Verdict::Wrong,
            false if values.iter().all(|value| value.is_nan()) => Verdict::Failed,
            false => Verdict::Right,
        })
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
        for first in ones(&left.clone()) {
            let mut group = Vec::new();
            let mut reached = vec![first];
            while let Some(bit) = reached.pop() {
                if Bits::get(&left, bit as usize) {
                    Bits::flip(&mut left, bit as usize);
                    group.push(bit);
                    reached.extend(self.polynomials[0].links(bit));
                }
            }
            if !group.is_empty() {
                let mut trial = best.genes.clone();
                flip_all(&mut trial, &group);
                self.prober.spent += 1;
                best.improve(&trial, evaluator.evaluate(&trial)?);
            }
        }
        Ok(())
    }
}
