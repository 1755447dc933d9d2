//! Expanding lists of values into every combination.

use eclose_core::Spec;
use serde_json::{Map, Value};

use super::source::Section;
use crate::task;

/// One combination, with the choices that made it.
#[derive(Clone, Default)]
pub(super) struct Variant<T> {
    pub(super) value: T,
    pub(super) swept: Vec<(String, Value)>,
}

/// How many entries a section stands for, found without making them.
pub(super) fn count(section: &Section) -> u64 {
    let owner = section_owner(section);
    let sizes =
        section.fields.iter().map(|field| size(&field.value, task::is_list(&owner, &field.key)));
    sizes.fold(1, u64::saturating_mul)
}

pub(super) fn expand(section: &Section) -> Vec<Variant<Map<String, Value>>> {
    let owner = section_owner(section);
    table_variants(&owner, "", section.fields.iter().map(|field| (&field.key, &field.value)))
}

/// The name whose parameters a section holds. Only a command needs no `name`.
fn section_owner(section: &Section) -> String {
    match section.kind.as_str() {
        "table" => "table".to_owned(),
        _ => owner("command", section.field("name").map(|field| &field.value)),
    }
}

fn owner(unnamed: &str, name: Option<&Value>) -> String {
    let spec = name.and_then(Value::as_str).and_then(|name| name.parse::<Spec>().ok());
    spec.map_or_else(|| unnamed.to_owned(), |spec| spec.name)
}

/// A parameter that is a list by nature sweeps only over a list of lists.
fn sweeps(items: &[Value], is_list: bool) -> bool {
    !is_list || !items.is_empty() && items.iter().all(Value::is_array)
}

fn size(value: &Value, is_list: bool) -> u64 {
    match value {
        Value::Array(items) if sweeps(items, is_list) => {
            items.iter().map(|item| size(item, is_list)).fold(0, u64::saturating_add)
        }
        Value::Array(items) => {
            items.iter().map(|item| size(item, false)).fold(1, u64::saturating_mul)
        }
        Value::Object(table) => {
            let owner = owner("", table.get("name"));
            let sizes = table.iter().map(|(key, value)| size(value, task::is_list(&owner, key)));
            sizes.fold(1, u64::saturating_mul)
        }
        _ => 1,
    }
}

fn variants(key: &str, value: &Value, is_list: bool) -> Vec<Variant<Value>> {
    match value {
        Value::Array(items) if sweeps(items, is_list) => {
            let choices = items.iter().flat_map(|item| variants(key, item, is_list));
            let chosen = |Variant { value, .. }: Variant<Value>| Variant {
                swept: vec![(key.to_owned(), value.clone())],
                value,
            };
            choices.map(chosen).collect()
        }
        Value::Array(items) => {
            let combinations = product(items.iter().map(|item| variants(key, item, false)));
            combinations
                .map(|Variant { value, swept }| Variant { value: value.into(), swept })
                .collect()
        }
        Value::Object(table) => {
            let owner = owner(key, table.get("name"));
            let tables = table_variants(&owner, &format!("{owner}."), table.iter());
            tables
                .into_iter()
                .map(|Variant { value, swept }| Variant { value: value.into(), swept })
                .collect()
        }
        _ => vec![Variant { value: value.clone(), swept: Vec::new() }],
    }
}

fn table_variants<'a>(
    owner: &str,
    prefix: &str,
    fields: impl Iterator<Item = (&'a String, &'a Value)> + Clone,
) -> Vec<Variant<Map<String, Value>>> {
    let choices = |(key, value): (&String, _)| {
        variants(&format!("{prefix}{key}"), value, task::is_list(owner, key))
    };
    let keyed = |Variant { value, swept }| Variant {
        value: fields.clone().map(|(key, _)| key.clone()).zip(value).collect(),
        swept,
    };
    product(fields.clone().map(choices)).map(keyed).collect()
}

fn product(
    factors: impl Iterator<Item = Vec<Variant<Value>>>,
) -> impl Iterator<Item = Variant<Vec<Value>>> {
    let extend = |start: &Variant<Vec<Value>>, choice: &Variant<Value>| Variant {
        value: start.value.iter().chain([&choice.value]).cloned().collect(),
        swept: [start.swept.as_slice(), &choice.swept].concat(),
    };
    let all = factors.fold(vec![Variant::default()], |starts, choices| {
        starts.iter().flat_map(|start| choices.iter().map(|choice| extend(start, choice))).collect()
    });
    all.into_iter()
}
