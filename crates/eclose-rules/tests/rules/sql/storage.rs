//! The ways in which the cells of a file may end up in a database.

use eclose_rules::{Feature, Kind, Model, ReadOptions};
use eclose_table::{LabelMatcher, RowReader, format_date, format_time};

use super::database::Stored;
use crate::file;

/// Every cell as the file has it.
pub(super) fn as_text(csv: &str) -> Vec<Stored> {
    let mut reader = csv::Reader::from_reader(csv.as_bytes());
    let names = reader.headers().unwrap().clone();
    let rows: Vec<_> = reader.records().map(Result::unwrap).collect();
    let column = |(at, name): (usize, &str)| Stored {
        name: name.into(),
        kind: "TEXT",
        cells: rows.iter().map(|row| Some(row[at].into())).collect(),
    };
    names.iter().enumerate().map(column).collect()
}

/// The columns that the model tests, clean, and with `NULL` for a missing cell: first in the widest
/// types, where a missing number is NaN, and then in the narrowest that hold them.
pub(super) fn as_typed(model: &Model, csv: &str, options: &ReadOptions) -> [Vec<Stored>; 2] {
    let csv = file(csv);
    let mut rows = model.open_table(csv.path(), options).unwrap();
    let mut features: Vec<&Feature> = model.features().iter().collect();
    features.dedup_by_key(|feature| &feature.name);
    let mut columns = vec![Vec::new(); features.len()];
    let json = model.to_json();
    let mut matchers = Vec::new();
    for (feature, column) in features.iter().zip(json["columns"].as_array().unwrap()) {
        let first_year = column["years_from"].as_i64().map(|year| year as i16);
        rows.expect_years(rows.find(&feature.name).unwrap(), first_year);
        let loose = LabelMatcher::new("", feature.categories());
        matchers.push(if column["exact"] == true { loose.exactly() } else { loose });
    }
    let mut count = 0;
    while rows.advance().unwrap() {
        for ((feature, cells), matcher) in features.iter().zip(&mut columns).zip(&mut matchers) {
            cells.push(clean(&mut rows, feature, matcher));
        }
        count += 1;
    }
    [false, true].map(|is_narrow| {
        let spare = Stored { name: "spare".into(), kind: "TEXT", cells: vec![None; count] };
        let columns = features.iter().zip(&columns).map(|(feature, cells)| {
            let (name, mut cells) = (feature.name.clone(), cells.clone());
            let kind = if is_narrow {
                narrowest(&feature.kind, &mut cells)
            } else {
                widest(&feature.kind, &mut cells)
            };
            Stored { name, kind, cells }
        });
        columns.chain([spare]).collect()
    })
}

fn clean(rows: &mut RowReader, feature: &Feature, matcher: &mut LabelMatcher) -> Option<String> {
    let column = rows.find(&feature.name).unwrap();
    let present = |number: f64| (!number.is_nan()).then_some(number);
    match &feature.kind {
        Kind::Number => present(rows.number(column).unwrap()).map(|number| number.to_string()),
        Kind::Date => present(rows.date(column).unwrap()).map(format_date),
        Kind::Time => present(rows.time(column).unwrap()).map(format_time),
        _ => rows.category(column).map(|text| {
            matcher.code(text).map_or(text, |code| &feature.categories()[code as usize]).to_owned()
        }),
    }
}

fn widest(kind: &Kind, cells: &mut [Option<String>]) -> &'static str {
    match kind {
        Kind::Number => {
            cells
                .iter_mut()
                .filter(|cell| cell.is_none())
                .for_each(|cell| *cell = Some("NaN".into()));
            "DOUBLE PRECISION"
        }
        Kind::Date => "TIMESTAMP",
        _ => "TEXT",
    }
}

fn narrowest(kind: &Kind, cells: &mut [Option<String>]) -> &'static str {
    let all = |holds: &dyn Fn(&str) -> bool| cells.iter().flatten().all(|cell| holds(cell));
    let is_pair = |pair: &[&str; 2]| all(&|cell| pair.contains(&&*cell.to_lowercase()));
    if let Some([_, yes]) = [["0", "1"], ["false", "true"], ["no", "yes"], ["f", "t"], ["n", "y"]]
        .into_iter()
        .find(is_pair)
    {
        for cell in cells.iter_mut().flatten() {
            *cell = cell.eq_ignore_ascii_case(yes).to_string();
        }
        return "BOOLEAN";
    }
    match kind {
        _ if all(&|cell| cell.parse::<i32>().is_ok_and(|whole| whole.to_string() == cell)) => {
            "INTEGER"
        }
        Kind::Number
            if all(&|cell| {
                cell.parse::<f32>()
                    .is_ok_and(|float| float.is_finite() && float.to_string() == cell)
            }) =>
        {
            "REAL"
        }
        Kind::Date if all(&|cell| !cell.contains(':')) => "DATE",
        Kind::Time if all(&|cell| cell.len() >= 5 && cell < "24") => "TIME",
        _ => widest(kind, cells),
    }
}
