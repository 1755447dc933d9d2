//! Turning a store into `runs.csv`, tables, figures and `report.html`.

mod analysis;
mod contest;
mod figures;
mod html;
mod measure;
mod runs_csv;
mod sample;
mod sheet;
mod sweeps;
mod tables;
mod verdict;

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use eclose_core::{stream_atomically, write_atomically};
use rayon::prelude::*;
use serde::Serialize;

use crate::{Error, Store};
use analysis::Analysis;

const RUNS: &str = "runs.csv";
const PAGE: &str = "report.html";
const TABLES: [&str; 4] = ["ranks", "summary", "means", "tests"];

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

impl Store {
    /// Writes `runs.csv`, `report.html`, `tables/` and `figures/` from the runs that are stored.
    pub fn report(&self) -> Result<Summary, Error> {
        let (folder, runs) = (self.folder(), self.folder().join(RUNS));
        let analysis = stream_atomically(&runs, |file| Analysis::new(self, file));
        let analysis = analysis
            .map_err(|cause: io::Error| cause.downcast().unwrap_or_else(Error::writing(&runs)))?;
        let (sheets, galleries) = (tables::tables(&analysis), figures::galleries(self, &analysis)?);
        let summary = self.summary(&analysis);

        let mut files =
            vec![(folder.join(PAGE), html::page(self, &analysis, &summary, &sheets, &galleries))];
        for sheet in &sheets {
            let (path, readable) = (folder.join("tables").join(sheet.name), sheet.readable());
            let formats = [
                ("csv", sheet.exact().to_csv()),
                ("md", readable.to_markdown()),
                ("tex", readable.to_latex()),
            ];
            files.extend(formats.map(|(ending, text)| (path.with_extension(ending), text)));
        }
        for (name, figure, svg) in galleries.into_iter().flat_map(|gallery| gallery.figures) {
            let path = folder.join("figures").join(name);
            files.extend([
                (path.with_extension("svg"), svg),
                (path.with_extension("csv"), figure.numbers().to_csv()),
            ]);
        }
        files.par_iter().try_for_each(|(path, text)| {
            let made = fs::create_dir_all(path.parent().unwrap_or(folder));
            made.and_then(|()| write_atomically(path, text)).map_err(Error::writing(path))
        })?;
        let mut stale = outputs(folder);
        stale.retain(|path| *path != runs && files.iter().all(|(written, _)| written != path));
        remove(&stale)?;
        Ok(summary)
    }

    fn summary(&self, analysis: &Analysis<'_>) -> Summary {
        let (runs, missing) = (self.plan().run_count(), self.missing());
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
            outcome.rows.iter().all(|row| row.failed == self.plan().runs as usize)
        });
        let leader = analysis.order()[0];
        let won_overall =
            analysis.overall.as_ref().is_some_and(|(_, contest)| contest.winner.is_some());
        let won = missing == 0
            && self.plan().algorithms.len() > 1
            && (won_overall || analysis.tally(leader)[0] == analysis.problems.len());
        Summary {
            headline,
            evidence,
            winner: won.then(|| analysis.label(leader).to_owned()),
            runs,
            missing: (missing > 0).then(|| {
                format!(
                    "{missing} of {runs} runs are missing:\n  {}",
                    self.missing_runs().join("\n  ")
                )
            }),
            failures,
            broken: broken.map(|outcome| outcome.problem.label.clone()).collect(),
            report: self.folder().join(PAGE),
        }
    }
}

/// The files in a folder that have the names of a report's.
pub(crate) fn outputs(folder: &Path) -> Vec<PathBuf> {
    let named = |inner: &str, names: &[&str], endings: &[&str]| {
        let mut paths: Vec<PathBuf> = fs::read_dir(folder.join(inner))
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path())
            .collect();
        paths.retain(|path| {
            let (stem, ending) = path
                .file_name()
                .and_then(|name| name.to_str()?.split_once('.'))
                .unwrap_or_default();
            let paged = stem.rsplit_once('-').filter(|(_, page)| {
                page.len() == 1 && page.parse::<u8>().is_ok() && inner == "figures"
            });
            names.contains(&paged.map_or(stem, |(name, _)| name)) && endings.contains(&ending)
        });
        paths
    };
    let top = [RUNS, PAGE].map(|name| folder.join(name)).into_iter().filter(|path| path.exists());
    let figures = named("figures", &figures::KINDS.map(|kind| kind.0), &["svg", "csv"]);
    top.chain(named("tables", &TABLES, &["csv", "md", "tex"])).chain(figures).collect()
}

/// Removes files that another shard may be removing too.
pub(crate) fn remove(paths: &[PathBuf]) -> Result<(), Error> {
    paths.iter().try_for_each(|path| match fs::remove_file(path) {
        Err(cause) if cause.kind() != ErrorKind::NotFound => Err(Error::writing(path)(cause)),
        _ => Ok(()),
    })
}
