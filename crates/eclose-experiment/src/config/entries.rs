//! The `[[entries]]` of a config, each expanded and labelled.

use std::collections::HashSet;
use std::path::Path;

use eclose_core::Spec;
use serde_json::{Map, Value};

use super::source::{Section, Source};
use super::sweep::{self, Variant};
use crate::{Entry, Error};

/// The entries of one kind, as they were written, each with its section. The keys of `shared` apply
/// to them too, and show in a label only where they sweep.
pub(super) fn expand<'a>(
    source: &Source<'_>,
    sections: &'a [(Section, Option<String>)],
    shared: &Section,
) -> Result<Vec<(Entry, &'a Section)>, Error> {
    let (mut entries, mut labels) = (Vec::new(), HashSet::new());
    for (section, label) in sections {
        for Variant { value, swept } in sweep::expand(section) {
            let spec = spec(&section.kind, value)
                .map_err(|cause| source.error(section.offset_of(&cause), cause))?;
            let own = |key: &String| {
                section.field(key).map(|field| field.offset)
                    != shared.field(key).map(|field| field.offset)
                    || shared.field(key).is_none()
            };
            let (label, group) = match label.clone().or_else(|| natural_label(&spec)) {
                Some(pattern) => fill(&pattern, &spec, &swept),
                None => spelt_out(&spec, &swept, own),
            };
            if !labels.insert(label.clone()) {
                let cause = format!(
                    "two entries are called `{label}`; give each its own `label`, or remove one"
                );
                return Err(source.error(section.offset, cause));
            }
            entries.push((Entry { label, group, spec, swept }, section));
        }
    }
    Ok(entries)
}

fn spec(kind: &str, mut fields: Map<String, Value>) -> Result<Spec, eclose_core::Error> {
    let start = match fields.remove("name") {
        Some(Value::String(path)) if kind == "table" && !fields.contains_key("path") => {
            Spec::new("table").with("path", path)
        }
        Some(_) if kind == "table" => {
            return Err(eclose_core::Error::parameter(
                "name",
                "is not known to a table; did you mean `label`?",
            ));
        }
        None if kind == "table" => Spec::new("table"),
        None if kind == "problem"
            && ["command", "run"].iter().any(|&key| fields.contains_key(key)) =>
        {
            Spec::new("command")
        }
        Some(Value::String(name)) => name.parse()?,
        _ => {
            return Err(eclose_core::Error::Spec(format!(
                "each [[{kind}]] needs a `name` in quotes; `eclose list` shows them"
            )));
        }
    };
    Ok(fields.into_iter().fold(start, |spec, (key, value)| spec.with(&key, value)))
}

/// A table is called after its file, and a command after itself.
fn natural_label(spec: &Spec) -> Option<String> {
    let text = |key| spec.parameters.get(key)?.as_str();
    match spec.name.as_str() {
        "table" => Some(Path::new(text("path")?).file_stem()?.to_string_lossy().into()),
        "command" => text("command").or(text("run")).map(Into::into),
        _ => None,
    }
}

/// The label and the group from a pattern, in which `{key}` stands for a parameter. Swept values
/// that it does not show are added.
fn fill(pattern: &str, spec: &Spec, swept: &[(String, Value)]) -> (String, String) {
    let (mut label, mut group, mut unshown) = (pattern.to_owned(), pattern.to_owned(), Vec::new());
    for (key, value) in swept {
        let (slot, value) = (format!("{{{key}}}"), Spec::typed(value));
        let names_it = ["path", "command", "run"].contains(&key.as_str())
            && natural_label(spec).as_deref() == Some(pattern);
        if !label.contains(&slot) && !names_it {
            unshown.push(format!("{key}={value}"));
        }
        (label, group) = (label.replace(&slot, &value), group.replace(&slot, "*"));
    }
    for (key, value) in &spec.parameters {
        let (slot, value) = (format!("{{{key}}}"), Spec::typed(value));
        (label, group) = (label.replace(&slot, &value), group.replace(&slot, &value));
    }
    (if unshown.is_empty() { label } else { format!("{label} ({})", unshown.join(", ")) }, group)
}

/// The label and the group as specs.
fn spelt_out(
    spec: &Spec,
    swept: &[(String, Value)],
    own: impl Fn(&String) -> bool,
) -> (String, String) {
    let is_swept = |key: &String| swept.iter().any(|(other, _)| other == key);
    let (mut label, mut group) = (spec.clone(), spec.clone());
    label.parameters.retain(|key, _| own(key) || is_swept(key));
    let nested = swept.iter().any(|(key, _)| key.contains('.'));
    group.parameters.retain(|key, value| {
        own(key) && !is_swept(key) && !(nested && (value.is_array() || value.is_object()))
    });
    (label.to_string(), group.to_string())
}
