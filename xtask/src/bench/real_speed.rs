//! Time per evaluation of the real algorithms on Rosenbrock, the objective included.

use std::hint::black_box;
use std::process::Command;
use std::time::Instant;

use anyhow::{Result, bail};
use eclose_core::{Lanes, Reals, Space, Spec, seeded};
use eclose_lifecycle::algorithm;
use eclose_plot::TextTable;
use eclose_problems::{Benchmark, Problem, problems};

use super::Options;
use super::harness::{Contender, alternate, output, rust_peer};

const POPULATION: u64 = 40;

/// A program that takes a dimension, a population and a number of generations, and prints
/// nanoseconds per evaluation.
struct Peer<'a> {
    name: &'static str,
    of: &'static str,
    command: Box<dyn Fn() -> Command + 'a>,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let rounds = if options.quick { 1 } else { 5 };
    let peers = installed_peers(options);
    let mut table =
        TextTable::new(["algorithm", "D", "ours, ns", "floor, ns", "peer", "peer, ns", "ratio"]);
    for (name, dimensions) in [
        ("pso", &[10, 37, 100, 1000][..]),
        ("ga", &[10, 37, 100, 1000]),
        ("cma-es", &[10, 37, 100]),
    ] {
        for &dimension in dimensions {
            let problem = rosenbrock(dimension)?;
            // Few enough generations that CMA-ES has not converged.
            let generations = if name == "cma-es" { 150 } else { 60_000 / dimension };
            let spec = Spec::new(name).with("population", POPULATION);
            let rivals: Vec<&Peer> = peers.iter().filter(|peer| peer.of == name).collect();
            let mut contenders: Vec<Contender> = vec![
                Box::new(|| Ok(time(&problem, &spec, generations * POPULATION)?.0)),
                Box::new(|| Ok(floor(&problem))),
            ];
            for peer in &rivals {
                contenders.push(Box::new(|| {
                    let arguments = [dimension, POPULATION, generations].map(|n| n.to_string());
                    Ok(output((peer.command)().args(arguments))?.trim().parse()?)
                }));
            }
            let times = alternate(rounds, &mut contenders)?;
            let fastest = rivals.iter().zip(&times[2..]).min_by(|a, b| a.1.total_cmp(b.1));
            let theirs = fastest.map_or_else(Default::default, |(peer, time)| {
                [peer.name.to_owned(), format!("{time:.0}"), format!("{:.1}", time / times[0])]
            });
            let ours = [
                name.to_owned(),
                dimension.to_string(),
                format!("{:.0}", times[0]),
                format!("{:.0}", times[1]),
            ];
            table.push(ours.into_iter().chain(theirs));
        }
    }
    let cycles = cycle_overhead(rounds * 3)?;
    println!("{}\n{}", table.to_markdown(), cycles.to_markdown());
    options.save("real-speed.md", table.to_markdown())?;
    options.save("cycle-overhead.md", cycles.to_markdown())
}

fn installed_peers(options: &Options) -> Vec<Peer<'_>> {
    let mut peers = Vec::new();
    for (name, of) in [("argmin", "pso"), ("cmaes", "cma-es")] {
        if let Some(binary) = rust_peer(name) {
            peers.push(Peer { name, of, command: Box::new(move || Command::new(&binary)) });
        }
    }
    if options.has_python_peer("pygmo") {
        for of in ["pso", "ga"] {
            let command = Box::new(move || {
                let mut command = options.python_peer("pagmo_speed.py");
                command.arg(of);
                command
            });
            peers.push(Peer { name: "pagmo", of, command });
        }
    }
    peers
}

/// Each cycle beside what its stages take alone for the same shares of the evaluations.
fn cycle_overhead(rounds: usize) -> Result<TextTable> {
    let mut table = TextTable::new(["cycle", "D", "cycle, ns", "stages alone, ns", "overhead, %"]);
    for stages in ["pso", "pso+ga", "pso+memetic", "pso+ga+hill-climb"] {
        for dimension in [10, 100, 1000] {
            let (problem, budget) = (rosenbrock(dimension)?, 3_000_000 / dimension.min(100));
            let cycle =
                Spec::new("life-cycle").with("stages", stages).with("population", POPULATION);
            let shares = time(&problem, &cycle, budget)?.1;
            let mut specs = vec![cycle];
            specs.extend(
                Spec::parse_list(stages)?
                    .into_iter()
                    .map(|spec| spec.with("population", POPULATION)),
            );
            let mut contenders: Vec<Contender> = Vec::new();
            for spec in &specs {
                contenders.push(Box::new(|| Ok(time(&problem, spec, budget)?.0)));
            }
            let times = alternate(rounds, &mut contenders)?;
            let alone: f64 = shares.iter().zip(&times[1..]).map(|(share, time)| share * time).sum();
            let figures =
                [times[0], alone, 100.0 * (times[0] / alone - 1.0)].map(|x| format!("{x:.0}"));
            table.push([stages.to_owned(), dimension.to_string()].into_iter().chain(figures));
        }
    }
    Ok(table)
}

fn rosenbrock(dimension: u64) -> Result<Benchmark<Reals>> {
    match problems().make(&Spec::new("rosenbrock").with("dimension", dimension))? {
        Problem::Reals(problem) => Ok(problem),
        Problem::Bits(_) => bail!("rosenbrock is a real function"),
    }
}

/// Nanoseconds per evaluation, and each stage's share of the evaluations.
fn time(mut problem: &Benchmark<Reals>, spec: &Spec, budget: u64) -> Result<(f64, Vec<f64>)> {
    let algorithm = algorithm::<Reals>(spec)?;
    let start = Instant::now();
    let report = problem.run().budget(budget).optimize(&algorithm, &mut problem)?;
    let per_evaluation = |amount: f64| amount / report.evaluations as f64;
    let time = per_evaluation(start.elapsed().as_nanos() as f64);
    let spent = report.findings.stages.iter().flat_map(|log| &log.evaluations);
    Ok((time, spent.map(|&spent| per_evaluation(spent as f64)).collect()))
}

/// Nanoseconds for the objective and one random number a coordinate, with no algorithm.
fn floor(problem: &Benchmark<Reals>) -> f64 {
    let width = problem.space().width();
    let (mut lanes, mut points) =
        (Lanes::new(&mut seeded(1)), vec![0.0; width * POPULATION as usize]);
    let (start, batches) = (Instant::now(), 200);
    for _ in 0..batches {
        lanes.fill_unit(&mut points);
        black_box(points.chunks(width).map(|point| problem.value(point)).sum::<f64>());
    }
    start.elapsed().as_nanos() as f64 / (batches * POPULATION) as f64
}
