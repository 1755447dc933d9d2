//! JSON and HTML.

use eclose_rules::Model;
use serde_json::{Value, json};

use crate::VERSION_1;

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
