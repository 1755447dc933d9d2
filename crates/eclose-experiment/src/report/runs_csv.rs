//! `runs.csv`: a row for each run, in the plan's order, with nothing that depends on the machine.

use std::fmt::Write;

use eclose_core::Spec;
use eclose_plot::{exact, spreadsheet_text};

use crate::store::run_id;
use crate::{Entry, Plan, Record};

const IN_MEMORY: &str = "memory can be written";

pub(super) struct Columns<'a> {
    plan: &'a Plan,
    measures: Vec<&'a str>,
    /// The swept keys of the problems, and of the algorithms.
    swept: [Vec<&'a str>; 2],
}

/// The keys that any of the entries sweeps, each once.
pub(super) fn swept_keys<'a>(entries: impl Iterator<Item = &'a Entry>) -> Vec<&'a str> {
    let mut keys: Vec<&str> =
        entries.flat_map(|entry| &entry.swept).map(|(key, _)| key.as_str()).collect();
    keys.sort_unstable();
    keys.dedup();
    keys
}

impl<'a> Columns<'a> {
    pub(super) fn new(plan: &'a Plan) -> Self {
        let problems = swept_keys(plan.problems.iter().map(|problem| &problem.entry));
        Self {
            plan,
            measures: plan.measures(),
            swept: [problems, swept_keys(plan.algorithms.iter())],
        }
    }

    pub(super) fn header(&self) -> Vec<u8> {
        let nouns = self.plan.nouns();
        let start = ["id", nouns[0], nouns[1], "run", "seed", "status"];
        let mut names = [&start[..], &self.measures, &["stop"]].concat().join(",");
        for (noun, keys) in nouns.iter().zip(&self.swept) {
            names.extend(keys.iter().map(|key| format!(",{}", cell(&format!("{noun}.{key}")))));
        }
        (names + ",error\n").into_bytes()
    }

    pub(super) fn rows(&self, pair: usize, records: &[Record]) -> Vec<u8> {
        let (problem, algorithm) = self.plan.pair(pair);
        let labels = [&problem.label, &algorithm.label].map(|label| cell(label)).join(",");
        let mut swept = String::new();
        for (entry, keys) in [&problem.entry, algorithm].into_iter().zip(&self.swept) {
            for key in keys {
                swept += &format!(
                    ",{}",
                    entry.value(key).map(|value| cell(&Spec::typed(value))).unwrap_or_default()
                );
            }
        }
        let mut rows = String::new();
        for Record { run, seed, error, stop, measures, .. } in records {
            let (id, status) = (
                run_id(&self.plan.keys[pair], *run),
                if error.is_some() { "failed" } else { "ok" },
            );
            write!(rows, "{id},{labels},{run},{seed},{status},").expect(IN_MEMORY);
            for name in &self.measures {
                rows.extend(measures.get(name).map(exact));
                rows.push(',');
            }
            rows.extend(stop.map(|stop| stop.to_string()));
            rows.extend([&swept, ",", &error.as_deref().map(cell).unwrap_or_default(), "\n"]);
        }
        rows.into_bytes()
    }
}

/// Text as one cell on one line. The other cells are numbers and words that need no quotes.
fn cell(text: &str) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer
        .write_record([&*spreadsheet_text(&text.replace(char::is_control, " "))])
        .expect(IN_MEMORY);
    String::from_utf8_lossy(writer.into_inner().expect(IN_MEMORY).trim_ascii_end()).into_owned()
}
