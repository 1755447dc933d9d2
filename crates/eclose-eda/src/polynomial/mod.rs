//! A search inside the search: learn a sparse polynomial of the objective by probing, optimise that
//! model at no cost in evaluations, try its optimum, and learn from the error.
//!
//! Choose it when the objective is a sum of parts of a few bits each, as traps, spin glasses and
//! MAX-SAT are. Constraints get polynomials of their own. Where there is no sparse model, it soon
//! says that it has converged; in a cycle it goes on whenever the run has grown long enough
//! for the likely price of the model.
//!
//! The model is a polynomial in the flips of one base point, so each coefficient is one
//! evaluation. `learn` finds the terms, and `solve` the optimum.

mod anneal;
mod eliminate;
mod forecast;
mod learn;
mod probe;
mod scale;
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
use serde::{Deserialize, Serialize};

use crate::ascent::Ascent;
use learn::{Halt, Limits, MAX_TERMS};
use solve::Solver;
use surrogate::{Surrogate, Verdict};
pub use survey::Texture;

/// What a model may cost in a cycle: so many evaluations for each bit, and so many for each of the
/// other stages. Both lines must hold. The first lets the others go ahead, so that a short run is
/// a good one too. The second keeps a dear model from taking over the run.
const PRICES: [(f64, f64); 2] = [(12.0, 4.0), (200.0, 0.5)];

/// What it may cost once the objective has looked too dense.
const PRICE_WHEN_DENSE: (f64, f64) = (0.0, 0.1);

/// What it may cost for each bit when there are no other stages.
const PRICE_ALONE: u64 = 1_000;

/// The large, entangled terms that the first check may miss. One check finds all terms that do not
/// cancel; large ones that do come from conditions on many bits, with exponentially many more.
const STRAGGLERS: usize = 5;

/// The right predictions in a row before the model is optimised, and before a turn ends.
const RIGHT_TO_SOLVE: u64 = 8;
const RIGHT_TO_LEAVE: u64 = 64;

/// The checks of a finished model in each later turn.
const RECHECKS: u64 = 24;

/// The solver's work for each evaluation of the model, and for each of the other stages.
const WORK: u64 = 30_000;
const WORK_ALONGSIDE: u64 = 100;

/// Learns a sparse polynomial of the objective by probing, and tries the polynomial's optimum.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Params {}

impl Params {
    /// The stage, which tells through `texture` what its first look at the objective shows.
    pub fn stage(&self, space: &Bits, texture: Rc<Cell<Texture>>) -> Box<dyn Stage<Bits>> {
        Box::new(ModelStage::new(Modeller { study: None, in_cycle: false, texture }, space))
    }
}

impl Algorithm<Bits> for Params {
    fn build(&self, space: &Bits) -> Result<Box<dyn Stage<Bits>>, Error> {
        Ok(self.stage(space, Rc::default()))
    }
}

struct Modeller {
    /// None until there is a valid point to build it around.
    study: Option<Study>,
    in_cycle: bool,
    texture: Rc<Cell<Texture>>,
}

impl Search<Bits> for Modeller {
    fn step(&mut self, evaluator: &mut Evaluator<'_, Bits>, rng: &mut Rng) -> Result<(), Stop> {
        if let Some(study) = &mut self.study {
            return study.step(self.in_cycle, evaluator, rng);
        }
        if evaluator.best().is_none() {
            Ascent::new(*evaluator.space(), 1).restart(evaluator, rng)?;
        }
        let base = evaluator.best().ok_or(Stop::Converged)?.clone();
        let surrogate = Surrogate::around(&base.genes, evaluator, rng)?.ok_or(Stop::Converged)?;
        self.texture.set(surrogate.texture());
        let solver = Solver::new();
        self.study = Some(Study {
            surrogate,
            solver,
            right: 0,
            checked_best: base.cost,
            is_dense: false,
            waits_for: 0,
        });
        Ok(())
    }

    fn report(&self, findings: &mut Findings<u64>) {
        if let Some(study) = self.study.as_ref().filter(|study| !study.surrogate.has_leads()) {
            findings.groups = study.surrogate.polynomials[0].groups();
        }
    }
}

