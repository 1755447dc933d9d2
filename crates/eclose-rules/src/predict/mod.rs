//! Applies a model to a table, in memory or one row at a time.

mod memo;
mod output;
mod scorer;

use std::path::Path;

use eclose_table::{
    Column, DecimalMark, ReadOptions, RowReader, Table, check_unit, excerpt, same_name,
};
use serde::Serialize;

use memo::{Meaning, Memo};
pub use output::OutputOptions;
pub use scorer::Scores;

use crate::{Error, Feature, Kind, MISSING, Model};
use scorer::Scorer;

/// What a model says of one row.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Prediction<'a> {
    /// The class, as the training table spells it.
    #[serde(rename = "prediction")]
    pub label: &'a str,
    /// See [`Evidence::probability`](crate::Evidence::probability).
    pub probability: Option<f64>,
    /// The number of the rule that fired, or `None` for the default rule.
    pub rule: Option<usize>,
}

impl Model {
    /// Predicts every row of a table in memory. Columns are matched by name and categories by text.
    pub fn predict(&self, table: &Table) -> Result<(Vec<Prediction<'_>>, Scores), Error> {
        let named = |name: &str| {
            let column = table.column(name)?;
            Ok::<_, Error>(same_name(column.name(), name).then_some(column))
        };
        if let Some(shape) =
            self.source.headerless.filter(|shape| shape.columns != table.columns().len())
        {
            return Err(Error::Column(format!(
                "the model knows its {} columns only by position, but the table has {}",
                shape.columns,
                table.columns().len()
            )));
        }
        let columns =
            self.features.iter().map(|feature| self.suited(named(&feature.name)?, feature));
        let columns: Vec<&Column> = columns.collect::<Result<_, _>>()?;
        let target = named(&self.target).ok().flatten();

        let (mut scorer, mut ranges) = (Scorer::new(self), vec![0; columns.len()]);
        let missing_numbers: Vec<f64> = self.source.missing_numbers().collect();
        let predict_row = |row: usize| {
            let text = |column: &Column| {
                column.written(row).filter(|text| !self.source.missing.contains(text))
            };
            let number = |column: &Column| {
                let number = column.as_ordered().map(|cells| cells[row]);
                number.filter(|number| !missing_numbers.contains(number)).unwrap_or(f64::NAN)
            };
            for (index, (&column, feature)) in columns.iter().zip(&self.features).enumerate() {
                ranges[index] = match feature.kind {
                    Kind::Category(_) | Kind::Item { .. } => {
                        scorer.text(index, text(column).as_deref()).code
                    }
                    Kind::Date => {
                        let first_year = self.source.first_year(feature);
                        scorer.number(index, column.date_from(row, first_year))
                    }
                    _ => scorer.number(index, number(column)),
                };
            }
            let actual = scorer.class(target.and_then(text).as_deref());
            self.prediction(scorer.decide(&ranges, actual.code))
        };
        let predictions = (0..table.rows()).map(predict_row).collect();
        Ok((predictions, scorer.finish(Vec::new())))
    }

    /// Opens a file (`-` is standard input) to be read row by row, as the training table was read.
    pub fn open_table(
        &self,
        path: impl AsRef<Path>,
        options: &ReadOptions,
    ) -> Result<RowReader, Error> {
        let mut options = options.clone();
        options.missing.extend_from_slice(&self.source.missing);
        let names: Vec<&str> =
            self.features.iter().map(|feature| &*feature.name).chain([&*self.target]).collect();
        let mut rows = RowReader::open(path.as_ref(), &options, &names)?;
        rows.keep_empty_rows();
        if self.source.has_decimal_mark(DecimalMark::Comma) {
            rows.doubt_points();
        }
        if let Some(shape) = self.source.headerless {
            rows.align(shape.columns, shape.target)?;
        }
        Ok(rows)
    }

    /// Scores the model on the rows of [`open_table`](Self::open_table), keeping no predictions.
    pub fn score(&self, rows: RowReader) -> Result<Scores, Error> {
        let columns = self.find_columns(&rows)?;
        self.decide_rows(rows, &columns, |_, _| Ok(()))
    }

