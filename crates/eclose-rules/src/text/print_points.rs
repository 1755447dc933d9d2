//! Writes the lines that only a scorecard has.

use std::fmt;

use super::print::{number_text, word, write_filled};
use crate::Model;
use crate::scorecard::{Odds, Scorecard, Slope};
use crate::terminal::Grid;

const COLUMNS_OF_TABLE: usize = 8;

impl Model {
    pub(super) fn write_scale(&self, out: &mut fmt::Formatter, odds: &Odds) -> fmt::Result {
        let class = match odds.classes[..] {
            [class] if self.classes[class as usize].eq_ignore_ascii_case("each") => {
                format!("{:?}", self.classes[class as usize])
            }
            [class] => word(&self.classes[class as usize]).into(),
            _ => "each class".into(),
        };
        writeln!(out, "points for {class}, {} double the odds", number_text(odds.doubling))
    }

    /// The pieces of `start at 3`, `add 3` and the like.
    pub(super) fn points_pieces(&self, start: &str, points: &[f64]) -> Vec<String> {
        if let [points] = points {
            let subtracts = *points < 0.0 && start.ends_with("add");
            return vec![match subtracts {
                true => format!("{} {}", start.replace("add", "subtract"), number_text(-points)),
                false => format!("{start} {}", number_text(*points)),
            }];
        }
        let is_shown = |&(class, points): &(usize, &f64)| *points != 0.0 || class == 0;
        let shown = points.iter().enumerate().filter(is_shown);
        let skipped = usize::from(points[0] == 0.0 && shown.clone().count() > 1);
        let piece = |(class, points): (usize, &f64)| {
            format!("{} for {}", number_text(*points), word(&self.classes[class]))
        };
        listed(start, shown.skip(skipped).map(piece).collect())
    }

    /// The pieces of a slope, after `start`.
    pub(crate) fn slope_pieces(&self, start: &str, slope: &Slope) -> Vec<String> {
        let [step, from, to, missing] =
            [slope.step, slope.from, slope.to, slope.missing].map(number_text);
        let (side, way) = if slope.to > slope.from { ("above", "up") } else { ("below", "down") };
        let column = word(&self.features[slope.feature].name);
        let pieces = [
            format!("for each {step} of {column} {side} {from}"),
            format!("{way} to {to}"),
            format!("missing as {missing}"),
        ];
        listed(start, pieces.into())
    }

    /// The cutoffs, and comments on how to read the total.
    pub(super) fn write_reading(&self, out: &mut fmt::Formatter, card: &Scorecard) -> fmt::Result {
        if let Some(odds) = card.odds.as_ref().filter(|odds| {
            odds.classes.len() == 1 || odds.cutoffs.iter().any(|&cutoff| cutoff != 0.0)
        }) {
            let piece = |(&class, &cutoff): (&u32, &f64)| {
                format!("{} from {}", word(&self.classes[class as usize]), number_text(cutoff))
            };
            write_filled(
                out,
                2,
                listed("predict", odds.classes.iter().zip(&odds.cutoffs).map(piece).collect()),
            )?;
        }
        writeln!(out, "\n# Add up every rule that holds.")?;
        if card.lines.iter().any(|line| line.slope.is_some()) {
            writeln!(
                out,
                "# `for each` gives points in proportion: half a step gives half as many."
            )?;
        }
        match &card.odds {
            None => writeln!(out, "# The total is the predicted amount."),
            Some(odds) if odds.classes.len() == 1 => write_probabilities(out, card, odds),
            Some(odds) => {
                writeln!(
                    out,
                    "# A class's chance is in proportion to 2^(total / {}).",
                    number_text(odds.doubling)
                )?;
                writeln!(
                    out,
                    "# The label is the class whose total is furthest above its `predict` mark, or 0."
                )
            }
        }
    }
}

/// A table of the totals that can occur.
fn write_probabilities(out: &mut fmt::Formatter, card: &Scorecard, odds: &Odds) -> fmt::Result {
    writeln!(out, "# The chance is 1 / (1 + 2^(-total / {})):", number_text(odds.doubling))?;
    for totals in card.totals_to_show(odds).chunks(COLUMNS_OF_TABLE) {
        let row = |head: &str, cell: &dyn Fn(f64) -> String| {
            [format!("#   {head}")]
                .into_iter()
                .chain(totals.iter().map(|&total| format!("{:>5}", cell(total))))
                .collect()
        };
        let chance = |total| format!("{:.1}%", 100.0 * odds.probability(total));
        write!(out, "#\n{}", Grid(vec![row("total", &number_text), row("chance", &chance)]))?;
    }
    Ok(())
}

/// `start a, b, c`, in pieces between which a line may break.
fn listed(start: &str, mut pieces: Vec<String>) -> Vec<String> {
    let last = pieces.len() - 1;
    pieces[..last].iter_mut().for_each(|piece| piece.push(','));
    if !start.is_empty() {
        pieces[0].insert_str(0, &format!("{start} "));
    }
    pieces
}
