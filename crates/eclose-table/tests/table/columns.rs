use eclose_table::{Column, Kind, SetAside};

use crate::*;

fn people() -> String {
    let row = |n: usize| {
        format!("{n},{n},K-{n},seen on day {n},1,,{},{},{}\n", n * 377 % 1000, n * 7 % 40, n % 2)
    };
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
fn whole_numbers_in_the_order_of_the_rows_are_set_aside() {
    let file = |number: fn(i32) -> i32| {
        (1..=40).fold("dose,a,y\n".to_owned(), |file, n| {
            file + &format!("{},{},{}\n", number(n), n % 3, n / 21)
        })
    };
    let orders: [fn(i32) -> i32; 4] =
        [|n| n, |n| 1000 + n * n, |n| 90 - 2 * n, |n| (n + 20) % 41 * 3];
    for order in orders {
        let data = read(file(order)).with_target(None).unwrap();
        assert_eq!(set_aside(data.table())[0], Some(SetAside::Identifier));
        assert_noted(data.table().notes(), &["number the rows", "`numeric` to \"dose\""]);
        assert_eq!(set_aside(&read_with(file(order), "numeric = ['dose']").unwrap())[0], None);
    }
    assert_eq!(set_aside(&read(file(|n| n / 2)))[0], None);
    assert_eq!(set_aside(&read(file(|n| n * 2 % 41)))[0], None);
    assert_eq!(set_aside(&read(file(|n| n * 7 % 41)))[0], None);
    let alone = read_with(file(|n| n), "ignore = ['a']").unwrap().with_target(None).unwrap();
    assert_eq!(alone.predictors().len(), 1);
}

#[test]
fn spellings_stay_apart_if_they_are_codes_or_an_option_says_so() {
    let genes = ["AaBb", "aaBB", "aabb", "AABB"];
    assert_eq!(cells(&read(file_with(genes)), "x"), genes.join("|"));
    let names = ["McDonald", "MCDONALD", "McDonald", "McDonald."];
    assert_eq!(cells(&read(file_with(names)), "x"), ["McDonald"; 4].join("|"));
    for texts in [["Polish", "polish"], ["1", "1.0"]] {
        let table = read_with(file_with(texts), "exact = ['x']").unwrap();
        assert_eq!(cells(&table, "x"), texts.join("|"));
    }
    // Each spelling has both classes alike.
    let file = file_with(["Red", "Red", "RED", "RED", "Blue"].into_iter().cycle().take(200));
    let data = read(file).with_target(None).unwrap();
    assert_eq!(data.table().columns()[0].as_categories().unwrap().labels().len(), 2);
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
    for name in ["patient_number", "InvoiceNo", "jobId", "PhotoID", "userid", "order_id"] {
        assert_eq!(reason(name, 500, 977.0), Some(SetAside::Identifier), "{name}");
    }
    assert_eq!(reason("Order No", 1001, 1.0), Some(SetAside::Identifier));
    assert_eq!(reason("index", 0, 1.4), Some(SetAside::Identifier));
}
