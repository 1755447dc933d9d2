//! Workers that do not wait for each other, on a simulated clock.

use std::collections::HashSet;
use std::fs;

use eclose_core::{Event, JsonSpace, Objective, Outcome, Rng, Sink, Work, Workers, seeded};
use eclose_lifecycle::{Auto, Bits, Genome, Reals, Report, Run, Stop, Variable, Variables};
use rand::RngExt;

use crate::for_each_algorithm;

/// Workers whose evaluations take lognormal times with σ = 1.
struct Simulated<G> {
    count: usize,
    function: fn(&[G]) -> f64,
    rng: Rng,
    now: f64,
    /// The time at which each running trial finishes, its number and its value.
    running: Vec<(f64, u64, f64)>,
    /// The time that all workers together have been busy, and the clock, at the latest start.
    busy: f64,
    busy_at_last_start: (f64, f64),
    points: Vec<String>,
}

impl<G> Simulated<G> {
    fn new(count: usize, function: fn(&[G]) -> f64) -> Self {
        let (rng, running, points) = (seeded(count as u64), Vec::new(), Vec::new());
        Self {
            count,
            function,
            rng,
            now: 0.0,
            running,
            busy: 0.0,
            busy_at_last_start: (0.0, 0.0),
            points,
        }
    }

    fn busy_share(&self) -> f64 {
        self.busy_at_last_start.0 / self.busy_at_last_start.1 / self.count as f64
    }
}

impl<S: JsonSpace> Workers<S> for Simulated<S::Gene> {
    fn overlap(&self) -> bool {
        self.count > 1
    }

    fn start(&mut self, space: &S, trial: u64, genes: &[S::Gene]) {
        assert!(self.running.len() < self.count, "no worker is free");
        let normal = (0..12).map(|_| self.rng.random::<f64>()).sum::<f64>() - 6.0;
        self.running.push((self.now + normal.exp(), trial, (self.function)(genes)));
        self.points.push(space.point_text(genes));
        self.busy_at_last_start = (self.busy, self.now);
    }

    fn wait(&mut self, _space: &S, work: Work) -> Result<Event, Stop> {
        if work != Work::Nothing && self.running.len() < self.count {
            return Ok(Event::Free);
        }
        self.running.sort_by(|a, b| b.0.total_cmp(&a.0));
        let busy = self.running.len() as f64;
        let (end, trial, value) = self.running.pop().expect("it would wait for ever");
        self.busy += busy * (end - self.now);
        self.now = end;
        Ok(Event::Finished(trial, value.into()))
    }
}

impl<S: JsonSpace> Objective<S> for Simulated<S::Gene> {
    fn evaluate(&mut self, space: &S, genes: &[S::Gene]) -> Result<Outcome, Stop> {
        self.evaluate_one(space, genes)
    }

    fn evaluate_batch(
        &mut self,
        space: &S,
        all: &[S::Gene],
        sink: &mut Sink<'_>,
    ) -> Result<(), Stop> {
        self.share(space, all, sink)
    }

    fn workers(&mut self) -> Option<&mut dyn Workers<S>> {
        Some(self)
    }
}

fn cube() -> Reals {
    Reals::cube(4, -5.0, 5.0).unwrap()
}

fn bowl(x: &[f64]) -> f64 {
    x.iter().zip(1..).map(|(x, weight)| f64::from(weight) * (x - 1.0).powi(2)).sum()
}

fn bits() -> Bits {
    Bits::new(50).unwrap()
}

fn edges(words: &[u64]) -> f64 {
    f64::from((words[0] ^ words[0] >> 1).count_ones())
}

fn check_busy<S: Genome + JsonSpace + Clone>(space: &S, function: fn(&[S::Gene]) -> f64) {
    for_each_algorithm::<S>(|algorithm| {
        for count in [8, 32] {
            let mut workers = Simulated::new(count, function);
            let run = Run::new(space.clone()).cache(true).budget(300);
            let report = run.optimize(algorithm, &mut workers).unwrap();
            assert!(workers.busy_share() > 0.999 && workers.running.is_empty());
            let different = workers.points.iter().collect::<HashSet<_>>().len();
            assert_eq!([workers.points.len(), different], [report.evaluations as usize; 2]);
            assert!(report.evaluations == 300 || report.stop == Stop::Converged);
        }
    });
}

