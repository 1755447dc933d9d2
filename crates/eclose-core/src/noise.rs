//! Noisy objectives: telling that one is noisy, and choosing the answer by re-evaluation.
//!
//! The lowest value of a noisy run is mostly luck. So the run keeps an incumbent, whose value is
//! the mean of repeats that no selection has seen. From time to time challengers race it, with
//! more repeats as the run grows, as in the intensification of Hutter, Hoos and Leyton-Brown
//! (2011), "Sequential model-based optimization for general algorithm configuration". The
//! challengers are the point that a search has nominated and the luckiest since the last race.

use crate::{Cost, Evaluator, Individual, Space, Stop};

/// The share of a run that races may take. More gives a fresher answer, and a slower search.
const RACING_SHARE: f64 = 0.05;

/// A contender gets one repeat for this many evaluations of the run, within [`REPEATS`].
const EVALUATIONS_PER_REPEAT: u64 = 200;
const REPEATS: (u64, u64) = (3, 1_000);

/// The evaluations before the first race, and the least budget that ends with one.
const FIRST_RACE: u64 = 20;

/// The standard errors by which a mean must differ to count as different.
const SIGNIFICANCE: f64 = 3.0;

/// The evaluations from which the test for noise repeats the best point. A second repeat catches
/// noise that left the first unchanged, as a rounded score may.
const NOISE_TESTS: [u64; 2] = [1, 30];

/// The least budget of which the test for noise takes its evaluations.
pub(crate) const BUDGET_FOR_NOISE_TESTS: u64 = 50;

/// The repeats that a contender gets in a run of some length.
fn repeats_after(evaluations: u64) -> u64 {
    (evaluations / EVALUATIONS_PER_REPEAT).clamp(REPEATS.0, REPEATS.1)
}

/// The evaluations that a noisy run keeps back for a last race, so that its answer is fresh.
pub(crate) fn reserve(budget: u64) -> u64 {
    if budget < FIRST_RACE { 0 } else { repeats_after(budget) }
}

/// A point and the costs of its repeats.
struct Contender<G> {
    genes: Vec<G>,
    costs: Vec<Cost>,
    tries: u64,
    /// Whether a search chose it on all its evidence, and not by one value.
    is_nominee: bool,
}

impl<G: Clone> Contender<G> {
    fn new(genes: Vec<G>, is_nominee: bool) -> Self {
        Self { genes, costs: Vec::new(), tries: 0, is_nominee }
    }

    /// Evaluates the point until it has been tried `repeats` times.
    fn repeat<S: Space<Gene = G>>(
        &mut self,
        repeats: u64,
        evaluator: &mut Evaluator<'_, S>,
    ) -> Result<(), Stop> {
        let mut costs = vec![Cost::FAILED; repeats.saturating_sub(self.tries) as usize];
        let points: Vec<G> = costs.iter().flat_map(|_| self.genes.iter().cloned()).collect();
        let before = evaluator.evaluations();
        let result = evaluator.evaluate_batch(&points, &mut costs);
        // Other workers' points may finish in between.
        self.tries += (evaluator.evaluations() - before).min(costs.len() as u64);
        self.costs.extend(costs.into_iter().filter(|cost| cost.has_value()));
        // Repeats that used the last of the budget still decide their race.
        if self.tries >= repeats { Ok(()) } else { result }
    }

    fn mean(&self, part: impl Fn(Cost) -> f64) -> f64 {
        self.costs.iter().map(|&cost| part(cost) / self.costs.len() as f64).sum()
    }

    /// The mean cost, with `handicap` added to its value.
    fn cost(&self, handicap: f64) -> Cost {
        if self.costs.is_empty() {
            return Cost::FAILED;
        }
        Cost::with_violation(self.mean(Cost::value) + handicap, self.mean(Cost::violation))
    }

    /// The standard deviation of one value.
    fn deviation(&self) -> f64 {
        let (mean, count) = (self.mean(Cost::value), self.costs.len().max(2) as f64);
        (self.mean(|cost| (cost.value() - mean).powi(2)) * count / (count - 1.0)).sqrt()
    }

