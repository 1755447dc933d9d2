use eclose_table::{format_date, parse_date};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::*;

/// Text with everything that needs quoting, between ends that are not padding.
const LABEL: &str = "k[a-c,;|\t\"'%{}\\\\\n é=<]{0,20}z";

fn finite() -> impl Strategy<Value = f64> {
    let short = (-9_999_999..9_999_999, 0..7)
        .prop_map(|(digits, places)| f64::from(digits) / 10f64.powi(places));
    prop_oneof![
        short,
        proptest::num::f64::NORMAL | proptest::num::f64::POSITIVE | proptest::num::f64::NEGATIVE
    ]
}

fn assert_holds(table: &Table, rows: &[(f64, String)]) {
    let (numbers, labels): (Vec<f64>, Vec<&str>) =
        rows.iter().map(|(number, label)| (*number, label.as_str())).unzip();
    assert_eq!(table.columns()[0].as_ordered().unwrap(), numbers);
    assert_eq!(cells(table, "label"), labels.join("|"));
}

const PIECES: [&str; 34] = [
    ",",
    ",",
    ";",
    "\t",
    " ",
    "\n",
    "\n",
    "\r",
    "\"",
    "'",
    "{",
    "}",
    "%",
    "\\",
    "?",
    "0",
    "1",
    "1.234",
    "2,5",
    "-",
    "a",
    "é",
    "€",
    "01/02/2024",
    "21/06/55",
    "12:30",
    "<",
    "inf",
    "Total",
    "#",
    "@attribute b ",
    "@data\n",
    "date ",
    "\u{0}",
];

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn what_the_csv_crate_writes_is_read_back(
        rows in vec((finite(), LABEL), 2..90),
        separator in select(&b",;\t|"[..]),
        ending in select(&b"\n\r"[..]),
        quotes_all: bool,
    ) {
        let style = if quotes_all { csv::QuoteStyle::Always } else { csv::QuoteStyle::Necessary };
        let mut builder = csv::WriterBuilder::new();
        let ending = if ending == b'\r' { csv::Terminator::CRLF } else { csv::Terminator::Any(ending) };
        let mut writer = builder.delimiter(separator).terminator(ending).quote_style(style).from_writer(Vec::new());
        writer.write_record(["number", "label"]).unwrap();
        for (number, label) in &rows {
            writer.write_record([&format!("{number:?}"), label]).unwrap();
        }
        // Only the separator and the header are left to be found.
        let settings = "decimal = 'point'\ncategorical = ['label']";
        let table = read_with(writer.into_inner().unwrap(), settings).unwrap();
        prop_assume!(!table.notes().iter().any(|note| note.contains("commoner spelling")));
        assert_holds(&table, &rows);
    }

    #[test]
    fn arff_is_read_back_dense_or_sparse(rows in vec((finite(), LABEL), 1..20), is_sparse: bool) {
        let quoted = |label: &String| format!("'{}'", label.replace('\\', "\\\\").replace('\'', "\\'").replace('\n', "\\n"));
        let declared: Vec<String> = rows.iter().map(|(_, label)| quoted(label)).collect();
        let mut file = format!("@relation t\n@attribute number real\n@attribute label {{{}}}\n@data\n", declared.join(", "));
        for ((number, _), label) in rows.iter().zip(&declared) {
            file += &if is_sparse { format!("{{0 {number:?}, 1 {label}}}\n") } else { format!("{number:?},{label}\n") };
        }
        assert_holds(&read(file), &rows);
    }

    #[test]
    fn a_printed_date_is_read_back(millis in -30_000_000_000_000i64..200_000_000_000_000) {
        let seconds = millis as f64 / 1e3;
        prop_assert_eq!(parse_date(&format_date(seconds)), Some(seconds));
    }

    #[test]
    fn no_text_causes_a_panic(
        start in select(&["", "x,y\n", "x;y\n1;a\n", "@attribute a real\n", "@attribute a {a,1}\n@data\n"][..]),
        pieces in vec(select(&PIECES[..]), 0..30),
    ) {
        any_bytes::exercise((start.to_owned() + &pieces.concat()).as_bytes());
    }
}
