//! What holds for a fitted model, whichever learner found it.

use eclose_rules::{Column, Error, FitOptions, Limits, Model, ReadOptions, Table, TrainingSet};

use crate::{csv, dataset, fit, labels, training, training_with};

fn weighted(text: &str) -> TrainingSet {
    training_with(text, &ReadOptions { weight: Some("w".into()), ..Default::default() })
}

fn outcome(x: usize) -> &'static str {
    if x <= 10 { "sick" } else { "well" }
}

#[test]
fn a_clean_cut_is_found_and_printed_as_it_predicts() {
    let model = fit(&training(&csv("x,y", 40, |row| format!("{},{}", row + 1, outcome(row + 1)))));
    assert!(
        model.to_string().contains("1. if x <= 10.5\n   then sick (cover 10, precision 100%)"),
        "{model}"
    );
    assert_eq!(labels(&model, "id,x\na,10\nb,\nc,1e9\n"), ["sick", "well", "well"]);
}

#[test]
fn dates_are_cut_at_a_round_day() {
    let line = |row: usize| {
        format!("{}-{:02}-15,{}", 2020 + row / 12, row % 12 + 1, outcome(row.saturating_sub(1)))
    };
    let model = fit(&training(&csv("joined,y", 48, line)));
    assert!(model.to_string().contains("if joined < 2021-01-01\n"), "{model}");
}

#[test]
fn limits_hold_for_every_learner_and_seed() {
    let data = dataset("breast-cancer-ljubljana");
    for (learner, seed) in ["auto:simplicity=0.25", "paper:iterations=10"]
        .into_iter()
        .flat_map(|name| (0..10).map(move |seed| (name, seed)))
    {
        let limits = Limits { max_rules: Some(3), max_conditions: Some(2) };
        let model =
            Model::fit(&data, &FitOptions { learner: learner.parse().unwrap(), limits, seed })
                .unwrap();
        assert!(
            model.rule_count() <= 3 && model.list().rules.iter().all(|rule| rule.size() <= 2),
            "{model}"
        );
    }
}

#[test]
fn the_order_of_the_columns_does_not_change_the_model() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../datasets/hepatitis.csv");
    let table = Table::read(path, &ReadOptions::default()).unwrap();
    let target = table.columns().last().unwrap().name();
    let model = |columns: Vec<Column>| {
        fit(&TrainingSet::new(Table::new(columns).unwrap().with_target(Some(target)).unwrap())
            .unwrap())
    };
    assert_eq!(
        model(table.columns().iter().rev().cloned().collect()),
        model(table.columns().to_vec())
    );
}

#[test]
fn rows_of_weight_zero_change_nothing() {
    let clean = csv("x,w,y", 40, |row| format!("{row},1,{}", outcome(row)));
    let flipped = csv("", 40, |row| format!("{row}.5,0,{}", outcome(21 - row.min(21))));
    assert_eq!(fit(&weighted(&format!("{clean}{}", flipped.trim_start()))), fit(&weighted(&clean)));
}

#[test]
fn small_whole_weights_count_rows_and_others_are_relative() {
    let weights = |one: f64, other: f64| {
        weighted(&format!("x,w,y\n1,{one},a\n2,{other},b\n")).weights().map(<[f64]>::to_vec)
    };
    assert_eq!(weights(1.0, 30.0), Some(vec![1.0, 30.0]));
    assert_eq!(weights(1000.0, 3000.0), Some(vec![0.5, 1.5]));
    assert_eq!(weights(0.25, 0.75), Some(vec![0.5, 1.5]));
    assert_eq!(weights(7.0, 7.0), None);
}

#[test]
fn balancing_finds_a_rare_class_and_still_prints_true_precision() {
    let line = |row: usize| {
        format!("{},{}", row % 10, if row.is_multiple_of(40) { "rare" } else { "common" })
    };
    let data = training(&csv("x,y", 400, line));
    assert_eq!(fit(&data).rule_count(), 0);
    let model = fit(&data.with_balanced_classes());
    assert!(model.to_string().contains("rare (cover 40, precision 25%)"), "{model}");
}

#[test]
fn a_table_with_nothing_to_predict_from_is_refused() {
    let table = Table::from_reader(
        csv("same,y", 30, |row| format!("1,{}", outcome(row))).as_bytes(),
        &ReadOptions::default(),
    );
    assert!(matches!(
        TrainingSet::new(table.unwrap().with_target(None).unwrap()),
        Err(Error::NoFeatures)
    ));
}
