//! A name with parameters, as users type it: `cga:population=1000,tournament=4`.

use std::fmt;
use std::str::FromStr;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};

use crate::Error;

/// The name of an algorithm, a problem or a learner, and the parameters that were given for it.
///
/// As text it is `name` or `name:key=value,key=value`. A value with a comma goes in double quotes,
/// and a spec inside another puts its parameters in brackets: `stages=pso(inertia=0.7)+memetic`.
/// In TOML or JSON it is that text, or a table with a `name`.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Spec {
    /// The name, in lower case.
    pub name: String,
    /// The parameters by key.
    #[serde(flatten)]
    pub parameters: Map<String, Value>,
}

impl Spec {
    /// A name with no parameters.
    pub fn new(name: &str) -> Self {
        Self { name: name.trim().to_lowercase().replace('_', "-"), parameters: Map::new() }
    }

    /// Sets a parameter. Letter case does not matter in its key, and `-` is the same as `_`.
    #[must_use]
    pub fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        let key = key.trim().to_lowercase().replace('-', "_");
        self.parameters.insert(key, whole_if_possible(value.into()));
        self
    }

    /// Reads specs that are joined by `+`, such as `pso(inertia=0.7)+memetic`.
    pub fn parse_list(text: &str) -> Result<Vec<Self>, Error> {
        split_outside_brackets(text, '+').into_iter().map(str::parse).collect()
    }

    /// A parameter's value as it would be typed in a spec.
    pub fn typed(value: &Value) -> String {
        Typed(value).to_string()
    }

    fn write_parameters(
        &self,
        formatter: &mut fmt::Formatter<'_>,
        open: &str,
        close: &str,
    ) -> fmt::Result {
        formatter.write_str(&self.name)?;
        for (index, (key, value)) in self.parameters.iter().enumerate() {
            write!(formatter, "{}{key}={}", if index == 0 { open } else { "," }, Typed(value))?;
        }
        formatter.write_str(if self.parameters.is_empty() { "" } else { close })
    }
}

impl FromStr for Spec {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let refuse = |problem: String| Error::Spec(format!("cannot read `{text}`: {problem}"));
        let (name, rest) =
            text.trim().split_at(text.trim().find([':', '(']).unwrap_or(text.trim().len()));
        let pairs = match rest.strip_prefix('(') {
            Some(inside) => {
                inside.strip_suffix(')').ok_or_else(|| refuse("`)` is missing".into()))?
            }
            None => rest.trim_start_matches(':'),
        };
        if name.trim().is_empty() || name.contains(['=', ',']) {
            return Err(refuse("write `name` or `name:key=value,key=value`".into()));
        }
        let mut spec = Self::new(name);
        for pair in
            split_outside_brackets(pairs, ',').into_iter().filter(|pair| !pair.trim().is_empty())
        {
            let (key, value) =
                pair.split_once('=').ok_or_else(|| refuse(format!("`{pair}` is not key=value")))?;
            let given = spec.parameters.len();
            spec = spec.with(key, read_value(value.trim()));
            if spec.parameters.len() == given {
                return Err(refuse(format!("`{}` is given twice", key.trim())));
            }
        }
        Ok(spec)
    }
}

fn read_value(text: &str) -> Value {
    if let Some(quoted) = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        return quoted.into();
    }
    let digits = text.replace('_', "");
    let whole = digits.parse::<u64>().ok().map(Value::from);
    whole
        .or_else(|| digits.parse().ok().and_then(serde_json::Number::from_f64).map(Value::Number))
        .or_else(|| text.to_lowercase().parse().ok().map(Value::Bool))
        .unwrap_or_else(|| text.into())
}

/// Lets `1e3` and `1000.0` stand for a count.
fn whole_if_possible(value: Value) -> Value {
    match value.as_f64() {
        Some(number) if number.fract() == 0.0 && number.abs() < 1e15 => (number as i64).into(),
        _ => value,
    }
}

fn split_outside_brackets(text: &str, separator: char) -> Vec<&str> {
    let (mut depth, mut quoted) = (0usize, false);
    let splits = |character: char| {
        match character {
            '"' => quoted = !quoted,
            '(' if !quoted => depth += 1,
            ')' if !quoted => depth = depth.saturating_sub(1),
            _ => {}
        }
        character == separator && depth == 0 && !quoted
    };
    text.split(splits).collect()
}

/// A value as it would be typed in a spec.
struct Typed<'a>(&'a Value);

impl fmt::Display for Typed<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Value::String(text)
                if split_outside_brackets(&format!("{text},"), ',').len() == 2
                    && read_value(text) == *self.0 =>
            {
                formatter.write_str(text)
            }
            Value::String(text) => write!(formatter, "\"{text}\""),
            Value::Array(items) => {
                let items: Vec<String> = items.iter().map(|item| Typed(item).to_string()).collect();
                formatter.write_str(&items.join("+"))
            }
            Value::Object(_) => match Spec::deserialize(self.0) {
                Ok(spec) => spec.write_parameters(formatter, "(", ")"),
                Err(_) => self.0.fmt(formatter),
            },
            other => whole_if_possible(other.clone()).fmt(formatter),
        }
    }
}

impl fmt::Display for Spec {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_parameters(formatter, ":", "")
    }
}

impl<'de> Deserialize<'de> for Spec {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Value::deserialize(deserializer)? {
            Value::String(text) => text.parse().map_err(D::Error::custom),
            Value::Object(mut table) => {
                let name = table.remove("name");
                let name = name
                    .as_ref()
                    .and_then(Value::as_str)
                    .ok_or_else(|| D::Error::missing_field("name"))?;
                Ok(table
                    .into_iter()
                    .fold(Self::new(name), |spec, (key, value)| spec.with(&key, value)))
            }
            other => Err(D::Error::custom(format!(
                "expected a name, or a table with a `name`, not {other}"
            ))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_spec_are_equal() {
        let plain = Spec::new("sub-ga").with("population", 1000).with("step_size", 0.5);
        for text in [
            "sub-ga:population=1000,step_size=0.5",
            " Sub_GA : Step-Size = .5 , population=1e3, ",
            "sub-ga(population=1_000,step_size=5e-1)",
        ] {
            assert_eq!(text.parse::<Spec>().unwrap(), plain, "{text}");
        }
    }

    #[test]
    fn printed_specs_read_back() {
        for text in [
            "pso",
            r#"adf:file="a,b.adf""#,
            r#"adf:file="12""#,
            "cycle:patience=3,stages=pso(a=1,b=2)+ga",
        ] {
            assert_eq!(text.parse::<Spec>().unwrap().to_string(), text);
        }
    }

    #[test]
    fn broken_specs_name_the_cause() {
        for (text, cause) in [
            ("", "write `name`"),
            ("pso:40", "`40` is not key=value"),
            ("pso:a=1,A=2", "twice"),
            ("pso,a=1", "write `name`"),
        ] {
            assert!(text.parse::<Spec>().unwrap_err().to_string().contains(cause), "{text}");
        }
    }
}
