//! Where descents start: at a given point, at the best of a random sample (multistart), or at a
//! perturbation of the best point (monotonic basin hopping; Leary 2000).

use eclose_core::frame::Frame;
use eclose_core::{Cost, Evaluator, Individual, Kind, Population, Reals, Rng, Space, Stop};
use rand::RngExt;

use crate::point::Point;

/// The random points from which a start is chosen: so many for each variable, within limits.
const SAMPLE_PER_VARIABLE: usize = 2;
const MIN_SAMPLE: usize = 4;
const MAX_SAMPLE: usize = 100;

/// The chance that a hop ends with each variable that it changes.
const HOP_ENDS: f64 = 0.6;

/// With whole numbers or choices, the share of hops is raised to this power, since only a hop
/// changes a choice of the best point, or rounds a whole number another way.
const DISCRETE_HOP_EXPONENT: f64 = 0.2;

/// The share of their hops that change continuous variables.
const CONTINUOUS_HOPS: f64 = 0.1;

/// An evaluated start, and the coordinates that a descent from it moves.
pub(super) type Start = (Point, Frame);

pub(super) struct Restarts {
    hop_rate: f64,
    /// All variables but the choices: on logarithmic scales where they are wide, and as they are.
    /// Starts take the two in turn.
    ordered: [Frame; 2],
    /// The same for the continuous variables alone.
    continuous: [Frame; 2],
    /// The indices of the whole numbers and the choices.
    discrete: Vec<usize>,
    candidates: Population<f64>,
    count: usize,
}

impl Restarts {
    pub(super) fn new(space: &Reals, hop_rate: f64) -> Self {
        let frames = |wanted: fn(Kind) -> bool| {
            let frame = Frame::new(space, |index| wanted(space.kinds()[index])).without_margins();
            [frame.clone().logarithmic(), frame]
        };
        let mut discrete = space.free_coordinates();
        discrete.retain(|&index| space.kinds()[index] != Kind::Continuous);
        let exponent = if discrete.is_empty() { 1.0 } else { DISCRETE_HOP_EXPONENT };
        Self {
            hop_rate: libm::pow(hop_rate, exponent),
            ordered: frames(|kind| kind != Kind::Choice),
            continuous: frames(|kind| kind == Kind::Continuous),
            discrete,
            candidates: Population::new(space.width()),
            count: 0,
        }
    }

    /// The most variables that a descent moves.
    pub(super) fn dimension(&self) -> usize {
        self.ordered[0].len()
    }

    /// A start at a point that was evaluated before, unless there is nothing to descend.
    pub(super) fn at(
        &mut self,
        genes: &[f64],
        evaluator: &mut Evaluator<'_, Reals>,
    ) -> Result<Option<Start>, Stop> {
        let scale = self.next_scale();
        self.candidates.push(genes, Cost::FAILED);
        evaluator.recall_all(&mut self.candidates)?;
        Ok(self.best_candidate(&self.ordered[scale], evaluator))
    }

    /// A start a hop away from `best`, or at random, unless there is nothing to descend.
    pub(super) fn elsewhere(
        &mut self,
        best: &Individual<f64>,
        evaluator: &mut Evaluator<'_, Reals>,
        rng: &mut Rng,
    ) -> Result<Option<Start>, Stop> {
        let (space, scale) = (evaluator.space(), self.next_scale());
        let (ordered, continuous) = (&self.ordered[scale], &self.continuous[scale]);
        let sample = (SAMPLE_PER_VARIABLE * space.width()).clamp(MIN_SAMPLE, MAX_SAMPLE);
        let mut frame = ordered;
        let is_hop = !best.cost.is_failed() && rng.random_bool(self.hop_rate);
        if is_hop {
            let hops_continuous = self.discrete.is_empty()
                || (!continuous.is_empty() && rng.random_bool(CONTINUOUS_HOPS));
            let indices = if hops_continuous { &continuous.indices } else { &self.discrete };
            // With nothing to descend after it, a hop is one evaluation, so many make a batch.
            for k in 0..if continuous.is_empty() { (sample / 2).max(MIN_SAMPLE) } else { 1 } {
                self.candidates.push(&best.genes, Cost::FAILED);
                // A descent that could move whole numbers would undo their hop.
                if hop(self.candidates.points.row_mut(k), indices, space, rng) {
                    frame = continuous;
                }
            }
        } else {
            self.candidates.resize(sample);
            for genes in self.candidates.points.all_mut().chunks_exact_mut(space.width()) {
                space.sample(genes, rng);
                // Again in the frame, whose scales may be logarithmic.
                for i in 0..continuous.len() {
                    let x = continuous.lower[i] + rng.random::<f64>() * continuous.range(i);
                    continuous.set(i, x, genes, space);
                }
            }
        }
        evaluator.evaluate_all(&mut self.candidates)?;
        Ok(self.best_candidate(frame, evaluator))
    }

    /// Begins a start, and returns the index of its frames.
    fn next_scale(&mut self) -> usize {
        self.candidates.resize(0);
        self.count += 1;
        (self.count - 1) % 2
    }

    fn best_candidate(&self, frame: &Frame, evaluator: &Evaluator<'_, Reals>) -> Option<Start> {
        let chosen = self.candidates.best();
        let cost = self.candidates.costs[chosen];
        (!cost.is_failed() && !frame.is_empty()).then(|| {
            let mut genes = self.candidates.points.row(chosen).to_vec();
            evaluator.space().snap(&mut genes);
            let constraints = evaluator.constraints(chosen).to_vec();
            (Point { x: frame.read(&genes), genes, cost, constraints }, frame.clone())
        })
    }
}

/// Changes one or a few of the genes at `indices`, and returns whether a whole number was one.
fn hop(genes: &mut [f64], indices: &[usize], space: &Reals, rng: &mut Rng) -> bool {
    space.snap(genes);
    let mut moved_whole_number = false;
    loop {
        let index = indices[rng.random_range(..indices.len())];
        let (gene, lower, upper) = (genes[index], space.lower()[index], space.upper()[index]);
        genes[index] = match space.kinds()[index] {
            Kind::Continuous => rng.random_range(lower..=upper),
            Kind::Integer => {
                moved_whole_number = true;
                let step = if rng.random() { 1.0 } else { -1.0 };
                if (lower..upper).contains(&(gene + step)) { gene + step } else { gene - step }
            }
            Kind::Choice => {
                let other = lower.ceil() + rng.random_range(..(upper - lower) as u64 - 1) as f64;
                if other < gene { other } else { other + 1.0 }
            }
        };
        if rng.random_bool(HOP_ENDS) {
            return moved_whole_number;
        }
    }
}
