//! The speed of reading CSV files of several shapes.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use eclose_core::seeded;
use eclose_plot::TextTable;
use eclose_table::{ReadOptions, RowReader, Table};
use rand::RngExt;

use super::Options;
use super::harness::{Contender, alternate, output, seconds};
use crate::workspace;

const WORDS: [&str; 6] = ["north", "south", "east", "west", "no", "married-civ-spouse"];

/// A name, rows, columns, and the cell in a column for a random number. Column 0 is numeric.
pub(super) type Shape = (&'static str, usize, usize, fn(usize, u64) -> String);

pub(super) const SHAPES: [Shape; 6] = [
    ("mixed", 100_000, 20, mixed),
    ("mixed", 1_000_000, 20, mixed),
    ("quoted", 1_000_000, 20, |column, random| format!("\"{}\"", mixed(column, random))),
    ("one-digit", 1_000_000, 20, |_, random| (random % 10).to_string()),
    ("identifiers", 1_000_000, 3, |column, random| match column {
        1 => format!("user-{random:016x}"),
        _ => (random % 10).to_string(),
    }),
    ("wide", 1000, 10_000, |_, random| mixed(0, random)),
];

fn mixed(column: usize, random: u64) -> String {
    match column {
        0..10 => format!("{:.4}", (random % 200_000) as f64 / 1e4 - 10.0),
        10..14 => (random % 1000).to_string(),
        _ => WORDS[random as usize % WORDS.len()].into(),
    }
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let (rounds, shrink) = if options.quick { (1, 20) } else { (3, 1) };
    let peers: Vec<_> =
        ["polars", "pyarrow"].into_iter().filter(|peer| options.has_python_peer(peer)).collect();
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    let headings =
        ["file", "rows", "columns", "MB", "one thread", "all threads", "streaming", "csv crate"];
    let mut table = TextTable::new(headings.iter().chain(&peers).copied());
    for (name, rows, columns, cell) in SHAPES {
        let rows = rows / shrink;
        let path = &generated((name, rows, columns, cell))?;
        let whole = || Ok(Table::read(path, &ReadOptions::default())?);
        let mut contenders: Vec<Contender> = vec![
            Box::new(|| one_thread.install(|| seconds(whole))),
            Box::new(|| seconds(whole)),
            Box::new(|| seconds(|| stream(path))),
            Box::new(|| seconds(|| split_only(path))),
        ];
        for peer in &peers {
            contenders.push(Box::new(move || {
                Ok(output(options.python_peer("read_csv.py").arg(peer).arg(path))?
                    .trim()
                    .parse()?)
            }));
        }
        let megabytes = path.metadata()?.len() as f64 / 1e6;
        let speeds = alternate(rounds, &mut contenders)?.into_iter().map(|time| megabytes / time);
        let sizes = [rows as f64, columns as f64, megabytes].into_iter();
        table.push(
            [name.to_owned()]
                .into_iter()
                .chain(sizes.chain(speeds).map(|figure| format!("{figure:.0}"))),
        );
    }
    println!("MB/s\n\n{}", table.to_markdown());
    options.save("tables.csv", table.to_csv())
}

/// The file of this shape, which is kept for later runs.
pub(super) fn generated((name, rows, columns, cell): Shape) -> Result<PathBuf> {
    let folder = workspace().join("target/benchmarks/tables");
    let path = folder.join(format!("{name}-{rows}.csv"));
    if !path.exists() {
        let (mut text, mut rng) = (String::new(), seeded(1));
        for row in 0..=rows {
            for column in 0..columns {
                let cell = if row == 0 { format!("c{column}") } else { cell(column, rng.random()) };
                write!(text, "{cell}{}", if column + 1 < columns { ',' } else { '\n' })?;
            }
        }
        std::fs::create_dir_all(folder)?;
        eclose_core::write_atomically(&path, text)?;
    }
    Ok(path)
}

fn stream(path: &Path) -> Result<f64> {
    let (mut rows, mut sum) = (RowReader::open(path, &ReadOptions::default(), &[])?, 0.0);
    while rows.advance()? {
        sum += rows.number(0)?;
    }
    Ok(sum)
}

pub(super) fn split_only(path: &Path) -> Result<()> {
    let (mut reader, mut record) = (csv::Reader::from_path(path)?, csv::ByteRecord::new());
    while reader.read_byte_record(&mut record)? {}
    Ok(())
}