    fn standard_error(&self) -> f64 {
        self.deviation() / (self.costs.len().max(1) as f64).sqrt()
    }

    /// The difference of two means that noise could explain.
    fn doubt(&self, other: &Self) -> f64 {
        let doubt = SIGNIFICANCE * libm::hypot(self.standard_error(), other.standard_error());
        if doubt.is_finite() { doubt } else { 0.0 }
    }
}

/// The answer of a noisy run so far, and who is to challenge it.
pub(crate) struct Races<G> {
    incumbent: Option<Contender<G>>,
    /// The latest nominee that has not raced, with its search's estimate or a failed cost.
    nominee: Option<Individual<G>>,
    /// The point with the best single value since the last race.
    luckiest: Individual<G>,
    spent: u64,
    /// The run's evaluations after the last race.
    last_race: u64,
}

impl<G: Clone + PartialEq> Races<G> {
    pub(crate) fn new() -> Self {
        let luckiest = Individual::none();
        Self { incumbent: None, nominee: None, luckiest, spent: 0, last_race: 0 }
    }

    /// Makes a step of a search, and then a race if one is due.
    pub(crate) fn step<S: Space<Gene = G>>(
        &mut self,
        evaluator: &mut Evaluator<'_, S>,
        step: impl FnOnce(&mut Evaluator<'_, S>) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        if let Some(best) = evaluator.best().filter(|_| self.last_race == 0) {
            self.luckiest.improve(&best.genes, best.cost);
        }
        let result = evaluator.keeping_best(&mut self.luckiest, step);
        self.nominee = evaluator.nominee.take().or(self.nominee.take());
        if result == Err(Stop::Budget) {
            return self.spend_reserve(evaluator);
        }
        result?;
        let evaluations = evaluator.evaluations();
        if evaluations >= FIRST_RACE && self.spent as f64 <= RACING_SHARE * evaluations as f64 {
            match self.race(evaluator) {
                Err(Stop::Budget) => return self.spend_reserve(evaluator),
                result => result?,
            }
            evaluator.noise = self.incumbent.as_ref().map(Contender::deviation);
        }
        Ok(())
    }

    /// Ends the run with a last race. What that leaves makes the answer's value more exact.
    fn spend_reserve<S: Space<Gene = G>>(
        &mut self,
        evaluator: &mut Evaluator<'_, S>,
    ) -> Result<(), Stop> {
        evaluator.ledger.set_reserve(0);
        evaluator.dispatcher.iter_mut().for_each(|dispatcher| dispatcher.has_spares = false);
        self.race(evaluator)?;
        let left = evaluator.ledger.remaining() as u64;
        if let Some(incumbent) = &mut self.incumbent {
            incumbent.repeat(incumbent.tries + left, evaluator)?;
        }
        evaluator.check()
    }

    /// The incumbent's mean cost, made worse by as much as luck may have made it better.
    pub(crate) fn assured_cost(&self) -> Cost {
        self.incumbent.as_ref().map_or(Cost::FAILED, |best| best.cost(best.standard_error()))
    }

    /// Lets the challengers race the incumbent.
    fn race<S: Space<Gene = G>>(&mut self, evaluator: &mut Evaluator<'_, S>) -> Result<(), Stop> {
        let before = evaluator.evaluations();
        let repeats = repeats_after(before);
        if let Some(nominee) = &self.nominee {
            self.challenge(Contender::new(nominee.genes.clone(), true), repeats, evaluator)?;
            self.nominee = None;
        }
        if self.luckiest.cost.has_value() && self.luckiest.cost < self.assured_cost() {
            self.challenge(Contender::new(self.luckiest.genes.clone(), false), repeats, evaluator)?;
        }
        self.luckiest.cost = Cost::FAILED;
        self.last_race = evaluator.evaluations();
        self.spent += self.last_race - before;
        Ok(())
    }

