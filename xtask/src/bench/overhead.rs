//! What eclose itself costs: around a closure, around an outside program, and to start.

use std::hint::black_box;
use std::io::{BufRead, BufReader, Write, stdin};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use clap::Args;
use eclose_core::{
    Closure, Cost, Evaluator, JsonSpace, Objective, Parallel, Reals, Rng, Run, Search, Space, Stop,
    random, seeded,
};
use eclose_plot::{TextTable, rounded};
use rand::RngExt;
use rand_distr::StandardNormal;
use serde_json::Value;

use super::Options;
use super::harness::{Contender, alternate, eclose_binary, median, output};

const DIMENSION: usize = 20;
const BOX: &str = "--reals 20 --lower -5 --upper 5";
const POPULATION: usize = 40;

#[derive(Args)]
pub(crate) struct Arguments {
    /// Be the outside program, and take this many milliseconds for each answer
    #[arg(long, hide = true)]
    answer_after: Option<u64>,
    /// Let those times be lognormal, with that mean and σ = 1
    #[arg(long, hide = true)]
    uneven: bool,
}

pub(crate) fn run(arguments: &Arguments, options: &Options) -> Result<()> {
    if let Some(milliseconds) = arguments.answer_after {
        return answer(Duration::from_millis(milliseconds), arguments.uneven);
    }
    let cli = Cli { eclose: eclose_binary()?, program: std::env::current_exe()? };
    let rounds = if options.quick { 1 } else { 5 };
    for (name, table) in [
        ("overhead-closure.csv", closure(rounds)?),
        ("overhead-threads.csv", threads(rounds)?),
        ("overhead-command.csv", cli.command(rounds)?),
        ("overhead-start.csv", cli.start(rounds * 20)?),
        ("overhead-workers.csv", cli.workers(if options.quick { 10 } else { 100 })?),
    ] {
        println!("{}", table.to_markdown());
        options.save(name, table.to_csv())?;
    }
    Ok(())
}

/// An objective that costs next to nothing: a hash of the point's text.
fn answer(pause: Duration, is_uneven: bool) -> Result<()> {
    for line in stdin().lines() {
        let hash = eclose_core::derive_seed(0, line?);
        let lognormal = || (seeded(hash).sample::<f64, _>(StandardNormal) - 0.5).exp();
        std::thread::sleep(if is_uneven { pause.mul_f64(lognormal()) } else { pause });
        println!("{}", hash % 1000);
    }
    Ok(())
}

/// An algorithm with no work of its own: it asks for the same points again and again.
struct Repeat<'a> {
    points: &'a [f64],
    as_batch: bool,
}

impl Search<Reals> for Repeat<'_> {
    fn step(&mut self, evaluator: &mut Evaluator<'_, Reals>, _: &mut Rng) -> Result<(), Stop> {
        if self.as_batch {
            return evaluator.evaluate_batch(self.points, &mut [Cost::FAILED; POPULATION]);
        }
        self.points.chunks_exact(DIMENSION).try_for_each(|x| evaluator.evaluate(x).map(drop))
    }
}

fn sample(count: usize) -> Result<(Reals, Vec<f64>)> {
    let (space, mut rng) = (Reals::cube(DIMENSION, -5.0, 5.0)?, seeded(1));
    let mut points = vec![0.0; count * DIMENSION];
    points.chunks_exact_mut(DIMENSION).for_each(|x| space.sample(x, &mut rng));
    Ok((space, points))
}

fn closure(rounds: usize) -> Result<TextTable> {
    const CALLS: usize = 4_000_000;
    let (space, points) = sample(POPULATION)?;
    let function = |x: &[f64]| black_box(x)[0];
    let nanoseconds = |start: Instant| start.elapsed().as_secs_f64() * 1e9 / CALLS as f64;
    let plain_loop = || {
        let start = Instant::now();
        for _ in 0..CALLS / POPULATION {
            points.chunks_exact(DIMENSION).for_each(|x| _ = black_box(function(x)));
        }
        Ok(nanoseconds(start))
    };
    let mut table = TextTable::new(["closure", "plain loop, ns", "eclose, ns", "added, ns"]);
    for (name, as_batch, watched) in [
        ("batches of 40", true, false),
        ("single points", false, false),
        ("batches, with a callback", true, true),
    ] {
        let through_eclose = || {
            let mut run = Run::new(space.clone()).budget(CALLS as u64);
            if watched {
                run = run.watch(|_| std::ops::ControlFlow::Continue(()));
            }
            let start = Instant::now();
            run.drive(&mut Repeat { points: &points, as_batch }, &mut Closure(function))?;
            Ok(nanoseconds(start))
        };
        let times = alternate(rounds, &mut [Box::new(plain_loop), Box::new(through_eclose)])?;
        table.push(row(name, [times[0], times[1], times[1] - times[0]]));
    }
    Ok(table)
}

/// `Parallel` beside one thread, from closures that it should keep to itself to slow ones.
fn threads(rounds: usize) -> Result<TextTable> {
    let space = Reals::cube(DIMENSION, -5.0, 5.0)?;
    let mut table = TextTable::new(["square roots", "one thread, µs", "Parallel, µs", "speed-up"]);
    for roots in [0, 30, 300, 600, 1_000, 3_000, 30_000, 300_000] {
        let function = |x: &[f64]| (0..roots).fold(x[0].abs(), |sum, _| (sum + 1.0).sqrt());
        let calls = (40_000_000 / (roots + 10u64)).next_multiple_of(POPULATION as u64);
        let microseconds = |objective: &mut dyn Objective<Reals>| {
            let (run, start) = (Run::new(space.clone()).budget(calls), Instant::now());
            run.optimize(&random::Params { population: POPULATION }, objective)?;
            Ok(start.elapsed().as_secs_f64() * 1e6 / calls as f64)
        };
        let alone = || microseconds(&mut Closure(function));
        let shared = || microseconds(&mut Parallel::new(function));
        let times = alternate(rounds, &mut [Box::new(alone), Box::new(shared)])?;
        table.push(row(&roots.to_string(), [times[0], times[1], times[0] / times[1]]));
    }
    Ok(table)
}

