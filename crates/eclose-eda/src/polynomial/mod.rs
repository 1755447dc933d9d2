//! A search inside the search: learn a sparse polynomial of the objective by probing, optimise that
//! model at no cost in evaluations, try its optimum, and learn from the error.
//!
//! Choose it when the objective is a sum of parts of a few bits each, as traps, spin glasses and
//! MAX-SAT are. Constraints get polynomials of their own. Where there is no sparse model, it soon
//! says that it has converged; in a cycle it tries again later, with at most a sixth of the run.
//!
//! The model is a polynomial in the flips of one base point, so each coefficient is one
//! evaluation. `learn` finds the terms, and `solve` the optimum.

mod anneal;
mod eliminate;
mod learn;
mod probe;
mod solve;
mod surrogate;
mod survey;
mod terms;
mod walk;

use std::cell::Cell;
use std::rc::Rc;

use eclose_core::{
    Algorithm, Bits, Cost, Error, Evaluator, Findings, Model, ModelStage, Rng, Search, Space,
    Stage, Stop,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::ascent::Ascent;
use crate::flips::as_groups;
use learn::{Halt, Limits, MAX_TERMS};
use solve::Solver;
use surrogate::{Surrogate, Verdict};
use survey::Texture;

/// The evaluations for each bit that the first attempt may take.
const FIRST_ALLOWANCE: u64 = 400;

/// The terms with one bit at which the first attempt gives up: a full table of 8 bits has 127.
const TERMS_OF_A_BIT: usize = 130;

/// The large, entangled terms that the first check may miss. One check finds all terms that do not
/// cancel; large ones that do come from conditions on many bits, with exponentially many more.
const STRAGGLERS: usize = 5;

/// After giving up, it may have one evaluation for this many of the other stages.
const SHARE: u64 = 5;

/// The right predictions in a row before the model is optimised, and before a turn ends.
const RIGHT_TO_SOLVE: u64 = 8;
const RIGHT_TO_LEAVE: u64 = 256;

/// The checks of a finished model in each later turn.
const RECHECKS: u64 = 16;

/// The solver's work for each evaluation of the model, and for each of the other stages.
const WORK: u64 = 30_000;
const WORK_ALONGSIDE: u64 = 100;

/// Learns a sparse polynomial of the objective by probing, and tries the polynomial's optimum.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Params {}

/// Whether the objective was found to be noisy, or as rough as if it were. The polynomial stage
/// sets it, for another stage that holds a clone.
pub type Roughness = Rc<Cell<bool>>;

impl Params {
    /// The stage, which tells through `roughness` what it finds.
    pub fn stage(&self, space: &Bits, roughness: Roughness) -> Box<dyn Stage<Bits>> {
        Box::new(ModelStage::new(Modeller { study: None, arrival: None, roughness }, space))
    }
}

impl Algorithm<Bits> for Params {
    fn build(&self, space: &Bits) -> Result<Box<dyn Stage<Bits>>, Error> {
        Ok(self.stage(space, Roughness::default()))
    }
}

struct Modeller {
    /// None until there is a valid point to build it around.
    study: Option<Study>,
    /// The point with which the turn began, until the model has been checked there.
    arrival: Option<Vec<u64>>,
    roughness: Roughness,
}

impl Search<Bits> for Modeller {
    fn step(&mut self, evaluator: &mut Evaluator<'_, Bits>, rng: &mut Rng) -> Result<(), Stop> {
        let arrival = self.arrival.take();
        if let Some(study) = &mut self.study {
            return study.step(arrival, evaluator, rng);
        }
        if evaluator.best().is_none() {
            Ascent::new(*evaluator.space(), 1).restart(evaluator, rng)?;
        }
        let base = evaluator.best().ok_or(Stop::Converged)?.genes.clone();
        let surrogate = Surrogate::around(&base, evaluator, rng)?.ok_or(Stop::Converged)?;
        self.roughness.set(surrogate.texture() == Texture::Rough);
        let solver = Solver::new();
        self.study =
            Some(Study { surrogate, solver, right: 0, has_failed: false, is_paused: true });
        Ok(())
    }

    fn report(&self, findings: &mut Findings<u64>) {
        if let Some(study) = self.study.as_ref().filter(|study| !study.is_paused) {
            findings.groups = as_groups(study.surrogate.polynomials[0].maximal_terms());
        }
    }
}

impl Model<Bits> for Modeller {
    fn begin_turn(&mut self, genes: &[u64], _cost: Cost, _rng: &mut Rng) {
        self.arrival = Some(genes.to_vec());
        if let Some(study) = &mut self.study {
            study.right = study.right.min(RIGHT_TO_LEAVE - RECHECKS);
        }
    }
}

/// The model, and how far the work on it has come.
struct Study {
    surrogate: Surrogate,
    solver: Solver,
    /// The checks since the model was last wrong.
    right: u64,
    /// Whether learning has ever run into its limits.
    has_failed: bool,
    /// Whether learning has yet to begin, or to begin again.
    is_paused: bool,
}

impl Study {
    fn step(
        &mut self,
        arrival: Option<Vec<u64>>,
        evaluator: &mut Evaluator<'_, Bits>,
        rng: &mut Rng,
    ) -> Result<(), Stop> {
        let others = evaluator.evaluations().saturating_sub(self.surrogate.prober.spent);
        let limits = self.limits(evaluator.space(), others).ok_or(Stop::Converged)?;
        let is_trial = arrival.is_none() && self.solve(evaluator.space(), others, rng);
        let sets = if is_trial {
            self.solver.best.genes.clone()
        } else if std::mem::take(&mut self.is_paused) {
            self.surrogate.fit_low_orders(evaluator)?;
            self.surrogate.all_flips()
        } else if let Some(point) = arrival {
            self.surrogate.flips_to(&point)
        } else if self.right < RIGHT_TO_LEAVE || self.may_solve(others) {
            let best = evaluator.best().ok_or(Stop::Converged)?;
            self.surrogate.random_flips(&best.genes, rng)
        } else {
            return Err(Stop::Converged);
        };
        match self.surrogate.check(&sets, limits, evaluator, rng) {
            Ok(Verdict::Failed) if is_trial => return self.surrogate.graft(&sets, evaluator),
            Ok(Verdict::Right | Verdict::Failed) => {
                self.right += (sets.len() / evaluator.space().width()) as u64;
            }
            Ok(Verdict::Wrong) => (self.right, self.solver) = (0, Solver::new()),
            Err(Halt::Run(stop)) => return Err(stop),
            Err(Halt::Limit) => {
                (self.right, self.solver) = (0, Solver::new());
                (self.has_failed, self.is_paused) = (true, true);
                return Err(Stop::Converged);
            }
        }
        Ok(())
    }

    /// What learning may spend, if it may go on, when other stages have spent `others`.
    fn limits(&self, space: &Bits, others: u64) -> Option<Limits> {
        let (bits, own) = (space.dimension() as u64, self.surrogate.prober.spent);
        let pairs = match self.surrogate.texture() {
            Texture::Sparse => 0,
            Texture::Quadratic => bits * bits / 2,
            Texture::Curved | Texture::Rough => return None,
        };
        if self.has_failed {
            // An attempt that starts with less than all earlier ones had would get no further.
            let limits =
                Limits { spent: others / SHARE, terms_of_a_bit: usize::MAX, stragglers: None };
            return (!self.is_paused || limits.spent >= 2 * own).then_some(limits);
        }
        // Measuring all pairs is worth its price if it is small, or once as much has been spent.
        let affordable = pairs <= (others + 20 * bits).min(MAX_TERMS as u64);
        let spent = FIRST_ALLOWANCE * bits + pairs + others / SHARE;
        let stragglers = (!self.is_paused).then_some(STRAGGLERS);
        affordable.then_some(Limits { spent, terms_of_a_bit: TERMS_OF_A_BIT, stragglers })
    }

    fn may_solve(&self, others: u64) -> bool {
        self.right >= RIGHT_TO_SOLVE
            && !self.solver.is_exact
            && self.solver.work < self.surrogate.prober.spent * WORK + others * WORK_ALONGSIDE
    }

    /// Gives the solver a round if one is due, and says whether it found a better point.
    fn solve(&mut self, space: &Bits, others: u64, rng: &mut Rng) -> bool {
        self.may_solve(others) && self.solver.round(&self.surrogate.polynomials, space, rng)
    }
}
