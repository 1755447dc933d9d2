//! A model as one page that needs no other file and no script.

use eclose_table::{Summary, counted};
use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::text::{Phrase, number_text, phrase};
use crate::{Condition, Evidence, Model};

impl Model {
    /// A self-contained page with the rules and their covers as bars, and what `summary` says of
    /// the table that they were learnt from.
    pub fn to_html(&self, summary: Option<&Summary>) -> String {
        let title = format!("Rules for {}", self.target);
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    title { (title) }
                    style { (PreEscaped(include_str!("report.css"))) }
                }
                body {
                    h1 { (title) }
                    (self.overview())
                    (self.rules_table())
                    @if let Some(summary) = summary { (table_section(summary)) }
                    h2 { "The model as text" }
                    details {
                        summary { "Save this in a file to edit it, or to use it with " code { "eclose rules predict" } }
                        pre { (self) }
                    }
                }
            }
        };
        page.into_string()
    }

    fn overview(&self) -> Markup {
        html! {
            p {
                (counted(self.rule_count(), "rule")) " with " (counted(self.condition_count(), "condition")) ". "
                "The first rule that matches a row decides it, and a missing value fails every test but “is missing”."
            }
            p {
                "A rule’s cover is the number of rows that it decided, and its precision is the share of them that it got right. "
                "Rules flatter the rows that they were learnt from: " code { "eclose rules cv" } " estimates their accuracy on new ones."
            }
        }
    }

    fn rules_table(&self) -> Markup {
        let widest = self
            .evidence
            .iter()
            .filter_map(|evidence| evidence.cover)
            .fold(f64::MIN_POSITIVE, f64::max);
        html! {
            table.rules {
                thead { tr {
                    th { "Rule" } th { "If" } th { "Then" } th.figure { "Precision" } th.figure { "Cover" }
                    th.bar { span.key.right {} " right " span.key.wrong {} " wrong" }
                } }
                tbody { @for (position, evidence) in self.evidence.iter().enumerate() { tr {
                    @if let Some(rule) = self.list.rules.get(position) {
                        td.number { (self.numbers[position]) }
                        td.conditions { @for (index, condition) in rule.conditions.iter().enumerate() {
                            div { @if index > 0 { span.word { "and " } } (self.condition_html(condition)) }
                        } }
                    } @else {
                        td.number {}
                        td.conditions { span.word { "otherwise" } }
                    }
                    td.label { bdi { (self.outcome_at(position)) } }
                    td.figure.precision { @if let Some(precision) = evidence.precision { (format!("{precision:?}%")) } }
                    td.figure.cover { (evidence.cover.map(number_text).unwrap_or_default()) }
                    td.bar { (bar(evidence, widest)) }
                } } }
            }
        }
    }

    fn condition_html(&self, condition: &Condition) -> Markup {
        let Phrase { feature, operator, values } = phrase(self, condition);
        let operator = match operator {
            "<=" => "≤",
            ">=" => "≥",
            "!=" => "≠",
            "in" => "is one of",
            "not in" => "is none of",
            other => other,
        };
        let unit = self.source.unit(feature).filter(|_| !values.is_empty());
        html! {
            bdi.column { (feature.name) } " " (operator)
            @for value in &values { " " bdi.value { (value) } }
            @if let Some(unit) = unit { " " span.word { (unit) } }
        }
    }
}

fn bar(evidence: &Evidence, widest: f64) -> Markup {
    let (Some(cover), Some(precision)) = (evidence.cover, evidence.precision) else {
        return html! {};
    };
    let right = cover * precision / 100.0;
    let description = format!("{right:.0} right, {:.0} wrong", cover - right);
    html! {
        div.wrong role="img" title=(description) aria-label=(description) style={ "width:" (format!("{:.2}%", 100.0 * cover / widest)) } {
            div.right style={ "width:" (precision) "%" } {}
        }
    }
}

fn table_section(summary: &Summary) -> Markup {
    let is_target = |name: &String| summary.target.as_ref() == Some(name);
    html! {
        h2 { "The table" }
        p {
            (counted(summary.rows, "row")) " and " (counted(summary.columns.len(), "column")) ". Classes: "
            @for (index, (class, rows)) in summary.classes.iter().enumerate() {
                @if index > 0 { ", " } bdi.value { (class) } " " (counted(*rows, "row"))
            }
            "."
        }
        @for note in &summary.notes { p { "Note: " (note) } }
        details open[summary.columns.len() <= 40] {
            summary { "Columns" }
            table {
                thead { tr { th { "Column" } th { "Type" } th.figure { "Missing" } th { "Role" } } }
                tbody { @for column in &summary.columns { tr {
                    td { bdi.column { (column.name) } }
                    td { (column.kind) }
                    td.figure { (column.missing) }
                    td { @match column.set_aside {
                        _ if is_target(&column.name) => "target",
                        Some(reason) => { "set aside: " (reason) },
                        None => "predictor",
                    } }
                } } }
            }
        }
    }
}
