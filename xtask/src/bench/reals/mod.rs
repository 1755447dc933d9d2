//! How few evaluations `auto` needs on real vectors, beside pycma, SciPy, nevergrad and Optuna.

mod bbob;
mod own_time;
mod practical;
mod report;
mod solver;

use anyhow::Result;
use clap::Args;
use eclose_core::{Reals, Spec};
use eclose_lifecycle::{Genome, algorithm};
use serde::{Deserialize, Serialize};
use serde_json::json;

use self::bbob::{Extent, Score};
use self::practical::TASKS;
use self::solver::{Peer, Solver};
use super::Options;
use super::harness::median;

const DIMENSIONS: [u64; 5] = [2, 5, 10, 20, 40];
const PARTS: [&str; 8] = ["ours", "ablation", "time", "pycma", "slsqp", "de", "ngopt", "optuna"];
const BBOB: &str = "reals-bbob.csv";
const PRACTICAL: &str = "reals-practical.csv";

#[derive(Args)]
pub(crate) struct Arguments {
    /// The parts to run. The saved rows of the others stay
    #[arg(long, value_delimiter = ',', value_parser = PARTS, default_values = PARTS)]
    only: Vec<String>,
    /// The dimensions of the BBOB functions. The ten other problems are run with the first, 2
    #[arg(long, value_delimiter = ',', default_values_t = DIMENSIONS)]
    dimensions: Vec<u64>,
}

/// A solver, and how far its speed lets it run.
struct Entrant {
    name: String,
    solver: Solver,
    bbob: Vec<Extent>,
    /// The budgets on the practical problems, and the seeds for each.
    practical: (&'static [u64], u64),
}

/// A solver's median result on a practical problem.
#[derive(Serialize, Deserialize)]
struct Median {
    solver: String,
    problem: String,
    evaluations: u64,
    seeds: u64,
    value: f64,
}

pub(crate) fn run(arguments: &Arguments, options: &Options) -> Result<()> {
    let wanted = |part: &str| arguments.only.iter().any(|only| only == part);
    let has =
        |dimension| arguments.dimensions.contains(&dimension) && (!options.quick || dimension <= 5);
    for Entrant { name, mut solver, bbob, practical } in entrants(wanted, options)? {
        eprintln!("running {name}");
        let (budgets, seeds) = (practical.0, if options.quick { 1 } else { practical.1 });
        for &evaluations in budgets
            .iter()
            .filter(|&&budget| has(DIMENSIONS[0]) && (!options.quick || budget < 1_000))
        {
            let mut medians = Vec::new();
            for task in &TASKS {
                let value = median(solver.repeat(seeds, |solver, repeat| {
                    Ok(task.judge(1 + repeat, evaluations, |run, objective| {
                        solver.solve(run, evaluations, objective)
                    })?)
                })?);
                let (solver, problem) = (name.clone(), task.name.to_owned());
                medians.push(Median { solver, problem, evaluations, seeds, value });
            }
            options
                .replace_rows(PRACTICAL, medians, |row| (row.solver.clone(), row.evaluations))?;
        }
        for extent in bbob.into_iter().filter(|extent| has(extent.dimension)) {
            let short = Extent { instances: 1, evaluations_per_variable: 100, ..extent };
            let scores =
                bbob::score(&name, &mut solver, if options.quick { short } else { extent })?;
            options.replace_rows(BBOB, scores, |score| (score.solver.clone(), score.dimension))?;
        }
    }
    let scores: Vec<Score> = options.saved_rows(BBOB)?;
    println!("{}", report::bbob_table(&scores).to_markdown());
    let medians: Vec<Median> = options.saved_rows(PRACTICAL)?;
    for ablation in [false, true] {
        println!("{}", report::practical_table(&medians, ablation).to_markdown());
    }
    options.save("reals-curves.svg", report::curves(&scores, false).to_svg())?;
    options.save("reals-ablation.svg", report::curves(&scores, true).to_svg())?;
    if wanted("time") {
        let times = own_time::table(options)?;
        println!("{}", times.to_markdown());
        options.save("reals-time.csv", times.to_csv())?;
    }
    Ok(())
}

fn entrants(wanted: impl Fn(&str) -> bool, options: &Options) -> Result<Vec<Entrant>> {
    let extents = |dimensions: &[u64], instances, evaluations_per_variable| -> Vec<Extent> {
        dimensions
            .iter()
            .map(|&dimension| Extent { dimension, instances, evaluations_per_variable })
            .collect()
    };
    let (both, none): ((&[u64], _), (&[u64], _)) = ((&[300, 10_000], 15), (&[], 0));
    let mut entrants = Vec::new();
    let mut enter = |name: &str, solver, bbob, practical| {
        entrants.push(Entrant { name: name.to_owned(), solver, bbob, practical });
    };
    if wanted("ours") {
        let all = extents(&DIMENSIONS, 15, 1000);
        for (name, bbob, practical) in
            [("auto", all.clone(), both), ("cma-es", all, none), ("random", vec![], both)]
        {
            enter(name, Solver::Ours(algorithm(&name.parse()?)?.into()), bbob, practical);
        }
    }
    if wanted("ablation") {
        let stages = Spec::parse_list(Reals::AUTO_STAGES)?;
        let without_stage = stages.iter().map(|left_out| {
            let rest = stages.iter().filter(|&stage| stage != left_out);
            (left_out.name.as_str(), json!(rest.collect::<Vec<_>>()))
        });
        let plain = Reals::AUTO_STAGES.replace("surrogate=true", "surrogate=false");
        for (part, stages) in without_stage.chain([("surrogate", json!(plain))]) {
            let spec = Spec::new("life-cycle").with("policy", "portfolio").with("stages", stages);
            let solver = Solver::Ours(algorithm(&spec)?.into());
            enter(&format!("{}{part}", report::ABLATED), solver, extents(&[5, 20], 15, 1000), both);
        }
    }
    let by_speed = |few| [extents(&[2, 5], few, 1000), extents(&[20, 10, 40], 1, 1000)].concat();
    for (name, module, bbob, practical) in [
        ("pycma", "cma", by_speed(5), none),
        ("slsqp", "scipy", by_speed(3), none),
        ("de", "scipy", extents(&[2, 5, 10], 1, 1000), (&[10_000][..], 5)),
        ("ngopt", "nevergrad", extents(&[2, 5], 1, 100), none),
        ("optuna", "optuna", vec![], (&[300], 5)),
    ] {
        let is_slow = matches!(name, "ngopt" | "optuna");
        if wanted(name) && !(options.quick && is_slow) && options.has_python_peer(module) {
            enter(name, Solver::Peer(Peer::start(name, options)?), bbob, practical);
        }
    }
    Ok(entrants)
}
