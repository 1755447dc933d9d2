//! Plots of how a result changes with a swept parameter.

use std::collections::HashMap;

use eclose_core::Spec;
use eclose_plot::{Axis, Panel, Series};

use super::analysis::{Analysis, Outcome};
use super::limits::{MOST_PROBLEMS, MOST_SERIES};
use super::runs_csv::swept_keys;
use crate::Entry;

/// Entries that differ only in one parameter, each as its value and its index.
struct Line {
    label: String,
    members: Vec<(f64, usize)>,
}

fn lines(entries: &[&Entry], key: &str) -> Vec<Line> {
    let (mut lines, mut by_label) = (Vec::<Line>::new(), HashMap::new());
    for (index, entry) in entries.iter().enumerate() {
        let (swept, others): (Vec<_>, Vec<_>) =
            entry.swept.iter().partition(|(other, _)| other == key);
        let Some(x) = swept.first().and_then(|(_, value)| value.as_f64()) else { continue };
        let is_shown =
            |key: &str, value| key == "name" && entry.group.starts_with(&Spec::typed(value));
        let others = others.iter().filter(|(key, value)| !is_shown(key, value));
        let others: Vec<_> =
            others.map(|(key, value)| format!("{key}={}", Spec::typed(value))).collect();
        let label = if others.is_empty() {
            entry.group.clone()
        } else {
            format!("{} ({})", entry.group, others.join(", "))
        };
        let line = *by_label.entry(label.clone()).or_insert(lines.len());
        match lines.get_mut(line) {
            Some(line) => line.members.push((x, index)),
            None => lines.push(Line { label, members: vec![(x, index)] }),
        }
    }
    lines.iter_mut().for_each(|line| line.members.sort_by(|a, b| a.0.total_cmp(&b.0)));
    lines.retain(|line| line.members.len() > 1);
    lines
}

/// A labelled series of results, each as a value of the parameter, a problem and an algorithm.
type Results<'a> = (&'a str, Vec<(f64, &'a Outcome<'a>, usize)>);

fn panel(analysis: &Analysis<'_>, key: &str, title: &str, results: &[Results<'_>]) -> Panel {
    let all = || results.iter().flat_map(|(_, points)| points);
    let runtime = all().all(|(_, outcome, _)| analysis.shows_runtime(outcome));
    let result = |&(_, outcome, algorithm): &(f64, &Outcome<'_>, usize)| {
        if runtime {
            outcome.rows[algorithm].median_runtime
        } else {
            outcome.rows[algorithm].centre
        }
    };
    let x = Axis::suiting(key, all().map(|point| point.0), 8.0).ticks(all().map(|point| point.0));
    let y = Axis::suiting(
        analysis.value_label(runtime),
        all().map(|point| result(point).estimate),
        100.0,
    );
    let series = results.iter().map(|(label, points)| {
        Series::new(*label, points.iter().map(|point| result(point).at(point.0)))
    });
    Panel::lines(x, y, series).title(title)
}

/// The panels of each swept parameter: first the algorithms' parameters, then the problems'.
pub(super) fn sweeps(analysis: &Analysis<'_>, shown: &[usize]) -> [Vec<Vec<Panel>>; 2] {
    let (mut of_algorithms, mut of_problems) = (Vec::new(), Vec::new());
    let algorithms: Vec<&Entry> = analysis.plan.algorithms.iter().collect();
    for key in swept_keys(algorithms.iter().copied()) {
        let (lines, mut panels) = (lines(&algorithms, key), Vec::new());
        for outcome in analysis.problems.iter().take(MOST_PROBLEMS).filter(|_| !lines.is_empty()) {
            let points = |line: &Line| {
                line.members.iter().map(|&(x, algorithm)| (x, outcome, algorithm)).collect()
            };
            let results: Vec<Results<'_>> = lines
                .iter()
                .take(MOST_SERIES)
                .map(|line| (line.label.as_str(), points(line)))
                .collect();
            panels.push(panel(analysis, key, &outcome.problem.label, &results));
        }
        of_algorithms.push(panels);
    }
    let problems: Vec<&Entry> =
        analysis.plan.problems.iter().map(|problem| &problem.entry).collect();
    // These name a problem, and do not measure it.
    let is_quantity = |key: &&str| !["instance", "seed", "function"].contains(key);
    for key in swept_keys(problems.iter().copied()).into_iter().filter(is_quantity) {
        let mut panels = Vec::new();
        for line in lines(&problems, key).iter().take(MOST_PROBLEMS) {
            let points = |algorithm| {
                line.members
                    .iter()
                    .map(|&(x, problem)| (x, &analysis.problems[problem], algorithm))
                    .collect()
            };
            let results: Vec<Results<'_>> =
                shown.iter().map(|&index| (analysis.label(index), points(index))).collect();
            panels.push(panel(analysis, key, &line.label, &results));
        }
        of_problems.push(panels);
    }
    [of_algorithms, of_problems]
}
