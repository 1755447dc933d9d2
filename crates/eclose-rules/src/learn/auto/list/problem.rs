//! What the search for a list works on.

use super::cost::Costs;
use super::sweep::Splits;
use crate::Limits;
use crate::learn::auto::table::BinnedTable;

/// The most rules, beyond two for each class. It bounds the time at any simplicity.
const MOST_RULES: usize = 1000;

/// A table, with what the search for a list needs besides.
pub(super) struct Problem<'a> {
    pub(super) table: &'a BinnedTable<'a>,
    pub(super) costs: Costs<'a>,
    pub(super) splits: Splits,
    pub(super) max_rules: usize,
    pub(super) max_conditions: usize,
}

impl<'a> Problem<'a> {
    pub(super) fn new(table: &'a BinnedTable<'a>, limits: Limits, simplicity: f64) -> Self {
        let costs = Costs::new(table, simplicity);
        let most_rules = MOST_RULES + 2 * table.layout.class_count;
        Self {
            table,
            splits: Splits::new(&table.features, &table.layout, &costs),
            costs,
            max_rules: limits.max_rules.map_or(most_rules, |most| most.min(most_rules)),
            max_conditions: limits.max_conditions.unwrap_or(usize::MAX),
        }
    }
}
