//! Replaying a run whose workers did not wait for each other.
//!
//! Such a run depends on the order in which points started and finished. The journal plays those
//! events back, whatever the number of workers is now. Trials that were under way stay so until it
//! has played them all, and are then the first that the real workers get.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use foldhash::HashMap;

use super::Journaled;
use super::record::Order;
use crate::{Event, JsonSpace, Outcome, Stop, Work, Workers};

/// The finishes of the latest run that recorded its order.
#[derive(Default)]
pub(super) struct Script {
    steps: VecDeque<(Order, Outcome)>,
    /// The key of each trial's point.
    keys: HashMap<u64, u128>,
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

/// The trials of the present run.
#[derive(Default)]
pub(super) struct Trials<G> {
    started: u64,
    finished: u64,
    /// The points that have no outcome yet, with their keys.
    open: BTreeMap<u64, (Vec<G>, u128)>,
    /// Those of them that no real worker has.
    unsent: BTreeSet<u64>,
    /// A known point that started while nothing was under way. It has no order to record.
    solitary: Option<(u64, Outcome)>,
}

impl<S: JsonSpace> Workers<S> for Journaled<'_, S> {
    fn overlap(&self) -> bool {
        self.has_several_workers || !self.script.steps.is_empty()
    }

    fn start(&mut self, space: &S, trial: u64, genes: &[S::Gene]) {
        let (key, trials) = (self.known.key(space, genes), &mut self.trials);
        trials.started += 1;
        if self.script.keys.get(&trial).is_some_and(|&scripted| scripted != key) {
            self.script = Script::default();
        }
        if trials.open.is_empty()
            && !self.script.keys.contains_key(&trial)
            && let Some(outcome) = self.known.take(key)
        {
            trials.solitary = Some((trial, outcome));
            return;
        }
        trials.open.insert(trial, (genes.to_vec(), key));
        trials.unsent.insert(trial);
    }

    fn wait(&mut self, space: &S, work: Work) -> Result<Event, Stop> {
        if let Some((trial, outcome)) = self.trials.solitary.take() {
            return Ok(Event::Finished(trial, outcome));
        }
        self.replay(work).map_or_else(|| self.wait_for_workers(space, work), Ok)
    }
}

impl<S: JsonSpace> Journaled<'_, S> {
    /// The script's next event. A run that ends sooner than the script passes over the trials that
    /// it never started.
    fn replay(&mut self, work: Work) -> Option<Event> {
        let trials = &mut self.trials;
        loop {
            if trials.started < self.script.steps.front()?.0.started && work != Work::Nothing {
                return Some(Event::Free);
            }
            let (order, outcome) = self.script.steps.pop_front()?;
            self.script.keys.remove(&order.trial);
            trials.finished = order.finished + 1;
            if let Some((_, key)) = trials.open.remove(&order.trial) {
                trials.unsent.remove(&order.trial);
                self.known.take(key);
                return Some(Event::Finished(order.trial, outcome));
            }
        }
    }

    fn wait_for_workers(&mut self, space: &S, work: Work) -> Result<Event, Stop> {
        loop {
            let unsent = self.trials.unsent.first().copied();
            if let Some(trial) = unsent
                && let Some(outcome) = self.known.take(self.trials.open[&trial].1)
            {
                return self.finish(space, trial, outcome, true);
            }
            let workers = self.objective.workers().expect("the journal offers only real workers");
            let work = if unsent.is_some() { Work::Awaited } else { work };
            match (workers.wait(space, work)?, unsent) {
                (Event::Free, Some(trial)) => {
                    workers.start(space, trial, &self.trials.open[&trial].0);
                    self.trials.unsent.remove(&trial);
                }
                (Event::Free, None) => return Ok(Event::Free),
                (Event::Finished(trial, outcome), _) => {
                    return self.finish(space, trial, outcome, false);
                }
            }
        }
    }

    fn finish(
        &mut self,
        space: &S,
        trial: u64,
        outcome: Outcome,
        copy: bool,
    ) -> Result<Event, Stop> {
        let Trials { started, finished, open, unsent, .. } = &mut self.trials;
        let (genes, _) = open.remove(&trial).expect("only a started trial finishes");
        unsent.remove(&trial);
        let order = Order { trial, started: *started, finished: *finished, copy };
        *finished += 1;
        self.writer.write(space, &genes, &outcome, Some(order))?;
        Ok(Event::Finished(trial, outcome))
    }
}
