//! The time to the optimum beside PyPI's `gomea`, which gets its values from us through a pipe.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use eclose_core::{Bits, Space};
use eclose_plot::{TextTable, rounded};

use super::families::{chosen, in_turn};
use super::instance::{Efforts, Instance, whole};
use crate::bench::Options;
use crate::bench::harness::{geometric_mean, median};

/// The evaluations after which gomea has not finished. It is then not run again on that family.
const BUDGET: u64 = 400_000;

pub(super) fn compare(folder: Option<&Path>, options: &Options) -> Result<TextTable> {
    let runs = if options.quick { 1 } else { 5 };
    let mut table =
        TextTable::new(["family", "gomea's evaluations", "gomea, ms", "auto, ms", "ratio"]);
    let mut ratios = Vec::new();
    for family in chosen(options) {
        let instances = family.instances(folder)?;
        let mut theirs = Efforts::default();
        for seed in 0..runs {
            run_gomea(&in_turn(&instances, seed), seed, &mut theirs, options)?;
            if theirs.solved() == 0 {
                break;
            }
        }
        let ours = median(Efforts::of("auto", 4 * runs, |seed| in_turn(&instances, seed))?.seconds);
        let evaluations = theirs.median();
        let seconds = evaluations.is_finite().then(|| median(theirs.seconds));
        ratios.extend(seconds.map(|seconds| seconds / ours));
        table.push([
            family.label(),
            whole(evaluations),
            seconds.map(|seconds| rounded(1e3 * seconds, 3)).unwrap_or_default(),
            rounded(1e3 * ours, 2),
            seconds.map(|seconds| whole(seconds / ours)).unwrap_or_default(),
        ]);
    }
    table.push(["geometric mean", "", "", "", &whole(geometric_mean(&ratios))]);
    Ok(table)
}

fn run_gomea(
    instance: &Instance,
    seed: u64,
    efforts: &mut Efforts,
    options: &Options,
) -> Result<()> {
    let target = instance.optimum.context("an instance has no optimum")?;
    let mut command = options.python_peer("gomea_run.py");
    command.args([instance.space.dimension().to_string(), target.to_string()]);
    command.args([BUDGET, seed + 1].map(|number| number.to_string()));
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let (mut answers, questions) =
        child.stdin.take().zip(child.stdout.take()).context("no pipes")?;
    let (mut evaluations, mut is_solved) = (0, false);
    for line in BufReader::new(questions).lines() {
        let line = line?;
        if let Some(seconds) = line.strip_prefix("seconds ") {
            efforts.push(is_solved, evaluations, seconds.parse()?);
            break;
        }
        let mut genes = vec![0; instance.space.width()];
        line.match_indices('1').for_each(|(bit, _)| Bits::flip(&mut genes, bit));
        let value = instance.value(&genes);
        evaluations += u64::from(!is_solved);
        is_solved |= value >= target;
        answers.write_all(format!("{value}\n").as_bytes())?;
    }
    ensure!(child.wait()?.success(), "{command:?} failed");
    Ok(())
}
