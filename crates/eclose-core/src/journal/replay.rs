//! An objective behind a journal, which answers the points that it holds and records the others.
//!
//! A run whose workers do not wait for each other also depends on the order in which they came free
//! and finished. The journal plays those events back, whatever the number of workers is now. Trials
//! that were under way stay so until it has played them all, and then go first to the real workers.

use std::collections::{BTreeMap, BTreeSet};

use super::contents::Known;
use super::record::Order;
use super::script::Script;
use super::writer::Writer;
use crate::{Error, Event, JsonSpace, Objective, Outcome, Sink, Space, Stop, Work, Workers};

/// The trials of the present run.
#[derive(Default)]
struct Trials<G> {
    offers: u64,
    finished: u64,
    /// The points that have no outcome yet, with their keys.
    open: BTreeMap<u64, (Vec<G>, u128)>,
    /// Those of them that no real worker has.
    unsent: BTreeSet<u64>,
    /// A known point that started while nothing was under way. It has no order to record.
    solitary: Option<(u64, Outcome)>,
}

pub(super) struct Journaled<'a, S: Space> {
    objective: &'a mut dyn Objective<S>,
    has_several_workers: bool,
    pub(super) known: Known,
    script: Script,
    trials: Trials<S::Gene>,
    pub(super) writer: Writer,
}

impl<'a, S: Space> Journaled<'a, S> {
    pub(super) fn new(
        objective: &'a mut dyn Objective<S>,
        known: Known,
        script: Script,
        writer: Writer,
    ) -> Self {
        let has_several_workers = objective.workers().is_some_and(|workers| workers.overlap());
        Self { objective, has_several_workers, known, script, trials: Trials::default(), writer }
    }
}

impl<S: JsonSpace> Objective<S> for Journaled<'_, S> {
    fn evaluate(&mut self, space: &S, genes: &[S::Gene]) -> Result<Outcome, Stop> {
        if let Some(outcome) = self.known.answer(space, genes) {
            return Ok(outcome);
        }
        let outcome = self.objective.evaluate(space, genes)?;
        self.writer.write(space, genes, &outcome, None).map(|()| outcome)
    }

    fn evaluate_batch(
        &mut self,
        space: &S,
        points: &[S::Gene],
        sink: &mut Sink<'_>,
    ) -> Result<(), Stop> {
        let width = space.width();
        let (mut new_indices, mut new_points) = (Vec::new(), Vec::new());
        for (index, genes) in points.chunks_exact(width).enumerate() {
            if let Some(outcome) = self.known.answer(space, genes) {
                sink(index, outcome)?;
            } else {
                new_indices.push(index);
                new_points.extend_from_slice(genes);
            }
        }
        if new_indices.is_empty() {
            return Ok(());
        }
        self.objective.evaluate_batch(space, &new_points, &mut |index, outcome| {
            let genes = &new_points[index * width..][..width];
            let written = self.writer.write(space, genes, &outcome, None);
            written.and(sink(new_indices[index], outcome))
        })
    }

    fn workers(&mut self) -> Option<&mut dyn Workers<S>> {
        self.objective.workers()?;
        Some(self)
    }

    fn error(&self) -> Option<Error> {
        self.writer.error.clone().or_else(|| self.objective.error())
    }
}

impl<S: JsonSpace> Workers<S> for Journaled<'_, S> {
    fn overlap(&self) -> bool {
        self.has_several_workers || !self.script.steps.is_empty()
    }

    fn start(&mut self, space: &S, trial: u64, genes: &[S::Gene]) {
        let (key, trials) = (self.known.key(space, genes), &mut self.trials);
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
        let event = self.replay(work).map_or_else(|| self.wait_for_workers(space, work), Ok)?;
        self.trials.offers += u64::from(event == Event::Free);
        Ok(event)
    }
}

impl<S: JsonSpace> Journaled<'_, S> {
    /// The script's next event. A run that ends sooner than the script passes over the trials that
    /// it never started.
    fn replay(&mut self, work: Work) -> Option<Event> {
        let trials = &mut self.trials;
        loop {
            if trials.offers < self.script.steps.front()?.0.offers && work != Work::Nothing {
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
        let Trials { offers, finished, open, unsent, .. } = &mut self.trials;
        let (genes, _) = open.remove(&trial).expect("only a started trial finishes");
        unsent.remove(&trial);
        let order = Order { trial, offers: *offers, finished: *finished, copy };
        *finished += 1;
        self.writer.write(space, &genes, &outcome, Some(order))?;
        Ok(Event::Finished(trial, outcome))
    }
}
