//! `eclose list`: the algorithms and problems, with their parameters and defaults.

use std::fmt::Write;

use anyhow::{Result, bail};
use clap::Args;
use eclose_core::{Bits, Description, Reals, Spec, suggest};
use eclose_lifecycle::Genome;
use serde_json::{Map, json};

use crate::options::{print, print_json};

const LINE_WIDTH: usize = 100;

#[derive(Args)]
pub(crate) struct Arguments {
    /// Only the algorithm or problem with this name, or all `algorithms` or `problems`
    name: Option<String>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

struct Section {
    key: &'static str,
    heading: &'static str,
    entries: Vec<Description>,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let mut sections = [
        (
            "real_algorithms",
            "Algorithms on real vectors and named variables",
            Reals::algorithms().descriptions(),
        ),
        ("bit_algorithms", "Algorithms on bit strings", Bits::algorithms().descriptions()),
        ("problems", "Problems", eclose_problems::problems().descriptions()),
    ]
    .map(|(key, heading, entries)| Section { key, heading, entries });
    if let Some(name) = &arguments.name {
        keep_only(&Spec::new(name).name, &mut sections)?;
    }
    if arguments.json {
        let fields = sections.iter().map(|section| (section.key.into(), json!(section.entries)));
        return print_json(&fields.collect::<Map<_, _>>());
    }
    let mut text = String::new();
    for section in sections.iter().filter(|section| !section.entries.is_empty()) {
        writeln!(text, "{}\n", section.heading)?;
        section.entries.iter().try_for_each(|entry| write_entry(entry, &mut text))?;
    }
    print(text + "Name one as NAME or NAME:key=value,key=value.")
}

fn keep_only(name: &str, sections: &mut [Section]) -> Result<()> {
    let mut known: Vec<_> = sections.iter().flat_map(|s| &s.entries).map(|e| e.name).collect();
    known.extend(["algorithms", "problems"]);
    known.sort_unstable();
    known.dedup();
    if !known.contains(&name) {
        bail!("there is no algorithm or problem named `{name}`; {}", suggest(name, known));
    }
    for Section { key, entries, .. } in sections {
        entries.retain(|entry| entry.name == name || key.rsplit('_').next() == Some(name));
    }
    Ok(())
}

fn write_entry(entry: &Description, text: &mut String) -> std::fmt::Result {
    write_row(&format!("  {}", entry.name), &entry.summary, text)?;
    for parameter in &entry.parameters {
        let default = parameter.default.as_ref().map(|value| format!("={value}"));
        let setting = format!("      {}{}", parameter.name, default.unwrap_or_default());
        write_row(&setting, &parameter.summary, text)?;
    }
    writeln!(text)
}

/// A label, and beside it a summary that is broken into lines.
fn write_row(label: &str, summary: &str, text: &mut String) -> std::fmt::Result {
    const INDENT: usize = 32;
    let mut line = format!("{label:INDENT$}");
    for word in summary.split_whitespace() {
        if line.chars().count() + word.chars().count() >= LINE_WIDTH {
            writeln!(text, "{line}")?;
            line = " ".repeat(INDENT);
        }
        write!(line, " {word}")?;
    }
    writeln!(text, "{}", line.trim_end())
}
