//! `eclose optimize`: one run on a benchmark problem or on a user's program.

mod arguments;
mod progress;
mod summary;

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::Result;
use eclose_command::{AnySpace, Options, Program, SpaceOptions};
use eclose_core::{
    Direction, Error, Journal, JsonSpace, Objective, Parallel, Report, Run, Spec, Stop,
};
use eclose_lifecycle::{Genome, algorithm};
use eclose_plot::Figure;
use eclose_problems::{Benchmark, Problem, problems};
use serde_json::Value;

use crate::files::{check_output, write};
use crate::options::{Interrupted, interrupt_flag, print, print_json};
pub(crate) use arguments::Arguments;
use progress::Bar;
use summary::Summary;

/// What is optimised, apart from the function itself.
struct Subject<S> {
    space: S,
    direction: Direction,
    /// The name that a journal knows it by.
    name: String,
    optimum: Option<f64>,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    arguments.search.threads.apply()?;
    let Arguments { output, program, .. } = arguments;
    check_output(output.plot.as_deref(), &[output.journal.as_deref(), program.space.as_deref()])?;
    match &arguments.problem {
        Some(spec) => run_problem(spec, arguments),
        None => run_command(arguments.command.as_deref().unwrap_or_default(), arguments),
    }
}

fn run_problem(spec: &Spec, arguments: &Arguments) -> Result<()> {
    fn subject<S: JsonSpace + Clone>(benchmark: &Benchmark<S>, name: String) -> Subject<S> {
        let (space, direction) = (benchmark.space().clone(), benchmark.direction());
        Subject { space, direction, name, optimum: benchmark.optimum() }
    }
    let name = problems().complete(spec)?.to_string();
    let bar = Bar::for_fast_objective();
    match problems().make(spec)? {
        Problem::Bits(bits) => optimize(&subject(&bits, name), &bits, arguments, &bar),
        Problem::Reals(reals) => {
            let objective = Parallel::new(|x: &[f64]| reals.value(x));
            optimize(&subject(&reals, name), objective, arguments, &bar)
        }
    }
}

fn run_command(command: &str, arguments: &Arguments) -> Result<()> {
    let flags = &arguments.program;
    let space = SpaceOptions {
        bits: flags.bits,
        reals: flags.reals,
        lower: flags.lower.clone(),
        upper: flags.upper.clone(),
        space: flags.space.clone(),
    };
    let space = space.build()?;
    let bar = Bar::for_slow_objective();
    let options = Options {
        workers: flags.workers,
        timeout: flags.timeout,
        interrupt: Some(interrupt_flag()),
        note: bar.note(),
        show_stderr: flags.show_stderr,
        ..Options::default()
    };
    let program = Program::new(command, options)?;
    let direction = if flags.maximize { Direction::Maximize } else { Direction::Minimize };
    let (name, optimum) = (command.trim().to_owned(), None);
    match space {
        AnySpace::Bits(space) => {
            optimize(&Subject { space, direction, name, optimum }, program, arguments, &bar)
        }
        AnySpace::Reals(space) => {
            optimize(&Subject { space, direction, name, optimum }, program, arguments, &bar)
        }
    }
}

fn optimize<S: Genome + JsonSpace + Clone>(
    subject: &Subject<S>,
    mut objective: impl Objective<S>,
    arguments: &Arguments,
    bar: &Bar,
) -> Result<()> {
    let algorithm = algorithm(&arguments.algorithm)?;
    let interrupt = interrupt_flag();
    let run = configure(subject, arguments)?.watch(|progress| {
        bar.show(progress);
        if interrupt.load(Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    if arguments.command.is_some() && arguments.limits.budget.is_none() {
        let budget = Run::default_budget(&subject.space);
        bar.note()(&format!("With no --budget, the run ends within {budget} evaluations."));
    }
    let result = run.optimize(&algorithm, &mut objective);
    // A program's last words come before the result.
    drop(objective);
    bar.clear();
    let report = match result {
        Err(Error::NoValidValue { .. }) if interrupt.load(Relaxed) => {
            return Err(Interrupted("interrupted before any valid value".into()).into());
        }
        result => result?,
    };

    let summary = Summary::new(subject, &report, &arguments.algorithm)?;
    let printed = if arguments.output.json { print_json(&summary) } else { print(&summary) };
    if let Some(path) = &arguments.output.plot {
        plot(&report, path)?;
    }
    if let Some(error) = report.error {
        return Err(error.into());
    }
    if report.stop == Stop::Interrupted {
        let resume = arguments.output.journal.as_ref().map(|_| "; the same command resumes");
        return Err(Interrupted(format!("interrupted{}", resume.unwrap_or_default())).into());
    }
    printed
}

fn configure<'a, S: JsonSpace + Clone>(
    Subject { space, direction, name, .. }: &Subject<S>,
    arguments: &Arguments,
) -> Result<Run<'a, S>> {
    let Arguments { limits, output, .. } = arguments;
    let mut run = Run::new(space.clone())
        .direction(*direction)
        .seed(arguments.search.seed)
        .budget(limits.budget.unwrap_or_else(|| Run::default_budget(space)))
        .target(limits.target)
        .time_limit(limits.time_limit)
        .stall(limits.stall)
        .iterations(limits.iterations)
        .cache(arguments.cache || arguments.command.is_some())
        .noisy(arguments.noisy);
    if let Some(start) = &arguments.start {
        run = run.start(space.point(&space.read_start(&spell_out(start, space.dimension()))?));
    }
    Ok(match &output.journal {
        Some(path) if output.same_objective => run.journal(path),
        Some(path) => run.journal(Journal::of(name, path)),
        None => run,
    })
}

/// Turns a run of 0s and 1s into an array: of its digits, or of one number if one is wanted.
fn spell_out(start: &Value, dimension: usize) -> Value {
    match start.as_str() {
        Some(digits) if dimension == 1 => digits.parse::<f64>().into_iter().collect(),
        Some(digits) => digits.bytes().map(|digit| digit - b'0').collect(),
        None => start.clone(),
    }
}

fn plot<S: JsonSpace>(report: &Report<S>, path: &Path) -> Result<()> {
    let figure = Figure::of_run(report);
    let as_numbers = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("csv"));
    let contents = if as_numbers { figure.numbers().to_csv() } else { figure.to_svg() };
    write(path, contents)
}
