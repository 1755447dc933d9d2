//! Scores on the BBOB functions.

use anyhow::{Result, bail};
use eclose_core::{Reals, Spec, derive_seed};
use eclose_problems::{Benchmark, Problem, problems};
use serde::{Deserialize, Serialize};

use super::solver::Solver;

/// Instances from here on played no part in choosing any setting.
const FIRST_INSTANCE: u64 = 101;

/// The evaluations for each variable at which a run is scored.
const CHECKPOINTS: [u64; 13] = [3, 5, 10, 20, 30, 50, 70, 100, 200, 300, 500, 700, 1000];

/// The share of 51 targets, from 10² down to 10⁻⁸ above the optimum, that a solver has reached.
#[derive(Serialize, Deserialize)]
pub(super) struct Score {
    pub(super) solver: String,
    pub(super) dimension: u64,
    pub(super) instances: u64,
    pub(super) evaluations_per_variable: u64,
    pub(super) score: f64,
    /// Without the five separable functions.
    pub(super) score_6_to_24: f64,
}

/// How far a solver is run in one dimension.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub(super) dimension: u64,
    pub(super) instances: u64,
    pub(super) evaluations_per_variable: u64,
}

pub(super) fn problem(function: u64, dimension: u64, instance: u64) -> Result<Benchmark<Reals>> {
    let spec = Spec::new("bbob").with("function", function).with("dimension", dimension);
    match problems().make(&spec.with("instance", FIRST_INSTANCE + instance))? {
        Problem::Reals(problem) => Ok(problem),
        Problem::Bits(_) => bail!("bbob is a real function"),
    }
}

pub(super) fn score(name: &str, solver: &mut Solver, extent: Extent) -> Result<Vec<Score>> {
    let Extent { dimension, instances, evaluations_per_variable } = extent;
    let budget = evaluations_per_variable * dimension;
    let runs = solver.repeat(24 * instances, |solver, index| {
        let (function, instance) = (index / instances, index % instances);
        let problem = problem(function + 1, dimension, instance)?;
        let optimum = problem.optimum().unwrap_or_default();
        let run = problem.run().seed(derive_seed(instance, [function as u8])).budget(budget);
        let trace = solver.solve(run.target(optimum + 0.99e-8), budget, &mut &problem)?.trace;
        Ok(CHECKPOINTS.map(|checkpoint| {
            let so_far = trace.iter().rfind(|step| step.evaluation <= checkpoint * dimension);
            let excess = so_far.map_or(f64::INFINITY, |step| step.value - optimum);
            let targets = (0..51).map(|k| 10f64.powf(2.0 - f64::from(k) / 5.0));
            targets.filter(|&target| excess <= target).count()
        }))
    })?;
    let share = |checkpoint: usize, first_function: u64| {
        let runs = &runs[((first_function - 1) * instances) as usize..];
        let reached: usize = runs.iter().map(|run| run[checkpoint]).sum();
        (1e4 * reached as f64 / (51 * runs.len()) as f64).round() / 1e4
    };
    let scores = CHECKPOINTS.into_iter().enumerate().map(|(k, checkpoint)| Score {
        solver: name.to_owned(),
        dimension,
        instances,
        evaluations_per_variable: checkpoint,
        score: share(k, 1),
        score_6_to_24: share(k, 6),
    });
    Ok(scores.filter(|score| score.evaluations_per_variable <= evaluations_per_variable).collect())
}
