//! What one search can see of all evaluations, and recall for nothing.

use eclose_core::{Closure, Cost, Evaluator, Kind, Reals, Rng, Run, Search, Stop};

/// A search of one step, which reads the history.
struct Once<F>(F);

impl<F: FnMut(&mut Evaluator<'_, Reals>) -> Result<(), Stop>> Search<Reals> for Once<F> {
    fn step(&mut self, evaluator: &mut Evaluator<'_, Reals>, _: &mut Rng) -> Result<(), Stop> {
        self.0(evaluator).and(Err(Stop::Converged))
    }

    fn reads_history(&self) -> bool {
        true
    }
}

/// The evaluations that a step takes on whole numbers, of which 9 fails.
fn evaluations(
    noisy: bool,
    step: impl FnMut(&mut Evaluator<'_, Reals>) -> Result<(), Stop>,
) -> u64 {
    let run = Run::new(Reals::mixed([(0.0, 9.0, Kind::Integer)]).unwrap()).start(&[1.0]);
    let mut objective = Closure(|x: &[f64]| (x[0] < 9.0).then_some((-x[0], [x[0] - 5.0], [0.0])));
    run.noisy(noisy).drive(&mut Once(step), &mut objective).unwrap().evaluations
}

#[test]
fn the_history_holds_the_guess_and_each_point_as_it_was_evaluated() {
    evaluations(false, |evaluator| {
        evaluator.evaluate_batch(&[2.2, 7.0], &mut [Cost::FAILED; 2])?;
        let history = evaluator.history();
        assert_eq!(history.points().column(0).to_vec(), [1.0, 2.0, 7.0]);
        assert_eq!(history.costs()[2], Cost::with_violation(-7.0, 2.0));
        assert_eq!(history.constraints(1), [-3.0, 0.0, 0.0]);
        assert!(history.contains(evaluator.space(), &[2.0]));
        assert!(!history.contains(evaluator.space(), &[3.0]));
        Ok(())
    });
}

#[test]
fn only_new_points_failures_and_noisy_values_are_paid_for_again() {
    let step = |evaluator: &mut Evaluator<'_, Reals>| {
        let mut costs = [Cost::FAILED; 4];
        evaluator.recall_batch(&[1.2, 3.0, 2.9, 9.0], &mut costs)?;
        assert_eq!(costs, [Cost::new(-1.0), Cost::new(-3.0), Cost::new(-3.0), Cost::FAILED]);
        assert_eq!(evaluator.constraints(0)[0], -4.0);
        evaluator.recall(&[9.0]).map(drop)
    };
    assert_eq!([evaluations(false, step), evaluations(true, step)], [4, 6]);
}