#[test]
fn every_algorithm_keeps_every_worker_busy_with_new_points() {
    check_busy(&cube(), bowl);
    check_busy(&bits(), edges);
}

#[test]
fn in_order_the_run_is_that_of_one_worker() {
    for_each_algorithm::<Reals>(|algorithm| {
        let [one, eight] = [1, 8].map(|count| {
            let mut workers = Simulated::new(count, bowl);
            let run = Run::new(cube()).budget(150).in_order(true);
            (run.optimize(algorithm, &mut workers).unwrap().trace, workers.points)
        });
        assert_eq!(one, eight);
    });
}

#[test]
fn a_small_space_is_used_up_once() {
    let variables = Variables::new([Variable::integer("a", 0, 4), Variable::integer("b", 0, 3)]);
    let space = variables.unwrap().space();
    for_each_algorithm::<Reals>(|algorithm| {
        let mut workers = Simulated::new(32, bowl);
        let report = Run::new(space.clone()).cache(true).optimize(algorithm, &mut workers).unwrap();
        assert_eq!((report.best_value, workers.points.len()), (0.0, 20));
        assert_eq!(report.stop, Stop::Exhausted);
    });
}

#[test]
fn a_target_starts_no_more_points_and_lets_those_under_way_finish() {
    let mut workers = Simulated::new(8, bowl);
    let report = Run::new(cube()).target(1e-3).optimize(&Auto, &mut workers).unwrap();
    assert_eq!((report.stop, report.evaluations), (Stop::Target, workers.points.len() as u64));
    assert!(
        report.evaluations
            - report.trace.iter().find(|step| step.value <= 1e-3).unwrap().evaluation
            < 8
    );
}

fn check_resume<S>(space: &S, function: fn(&[S::Gene]) -> f64, is_noisy: bool)
where
    S: Genome + JsonSpace + Clone,
{
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("run.jsonl");
    let lines = || fs::read_to_string(&path).unwrap().lines().map(String::from).collect::<Vec<_>>();
    for_each_algorithm::<S>(|algorithm| {
        let solve = |count, seed| -> (Report<S>, usize) {
            let mut workers = Simulated::new(count, function);
            let run = Run::new(space.clone()).cache(true).noisy(is_noisy).budget(120).seed(seed);
            (run.journal(&path).optimize(algorithm, &mut workers).unwrap(), workers.points.len())
        };
        fs::write(&path, "").unwrap();
        solve(8, 1);
        // Each cut is what a kill leaves, and the next run has another number of workers.
        for (kept, count) in [(3, 8), (30, 3), (55, 1), (90, 32), (117, 8)] {
            let kept = kept.min(lines().len() - 1);
            fs::write(&path, lines()[..=kept].join("\n")).unwrap();
            let (resumed, paid) = solve(count, 1);
            assert_eq!(
                (resumed.replayed, resumed.evaluations),
                (kept as u64, (kept + paid) as u64)
            );
            let (again, paid) = solve(5, 1);
            assert_eq!((again.trace, paid), (resumed.trace, 0));
        }
        let (other, _) = solve(8, 2);
        let (again, paid) = solve(8, 2);
        assert_eq!((again.trace, paid), (other.trace, 0));
    });
}

#[test]
fn a_journal_replays_the_order_with_any_number_of_workers() {
    check_resume(&cube(), bowl, false);
    check_resume(&cube(), bowl, true);
    check_resume(&bits(), edges, false);
    // This space is used up, so some offers of a worker find no new point.
    check_resume(&Bits::new(6).unwrap(), edges, false);
}

#[test]
fn a_journal_of_one_worker_or_a_smaller_budget_is_extended_by_many() {
    let folder = tempfile::tempdir().unwrap();
    let pso = eclose_lifecycle::algorithm::<Reals>(&"pso".parse().unwrap()).unwrap();
    let paid = |count, budget| {
        let mut workers = Simulated::new(count, bowl);
        let run = Run::new(cube()).cache(true).budget(budget);
        run.journal(folder.path().join("run.jsonl")).optimize(&pso, &mut workers).unwrap();
        workers.points.len()
    };
    let runs = [(1, 70), (8, 100), (8, 190), (8, 120), (4, 200)];
    assert_eq!(runs.map(|(count, budget)| paid(count, budget)), [70, 30, 90, 0, 10]);
}
