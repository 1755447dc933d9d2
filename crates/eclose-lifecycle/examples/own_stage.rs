//! Differential evolution as a stage of your own: alone, in a relay after PSO, and as one more
//! stage of `auto`.

use eclose_core::{
    Cost, Evaluator, Population, Rng, Search, Space, Stage, check_population, check_range, populate,
};
use eclose_lifecycle::{
    Algorithm, Auto, Controller, Error, Patience, Policy, Reals, Run, Stop, algorithm,
};
use rand::RngExt;

#[derive(Clone, Copy)]
struct Params {
    population: usize,
    weight: f64,
}

impl Algorithm<Reals> for Params {
    fn build(&self, space: &Reals) -> Result<Box<dyn Stage<Reals>>, Error> {
        check_population("population", self.population, 1, space.width())?;
        check_range("weight", self.weight, 0.0..=2.0)?;
        let empty = Population::new(space.width());
        Ok(Box::new(Differential { params: *self, members: empty.clone(), trials: empty }))
    }
}

struct Differential {
    params: Params,
    members: Population<f64>,
    trials: Population<f64>,
}

impl Search<Reals> for Differential {
    fn step(&mut self, evaluator: &mut Evaluator<'_, Reals>, rng: &mut Rng) -> Result<(), Stop> {
        if self.members.is_empty() {
            return populate(self, self.params.population, evaluator, rng);
        }
        let Self { params, members, trials } = self;
        trials.resize(members.len());
        for index in 0..members.len() {
            let [a, b, c] =
                [(); 3].map(|()| members.points.row(rng.random_range(0..members.len())));
            let trial = trials.points.row_mut(index);
            for (i, x) in trial.iter_mut().enumerate() {
                let mutant = a[i] + params.weight * (b[i] - c[i]);
                *x = if rng.random_bool(0.5) { mutant } else { members.points.row(index)[i] };
            }
            evaluator.space().clamp(trial);
        }
        evaluator.evaluate_all(trials)?;
        for index in 0..members.len() {
            if trials.costs[index] <= members.costs[index] {
                members.set(index, trials.points.row(index), trials.costs[index]);
            }
        }
        Ok(())
    }
}

impl Stage<Reals> for Differential {
    fn members(&self) -> &Population<f64> {
        &self.members
    }

    fn admit(&mut self, genes: &[f64], cost: Cost, _rng: &mut Rng) {
        self.members.push(genes, cost);
    }

    fn release(&mut self, index: usize) {
        self.members.swap_remove(index);
    }

    fn preferred_size(&self) -> usize {
        self.params.population
    }
}

fn main() -> Result<(), Error> {
    let space = Reals::cube(5, -5.0, 5.0)?;
    let function = |x: &[f64]| x.iter().map(|x| x * x - (6.0 * x).cos() + 1.0).sum::<f64>();
    let differential = Params { population: 30, weight: 0.6 };

    let alone = Run::new(space.clone()).minimize(&differential, function)?;
    println!("alone: {:e}", alone.best_value);

    let pso = algorithm::<Reals>(&"pso".parse()?)?;
    let mut cycle = Controller::new(Policy::Relay)
        .stage("pso", pso.build(&space)?, Patience::Iterations(10))
        .stage("differential", differential.build(&space)?, Patience::Iterations(50));
    let together =
        Run::new(space.clone()).drive(&mut cycle, &mut eclose_core::Closure(function))?;
    println!("after PSO: {:e}", together.best_value);

    let stage = differential.build(&space)?;
    let mut portfolio = Auto::controller(&space)?.stage("differential", stage, Patience::Endless);
    let report = Run::new(space).drive(&mut portfolio, &mut eclose_core::Closure(function))?;
    println!("in auto: {:e}", report.best_value);
    if let Some(log) = report.findings.stages {
        println!("{:?} spent {:?}", log.names, log.evaluations);
    }
    Ok(())
}
