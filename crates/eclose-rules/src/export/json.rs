//! A model as JSON, for programs that apply or show the rules themselves.

use serde_json::{Value, json};

use crate::text::{Phrase, VERSION, phrase};
use crate::{Condition, Feature, Kind, Model};

impl Model {
    /// All that the model's text says, as a JSON object.
    pub fn to_json(&self) -> Value {
        let outcome = |position: usize| {
            let evidence = self.evidence[position];
            json!({
                "prediction": self.label_at(position),
                "probability": evidence.probability(),
                "cover": evidence.cover,
                "precision": evidence.precision.map(|percent| (percent * 1e4).round() / 1e6),
            })
        };
        let rule = |position: usize| {
            let (mut rule, conditions) = (outcome(position), &self.list.rules[position].conditions);
            rule["rule"] = self.numbers[position].into();
            rule["conditions"] =
                conditions.iter().map(|condition| self.condition_json(condition)).collect();
            rule
        };
        let columns =
            self.features.iter().map(|feature| column(feature, self.source.unit(feature)));
        json!({
            "version": VERSION,
            "target": self.target,
            "classes": self.classes,
            "columns": columns.collect::<Value>(),
            "missing": self.source.missing,
            "rules": (0..self.rule_count()).map(rule).collect::<Value>(),
            "otherwise": outcome(self.rule_count()),
        })
    }

    fn condition_json(&self, condition: &Condition) -> Value {
        let Phrase { feature, operator, values } = phrase(self, condition);
        let value = |text: &String| match feature.kind {
            Kind::Number => text.parse::<f64>().ok().into(),
            _ => Value::from(&**text),
        };
        let mut json = json!({ "column": feature.name, "operator": operator });
        match &values[..] {
            [] => {}
            [one] => json["value"] = value(one),
            _ => json["values"] = values.iter().map(value).collect(),
        }
        json
    }
}

fn column(feature: &Feature, unit: Option<&str>) -> Value {
    let mut json = json!({ "name": feature.name, "kind": feature.column_kind() });
    if let Kind::Category(names) = &feature.kind {
        json["categories"] = json!(names);
    } else if let Some(unit) = unit {
        json["unit"] = unit.into();
    }
    json
}
