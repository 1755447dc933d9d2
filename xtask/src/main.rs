//! Project tasks: reproduce the papers, fetch their data, and benchmark.

mod bench;
mod fetch;
mod reproduce;

use std::path::Path;

use clap::Parser;

/// Tasks of the eclose project.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Run configs/, and write the papers' tables, figures and verdicts into results/
    Reproduce(reproduce::Arguments),
    /// Measure speed and quality beside the peers
    Bench(bench::Arguments),
    /// Download and verify the data sets
    Fetch(fetch::Arguments),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Reproduce(arguments) => reproduce::run(arguments),
        Task::Bench(arguments) => bench::run(arguments),
        Task::Fetch(arguments) => fetch::run(arguments),
    }
}

/// The root of the checkout.
fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies in the workspace")
}
