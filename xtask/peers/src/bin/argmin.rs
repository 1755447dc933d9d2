//! Times argmin's particle swarm on Rosenbrock.

use argmin::core::{CostFunction, Error, Executor, State};
use argmin::solver::particleswarm::ParticleSwarm;
use peers::{BOUND, rosenbrock, time};

struct Rosenbrock;

impl CostFunction for Rosenbrock {
    type Param = Vec<f64>;
    type Output = f64;

    fn cost(&self, x: &Vec<f64>) -> Result<f64, Error> {
        Ok(rosenbrock(x))
    }
}

fn main() {
    time(|dimension, population, generations| {
        let swarm =
            ParticleSwarm::new((vec![-BOUND; dimension], vec![BOUND; dimension]), population);
        let executor = Executor::new(Rosenbrock, swarm).timer(false);
        let result = executor.configure(|state| state.max_iters(generations as u64)).run();
        (result.expect("the run ends").state.get_iter() as usize + 1) * population
    });
}
