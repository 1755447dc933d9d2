//! Shared with the fuzz target.

use eclose_rules::{Column, Kind, Model, SqlColumns, Table};

/// Whatever the text, it gets the line of its mistake, or is a model that works and reads back.
pub(crate) fn exercise(text: &str) {
    let model = match text.parse::<Model>() {
        Ok(model) => model,
        Err(error) => return assert!(error.to_string().starts_with("line ")),
    };
    assert_eq!(model.to_string().parse::<Model>().unwrap(), model);
    assert!(model.to_sql(SqlColumns::AsImported).ends_with("END"));
    assert!(model.to_json().is_object() && !model.to_html(None).contains("<script"));
    let mut features = model.features().to_vec();
    features.dedup_by(|one, other| one.name == other.name);
    let columns = features.iter().map(|feature| match feature.kind {
        Kind::Number => Column::numbers(&feature.name, [1.0, f64::NAN]),
        Kind::Date => Column::dates(&feature.name, [1.0, f64::NAN]),
        Kind::Time => Column::times(&feature.name, [1.0, f64::NAN]),
        _ => Column::categories(&feature.name, ["a", ""]),
    });
    if let Ok(Ok((predictions, _))) = Table::new(columns).map(|table| model.predict(&table)) {
        assert_eq!(predictions.len(), 2);
    }
}
