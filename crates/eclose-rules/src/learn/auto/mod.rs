//! The default learner: a life cycle over whole rule lists, under one cost for errors and length.
//!
//! `cycle` moves a few lists between covering, annealing and recombining. Each of those changes
//! one rule at a time: `draft` proposes it from rough `stakes`, which `sweep` weighs for
//! every test at once, and `list` judges it by the true `cost`. The search works on bins. At
//! the end `review` prunes and orders the best list, and `exact` sets its thresholds.

mod anneal;
mod cost;
mod cycle;
mod draft;
mod effort;
mod exact;
mod fall;
mod list;
mod review;
mod stakes;
mod sweep;

use eclose_core::{Error, check_range, seeded};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::anneal::Annealer;
use self::cost::{Costs, Term};
use self::list::List;
use self::sweep::Splits;
use super::bins::{Binned, MAX_SPLITS, bin_features};
use super::layout::Layout;
use crate::rows::Rows;
use crate::{Limits, RuleList, TrainingSet};

/// On a table of twice this many rows the cycle runs on a sample of at least this many, and only its
/// best list sees them all.
const SAMPLE_ROWS: usize = 30_000;

/// Searches whole rule lists for the best balance of accuracy and length. It is the default.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Params {
    /// How much a condition must achieve to be kept. More gives shorter lists.
    simplicity: f64,
    /// How long to search, as a multiple of the usual. With 0 the lists are only born.
    effort: f64,
    /// The lists that share that effort.
    population: usize,
    /// Whether the lists are born by covering, and not empty.
    cover: bool,
    /// Whether the lists exchange rules.
    recombine: bool,
}

impl Default for Params {
    fn default() -> Self {
        Self { simplicity: 1.0, effort: 1.0, population: 4, cover: true, recombine: true }
    }
}

impl Params {
    pub(super) fn check(&self) -> Result<(), Error> {
        check_range("simplicity", self.simplicity, 0.01..=1e6)?;
        check_range("effort", self.effort, 0.0..=1000.0)?;
        check_range("population", self.population, 1..=256)
    }

    pub(super) fn learn(
        &self,
        data: &TrainingSet,
        limits: Limits,
        seed: u64,
    ) -> Result<RuleList, Error> {
        let problem = Problem::of(data, limits, self.simplicity);
        let stride = problem.layout.sources.len() / SAMPLE_ROWS;
        let clauses = if stride < 2 {
            cycle::search(&problem, self, seed)?
        } else {
            let features = problem.features.iter().map(|feature| feature.sample(stride)).collect();
            let sample =
                Problem::new(problem.layout.sample(stride), features, limits, self.simplicity);
            let mut annealer =
                Annealer::new(&problem, &cycle::search(&sample, self, seed)?, seeded(seed));
            annealer.finish();
            annealer.list.clauses()
        };
        let mut list = List::new(&problem, &clauses);
        review::delete_chance_rules(&problem, &mut list);
        review::order_rules(&problem, &mut list);
        review::order_terms(&problem, &mut list);
        Ok(exact::exact_list(&problem, data, list))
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
    fn of(data: &TrainingSet, limits: Limits, simplicity: f64) -> Self {
        let layout = Layout::new(data);
        let features = bin_features(data, &layout, MAX_SPLITS);
        Self::new(layout, features, limits, simplicity)
    }

    fn new(layout: Layout, features: Vec<Binned>, limits: Limits, simplicity: f64) -> Self {
        let costs = Costs::new(&features, &layout, simplicity);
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
