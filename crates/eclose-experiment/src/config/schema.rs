//! The JSON Schema of a config, made from the catalogues.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

use crate::task::{self, LEARNER_LIMITS};

/// A JSON Schema (draft 7) with which an editor completes and checks a config.
pub fn schema() -> Value {
    let count = |about: &str| json!({ "type": "integer", "minimum": 1, "description": about });
    let text = |about: &str| json!({ "type": "string", "description": about });
    let on_problems = sweepable(json!({
        "budget": count("The most evaluations of a run."),
        "target": { "anyOf": [{ "type": "number" }, { "const": "optimum" }], "description": "The value at which a run stops." },
        "precision": { "type": "number", "minimum": 0, "description": "How near the optimum a success is. 1e-8 by default." },
        "iterations": count("The most iterations of a run."),
        "stall": count("The most evaluations without a better point."),
        "time_limit": { "type": "number", "exclusiveMinimum": 0, "description": "The most seconds of a run." },
    }));
    let on_tables = sweepable(
        json!({ "folds": { "type": "integer", "minimum": 2, "description": "10 by default." } }),
    );
    let on_learners = sweepable(
        LEARNER_LIMITS
            .map(|key| (key, count("A limit on the size of the rules.")))
            .into_iter()
            .collect(),
    );
    let mut table = on_tables.clone();
    table.extend(task::table_keys().into_iter().map(|(key, _)| (key, json!({}))));
    table.extend(sweepable(json!({
        "path": text("The table's file, relative to this one."),
        "target": { "type": ["string", "integer"], "description": "The column to predict, by name or from 1. The last by default." },
        "fold_file": text("A file that gives each row's fold."),
    })));

    let mut properties = on_problems.clone();
    properties.extend(on_tables);
    let own = [
        ("name", text("The experiment's name.")),
        ("description", text("What it is for. The report shows it.")),
        (
            "seed",
            json!({ "type": "integer", "minimum": 0, "description": "Every run's seed derives from it." }),
        ),
        ("runs", count("The runs of each pair, or the repeats of cross-validation.")),
        ("measure", text("The column of runs.csv that the report compares.")),
        ("problem", entries(named("problem", &on_problems))),
        ("algorithm", entries(named("algorithm", &Map::new()))),
        ("table", entries(vec![entry(table, "path", "A table to learn rules from.")])),
        ("learner", entries(named("learner", &on_learners))),
    ];
    properties.extend(own.map(|(key, schema)| (key.to_owned(), schema)));
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "An eclose experiment",
        "type": "object",
        "properties": properties,
        "additionalProperties": false,
        "oneOf": [{ "required": ["problem", "algorithm"] }, { "required": ["table", "learner"] }],
    })
}

/// Lets each property also be a list of its values.
fn sweepable(properties: Value) -> Map<String, Value> {
    let Value::Object(properties) = properties else { return Map::new() };
    let sweep = |(key, one): (String, Value)| {
        let about = one["description"].as_str().unwrap_or_default();
        (
            key,
            json!({ "description": about, "anyOf": [one, { "type": "array", "minItems": 1, "items": one }] }),
        )
    };
    properties.into_iter().map(sweep).collect()
}

/// A form for each name that an entry of this kind can have.
fn named(kind: &str, shared: &Map<String, Value>) -> Vec<Value> {
    let form = |description: eclose_core::Description| {
        let mut properties =
            sweepable(description.schema.get("properties").cloned().unwrap_or_default());
        properties.extend(shared.clone());
        let name = json!({ "const": description.name, "description": description.summary });
        properties.extend(sweepable(json!({ "name": name })));
        let keys: &[&str] =
            if description.name == "command" { &["command", "run"] } else { &["name"] };
        keys.iter()
            .map(|key| entry(properties.clone(), key, &description.summary))
            .collect::<Vec<_>>()
    };
    let descriptions = task::descriptions(kind);
    // Which parameters suit a spec, or a list of names, is left to `eclose run --dry-run`.
    let names: BTreeSet<&str> = descriptions.iter().map(|description| description.name).collect();
    let spec = json!({ "type": "string", "pattern": ":" });
    let list =
        json!({ "type": "array", "minItems": 1, "items": { "anyOf": [{ "enum": names }, spec] } });
    let loose = json!({ "type": "object", "properties": { "name": { "anyOf": [spec, list] } }, "required": ["name"] });
    descriptions.into_iter().flat_map(form).chain([loose]).collect()
}

fn entry(mut properties: Map<String, Value>, required: &str, about: &str) -> Value {
    let label = json!({ "type": "string", "description": "Its name in the report. {key} stands for a parameter." });
    properties.insert("label".into(), label);
    json!({ "type": "object", "description": about, "properties": properties, "required": [required], "additionalProperties": false })
}

fn entries(mut forms: Vec<Value>) -> Value {
    forms.push(json!({ "type": "string" }));
    json!({ "type": ["array", "string"], "minItems": 1, "items": { "anyOf": forms } })
}
