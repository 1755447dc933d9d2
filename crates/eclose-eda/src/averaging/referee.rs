//! Keeps the point of a noisy objective that is best on average, by repeating evaluations.

use eclose_core::{Bits, Cost, Evaluator, Individual, Stop};

/// A trial has one repeat for this many evaluations of the run, within these bounds.
const EVALUATIONS_PER_REPEAT: u64 = 200;
const REPEATS: (u64, u64) = (4, 1_000);

/// The standard errors by which a mean must differ to count as different.
const SIGNIFICANCE: f64 = 2.0;

pub(super) struct Referee {
    holder: Option<Record>,
}

/// A point and its valid costs.
struct Record {
    genes: Vec<u64>,
    costs: Vec<Cost>,
}

impl Record {
    /// Evaluates the point until it has been tried `repeats` times.
    fn repeat(&mut self, repeats: u64, evaluator: &mut Evaluator<'_, Bits>) -> Result<(), Stop> {
        let mut costs = vec![Cost::FAILED; (repeats as usize).saturating_sub(self.costs.len())];
        evaluator.evaluate_batch(&self.genes.repeat(costs.len()), &mut costs)?;
        self.costs.extend(costs.into_iter().filter(|cost| !cost.is_failed()));
        Ok(())
    }

    fn mean(&self, part: impl Fn(Cost) -> f64) -> f64 {
        self.costs.iter().map(|&cost| part(cost) / self.costs.len() as f64).sum()
    }

    /// The mean cost, with `handicap` added to its value.
    fn cost(&self, handicap: f64) -> Cost {
        Cost::with_violation(self.mean(Cost::value) + handicap, self.mean(Cost::violation))
    }

    fn squared_error(&self) -> f64 {
        let mean = self.mean(Cost::value);
        self.mean(|cost| (cost.value() - mean).powi(2)) / (self.costs.len().max(2) - 1) as f64
    }
}

impl Referee {
    pub(super) fn new() -> Self {
        Self { holder: None }
    }

    /// Evaluates a point several times. The stage's own point rests on all its evidence, so it wins
    /// unless it is clearly worse; any other must be clearly better.
    pub(super) fn judge(
        &mut self,
        genes: Vec<u64>,
        is_own: bool,
        evaluator: &mut Evaluator<'_, Bits>,
    ) -> Result<(), Stop> {
        let repeats =
            (evaluator.evaluations() / EVALUATIONS_PER_REPEAT).clamp(REPEATS.0, REPEATS.1);
        if let Some(holder) = &mut self.holder {
            // Its first values may have been lucky ones.
            holder.repeat(repeats, evaluator)?;
            if holder.genes == genes {
                return Ok(());
            }
        }
        let mut challenger = Record { genes, costs: Vec::new() };
        challenger.repeat(repeats, evaluator)?;
        let loses_to = |holder: &Record| {
            let doubt = SIGNIFICANCE * (holder.squared_error() + challenger.squared_error()).sqrt();
            challenger.cost(if is_own { -doubt } else { doubt }) > holder.cost(0.0)
        };
        if !challenger.costs.is_empty() && !self.holder.as_ref().is_some_and(loses_to) {
            self.holder = Some(challenger);
        }
        Ok(())
    }

    pub(super) fn estimate(&self) -> Option<Individual<u64>> {
        let holder = self.holder.as_ref()?;
        Some(Individual { genes: holder.genes.clone(), cost: holder.cost(0.0) })
    }
}
