use eclose_table::{LabelMatcher, Result, RowReader};

use crate::*;

fn open(file: impl Into<String>, expected: &[&str]) -> RowReader {
    RowReader::from_reader(std::io::Cursor::new(file.into()), &options(""), expected).unwrap()
}

fn drain(
    rows: &mut RowReader,
    mut read: impl FnMut(&mut RowReader) -> Result<String>,
) -> Result<String> {
    let mut cells = Vec::new();
    while rows.advance()? {
        cells.push(read(rows)?);
    }
    Ok(cells.join("|"))
}

fn numbers(file: impl Into<String>) -> Result<String> {
    let mut rows = open(file, &["x"]);
    let x = rows.find("X")?;
    drain(&mut rows, |rows| Ok(rows.number(x)?.to_string()))
}

#[test]
fn an_expected_name_marks_the_header() {
    let mut rows = open("shape\nshape\nball, red\n", &["Shape"]);
    assert_eq!(drain(&mut rows, |rows| Ok(rows.text(0).into())).unwrap(), "shape|ball, red");
    assert_eq!(numbers("x\n1,5\n2,5\n").unwrap(), "1.5|2.5");
    assert_eq!(numbers("x\nz,x\n1,2\n").unwrap(), "2");
    assert_refused(numbers("q,r\n1,2\n"), &["no column \"X\""]);
}

#[test]
fn in_a_single_column_a_blank_line_is_a_missing_cell() {
    assert_eq!(numbers("x\n10\n\n \n1e9\n\"\"\n\n").unwrap(), "10|NaN|NaN|1000000000|NaN");
}

#[test]
fn later_rows_settle_an_ambiguous_cell() {
    assert_eq!(numbers(file_with(["1.234", "7", "2,5"])).unwrap(), "1234|7|2.5");
    assert_eq!(numbers("x;z\n1,234;2\n5;0,5\n").unwrap(), "1.234|5");
    assert_refused(numbers(file_with(["1.234", "7"])), &["line 2", "`decimal`"]);

    let mut rows = open(file_with(["01/02/2024", "01/13/2024"]), &[]);
    let dates = drain(&mut rows, |rows| rows.date(0).map(eclose_table::format_date));
    assert_eq!(dates.unwrap(), "2024-01-02|2024-01-13");
}

#[test]
fn a_contradiction_beyond_the_look_ahead_is_refused() {
    let padding = format!("7,{}\n", "a".repeat(1000)).repeat(9000);
    assert_refused(numbers(format!("x,y\n1.234,a\n{padding}\"2,5\",b\n")), &["1.234", "line 9003"]);
}

#[test]
fn stray_cells_are_noted_and_a_column_of_another_kind_is_refused() {
    let mut rows = open(file_with(["1", "oops", "NA"]), &[]);
    assert_eq!(
        drain(&mut rows, |rows| rows.number(0).and(rows.number(0)).map(|x| x.to_string())).unwrap(),
        "1|NaN|NaN"
    );
    assert_noted(&rows.notes(), &["1 cell", "oops", "line 3"]);

    let mut rows = open(file_with([45322, 45323]), &[]);
    assert_refused(
        drain(&mut rows, |rows| Ok(rows.date(0)?.to_string())),
        &["line 2", "dates", "45322"],
    );
}

#[test]
fn headerless_columns_are_aligned_with_the_training_file() {
    let names = |file: &str| {
        let mut rows = open(file, &["column_2"]);
        rows.align(3, 0).map(|()| rows.names().join(" "))
    };
    assert_eq!(names("a,1,2\n").unwrap(), "column_1 column_2 column_3");
    assert_eq!(names("1,2\n").unwrap(), "column_2 column_3");
    assert_refused(names("1,2,3,4\n"), &["3 columns", "has 4"]);
    assert!(!open("u,v,w\n", &["column_2"]).has_header());
}

#[test]
fn labels_match_whatever_their_case_final_period_or_number_format() {
    let mut matcher = LabelMatcher::new("y", ["<=50K", "Ball", "1", "Aa", "aa"]);
    let codes = ["<=50K.", "BALL", "Ball", "1.0", "aa", "AA", "ring", "ring"]
        .map(|text| matcher.code(text));
    assert_eq!(codes, [Some(0), Some(1), Some(1), Some(2), Some(4), None, None, None]);
    assert_noted(&matcher.notes(), &["3 cells", "\"<=50K.\" to \"<=50K\""]);
    assert_noted(&matcher.notes(), &["3 cells", "unseen", "AA"]);
}
