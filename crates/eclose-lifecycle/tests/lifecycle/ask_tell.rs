//! Every algorithm works by ask and tell, and survives its misuse.

use std::borrow::Borrow;

use eclose_lifecycle::{Bits, Error, Genome, Reals, Run, Stop, algorithm};

use crate::specs;

fn check_ask_and_tell<S>(space: &S, value: fn(&S::Point) -> f64)
where
    S: Genome<Gene: Send> + Clone + Send,
    <S::Point as ToOwned>::Owned: Send,
{
    for spec in specs::<S>() {
        println!("{spec} on {}", S::NAME);
        let run = || Run::new(space.clone()).budget(250);
        let start = || run().ask_tell(algorithm::<S>(&spec).unwrap()).unwrap();
        let expected = run().minimize(&algorithm::<S>(&spec).unwrap(), value).unwrap();

        let mut search = start();
        while let Some(trials) = search.ask().unwrap() {
            for (untold, trial) in trials.iter().enumerate().rev() {
                search.tell(trial.id, value(trial.point.borrow())).unwrap();
                assert!(search.tell(trial.id, -1e9).is_err(), "telling twice");
                assert_eq!(search.pending().len(), untold);
            }
        }
        assert!(search.ask().unwrap().is_none(), "asking after the end");
        let report = search.finish().unwrap();
        assert_eq!((report.trace, report.evaluations), (expected.trace, expected.evaluations));

        // Asking before telling works, until the budget is handed out.
        let mut search = start();
        let mut under_way = search.ask_for(7);
        assert_eq!(under_way.len(), 7);
        under_way.extend(search.ask().unwrap().unwrap());
        for trial in under_way.drain(3..).rev() {
            search.tell(trial.id, value(trial.point.borrow())).unwrap();
        }
        under_way.extend(search.ask_for(1_000));
        assert!(matches!(search.ask(), Err(Error::AskTell(_))), "asking beyond the budget");
        for trial in under_way {
            search.tell(trial.id, value(trial.point.borrow())).unwrap();
        }
        assert!(search.ask_for(1).is_empty());
        assert_eq!(search.finish().unwrap().evaluations, 250);

        let (mut finished, mut dropped) = (start(), start());
        let last = finished.ask().unwrap().unwrap().pop().unwrap();
        dropped.ask().unwrap();
        assert!(dropped.tell(last.id, 0.0).is_err(), "telling another search");
        drop(dropped);
        finished.tell(last.id, 3.0).unwrap();
        let report = finished.finish().unwrap();
        assert_eq!(
            (report.best_value, report.evaluations, report.stop),
            (3.0, 1, Stop::Interrupted)
        );
    }
}

#[test]
fn telling_in_any_order_gives_the_plain_run_and_misuse_changes_nothing() {
    check_ask_and_tell(&Reals::cube(3, -5.0, 5.0).unwrap(), |x| x.iter().map(|x| x * x).sum());
    check_ask_and_tell(&Bits::new(40).unwrap(), |x| x.count_ones() as f64);
}

#[test]
fn bad_parameters_are_refused_before_the_first_ask() {
    let pso = algorithm(&"pso:population=0".parse().unwrap()).unwrap();
    let started = Run::new(Reals::cube(2, 0.0, 1.0).unwrap()).ask_tell(pso);
    assert!(matches!(started, Err(Error::Parameter { name, .. }) if name == "population"));
}
