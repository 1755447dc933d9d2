//! A model as JSON, for programs that apply or show the rules themselves.

use serde_json::{Value, json};

use crate::source::Source;
use crate::text::{Phrase, phrase};
use crate::{Condition, Feature, Kind, Model, Slope};

impl Model {
    /// All that the model's text says, as a JSON object.
    pub fn to_json(&self) -> Value {
        let rule = |position: usize| {
            let (mut rule, conditions) =
                (self.outcome_json(position), &self.list.rules[position].conditions);
            rule["rule"] = self.numbers[position].into();
            rule["conditions"] =
                conditions.iter().map(|condition| self.condition_json(condition)).collect();
            rule
        };
        let columns = self.columns().map(|(_, feature)| column(feature, &self.source));
        let mut json = json!({
            "form": self.form(),
            "version": self.version(),
            "target": self.target,
            "classes": self.classes,
            "columns": columns.collect::<Value>(),
            "missing": self.source.missing,
            "rules": (0..self.rule_count()).map(rule).collect::<Value>(),
        });
        let last = if self.scorecard().is_some() { "start" } else { "otherwise" };
        json[last] = self.outcome_json(self.rule_count());
        if let Some(odds) = self.scorecard().and_then(|card| card.odds.as_ref()) {
            json["points_to_double_the_odds"] = odds.doubling.into();
            json["predict_from"] =
                self.by_class(odds.classes.iter().copied().zip(odds.cutoffs.iter().copied()));
        }
        json
    }

    /// What a rule gives, and its evidence. The default rule, or a scorecard's base, follows the others.
    fn outcome_json(&self, position: usize) -> Value {
        let evidence = &self.evidence[position];
        let share = |percent: f64| (percent * 1e5).round() / 1e7;
        let mut json = json!({ "cover": evidence.cover });
        if let Some(card) = self.scorecard() {
            let points = card.lines.get(position).map_or(&card.base, |line| &line.points);
            json["points"] = match points[..] {
                [points] => points.into(),
                _ => self.by_class((0..).zip(points.iter().copied())),
            };
        } else if let Some(amount) = self.amount_at(position) {
            json["prediction"] = amount.into();
        } else {
            json["prediction"] = self.label_at(position).into();
            json["probability"] = evidence.probability().into();
            json["precision"] = evidence.precision.map(share).into();
            json["probabilities"] =
                self.probabilities_at(position).map(|all| self.by_class((0..).zip(all))).into();
        }
        if let Some(&Slope { feature, step, from, to, missing }) = self.slope_at(position) {
            let column = &self.features[feature].name;
            json["slope"] = json!({ "column": column, "step": step, "from": from, "to": to, "missing": missing });
        }
        if !evidence.shares.is_empty() {
            json["shares"] = self
                .by_class(evidence.shares.iter().map(|&(class, percent)| (class, share(percent))));
        }
        if let Some(mean) = evidence.mean {
            json["mean"] = mean.into();
        }
        json
    }

    fn by_class(&self, figures: impl Iterator<Item = (u32, f64)>) -> Value {
        figures.map(|(class, figure)| (self.classes[class as usize].clone(), figure)).collect()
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
