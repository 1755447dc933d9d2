use eclose_table::{Column, Kind, SetAside};

use crate::*;

fn people() -> String {
    let row =
        |n: usize| format!("{n},{n},K-{n},seen on day {n},1,,{},{},{}\n", n * 977, n + 1, n % 2);
    (0..40)
        .map(row)
        .fold(",PersonId,code,remark,one,none,amount_paid,x,y\n".into(), |file, row| file + &row)
}

fn set_aside(table: &Table) -> Vec<Option<SetAside>> {
    table.columns().iter().map(Column::set_aside).collect()
}

#[test]
fn identifiers_free_text_and_constants_are_set_aside() {
    use SetAside::*;
    let aside = [Identifier, Identifier, Identifier, FreeText, Constant, Empty].map(Some);
    assert_eq!(set_aside(&read(people())), [&aside[..], &[None; 3]].concat());
}

#[test]
fn options_override_types_and_what_is_set_aside() {
    let table = read_with(
        people(),
        "numeric = ['personid']\ncategorical = ['code, 8']\nignore = ['4-5', 'amount*']",
    )
    .unwrap();
    let ignored = Some(SetAside::Ignored);
    assert_eq!(
        set_aside(&table)[1..8],
        [None, None, ignored, ignored, Some(SetAside::Empty), ignored, None]
    );
    assert_eq!(table.column("x").unwrap().kind(), Kind::Categorical);

    assert_refused(
        read_with(people(), "ignore = ['remarks']"),
        &["remarks", "nearest is \"remark\""],
    );
    assert_refused(read_with(people(), "date = ['code']"), &["line 2", "dates", "K-0"]);
    assert_refused(read_with(people(), "date = ['x']\nnumeric = ['x']"), &["both"]);
}

#[test]
fn further_missing_markers_apply_to_every_type() {
    let table = read_with("x,y\n999,NA\n1,EU\n2,US\n", "missing = ['999', 'NA']").unwrap();
    assert_eq!(contents(&table), ["x numeric ?|1|2", "y categorical ?|EU|US"]);
}

#[test]
fn spellings_of_one_value_are_merged_with_a_note() {
    let table = read(file_with(["Yes", "yes", "Yes", "YES.", "Île", "I\u{302}le", "Île"]));
    assert_eq!(cells(&table, "x"), "Yes|Yes|Yes|Yes|Île|Île|Île");
    assert_noted(table.notes(), &["3 cells", "\"yes\" to \"Yes\""]);
    assert_eq!(cells(&read(file_with(["it's", "it’s", "it's"])), "x"), "it's|it's|it's");
    assert_eq!(cells(&read(file_with(["AA", "Aa", "aa", "Aa"])), "x"), "AA|Aa|aa|Aa");
}

#[test]
fn a_column_is_found_by_name_or_position() {
    let table = read("Unit  Price,a,A,1\n1,2,3,x\n4,5,6,y\n");
    assert_eq!([" unit_price ", "A", "2", "1"].map(|name| table.find(name).unwrap()), [0, 2, 1, 3]);
    assert_refused(table.find("unit prize"), &["nearest is \"Unit  Price\""]);
    assert_refused(table.find("9"), &["4 columns"]);
}

#[test]
fn a_column_can_hold_the_weights() {
    let data =
        read_with("x,y,w\n1,a,0\n2,b,2.5\n", "weight = 'w'").unwrap().with_target(None).unwrap();
    assert_eq!(
        (data.target().name(), data.weights(), data.predictors().len()),
        ("y", Some(&[0.0, 2.5][..]), 1)
    );
    assert_refused(read_with("x,w\n1,1\n2,-1\n", "weight = 'w'"), &["row 2", "-1"]);
    assert_refused(read_with("x,w\n1,1\n2,\n", "weight = 'w'"), &["row 2", "missing"]);
}

#[test]
fn columns_in_memory_are_checked() {
    let x = || Column::numbers("x", [1, 2]);
    assert_refused(Table::new([x(), Column::categories("y", ["a"])]), &["1 row", "has 2"]);
    assert_refused(Table::new([x(), x()]), &["two columns"]);
    assert_refused(Table::new([x()]).unwrap().with_weights(vec![1.0]), &["2 rows", "1 weight"]);
}

#[test]
fn the_summary_says_what_was_understood() {
    let data = read(
        "when,price,kind,shop,y\n2024-01-01,1,u,A,a\n2024-01-02,,v,A,b\n2024-01-03,3,u,A,a\n2024-01-04,4,u,A,\n",
    );
    let expected = "\
Read 3 rows and 5 columns, with 1 missing cell.
  target       y: a (2), b (1)
  numeric      price (1 missing)
  date         when
  categorical  kind
  set aside    shop (constant)
  note         left out 1 row with no \"y\"";
    assert_eq!(data.with_target(None).unwrap().summary().to_string(), expected);
}

#[test]
fn a_column_that_numbers_the_rows_is_set_aside_or_noted() {
    let file = |header: &str| {
        (1..=20)
            .fold(header.to_owned(), |file, n| file + &format!("{n},{},u,7,{}\n", n % 3, n / 11))
    };
    for header in ["", "RowNumber,a,b,c,y\n", "Obs,a,b,c,y\n", "...1,a,b,c,y\n"] {
        assert_eq!(set_aside(&read(file(header)))[0], Some(SetAside::Identifier), "{header}");
    }
    let table = read(file("dose,a,b,c,y\n"));
    assert_eq!(set_aside(&table)[0], None);
    assert_noted(table.notes(), &["numbers the rows", "`ignore` to \"dose\""]);
}

#[test]
fn a_number_that_marks_missing_cells_does_so_in_any_spelling() {
    let table = read_with(file_with(["1,5", "-999", "-999,0", "2"]), "missing = ['-999']").unwrap();
    assert_eq!(cells(&table, "x"), "1.5|?|?|2");
}

#[test]
fn a_measure_is_not_an_identifier_for_how_its_name_ends() {
    let reason = |name: &str, first: usize, step: f64| {
        let cells = (0..20).map(|n| first + (f64::from(n * 7 % 20) * step) as usize);
        set_aside(&read(file_with(cells).replacen('x', name, 1)))[0]
    };
    for name in ["financial_aid", "AMOUNT_PAID", "covid"] {
        assert_eq!(reason(name, 500, 977.0), None, "{name}");
    }
    assert_eq!(reason("body mass index", 17, 1.4), None);
    for name in ["jobId", "PhotoID", "userid", "order_id"] {
        assert_eq!(reason(name, 500, 977.0), Some(SetAside::Identifier), "{name}");
    }
    assert_eq!(reason("Order No", 1001, 1.0), Some(SetAside::Identifier));
    assert_eq!(reason("index", 0, 1.4), Some(SetAside::Identifier));
}
