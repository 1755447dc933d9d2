//! Cells that a database would read in another way than `predict`.

use eclose_rules::{Dialect, ReadOptions, SqlColumns};
use eclose_table::{DateOrder, DecimalMark};

use super::Trial;
use super::database::{DATABASES, Stored, run, select};
use super::storage::as_text;
use crate::{csv, file, fit, training, written};

const BOTH: [SqlColumns; 2] = [SqlColumns::AsImported, SqlColumns::Typed];

/// A table whose column `x` has these cells, which `|` parts.
fn table(cells: &str) -> String {
    let row = |cell: &str| format!("a,\"{}\"\n", cell.replace('"', "\"\""));
    format!("id,x\n{}", cells.split('|').map(row).collect::<String>())
}

/// Checks `predict` against `labels`, and the databases against `predict`.
fn check_with(read: ReadOptions, rules: &str, cells: &str, labels: &str) -> Vec<Dialect> {
    let (model, csv) = (written(rules), table(cells));
    let trial = Trial { read, ..Trial::new(&model, &csv) };
    assert_eq!(trial.predicted("prediction").join(" "), labels, "{model}");
    trial.agrees()
}

fn check(rules: &str, cells: &str, labels: &str) {
    assert_eq!(
        check_with(ReadOptions::default(), rules, cells, labels),
        [Dialect::MySql],
        "{rules}"
    );
}

/// The file has `cells`, and the database has `stored` in a column of this type.
fn check_stored(rules: &str, cells: &str, kind: &'static str, stored: &str) {
    let (model, csv) = (written(rules), table(cells));
    let cells = stored.split('|').map(|cell| Some(cell.into())).collect();
    Trial::new(&model, &csv).agrees_on(&[Stored { name: "x".into(), kind, cells }], &BOTH);
}

#[test]
#[ignore = "needs .ci/databases"]
fn a_float_of_either_width_may_lie_on_a_threshold() {
    let rules = "if x > 12345.67 then d\nif x > 0.3 then c\nif x = 0.1 then a\nif x >= 0.2 then b\notherwise no";
    check(rules, "0.1|0.2|0.3|0.4|0.15|12345.67|12345.68|12345.66", "a b b c no c d c");
    check(rules, "0.3|0.30000000000000004|0.30000001192092896|0.19999999999999998", "b c c no");
    check(
        "if x <= 0.7 then a\nif x <= 16777217 then b\notherwise c",
        "0.7|0.70000005|16777216|16777218",
        "a b b c",
    );
}

#[test]
#[ignore = "needs .ci/databases"]
fn missing_numbers_fail_every_test() {
    let rules = "if x > 30 then high\nif x <= 5 then low\nif x != 12 then other\nif x is missing then none\n\
                 otherwise twelve\nmissing {999, unknown, \"no. 1\"}";
    let cells = "12| 3 |\t4\u{a0}|1e3|-1.5E-2|+7|.5|999|999.0|NaN|NA|?||#DIV/0!|unknown|no. 1|<NA>";
    check(rules, cells, &format!("twelve low low high low other low{}", " none".repeat(10)));
}

#[test]
#[ignore = "needs .ci/databases"]
fn numbers_may_have_units_and_either_decimal_mark() {
    let with = |decimal| ReadOptions { decimal: Some(decimal), ..Default::default() };
    let rules = "if x > 1200 then high\nif x > 1.2 then middle\notherwise low";
    check_with(
        with(DecimalMark::Comma),
        rules,
        "1,5|1,125|1.234|1.234,5|-1 234,5|2|1,235",
        "middle low high high low middle middle",
    );
    check_with(
        with(DecimalMark::Point),
        rules,
        "1.5|1,125|1.234|1,234,567.5|12,34,567",
        "middle middle middle high high",
    );
    check(&format!("{rules}\ncolumn x is number in $"), "$12|-$5|1300 $|1", "middle low high low");
    check(&format!("{rules}\ncolumn x is number in year"), "1 year|2 Years", "low middle");
}

#[test]
#[ignore = "needs .ci/databases"]
fn a_boolean_column_may_hold_numbers_or_categories() {
    for kind in ["BOOLEAN", "BIT"] {
        check_stored(
            "if x = yes then on\notherwise off\ncolumn x in {no, yes}",
            "no|yes",
            kind,
            "false|true",
        );
        check_stored("if x > 0 then on\notherwise off", "0|1", kind, "false|true");
        check_stored(
            "if x = True then on\nif x != False then never\notherwise off",
            "False|True",
            kind,
            "false|true",
        );
    }
    let codes =
        "if x in {1, 20} then a\nif x != 3 then b\notherwise c\ncolumn x in {1, 3, 20, 100}";
    for kind in ["INTEGER", "REAL", "DECIMAL(6, 2)"] {
        check_stored(codes, "1|3|20|100|7", kind, "1|3|20|100|7");
    }
}

