//! The table of `--trials`: a row for each evaluation.

use std::collections::{BTreeSet, HashSet};

use eclose_core::{Evaluation, JsonSpace, Outcome};
use eclose_plot::{TextTable, exact};
use serde_json::Value;

/// The evaluations of a run. The columns are only known at its end, as any answer can add a metric.
pub(super) struct Trials<'a, S: JsonSpace> {
    space: &'a S,
    rows: Vec<Row<S::Gene>>,
}

struct Row<G> {
    genes: Vec<G>,
    outcome: Outcome,
    status: &'static str,
}

/// A column's name, and its cell in a row.
type Column<'a, G> = (String, Box<dyn Fn(&Row<G>) -> Option<String> + 'a>);

fn column<'a, G>(
    name: impl ToString,
    cell: impl Fn(&Row<G>) -> Option<String> + 'a,
) -> Column<'a, G> {
    (name.to_string(), Box::new(cell))
}

impl<'a, S: JsonSpace> Trials<'a, S> {
    pub(super) fn new(space: &'a S) -> Self {
        Self { space, rows: Vec::new() }
    }

    pub(super) fn add(&mut self, &Evaluation { genes, outcome, cost, .. }: &Evaluation<'_, S>) {
        let status = match cost {
            _ if cost.is_failed() => "failed",
            _ if cost.is_feasible() => "ok",
            _ => "infeasible",
        };
        self.rows.push(Row { genes: genes.to_vec(), outcome: outcome.clone(), status });
    }

    pub(super) fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub(super) fn to_csv(&self) -> String {
        let (variables, columns) = (self.space.names(), self.columns());
        // A variable keeps its name, and any later column of the same name gives way.
        let mut taken: HashSet<String> = variables.iter().cloned().collect();
        let mut unique = |mut name: String| {
            while !taken.insert(name.clone()) {
                name.push('_');
            }
            name
        };
        let first = unique("trial".into());
        let last: Vec<_> = columns.iter().map(|(name, _)| unique(name.clone())).collect();
        let mut table = TextTable::new([&first].into_iter().chain(&variables).chain(&last));
        for (row, number) in self.rows.iter().zip(1_u64..) {
            let point: Value = self.space.point_text(&row.genes).parse().unwrap_or_default();
            let value =
                |(index, name): (usize, &String)| text(point.get(index).unwrap_or(&point[name]));
            let values = variables.iter().enumerate().map(value);
            let cells = columns.iter().map(|(_, cell)| cell(row).unwrap_or_default());
            table.push([number.to_string()].into_iter().chain(values).chain(cells));
        }
        table.to_csv()
    }

    /// The columns after the variables. Beyond the first two, those with no cell are left out.
    fn columns(&self) -> Vec<Column<'_, S::Gene>> {
        let outcomes = || self.rows.iter().map(|row| &row.outcome);
        let mut optional = Vec::new();
        type List = fn(&Outcome) -> &[f64];
        let lists: [(_, List); 2] =
            [("constraint", Outcome::constraints), ("equality", Outcome::equalities)];
        for (name, list) in lists {
            let count = outcomes().map(|outcome| list(outcome).len()).max().unwrap_or(0);
            optional.extend((0..count).map(|index| {
                let name = format!("{name}_{}", index + 1);
                column(name, move |row| list(&row.outcome).get(index).copied().map(exact))
            }));
        }
        optional.extend([
            column("seconds", |row| Some(exact(row.outcome.origin()?.seconds))),
            column("started", |row| Some(exact(row.outcome.origin()?.started))),
            column("worker", |row| Some(row.outcome.origin()?.worker.to_string())),
            column("folder", |row| row.outcome.origin()?.folder.clone()),
            column("failure", |row| row.outcome.failure().map(Into::into)),
        ]);
        optional.retain(|(_, cell)| self.rows.iter().any(|row| cell(row).is_some()));
        let metrics: BTreeSet<_> =
            outcomes().flat_map(Outcome::metrics).map(|(name, _)| name).collect();
        optional.extend(metrics.into_iter().map(|name| {
            column(name, move |row| {
                Some(text(&row.outcome.metrics().iter().find(|(other, _)| other == name)?.1))
            })
        }));
        let value = |row: &Row<_>| Some(row.outcome.value()).filter(|x| !x.is_nan()).map(exact);
        let always = [column("value", value), column("status", |row| Some(row.status.into()))];
        always.into_iter().chain(optional).collect()
    }
}

fn text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}
