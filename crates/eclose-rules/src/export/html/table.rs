//! The table that a model was learnt from.

use eclose_table::{Summary, counted};
use maud::{Markup, html};

pub(super) fn section(summary: &Summary) -> Markup {
    let is_target = |name: &String| summary.target.as_ref() == Some(name);
    html! {
        h2 { "The table" }
        p {
            (counted(summary.rows, "row")) " and " (counted(summary.columns.len(), "column")) "."
            @if !summary.classes.is_empty() { " Classes: " }
            @for (index, (class, rows)) in summary.classes.iter().enumerate() {
                @if index > 0 { ", " } bdi.value { (class) } " " (counted(*rows, "row"))
            }
            @if !summary.classes.is_empty() { "." }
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
