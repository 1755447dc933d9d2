//! The verdict and the state of an experiment, for the top of its report and for a terminal.

use std::path::PathBuf;

use serde::Serialize;

use super::analysis::Analysis;
use super::verdict;
use crate::Store;
use crate::outputs::PAGE;

/// What a report opens with.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// Who won, in a sentence.
    pub headline: String,
    /// How surely, in a few more.
    pub evidence: Vec<String>,
    /// The label of the algorithm that beat every other: on each problem, or over all of them.
    pub winner: Option<String>,
    /// The runs of the plan.
    pub runs: usize,
    /// Which of them are missing, if any are.
    pub missing: Option<String>,
    /// How many failed, and why, if any did.
    pub failures: Option<String>,
    /// The labels of the problems on which every run failed.
    pub broken: Vec<String>,
    /// The page that was written.
    pub report: PathBuf,
}

impl Summary {
    pub(super) fn of(store: &Store, analysis: &Analysis<'_>) -> Self {
        let (runs, missing) = (store.plan().run_count(), store.missing());
        let (mut headline, evidence) = verdict::verdict(analysis);
        if missing > 0 {
            headline = format!("Unfinished. {headline}");
        }
        let rows = || {
            analysis.problems.iter().flat_map(|outcome| {
                outcome.rows.iter().enumerate().map(move |row| (outcome.problem, row))
            })
        };
        let failed: usize = rows().map(|(_, (_, row))| row.failed).sum();
        let failures = rows().find_map(|(problem, (algorithm, row))| {
            let (algorithm, problem, error) = (analysis.label(algorithm), &problem.label, row.first_error.as_ref()?);
            Some(format!("{failed} of {runs} runs failed, and count as the worst results. The first, of {algorithm} on {problem}: {error}"))
        });
        let broken = analysis.problems.iter().filter(|outcome| {
            outcome.rows.iter().all(|row| row.failed == store.plan().runs as usize)
        });
        let leader = analysis.order()[0];
        let won_overall =
            analysis.overall.as_ref().is_some_and(|(_, contest)| contest.winner.is_some());
        let won = missing == 0
            && store.plan().algorithms.len() > 1
            && (won_overall || analysis.tally(leader)[0] == analysis.problems.len());
        Self {
            headline,
            evidence,
            winner: won.then(|| analysis.label(leader).to_owned()),
            runs,
            missing: (missing > 0).then(|| {
                format!(
                    "{missing} of {runs} runs are missing:\n  {}",
                    store.missing_runs().join("\n  ")
                )
            }),
            failures,
            broken: broken.map(|outcome| outcome.problem.label.clone()).collect(),
            report: store.folder().join(PAGE),
        }
    }
}
