//! The rule learners beside Weka's, on a folder of tables and on planted rules.

mod comparison;
mod planted;
pub(super) mod scores;
mod weka;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueEnum};
use cpu_time::ThreadTime;
use eclose_core::derive_seed;
use eclose_rules::{
    FitOptions, Folds, Learner, Model, RuleList, TrainingSet, Validation, cross_validate_with,
};

use self::weka::Weka;
use super::Options;

#[derive(Args)]
pub(crate) struct Arguments {
    /// What to measure
    #[arg(long, value_delimiter = ',', default_value = "comparison,planted,scaling,covers")]
    parts: Vec<Part>,
    /// A folder of CSV or ARFF tables with the class last. NAME.folds, if it is there, gives each
    /// row's fold [default: datasets/]
    #[arg(long)]
    tables: Option<PathBuf>,
    /// A learner to compare, as a spec; repeat it for several
    #[arg(long = "learner", default_value = "auto")]
    learners: Vec<Learner>,
    /// Weka's learners to compare: JRip, PART, J48, or none
    #[arg(long, value_delimiter = ',', default_value = "JRip", value_parser = ["JRip", "PART", "J48", "none"])]
    peers: Vec<String>,
    /// The seeds that our learners' figures are the mean of
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u64).range(1..))]
    seeds: u64,
    /// Test on only the first N folds
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    first_folds: Option<u16>,
    /// The name of the comparison's files
    #[arg(long, default_value = "rules")]
    name: String,
    /// Also draw the comparison
    #[arg(long)]
    plot: bool,
    /// Weka's jar; Debian's package `weka` puts it here
    #[arg(long, default_value = "/usr/share/java/weka.jar")]
    weka: PathBuf,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    /// Cross-validation on the tables
    Comparison,
    /// Finding five planted rules, beside JRip
    Planted,
    /// Time by rows and threads
    Scaling,
    /// Counting a cover, beside only reading as much memory
    Covers,
}

pub(crate) fn run(arguments: &Arguments, options: &Options) -> Result<()> {
    let needs_weka = arguments.peers != ["none"]
        && arguments.parts.iter().any(|part| matches!(part, Part::Comparison | Part::Planted));
    let start =
        || Weka::start(&arguments.weka).inspect_err(|error| eprintln!("skipped: {error:#}")).ok();
    let mut weka = needs_weka.then(start).flatten();
    for part in &arguments.parts {
        match part {
            Part::Comparison => comparison::run(arguments, weka.as_mut(), options)?,
            Part::Planted => planted::recovery(weka.as_mut(), options)?,
            Part::Scaling => planted::scaling(options)?,
            Part::Covers => planted::covers(options)?,
        }
    }
    Ok(())
}

/// A learner's means over folds.
#[derive(Clone, Copy)]
struct Figures {
    accuracy: f64,
    balanced_accuracy: f64,
    rules: f64,
    conditions: f64,
    /// The CPU time of a fit, on one thread.
    seconds: f64,
}

impl From<[f64; 5]> for Figures {
    fn from([accuracy, balanced_accuracy, rules, conditions, seconds]: [f64; 5]) -> Self {
        Self { accuracy, balanced_accuracy, rules, conditions, seconds }
    }
}

/// A table, and the first `tested` of its folds.
struct Trial {
    data: TrainingSet,
    folds: Folds,
    tested: usize,
}

impl Trial {
    /// The figures of `eclose rules cv` on one thread, as means over seeds from 1.
    fn run(&self, learner: &Learner, seeds: u64) -> Result<Figures> {
        let share = 1.0 / (seeds as f64 * self.tested as f64);
        let mut means = [0.0; 5];
        for seed in 1..=seeds {
            let (validation, seconds) = self.validate(learner, seed)?;
            for fold in &validation.folds[..self.tested] {
                let figures = [
                    fold.accuracy,
                    fold.balanced_accuracy,
                    fold.rules as f64,
                    fold.conditions as f64,
                ];
                means.iter_mut().zip(figures).for_each(|(mean, figure)| *mean += share * figure);
            }
            means[4] += seconds / seeds as f64;
        }
        Ok(means.into())
    }

    /// Cross-validation on one thread, and the CPU time of a fit. Folds that are not tested get no rules.
    fn validate(&self, learner: &Learner, seed: u64) -> Result<(Validation, f64)> {
        let seconds = std::sync::Mutex::new(0.0);
        let fit = |training: &TrainingSet, fold: usize| {
            if fold >= self.tested {
                return Ok(Model::from_rules(training, RuleList::default()));
            }
            let seed = derive_seed(seed, format!("fold {fold}"));
            let start = ThreadTime::now();
            let model = Model::fit(
                training,
                &FitOptions { learner: learner.clone(), seed, ..Default::default() },
            );
            *seconds.lock().expect("no fit has panicked") += start.elapsed().as_secs_f64();
            model
        };
        let validation = on_threads(1, || cross_validate_with(&self.data, &self.folds, fit))??;
        Ok((validation, seconds.into_inner()? / self.tested as f64))
    }
}

fn on_threads<R: Send>(threads: usize, work: impl FnOnce() -> R + Send) -> Result<R> {
    Ok(rayon::ThreadPoolBuilder::new().num_threads(threads).build()?.install(work))
}
