//! The default learner: it anneals a whole rule list under a cost that prices every condition.

mod anneal;
mod cost;
mod draft;
mod exact;
mod list;
mod sweep;

use eclose_core::{check_range, derive_seed, seeded};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::anneal::Annealer;
use self::cost::{Costs, Term};
use self::list::Clause;
use self::sweep::Splits;
use super::bins::{Binned, MAX_SPLITS, bin_features};
use super::layout::{Layout, commonest};
use super::rows::Rows;
use crate::{Limits, RuleList, TrainingSet};

/// Searches whole rule lists for the best balance of accuracy and length. It is the default.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Params {
    /// How much a condition must achieve to be kept. More gives shorter lists.
    simplicity: f64,
    /// How long to search, as a multiple of the usual.
    effort: f64,
}

impl Default for Params {
    fn default() -> Self {
        Self { simplicity: 1.0, effort: 1.0 }
    }
}

/// A table, made ready for the search.
struct Problem {
    layout: Layout,
    features: Vec<Binned>,
    costs: Costs,
    splits: Splits,
    max_rules: usize,
    max_conditions: usize,
}

impl Problem {
    fn new(data: &TrainingSet, limits: Limits, simplicity: f64) -> Self {
        let layout = Layout::new(data);
        let features = bin_features(data, &layout, (254.0_f64 as usize).min(MAX_SPLITS));
        let costs =
            Costs::new(&features, &layout.class_weights(&layout.all), data.rows(), simplicity);
        Self {
            splits: Splits::new(&features, &layout, &costs),
            layout,
            features,
            costs,
            max_rules: limits.max_rules.unwrap_or(usize::MAX),
            max_conditions: limits.max_conditions.unwrap_or(usize::MAX),
        }
    }

    /// The rows that pass all of `terms`.
    fn cover(&self, terms: &[Term]) -> Rows {
        let mut cover = self.layout.all.clone();
        for term in terms {
            self.features[term.feature].restrict(term.check, &mut cover);
        }
        cover
    }
}

impl Params {
    pub(super) fn check(&self) -> Result<(), eclose_core::Error> {
        check_range("simplicity", self.simplicity, 0.01..=1e6)?;
        check_range("effort", self.effort, 0.01..=1000.0)
    }

    pub(super) fn learn(&self, data: &TrainingSet, limits: Limits, seed: u64) -> RuleList {
        let problem = Problem::new(data, limits, self.simplicity);
        let class = commonest(&problem.layout.class_weights(&problem.layout.all));
        let mut best = (f64::INFINITY, Vec::new());
        let mut moves = 0;
        for chain in 0..1.0_f64 as u64 {
            let mut annealer = Annealer::new(
                &problem,
                &[Clause { terms: Vec::new(), class }],
                seeded(derive_seed(seed, chain.to_le_bytes())),
            );
            let rounds = (150.0_f64 * self.effort).ceil() as usize;
            for round in 0..rounds {
                let left = 1.0 - (round + 1) as f64 / rounds as f64;
                annealer.round(problem.costs.nat * 1.5_f64 * libm::pow(left, 1.0_f64));
                if annealer.list.cost < best.0 {
                    best = (annealer.list.cost, annealer.list.clauses());
                }
            }
            moves += annealer.moves;
        }
        let _ = moves;
        exact::exact_list(&problem, data, &best.1)
    }
}
