//! One pass over a store, which writes `runs.csv` and keeps only one problem's values at a time.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::mem;

use rayon::prelude::*;

use super::contest::{Contest, pair_count};
use super::limits::MOST_PROBLEMS;
use super::measure::{Yardstick, compared_measure, heading};
use super::runs_csv::Columns;
use super::sample::{Row, Sample};
use crate::statistics::{ALPHA, Friedman, mean};
use crate::{Error, Plan, Problem, Store};

/// The records that one thread reads at a time.
const CHUNK: u32 = 256;
/// The chunks that are read between two writes.
const CHUNKS_AT_ONCE: usize = 16;

pub(super) struct Analysis<'a> {
    pub(super) plan: &'a Plan,
    pub(super) problems: Vec<Outcome<'a>>,
    /// The distinct problems that `overall` rests on.
    pub(super) observations: usize,
    pub(super) overall: Option<(Friedman, Contest)>,
}

/// How the algorithms did on one problem.
pub(super) struct Outcome<'a> {
    pub(super) problem: &'a Problem,
    pub(super) rows: Vec<Row>,
    pub(super) contest: Contest,
}

impl Outcome<'_> {
    /// Whether every algorithm has runs here.
    pub(super) fn is_contested(&self) -> bool {
        self.rows.iter().all(|row| row.runs > 0)
    }
}

impl<'a> Analysis<'a> {
    /// An error in reading the store comes wrapped in the `io::Error`.
    pub(super) fn new(store: &'a Store, runs_csv: &mut impl Write) -> io::Result<Self> {
        let plan = store.plan();
        let (columns, measure) = (Columns::new(plan), compared_measure(plan));
        runs_csv.write_all(&columns.header())?;
        let mut problems = Vec::new();
        for (index, problem) in plan.problems.iter().enumerate() {
            let yardstick = Yardstick::new(plan, measure, problem);
            let mut samples: Vec<Sample> =
                plan.algorithms.iter().map(|_| Sample::default()).collect();
            let starts = |algorithm| {
                (0..plan.runs).step_by(CHUNK as usize).map(move |start| (algorithm, start))
            };
            let chunks: Vec<(usize, u32)> = (0..samples.len()).flat_map(starts).collect();
            let read = |&(algorithm, start): &(usize, u32)| {
                let pair = index * plan.algorithms.len() + algorithm;
                let records = store.read(pair, start..start + CHUNK, false)?;
                Ok((algorithm, columns.rows(pair, &records), records))
            };
            for batch in chunks.chunks(CHUNKS_AT_ONCE) {
                let batch: Result<Vec<_>, Error> = batch.par_iter().map(read).collect();
                for (algorithm, rows, records) in batch.map_err(io::Error::other)? {
                    runs_csv.write_all(&rows)?;
                    records
                        .iter()
                        .for_each(|record| samples[algorithm].add(record, problem, &yardstick));
                }
            }
            for sample in &mut samples {
                sample.values = problem.fold_sample(mem::take(&mut sample.values));
            }
            let contest = Contest::on_problem(&samples, problem, &yardstick);
            let summarise =
                |sample: Sample| sample.summarise(problem, measure, index < MOST_PROBLEMS);
            let rows = samples.into_par_iter().map(summarise).collect();
            problems.push(Outcome { problem, rows, contest });
        }
        let rows = observations(&problems);
        let contested = problems.iter().filter(|outcome| outcome.is_contested()).count();
        let overall = (contested > 1 && plan.algorithms.len() > 1).then(|| Contest::overall(&rows));
        Ok(Self { plan, problems, observations: rows.len(), overall })
    }

    pub(super) fn label(&self, algorithm: usize) -> &'a str {
        &self.plan.algorithms[algorithm].label
    }

    /// Where every algorithm usually succeeds, their values say less than their speed.
    pub(super) fn shows_runtime(&self, outcome: &Outcome<'_>) -> bool {
        self.plan.measure.is_none()
            && outcome.rows.iter().all(|row| row.median_runtime.estimate.is_finite())
    }

    pub(super) fn value_label(&self, runtime: bool) -> String {
        heading(if runtime { "evaluations_to_target" } else { compared_measure(self.plan) })
    }

    /// The corrected p-value of a leader that is ahead on every problem, if even that is too high.
    pub(super) fn unreachable_p_value(&self) -> Option<f64> {
        let lowest =
            libm::exp2(1.0 - self.observations as f64) * pair_count(self.plan.algorithms.len());
        (lowest >= ALPHA).then(|| lowest.min(1.0))
    }

    /// The algorithms, the best first.
    pub(super) fn order(&self) -> Vec<usize> {
        let contest =
            self.overall.as_ref().map_or(&self.problems[0].contest, |(_, contest)| contest);
        [contest.leader]
            .into_iter()
            .chain(contest.leader_duels().iter().map(|duel| duel.second))
            .collect()
    }

    /// The problems on which an algorithm beat every other, on which it is among several that
    /// cannot be told from the leader, and on which the leader beat it.
    pub(super) fn tally(&self, algorithm: usize) -> [usize; 3] {
        let mut tally = [0; 3];
        for Outcome { contest, .. } in self.problems.iter().filter(|outcome| outcome.is_contested())
        {
            let lost = contest.challenge(algorithm).is_some_and(|duel| duel.is_decisive());
            tally[if lost { 2 } else { usize::from(contest.winner.is_none()) }] += 1;
        }
        tally
    }
}

/// The standings on each problem on which every algorithm has run. Problems that differ only in a
/// limit, such as the budget, share their seeds and so are one observation.
fn observations(outcomes: &[Outcome<'_>]) -> Vec<Vec<f64>> {
    let mut alike: BTreeMap<String, Vec<&[f64]>> = BTreeMap::new();
    for Outcome { problem, contest, .. } in outcomes.iter().filter(|each| each.is_contested()) {
        alike.entry(problem.spec.to_string()).or_default().push(&contest.standings);
    }
    let means = |rows: &Vec<&[f64]>| {
        let of_algorithm = |index| mean(&rows.iter().map(|row| row[index]).collect::<Vec<_>>());
        (0..rows[0].len()).map(of_algorithm).collect()
    };
    alike.values().map(means).collect()
}
