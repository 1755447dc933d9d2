//! `auto` and some of its stages alone, on problems of choosing a subset.

use anyhow::Result;
use eclose_core::{Bits, Run};
use eclose_lifecycle::algorithm;
use eclose_plot::TextTable;

use super::subset_problems::{KINDS, Kind};

const INSTANCES: u64 = 5;
const BUDGETS: [u64; 2] = [1_000, 10_000];

/// The first one's shortfall at the first budget is the unit of regret.
const ALGORITHMS: [&str; 4] = ["hill-climb", "pyramid", "exchange", "auto"];

/// The mean regret of each algorithm at each budget.
pub(super) fn compare(runs: u64) -> Result<TextTable> {
    let columns = BUDGETS.map(|budget| ALGORITHMS.map(|name| format!("{name}, {budget}")));
    let mut table =
        TextTable::new(["problem", "bits"].map(String::from).into_iter().chain(columns.concat()));
    let mut means = vec![0.0; BUDGETS.len() * ALGORITHMS.len()];
    let cells = |regrets: &[f64]| regrets.iter().map(|regret| format!("{regret:.2}")).collect();
    for kind in &KINDS {
        let shortfalls = shortfalls(kind, runs)?;
        let regrets: Vec<f64> = shortfalls.iter().map(|total| total / shortfalls[0]).collect();
        means.iter_mut().zip(&regrets).for_each(|(mean, one)| *mean += one / KINDS.len() as f64);
        table.push([vec![kind.name.to_owned(), kind.bits.to_string()], cells(&regrets)].concat());
    }
    table.push([vec!["mean".to_owned(), String::new()], cells(&means)].concat());
    Ok(table)
}

/// For each budget and algorithm, the sum over its runs of how far each stayed above the best
/// value that any run found on that instance.
fn shortfalls(kind: &Kind, runs: u64) -> Result<Vec<f64>> {
    let mut totals = vec![0.0; BUDGETS.len() * ALGORITHMS.len()];
    for instance in 0..INSTANCES.min(runs) {
        let (function, mut values) = (kind.instance(instance), Vec::new());
        for seed in (instance..runs).step_by(INSTANCES as usize) {
            for (column, name) in ALGORITHMS.into_iter().enumerate() {
                let run = Run::new(Bits::new(kind.bits)?).seed(seed).budget(BUDGETS[1]);
                let trace = run.minimize(&algorithm(&name.parse()?)?, &function)?.trace;
                for (index, budget) in BUDGETS.into_iter().enumerate() {
                    let best = trace.iter().rfind(|step| step.evaluation <= budget);
                    let feasible = best.filter(|best| best.violation == 0.0);
                    let value = feasible.map_or(f64::INFINITY, |best| best.value);
                    values.push((index * ALGORITHMS.len() + column, value));
                }
            }
        }
        let best = values.iter().map(|&(_, value)| value).fold(f64::INFINITY, f64::min);
        values.into_iter().for_each(|(column, value)| totals[column] += value - best);
    }
    Ok(totals)
}
