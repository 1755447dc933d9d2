//! Asking a program for one stored point again. A hash covers only the files that a config names,
//! and not the modules and the data that a program finds by itself.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::sync::atomic::AtomicBool;

use eclose_core::Outcome;
use eclose_plot::exact;
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::Value;

use super::{JOURNALS, State, Store, index};
use crate::{Error, Experiment};

/// The relative difference that another CPU or another order of a sum can make.
const ROUNDING: f64 = 1e-9;

/// What a program once answered, as in a line of a journal.
#[derive(Deserialize)]
struct Answer {
    point: Value,
    value: f64,
    #[serde(default)]
    constraints: Vec<f64>,
}

impl Answer {
    fn agrees_with(&self, now: &Outcome) -> bool {
        let are_met = |constraints: &[f64]| constraints.iter().all(|&excess| excess <= 0.0);
        (now.value() - self.value).abs() <= ROUNDING * self.value.abs()
            && are_met(now.constraints()) == are_met(&self.constraints)
    }
}

impl Store {
    /// Refuses to go on if a program no longer gives the values that are stored for it.
    pub(super) fn recheck(
        &self,
        experiment: &Experiment,
        interrupt: Option<&'static AtomicBool>,
    ) -> Result<(), Error> {
        let problems = experiment.pairs.par_chunks(self.plan().algorithms.len()).enumerate();
        problems.filter(|(_, pairs)| pairs[0].is_outside).try_for_each(|(problem, pairs)| {
            let keys: Vec<&str> = pairs.iter().map(|pair| pair.key.as_str()).collect();
            let stored = self.answer_in_records(problem)?;
            let Some(stored) = stored.or_else(|| self.answer_in_journals(&keys)) else {
                return Ok(());
            };
            let ask = || pairs[0].subject.ask(&stored.point, interrupt);
            match ask() {
                // A program that does not repeat itself tells nothing.
                Some(now) if !stored.agrees_with(&now) && ask().as_ref() == Some(&now) => {
                    Err(changed(&self.plan().problems[problem].label, &stored, &now))
                }
                _ => Ok(()),
            }
        })
    }

    fn answer_in_records(&self, problem: usize) -> Result<Option<Answer>, Error> {
        let count = self.plan().algorithms.len() * self.plan().runs as usize;
        let mut runs = problem * count..(problem + 1) * count;
        let Some(run) = runs.find(|&run| self.state(run) == State::Stored) else { return Ok(None) };
        Ok(self.index.read(run..run + 1, true)?.pop().and_then(|record| {
            Some(Answer {
                point: record.details.best_point,
                value: record.measures.get("best_value").filter(|value| value.is_finite())?,
                constraints: vec![record.measures.get("violation")?],
            })
        }))
    }

    /// Another shard may remove a journal at any moment, so one that cannot be read is passed over.
    fn answer_in_journals(&self, keys: &[&str]) -> Option<Answer> {
        index::files(&self.folder.join(JOURNALS)).ok()?.iter().find_map(|path| {
            let (key, _) = path.file_name()?.to_str()?.split_once('-')?;
            let file = keys.contains(&key).then(|| File::open(path))?.ok()?;
            let mut lines = BufReader::new(file).lines().map_while(Result::ok);
            lines.find_map(|line| serde_json::from_str(&line).ok())
        })
    }
}

fn changed(label: &str, stored: &Answer, now: &Outcome) -> Error {
    let change = match [now.value(), stored.value].map(exact) {
        [now, before] if now == before => "other constraints than before".to_owned(),
        [now, before] => format!("{now}, and not {before},"),
    };
    Error::Refused(format!(
        "`{label}` now answers {change} for a stored point, so its stored runs are stale; list the \
         module or the data that changed in the problem's `depends` to make new runs, or put it \
         back. If the program draws random numbers, set `noisy = true`"
    ))
}
