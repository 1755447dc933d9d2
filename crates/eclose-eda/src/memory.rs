//! The costs of recent points. A local search often makes a point again that it has just seen.

use eclose_core::{Bits, Cost, Evaluator, Space, Stop};

use crate::ascent::Costs;
use crate::flips::fingerprint;

/// The points that are remembered at most. A new one takes the slot of an old one.
const SLOTS: usize = 1 << 14;

#[derive(Default)]
pub(crate) struct Memory {
    slots: Vec<(u64, Cost)>,
}

impl Memory {
    pub(crate) fn get(&self, point: &[u64]) -> Option<Cost> {
        let key = fingerprint(point);
        self.slots.get(key as usize % SLOTS).filter(|slot| slot.0 == key).map(|slot| slot.1)
    }

    pub(crate) fn set(&mut self, point: &[u64], cost: Cost) {
        let key = fingerprint(point);
        self.slots.resize(SLOTS, (0, Cost::FAILED));
        self.slots[key as usize % SLOTS] = (key, cost);
    }
}

/// An evaluator that is asked only for what the memory does not hold.
pub(crate) struct Remembering<'a, 'e> {
    pub(crate) memory: &'a mut Memory,
    pub(crate) evaluator: &'a mut Evaluator<'e, Bits>,
}

impl Costs for Remembering<'_, '_> {
    fn costs(&mut self, points: &[u64], costs: &mut [Cost]) -> Result<(), Stop> {
        for (point, cost) in points.chunks_exact(self.evaluator.space().width()).zip(costs) {
            // A failure may have been a passing one.
            match self.memory.get(point).filter(|cost| !cost.is_failed()) {
                Some(known) if !self.evaluator.is_noisy() => *cost = known,
                _ => {
                    *cost = self.evaluator.evaluate(point)?;
                    self.memory.set(point, *cost);
                }
            }
        }
        Ok(())
    }
}
