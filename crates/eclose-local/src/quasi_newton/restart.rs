//! Where descents start, and what they move.

use eclose_core::frame::Frame;
use eclose_core::{Cost, Evaluator, Individual, Kind, Population, Reals, Rng, Space, Stop};
use rand::RngExt;

use super::site::Site;

/// The fewest and the most candidates for one start.
const MIN_CANDIDATES: usize = 4;
const MAX_CANDIDATES: usize = 100;

/// The chance that a hop ends with each gene that it changes.
const HOP_ENDS: f64 = 0.6;

pub(super) struct Restarts {
    hop_rate: f64,
    /// All variables but the choices: on logarithmic scales where they are wide, and as they are.
    ordered: [Frame; 2],
    /// The same for the continuous variables alone.
    continuous: [Frame; 2],
    /// The indices of the whole numbers and the choices.
    discrete: Vec<usize>,
    candidates: Population<f64>,
    /// The starts so far.
    pub(super) count: usize,
}

impl Restarts {
    pub(super) fn new(space: &Reals, hop_rate: f64) -> Self {
        let frames = |wanted: fn(Kind) -> bool| {
            let frame = Frame::new(space, |index| wanted(space.kinds()[index])).without_margins();
            [frame.clone().logarithmic(), frame]
        };
        let mut discrete = space.free_coordinates();
        discrete.retain(|&index| space.kinds()[index] != Kind::Continuous);
        Self {
            // Only a hop changes a choice of the best point, or rounds a whole number another way.
            hop_rate: if discrete.is_empty() { hop_rate } else { libm::pow(hop_rate, 0.2) },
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

    /// Evaluates the next start and returns it with its frame, unless there is nothing to descend.
    /// It is `given`, or a hop from `best`, or else the best of some random points.
    pub(super) fn next(
        &mut self,
        given: Option<&[f64]>,
        best: &Individual<f64>,
        evaluator: &mut Evaluator<'_, Reals>,
        rng: &mut Rng,
    ) -> Result<Option<(Site, Frame)>, Stop> {
        let (space, scale) = (evaluator.space(), self.count % 2);
        self.count += 1;
        let mut frame = &self.ordered[scale];
        let many = (2 * space.width()).clamp(MIN_CANDIDATES, MAX_CANDIDATES);
        self.candidates.resize(0);
        if let Some(genes) = given {
            self.candidates.push(genes, Cost::FAILED);
        } else if !best.cost.is_failed() && rng.random_bool(self.hop_rate) {
            let continuous = &self.continuous[scale];
            let is_continuous =
                self.discrete.is_empty() || (!continuous.is_empty() && rng.random_bool(0.1));
            let indices = if is_continuous { &continuous.indices } else { &self.discrete };
            // With nothing to descend after it, a hop is one evaluation, so many make a batch.
            for k in 0..if continuous.is_empty() { (many / 2).max(MIN_CANDIDATES) } else { 1 } {
                self.candidates.push(&best.genes, Cost::FAILED);
                // A descent that could move whole numbers would undo their hop.
                if hop(self.candidates.points.row_mut(k), indices, space, rng) {
                    frame = continuous;
                }
            }
        } else {
            self.candidates.resize(many);
            for genes in self.candidates.points.all_mut().chunks_exact_mut(space.width()) {
                space.sample(genes, rng);
                for i in (0..frame.len()).filter(|&i| frame.grids[i] == 0.0) {
                    frame.set(
                        i,
                        frame.lower[i] + rng.random::<f64>() * frame.range(i),
                        genes,
                        space,
                    );
                }
            }
        }
        evaluator.evaluate_all(&mut self.candidates)?;
        let chosen = self.candidates.best();
        let cost = self.candidates.costs[chosen];
        Ok((!cost.is_failed() && !frame.is_empty()).then(|| {
            let mut genes = self.candidates.points.row(chosen).to_vec();
            space.snap(&mut genes);
            let constraints = evaluator.constraints(chosen).to_vec();
            (Site { x: frame.read(&genes), genes, cost, constraints }, frame.clone())
        }))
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
