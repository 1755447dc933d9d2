//! Counting, stopping, caching and threads.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::sync::Mutex;
use std::time::Duration;

use eclose_core::{
    Bits, Closure, Cost, Evaluator, Kind, Parallel, Reals, Report, Rng, Run, Search, Stop, random,
};

const ONE_BY_ONE: random::Params = random::Params { population: 1 };
const IN_TENS: random::Params = random::Params { population: 10 };

fn line<'a>() -> Run<'a, Reals> {
    Run::new(Reals::new([(0.0, 1.0)]).unwrap())
}

/// An objective that gives these values in turn, and then the last one for ever.
fn script(values: &[f64]) -> impl FnMut(&[f64]) -> f64 {
    let mut values = values.iter().chain(std::iter::repeat(values.last().unwrap()));
    move |_| *values.next().unwrap()
}

fn ending(report: Result<Report<Reals>, eclose_core::Error>) -> (Stop, u64) {
    report.map(|report| (report.stop, report.evaluations)).unwrap()
}

#[test]
fn the_trace_has_each_improvement_in_the_users_direction() {
    let report =
        line().maximize(&IN_TENS, script(&[1.0, f64::NAN, 3.0, 3.0, 2.0, 7.0, 0.0])).unwrap();
    let trace: Vec<_> = report.trace.iter().map(|step| (step.evaluation, step.value)).collect();
    assert_eq!(trace, [(1, 1.0), (3, 3.0), (6, 7.0)]);
    assert_eq!((report.best_value, report.failures, report.evaluations), (7.0, 1, 2_000));
}

#[test]
fn each_limit_ends_the_run_where_it_should() {
    let values = [5.0, 4.0, 4.0, 2.0, 3.0];
    let falling = || script(&values);
    assert_eq!(ending(line().target(2.0).minimize(&ONE_BY_ONE, falling())), (Stop::Target, 4));
    assert_eq!(ending(line().target(2.0).minimize(&IN_TENS, falling())), (Stop::Target, 10));
    assert_eq!(ending(line().target(5.0).maximize(&ONE_BY_ONE, falling())), (Stop::Target, 1));
    assert_eq!(ending(line().stall(3).minimize(&ONE_BY_ONE, falling())), (Stop::Stall, 7));
    assert_eq!(ending(line().iterations(3).minimize(&IN_TENS, falling())), (Stop::Iterations, 30));
    let out_of_time = line().time_limit(Duration::ZERO);
    assert_eq!(ending(out_of_time.minimize(&IN_TENS, falling())), (Stop::Time, 1));
    let watched = line().watch(|progress| match progress.best {
        Some((_, best)) if best.value < 3.0 => ControlFlow::Break(()),
        _ => ControlFlow::Continue(()),
    });
    assert_eq!(ending(watched.minimize(&IN_TENS, falling())), (Stop::Interrupted, 4));
}

#[test]
fn an_infeasible_point_meets_no_target() {
    let report = line().target(5.0).minimize(&IN_TENS, |x| (0.0, [1.0 + x[0], -4.0])).unwrap();
    assert_eq!((report.stop, report.is_feasible()), (Stop::Budget, false));
    assert_eq!(report.violation, 1.0 + report.best_point[0]);
}

#[test]
fn a_run_with_no_value_gives_the_first_failure() {
    let error = line().budget(3).minimize(&IN_TENS, |_| "x".parse::<f64>()).unwrap_err();
    let message = "no valid value in 3 evaluations; the first failure: invalid float literal";
    assert_eq!(error.to_string(), message);
}

#[test]
fn the_cache_pays_for_each_point_of_a_small_space_once() {
    let space = Reals::mixed([
        (-2.0, 2.0, Kind::Integer),
        (0.0, 2.0, Kind::Choice),
        (0.5, 0.5, Kind::Continuous),
    ]);
    let mut seen = HashSet::new();
    let report = Run::new(space.unwrap()).cache(true).minimize(&IN_TENS, |x| {
        assert!(seen.insert(format!("{x:?}")));
        x[0] - x[1]
    });
    assert_eq!(report.as_ref().unwrap().best_point, [-2.0, 2.0, 0.5]);
    assert_eq!(ending(report), (Stop::Exhausted, 15));

    let noisy = Run::new(Bits::new(2).unwrap()).cache(true).noisy(true).budget(50);
    assert_eq!(noisy.maximize(&IN_TENS, |x| x.count_ones()).unwrap().evaluations, 50);
}

/// Asks for the same points in every step, and checks the constraints that come with them.
struct Stuck(&'static [f64]);

impl Search<Reals> for Stuck {
    fn step(&mut self, evaluator: &mut Evaluator<'_, Reals>, _: &mut Rng) -> Result<(), Stop> {
        evaluator.evaluate_batch(self.0, &mut vec![Cost::FAILED; self.0.len()])?;
        assert!(self.0.iter().enumerate().all(|(i, &x)| evaluator.constraints(i) == [-x]));
        Ok(())
    }
}

#[test]
fn a_search_that_asks_for_nothing_new_is_stopped() {
    let mut objective = Closure(|x: &[f64]| (x[0], [-x[0]]));
    let repeating = line().cache(true).drive(&mut Stuck(&[0.25, 0.5, 0.25]), &mut objective);
    assert_eq!(ending(repeating), (Stop::Converged, 2));
    let idle = line().start(&[0.5]).drive(&mut Stuck(&[]), &mut objective);
    assert_eq!(ending(idle), (Stop::Converged, 1));
}

#[test]
fn a_slow_closure_is_shared_between_threads_with_the_same_result() {
    let [(alone, one), (shared, many)] = [1, 4].map(|threads| {
        let workers = Mutex::new(HashSet::new());
        let mut objective = Parallel::new(|x: &[f64]| {
            workers.lock().unwrap().insert(std::thread::current().id());
            std::thread::sleep(Duration::from_secs_f64(0.002 * x[0]));
            x[0]
        });
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let report =
            pool.install(|| line().target(0.005).optimize(&IN_TENS, &mut objective).unwrap());
        ((report.evaluations, report.trace), workers.into_inner().unwrap().len())
    });
    assert_eq!(alone, shared);
    assert!(one == 1 && many > 1);
}
