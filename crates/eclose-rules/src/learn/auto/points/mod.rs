//! Scorecards: a sparse generalised linear model whose basis functions are rules and ramps.
//!
//! The search is that of MARS (Friedman 1991): multiply a present basis function by one more factor,
//! and refit all the weights. It departs from MARS in that a factor is a condition or a ramp that
//! levels off at both ends, additions and deletions are mixed, and the cost is a description length.
//! With more than two classes each has an equation, and they are improved in turn under softmax.
//!
//! `equation` has a round of the search, which takes candidates from `scan`, chooses among them by
//! `stepwise` selection, and refits by `regression`. `round_off` turns the weights into whole points.

mod basis;
mod equation;
mod kernels;
mod problem;
mod regression;
mod round_off;
mod scan;
mod stepwise;

use eclose_core::{Error, Rng};
use rand::RngExt;

use self::basis::{Basis, Equation, Factor};
use self::problem::Problem;
use self::scan::Panel;
use super::cycle::{self, Improve, Length, Turn};
use super::params::Params;
use super::table::{BinnedTable, Term};
use crate::learn::bins::{Check, Scale};
use crate::{Limits, Rule, Scorecard, TrainingSet};

/// Each class has a column of points, and more than this many are not to be read.
const MOST_CLASSES: usize = 50;
/// The most rounds of a descent. Later ones change little but a threshold here and there.
const MOST_ROUNDS: usize = 12;
/// The most additions, deletions and swaps in a round. With more, it leans harder on one shortlist.
const MOVES_A_ROUND: usize = 24;
/// The times that the search tries to leave a local optimum, and the random parents that it scans
/// each time.
const EXPLORATIONS: f64 = 1.0;
const RANDOM_PARENTS: usize = 8;
/// If the whole model may be chance, the search is made again with prices this many times as high.
const DOUBTFUL_PRICE_FACTOR: f64 = 2.5;

/// An equation for each score.
#[derive(Clone, Debug, Default, PartialEq)]
struct Candidate {
    equations: Vec<Equation>,
    /// Whether a round with the usual parents has found nothing to change.
    is_local_optimum: bool,
}

pub(super) fn learn(
    data: &TrainingSet,
    params: &Params,
    limits: Limits,
    seed: u64,
) -> Result<(Vec<Rule>, Scorecard), Error> {
    if data.class_count() > MOST_CLASSES {
        let cause = format!(
            "must be `list` for more than {MOST_CLASSES} classes, and there are {}",
            data.class_count()
        );
        return Err(Error::parameter("form", cause));
    }
    let table = BinnedTable::new(data, data.row_weights());
    let sample = table.sample();
    let searched = sample.as_ref().unwrap_or(&table);
    let coarse = problem::coarse_bins(searched);
    let panels = scan::panels(searched, &coarse);

    let problem = Problem::new(searched, &coarse, limits, params.simplicity);
    let mut equations = search(&problem, &panels, params.effort, seed)?;
    if problem.may_be_chance(&equations) {
        let stricter =
            Problem::new(searched, &coarse, limits, DOUBTFUL_PRICE_FACTOR * params.simplicity);
        equations = search(&stricter, &panels, params.effort, seed)?;
        if problem.may_be_chance(&equations) {
            equations = problem.intercepts_only();
        }
    }
    Ok(round_off::scorecard(&Problem::new(&table, &coarse, limits, params.simplicity), equations))
}

fn search(
    problem: &Problem<'_>,
    panels: &[Panel],
    effort: f64,
    seed: u64,
) -> Result<Vec<Equation>, Error> {
    let stages: [(&str, Improve<'_, Candidate>); 2] = [
        ("descend", &|turn| Some(descend(problem, panels, turn.model()))),
        ("explore", &|turn| Some(explore(problem, panels, turn))),
    ];
    let budget = 1 + 2 * (effort * EXPLORATIONS).ceil() as u64;
    let length = Length { population: 1, budget, stall: budget };
    let cost = |candidate: &Candidate| problem.cost(&candidate.equations);
    Ok(cycle::search(&stages, cost, &length, seed)?.equations)
}

/// Makes rounds until none lowers the cost.
fn descend(problem: &Problem<'_>, panels: &[Panel], start: &Candidate) -> Candidate {
    let mut candidate = start.clone();
    if candidate.equations.is_empty() {
        candidate.equations = problem.intercepts_only();
    }
    // Several classes take short turns, so that the first does not use up the limit on lines.
    let scores = candidate.equations.len();
    let (turns, rounds_a_turn) = if scores == 1 { (1, MOST_ROUNDS) } else { (MOST_ROUNDS, 1) };
    let moves = (MOVES_A_ROUND).min(if scores == 1 {
        usize::MAX
    } else {
        problem.max_rules.div_ceil(2 * scores)
    });
    for _ in 0..turns {
        if candidate.is_local_optimum {
            break;
        }
        candidate.is_local_optimum = true;
        problem.for_each_equation(&mut candidate.equations, |fitted| {
            candidate.is_local_optimum &=
                (0..rounds_a_turn).any(|_| !fitted.improve(panels, &[], moves));
        });
    }
    candidate
}

/// One round with random parents. Two columns may matter together though neither does alone, and
/// then no descent would take the first step.
fn explore(problem: &Problem<'_>, panels: &[Panel], mut turn: Turn<'_, Candidate>) -> Candidate {
    let mut candidate = Candidate { is_local_optimum: true, ..turn.best.clone() };
    problem.for_each_equation(&mut candidate.equations, |fitted| {
        let parents = random_parents(problem, &mut turn.rng);
        candidate.is_local_optimum &= !fitted.improve(panels, &parents, MOVES_A_ROUND);
    });
    candidate
}

/// A category, or the upper half, of each of a few features.
fn random_parents(problem: &Problem<'_>, rng: &mut Rng) -> Vec<Basis> {
    let features = &problem.table.features;
    let chosen = rand::seq::index::sample(rng, features.len(), features.len().min(RANDOM_PARENTS));
    let parent = |feature: usize| {
        let splits = features[feature].splits();
        let check = match features[feature].scale {
            Scale::Cuts(_) => Check::Above((splits / 2) as u8),
            Scale::Codes(_) => Check::Is(rng.random_range(0..splits) as u8),
        };
        Basis::default().times(Factor::Term(Term { feature, check }))
    };
    chosen.into_iter().filter(|&feature| features[feature].splits() > 0).map(parent).collect()
}
