//! Which rows are held out together.

use std::path::Path;

use eclose_table::{counted, excerpt};
use rand::seq::SliceRandom;

use crate::file::read_text;
use crate::{Error, TrainingSet};

/// A fold for each row of a [`TrainingSet`]. There are at least two, and none is empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Folds {
    of_row: Vec<usize>,
    count: usize,
}

impl Folds {
    /// Deals the rows at random into `count` folds, each with its share of every class.
    pub fn stratified(data: &TrainingSet, count: usize, seed: u64) -> Result<Folds, Error> {
        let rows = data.rows();
        if !(2..=rows).contains(&count) {
            let rows = counted(rows, "row");
            return Err(Error::Folds(format!(
                "cannot make {} of {rows}; ask for at least 2 folds, and no more than there are rows",
                counted(count, "fold")
            )));
        }
        let mut order: Vec<usize> = (0..rows).collect();
        order.shuffle(&mut eclose_core::seeded(eclose_core::derive_seed(seed, "folds")));
        order.sort_by_key(|&row| data.classes()[row]);
        let mut of_row = vec![0; rows];
        for (place, row) in order.into_iter().enumerate() {
            of_row[row] = place % count;
        }
        Ok(Folds { of_row, count })
    }

    /// Reads a whole number for each row of the table, one a line, under an optional heading.
    pub fn read(path: impl AsRef<Path>, data: &TrainingSet) -> Result<Folds, Error> {
        let path = path.as_ref();
        let in_file = |cause: String| Error::Folds(format!("{}: {cause}", path.display()));
        let numbers = parse(&read_text(path)?).map_err(in_file)?;
        Folds::from_numbers(&numbers, data).map_err(|error| in_file(error.to_string()))
    }

    /// Rows with the same number form a fold. There is a number for each row of the table, even for
    /// those that were left out of `data` for having no class or no weight.
    pub fn from_numbers(numbers: &[i64], data: &TrainingSet) -> Result<Folds, Error> {
        if numbers.len() != data.file_rows() {
            let (numbers, rows) =
                (counted(numbers.len(), "fold number"), counted(data.file_rows(), "row"));
            return Err(Error::Folds(format!(
                "found {numbers} for a table of {rows}; give one for each row"
            )));
        }
        let numbers: Vec<i64> = data.file_positions().map(|row| numbers[row]).collect();
        let mut distinct = numbers.clone();
        distinct.sort_unstable();
        distinct.dedup();
        if distinct.len() < 2 {
            return Err(Error::Folds(
                "every row is in the same fold; give at least two fold numbers".into(),
            ));
        }
        let of_row =
            numbers.iter().map(|number| distinct.partition_point(|other| other < number)).collect();
        Ok(Folds { of_row, count: distinct.len() })
    }

    /// The number of folds.
    pub fn count(&self) -> usize {
        self.count
    }

    /// Each row's fold, from 0.
    pub fn of_rows(&self) -> &[usize] {
        &self.of_row
    }

    /// The rows outside a fold.
    pub(crate) fn training_rows(&self, fold: usize) -> Vec<usize> {
        (0..self.of_row.len()).filter(|&row| self.of_row[row] != fold).collect()
    }
}

fn parse(text: &str) -> Result<Vec<i64>, String> {
    // A spreadsheet may quote a cell, or pad a row with empty ones.
    let padding = |letter: char| letter.is_whitespace() || matches!(letter, '"' | ',' | ';');
    let cells = (1..).zip(text.lines()).map(|(line, cell)| (line, cell.trim_matches(padding)));
    let whole = |cell: &str| {
        cell.parse::<f64>().ok().filter(|number| number.fract() == 0.0 && number.abs() < 1e15)
    };
    cells
        .filter(|(_, cell)| !cell.is_empty())
        .skip_while(|(_, cell)| cell.contains(char::is_alphabetic) && whole(cell).is_none())
        .map(|(line, cell)| {
            whole(cell).map(|number| number as i64).ok_or_else(|| {
                let cell = excerpt(cell);
                format!(
                    "line {line}: {cell} is not a fold number; give one whole number on each line"
                )
            })
        })
        .collect()
}
