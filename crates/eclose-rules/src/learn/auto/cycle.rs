//! The life cycle of whole lists: they are born by covering, annealed, and recombined.

use eclose_core::{
    Closure, Cost, Error, Evaluator, Population, Rng, Run, Search, Space, Stage, Stop, seeded,
};
use eclose_lifecycle::{Controller, Patience, Policy};
use rand::RngExt;
use rayon::prelude::*;

use super::anneal::Annealer;
use super::cost::Clause;
use super::effort::share_of_spell;
use super::list::List;
use super::{Params, Problem};

/// The search ends early after this many spells without a better list.
const STALLED_SPELLS: f64 = 20.0;
/// The temperature at which the first spells start, and the last, in nats of description.
const FIRST_HEAT: f64 = 6.0;
const LAST_HEAT: f64 = 2.0;

/// A list's rules, with the default rule last. It has none at all before its birth.
type Clauses = Vec<Clause>;

/// The space of rule lists. A list is a single gene.
struct Lists;

impl Space for Lists {
    type Gene = Clauses;
    type Point = Clauses;

    fn width(&self) -> usize {
        1
    }

    fn point<'g>(&self, genes: &'g [Clauses]) -> &'g Clauses {
        &genes[0]
    }

    fn genes(&self, point: &Clauses) -> Result<Vec<Clauses>, Error> {
        Ok(vec![point.clone()])
    }

    fn sample(&self, genes: &mut [Clauses], _: &mut Rng) {
        genes[0].clear();
    }

    fn identify(&self, genes: &[Clauses], identity: &mut Vec<u8>) {
        identity.extend(format!("{genes:?}").bytes());
    }
}

#[derive(Clone, Copy)]
enum Work {
    Cover,
    Anneal,
    Recombine,
}

/// A stage that does one kind of work on each of its members, in parallel, and then lets them go.
struct Workshop<'p> {
    work: Work,
    problem: &'p Problem,
    members: Population<Clauses>,
    params: &'p Params,
    /// How much of the effort has gone.
    spent: f64,
}

impl Workshop<'_> {
    /// What becomes of a member. `best` is the best list so far.
    fn rework(&self, index: usize, best: &Clauses, mut rng: Rng) -> Clauses {
        let (lists, problem) = (self.members.points.all(), self.problem);
        let list = &lists[index];
        let progress = self.spent / self.params.effort;
        let mut annealer;
        match self.work {
            Work::Cover => {
                // No single move changes which class is the default, so the lists start from several.
                let weights = problem.layout.class_weights(&problem.layout.all);
                let mut classes: Vec<usize> = (0..weights.len()).collect();
                classes.sort_by(|&one, &other| weights[other].total_cmp(&weights[one]));
                let class = classes[index % classes.len()] as u32;
                annealer = Annealer::new(problem, &[Clause { terms: Vec::new(), class }], rng);
                if self.params.cover {
                    annealer.cover();
                }
            }
            Work::Anneal => {
                annealer = Annealer::new(problem, list, rng);
                annealer.anneal(FIRST_HEAT + (LAST_HEAT - FIRST_HEAT) * progress);
            }
            Work::Recombine => {
                let other = &lists[(index + rng.random_range(1..lists.len())) % lists.len()];
                let (receiver, donor) = if index == self.members.best() {
                    (best, other)
                } else if index == self.members.worst() && progress > 0.5 {
                    (best, list)
                } else {
                    (list, other)
                };
                annealer = Annealer::new(problem, receiver, rng);
                annealer.borrow_from(donor);
            }
        }
        annealer.list.clauses()
    }
}

impl Search<Lists> for Workshop<'_> {
    fn step(&mut self, evaluator: &mut Evaluator<'_, Lists>, rng: &mut Rng) -> Result<(), Stop> {
        if matches!(self.work, Work::Cover) && self.spent > 0.0 {
            return Err(Stop::Converged);
        }
        let best = evaluator.best().map(|best| best.genes[0].clone()).unwrap_or_default();
        let seeds: Vec<u64> = (0..self.members.len()).map(|_| rng.random()).collect();
        let rework = |(index, seed)| self.rework(index, &best, seeded(seed));
        let lists: Vec<Clauses> = seeds.into_par_iter().enumerate().map(rework).collect();
        self.members.points.all_mut().clone_from_slice(&lists);
        evaluator.evaluate_all(&mut self.members)?;
        let share = |list: &Clauses| share_of_spell(self.problem, list.len() - 1);
        self.spent += lists.iter().map(share).sum::<f64>();
        let is_last = match self.work {
            Work::Cover => self.params.effort == 0.0,
            // Rounding must not add a generation.
            Work::Anneal => self.spent > 0.999 * self.params.effort,
            Work::Recombine => false,
        };
        Err(if is_last { Stop::Iterations } else { Stop::Converged })
    }
}

impl Stage<Lists> for Workshop<'_> {
    fn members(&self) -> &Population<Clauses> {
        &self.members
    }

    fn admit(&mut self, genes: &[Clauses], cost: Cost, _: &mut Rng) {
        self.members.push(genes, cost);
    }

    fn release(&mut self, index: usize) {
        self.members.swap_remove(index);
    }
}

/// The list with the lowest cost that the cycle finds.
pub(super) fn search(problem: &Problem, params: &Params, seed: u64) -> Result<Clauses, Error> {
    let population = params.population;
    let stage = |work| {
        Box::new(Workshop { work, problem, members: Population::new(1), params, spent: 0.0 })
    };
    let mut cycle = Controller::new(Policy::Relay)
        .population(population)
        .stage("cover", stage(Work::Cover), Patience::Endless)
        .stage("anneal", stage(Work::Anneal), Patience::Endless);
    let mut evaluations_a_spell = 1.0;
    if params.recombine && population > 1 {
        cycle = cycle.stage("recombine", stage(Work::Recombine), Patience::Endless);
        evaluations_a_spell += 1.0;
    }
    let stall = STALLED_SPELLS * params.effort.max(1.0) * evaluations_a_spell;
    let cost =
        |list: &Clauses| if list.is_empty() { f64::MAX } else { List::new(problem, list).cost };
    let run = Run::new(Lists)
        .seed(seed)
        .budget(u64::MAX)
        .stall((stall as u64).max(4 * population as u64));
    Ok(run.drive(&mut cycle, &mut Closure(cost))?.best_point)
}
