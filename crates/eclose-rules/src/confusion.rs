//! Actual classes against predicted ones.

use serde::Serialize;

/// How many rows of each class were given each label.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Confusion {
    /// The labels of both the rows and the columns.
    pub classes: Vec<String>,
    /// `counts[actual][predicted]`, in rows or in their weights.
    pub counts: Vec<Vec<f64>>,
}

impl Confusion {
    pub(crate) fn new(classes: &[String]) -> Self {
        Self { classes: classes.to_vec(), counts: vec![vec![0.0; classes.len()]; classes.len()] }
    }

    #[inline]
    pub(crate) fn add(&mut self, actual: u32, predicted: u32, weight: f64) {
        self.counts[actual as usize][predicted as usize] += weight;
    }

    pub(crate) fn drop_last_class(&mut self) {
        self.classes.pop();
        self.counts.pop();
        self.counts.iter_mut().for_each(|row| row.truncate(self.classes.len()));
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.classes.is_empty()
    }

    /// The number of rows.
    pub fn total(&self) -> f64 {
        self.counts.iter().flatten().sum()
    }

    /// The number of rows that belong to a class.
    pub fn actual(&self, class: usize) -> f64 {
        self.counts[class].iter().sum()
    }

    /// The share of rows that were given their own class.
    pub fn accuracy(&self) -> f64 {
        self.counts.iter().enumerate().map(|(class, row)| row[class]).sum::<f64>() / self.total()
    }

    /// The share of a class's rows that were found, if it has any.
    pub fn recall(&self, class: usize) -> Option<f64> {
        share(self.counts[class][class], self.actual(class))
    }

    /// The share of a class's predictions that were right, if it has any.
    pub fn precision(&self, class: usize) -> Option<f64> {
        share(self.counts[class][class], self.counts.iter().map(|row| row[class]).sum())
    }

    /// The mean recall of the classes that have rows.
    pub fn balanced_accuracy(&self) -> f64 {
        mean((0..self.classes.len()).filter_map(|class| self.recall(class)))
    }
}

fn share(part: f64, whole: f64) -> Option<f64> {
    (whole > 0.0).then(|| part / whole)
}

pub(crate) fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}
