//! Who moves when, with stages whose members improve on a script.

use eclose_core::{Closure, Cost, Evaluator, Population, Rng, Search, Stage, StageLog, Stop};
use eclose_lifecycle::{Controller, Patience, Policy, Reals, Run};

/// Evaluates each member once a step. The member in the first place falls by `gain`.
struct Scripted {
    members: Population<f64>,
    gain: f64,
    converges: bool,
}

impl Search<Reals> for Scripted {
    fn step(&mut self, evaluator: &mut Evaluator<'_, Reals>, _: &mut Rng) -> Result<(), Stop> {
        let first = &mut self.members.points.row_mut(0)[0];
        *first = (*first - self.gain).max(-1e3);
        evaluator.evaluate_all(&mut self.members)?;
        if self.converges { Err(Stop::Converged) } else { Ok(()) }
    }
}

impl Stage<Reals> for Scripted {
    fn members(&self) -> &Population<f64> {
        &self.members
    }

    fn admit(&mut self, genes: &[f64], cost: Cost, _: &mut Rng) {
        self.members.push(genes, cost);
    }

    fn release(&mut self, index: usize) {
        self.members.swap_remove(index);
    }
}

/// Runs four individuals through two stages, and returns the log and the points evaluated.
fn run(
    policy: Policy,
    patience: Patience,
    gain: f64,
    converges: bool,
    iterations: u64,
) -> (StageLog, Vec<f64>) {
    let stage = |gain| Box::new(Scripted { members: Population::new(1), gain, converges });
    let mut cycle = (Controller::new(policy).population(4))
        .stage("first", stage(gain), patience)
        .stage("second", stage(0.0), patience);
    let mut seen = Vec::new();
    let mut objective = Closure(|x: &[f64]| {
        seen.push(x[0]);
        x[0]
    });
    // The guess is individual 0, and it is the best.
    let run = Run::new(Reals::new([(-1e3, 1e6)]).unwrap()).start(&[0.0]).iterations(iterations);
    (run.drive(&mut cycle, &mut objective).unwrap().findings.stages.unwrap(), seen)
}

fn sorted(points: &[f64]) -> Vec<f64> {
    let mut points = points.to_vec();
    points.sort_by(f64::total_cmp);
    points
}

#[test]
fn only_those_who_stall_for_more_than_the_patience_move_and_they_keep_their_points() {
    let (log, seen) = run(Policy::Individual, Patience::Iterations(50), 1.0, false, 110);
    // Birth, then 51 idle iterations of four evaluations in each stage.
    assert_eq!(log.census(), [(0, vec![4, 0]), (4 + 204, vec![1, 3]), (4 + 408, vec![4, 0])]);
    assert!(log.moves[4..].iter().all(|step| step.individual != 0));
    assert_eq!(sorted(&seen[436..])[1..], sorted(&seen[..4])[1..]);
    assert_eq!(log.evaluations, [440 - 1 - 153, 153]);
}

#[test]
fn a_relay_stays_while_its_best_improves_and_then_moves_as_one() {
    let (log, _) = run(Policy::Relay, Patience::Iterations(3), 100.0, false, 17);
    // Ten iterations reach the bound, and four more exceed the patience.
    assert_eq!(log.census(), [(0, vec![4, 0]), (4 + 56, vec![0, 4])]);
}

#[test]
fn patience_can_count_evaluations() {
    let (log, _) = run(Policy::Relay, Patience::Evaluations(10), 0.0, false, 7);
    assert_eq!(log.census(), [(0, vec![4, 0]), (16, vec![0, 4]), (28, vec![4, 0])]);
}

#[test]
fn a_converged_stage_hands_on_everyone_and_the_run_goes_on() {
    let (log, _) = run(Policy::Individual, Patience::Endless, 1.0, true, 3);
    assert_eq!(log.census(), [(0, vec![4, 0]), (8, vec![0, 4]), (12, vec![4, 0])]);
}

#[test]
fn teams_work_side_by_side_and_share_their_best() {
    let (log, seen) = run(Policy::Teamwork, Patience::Iterations(1), 1.0, false, 9);
    assert_eq!(log.census(), [(0, vec![2, 2])]);
    // The second team cannot improve, yet it holds the first team's last two bests.
    assert_eq!(sorted(&seen[seen.len() - 2..]), [-7.0, -6.0]);
}
