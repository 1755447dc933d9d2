//! Times the cmaes crate on Rosenbrock.

use cmaes::{CMAESOptions, DVector};
use peers::{BOUND, rosenbrock, time};

fn main() {
    time(|dimension, population, generations| {
        let mut search = CMAESOptions::new(vec![BOUND / 3.0; dimension], BOUND / 2.0)
            .population_size(population)
            .max_generations(generations)
            .seed(1)
            .build(|x: &DVector<f64>| rosenbrock(x.as_slice()))
            .expect("the options are valid");
        search.run();
        search.function_evals()
    });
}