    fn challenge<S: Space<Gene = G>>(
        &mut self,
        mut challenger: Contender<G>,
        repeats: u64,
        evaluator: &mut Evaluator<'_, S>,
    ) -> Result<(), Stop> {
        let Some(incumbent) = &mut self.incumbent else {
            challenger.repeat(repeats, evaluator)?;
            self.incumbent = Some(challenger).filter(|first| !first.costs.is_empty());
            return Ok(());
        };
        if incumbent.genes == challenger.genes {
            incumbent.is_nominee |= challenger.is_nominee;
            return incumbent.repeat(repeats, evaluator);
        }
        // A quarter of the repeats shows most losers.
        for repeats in [(repeats / 4).max(REPEATS.0), repeats] {
            challenger.repeat(repeats, evaluator)?;
            if challenger.cost(-challenger.doubt(incumbent)) > incumbent.cost(0.0) {
                return Ok(());
            }
        }
        // A nominee rests on far more evidence than a race gathers, so doubt goes in its favour.
        if !challenger.is_nominee {
            incumbent.repeat(repeats, evaluator)?;
            let handicap = if incumbent.is_nominee { challenger.doubt(incumbent) } else { 0.0 };
            if challenger.cost(handicap) >= incumbent.cost(0.0) {
                return Ok(());
            }
        }
        *incumbent = challenger;
        Ok(())
    }

    /// The run's answer when it ends after `evaluations`: the incumbent, unless a challenger that
    /// had no time to race is plainly better. It is `None` if nothing was nominated or raced.
    pub(crate) fn answer(&self, evaluations: u64) -> Option<Individual<G>> {
        let estimated = self.nominee.clone().filter(|nominee| nominee.cost.has_value());
        let Some(incumbent) = &self.incumbent else { return estimated };
        let worst_case = incumbent.cost(SIGNIFICANCE * incumbent.standard_error());
        if let Some(nominee) = estimated.filter(|nominee| nominee.cost <= worst_case) {
            return Some(nominee);
        }
        // The lowest of n values lies about √(2 ln n) deviations under their mean.
        let values = (evaluations - self.last_race).max(1) as f64;
        let luck = ((2.0 * libm::log(values)).sqrt() + SIGNIFICANCE) * incumbent.deviation();
        if self.luckiest.cost.has_value() && self.luckiest.cost < incumbent.cost(-luck) {
            return Some(self.luckiest.clone());
        }
        Some(Individual { genes: incumbent.genes.clone(), cost: incumbent.cost(0.0) })
    }
}

/// The test of an objective that was not declared noisy: it repeats the best point.
#[derive(Default)]
pub(crate) struct NoiseTest {
    done: usize,
}

impl NoiseTest {
    /// Repeats the best point if that is due, and returns whether its value changed.
    pub(crate) fn finds_noise<S: Space>(
        &mut self,
        evaluator: &mut Evaluator<'_, S>,
    ) -> Result<bool, Stop> {
        let is_due = NOISE_TESTS.get(self.done).is_some_and(|&at| evaluator.evaluations() >= at);
        if !is_due || !evaluator.ledger.best.cost.has_value() {
            return Ok(false);
        }
        self.done += 1;
        let best = evaluator.ledger.best.clone();
        let trace = &evaluator.ledger.trace;
        let progress = (trace[0].value - trace[trace.len() - 1].value).abs();
        let again = evaluator.evaluate_again(&best.genes)?;
        Ok(again.has_value()
            && (differ(best.cost.value(), again.value(), progress)
                || differ(best.cost.violation(), again.violation(), 0.0)))
    }
}

/// Whether two values of one point differ by more than rounding, in a run whose best value has
/// moved by `progress`.
fn differ(one: f64, other: f64, progress: f64) -> bool {
    /// Sums in single precision that are taken in another order differ by about this much.
    const SINGLE_PRECISION: f64 = 1e-6;
    /// A larger share of the progress is noise, however large an offset the values have.
    const VISIBLE: f64 = 1e-3;

    let mut rounding = SINGLE_PRECISION * one.abs().max(other.abs());
    if progress > 0.0 && progress.is_finite() {
        rounding = rounding.clamp(f64::EPSILON * progress, VISIBLE * progress);
    }
    (one - other).abs() > rounding
}
