//! The costs of recent points. Mixing often makes a point again that it has just seen.

use eclose_core::{Bits, Cost, Evaluator, Space, Stop};

use crate::ascent::Costs;
use crate::flips::fingerprint;

/// The points that are remembered at most. A new one takes the slot of an old one.
const SLOTS: usize = 1 << 15;

#[derive(Default)]
pub(super) struct Memory {
    slots: Vec<(u64, Cost)>,
}

/// An evaluator that is asked only for what the memory does not hold.
pub(super) struct Remembering<'a, 'e> {
    memory: &'a mut Memory,
    evaluator: &'a mut Evaluator<'e, Bits>,
}

impl Memory {
    pub(super) fn in_front_of<'a, 'e>(
        &'a mut self,
        evaluator: &'a mut Evaluator<'e, Bits>,
    ) -> Remembering<'a, 'e> {
        self.slots.resize(SLOTS, (0, Cost::FAILED));
        Remembering { memory: self, evaluator }
    }
}

impl Costs for Remembering<'_, '_> {
    fn costs(&mut self, points: &[u64], costs: &mut [Cost]) -> Result<(), Stop> {
        for (point, cost) in points.chunks_exact(self.evaluator.space().width()).zip(costs) {
            let key = fingerprint(point);
            let slot = &mut self.memory.slots[key as usize % SLOTS];
            // A failure may have been a passing one.
            if slot.0 != key || slot.1.is_failed() || self.evaluator.is_noisy() {
                *slot = (key, self.evaluator.evaluate(point)?);
            }
            *cost = slot.1;
        }
        Ok(())
    }
}