    /// The same rules, with the covers and precisions that they had on another table.
    pub fn recounted(&self, scores: &Scores) -> Model {
        assert_eq!(scores.evidence.len(), self.evidence.len(), "the scores are another model's");
        Model { evidence: scores.evidence.clone(), ..self.clone() }
    }

    /// What the rule at `position` predicts. The default rule follows the others.
    pub(crate) fn prediction(&self, position: usize) -> Prediction<'_> {
        let probability = self.evidence[position].probability();
        Prediction {
            label: self.label_at(position),
            probability,
            rule: self.numbers.get(position).copied(),
        }
    }

    /// The column, if it can answer the feature's tests.
    fn suited<'a>(
        &self,
        column: Option<&'a Column>,
        feature: &Feature,
    ) -> Result<&'a Column, Error> {
        let (name, wanted) = (excerpt(&feature.name), feature.column_kind());
        let column =
            column.ok_or_else(|| Error::Column(format!("the table lacks the column {name}")))?;
        if matches!(feature.kind, Kind::Category(_) | Kind::Item { .. })
            || column.missing() == column.rows()
        {
            return Ok(column);
        }
        if column.kind() != wanted {
            let found = column.kind();
            return Err(Error::Column(format!(
                "the rules need {name} to be {wanted}, but it is {found}"
            )));
        }
        if column.as_ordered().unwrap_or_default().iter().any(|cell| cell.abs() > 0.0) {
            check_unit(&feature.name, column.unit(), self.source.unit(feature))?;
        }
        Ok(column)
    }

    fn find_columns(&self, rows: &RowReader) -> Result<Vec<usize>, Error> {
        self.features.iter().map(|feature| rows.find(&feature.name).map_err(needed)).collect()
    }

    /// Calls `decided` with each row and the position of its rule.
    fn decide_rows(
        &self,
        mut rows: RowReader,
        columns: &[usize],
        mut decided: impl FnMut(&RowReader, usize) -> Result<(), Error>,
    ) -> Result<Scores, Error> {
        let target = rows.find(&self.target).ok();
        for (feature, &column) in self.features.iter().zip(columns) {
            if feature.kind == Kind::Number {
                rows.expect_unit(column, self.source.unit(feature));
            }
            rows.expect_order(column, self.source.date_orders.get(&feature.name).copied());
            rows.expect_years(column, self.source.first_year(feature));
        }
        let (mut scorer, mut memo) = (Scorer::new(self), Memo::new(columns.len() + 1));
        let mut ranges = vec![0; columns.len()];
        while rows.advance()? {
            for (index, (&column, range)) in columns.iter().zip(&mut ranges).enumerate() {
                if !memo.pays(index) && matches!(self.features[index].kind, Kind::Number) {
                    *range = scorer.number(index, rows.number(column)?);
                    continue;
                }
                *range = memo.code(index, rows.fingerprint(column), || {
                    let number = match self.features[index].kind {
                        Kind::Number => rows.number(column)?,
                        Kind::Date => rows.date(column)?,
                        Kind::Time => rows.time(column)?,
                        Kind::Category(_) | Kind::Item { .. } => {
                            return Ok(scorer.text(index, rows.category(column)));
                        }
                    };
                    let is_plain = !number.is_nan() || rows.category(column).is_none();
                    Ok::<_, eclose_table::Error>(Meaning {
                        code: scorer.number(index, number),
                        is_plain,
                    })
                })?;
            }
            let actual = target.map_or(Ok(MISSING), |target| {
                memo.code(columns.len(), rows.fingerprint(target), || {
                    Ok::<_, Error>(scorer.class(rows.category(target)))
                })
            })?;
            decided(&rows, scorer.decide(&ranges, actual))?;
        }
        Ok(scorer.finish(rows.notes()))
    }
}

fn needed(error: eclose_table::Error) -> Error {
    Error::Column(format!("the rules test a column that the table lacks: {error}"))
}