impl Model<Bits> for Modeller {
    fn begin_turn(&mut self, _genes: &[u64], _cost: Cost, _rng: &mut Rng) {
        self.in_cycle = true;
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
    /// The cost of the run's best point when the model was last checked there.
    checked_best: Cost,
    /// Whether the objective has ever looked too dense.
    is_dense: bool,
    /// The price that must be allowed before learning goes on, if it was cut short.
    waits_for: u64,
}

impl Study {
    fn step(
        &mut self,
        in_cycle: bool,
        evaluator: &mut Evaluator<'_, Bits>,
        rng: &mut Rng,
    ) -> Result<(), Stop> {
        let others = evaluator.evaluations().saturating_sub(self.surrogate.prober.spent);
        let allowed = self.allowance(evaluator.space(), in_cycle.then_some(others));
        if self.surrogate.has_begun() && !self.surrogate.has_leads() {
            return self.test(others, evaluator, rng);
        } else if self.surrogate.price().max(self.waits_for) > allowed {
            return Err(Stop::Converged);
        } else if !self.surrogate.has_begun() {
            return match self.surrogate.begin(evaluator, rng)? {
                // Learning will take a while, so the other stages first make any quick gains.
                Verdict::Wrong | Verdict::Failed if in_cycle => Err(Stop::Converged),
                _ => Ok(()),
            };
        }
        (self.right, self.waits_for) = (0, 0);
        // A bit that is left half done wastes evaluations, so it may run over.
        let price = allowed + allowed / 2;
        let stragglers = if self.is_dense || !in_cycle { usize::MAX } else { STRAGGLERS };
        let result = self.surrogate.follow_lead(Limits { price, stragglers }, evaluator);
        match result {
            Ok(()) => return Ok(()),
            Err(Halt::Run(stop)) => return Err(stop),
            Err(Halt::TooDear) => {}
            Err(Halt::TooDense) => self.is_dense = true,
        }
        self.waits_for = 2 * self.surrogate.prober.spent.max(allowed * u64::from(!self.is_dense));
        Err(Stop::Converged)
    }

    /// What the model may cost, when any other stages have spent `others`.
    fn allowance(&self, space: &Bits, others: Option<u64>) -> u64 {
        let bits = space.dimension() as u64;
        let at = |(each_bit, each_other): (f64, f64), others: u64| {
            (each_bit * bits as f64 + each_other * others as f64) as u64
        };
        match (self.surrogate.texture(), others) {
            (Texture::Curved | Texture::Rough, _) => 0,
            (Texture::Quadratic, _) if bits * bits / 2 > MAX_TERMS as u64 => 0,
            (_, None) => PRICE_ALONE * bits,
            (_, Some(others)) if self.is_dense => at(PRICE_WHEN_DENSE, others),
            (_, Some(others)) => at(PRICES[0], others).min(at(PRICES[1], others)),
        }
    }

    /// Tries the model's optimum, or else checks the model at other points.
    fn test(
        &mut self,
        others: u64,
        evaluator: &mut Evaluator<'_, Bits>,
        rng: &mut Rng,
    ) -> Result<(), Stop> {
        let space = evaluator.space();
        let is_trial =
            self.may_solve(others) && self.solver.round(&self.surrogate.polynomials, space, rng);
        let best = evaluator.best().ok_or(Stop::Converged)?;
        let sets = if is_trial {
            self.solver.best.genes.clone()
        } else if self.right < RIGHT_TO_LEAVE || self.may_solve(others) {
            self.surrogate.random_flips(&best.genes, rng)
        } else if std::mem::replace(&mut self.checked_best, best.cost) != best.cost {
            self.surrogate.flips_to(&best.genes)
        } else {
            return Err(Stop::Converged);
        };
        match self.surrogate.check(&sets, evaluator, rng)? {
            Verdict::Failed if is_trial => self.surrogate.graft(&sets, evaluator)?,
            Verdict::Right | Verdict::Failed => self.right += (sets.len() / space.width()) as u64,
            Verdict::Wrong | Verdict::TooTight => self.solver = Solver::new(),
        }
        Ok(())
    }

    fn may_solve(&self, others: u64) -> bool {
        self.right >= RIGHT_TO_SOLVE
            && !self.solver.is_exact
            && self.solver.work < self.surrogate.prober.spent * WORK + others * WORK_ALONGSIDE
    }
}
