//! Exported SQL against `predict`, row for row, in four real databases.

mod cells;
mod database;
mod storage;

use std::path::{Path, PathBuf};

use eclose_rules::{
    Dialect, Model, OutputOptions, ReadOptions, SqlColumns, SqlOptions, SqlSelect, TrainingSet,
};

use crate::random::Case;
use crate::{file, fit, written};
use database::{DATABASES, Stored, select};

/// A model and a table, and what `predict` makes of them.
struct Trial<'a> {
    model: &'a Model,
    csv: &'a str,
    read: ReadOptions,
    select: &'a str,
}

impl<'a> Trial<'a> {
    fn new(model: &'a Model, csv: &'a str) -> Self {
        Self { model, csv, read: ReadOptions::default(), select: "prediction" }
    }

    fn predicted(&self) -> Vec<String> {
        let (table, mut out) = (file(self.csv), Vec::new());
        let rows = self.model.open_table(table.path(), &self.read).unwrap();
        self.model
            .write_csv(rows, &OutputOptions { raw: true, ..Default::default() }, &mut out)
            .unwrap();
        let mut reader = csv::Reader::from_reader(&out[..]);
        let at = reader.headers().unwrap().iter().position(|name| name == self.select).unwrap();
        reader.records().map(|record| record.unwrap()[at].to_owned()).collect()
    }

    fn sql(&self, dialect: Option<Dialect>, columns: SqlColumns) -> String {
        let (decimal, date_order) = (self.read.decimal, self.read.date_order);
        let select: SqlSelect = self.select.parse().unwrap();
        self.model
            .to_sql_with(&SqlOptions { dialect, columns, select, decimal, date_order })
            .unwrap()
    }

    /// Each database's own SQL agrees with `predict`. That of no dialect agrees or fails.
    /// Returns the databases in which it failed.
    fn agrees_on(&self, table: &[Stored], modes: &[SqlColumns]) -> Vec<Dialect> {
        let (expected, mut failures) = (self.predicted(), Vec::new());
        let kinds: Vec<_> = table.iter().map(|column| column.kind).collect();
        for database in DATABASES {
            for dialect in [Some(database), None] {
                let context = format!("{dialect:?} in {database:?} on {kinds:?}\n{}", self.model);
                // An error ends the script, so SQL that may fail has one to itself.
                for modes in modes.chunks(if dialect.is_some() { modes.len() } else { 1 }) {
                    let sql: Vec<_> = modes.iter().map(|&mode| self.sql(dialect, mode)).collect();
                    let results = match select(database, table, &sql) {
                        Err(_) if dialect.is_none() => {
                            failures.push(database);
                            continue;
                        }
                        results => results.unwrap_or_else(|error| panic!("{context}{error:.1500}")),
                    };
                    for (found, mode) in results.iter().zip(modes) {
                        assert_eq!(found.len(), expected.len(), "{context}");
                        for (row, (found, expected)) in found.iter().zip(&expected).enumerate() {
                            let cells: Vec<_> =
                                table.iter().map(|column| &column.cells[row]).collect();
                            assert_eq!(found, expected, "{cells:?}, {mode:?}, {context}");
                        }
                    }
                }
            }
        }
        failures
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
    for seed in 0..12 {
        let case = Case::new(seed);
        let (model, csv) = (case.model(), case.csv());
        let trial = Trial::new(&model, &csv);
        assert_eq!(trial.predicted(), case.expected());
        Trial { select: ["prediction", "rule"][seed as usize % 2], ..trial }
            .agrees_without_a_dialect_too();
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
        let model = fit(&TrainingSet::read(&path, None, &ReadOptions::default()).unwrap());
        let csv = std::fs::read_to_string(&path).unwrap();
        Trial::new(&model, &csv).agrees_without_a_dialect_too();
        println!("{}: {} conditions agree", path.display(), model.condition_count());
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
