//! The rows that a learner sees.

use std::path::Path;
use std::sync::Arc;

use eclose_table::{Column, Dataset, ReadOptions, Summary, Table};

use crate::feature::drop_absent;
use crate::source::Source;
use crate::{Error, Feature, Kind, Values};

/// Whole-number weights are counts of rows if the smallest is below this. Survey weights and
/// amounts of money are whole too, but larger, and as counts they would make noise look certain.
const SMALL_COUNT: f64 = 10.0;

/// Features, classes and weights, ready for a learner.
///
/// Features are in the order of their names and categories in the order of their text, so the order
/// of a table's columns does not change what is learnt.
#[derive(Clone, Debug)]
pub struct TrainingSet {
    target: String,
    features: Vec<Feature>,
    values: Vec<Values>,
    class_names: Vec<String>,
    classes: Vec<u32>,
    /// The table's own weights. Covers and accuracy use these, so balancing does not distort them.
    row_weights: Option<Vec<f64>>,
    balanced_weights: Option<Vec<f64>>,
    /// The file's rows that have no class or no weight, in order.
    left_out: Vec<usize>,
    pub(crate) source: Arc<Source>,
    summary: Arc<Summary>,
}

impl TrainingSet {
    /// Reads a table. `target` is a name or a position from 1, and by default the last column.
    pub fn read(
        path: impl AsRef<Path>,
        target: Option<&str>,
        options: &ReadOptions,
    ) -> Result<Self, Error> {
        Self::new(Table::read_for(path, target, options)?.with_target(target)?)
    }

    /// Takes columns in memory, of which the one named `target` holds the classes.
    pub fn from_columns(
        columns: impl IntoIterator<Item = Column>,
        target: &str,
    ) -> Result<Self, Error> {
        Self::new(Table::new(columns)?.with_target(Some(target))?)
    }

    /// Takes a table's columns without copying them. Rows of weight 0 are left out.
    ///
    /// Weights that are whole numbers, the smallest under 10, count repeated rows. Any others give
    /// relative importance, and are scaled to a mean of 1.
    pub fn new(dataset: Dataset) -> Result<Self, Error> {
        if dataset.predictors().len() == 0 {
            return Err(Error::NoFeatures);
        }
        let mut data = Self {
            target: dataset.target().name().to_owned(),
            features: Vec::new(),
            values: Vec::new(),
            class_names: dataset.classes().to_vec(),
            classes: dataset.class_codes().to_vec(),
            row_weights: dataset.weights().map(<[f64]>::to_vec),
            balanced_weights: None,
            left_out: dataset.unlabelled_rows().to_vec(),
            source: Arc::new(Source::of(&dataset)),
            summary: Arc::new(dataset.summary()),
        };
        data.class_names = drop_absent(&mut data.classes, &data.class_names);
        (data.features, data.values) = dataset.into_predictors().into_iter().flat_map(take).unzip();
        data.drop_weightless_rows();
        data.row_weights = data.row_weights.take().and_then(in_rows);
        Ok(data)
    }

    /// Gives every class the same total weight, so that a rare class counts as much as a common one.
    pub fn with_balanced_classes(mut self) -> Self {
        let totals = self.class_totals();
        let share = totals.iter().sum::<f64>() / totals.len() as f64;
        let weight = |row| self.row_weight(row) * share / totals[self.classes[row] as usize];
        self.balanced_weights = Some((0..self.rows()).map(weight).collect());
        self
    }

