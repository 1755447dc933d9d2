//! What holds for a fitted model, whichever learner found it.

use eclose_rules::{
    Column, Error, FitOptions, Limits, Model, ReadOptions, Roles, Table, TrainingSet,
};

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
fn the_scale_of_weights_changes_nothing() {
    let model = |one: f64, other: f64| {
        let is_rare = |row: usize| row * 7919 % 101 < 3 + row % 10;
        let line = |row| {
            format!(
                "{},{},{},{}",
                row % 10,
                row * 31 % 17,
                if is_rare(row) { other } else { one },
                is_rare(row)
            )
        };
        fit(&weighted(&csv("x,z,w,y", 3000, line)))
    };
    assert!(model(1.0, 18.0).rule_count() > 0);
    for scale in [10.0, 0.1, 1e-7, 3.0] {
        assert_eq!(model(scale, 18.0 * scale), model(1.0, 18.0));
    }
    assert_eq!(weighted("x,w,y\n1,7,a\n2,7,b\n").weights(), None);
}

#[test]
fn counts_stand_for_repeated_rows() {
    let cells = [("u,a", 60), ("u,b", 40), ("v,a", 20), ("v,b", 80)];
    let repeated: String =
        cells.iter().map(|(cells, count)| format!("{cells}\n").repeat(*count)).collect();
    let counted = |cells: &[(&str, f64)]| {
        let lines: String =
            cells.iter().map(|(cells, count)| format!("{count},{cells}\n")).collect();
        let options = ReadOptions { weight: Some("n".into()), ..Default::default() };
        let table = Table::from_reader(format!("n,c,y\n{lines}").as_bytes(), &options).unwrap();
        TrainingSet::with_roles(
            table.with_target(None).unwrap(),
            &Roles { weights_count_rows: true, ..Default::default() },
        )
    };
    let model = fit(&counted(&cells.map(|(cells, count)| (cells, count as f64))).unwrap());
    assert_eq!(model.evidence(), fit(&training(&format!("c,y\n{repeated}"))).evidence());
    assert!(
        counted(&[("u,a", 1.5), ("v,b", 1.0)]).unwrap_err().to_string().contains("whole number")
    );
}

#[test]
fn a_band_of_risk_is_a_rule_and_balancing_changes_only_its_label() {
    let line = |row: usize| {
        format!("{},{}", row % 10, if row.is_multiple_of(40) { "rare" } else { "common" })
    };
    let data = training(&csv("x,y", 400, line));
    let model = fit(&data);
    assert!(model.to_string().contains("common (cover 40, precision 75%, rare 25%)"), "{model}");
    let model = fit(&data.with_balanced_classes());
    assert!(model.to_string().contains("rare (cover 40, precision 25%, common 75%)"), "{model}");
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
