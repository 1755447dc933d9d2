//! A model as JSON, for programs that apply or show the rules themselves.

use serde_json::{Value, json};

use crate::source::Source;
use crate::text::{Phrase, phrase};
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
        let columns = self.columns().map(|(_, feature)| column(feature, &self.source));
        json!({
            "version": self.version(),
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

fn column(feature: &Feature, source: &Source) -> Value {
    let mut json = json!({ "name": feature.name, "kind": feature.column_kind() });
    match &feature.kind {
        Kind::Category(names) => json["categories"] = json!(names),
        Kind::Item { separators, .. } => json["separators"] = json!(separators),
        _ => {}
    }
    if let Some(unit) = source.unit(feature) {
        json["unit"] = unit.into();
    }
    if let Some(year) = source.first_year(feature) {
        json["years_from"] = year.into();
    }
    if source.is_exact(feature) {
        json["exact"] = true.into();
    }
    json
}
