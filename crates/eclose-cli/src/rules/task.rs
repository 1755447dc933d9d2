//! The flags that say what to learn, which `fit`, `cv` and `trade-off` share.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueEnum};
use eclose_rules::{
    Decision, FitOptions, Form, Learner, Limits, ReadOptions, Roles, Summary, Table, TrainingSet,
};

use super::messages::{naming, tell};
use crate::flags::with_flags;
use crate::options::Search;

/// What to learn, and how.
#[derive(Args)]
pub(super) struct Task {
    /// A CSV, TSV, ARFF, KEEL, xlsx or Parquet file, or - for standard input
    pub(super) table: PathBuf,
    /// The column to predict, by name or position from 1 [default: the last]
    #[arg(long, value_name = "COLUMN")]
    target: Option<String>,
    /// A list of rules, or points to add up [default: list for classes, points for amounts]
    #[arg(long, value_name = "FORM", ignore_case = true)]
    form: Option<FormName>,
    /// The class that points, lift and costs are for [default: the rare one]
    #[arg(long, value_name = "LABEL", allow_negative_numbers = true)]
    positive: Option<String>,
    /// The column whose rows belong together, such as a patient's id. Folds keep them together
    #[arg(long, value_name = "COLUMN")]
    group: Option<String>,
    /// The column that says how many times each row occurs
    #[arg(long, value_name = "COLUMN", conflicts_with = "weight")]
    count: Option<String>,
    /// The most rules, not counting the default rule
    #[arg(long, value_name = "N")]
    max_rules: Option<usize>,
    /// The most conditions in one rule
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    max_conditions: Option<u32>,
    #[command(flatten)]
    labels: Labels,
    /// auto, or the paper's miner with any optimiser: paper:algorithm=pso
    #[arg(long, value_name = "SPEC")]
    learner: Option<Learner>,
    #[command(flatten)]
    search: Search,
    /// Print one JSON object
    #[arg(long)]
    pub(super) json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum FormName {
    List,
    Points,
}

/// How labels follow from probabilities, which stay as they are.
#[derive(Args)]
#[group(multiple = false)]
struct Labels {
    /// Make every class count equally in the labels, however rare it is
    #[arg(long)]
    balanced: bool,
    /// What missing a positive row costs beside a false alarm: 5, or 500:100
    #[arg(long, value_name = "MISS[:ALARM]", value_parser = ratio)]
    cost: Option<f64>,
    /// Flag the riskiest rows until they hold this share of the positive ones: 0.8 or 80%
    #[arg(long, value_name = "SHARE", value_parser = share)]
    recall: Option<f64>,
    /// Flag about this share of the rows, the riskiest: 0.1 or 10%
    #[arg(long, value_name = "SHARE", value_parser = share)]
    share: Option<f64>,
}

fn ratio(text: &str) -> Result<f64> {
    let (miss, alarm) = text.split_once([':', ',']).unwrap_or((text, "1"));
    Ok(miss.trim().parse::<f64>()? / alarm.trim().parse::<f64>()?)
}

fn share(text: &str) -> Result<f64> {
    Ok(match text.strip_suffix('%') {
        Some(percent) => percent.parse::<f64>()? / 100.0,
        None => text.parse()?,
    })
}

impl Task {
    pub(super) fn options(&self, simplicity: Option<f64>) -> Result<FitOptions> {
        self.search.threads.apply()?;
        let mut learner = self.learner.clone().unwrap_or_default();
        if let Some(form) = self.form {
            learner = learner.with_form(match form {
                FormName::List => Form::List,
                FormName::Points => Form::Points,
            })?;
        }
        if let Some(simplicity) = simplicity {
            learner = learner.with_simplicity(simplicity)?;
        }
        let limits = Limits {
            max_rules: self.max_rules,
            max_conditions: self.max_conditions.map(|most| most as usize),
        };
        Ok(FitOptions { learner, limits, seed: self.search.seed })
    }

    /// Reads the table and says what was understood. `time` is the column that folds are to follow.
    pub(super) fn read(&self, options: &ReadOptions, time: Option<String>) -> Result<TrainingSet> {
        let options = ReadOptions {
            weight: self.count.clone().or(options.weight.clone()),
            ..options.clone()
        };
        let table =
            naming(&self.table, Table::read_for(&self.table, self.target.as_deref(), &options))?;
        let dataset = naming(&self.table, table.with_target(self.target.as_deref()))?;
        let roles = Roles {
            group: self.group.clone(),
            time,
            positive: self.positive.clone(),
            weights_count_rows: self.count.is_some(),
        };
        let (summary, data) = (dataset.summary(), TrainingSet::with_roles(dataset, &roles));
        // Before any error about the columns, which the summary explains.
        tell_summary(data.as_ref().map_or(summary, |data| data.summary().clone()));
        let data = naming(&self.table, data)?;

        let Labels { balanced, cost, recall, share } = self.labels;
        anyhow::ensure!(
            !balanced || data.amounts().is_none(),
            "--balanced needs a target of classes"
        );
        let decision = cost
            .map(Decision::Cost)
            .or(recall.map(Decision::Recall))
            .or(share.map(Decision::Share));
        let data = data.with_decision(decision.unwrap_or_default())?;
        Ok(if balanced { data.with_balanced_classes() } else { data })
    }
}

fn tell_summary(mut summary: Summary) {
    summary.notes.iter_mut().for_each(|note| *note = with_flags(note));
    tell(format_args!("{summary}\n"));
}
