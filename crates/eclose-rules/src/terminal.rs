//! Scores as plain tables that fit a terminal of 80 columns.

use std::fmt;

use eclose_core::rounded;
use eclose_table::{TERMINAL_WIDTH, counted};

use crate::text::word;
use crate::{AmountErrors, AmountFit, CalibrationBin, Confusion, Ranking, Scores, Validation};

const LONGEST_LABEL: usize = 28;
/// How many mistakes are listed in place of a confusion matrix that is too wide.
const LISTED_MISTAKES: usize = 10;

/// Rows of cells. The first column is set to the left, and the others to the right.
pub(crate) struct Grid(pub(crate) Vec<Vec<String>>);

impl Grid {
    fn widths(&self) -> Vec<usize> {
        let width = |column| {
            self.0
                .iter()
                .filter_map(|row| row.get(column))
                .map(|cell: &String| cell.chars().count())
                .max()
        };
        (0..).map_while(width).collect()
    }

    fn fits(&self) -> bool {
        self.widths().iter().map(|width| width + 2).sum::<usize>() <= TERMINAL_WIDTH + 2
    }
}

impl fmt::Display for Grid {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let widths = self.widths();
        self.0.iter().try_for_each(|row| {
            let cell = |(column, (cell, &width)): (usize, (&String, &usize))| {
                if column == 0 { format!("{cell:<width$}") } else { format!("  {cell:>width$}") }
            };
            writeln!(
                out,
                "{}",
                row.iter().zip(&widths).enumerate().map(cell).collect::<String>().trim_end()
            )
        })
    }
}

pub(crate) fn row<const N: usize>(cells: [&str; N]) -> Vec<String> {
    cells.map(str::to_owned).into()
}

pub(crate) fn percent(share: f64) -> String {
    match format!("{:.1}%", 100.0 * share) {
        rounded if rounded == "100.0%" && share < 1.0 - 1e-12 => ">99.9%".into(),
        rounded => rounded,
    }
}

pub(crate) fn interval([low, high]: [f64; 2]) -> String {
    format!("{:.1} to {:.1}%", 100.0 * low, 100.0 * high)
}

/// A long label loses its middle, since labels that are alike tend to differ at an end.
pub(crate) fn label(class: &str) -> String {
    let letters: Vec<char> = word(class).chars().collect();
    if letters.len() <= LONGEST_LABEL {
        return letters.into_iter().collect();
    }
    let (start, end) =
        (&letters[..LONGEST_LABEL / 2], &letters[letters.len() + 1 - LONGEST_LABEL / 2..]);
    start.iter().chain(&['…']).chain(end).collect()
}

pub(crate) fn decimals(figure: Option<f64>, decimals: usize) -> String {
    figure
        .filter(|figure| !figure.is_nan())
        .map_or("-".into(), |figure| format!("{figure:.decimals$}"))
}

fn optional_percent(share: Option<f64>) -> String {
    share.filter(|share| !share.is_nan()).map_or("-".into(), percent)
}

impl fmt::Display for Validation {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.ranking.iter().try_for_each(|ranking| self.write_classes(out, ranking))?;
        self.amounts.iter().try_for_each(|fit| self.write_amounts(out, fit))
    }
}

/// The bins as three lines, or as three columns if those would be too wide.
fn calibration(bins: &[CalibrationBin], text: impl Fn(f64) -> String) -> Grid {
    let of_bin = |bin: &CalibrationBin| {
        vec![format!("{:.0}", bin.rows), text(bin.predicted), text(bin.actual)]
    };
    let tall: Vec<Vec<String>> =
        [row(["rows", "predicted", "actual"])].into_iter().chain(bins.iter().map(of_bin)).collect();
    let wide =
        Grid((0..3).map(|line| tall.iter().map(|cells| cells[line].clone()).collect()).collect());
    if wide.fits() { wide } else { Grid(tall) }
}

impl Validation {
    fn write_size(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Validation { rules, conditions, fit_seconds, .. } = self;
        writeln!(
            out,
            "On average a fit has {rules:.1} rules and {conditions:.1} conditions, and takes {fit_seconds:.3} s.\n"
        )
    }

    fn write_amounts(&self, out: &mut fmt::Formatter, fit: &AmountFit) -> fmt::Result {
        writeln!(out, "Cross-validation on {} folds.\n", self.folds.len())?;
        let line = |name: &str, text: fn(&AmountErrors) -> String| {
            vec![name.into(), text(&fit.errors), text(&fit.baseline)]
        };
        let scores = vec![
            row(["", "rules", "the mean alone"]),
            line("R²", |errors| decimals(Some(errors.r2), 3)),
            line("mean error", |errors| rounded(errors.mae, 4)),
            line("root mean squared error", |errors| rounded(errors.rmse, 4)),
        ];
        writeln!(out, "{}", Grid(scores))?;
        self.write_size(out)?;
        let bins = calibration(&fit.calibration, |amount| rounded(amount, 3));
        write!(out, "Mean amounts, from the lowest predictions:\n{bins}")
    }

