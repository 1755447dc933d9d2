//! `eclose run` and `eclose resume`.

use std::io;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::Duration;

use anyhow::Result;
use clap::Args;
use eclose_experiment::{Experiment, RunOptions, Shard, Store};
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::json;

use super::output::{Output, noted, report};
use crate::options::{Interrupted, interrupt_flag, print, print_json};

pub(super) const EXAMPLES: &str = "\
Examples:
  eclose init
  eclose run compare.toml --dry-run
  eclose run compare.toml --out compare
  eclose run compare.toml --out compare --shard 0/4";

const INTERRUPTED: &str =
    "Interrupted. Every finished run is stored, and the same command goes on from here.";
/// How long the runs under way may take to finish after a signal.
const GRACE: Duration = Duration::from_secs(2);

#[derive(Args)]
pub(crate) struct Arguments {
    /// The experiment's TOML file; `eclose init` writes one
    config: PathBuf,
    /// The folder for its runs and its report
    #[arg(long, value_name = "DIR", required_unless_present = "dry_run")]
    out: Option<PathBuf>,
    /// Check the config and list the runs as CSV, but make none
    #[arg(long, conflicts_with = "json")]
    dry_run: bool,
    /// Use this seed, and not the config's
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    work: Work,
}

#[derive(Args)]
pub(crate) struct Resume {
    /// The experiment's folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    #[command(flatten)]
    work: Work,
}

#[derive(Args)]
struct Work {
    /// Make only part I of N, where I counts from 0
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Make the runs that failed again
    #[arg(long)]
    retry_failed: bool,
    #[command(flatten)]
    output: Output,
}

impl Work {
    fn options(&self) -> RunOptions {
        RunOptions {
            shard: self.shard.unwrap_or_default(),
            retry_failed: self.retry_failed,
            interrupt: None,
        }
    }
}

pub(super) fn run(arguments: &Arguments) -> Result<()> {
    let Arguments { config, out, dry_run, seed, work } = arguments;
    work.output.threads.apply()?;
    let experiment = Experiment::read_with_seed(config, *seed)?;
    match out {
        Some(out) if !dry_run => {
            complete(noted(Store::create(out, &experiment)?), &experiment, work)
        }
        _ => {
            let store = noted(Store::preview(out.as_deref(), &experiment)?);
            let (plan, options) = (experiment.plan(), work.options());
            store.list(&experiment, options.shard, io::stdout().lock())?;
            let size =
                format!("{} × {} × {}", plan.problems.len(), plan.algorithms.len(), plan.runs);
            eprintln!(
                "{size} = {} runs, of which {} would be made.",
                plan.run_count(),
                store.pending(&options)
            );
            Ok(())
        }
    }
}

pub(super) fn resume(Resume { folder, work }: &Resume) -> Result<()> {
    work.output.threads.apply()?;
    let store = noted(Store::open(folder)?);
    let experiment = store.experiment()?;
    complete(store, &experiment, work)
}

/// Makes the pending runs, and reports unless other shards have yet to finish.
fn complete(mut store: Store, experiment: &Experiment, work: &Work) -> Result<()> {
    let interrupt = interrupt_flag();
    thread::spawn(|| exit_after_grace(interrupt));
    let options = RunOptions { interrupt: Some(interrupt), ..work.options() };
    let (all, pending) = (store.plan().run_count(), store.pending(&options));
    eprintln!(
        "{}: {all} runs, {} stored, {pending} to make.",
        store.plan().name,
        all - store.missing()
    );
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} runs, {eta} left")?;
    let bar = ProgressBar::new(pending as u64).with_style(style);
    let result = store.run(experiment, &options, || bar.inc(1));
    bar.finish_and_clear();
    result?;
    if interrupt.load(Relaxed) {
        return Err(Interrupted(INTERRUPTED.into()).into());
    }
    match store.missing() {
        missing @ 1.. if work.shard.is_some() && work.output.json => {
            print_json(&json!({ "runs": all, "made": pending, "left": missing }))
        }
        missing @ 1.. if work.shard.is_some() => print(format_args!(
            "This shard is done. The other shards have {missing} of the {all} runs left."
        )),
        _ => report(&store, &work.output),
    }
}

/// A long run does not look at the flag. It is safe to leave, since nothing finished is buffered.
fn exit_after_grace(interrupt: &AtomicBool) {
    while !interrupt.load(Relaxed) {
        thread::sleep(GRACE / 20);
    }
    thread::sleep(GRACE);
    eprintln!("\n{INTERRUPTED}");
    std::process::exit(130);
}
