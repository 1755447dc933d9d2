//! The four databases, through their own shells. `.ci/databases` provides them.

use std::process::Command;

use eclose_rules::Dialect::{self, DuckDb, MySql, Postgres, Sqlite};

use crate::file;

pub(super) const DATABASES: [Dialect; 4] = [Sqlite, Postgres, DuckDb, MySql];

/// A column to create. Its type is written as in PostgreSQL, and `None` is `NULL`.
#[derive(Clone)]
pub(super) struct Stored {
    pub(super) name: String,
    pub(super) kind: &'static str,
    pub(super) cells: Vec<Option<String>>,
}

/// The text of each of `expressions` for each row, which is empty for `NULL`, or what the database said against them.
pub(super) fn select(
    database: Dialect,
    table: &[Stored],
    expressions: &[String],
) -> Result<Vec<Vec<String>>, String> {
    let mut script = create(database, table);
    for expression in expressions {
        // In hexadecimal, a label is one line whatever it holds.
        let hex = match database {
            Postgres => format!("ENCODE(CONVERT_TO(CAST({expression} AS TEXT), 'UTF8'), 'hex')"),
            MySql => format!("HEX(CAST({expression} AS CHAR CHARACTER SET utf8mb4))"),
            _ => format!("HEX(CAST({expression} AS TEXT))"),
        };
        // MariaDB refuses to store what it would select with a warning.
        script += &format!(
            "CREATE TEMPORARY TABLE results AS SELECT place, {hex} AS result FROM t;\n\
             SELECT result FROM results ORDER BY place;\nDROP TABLE results;\n"
        );
    }
    let decoded = |line: &str| {
        let line = line.trim_start_matches("NULL");
        let bytes = (0..line.len() / 2).map(|at| u8::from_str_radix(&line[2 * at..][..2], 16));
        bytes
            .collect::<Result<_, _>>()
            .map_or(line.to_owned(), |bytes| String::from_utf8(bytes).unwrap())
    };
    let results: Vec<String> = run(database, &script)?.lines().map(decoded).collect();
    assert_eq!(results.len() % expressions.len(), 0);
    Ok(results.chunks(results.len() / expressions.len()).map(<[_]>::to_vec).collect())
}

pub(super) fn run(database: Dialect, script: &str) -> Result<String, String> {
    // Without this, the shells would look for the machine's own servers.
    let socket = std::env::var("ECLOSE_MARIADB_SOCKET").expect("run this through .ci/databases");
    let (program, arguments) = match database {
        Sqlite => ("sqlite3", vec!["-bail", "-init", "/dev/null", "-batch"]),
        Postgres => ("psql", vec!["-XqAt", "-v", "ON_ERROR_STOP=1"]),
        DuckDb => ("duckdb", vec!["-no-init", "-bail", "-list", "-noheader"]),
        _ => ("mariadb", vec!["--no-defaults", "--socket", &socket, "-BN", "eclose"]),
    };
    let script = file(script);
    let output = Command::new(program)
        .args(arguments)
        .env("LC_ALL", "C.UTF-8")
        .stdin(script.reopen().unwrap())
        .output()
        .unwrap();
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
}

fn create(database: Dialect, table: &[Stored]) -> String {
    let declare = |column: &Stored| {
        let kind = match (database, column.kind) {
            (MySql, "REAL") => "FLOAT",
            (MySql, "TIMESTAMP") => "DATETIME(6)",
            (MySql, "TIME") => "TIME(6)",
            (Postgres | DuckDb | Sqlite, "BIT") => "BOOLEAN",
            (_, kind) => kind,
        };
        match database {
            MySql => format!(", `{}` {kind}", column.name.replace('`', "``")),
            _ => format!(", \"{}\" {kind}", column.name.replace('"', "\"\"")),
        }
    };
    let row = |row: usize| {
        let cells = table.iter().map(|column| match &column.cells[row] {
            Some(cell) => format!(", {}", literal(database, column.kind, cell)),
            None => ", NULL".into(),
        });
        format!("({row}{})", cells.collect::<String>())
    };
    let rows: Vec<String> = (0..table[0].cells.len()).map(row).collect();
    let columns: String = table.iter().map(declare).collect();
    let inserts =
        rows.chunks(500).map(|rows| format!("INSERT INTO t VALUES {};\n", rows.join(",\n")));
    format!("CREATE TEMPORARY TABLE t (place INTEGER{columns});\n{}", inserts.collect::<String>())
}

fn literal(database: Dialect, kind: &str, cell: &str) -> String {
    match (database, kind, cell) {
        (_, "BOOLEAN" | "BIT", _) => cell.into(),
        // These two have no NaN, and MariaDB has no infinity.
        (Sqlite | MySql, "DOUBLE PRECISION", "NaN") => "NULL".into(),
        (Sqlite, "DOUBLE PRECISION", "inf" | "-inf") => cell.replace("inf", "1e999"),
        (MySql, "DOUBLE PRECISION", "inf" | "-inf") => cell.replace("inf", "1e308"),
        (MySql, ..) => format!("_utf8mb4'{}'", cell.replace('\\', r"\\").replace('\'', "''")),
        _ => format!("'{}'", cell.replace('\'', "''")),
    }
}
