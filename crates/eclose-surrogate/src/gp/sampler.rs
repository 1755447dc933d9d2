//! The choice of one more point: from a Latin hypercube at first, and then the best of a few
//! hundred candidates by the acquisition function.

use eclose_core::{Evaluator, Reals, Rng};
use ndarray::ArrayView2;
use rand::RngExt;

use crate::acquisition::{Acquisition, Score};
use crate::cube::Cube;
use crate::window::{self, Observation};

/// The points of the first design: this many, and [`DESIGN_PER_VARIABLE`] more for each variable.
const DESIGN_POINTS: f64 = 5.0;
const DESIGN_PER_VARIABLE: f64 = 0.4;

/// The share of each range that the first design covers. The outer parts of a range mostly give
/// bad values, which teach the model little.
const DESIGN_WIDTH: f64 = 0.5;

/// The evaluated points that a model needs. Until then, free workers get further designs.
const LEAST_OBSERVATIONS: usize = 4;

/// The most pending points that the model takes into account.
const MAX_PENDING: usize = 64;

/// The candidates that are drawn first, and the rounds that each add more near the best of them.
const FIRST_CANDIDATES: usize = 128;
const ROUNDS: usize = 3;
const ROUND_CANDIDATES: usize = 48;

/// The best points, or the best candidates, from which steps are taken.
const PARENTS: f64 = 4.0;

/// The longest step from a parent, as a share of each range.
const LONGEST_STEP: f64 = 0.3;

/// The shortest step of the first candidates, unless the best points lie closer together.
const SHORTEST_STEP: f64 = 0.03;

/// The shortest step from a candidate, as a share of the step that made it.
const SHRINKAGE: f64 = 0.08;

/// One proposal in this many looks at the whole space, with this share of uniform candidates.
const GLOBAL_PERIOD: u64 = 3;
const UNIFORM_SHARE: f64 = 0.6;

/// The factors on the model's deviation in a local and in a global proposal. A model that was
/// fitted to points of its own choice is too sure of itself.
const LOCAL_EXPLORATION: f64 = 1.2;
const GLOBAL_EXPLORATION: f64 = 2.2;

/// The logarithm of the factor by which a point must promise more for each bound that it is on.
const BOUND_PENALTY: f64 = 0.7;

/// Risky candidates come last for this many evaluations after a failure. More wastes fewer points
/// on a region that fails, and is more often misled by failures that come at random.
const WARY_EVALUATIONS: usize = 2;

/// The uniform points that are tried when every candidate has been evaluated before.
const LAST_TRIES: usize = 1_000;

pub(super) struct Sampler {
    cube: Cube,
    acquisition: Acquisition,
    /// What is left of the latest design, with the next point last.
    design: Vec<Vec<f64>>,
    proposals: u64,
    /// The evaluated point that the latest model ranks first.
    pub(super) favourite: Option<Vec<f64>>,
}

struct Candidate {
    genes: Vec<f64>,
    /// The size of the step that led to it.
    step: f64,
    score: Score,
}

impl Sampler {
    pub(super) fn new(cube: Cube) -> Self {
        let acquisition = Acquisition::new(cube.choices());
        Self { cube, acquisition, design: Vec::new(), proposals: 0, favourite: None }
    }

    /// The share of the objective's variance that the latest model could not explain.
    pub(super) fn roughness(&self) -> f64 {
        self.acquisition.objective().noise()
    }

    /// The points that a run is to have before a model is fitted.
    pub(super) fn design_size(&self) -> usize {
        (DESIGN_POINTS + DESIGN_PER_VARIABLE * self.cube.dimension() as f64).round() as usize
    }

    /// The point to evaluate besides those under way and those of `batch`, unless it finds none
    /// that is new.
    pub(super) fn next_point(
        &mut self,
        evaluator: &Evaluator<'_, Reals>,
        batch: ArrayView2<'_, f64>,
        rng: &mut Rng,
    ) -> Option<Vec<f64>> {
        let (space, history) = (evaluator.space(), evaluator.history());
        let costs = history.costs();
        let pending: Vec<&[f64]> = rows(history.pending()).chain(rows(batch)).collect();
        let is_designed = costs.len() + pending.len() >= self.design_size();
        let is_flat = costs.iter().all(|cost| *cost == costs[0]);
        let choices = if is_designed && costs.len() >= LEAST_OBSERVATIONS && !is_flat {
            self.ranked_candidates(evaluator, &pending, rng)
        } else {
            vec![self.next_of_design(!is_designed, rng)]
        };
        self.proposals += 1;
        let is_new = |genes: &Vec<f64>| {
            !pending.contains(&genes.as_slice())
                && (evaluator.is_noisy() || !history.contains(space, genes))
        };
        choices.into_iter().chain((0..LAST_TRIES).map(|_| self.cube.sample(rng))).find(is_new)
    }