#[test]
#[ignore = "needs .ci/databases"]
fn categories_are_told_apart_as_predict_does() {
    let rules = r#"if x = "C:\\new" then "a\\"
        if x = "dir\\" then b
        if x = a then lower
        if x = e then plain
        if x is not missing then other
        otherwise none
        column x in {"C:\\new", "dir\\", a, A, e, é}"#;
    check(
        rules,
        "C:\\new|c:\\NEW|dir\\|a|A|a.|e|E|é|É|#1|#N/A|?|",
        "a\\ a\\ b lower other other plain plain other other other none none none",
    );
}

#[test]
#[ignore = "needs .ci/databases"]
fn respelt_categories_are_matched() {
    let rules = "if x in {Zürich, \"St. Mary's Co.\", 02134, true, Οδός, Öl-Ärger} then yes\n\
                 if x = \"Съешь же ещё этих мягких булок\" then bun\n\
                 if x not in {x, Unknown} then other\notherwise no\nmissing {unknown}";
    let same = "ZÜRICH|züRICH.|zÜrich|zu\u{308}rich|\tZürich\u{a0}|st.\u{a0} \t mary’s     co|2134|2134.0|1|TRUE|ΟΔΌΣ|öL–äRGER";
    let others = "сЪЕШЬ же ЕЩЁ этих мягких булок|съешь же ещё этих мягких булок!|0|Zurich|Zürich..|UNKNOWN|unknown";
    check(
        rules,
        &format!("{same}|{others}"),
        &format!("{}bun other other other other no no", "yes ".repeat(12)),
    );
    check("if x = Unknown then yes\notherwise no\nmissing {unknown}", "UNKNOWN|unknown", "yes no");
}

#[test]
#[ignore = "needs .ci/databases"]
fn a_day_is_compared_with_a_time_of_day() {
    let rules = "if x >= \"2021-03-01 10:00:00\" then late\nif x <= 2021-02-01 then early\n\
                 if x is missing then none\notherwise middle\nmissing {9999-12-31}";
    check(rules, "2021-03-01|2021-03-02|2021-02-01|9999-12-31", "middle late early none");
    let times = "2021-03-01T09:59:59.999| 2021-03-01 10:00|2021-03-01T10:00:00Z|2021/03/01 9:05|\
                 2021-03-01 12:05 AM|2021-03-01 1:05 pm|2021-02-01 00:00:01|?|#DIV/0!";
    check(rules, times, "middle late late middle middle late middle none none");
    let days = "2024-02-29|2023-02-29|2000-02-29|1900-02-29|2024-04-31|2024-13-01|0000-00-00";
    check(rules, days, "late none early none none none none");
    let offsets = "2021-03-01T11:59:59+02:00|2021-02-28 23:30:00-10:30|2021-03-01 10:00:00+00:00";
    check_with(ReadOptions::default(), rules, offsets, "middle late late");
}

#[test]
#[ignore = "needs .ci/databases"]
fn dates_may_start_with_the_day_or_the_month() {
    let with = |order| ReadOptions { date_order: Some(order), ..Default::default() };
    let rules =
        "if x < 2024-02-01 then early\nif x < \"2024-03-05 12:00:00\" then middle\notherwise late";
    let cells = "31/01/2024|1.2.2024|05/3/2024 11:59|5-03-24 12:00|01/02/99|2024-02-02|n/a";
    let failures = check_with(
        with(DateOrder::Dmy),
        rules,
        cells,
        "early middle middle late early middle late",
    );
    assert_eq!(failures, [Dialect::MySql]);
    check_with(
        with(DateOrder::Mdy),
        rules,
        "1/31/2024|02/01/2024|3/5/2024 1:00 PM",
        "early middle late",
    );
    check_with(with(DateOrder::Ymd), rules, "2024-1-31|24/02/01", "early middle");
}

