//! Exported SQL against `predict`, row for row, in four real databases.

mod cells;
mod database;
mod forms;
mod storage;

use std::path::{Path, PathBuf};

use eclose_rules::{
    Dialect, FitOptions, Form, Model, OutputOptions, ReadOptions, SqlColumns, SqlOptions,
    TrainingSet,
};

use crate::random::Case;
use crate::{file, written};
use database::{DATABASES, Stored, select};

/// A model and a table, and what `predict` makes of them.
struct Trial<'a> {
    model: &'a Model,
    csv: &'a str,
    read: ReadOptions,
    /// The columns of `predict` to compare.
    selected: Vec<String>,
}

impl<'a> Trial<'a> {
    fn new(model: &'a Model, csv: &'a str) -> Self {
        Self { model, csv, read: ReadOptions::default(), selected: vec!["prediction".into()] }
    }

    /// With every kind of column that the model gives.
    fn whole(model: &'a Model, csv: &'a str) -> Self {
        let mut trial = Self::new(model, csv);
        let classes = model.classes().iter().take(2);
        trial.selected.extend(classes.map(|class| format!("p_{class}")).chain(["rule".into()]));
        let has_points = model.scorecard().is_some() && !model.classes().is_empty();
        trial.selected.extend(has_points.then(|| "points".into()));
        trial
    }

    fn predicted(&self, column: &str) -> Vec<String> {
        let (table, mut out) = (file(self.csv), Vec::new());
        let rows = self.model.open_table(table.path(), &self.read).unwrap();
        self.model
            .write_csv(rows, &OutputOptions { raw: true, ..Default::default() }, &mut out)
            .unwrap();
        let mut reader = csv::Reader::from_reader(&out[..]);
        let at = reader.headers().unwrap().iter().position(|name| name == column).unwrap();
        reader.records().map(|record| record.unwrap()[at].to_owned()).collect()
    }

    fn sql(&self, dialect: Option<Dialect>, columns: SqlColumns) -> Vec<String> {
        let (decimal, date_order) = (self.read.decimal, self.read.date_order);
        let sql = |name: &String| {
            let select = name.parse().unwrap();
            self.model.to_sql_with(&SqlOptions { dialect, columns, select, decimal, date_order })
        };
        self.selected.iter().map(sql).collect::<Result<_, _>>().unwrap()
    }

    /// Each database's own SQL agrees with `predict`. That of no dialect agrees or fails.
    /// Returns the databases in which it failed.
    fn agrees_on(&self, table: &[Stored], modes: &[SqlColumns]) -> Vec<Dialect> {
        let mut failures = Vec::new();
        let kinds: Vec<_> = table.iter().map(|column| column.kind).collect();
        let expected: Vec<_> = self.selected.iter().map(|name| self.predicted(name)).collect();
        for database in DATABASES {
            for (dialect, &mode) in
                modes.iter().flat_map(|mode| [(Some(database), mode), (None, mode)])
            {
                let context =
                    format!("{dialect:?}, {mode:?} in {database:?} on {kinds:?}\n{}", self.model);
                match select(database, table, &self.sql(dialect, mode)) {
                    Ok(found) => self.compare(&found, &expected, &context),
                    Err(_) if dialect.is_none() => failures.push(database),
                    Err(error) => panic!("{context}{error:.1500}"),
                }
            }
        }
        failures
    }

    /// `predict` prints six decimals of a probability.
    fn compare(&self, found: &[Vec<String>], expected: &[Vec<String>], context: &str) {
        for (name, (found, expected)) in self.selected.iter().zip(found.iter().zip(expected)) {
            assert_eq!(found.len(), expected.len(), "{context}");
            let is_text =
                name == "rule" || name == "prediction" && !self.model.classes().is_empty();
            let numbers = expected.iter().filter_map(|cell| cell.parse().ok().map(f64::abs));
            let tolerance = 1.5e-6 * numbers.fold(1.0, f64::max);
            for (row, (found, expected)) in found.iter().zip(expected).enumerate() {
                let agrees = match (found.parse::<f64>(), expected.parse::<f64>()) {
                    (Ok(found), Ok(expected)) if !is_text => (found - expected).abs() <= tolerance,
                    _ => found == expected,
                };
                assert!(agrees, "{name} of row {row} is {found:?}, not {expected:?}: {context}");
            }
        }
    }

    /// With text columns, and with two choices of types. Returns the databases in which the SQL of
    /// no dialect failed on the text.
    fn agrees(&self) -> Vec<Dialect> {
        for table in storage::as_typed(self.model, self.csv, &self.read) {
            self.agrees_on(&table, &[SqlColumns::AsImported, SqlColumns::Typed]);
        }
        self.agrees_on(&storage::as_text(self.csv), &[SqlColumns::AsImported])
    }

    /// As [`agrees`](Self::agrees), and only MariaDB refuses the SQL of no dialect.
    fn agrees_without_a_dialect_too(&self) {
        assert_eq!(self.agrees(), [Dialect::MySql], "{}", self.model);
    }
}

#[test]
#[ignore = "needs .ci/databases"]
fn random_rules_with_awkward_names_agree() {
    for seed in [0, 3, 5, 8, 11] {
        let case = Case::new(seed);
        let (model, csv) = (case.model(), case.csv());
        let trial = Trial::whole(&model, &csv);
        assert_eq!(trial.predicted("prediction"), case.expected());
        trial.agrees_without_a_dialect_too();
    }
}

/// `ECLOSE_TABLES` names another folder of CSV files, each with its target last.
#[test]
#[ignore = "needs .ci/databases"]
fn learnt_rules_agree_on_real_tables() {
    let committed = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../datasets");
    let folder = std::env::var_os("ECLOSE_TABLES").map_or(committed, PathBuf::from);
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "csv"));
    assert!(!paths.is_empty(), "{} has no CSV file", folder.display());
    for path in paths {
        let data = TrainingSet::read(&path, None, &ReadOptions::default()).unwrap();
        let csv = std::fs::read_to_string(&path).unwrap();
        for form in [Form::List, Form::Points] {
            let learner = FitOptions::default().learner.with_form(form).unwrap();
            let model =
                Model::fit(&data, &FitOptions { learner, ..FitOptions::default() }).unwrap();
            Trial::whole(&model, &csv).agrees_without_a_dialect_too();
            println!("{}: {form} of {} conditions agrees", path.display(), model.condition_count());
        }
    }
}

#[test]
fn typed_sql_is_plain_and_quotes_names_and_values() {
    let model = written(
        "if \"a \\\"b\\\"\" <= 1.5 and c in {\"it's\", x} and d is not missing then \"o'k\"\notherwise -1\ncolumn d is text",
    );
    let (dialect, columns) = (Some(Dialect::Postgres), SqlColumns::Typed);
    let expected = r#"CASE
  WHEN "a ""b""" <= 1.5
    AND CAST("c" AS TEXT) IN ('it''s', 'x')
    AND "d" IS NOT NULL
    THEN 'o''k'
  ELSE '-1'
END"#;
    assert_eq!(
        model.to_sql_with(&SqlOptions { dialect, columns, ..Default::default() }).unwrap(),
        expected
    );
}
