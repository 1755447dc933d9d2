use std::io::Read;

use eclose_table::limits::MOST_COLUMNS;

use crate::*;

#[test]
fn an_endless_row_is_refused() {
    let endless = b"a,b\n1,".chain(std::io::repeat(b'x'));
    assert_refused(Table::from_reader(endless, &options("")), &["line 2", "16 MB"]);
}

#[test]
fn too_many_columns_are_refused() {
    assert_refused(read_with("a,".repeat(MOST_COLUMNS + 1), ""), &["limit of 100000"]);
    assert_refused(
        read_with("@attribute a real\n".repeat(MOST_COLUMNS + 1), ""),
        &["limit of 100000"],
    );
}

#[test]
fn ten_thousand_columns_are_read() {
    let row =
        |cell: &dyn Fn(usize) -> String| (0..10_000).map(cell).collect::<Vec<_>>().join(",") + "\n";
    let table =
        read(row(&|at| format!("c{at}")) + &row(&|at| at.to_string()) + &row(&|_| "0.5".into()));
    assert_eq!((table.columns().len(), cells(&table, "c9999")), (10_000, "9999|0.5".into()));
}

#[test]
fn a_file_of_many_batches_is_the_same_on_any_number_of_threads() {
    let rows =
        (0..60_000).map(|row| format!("{row}.5,k{},\"two\r\nlines {}\"\r\n", row % 7, row % 3));
    let file = std::iter::once("x,k,t\r\n".to_owned()).chain(rows).collect::<String>();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("rows.csv");
    std::fs::write(&path, file).unwrap();
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| Table::read(&path, &options("")).unwrap())
    };
    let table = on(3);
    assert!(
        table.columns()[0]
            .as_ordered()
            .unwrap()
            .iter()
            .copied()
            .eq((0..60_000).map(|row| f64::from(row) + 0.5))
    );
    assert!(contents(&table) == contents(&on(1)));
}
