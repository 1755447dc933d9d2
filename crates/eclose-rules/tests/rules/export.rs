//! SQL, JSON and HTML.

use std::process::Command;

use eclose_rules::{Model, SqlColumns};
use serde_json::{Value, json};

use crate::random::Case;
use crate::{VERSION_1, file, labels, written};

/// The labels that SQLite gives the rows of `table`. `typing` runs before and after the import.
fn sqlite_labels(typing: Option<&[String; 2]>, table: &str, sql: &str) -> Vec<String> {
    let table = file(table);
    let [create, update] = typing.cloned().unwrap_or_default();
    let skip = usize::from(typing.is_some());
    let script = file(&format!(
        "{create}\n.import --csv --skip {skip} '{}' t\n{update}\nSELECT json_group_array(COALESCE({sql}, 'NULL')) FROM t;",
        table.path().display()
    ));
    let output = Command::new("sqlite3")
        .stdin(script.reopen().unwrap())
        .output()
        .expect("sqlite3 is installed");
    assert!(output.stderr.is_empty(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
#[ignore = "needs sqlite3"]
fn sqlite_agrees_with_the_rules_on_typed_and_on_imported_columns() {
    for seed in 0..100 {
        let case = Case::new(seed);
        let (mut columns, mut nulls) = (Vec::new(), Vec::new());
        for column in case.table.columns() {
            let name = format!("\"{}\"", column.name().replace('"', "\"\""));
            columns.push(format!(
                "{name} {}",
                if column.as_ordered().is_some() { "NUMERIC" } else { "TEXT" }
            ));
            nulls.push(format!("{name} = NULLIF({name}, '?')"));
        }
        let typed = [
            format!("CREATE TABLE t({});", columns.join(", ")),
            format!("UPDATE t SET {};", nulls.join(", ")),
        ];
        for (typing, columns) in [
            (None, SqlColumns::AsImported),
            (Some(&typed), SqlColumns::AsImported),
            (Some(&typed), SqlColumns::Typed),
        ] {
            let sql = case.model().to_sql(columns);
            assert_eq!(sqlite_labels(typing, &case.csv(), &sql), case.expected(), "{sql}");
        }
    }
}

#[test]
#[ignore = "needs sqlite3"]
fn sqlite_agrees_with_predict_on_untidy_cells() {
    let model = written(
        "if x > 500 then large\nif x <= 5 then small\nif c = Red then red\nif c != Blue then other\n\
         if x is missing then none\notherwise rest\nmissing {999, unknown}",
    );
    let table = "x,c\n12,Blue\n 3 ,Blue\n999,Blue\nNA,?\n,#N/A\n12, RED\n12,NA\n12,unknown\n1e3,\n";
    let expected = ["rest", "small", "none", "none", "none", "red", "other", "rest", "large"];
    assert_eq!(labels(&model, table), expected);
    assert_eq!(sqlite_labels(None, table, &model.to_sql(SqlColumns::AsImported)), expected);
}

#[test]
#[ignore = "needs sqlite3"]
fn sqlite_agrees_with_predict_on_each_spelling_of_an_iso_time() {
    let model = written("if t >= \"2021-03-01 10:00:00\" then late\notherwise early");
    let table = "id,t\na,2021-03-01T09:59:59\nb,2021-03-01 10:00\nc,2021-03-01T10:00:00\nd,2021-03-01\ne,?\n";
    let expected = ["early", "late", "late", "early", "early"];
    assert_eq!(labels(&model, table), expected);
    assert_eq!(sqlite_labels(None, table, &model.to_sql(SqlColumns::AsImported)), expected);
}

#[test]
#[ignore = "needs sqlite3"]
fn sqlite_gives_no_label_rather_than_misread_a_cell() {
    let check = |rules: &str, cells: &str, expected: &str| {
        let table: String = cells.split('|').map(|cell| format!("a,\"{cell}\"\n")).collect();
        let sql = written(&format!("{rules}\notherwise no")).to_sql(SqlColumns::AsImported);
        assert_eq!(
            sqlite_labels(None, &format!("id,x\n{table}"), &sql).join(" "),
            expected,
            "{sql}"
        );
    };
    let number = "if x > 1.2 then yes";
    check(number, "1,5|$12|1,234.5|(12)|12 €|5%|１２", &["NULL"; 7].join(" "));
    check(number, "1.234|unknown|#DIV/0!| N/A||<NA>", "yes no no no no no");
    check(&format!("{number}\ncolumn x is number with decimal comma"), "1.234|12", "NULL yes");
    check("if z > 1 then yes", "2", "NULL");
    check("if z != a then yes", "b", "NULL");

    let date = "if x <= 2024-03-10 then yes";
    let others = "31/01/2024|2024/01/31|2024-1-31|2024-01|2024-01-31 9:05|2024-01-31 09:05 PM|\
        2024-03-10T01:00+02:00";
    check(date, others, &["NULL"; 7].join(" "));
    check(
        date,
        " 2024-03-10|2024-03-10T00:00:00Z|2024-03-10 00:00:01|2024-03-11|NA",
        "yes yes no no no",
    );
}

#[test]
#[ignore = "needs sqlite3"]
fn sqlite_agrees_with_predict_on_respelt_categories() {
    let model = written(
        "if c in {Zürich, \"St. Mary's Co.\", 02134, true} then yes\nif c != x then other\notherwise no\nmissing {unknown}",
    );
    let table =
        "id,c\na,ZÜRICH\nb,zürich.\nc,st.  mary’s co\nd,2134\ne,1\nf,0\ng,Unknown\nh,unknown\n";
    let expected = ["yes", "yes", "yes", "yes", "yes", "other", "other", "no"];
    assert_eq!(labels(&model, table), expected);
    assert_eq!(sqlite_labels(None, table, &model.to_sql(SqlColumns::AsImported)), expected);
}

#[test]
fn typed_sql_is_plain_and_quotes_names_and_values() {
    let model = written(
        "if \"a \\\"b\\\"\" > 1.5 and c not in {\"it's\", x} and d is missing then \"o'k\"\notherwise -1",
    );
    let expected = r#"CASE
  WHEN "a ""b""" > 1.5
    AND "c" NOT IN ('it''s', 'x')
    AND "d" IS NULL
    THEN 'o''k'
  ELSE '-1'
END"#;
    assert_eq!(model.to_sql(SqlColumns::Typed), expected);
}

#[test]
fn json_has_each_rule_with_its_conditions_and_evidence() {
    let json = VERSION_1.parse::<Model>().unwrap().to_json();
    let conditions = json!([
        { "column": "age", "operator": ">", "value": 60.0 },
        { "column": "age", "operator": "<=", "value": 80.5 },
        { "column": "region", "operator": "in", "values": ["NA", "South America"] },
    ]);
    assert_eq!(json["rules"][0]["conditions"], conditions);
    assert_eq!(
        (&json["rules"][0]["precision"], &json["rules"][1]["rule"]),
        (&json!(0.944), &json!(3))
    );
    assert_eq!(
        (&json["otherwise"]["prediction"], &json["rules"][2]["cover"]),
        (&json!("low"), &Value::Null)
    );
}

#[test]
fn the_page_shows_names_as_text_and_covers_as_bars() {
    let model: Model = r#"eclose rules version 1
        target "</title><script>"
        if "<script>" = "\"><script>" then "<script>" (cover 25, precision 80%)
        otherwise b (cover 100, precision 90%)"#
        .parse()
        .unwrap();
    let page = model.to_html(None);
    assert!(!page.contains("<script") && page.contains("&lt;script&gt;"));
    assert!(page.contains("20 right, 5 wrong") && page.contains("width:25.00%"), "{page}");
    assert!(!page.contains("src=") && !page.contains("href=") && !page.contains("url("));
}