    /// What was understood of the whole table, with a note on everything that was left out.
    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.classes.len()
    }

    /// The name of the column to predict.
    pub fn target(&self) -> &str {
        &self.target
    }

    /// The columns that rules may test.
    pub fn features(&self) -> &[Feature] {
        &self.features
    }

    /// The values of each feature.
    pub fn values(&self) -> &[Values] {
        &self.values
    }

    /// Each row's class.
    pub fn classes(&self) -> &[u32] {
        &self.classes
    }

    /// The number of classes. Each occurs in some row.
    pub fn class_count(&self) -> usize {
        self.class_names.len()
    }

    /// Each class's label, as the table spells it.
    pub fn class_names(&self) -> &[String] {
        &self.class_names
    }

    /// How many rows' worth of evidence each row is, with any balancing of the classes applied.
    /// Every weight is positive. `None` means that all are 1.
    pub fn weights(&self) -> Option<&[f64]> {
        self.balanced_weights.as_deref().or(self.row_weights.as_deref())
    }

    /// A copy of the given rows that knows nothing of the others: categories and classes that do
    /// not occur in it are gone, and the rest are numbered afresh.
    pub fn subset(&self, rows: &[usize]) -> TrainingSet {
        let select = |(feature, values): (&Feature, &Values)| match values {
            Values::Numbers(numbers) => (feature.clone(), Values::Numbers(pick(numbers, rows))),
            Values::Categories { codes, .. } => {
                categories(feature.name.clone(), pick(codes, rows), feature.categories())
            }
        };
        let (features, values) = self.features.iter().zip(&self.values).map(select).unzip();
        let mut classes = pick(&self.classes, rows);
        let subset = TrainingSet {
            target: self.target.clone(),
            features,
            values,
            class_names: drop_absent(&mut classes, &self.class_names),
            classes,
            row_weights: self.row_weights.as_ref().map(|weights| pick(weights, rows)),
            balanced_weights: None,
            left_out: Vec::new(),
            source: self.source.clone(),
            summary: self.summary.clone(),
        };
        if self.is_balanced() { subset.with_balanced_classes() } else { subset }
    }

    pub(crate) fn is_balanced(&self) -> bool {
        self.balanced_weights.is_some()
    }

    /// A row's weight before any balancing.
    pub(crate) fn row_weight(&self, row: usize) -> f64 {
        self.row_weights.as_ref().map_or(1.0, |weights| weights[row])
    }

    /// The class with the most weight before any balancing; the first, if several have.
    pub(crate) fn majority_class(&self) -> u32 {
        let totals = self.class_totals();
        let classes = (0..totals.len()).rev();
        classes.max_by(|&one, &other| totals[one].total_cmp(&totals[other])).unwrap_or(0) as u32
    }

    /// The number of rows in the file, with those that were left out.
    pub fn file_rows(&self) -> usize {
        self.rows() + self.left_out.len()
    }

    /// Each row's position in the file.
    pub(crate) fn file_positions(&self) -> impl Iterator<Item = usize> {
        (0..self.file_rows()).filter(|row| self.left_out.binary_search(row).is_err())
    }

    fn class_totals(&self) -> Vec<f64> {
        let mut totals = vec![0.0; self.class_count()];
        for (row, &class) in self.classes.iter().enumerate() {
            totals[class as usize] += self.row_weight(row);
        }
        totals
    }

    fn drop_weightless_rows(&mut self) {
        let Some(weights) = self.row_weights.as_ref().filter(|weights| weights.contains(&0.0))
        else {
            return;
        };
        let weightless = self.file_positions().zip(weights).filter(|(_, weight)| **weight == 0.0);
        let mut left_out: Vec<usize> = weightless.map(|(position, _)| position).collect();
        left_out.extend(&self.left_out);
        left_out.sort_unstable();
        let kept: Vec<usize> = (0..self.rows()).filter(|&row| weights[row] > 0.0).collect();
        *self = TrainingSet { left_out, ..self.subset(&kept) };
    }
}

/// A column's feature, or one for each item of its lists.
fn take(column: Column) -> Vec<(Feature, Values)> {
    use eclose_table::Values as Cells;
    let name = column.name().to_owned();
    let ordered = |kind, cells| (Feature { name: name.clone(), kind }, Values::Numbers(cells));
    if let Some(separator) = column.item_separator() {
        let kind = |item| Kind::Item { item, separators: separator.into() };
        return column
            .items()
            .into_iter()
            .map(|(item, cells)| ordered(kind(item), cells))
            .collect();
    }
    vec![match column.into_values() {
        Cells::Numbers(cells) => ordered(Kind::Number, cells),
        Cells::Dates(cells) => ordered(Kind::Date, cells),
        Cells::Times(cells) => ordered(Kind::Time, cells),
        Cells::Categories(cells) => {
            let names: Vec<String> = cells.labels().map(str::to_owned).collect();
            categories(name.clone(), cells.into_codes(), &names)
        }
    }]
}

fn categories(name: String, mut codes: Vec<u32>, names: &[String]) -> (Feature, Values) {
    let names = drop_absent(&mut codes, names);
    let values = Values::Categories { codes, count: names.len() };
    (Feature { name, kind: Kind::Category(names) }, values)
}

fn pick<T: Copy>(cells: &[T], rows: &[usize]) -> Vec<T> {
    rows.iter().map(|&row| cells[row]).collect()
}

/// Positive weights as rows' worth of evidence, unless they are all equal.
fn in_rows(mut weights: Vec<f64>) -> Option<Vec<f64>> {
    if weights.iter().all(|&weight| weight == weights[0]) {
        return None;
    }
    let is_count = |weight: &f64| weight.fract() == 0.0 && *weight <= f64::from(u32::MAX);
    if !(weights.iter().all(is_count) && weights.iter().any(|&weight| weight < SMALL_COUNT)) {
        let rows = weights.len() as f64;
        let mean: f64 = weights.iter().map(|weight| weight / rows).sum();
        weights.iter_mut().for_each(|weight| *weight = (*weight / mean).max(f64::MIN_POSITIVE));
    }
    Some(weights)
}
