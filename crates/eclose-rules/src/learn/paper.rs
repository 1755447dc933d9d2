//! The life-cycle paper's miner: a real optimiser searches for one rule at a time.
//!
//! Jaganathan and Thangavel, "A Novel Adaptive Life Cycle Model: Combining Particle Swarm
//! Optimization and Memetic Algorithms". The paper gives only the fitness (its equation 1, with a
//! misprint), so covering and pruning follow Sousa, Neves and Silva, whom it cites.

use eclose_core::{Algorithm, Reals, Run, Spec, check_range, derive_seed};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::encoding::{Encoding, Target};
use super::layout::{Layout, commonest};
use super::record::{Learnt, SearchRecord};
use crate::{Limits, Model, Rule, RuleList, TrainingSet};

/// The iterations of a search that is given neither those nor a budget.
const ITERATIONS: u64 = 300;

/// The life-cycle paper's miner, which covers the rows with one rule after another. It is here to
/// reproduce the paper; `auto` is more accurate.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Params {
    /// The optimiser of real vectors that searches for each rule.
    algorithm: Spec,
    /// The iterations of each search: 300, unless there is a budget.
    iterations: Option<u64>,
    /// The most evaluations of each search.
    budget: Option<u64>,
    /// `sensitivity-specificity`, or `printed` for equation 1 with its misprint.
    fitness: Fitness,
    /// How many times a false positive counts.
    false_positive_weight: f64,
    /// The share of the rows that may be left to the default rule.
    uncovered: f64,
    /// The share of a coordinate's range that means "no test". By default a random rule has two
    /// tests, and the share is at least a half.
    indifference: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Fitness {
    SensitivitySpecificity,
    Printed,
}

impl Default for Params {
    fn default() -> Self {
        Self {
            algorithm: Spec::new("ma-pso"),
            iterations: None,
            budget: None,
            fitness: Fitness::SensitivitySpecificity,
            false_positive_weight: 1.0,
            uncovered: 0.1,
            indifference: None,
        }
    }
}

pub(super) struct Miner {
    params: Params,
    algorithm: Box<dyn Algorithm<Reals>>,
}

impl Miner {
    pub(super) fn new(params: Params) -> Result<Self, eclose_core::Error> {
        check_range("iterations", params.iterations.unwrap_or(1), 1..=1_000_000_000)?;
        check_range("budget", params.budget.unwrap_or(1), 1..=1_000_000_000_000)?;
        check_range("false_positive_weight", params.false_positive_weight, 0.001..=1000.0)?;
        check_range("uncovered", params.uncovered, 0.0..=1.0)?;
        check_range("indifference", params.indifference.unwrap_or(0.0), 0.0..=0.99999)?;
        let algorithm = eclose_lifecycle::algorithm(&params.algorithm)?;
        // An algorithm checks its parameters when it is built.
        algorithm.build(&Reals::cube(2, 0.0, 1.0)?)?;
        Ok(Self { params, algorithm })
    }

    pub(super) fn learn(
        &self,
        data: &TrainingSet,
        limits: Limits,
        seed: u64,
    ) -> Result<Learnt, eclose_core::Error> {
        let layout = Layout::new(data, data.weights());
        let encoding = Encoding::new(data, &layout, self.params.indifference);
        let mut remaining = layout.all.clone();
        let mut weights = layout.class_weights(&remaining);
        let enough = self.params.uncovered * weights.iter().sum::<f64>();
        let mut list = RuleList { rules: Vec::new(), default_class: commonest(&weights) };
        let mut searches = Vec::new();
        while weights.iter().sum::<f64>() > enough
            && weights.iter().filter(|&&weight| weight > 0.0).count() > 1
            && limits.max_rules.is_none_or(|most| list.rules.len() < most)
            && encoding.dimension() > 0
        {
            let class = commonest(&weights);
            let target = Target::new(&layout, &remaining, class);
            let totals = encoding.count(&[], &target);
            let fitness = |tests: &[u32]| self.fitness(encoding.count(tests, &target), totals);
            let seed = derive_seed(seed, (list.rules.len() as u64).to_le_bytes());
            let (mut tests, record) = self.search(&encoding, fitness, limits, seed)?;
            searches.push(record);
            prune(&mut tests, fitness);
            if fitness(&tests) == 0.0 {
                break;
            }
            list.rules.push(Rule {
                conditions: tests.iter().map(|&test| encoding.condition(test)).collect(),
                class,
            });
            remaining.remove(&encoding.cover(&tests, &remaining));
            weights = layout.class_weights(&remaining);
            list.default_class = commonest(&weights);
        }
        Ok(Learnt { model: Model::from_rules(data, list), searches })
    }

    /// The tests of the fittest rule that the algorithm finds.
    fn search(
        &self,
        encoding: &Encoding,
        fitness: impl Fn(&[u32]) -> f64,
        limits: Limits,
        seed: u64,
    ) -> Result<(Vec<u32>, SearchRecord), eclose_core::Error> {
        let Params { iterations, budget, .. } = self.params;
        let most = limits.max_conditions.unwrap_or(usize::MAX);
        let mut room = vec![0; encoding.dimension()];
        let report = Run::new(Reals::cube(encoding.dimension(), 0.0, 1.0)?)
            .seed(seed)
            .budget(budget.unwrap_or(u64::MAX))
            .iterations(iterations.or(budget.is_none().then_some(ITERATIONS)))
            .maximize(self.algorithm.as_ref(), |point| {
                let tests = encoding.decode(point, &mut room);
                fitness(&tests[..tests.len().min(most)])
            })?;
        let tests =
            encoding.decode(&report.best_point, &mut room).iter().copied().take(most).collect();
        Ok((
            tests,
            SearchRecord {
                evaluations: report.evaluations,
                trace: report.trace,
                stages: report.findings.stages,
            },
        ))
    }

    /// Equation 1, from the positives and negatives that a rule covers and that there are.
    #[inline]
    fn fitness(
        &self,
        (true_positives, false_positives): (f64, f64),
        (positives, negatives): (f64, f64),
    ) -> f64 {
        let true_negatives = negatives - false_positives;
        let first_divisor = match self.params.fitness {
            Fitness::SensitivitySpecificity => positives,
            Fitness::Printed => true_positives + true_negatives,
        };
        let divisor =
            first_divisor * (self.params.false_positive_weight * false_positives + true_negatives);
        true_positives * true_negatives / divisor.max(f64::MIN_POSITIVE)
    }
}

/// Drops tests until the loss of any would lower the fitness.
fn prune(tests: &mut Vec<u32>, fitness: impl Fn(&[u32]) -> f64) {
    let without = |tests: &[u32], index: usize| [&tests[..index], &tests[index + 1..]].concat();
    while let Some(shorter) = (0..tests.len())
        .map(|index| without(tests, index))
        .find(|shorter| fitness(shorter) >= fitness(tests))
    {
        *tests = shorter;
    }
}
