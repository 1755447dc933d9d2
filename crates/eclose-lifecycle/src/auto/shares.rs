//! Sharing the evaluations of a cycle on bits among its stages.
//!
//! A stage that works on the run's best point keeps its share by improving it. A stage that works
//! apart may need long before it sets any record, so it earns its share by coming close.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use eclose_core::{
    Bits, Cost, Evaluator, Findings, Individual, Population, Rng, Search, Space, Stage, Stop,
};
use eclose_eda::polynomial::Texture;

/// A round of turns takes this many evaluations for each bit, or this share of those so far.
const ROUND: (f64, f64) = (2.0, 0.125);

/// After a record, a turn goes on for at least this many evaluations for each bit.
const ENCORE: f64 = 0.5;

/// What a stage's weight is multiplied by if it has set no record in its trial.
const FRUITLESS: f64 = 0.1;

/// The same for a stage that works apart, when it is far behind and when it is level.
const FAR: f64 = 0.3;
const LEVEL: f64 = 10.0;

/// The evaluations for each bit before a stage that works apart is judged by its points.
const GRACE: f64 = 8.0;

/// The terms on which a stage takes part. All evaluations are counted for each bit.
pub(super) struct Claim {
    /// Its weight before any results, given the objective's texture and whether it is noisy.
    pub(super) weight: fn(Texture, bool) -> f64,
    /// Whether it ignores the points of other stages.
    pub(super) works_apart: bool,
    /// The evaluations that it is owed at the start.
    pub(super) head_start: f64,
    /// The evaluations within which it should set a record.
    pub(super) trial: f64,
}

struct Account {
    claim: Claim,
    own_best: Individual<u64>,
    has_set_record: bool,
    spent: f64,
    owed: f64,
}

#[derive(Default)]
struct Books {
    accounts: Vec<Account>,
    texture: Rc<Cell<Texture>>,
    /// The record from which progress is measured: the first with the present violation.
    baseline: Option<Cost>,
}

impl Books {
    /// Opens a stage's turn by crediting it with its share of a round.
    fn credit(&mut self, index: usize, evaluator: &Evaluator<'_, Bits>) {
        let record = record(evaluator);
        let baseline = self.baseline.filter(|cost| cost.violation() == record.violation());
        let baseline = baseline.unwrap_or(record);
        // The first stage's turn only leads up to the baseline.
        self.baseline = (index > 0).then_some(baseline).or(self.baseline);
        let weight = |account: &Account| {
            let Account { claim, own_best, has_set_record, spent, .. } = account;
            let trust = if *has_set_record || *spent < claim.trial { 1.0 } else { FRUITLESS };
            let standing = match claim.works_apart {
                true if *spent >= GRACE => {
                    FAR.max(LEVEL * closeness(own_best.cost, baseline, record).powi(3))
                }
                _ => 1.0,
            };
            (claim.weight)(self.texture.get(), evaluator.is_noisy()) * trust * standing
        };
        let share = weight(&self.accounts[index]) / self.accounts.iter().map(weight).sum::<f64>();
        let spent: f64 = self.accounts.iter().map(|account| account.spent).sum();
        self.accounts[index].owed += share * ROUND.0.max(ROUND.1 * spent);
    }
}

fn record(evaluator: &Evaluator<'_, Bits>) -> Cost {
    evaluator.best().map_or(Cost::FAILED, |best| best.cost)
}

/// How far a cost has come on the way from the baseline to the record, from 0 to 1.
fn closeness(cost: Cost, baseline: Cost, record: Cost) -> f64 {
    if cost <= record || baseline <= record {
        1.0
    } else if cost >= baseline {
        0.0
    } else {
        // Halves, because the difference of two finite values may not be finite.
        let gain = |cost: Cost| baseline.value() / 2.0 - cost.value() / 2.0;
        gain(cost) / gain(record)
    }
}

/// The accounts of the stages that share one cycle.
#[derive(Clone)]
pub(super) struct Shares(Rc<RefCell<Books>>);

impl Shares {
    pub(super) fn new(texture: Rc<Cell<Texture>>) -> Self {
        Self(Rc::new(RefCell::new(Books { texture, ..Books::default() })))
    }

    /// Makes a stage end each turn when it has had its share.
    pub(super) fn ration(&self, stage: Box<dyn Stage<Bits>>, claim: Claim) -> Box<dyn Stage<Bits>> {
        let accounts = &mut self.0.borrow_mut().accounts;
        let (index, owed, own_best) = (accounts.len(), claim.head_start, Individual::none());
        accounts.push(Account { claim, own_best, has_set_record: false, spent: 0.0, owed });
        Box::new(Rationed { stage, shares: self.clone(), index, in_turn: false })
    }
}

struct Rationed {
    stage: Box<dyn Stage<Bits>>,
    shares: Shares,
    index: usize,
    in_turn: bool,
}

impl Search<Bits> for Rationed {
    fn step(&mut self, evaluator: &mut Evaluator<'_, Bits>, rng: &mut Rng) -> Result<(), Stop> {
        let mut books = self.shares.0.borrow_mut();
        if !std::mem::replace(&mut self.in_turn, true) {
            books.credit(self.index, evaluator);
        }
        let account = &mut books.accounts[self.index];
        if account.owed > 0.0 {
            let (evaluations, before) = (evaluator.evaluations(), record(evaluator));
            let result = evaluator
                .keeping_best(&mut account.own_best, |evaluator| self.stage.step(evaluator, rng));
            // A step that memory answered still takes time.
            let spent = (evaluator.evaluations() - evaluations).max(1) as f64
                / evaluator.space().dimension() as f64;
            (account.spent, account.owed) = (account.spent + spent, account.owed - spent);
            if record(evaluator) < before {
                (account.has_set_record, account.owed) = (true, account.owed.max(ENCORE));
            }
            match result {
                Err(Stop::Converged) => account.owed = 0.0,
                result => return result,
            }
        }
        self.in_turn = false;
        Err(Stop::Converged)
    }

    fn report(&self, findings: &mut Findings<u64>) {
        self.stage.report(findings);
    }
}

impl Stage<Bits> for Rationed {
    fn members(&self) -> &Population<u64> {
        self.stage.members()
    }

    fn admit(&mut self, genes: &[u64], cost: Cost, rng: &mut Rng) {
        self.stage.admit(genes, cost, rng);
    }

    fn release(&mut self, index: usize) {
        self.stage.release(index);
    }
}
