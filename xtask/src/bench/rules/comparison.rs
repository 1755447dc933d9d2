//! Cross-validation of several learners on a folder of tables.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use eclose_core::DEFAULT_SEED;
use eclose_plot::{TextTable, rounded};
use eclose_rules::{Folds, ReadOptions, TrainingSet};

use super::{Arguments, Figures, Options, Trial, Weka};
use crate::workspace;

const FOLDS: usize = 10;

pub(super) fn run(
    arguments: &Arguments,
    mut weka: Option<&mut Weka>,
    options: &Options,
) -> Result<()> {
    let folder = arguments.tables.clone().unwrap_or_else(|| workspace().join("datasets"));
    let peers: Vec<&String> =
        arguments.peers.iter().filter(|&peer| weka.is_some() && peer != "none").collect();
    let ours = arguments.learners.iter().map(ToString::to_string);
    let names: Vec<String> = ours.chain(peers.iter().map(ToString::to_string)).collect();
    let most_folds =
        arguments.first_folds.map_or(if options.quick { 2 } else { usize::MAX }, usize::from);
    let seeds = if options.quick { 1 } else { arguments.seeds };

    let columns = ["accuracy", "balanced", "rules", "conditions", "seconds"];
    let mut details = TextTable::new(["table", "rows", "learner"].into_iter().chain(columns));
    let mut results = vec![Vec::new(); names.len()];
    for path in tables(&folder)? {
        eprintln!("{}", path.display());
        let trial =
            read(&path, most_folds).with_context(|| format!("cannot use {}", path.display()))?;
        for (index, name) in names.iter().enumerate() {
            let figures = match (arguments.learners.get(index), &mut weka) {
                (Some(learner), _) => trial.run(learner, seeds)?,
                (None, weka) => weka.as_mut().expect("there are peers").run(name, &trial)?,
            };
            let table = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            details.push(
                [table, trial.data.rows().to_string(), name.clone()]
                    .into_iter()
                    .chain(cells(figures)),
            );
            results[index].push(figures);
        }
    }
    let mut summary = TextTable::new(["learner"].into_iter().chain(columns));
    for (name, results) in names.iter().zip(&results) {
        summary.push([name.clone()].into_iter().chain(cells(overall(results))));
    }
    let report = format!(
        "Accuracies are means over the tables, rules and conditions geometric means, and seconds the sum of a fit on each.\n\n{}\n{}",
        summary.to_markdown(),
        details.to_markdown()
    );
    println!("{report}");
    options.save(&format!("{}.csv", arguments.name), details.to_csv())?;
    options.save(&format!("{}.md", arguments.name), report)
}

fn tables(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries =
        std::fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|ending| ending == "csv" || ending == "arff"));
    ensure!(!paths.is_empty(), "{} holds no .csv or .arff file", folder.display());
    paths.sort();
    Ok(paths)
}

fn read(path: &Path, most_folds: usize) -> Result<Trial> {
    let data = TrainingSet::read(path, None, &ReadOptions::default())?;
    let given = path.with_extension("folds");
    let folds = if given.exists() {
        Folds::read(given, &data)?
    } else {
        Folds::stratified(&data, FOLDS, DEFAULT_SEED)?
    };
    Ok(Trial { tested: folds.count().min(most_folds), data, folds })
}

pub(super) fn cells(figures: Figures) -> [String; 5] {
    [
        format!("{:.2}", 100.0 * figures.accuracy),
        format!("{:.2}", 100.0 * figures.balanced_accuracy),
        rounded(figures.rules, 3),
        rounded(figures.conditions, 3),
        rounded(figures.seconds, 3),
    ]
}

fn overall(results: &[Figures]) -> Figures {
    let sum = |figure: &dyn Fn(&Figures) -> f64| results.iter().map(figure).sum::<f64>();
    let count = results.len() as f64;
    // An empty list counts as one, or it would make the mean zero.
    let geometric =
        |size: fn(&Figures) -> f64| (sum(&|figures| size(figures).max(1.0).ln()) / count).exp();
    Figures {
        accuracy: sum(&|figures| figures.accuracy) / count,
        balanced_accuracy: sum(&|figures| figures.balanced_accuracy) / count,
        rules: geometric(|figures| figures.rules),
        conditions: geometric(|figures| figures.conditions),
        seconds: sum(&|figures| figures.seconds),
    }
}
