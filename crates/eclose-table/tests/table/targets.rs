use crate::*;

fn classes(labels: &str) -> eclose_table::Result<Vec<String>> {
    let data = read(file_with(labels.split('|').cycle().take(60))).with_target(Some("x"))?;
    Ok(data.classes().to_vec())
}

#[test]
fn classes_are_spelt_as_in_the_file() {
    let versions: Vec<String> = (0..15).map(|minor| format!("1.{minor}")).collect();
    assert_eq!(classes(&versions.join("|")).unwrap().len(), 15);
    for (labels, expected) in [
        ("+1|-1", &["-1", "+1"][..]),
        ("1.0|0.0|1.0|1", &["0.0", "1.0"]),
        ("10|02|NA", &["02", "10"]),
        ("1.1|1.10|2.1", &["1.1", "1.10", "2.1"]),
        ("01|1|10", &["01", "1", "10"]),
        ("250.0|250.00", &["250.0", "250.00"]),
        ("AaBb|aaBB|aabb", &["AaBb", "aaBB", "aabb"]),
        ("MW|mW", &["MW", "mW"]),
        ("Yes|yes|Yes|no", &["no", "Yes"]),
        ("+|-", &["+", "-"]),
        ("-|0|1", &["-", "0", "1"]),
        ("0|1|0|1|0|1|0|1|0|1|0|1|other", &["0", "1", "other"]),
        ("=1+1|<b>", &["<b>", "=1+1"]),
    ] {
        assert_eq!(classes(labels).unwrap(), expected);
    }
}

#[test]
fn a_target_of_many_numbers_holds_amounts() {
    let cells = (0..100).map(|row| if row == 1 { "?".into() } else { format!("{row}.5") });
    let data = read(file_with(cells)).with_target(Some("x")).unwrap();
    assert_eq!((&data.amounts().unwrap()[..2], data.classes().len()), (&[0.5, 2.5][..], 0));
}

#[test]
fn a_target_without_classes_gets_a_plain_explanation() {
    let target = |cells: Vec<String>| read(file_with(cells)).with_target(Some("x"));
    assert_refused(target((0..100).map(|row| format!("K{row}")).collect()), &["too many"]);
    assert_refused(target(Vec::new()), &["no rows"]);
    assert_refused(classes("yes"), &["single class", "yes"]);
    assert_refused(classes("?"), &["every cell is missing"]);
    assert_refused(classes("2024-01-01|2024-01-02"), &["dates"]);
}

#[test]
fn rows_without_a_class_are_left_out_with_their_weights() {
    let table = read("x,y\n1,a\n2,?\n3,b\n").with_weights(vec![1.0, 2.0, 3.0]).unwrap();
    let data = table.with_target(None).unwrap();
    assert_eq!((cells(data.table(), "x"), data.weights()), ("1|3".into(), Some(&[1.0, 3.0][..])));
}

#[test]
fn the_order_of_columns_and_rows_changes_no_code() {
    let describe = |file| {
        let data = read(file).with_target(Some("y")).unwrap();
        let labels = |column: &eclose_table::Column| {
            column.as_categories().unwrap().labels().collect::<String>()
        };
        (data.predictors().map(labels).collect::<Vec<_>>(), data.classes().to_vec())
    };
    assert_eq!(describe("p,Q,y\nu,w,a\nv,z,b\n"), describe("y,q,P\nb,z,v\na,w,u\n"));
}
