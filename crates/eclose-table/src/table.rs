//! A whole table in memory.

use std::collections::HashSet;

use crate::column::{Column, pick};
use crate::error::{Error, Result, counted};
use crate::names::find_column;

/// Typed columns of equal length, with optional row weights.
#[derive(Clone, Debug)]
pub struct Table {
    pub(crate) columns: Vec<Column>,
    pub(crate) weights: Option<Vec<f64>>,
    pub(crate) notes: Vec<String>,
    pub(crate) has_header: bool,
    pub(crate) missing_markers: Vec<String>,
    /// The target that the file itself names.
    pub(crate) declared_target: Option<usize>,
    /// Which sheet was read, if the workbook has others.
    pub(crate) choice_of_sheet: Option<String>,
}

impl Table {
    /// A table of columns in memory. They must have equal lengths and distinct names.
    pub fn new(columns: impl IntoIterator<Item = Column>) -> Result<Self> {
        let columns: Vec<Column> = columns.into_iter().collect();
        let first = columns.first().ok_or(Error::Invalid("a table needs a column".into()))?;
        let mut names = HashSet::new();
        for column in &columns {
            let name = column.name();
            if column.rows() != first.rows() {
                let (rows, expected) = (counted(column.rows(), "row"), first.rows());
                let cause = format!("{name:?} has {rows}, but {:?} has {expected}", first.name);
                return Err(Error::Invalid(cause));
            }
            if !names.insert(name) {
                return Err(Error::Invalid(format!("two columns are named {name:?}; rename one")));
            }
        }
        let (notes, missing_markers) = Default::default();
        Ok(Self {
            columns,
            weights: None,
            notes,
            missing_markers,
            has_header: true,
            declared_target: None,
            choice_of_sheet: None,
        })
    }

    /// Gives each row a weight, which must be finite and not negative.
    pub fn with_weights(mut self, weights: Vec<f64>) -> Result<Self> {
        if weights.len() != self.rows() {
            let (weights, rows) = (counted(weights.len(), "weight"), counted(self.rows(), "row"));
            return Err(Error::Invalid(format!("the table has {rows}, but {weights}")));
        }
        if let Some(row) = weights.iter().position(|weight| !(0.0..f64::INFINITY).contains(weight))
        {
            let weight =
                if weights[row].is_nan() { "missing".into() } else { weights[row].to_string() };
            let cause = format!("the weight of row {} is {weight}; it must be 0 or more", row + 1);
            return Err(Error::Invalid(cause));
        }
        self.weights = Some(weights);
        Ok(self)
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.columns[0].rows()
    }

    /// Every column in the file's order, including those set aside.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The index of the column with this name, whatever its case and padding, or else at this
    /// position from 1. The error gives the nearest name.
    pub fn find(&self, name_or_position: &str) -> Result<usize> {
        find_column(&self.columns.iter().map(Column::name).collect::<Vec<_>>(), name_or_position)
            .map_err(|error| error.after_choice(self.choice_of_sheet.as_deref()))
    }

    /// A column: see [`find`](Self::find).
    pub fn column(&self, name_or_position: &str) -> Result<&Column> {
        Ok(&self.columns[self.find(name_or_position)?])
    }

    /// Each row's weight, if the rows have any.
    pub fn weights(&self) -> Option<&[f64]> {
        self.weights.as_deref()
    }

    /// Whether the columns' names came from the file, and are not just their positions.
    pub fn has_header(&self) -> bool {
        self.has_header
    }

    /// The further texts that were read as missing: [`ReadOptions::missing`](crate::ReadOptions).
    pub fn missing_markers(&self) -> &[String] {
        &self.missing_markers
    }

    /// Everything that was skipped, merged or read as missing, a sentence each.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// One column at a time, so that the table is never in memory twice.
    pub(crate) fn keep_rows(&mut self, rows: &[usize]) {
        for column in &mut self.columns {
            *column = column.select_rows(rows);
        }
        self.weights = self.weights().map(|weights| pick(weights, rows));
    }
}
