//! Things that users choose by name, with their parameters.

use std::borrow::Cow;

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{Error, Spec, suggest};

/// A list of names, each with a struct of parameters from which a `T` is made.
///
/// The struct's doc comments and serde defaults are what `eclose list` and the JSON Schema show.
pub struct Catalogue<T> {
    kind: &'static str,
    entries: Vec<Entry<T>>,
}

type Make<T> = dyn Fn(&Spec) -> Result<T, Error> + Send + Sync;

struct Entry<T> {
    name: &'static str,
    summary: Option<&'static str>,
    schema: fn() -> Schema,
    complete: fn(&Spec) -> Result<Spec, Error>,
    make: Box<Make<T>>,
}

/// An entry of a [`Catalogue`], for people to read.
#[derive(Debug, Clone, Serialize)]
pub struct Description {
    /// The name to use in a spec.
    pub name: &'static str,
    /// What it is, in a sentence or two.
    pub summary: String,
    /// Its parameters, in alphabetical order.
    pub parameters: Vec<ParameterDescription>,
    /// The JSON Schema of its parameters.
    #[serde(skip)]
    pub schema: Value,
}

/// One parameter of a [`Description`].
#[derive(Debug, Clone, Serialize)]
pub struct ParameterDescription {
    /// The key.
    pub name: String,
    /// The default as it would be typed, if there is a fixed one.
    pub default: Option<String>,
    /// What it means.
    pub summary: String,
}

impl<T: 'static> Catalogue<T> {
    /// An empty catalogue. `kind` names its entries in errors, such as "problem".
    pub fn new(kind: &'static str) -> Self {
        Self { kind, entries: Vec::new() }
    }

    /// Adds an entry whose parameters are a `P`.
    #[must_use]
    pub fn with<P>(mut self, name: &'static str, make: fn(P) -> Result<T, Error>) -> Self
    where
        P: Serialize + DeserializeOwned + JsonSchema + 'static,
    {
        let make = Box::new(move |spec: &Spec| make(read(spec)?));
        let (schema, complete) = (schema::<P>, complete::<P>);
        self.entries.push(Entry { name, summary: None, schema, complete, make });
        self
    }

    /// Gives the last entry a summary of its own, for entries that share a struct of parameters.
    #[must_use]
    pub fn described_as(mut self, summary: &'static str) -> Self {
        if let Some(entry) = self.entries.last_mut() {
            entry.summary = Some(summary);
        }
        self
    }

    /// The names, in the order in which they were added.
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.entries.iter().map(|entry| entry.name)
    }

    /// Makes what a spec names.
    pub fn make(&self, spec: &Spec) -> Result<T, Error> {
        (self.entry(spec)?.make)(spec)
    }

    /// The spec with every default written out, so that equal settings give equal specs.
    pub fn complete(&self, spec: &Spec) -> Result<Spec, Error> {
        (self.entry(spec)?.complete)(spec)
    }

    /// Every entry, with its parameters and their defaults.
    pub fn descriptions(&self) -> Vec<Description> {
        let describe = |entry: &Entry<T>| {
            let mut schema = (entry.schema)();
            if let Some(summary) = entry.summary {
                schema.insert("description".to_owned(), summary.into());
            }
            describe(entry.name, schema)
        };
        self.entries.iter().map(describe).collect()
    }

    fn entry(&self, spec: &Spec) -> Result<&Entry<T>, Error> {
        self.entries.iter().find(|entry| entry.name == spec.name).ok_or_else(|| {
            let cure = suggest(&spec.name, self.names());
            Error::Spec(format!("there is no {} named `{}`; {cure}", self.kind, spec.name))
        })
    }
}

impl JsonSchema for Spec {
    fn schema_name() -> Cow<'static, str> {
        "Spec".into()
    }

    fn inline_schema() -> bool {
        true
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": ["string", "object"], "required": ["name"] })
    }
}

fn schema<P: JsonSchema>() -> Schema {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    settings.into_generator().into_root_schema_for::<P>()
}

fn read<P: DeserializeOwned + JsonSchema>(spec: &Spec) -> Result<P, Error> {
    serde_path_to_error::deserialize(Value::Object(spec.parameters.clone()))
        .map_err(|error| explain(spec, &error, schema::<P>()))
}

fn explain(
    spec: &Spec,
    error: &serde_path_to_error::Error<serde_json::Error>,
    schema: Schema,
) -> Error {
    let known = describe("", schema).parameters;
    let names = || known.iter().map(|parameter| parameter.name.as_str());
    if let Some(key) = spec.parameters.keys().find(|key| !names().any(|name| name == *key)) {
        return Error::parameter(
            key,
            format!("is not known to `{}`; {}", spec.name, suggest(key, names())),
        );
    }
    // Users need not know Rust's names for numbers.
    let mut problem = error.inner().to_string().replace("expected f64", "expected a number");
    for count in ["usize", "u64", "u32"] {
        problem =
            problem.replace(&format!("expected {count}"), "expected a whole number, 0 or more");
    }
    match error.path().iter().next() {
        Some(key) => Error::parameter(key, format!("of `{}` is wrong: {problem}", spec.name)),
        None => Error::Spec(format!("`{}`: {}", spec.name, problem.replace("field", "parameter"))),
    }
}

fn complete<P: Serialize + DeserializeOwned + JsonSchema>(spec: &Spec) -> Result<Spec, Error> {
    let Ok(Value::Object(all)) = serde_json::to_value(read::<P>(spec)?) else {
        return Ok(spec.clone());
    };
    let given = all.into_iter().filter(|(_, value)| !value.is_null());
    Ok(given.fold(Spec::new(&spec.name), |spec, (key, value)| spec.with(&key, value)))
}

fn describe(name: &'static str, schema: Schema) -> Description {
    let first_paragraph = |schema: &Value| {
        let text = schema["description"].as_str().unwrap_or_default();
        text.split("\n\n").next().unwrap_or_default().replace('\n', " ")
    };
    let properties = schema.get("properties").and_then(Value::as_object).into_iter().flatten();
    let parameters = properties
        .map(|(key, property)| ParameterDescription {
            name: key.clone(),
            default: Some(&property["default"]).filter(|value| !value.is_null()).map(Spec::typed),
            summary: first_paragraph(property),
        })
        .collect();
    Description {
        name,
        summary: first_paragraph(schema.as_value()),
        parameters,
        schema: schema.into(),
    }
}
