//! A config's text as keys and values that remember their lines.

use std::fmt::Display;
use std::path::Path;

use eclose_core::Spec;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue, ValueDeserializer};

use crate::Error;

pub(super) struct Source<'a> {
    pub(super) path: &'a Path,
    pub(super) text: &'a str,
}

/// A key, spelt as in a [`Spec`], with its value and its place in the text.
#[derive(Debug, Clone)]
pub(super) struct Field {
    pub(super) key: String,
    pub(super) value: Value,
    pub(super) offset: usize,
    parts: Vec<Part>,
}

/// A place inside a value, such as a key of a stage, with the words by which an error names it.
#[derive(Debug, Clone)]
struct Part {
    words: Vec<String>,
    offset: usize,
}

impl Field {
    /// The part that an error names most fully, or else the key. A cure names others, so it is cut off.
    fn offset_of(&self, error: &str) -> usize {
        let cause = error.split(';').next().unwrap_or(error);
        let is_named =
            |part: &&Part| part.words.iter().all(|word| cause.contains(&format!("`{word}`")));
        let part = self.parts.iter().rev().filter(is_named).max_by_key(|part| part.words.len());
        part.map_or(self.offset, |part| part.offset)
    }
}

fn parts(value: &Spanned<DeValue<'_>>) -> Vec<Part> {
    match value.get_ref() {
        DeValue::String(text) => {
            vec![Part { words: vec![text.to_string()], offset: value.span().start }]
        }
        DeValue::Array(items) => items.iter().flat_map(parts).collect(),
        DeValue::Table(table) => {
            let name = table.get("name").and_then(|name| name.get_ref().as_str());
            let of_key = |(key, value): (&Spanned<DeString<'_>>, _)| {
                let words =
                    name.into_iter().chain([key.get_ref().as_ref()]).map(Into::into).collect();
                [Part { words, offset: key.span().start }].into_iter().chain(parts(value))
            };
            table.iter().flat_map(of_key).collect()
        }
        _ => Vec::new(),
    }
}

/// The top of a config or one `[[entry]]`, with its fields in the file's order.
#[derive(Debug, Clone, Default)]
pub(super) struct Section {
    pub(super) kind: String,
    pub(super) fields: Vec<Field>,
    pub(super) offset: usize,
}

impl Section {
    pub(super) fn field(&self, key: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.key == key)
    }

    pub(super) fn take(&mut self, key: &str) -> Option<Field> {
        let index = self.fields.iter().position(|field| field.key == key)?;
        Some(self.fields.remove(index))
    }

    /// Where the cause of an error is: at the key that it names, or else at the entry's name.
    pub(super) fn offset_of(&self, error: &eclose_core::Error) -> usize {
        let text = error.to_string();
        let keys = match error {
            eclose_core::Error::Parameter { name, .. } => {
                vec![name.split('.').next().unwrap_or(name)]
            }
            eclose_core::Error::File { .. } => vec!["file", "path", "space"],
            _ => Vec::new(),
        };
        let quotes =
            |field: &&Field| text.contains(&format!("`{}`", field.value.as_str().unwrap_or("`")));
        let field = keys.into_iter().find_map(|key| self.field(key));
        let field =
            field.or_else(|| self.fields.iter().find(quotes)).or_else(|| self.field("name"));
        field.map_or(self.offset, |field| field.offset_of(&text))
    }
}