fn row(name: &str, figures: impl IntoIterator<Item = f64>) -> impl Iterator<Item = String> {
    [name.to_owned()].into_iter().chain(figures.into_iter().map(|figure| rounded(figure, 3)))
}

struct Cli {
    eclose: PathBuf,
    program: PathBuf,
}

impl Cli {
    fn optimize(&self, folder: &Path, answer_after: &str, flags: &str) -> Result<Value> {
        let program =
            format!("\"{}\" bench overhead --answer-after {answer_after}", self.program.display());
        let mut eclose = Command::new(&self.eclose);
        eclose.current_dir(folder).args(["optimize", "--json", "--command", &program]);
        Ok(serde_json::from_str(&output(eclose.args(flags.split_whitespace()))?)?)
    }

    /// The seconds that each evaluation of a whole command took, its start included.
    fn time(&self, flags: &str) -> Result<f64> {
        let folder = tempfile::tempdir()?;
        let start = Instant::now();
        let result = self.optimize(folder.path(), "0", flags)?;
        Ok(start.elapsed().as_secs_f64() / result["evaluations"].as_f64().context("no count")?)
    }

    /// The seconds for one line to the program and one back, with no eclose at all.
    fn bare_round_trip(&self, count: u32) -> Result<f64> {
        let (space, point) = sample(1)?;
        let request = space.point_text(&point) + "\n";
        let mut program = Command::new(&self.program);
        program.args(["bench", "overhead", "--answer-after", "0"]);
        let mut child = program.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (mut input, output) =
            child.stdin.take().zip(child.stdout.take()).context("no pipes")?;
        let mut answers = BufReader::new(output).lines();
        let start = Instant::now();
        for _ in 0..count {
            input.write_all(request.as_bytes())?;
            answers.next().context("no answer")??;
        }
        let time = start.elapsed() / count;
        drop(input);
        child.wait()?;
        Ok(time.as_secs_f64())
    }

    fn command(&self, rounds: usize) -> Result<TextTable> {
        const CALLS: u32 = 10_000;
        let cases = [
            ("20 reals", format!("{BOX} --algorithm random")),
            ("20 reals, with a journal", format!("{BOX} --algorithm random --journal run.jsonl")),
            ("20 reals, one at a time", format!("{BOX} --algorithm random:population=1")),
            ("20 reals, 2 workers", format!("{BOX} --algorithm random --workers 2")),
            ("1,000 bits", "--bits 1000 --algorithm random".to_owned()),
        ];
        let mut contenders: Vec<Contender> = vec![Box::new(|| self.bare_round_trip(CALLS))];
        for (_, flags) in &cases {
            contenders.push(Box::new(move || self.time(&format!("{flags} --budget {CALLS}"))));
        }
        let names = ["two pipes and no eclose"].into_iter().chain(cases.iter().map(|case| case.0));
        let mut table = TextTable::new(["--command", "µs an evaluation"]);
        for (name, time) in names.zip(alternate(rounds, &mut contenders)?) {
            table.push(row(name, [time * 1e6]));
        }
        Ok(table)
    }

    fn start(&self, rounds: usize) -> Result<TextTable> {
        let mut table = TextTable::new(["eclose", "ms"]);
        for arguments in ["--version", "list", "optimize --problem sphere --budget 1"] {
            let time = |_| {
                let start = Instant::now();
                output(Command::new(&self.eclose).args(arguments.split(' ')))?;
                Ok(start.elapsed().as_secs_f64() * 1e3)
            };
            table.push(row(arguments, [median((0..rounds).map(time).collect::<Result<_>>()?)]));
        }
        Ok(table)
    }

    fn workers(&self, pause: u64) -> Result<TextTable> {
        let mut table =
            TextTable::new(["algorithm", "8 workers, %", "32 workers, %", "8 in order, %"]);
        for algorithm in ["auto", "cma-es"] {
            let busy = |workers: u32, order: &str| {
                let budget = 20 * workers;
                let flags = format!("{BOX} --algorithm {algorithm} --budget {budget} {order}");
                self.busy_share(pause, workers, &flags).map(|share| 100.0 * share)
            };
            table.push(row(algorithm, [busy(8, "")?, busy(32, "")?, busy(8, "--in-order")?]));
        }
        Ok(table)
    }

    /// The share of the workers' time that went into evaluations, until the last one started.
    fn busy_share(&self, pause: u64, workers: u32, flags: &str) -> Result<f64> {
        let folder = tempfile::tempdir()?;
        let flags = format!("{flags} --workers {workers} --journal run.jsonl");
        self.optimize(folder.path(), &format!("{pause} --uneven"), &flags)?;
        let span = |line: &str| {
            let origin = &serde_json::from_str::<Value>(line).ok()?["origin"];
            origin["started"].as_f64().zip(origin["seconds"].as_f64())
        };
        let journal = std::fs::read_to_string(folder.path().join("run.jsonl"))?;
        let spans: Vec<_> = journal.lines().filter_map(span).collect();
        let starts = || spans.iter().map(|&(start, _)| start);
        let (first, last) = (starts().fold(f64::MAX, f64::min), starts().fold(0.0, f64::max));
        let busy: f64 = spans.iter().map(|(start, seconds)| seconds.min(last - start)).sum();
        Ok(busy / (last - first) / f64::from(workers))
    }
}
