//! Shared with the fuzz target.

use eclose_table::{Column, Kind, ReadOptions, RowReader, Table};

/// Whatever the bytes, both readers return, and agree on what they both accept.
pub(crate) fn exercise(file: &[u8]) {
    let table = Table::from_reader(file, &ReadOptions::default());
    if let Ok(mut rows) =
        RowReader::from_reader(std::io::Cursor::new(file.to_vec()), &ReadOptions::default(), &[])
    {
        let mut row = 0;
        while rows.advance().unwrap_or(false) {
            for column in 0..rows.names().len() {
                let read = table.as_ref().ok().map(|table| &table.columns()[column]);
                rows.expect_years(column, read.and_then(Column::first_year));
                let streamed = match read.map(Column::kind) {
                    Some(Kind::Date) => rows.date(column),
                    Some(Kind::Time) => rows.time(column),
                    _ => rows.number(column),
                };
                let whole = read.and_then(|read| read.as_ordered()?.get(row));
                if let (Ok(streamed), Some(whole)) = (streamed, whole) {
                    assert_eq!(streamed.to_string(), whole.to_string());
                }
            }
            row += 1;
        }
    }
    if let Ok(data) = table.and_then(|table| table.with_target(None)) {
        assert!(data.summary().to_string().starts_with("Read"));
        assert!(data.predictors().flat_map(Column::items).all(|(_, has)| has.len() == data.rows()));
    }
}
