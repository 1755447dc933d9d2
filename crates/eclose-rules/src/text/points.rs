//! The lines that only a scorecard has: how they are printed, read and checked.

use std::fmt;

use super::lexer::Token;
use super::mistake;
use super::parser::{Operator, Parser, WrittenCondition};
use super::print::{number_text, word, write_filled};
use crate::scorecard::{Odds, Scorecard, Slope};
use crate::terminal::Grid;
use crate::{Error, Model};

/// The most points, or the largest end of a slope. No total can then overflow.
const LARGEST: f64 = 1e150;
const COLUMNS_OF_TABLE: usize = 8;

/// Numbers, each with the class that it is for if there are several totals.
pub(super) type WrittenPoints<'a> = Vec<(f64, Option<Token<'a>>)>;

/// `points for yes, 10 double the odds`
pub(super) struct WrittenScale<'a> {
    pub(super) line: usize,
    /// `None` if each class has a total.
    pub(super) class: Option<Token<'a>>,
    pub(super) doubling: f64,
}

pub(super) struct WrittenSlope<'a> {
    /// A test on the same column, by which the column is found and its type inferred.
    pub(super) test: WrittenCondition<'a>,
    /// Its feature is not yet known.
    pub(super) slope: Slope,
}

impl<'a> Parser<'a> {
    /// What follows `points`.
    pub(super) fn scale(&mut self, line: usize) -> Result<WrittenScale<'a>, Error> {
        self.expect("for")?;
        let class = if self.accept_phrase(&["each", "class"])? {
            None
        } else {
            Some(self.word("a class")?)
        };
        self.expect(",")?;
        let doubling = self.positive("the points that double the odds")?;
        ["double", "the", "odds"].into_iter().try_for_each(|keyword| self.expect(keyword))?;
        Ok(WrittenScale { line, class, doubling })
    }

    /// What follows `for each`: `10 of age above 20, up to 80, missing as 45`.
    pub(super) fn slope(&mut self) -> Result<WrittenSlope<'a>, Error> {
        let step = self.positive("the length of a step")?;
        self.expect("of")?;
        let column = self.word_on_any_line("a column's name")?;
        let rises = !self.accept("below")?;
        if rises {
            self.expect("above")?;
        }
        let (start, from) = (self.ahead.clone(), self.number("a number")?);
        [",", if rises { "up" } else { "down" }, "to"]
            .into_iter()
            .try_for_each(|keyword| self.expect(keyword))?;
        let to = self.number("a number")?;
        if (to > from) != rises || to == from {
            return Err(mistake(
                start.line,
                format!("a slope from {from} cannot go that way to {to}"),
            ));
        }
        let missing = if self.accept_phrase(&[",", "missing", "as"])? {
            self.number("a number")?
        } else {
            from
        };
        let test = WrittenCondition { column, operator: Operator::Above, values: vec![start] };
        Ok(WrittenSlope { test, slope: Slope { feature: 0, step, from, to, missing } })
    }

    /// `add 3`, `subtract 2` or `add 3 for a, -2 for b`
    pub(super) fn addition(&mut self) -> Result<WrittenPoints<'a>, Error> {
        self.accept("then")?;
        if self.accept("subtract")? {
            return Ok(self
                .points()?
                .into_iter()
                .map(|(points, class)| (0.0 - points, class))
                .collect());
        }
        if !self.accept("add")? {
            return Err(self.expected_or_quote("`and`, `for each`, `add` or `subtract`"));
        }
        self.points()
    }

    /// `3` or `3 for a, -2 for b`
    pub(super) fn points(&mut self) -> Result<WrittenPoints<'a>, Error> {
        let mut points = Vec::new();
        while points.is_empty() || self.accept(",")? {
            let number = self.number("a number of points, written as 1234.5")?;
            let has_class = self.is_within_line() && self.accept("for")?;
            points.push((number, has_class.then(|| self.word("a class")).transpose()?));
        }
        Ok(points)
    }

    /// What follows `predict`: `yes from 12` or `a from 0, b from -12`.
    pub(super) fn cutoffs(&mut self) -> Result<WrittenPoints<'a>, Error> {
        let mut cutoffs = Vec::new();
        while cutoffs.is_empty() || self.accept(",")? {
            let class = self.word_on_any_line("a class")?;
            self.expect("from")?;
            cutoffs.push((self.number("a total")?, Some(class)));
        }
        Ok(cutoffs)
    }

    fn number(&mut self, what: &str) -> Result<f64, Error> {
        self.figure(what, |text| text.parse().ok().filter(|number: &f64| number.abs() <= LARGEST))
    }

    fn positive(&mut self, what: &str) -> Result<f64, Error> {
        let what = format!("{what}, which is above 0");
        self.figure(&what, |text| {
            text.parse().ok().filter(|number| (1.0 / LARGEST..=LARGEST).contains(number))
        })
    }
}

/// One number for each total, from those that `line` gives. `classes` are those of the totals.
pub(super) fn by_total(
    written: &WrittenPoints<'_>,
    classes: &[u32],
    line: usize,
    mut code: impl FnMut(&Token<'_>) -> Result<u32, Error>,
) -> Result<Vec<f64>, Error> {
    let mut numbers = vec![None; classes.len().max(1)];
    for (number, class) in written {
        let total = match class {
            None if numbers.len() == 1 => 0,
            None => return Err(mistake(line, "each class has a total, so write `3 for CLASS`")),
            Some(class) => {
                let (code, cause) =
                    (code(class)?, || format!("the `points` line gives {class} no total"));
                classes
                    .iter()
                    .position(|&other| other == code)
                    .ok_or_else(|| mistake(line, cause()))?
            }
        };
        if numbers[total].replace(*number).is_some() {
            return Err(mistake(
                line,
                "one total is given two numbers; write numbers as 1234.5, with no comma",
            ));
        }
    }
    Ok(numbers.into_iter().map(|number| number.unwrap_or(0.0)).collect())
}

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
