use crate::*;

/// Written by `write_types.py`, beside it.
const TYPES: &[u8] = include_bytes!("types.parquet");

#[test]
fn each_type_of_column_gives_its_values() {
    let expected = [
        "int numeric -1|?|300",
        "unsigned numeric 4000000000|1|?",
        "float32 numeric 0.3|?|1.234",
        "float16 numeric 0.5|-2|?",
        "double numeric 0.0000001|?|inf",
        "decimal numeric -0.05|1.234|?",
        "flag categorical true|?|false",
        "dictionary categorical b|é|?",
        "day date 1955-11-22|?|2024-02-29",
        "stamp date 2024-01-31 12:30:00.25|1969-12-31 23:00:00|?",
        "clock time 05:30|?|23:59:59",
        "tools list R;Power BI|?|R",
        "place.town categorical Ely|?|Rye",
    ];
    assert_eq!(contents(&read(TYPES)), expected);
    assert_eq!(contents(&read_for(TYPES, "flag", "").unwrap()), expected);
}

#[test]
fn a_damaged_file_is_refused_or_read_and_never_panics() {
    assert_refused(read_with(&TYPES[..TYPES.len() - 1], ""), &["Parquet"]);
    let mut refused = 0;
    for at in (4..TYPES.len()).step_by(23) {
        let mut bytes = TYPES.to_vec();
        bytes[at] ^= 0x55;
        any_bytes::exercise(&bytes);
        refused += usize::from(read_with(bytes, "").is_err());
    }
    assert!(refused > 20);
}
