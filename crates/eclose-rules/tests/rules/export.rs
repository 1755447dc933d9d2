//! JSON and HTML.

use eclose_rules::{Background, FitOptions, Folds, Model, cross_validate};
use serde_json::{Value, json};

use crate::{VERSION_1, csv, fit, training};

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
fn the_page_shows_names_as_text_and_rates_against_the_base_rate() {
    let model: Model = r#"eclose rules version 1
        target "</title><script>"
        if "<script>" = "\"><script>" then "<script>" (cover 25, precision 80%)
        otherwise b (cover 100, precision 90%)"#
        .parse()
        .unwrap();
    let page = model.to_html(None);
    assert!(!page.contains("<script") && page.contains("&lt;script&gt;"));
    // The class has 20 of the rule's 25 rows and 10 of the other 100, so 24% of all.
    assert!(page.contains("80.0%<small>3.3 × 24.0%") && page.contains("left:30.0%"), "{page}");
    assert!(!page.contains("src=") && !page.contains("href=") && !page.contains("url("));
}

fn validated_page(table: &str) -> String {
    let data = training(table);
    let folds = Folds::suiting(&data, None, 1).unwrap();
    let validation = cross_validate(&data, &folds, &FitOptions::default()).unwrap();
    fit(&data).to_html_with(Background { validation: Some(&validation), ..Background::default() })
}

#[test]
fn the_page_opens_with_what_held_out_rows_showed() {
    let page = validated_page(&csv("x,y", 400, |row| {
        format!("{},{}", row % 5, ["<i>", "b"][usize::from(row % 5 > 0)])
    }));
    for expected in [
        "<strong>100.0%</strong> of the tenth that they ranked highest",
        "against 20.0% of all rows",
        "against 80.0% for always predicting",
        "The top 20.0% hold 100.0% of them",
        "10 of 10",
    ] {
        assert!(page.contains(expected), "{expected} in {page}");
    }
    assert!(page.matches("<svg").count() == 2 && !page.contains("<i>"));

    let page = validated_page(&csv("x,y", 400, |row| format!("{},{}.5", row % 50, 3 * (row % 50))));
    assert!(
        page.contains("of the variation in") && page.contains("Predicted against actual"),
        "{page}"
    );
}