    fn write_classes(&self, out: &mut fmt::Formatter, ranking: &Ranking) -> fmt::Result {
        let Validation { baseline, confusion, .. } = self;
        writeln!(
            out,
            "Cross-validation on {} folds. The majority class is {}.\n",
            self.folds.len(),
            label(&baseline.class)
        )?;
        let scores = vec![
            row(["", "rules", "95% interval", "majority"]),
            row([
                "accuracy",
                &percent(self.accuracy),
                &interval(self.accuracy_interval),
                &percent(baseline.accuracy),
            ]),
            row([
                "balanced accuracy",
                &percent(self.balanced_accuracy),
                "",
                &percent(baseline.balanced_accuracy),
            ]),
            row(["training accuracy", &percent(self.training_accuracy)]),
            row(["AUC", &decimals(ranking.auc, 3), "", "0.500"]),
            row([
                "log loss",
                &decimals(Some(ranking.log_loss), 3),
                "",
                &decimals(Some(ranking.baseline_log_loss), 3),
            ]),
            row(["lift in the top tenth", &decimals(ranking.lift, 2), "", "1.00"]),
        ];
        writeln!(out, "{}", Grid(scores))?;
        self.write_size(out)?;
        let (positive, bins) =
            (label(&ranking.positive), calibration(&ranking.calibration, percent));
        writeln!(out, "The rate of {positive}, from the lowest predictions:\n{bins}")?;

        let mut classes = vec![row(["class", "rows", "precision", "recall", "majority's recall"])];
        classes.extend(confusion.classes.iter().enumerate().map(|(class, name)| {
            let (rows, precision) = (
                format!("{:.0}", confusion.actual(class)),
                optional_percent(confusion.precision(class)),
            );
            vec![
                label(name),
                rows,
                precision,
                optional_percent(Some(self.recall[class])),
                optional_percent(Some(baseline.recall[class])),
            ]
        }));
        write!(out, "{}\n{confusion}", Grid(classes))
    }
}

/// One line, which leaves out the notes.
impl fmt::Display for Scores {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "Predicted {}", counted(self.rows as usize, "row"))?;
        if let (Some(accuracy), Some(balanced)) = (self.accuracy, self.balanced_accuracy) {
            write!(
                out,
                ": accuracy {}, balanced accuracy {}",
                percent(accuracy),
                percent(balanced)
            )?;
        }
        self.errors.iter().try_for_each(|errors| write!(out, ": {errors}"))?;
        write!(out, ".")
    }
}

impl fmt::Display for AmountErrors {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "R² {}, mean error {}", decimals(Some(self.r2), 3), rounded(self.mae, 4))
    }
}

/// The matrix; with numbers for the classes, or as its largest mistakes, where it is too wide.
impl fmt::Display for Confusion {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let matrix = |heading: fn(usize, &str) -> String, side: fn(usize, &str) -> String| {
            let headings = (1..).zip(&self.classes).map(|(number, name)| heading(number, name));
            let mut rows =
                vec![["actual \\ predicted".to_owned()].into_iter().chain(headings).collect()];
            for ((number, name), counts) in (1..).zip(&self.classes).zip(&self.counts) {
                rows.push(
                    [side(number, name)]
                        .into_iter()
                        .chain(counts.iter().map(|count| format!("{count:.0}")))
                        .collect(),
                );
            }
            Some(Grid(rows)).filter(Grid::fits)
        };
        let named = || matrix(|_, name| label(name), |_, name| label(name));
        let numbered = || {
            matrix(
                |number, _| format!("[{number}]"),
                |number, name| format!("[{number}] {}", label(name)),
            )
        };
        match named().or_else(numbered) {
            Some(grid) => write!(out, "{grid}"),
            None => self.write_mistakes(out),
        }
    }
}

impl Confusion {
    fn write_mistakes(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let classes = 0..self.classes.len();
        let pairs = classes
            .clone()
            .flat_map(|actual| classes.clone().map(move |predicted| (actual, predicted)));
        let count = |&(actual, predicted): &(usize, usize)| self.counts[actual][predicted];
        let mut mistakes: Vec<_> =
            pairs.filter(|pair| pair.0 != pair.1 && count(pair) > 0.0).collect();
        mistakes.sort_by(|one, other| count(other).total_cmp(&count(one)));
        writeln!(out, "The confusion matrix is too wide to show. Its largest mistakes:")?;
        let mut rows = vec![row(["actual", "predicted", "rows"])];
        rows.extend(mistakes.iter().take(LISTED_MISTAKES).map(|pair| {
            vec![
                label(&self.classes[pair.0]),
                label(&self.classes[pair.1]),
                format!("{:.0}", count(pair)),
            ]
        }));
        write!(out, "{}", Grid(rows))
    }
}