#[test]
#[ignore = "needs .ci/databases"]
fn a_cell_that_would_be_misread_is_an_error() {
    let refused = |rules: &str, cells: &str, mode| {
        let model = written(&format!("{rules}\notherwise no"));
        for (database, cell) in
            DATABASES.into_iter().flat_map(|one| cells.split('|').map(move |cell| (one, cell)))
        {
            let csv = table(cell);
            for dialect in [Some(database), None] {
                let sql = Trial::new(&model, &csv).sql(dialect, mode);
                let error = select(database, &as_text(&csv), &sql)
                    .expect_err(&format!("{cell} in {database:?}"));
                let is_named =
                    dialect.is_none() || mode == SqlColumns::Typed || error.contains("eclose: ");
                assert!(is_named, "{cell} in {database:?}: {error}");
            }
        }
    };
    let imported = SqlColumns::AsImported;
    refused("if x > 1.2 then yes", "1,5|$12|(12)|１２|1..5|E5|1-2", imported);
    refused(
        "if x > 1.2 then yes\ncolumn x is number with decimal comma",
        "1.23,4|1,234.5",
        imported,
    );
    refused(
        "if x < 2024-03-10 then yes",
        "01/02/2024|2024-01|2024-01-31 25:00|2024-01-31 13:00 pm",
        imported,
    );
    refused("if x = a then yes", "a\u{200b}|Ａ", imported);
    refused("if x > 1.2 then yes", "?", SqlColumns::Typed);
    refused("if absent != a then yes", "b", SqlColumns::Typed);
}

#[test]
#[ignore = "needs .ci/databases"]
fn a_censored_number_lies_just_beyond_its_limit() {
    let rules = "if x < 5 then under\nif x > 200 then over\nif x <= 0 then never\notherwise within";
    let cells = "<5|< 5.0|5|<=5|≤5|>200|200|≥ 200|200+|<200|inf|-Infinity";
    check(
        rules,
        cells,
        "under under within within within over within within within within over under",
    );
}

#[test]
#[ignore = "needs .ci/databases"]
fn times_of_day_and_durations_are_compared() {
    let rules = "if x < 05:30 then night\nif x >= 17:00:30 then evening\nif x is missing then none\notherwise day";
    check(
        rules,
        "05:29:59.9|5:30|12:10 AM|12:10 pm|5:00:30 PM|17:00|?",
        "night day night day evening day none",
    );
    check(rules, "26:00|100:00:00|0:05", "evening evening night");
}

#[test]
#[ignore = "needs .ci/databases"]
fn an_item_is_found_in_a_list() {
    let rules = "if x has SQL and x lacks \"Öl paint\" then sql\nif x has 4 then four\n\
                 if x lacks \"50%_\" then other\nif x is missing then none\notherwise odd";
    let cells = "R;SQL| sql. ,\tR|NoSQL;SQLite|SQL;öL  PAINT|2,4|4|14,41|50%_|50ab|?|";
    check(rules, cells, "sql sql other other four four other odd other none none");
    check(
        "if x has Aa then yes\notherwise no\ncolumn x is list separated by \" \" exactly",
        "b  Aa|aa|AA b",
        "yes no no",
    );
}

#[test]
#[ignore = "needs .ci/databases"]
fn exact_spellings_and_centuries_are_kept() {
    check(
        "if x = AaBb then yes\notherwise no\ncolumn x is text exactly",
        "AaBb| AaBb|aabb|AaBb.",
        "yes yes no no",
    );
    let born = "if x < 1960-01-01 then old\notherwise young\ncolumn x is date in order dmy with years from 1925";
    check(born, "31/12/59|1/1/60|01/02/25|01/02/24", "old young old young");
}

#[test]
#[ignore = "needs .ci/databases"]
fn a_model_remembers_how_its_table_was_written() {
    let line = |row: usize| {
        let (day, price, sum) = (1 + row % 28, row * 7 % 30, 900 + row * 11 % 30 * 10);
        let sum = if sum < 1000 { format!("{sum}.5") } else { format!("1,{:03}.5", sum - 1000) };
        let is_due = day > 20 || price > 24 || sum.starts_with('9');
        format!("{day:02}/03/2024,\"{price},5\",\"{sum}\",{is_due}")
    };
    let table = csv("day,price,sum,due", 420, line);
    let model = fit(&training(&table));
    let text = model.to_string();
    assert!(
        ["in order dmy", "decimal comma", "decimal point"].iter().all(|it| text.contains(it)),
        "{text}"
    );
    Trial::new(&text.parse().unwrap(), &table).agrees_without_a_dialect_too();
}

#[test]
#[ignore = "needs .ci/databases"]
fn sqlite_imports_a_padded_header_with_its_padding() {
    let line = |row: usize| format!("{}, {}", 30 + row % 7, ["red, yes", "blue, no"][row % 2]);
    let table = csv("age, colour, y", 40, line);
    let model = fit(&training(&table)).to_string().parse().unwrap();
    let (trial, path) = (Trial::new(&model, &table), file(&table));
    for dialect in [None, Some(Dialect::Sqlite)] {
        let sql = trial.sql(dialect, SqlColumns::AsImported).remove(0);
        let script = format!(".import --csv '{}' t\nSELECT {sql} FROM t;", path.path().display());
        assert_eq!(run(Dialect::Sqlite, &script).unwrap(), "yes\nno\n".repeat(20));
    }
}
