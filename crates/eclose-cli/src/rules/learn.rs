//! The commands that learn from a table: `fit`, `cv` and `trade-off`.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use clap::Args;
use eclose_rules::{
    FitOptions, Folds, Learner, Limits, Model, ReadOptions, Table, TrainingSet, cross_validate,
};
use eclose_table::counted;
use serde_json::json;

use super::{naming, print_lines, tell};
use crate::files::{check_output, write};
use crate::flags::with_flags;
use crate::options::{Search, print_json};

/// What to learn, and how.
#[derive(Args)]
struct Task {
    /// A CSV, TSV, ARFF, KEEL, xlsx or Parquet file, or - for standard input
    table: PathBuf,
    /// The column to predict, by name or position from 1 [default: the last]
    #[arg(long, value_name = "COLUMN")]
    target: Option<String>,
    /// The most rules, not counting the default rule
    #[arg(long, value_name = "N")]
    max_rules: Option<usize>,
    /// The most conditions in one rule
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    max_conditions: Option<u32>,
    /// Make every class count equally, however rare it is
    #[arg(long)]
    balanced: bool,
    /// auto, or the paper's miner with any optimiser: paper:algorithm=pso
    #[arg(long, value_name = "SPEC")]
    learner: Option<Learner>,
    #[command(flatten)]
    search: Search,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Args)]
struct Dial {
    /// Above 1 gives simpler rules, and below 1 more detail [default: 1]
    #[arg(long, value_name = "X")]
    simplicity: Option<f64>,
}

#[derive(Args)]
struct FoldOptions {
    /// The number of folds, each with its share of every class [default: 10]
    #[arg(long, value_name = "K")]
    folds: Option<usize>,
    /// A file with each row's fold number, one a line
    #[arg(long, value_name = "FILE", conflicts_with = "folds")]
    fold_file: Option<PathBuf>,
}

#[derive(Args)]
pub(crate) struct Fit {
    #[command(flatten)]
    task: Task,
    #[command(flatten)]
    dial: Dial,
    /// Save the model, which is the text that is printed
    #[arg(long, value_name = "MODEL")]
    out: Option<PathBuf>,
    /// Write the rules and their covers as one HTML page
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    #[command(flatten)]
    read: ReadOptions,
}

#[derive(Args)]
pub(crate) struct Cv {
    #[command(flatten)]
    task: Task,
    #[command(flatten)]
    dial: Dial,
    #[command(flatten)]
    folds: FoldOptions,
    #[command(flatten)]
    read: ReadOptions,
}

#[derive(Args)]
pub(crate) struct TradeOff {
    #[command(flatten)]
    task: Task,
    /// The settings to compare
    #[arg(long, value_name = "X,Y,…", value_delimiter = ',', default_values_t = Learner::SIMPLICITIES)]
    simplicity: Vec<f64>,
    #[command(flatten)]
    folds: FoldOptions,
    /// Draw accuracy against size as SVG
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    read: ReadOptions,
}

impl Fit {
    pub(super) fn run(self) -> Result<()> {
        let (table, out, report) =
            (Some(&*self.task.table), self.out.as_deref(), self.report.as_deref());
        check_output(out, &[table])?;
        check_output(report, &[table, out])?;
        let options = self.task.options(self.dial.simplicity)?;
        let data = self.task.read(&self.read)?;
        let summary = data.summary();
        let start = Instant::now();
        let model = Model::fit(&data, &options)?;
        let fit_seconds = start.elapsed().as_secs_f64();
        let training_accuracy = model.accuracy(&data)?;

        out.map_or(Ok(()), |path| write(path, model.to_string()))?;
        report.map_or(Ok(()), |path| write(path, model.to_html(Some(summary))))?;
        if self.task.json {
            return print_json(&json!({
                "rows": data.file_rows(),
                "columns": summary.columns.len(),
                "rules": model.rule_count(),
                "conditions": model.condition_count(),
                "fit_seconds": fit_seconds,
                "training_accuracy": training_accuracy,
                "learner": options.learner.to_string(),
                "seed": options.seed,
                "table": summary,
                "model": model.to_json(),
            }));
        }
        print_lines(&model)?;
        let (rules, conditions) =
            (counted(model.rule_count(), "rule"), counted(model.condition_count(), "condition"));
        let accuracy = 100.0 * training_accuracy;
        tell(format_args!(
            "\n{rules} and {conditions} in {fit_seconds:.3} s, right on {accuracy:.1}% of these rows."
        ));
        tell("`eclose rules cv` estimates the accuracy on new rows.");
        if model.rule_count() == 0 && options.limits.max_rules != Some(0) {
            tell("No rule beat always predicting one class. If a class is rare, try --balanced.");
        }
        Ok(())
    }
}

impl Cv {
    pub(super) fn run(self) -> Result<()> {
        let options = self.task.options(self.dial.simplicity)?;
        let data = self.task.read(&self.read)?;
        let validation = cross_validate(&data, &self.folds.of(&data, options.seed)?, &options)?;
        if self.task.json { print_json(&validation) } else { print_lines(validation) }
    }
}

impl TradeOff {
    pub(super) fn run(self) -> Result<()> {
        check_output(
            self.plot.as_deref(),
            &[Some(&self.task.table), self.folds.fold_file.as_deref()],
        )?;
        let options = self.task.options(None)?;
        let data = self.task.read(&self.read)?;
        let folds = self.folds.of(&data, options.seed)?;
        let trade_off = eclose_rules::TradeOff::measure(&data, &folds, &options, &self.simplicity)?;
        self.plot.map_or(Ok(()), |path| write(&path, trade_off.figure().to_svg()))?;
        if self.task.json { print_json(&trade_off) } else { print_lines(trade_off) }
    }
}

impl Task {
    fn options(&self, simplicity: Option<f64>) -> Result<FitOptions> {
        self.search.threads.apply()?;
        let mut learner = self.learner.clone().unwrap_or_default();
        if let Some(simplicity) = simplicity {
            learner = learner.with_simplicity(simplicity)?;
        }
        let limits = Limits {
            max_rules: self.max_rules,
            max_conditions: self.max_conditions.map(|most| most as usize),
        };
        Ok(FitOptions { learner, limits, seed: self.search.seed })
    }

    /// Reads the table and says what was understood.
    fn read(&self, options: &ReadOptions) -> Result<TrainingSet> {
        let table =
            naming(&self.table, Table::read_for(&self.table, self.target.as_deref(), options))?;
        let dataset = naming(&self.table, table.with_target(self.target.as_deref()))?;
        // Before any error about the columns, which the summary explains.
        let mut summary = dataset.summary();
        summary.notes.iter_mut().for_each(|note| *note = with_flags(note));
        tell(format_args!("{summary}\n"));
        let data = naming(&self.table, TrainingSet::new(dataset))?;
        Ok(if self.balanced { data.with_balanced_classes() } else { data })
    }
}

impl FoldOptions {
    fn of(&self, data: &TrainingSet, seed: u64) -> Result<Folds> {
        Ok(match &self.fold_file {
            Some(path) => Folds::read(path, data)?,
            None => Folds::stratified(data, self.folds.unwrap_or(data.rows().min(10)), seed)?,
        })
    }
}