impl Source<'_> {
    pub(super) fn error(&self, offset: usize, cause: impl Display) -> Error {
        let before = &self.text.as_bytes()[..offset.min(self.text.len())];
        let index = before.iter().filter(|&&byte| byte == b'\n').count();
        let line = self.text.lines().nth(index).unwrap_or_default().trim();
        let text = line.replace(char::is_control, " ").chars().take(100).collect();
        Error::Config {
            path: self.path.to_owned(),
            line: index + 1,
            text,
            cause: cause.to_string(),
        }
    }

    /// The top of the file, and the entries under the keys `kinds`.
    pub(super) fn sections(&self, kinds: &[&str]) -> Result<(Section, Vec<Section>), Error> {
        let mut top =
            DeTable::parse(self.text).map_err(|error| self.toml_error(&error))?.into_inner();
        let mut entries = Vec::new();
        let keys: Vec<_> = top.keys().map(|key| key.get_ref().to_string()).collect();
        for key in keys.iter().filter(|key| kinds.contains(&key.to_lowercase().as_str())) {
            let Some(value) = top.remove(key.as_str()) else { continue };
            let items = match value.get_ref() {
                DeValue::Array(items) => items.to_vec(),
                _ => vec![value],
            };
            for item in items {
                entries.push(Section { kind: key.to_lowercase(), ..self.entry(item)? });
            }
        }
        entries.sort_by_key(|entry| entry.offset);
        Ok((self.section(top, 0)?, entries))
    }

    /// Reads a field's value as a `T`, which `expected` describes.
    pub(super) fn read<T: DeserializeOwned>(
        &self,
        field: &Field,
        expected: &str,
    ) -> Result<T, Error> {
        let Field { key, value, offset, .. } = field;
        T::deserialize(value)
            .map_err(|_| self.error(*offset, format!("`{key}` must be {expected}, not {value}")))
    }

    /// A table, or a text that stands for its `name`.
    fn entry(&self, item: Spanned<DeValue<'_>>) -> Result<Section, Error> {
        let offset = item.span().start;
        match item.into_inner() {
            DeValue::Table(table) => self.section(table, offset),
            DeValue::String(name) => {
                let name = Field {
                    key: "name".into(),
                    value: name.as_ref().into(),
                    offset,
                    parts: Vec::new(),
                };
                Ok(Section { fields: vec![name], offset, ..Section::default() })
            }
            _ => Err(self.error(offset, "expected a name in quotes, or a table with a `name`")),
        }
    }

    fn section(&self, table: DeTable<'_>, offset: usize) -> Result<Section, Error> {
        let mut section = Section { offset, ..Section::default() };
        for (key, value) in table {
            let (offset, parts) = (key.span().start, parts(&value));
            let value = Value::deserialize(ValueDeserializer::from(value));
            let value = value.map_err(|error| self.error(offset, error.message()))?;
            if has_null(&value) {
                return Err(
                    self.error(offset, format!("`{}` must be a finite number", key.get_ref()))
                );
            }
            for (key, value) in Spec::new("").with(key.get_ref(), value).parameters {
                if section.field(&key).is_some() {
                    return Err(self.error(offset, format!("`{key}` is given twice")));
                }
                section.fields.push(Field { key, value, offset, parts: parts.clone() });
            }
        }
        section.fields.sort_by_key(|field| field.offset);
        Ok(section)
    }

    fn toml_error(&self, error: &toml::de::Error) -> Error {
        let offset = error.span().map_or(0, |span| span.start);
        let (before, after) = self.text.split_at(self.text.floor_char_boundary(offset));
        let start = before.rfind('\n').map_or(0, |end| end + 1);
        let line = &self.text[start..before.len() + after.find('\n').unwrap_or(after.len())];
        self.error(offset, format!("{}{}", error.message(), likely_cause(line)))
    }
}

/// What pasting or habit has put into a line that is not TOML.
fn likely_cause(line: &str) -> &'static str {
    match line {
        _ if line.starts_with("```") => "; remove the lines of backticks",
        _ if line.contains(['“', '”', '‘', '’']) => "; TOML needs straight quotes",
        _ if line.contains(|c: char| c.is_whitespace() && !c.is_ascii()) => {
            "; the line has a no-break or other special space, so type its spaces again"
        }
        _ if line.contains('\\') => "; put a text with backslashes in 'single quotes'",
        _ if line.contains(",000") && !line.contains('[') => "; write a large number as 10_000",
        _ => "",
    }
}

/// JSON has no NaN or infinity, so they arrive as null, which would mean "the default".
fn has_null(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(has_null),
        Value::Object(table) => table.values().any(has_null),
        other => other.is_null(),
    }
}