    /// The first design keeps to the middle of the box. Later ones, for want of a model, fill it.
    fn next_of_design(&mut self, is_first: bool, rng: &mut Rng) -> Vec<f64> {
        if self.design.is_empty() {
            let width = if is_first { DESIGN_WIDTH } else { 1.0 };
            self.design = self.cube.design(self.design_size(), width, is_first, rng);
            self.design.reverse();
        }
        self.design.pop().expect("a design has points")
    }

    /// Fits the model, and returns candidates with the most promising first.
    fn ranked_candidates(
        &mut self,
        evaluator: &Evaluator<'_, Reals>,
        pending: &[&[f64]],
        rng: &mut Rng,
    ) -> Vec<Vec<f64>> {
        let weights = self.acquisition.objective().weights();
        let window = window::select(evaluator.history(), &self.cube, weights, evaluator.is_noisy());
        let latest_pending = pending.iter().rev().take(MAX_PENDING);
        let pending: Vec<_> = latest_pending.map(|genes| self.cube.locate(genes)).collect();
        let ranking = self.acquisition.fit(&window, &pending, rng);
        let leaders: Vec<_> = ranking.iter().take(PARENTS as usize).map(|&i| &window[i]).collect();
        self.favourite = Some(leaders[0].genes.to_vec());

        let is_global = self.proposals.is_multiple_of(GLOBAL_PERIOD);
        let exploration = if is_global { GLOBAL_EXPLORATION } else { LOCAL_EXPLORATION };
        // Between equal steps in all variables, and steps in proportion to the length scales.
        let lengths = self.acquisition.objective().relative_lengths();
        let stretch: Vec<f64> = lengths.into_iter().map(f64::sqrt).collect();
        let shortest_step = SHORTEST_STEP.min(spread(&leaders));

        let mut latest = evaluator.history().costs().iter().rev().take(WARY_EVALUATIONS);
        let is_wary = latest.any(|cost| cost.is_failed());

        let mut candidates: Vec<Candidate> = Vec::new();
        for round in 0..=ROUNDS {
            let draw = |_| {
                let (parent, step) = if round > 0 {
                    let parent = &candidates[favour_first(PARENTS as usize, rng)];
                    (
                        parent.genes.as_slice(),
                        log_uniform(SHRINKAGE * parent.step, parent.step, rng),
                    )
                } else if is_global && rng.random_bool(UNIFORM_SHARE) {
                    return Candidate {
                        genes: self.cube.sample(rng),
                        step: LONGEST_STEP,
                        score: Score::default(),
                    };
                } else {
                    let parent = leaders[favour_first(leaders.len(), rng)];
                    (parent.genes, log_uniform(shortest_step, LONGEST_STEP, rng))
                };
                Candidate {
                    genes: self.cube.neighbour(parent, step, &stretch, rng),
                    step,
                    score: Score::default(),
                }
            };
            let count = if round == 0 { FIRST_CANDIDATES } else { ROUND_CANDIDATES };
            let mut drawn: Vec<Candidate> = (0..count).map(draw).collect();
            self.score(&mut drawn, exploration, is_wary);
            candidates.append(&mut drawn);
            candidates.sort_by(|one, other| one.score.rank(&other.score));
        }
        candidates.into_iter().map(|candidate| candidate.genes).collect()
    }

    fn score(&mut self, candidates: &mut [Candidate], exploration: f64, is_wary: bool) {
        let points: Vec<_> =
            candidates.iter().map(|c| self.cube.locate_rounded(&c.genes)).collect();
        let scores = self.acquisition.score(&points, exploration);
        for ((candidate, point), score) in candidates.iter_mut().zip(&points).zip(scores) {
            candidate.score = score;
            candidate.score.is_risky &= is_wary;
            candidate.score.logarithm -= BOUND_PENALTY * self.cube.nearness_to_bounds(point);
        }
    }
}

fn rows(points: ArrayView2<'_, f64>) -> impl Iterator<Item = &[f64]> {
    points.into_outer_iter().map(|row| row.to_slice().expect("a point's genes are contiguous"))
}

/// The mean gap in a coordinate between the first of some points and the last, or a tiny one.
fn spread(leaders: &[&Observation<'_>]) -> f64 {
    let (first, last) = (&leaders[0].point, &leaders[leaders.len() - 1].point);
    let gaps = first.iter().zip(last).map(|(a, b)| (a - b).abs());
    (gaps.sum::<f64>() / first.len() as f64).max(window::RESOLUTION)
}

/// A random index under `count`, of which the low ones are likelier.
fn favour_first(count: usize, rng: &mut Rng) -> usize {
    let uniform: f64 = rng.random();
    (uniform * uniform * count as f64) as usize
}

fn log_uniform(least: f64, most: f64, rng: &mut Rng) -> f64 {
    least * libm::exp(rng.random::<f64>() * libm::log(most / least))
}
