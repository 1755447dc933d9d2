//! Bayesian optimisation: a Gaussian process models the history, and the point with the highest
//! expected improvement is evaluated next. Choose it when evaluations are slow and few. It takes
//! about a millisecond a point, and a descent or CMA-ES finds the last digits sooner.
//!
//! Jones, Schonlau and Welch (1998), "Efficient global optimization of expensive black-box
//! functions". We depart from it in four ways. The values are warped. The model sees only the
//! points nearest to the best. The expected improvement is maximised by random steps from the best
//! points, which suits whole numbers and choices too. And points near a bound must promise more,
//! since people put bounds where they expect no optimum, and the model's variance is highest there.

use eclose_core::{
    Algorithm, Cost, Error, Evaluator, Model, ModelStage, Population, Reals, Rng, Search, Space,
    Stage, Stop, check_population, check_range,
};
use rand::RngExt;
use serde::{Deserialize, Serialize};

use crate::acquisition::Acquisition;
use crate::cube::Cube;
use crate::window::{self, Observation};

/// The most variables that are not fixed. With more, a window has too few points to learn from.
pub const MAX_VARIABLES: usize = 200;

/// The points of the first design: this many, and [`DESIGN_PER_VARIABLE`] more for each variable.
const DESIGN_POINTS: f64 = 6.0;
const DESIGN_PER_VARIABLE: f64 = 0.4;

/// The share of each range that the first design covers. The outer parts of a range mostly give
/// bad values, which teach the model little.
const DESIGN_WIDTH: f64 = 0.55;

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
const BOUND_PENALTY: f64 = 0.8;

/// The uniform points that are tried when every candidate has been evaluated before.
const LAST_TRIES: usize = 1_000;

/// Bayesian optimisation with a Gaussian process: for slow functions and 20 to 200 evaluations.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Params {
    /// The points that are chosen and then evaluated together.
    pub population: usize,
    /// It ends after this many of its points in a row without a better one.
    pub stall: u64,
}

impl Default for Params {
    fn default() -> Self {
        Self { population: 1, stall: 200 }
    }
}

impl Algorithm<Reals> for Params {
    fn build(&self, space: &Reals) -> Result<Box<dyn Stage<Reals>>, Error> {
        check_population("population", self.population, 1, space.width())?;
        check_range("stall", self.stall, 1..=u64::MAX)?;
        let cube = Cube::new(space);
        if cube.dimension() > MAX_VARIABLES {
            return Err(Error::Spec(format!(
                "`gp` takes up to {MAX_VARIABLES} variables, not {}; use `cma-es`",
                cube.dimension()
            )));
        }
        let search = Bayesian {
            params: self.clone(),
            acquisition: Acquisition::new(cube.choices()),
            cube,
            design: Vec::new(),
            proposals: 0,
            favourite: None,
            stalled: 0,
        };
        Ok(Box::new(ModelStage::new(search, space)))
    }
}

struct Bayesian {
    params: Params,
    cube: Cube,
    acquisition: Acquisition,
    /// What is left of the latest design, with the next point last.
    design: Vec<Vec<f64>>,
    proposals: u64,
    /// The evaluated point that the latest model ranks first.
    favourite: Option<Vec<f64>>,
    /// Its points since the last that was the best of the run.
    stalled: u64,
}

struct Candidate {
    genes: Vec<f64>,
    /// The size of the step that led to it.
    step: f64,
    score: f64,
}

impl Search<Reals> for Bayesian {
    fn step(&mut self, evaluator: &mut Evaluator<'_, Reals>, rng: &mut Rng) -> Result<(), Stop> {
        let unevaluated_design = self.design_size().saturating_sub(evaluator.history().len());
        let mut batch = Population::new(evaluator.space().width());
        for _ in 0..self.params.population.max(unevaluated_design) {
            let pending: Vec<&[f64]> = batch.points.all().chunks(batch.points.width()).collect();
            let Some(genes) = self.next_point(evaluator, &pending, rng) else { break };
            batch.push(&genes, Cost::FAILED);
        }
        if let Some(favourite) = self.favourite.take().filter(|_| evaluator.is_noisy()) {
            evaluator.nominate(&favourite, None);
        }

        let before = evaluator.best().map_or(Cost::FAILED, |best| best.cost);
        evaluator.evaluate_all(&mut batch)?;
        let has_gained = batch.costs.iter().any(|&cost| cost < before);
        self.stalled = if has_gained { 0 } else { self.stalled + batch.len() as u64 };
        if batch.is_empty() || self.stalled >= self.params.stall {
            Err(Stop::Converged)
        } else {
            Ok(())
        }
    }

    fn reads_history(&self) -> bool {
        true
    }
}

impl Model<Reals> for Bayesian {
    fn begin_turn(&mut self, _genes: &[f64], _cost: Cost, _rng: &mut Rng) {
        self.stalled = 0;
    }
}

impl Bayesian {
    fn design_size(&self) -> usize {
        (DESIGN_POINTS + DESIGN_PER_VARIABLE * self.cube.dimension() as f64).round() as usize
    }

    /// The point to evaluate besides the `pending` ones, unless it finds none that is new.
    fn next_point(
        &mut self,
        evaluator: &Evaluator<'_, Reals>,
        pending: &[&[f64]],
        rng: &mut Rng,
    ) -> Option<Vec<f64>> {
        let (space, history) = (evaluator.space(), evaluator.history());
        let costs = history.costs();
        let is_designed = costs.len() + pending.len() >= self.design_size();
        let is_flat = costs.iter().all(|cost| *cost == costs[0]);
        let choices = if is_designed && costs.len() >= LEAST_OBSERVATIONS && !is_flat {
            self.ranked_candidates(evaluator, pending, rng)
        } else {
            vec![self.next_of_design(rng)]
        };
        self.proposals += 1;
        let is_new = |genes: &Vec<f64>| {
            !pending.contains(&genes.as_slice())
                && (evaluator.is_noisy() || !history.contains(space, genes))
        };
        choices.into_iter().chain((0..LAST_TRIES).map(|_| self.cube.sample(rng))).find(is_new)
    }

    fn next_of_design(&mut self, rng: &mut Rng) -> Vec<f64> {
        if self.design.is_empty() {
            let is_first = self.proposals == 0;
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
                        score: 0.0,
                    };
                } else {
                    let parent = leaders[favour_first(leaders.len(), rng)];
                    (parent.genes, log_uniform(shortest_step, LONGEST_STEP, rng))
                };
                Candidate {
                    genes: self.cube.neighbour(parent, step, &stretch, rng),
                    step,
                    score: 0.0,
                }
            };
            let count = if round == 0 { FIRST_CANDIDATES } else { ROUND_CANDIDATES };
            let mut drawn: Vec<Candidate> = (0..count).map(draw).collect();
            self.score(&mut drawn, exploration);
            candidates.append(&mut drawn);
            candidates.sort_by(|one, other| other.score.total_cmp(&one.score));
        }
        candidates.into_iter().map(|candidate| candidate.genes).collect()
    }

    fn score(&mut self, candidates: &mut [Candidate], exploration: f64) {
        let points: Vec<_> =
            candidates.iter().map(|c| self.cube.locate_rounded(&c.genes)).collect();
        let scores = self.acquisition.score(&points, exploration);
        for ((candidate, point), score) in candidates.iter_mut().zip(&points).zip(scores) {
            candidate.score = score - BOUND_PENALTY * self.cube.nearness_to_bounds(point);
        }
    }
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
