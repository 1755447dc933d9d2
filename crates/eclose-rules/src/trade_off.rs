//! What each step towards simpler rules costs in accuracy.

use std::fmt;

use eclose_plot::{Axis, Figure, Panel, Point, Series};
use rayon::prelude::*;
use serde::Serialize;

use crate::terminal::{Grid, percent, row};
use crate::validation::Z_95;
use crate::{Error, FitOptions, Folds, TrainingSet, Validation, cross_validate};

/// The characters in the terminal's plot of accuracy.
const PLOT_WIDTH: usize = 27;

/// Size and cross-validated accuracy at several settings of the default learner's `simplicity`.
#[derive(Clone, Debug, Serialize)]
pub struct TradeOff {
    /// From the most detailed to the simplest.
    pub steps: Vec<Step>,
    /// The simplicity of the smallest rules that score within one standard error of the best.
    /// The score is accuracy, or balanced accuracy if the classes were balanced.
    pub suggested: f64,
}

/// One setting of the dial.
#[derive(Clone, Debug, Serialize)]
pub struct Step {
    /// See [`Learner::with_simplicity`](crate::Learner::with_simplicity).
    pub simplicity: f64,
    /// How it did.
    #[serde(flatten)]
    pub validation: Validation,
}

impl TradeOff {
    /// Cross-validates each of `simplicities` on the same folds.
    /// [`Learner::SIMPLICITIES`](crate::Learner::SIMPLICITIES) spans the useful range.
    pub fn measure(
        data: &TrainingSet,
        folds: &Folds,
        options: &FitOptions,
        simplicities: &[f64],
    ) -> Result<Self, Error> {
        let mut simplicities = simplicities.to_vec();
        simplicities.sort_by(f64::total_cmp);
        simplicities.dedup();
        let learners =
            simplicities.iter().map(|&simplicity| options.learner.with_simplicity(simplicity));
        let learners: Vec<_> = learners.collect::<Result<_, _>>()?;
        let step = |(learner, simplicity)| {
            let options = FitOptions { learner, ..options.clone() };
            Ok(Step { simplicity, validation: cross_validate(data, folds, &options)? })
        };
        let steps: Vec<Step> =
            learners.into_par_iter().zip(simplicities).map(step).collect::<Result<_, Error>>()?;
        let suggested = suggest(&steps, data.is_balanced());
        Ok(Self {
            suggested: suggested.ok_or(Error::Learner("give at least one simplicity".into()))?,
            steps,
        })
    }

    /// Accuracy with its interval against the number of conditions, beside the majority baseline.
    pub fn figure(&self) -> Figure {
        let point = |step: &Step| {
            let Validation { conditions, accuracy, accuracy_interval: [low, high], .. } =
                step.validation;
            Point::new(conditions, 100.0 * accuracy).between(100.0 * low, 100.0 * high)
        };
        // With no rule, the score is the baseline's, and a logarithmic axis has no place for it.
        let steps = || self.steps.iter().filter(|step| step.validation.conditions > 0.0);
        let suggested = steps().filter(|step| step.simplicity == self.suggested);
        let series = [
            Series::new("each simplicity", steps().map(point)),
            Series::new(format!("simplicity {}", self.suggested), suggested.map(point)),
        ];
        let (x, y) = (Axis::log("Conditions"), Axis::linear("Cross-validated accuracy, %"));
        Figure::new([
            Panel::lines(x, y, series).reference("majority class", 100.0 * self.baseline())
        ])
    }

    fn baseline(&self) -> f64 {
        self.steps.first().map_or(f64::NAN, |step| step.validation.baseline.accuracy)
    }
}

fn suggest(steps: &[Step], is_balanced: bool) -> Option<f64> {
    let score = |step: &Step| {
        if is_balanced { step.validation.balanced_accuracy } else { step.validation.accuracy }
    };
    let best = steps.iter().max_by(|one, other| score(one).total_cmp(&score(other)))?;
    let [low, high] = best.validation.accuracy_interval;
    let good_enough =
        steps.iter().filter(|step| score(step) >= score(best) - (high - low) / (2.0 * Z_95));
    let smallest = good_enough
        .min_by(|one, other| one.validation.conditions.total_cmp(&other.validation.conditions))?;
    Some(smallest.simplicity)
}

impl fmt::Display for TradeOff {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let ends = || self.steps.iter().flat_map(|step| step.validation.accuracy_interval);
        let (lowest, highest) = (ends().fold(1.0, f64::min), ends().fold(0.0, f64::max));
        let place = |share: f64| {
            ((share - lowest) / (highest - lowest) * (PLOT_WIDTH - 1) as f64).round() as usize
        };
        let (left, right) = (percent(lowest), percent(highest));
        let scale = format!("{left}{right:>0$}", PLOT_WIDTH - left.len());

        let mut rows =
            vec![row(["simplicity", "rules", "conditions", "balanced", "accuracy", &scale])];
        for Step { simplicity, validation } in &self.steps {
            let [low, high] = validation.accuracy_interval.map(place);
            let mark = |at| match at {
                _ if at == place(validation.accuracy) => 'o',
                _ if (low..=high).contains(&at) => '-',
                _ => ' ',
            };
            rows.push(vec![
                format!("{simplicity}{}", if *simplicity == self.suggested { " *" } else { "" }),
                format!("{:.1}", validation.rules),
                format!("{:.1}", validation.conditions),
                percent(validation.balanced_accuracy),
                percent(validation.accuracy),
                (0..PLOT_WIDTH).map(mark).collect(),
            ]);
        }
        writeln!(out, "{}", Grid(rows))?;
        writeln!(
            out,
            "The lines are 95% intervals. The majority class alone scores {}.",
            percent(self.baseline())
        )?;
        writeln!(
            out,
            "* The smallest within a standard error of the best: --simplicity {}",
            self.suggested
        )
    }
}
