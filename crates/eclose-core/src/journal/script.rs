//! The order in which a journal's trials finished.

use std::collections::VecDeque;

use foldhash::HashMap;

use super::record::Order;
use crate::Outcome;

/// The finishes of the latest run that recorded its order.
#[derive(Default)]
pub(super) struct Script {
    pub(super) steps: VecDeque<(Order, Outcome)>,
    /// The key of each trial's point.
    pub(super) keys: HashMap<u64, u128>,
}

impl Script {
    /// A run that departs from the script, as with another seed, replaces the rest of it.
    pub(super) fn add(&mut self, order: Order, key: u128, outcome: Outcome) {
        let is_replaced = |(last, _): &mut (Order, _)| last.finished >= order.finished;
        while let Some((replaced, _)) = self.steps.pop_back_if(is_replaced) {
            self.keys.remove(&replaced.trial);
        }
        self.keys.insert(order.trial, key);
        self.steps.push_back((order, outcome));
    }
}
