//! Points, amounts and probabilities.

use eclose_rules::{Model, SqlOptions};

use super::Trial;
use crate::csv;

/// The slopes' ends and middles, missing cells, and every mix of the conditions.
fn table() -> String {
    let ages = ["10", "20", "33.3", "40", "50", "80", "95", "?", "<20", "inf"];
    csv("age,debt,city", 90, |row| {
        format!(
            "{},{},{}",
            ages[row % 10],
            ["0", "0.3", ""][row / 10 % 3],
            ["Zürich", "Oslo", "?"][row / 30]
        )
    })
}

fn model(text: &str) -> Model {
    format!("eclose rules version 2\n{text}").parse().unwrap()
}

#[test]
#[ignore = "needs .ci/databases"]
fn points_for_two_classes_agree() {
    for doubling in ["10", "0.001"] {
        let model = model(&format!(
            "target y in {{no, yes}}\npoints for yes, {doubling} double the odds\nstart at -12\n\
             for each 10 of age above 20, up to 80, missing as 45 add 3\n\
             if debt > 0.3 then add 20\nif debt is missing then add 6\nif city = Oslo then subtract 4\n\
             if city = Zürich for each 0.1 of debt below 1, down to 0 add 1\npredict yes from -3"
        ));
        Trial::whole(&model, &table()).agrees_without_a_dialect_too();
    }
}

#[test]
#[ignore = "needs .ci/databases"]
fn points_for_each_class_agree_even_where_they_tie() {
    let model = model(
        "target y in {a, b, c}\npoints for each class, 5 double the odds\nstart at 2 for a\n\
         for each 10 of age above 20, up to 80 add 1 for b, -1 for c\n\
         if city = Oslo then add 5 for c\nif debt > 0.1 then add 2 for c, 1 for b\npredict a from 0, b from 0, c from -1",
    );
    Trial::whole(&model, &table()).agrees_without_a_dialect_too();
}

#[test]
#[ignore = "needs .ci/databases"]
fn amounts_and_shares_agree() {
    for text in [
        "target y is number\nstart at 1000.5\nfor each 7 of age below 60, down to 20 subtract 12.5\nif city != Oslo then add 1e6",
        "target y is number\nstart at 3",
        "target y is number\nif age > 35 then -2.5\nif city = Oslo then 1e20\notherwise 7",
        "target y in {a, b, c}\nif age > 35 then a (cover 40, precision 60%, b 30%, c 10%)\nif debt = 0 then c\notherwise b (precision 90%)",
    ] {
        Trial::whole(&model(text), &table()).agrees_without_a_dialect_too();
    }
}

#[test]
#[ignore = "needs .ci/databases"]
fn a_steep_slope_does_not_magnify_the_error_of_a_32_bit_float() {
    let model = model(
        "target y is number\nstart at 0\nfor each 0.0001 of x above 1.517, up to 1.518 add 1",
    );
    Trial::whole(&model, "id,x\na,1.5172\nb,1.517234\nc,1.5172341\nd,0\ne,-3.3\nf,\n")
        .agrees_without_a_dialect_too();
}

#[test]
fn what_a_model_does_not_give_cannot_be_selected() {
    let refusal = |text: &str, select: &str| {
        let options = SqlOptions { select: select.parse().unwrap(), ..SqlOptions::default() };
        model(text).to_sql_with(&options).unwrap_err().to_string()
    };
    assert!(refusal("target y\notherwise a", "p_b").contains("no class"));
    assert!(refusal("target y\notherwise a", "points").contains("no points"));
    assert!(refusal("target y is number\nstart at 3", "p_b").contains("an amount"));
}
