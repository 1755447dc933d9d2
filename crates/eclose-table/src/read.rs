//! Reads a whole file into a [`Table`].

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;

use rayon::prelude::*;

use crate::cell::Context;
use crate::column::{Column, Kind, SetAside};
use crate::error::{Error, Result};
use crate::format::{Record, Source};
use crate::infer::{Builder, Outcome, Plan};
use crate::limits::MOST_CELLS;
use crate::names::Names;
use crate::options::ReadOptions;
use crate::table::Table;

/// Rows are typed a column at a time, in batches that stay in the processor's cache.
const BATCH_BYTES: usize = 256 << 10;
/// A stream is copied in case a column needs a second pass; past this size, to a temporary file.
const COPY_IN_MEMORY: usize = 8 << 20;

impl Table {
    /// Reads a file of any supported format, or standard input if the path is `-`.
    pub fn read(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self> {
        match open(path.as_ref())? {
            Some(file) if file.metadata()?.is_file() => read_twice_at_most(file, options, |file| {
                file.rewind().map(|()| Box::new(file) as _)
            }),
            Some(pipe) => Self::from_reader(pipe, options),
            None => Self::from_reader(io::stdin().lock(), options),
        }
    }

    /// Reads any supported format from a stream, or from bytes in memory.
    pub fn from_reader(reader: impl Read, options: &ReadOptions) -> Result<Self> {
        let reader = Copied { reader, copy: tempfile::spooled_tempfile(COPY_IN_MEMORY) };
        read_twice_at_most(reader, options, |read| {
            read.copy.rewind().map(|()| Box::new(&mut read.copy) as _)
        })
    }
}

/// The file, or `None` for standard input.
pub(crate) fn open(path: &Path) -> Result<Option<File>> {
    let opened = match path.is_dir() {
        _ if path == Path::new("-") => return Ok(None),
        true => Err(io::ErrorKind::IsADirectory.into()),
        false => File::open(path),
    };
    opened.map(Some).map_err(|cause| Error::Open { path: path.to_owned(), cause })
}

struct Copied<R> {
    reader: R,
    copy: tempfile::SpooledTempFile,
}

impl<R: Read> Read for Copied<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.reader.read(buffer)?;
        self.copy.write_all(&buffer[..count]).map(|()| count)
    }
}

fn read_twice_at_most<R: Read>(
    mut reader: R,
    options: &ReadOptions,
    restart: impl for<'r> FnOnce(&'r mut R) -> io::Result<Box<dyn Read + 'r>>,
) -> Result<Table> {
    let mut source = Source::open(&mut reader, options, &[])?;
    let mut context = Context::new(options, source.point_hint);
    let (plans, weight_column) = plan_columns(&source, options)?;
    let builders = plans.into_iter().map(Builder::new).enumerate().collect();
    let mut columns = vec![None; source.headings.len()];
    let mut column_notes = Vec::new();
    let (again, weights) =
        pass(&mut source, builders, &mut context, &mut columns, &mut column_notes)?;
    let (mut notes, has_header, declared_target) =
        (source.notes(), source.has_header, source.declared_target);
    drop(source);

    if !again.is_empty() {
        let mut source = Source::open(restart(&mut reader)?, options, &[])?;
        pass(&mut source, again, &mut context, &mut columns, &mut column_notes)?;
    }
    let changed = || Error::Invalid("the file changed while it was being read; try again".into());
    let columns: Vec<Column> = columns.into_iter().collect::<Option<_>>().ok_or_else(changed)?;
    notes.append(&mut column_notes);
    let weights = weight_column
        .and_then(|column| columns[column].as_ordered())
        .map(<[f64]>::to_vec)
        .or(weights);
    let missing_markers = options.missing.clone();
    let table =
        Table { notes, missing_markers, has_header, declared_target, ..Table::new(columns)? };
    match weights {
        Some(weights) => table.with_weights(weights),
        None => Ok(table),
    }
}

/// Each column's plan, and the column of weights.
fn plan_columns(source: &Source, options: &ReadOptions) -> Result<(Vec<Plan>, Option<usize>)> {
    let mut plans = vec![Plan::default(); source.headings.len()];
    for (plan, heading) in plans.iter_mut().zip(&source.headings) {
        (plan.kind, plan.set_aside) =
            (heading.kind, (!heading.is_input).then_some(SetAside::Ignored));
    }
    let names = Names::new(source.headings.iter().map(|heading| heading.name.as_str()));
    for (kind, listed) in [
        (Kind::Numeric, &options.numeric),
        (Kind::Categorical, &options.categorical),
        (Kind::Date, &options.date),
    ] {
        for column in names.select(listed)? {
            let plan = &mut plans[column];
            if let Some(other) = plan.kind.filter(|&other| plan.is_wanted && other != kind) {
                let name = &source.headings[column].name;
                return Err(Error::Invalid(format!(
                    "{name:?} is listed as both {other} and {kind}; choose one"
                )));
            }
            (plan.kind, plan.is_wanted, plan.set_aside) = (Some(kind), true, None);
        }
    }
    for column in names.select(&options.ignore)? {
        plans[column].set_aside = Some(SetAside::Ignored);
    }
    let weight_column =
        options.weight.as_ref().map(|name| names.find_or_count(name)).transpose()?;
    if let Some(column) = weight_column {
        (plans[column].kind, plans[column].set_aside) =
            (Some(Kind::Numeric), Some(SetAside::Weight));
    }
    Ok((plans, weight_column))
}

type Builders = Vec<(usize, Builder)>;

/// Fills in the builders' columns. Returns those that need another pass, and the rows' own weights.
fn pass(
    source: &mut Source,
    mut builders: Builders,
    context: &mut Context,
    columns: &mut [Option<Column>],
    notes: &mut Vec<String>,
) -> Result<(Builders, Option<Vec<f64>>)> {
    let weights = feed(source, &mut builders)?;
    for (_, builder) in &mut builders {
        builder.close();
        builder.inform(context);
    }
    let mut again = Vec::new();
    for (column, builder) in builders {
        let Some(heading) = source.headings.get(column) else { continue };
        match builder.finish(heading, context, notes)? {
            Outcome::Done(done) => columns[column] = Some(done),
            Outcome::ReadAgain(plan) => again.push((column, Builder::new(plan))),
        }
    }
    Ok((again, weights))
}

/// Gives every row to the builders. In a large file, one batch is typed while the next is read.
fn feed(source: &mut Source, builders: &mut Builders) -> Result<Option<Vec<f64>>> {
    const SERIAL_BATCHES: usize = 8;
    let markers = source.markers.clone();
    let (mut batch, mut next) = (Vec::new(), Vec::new());
    let (mut rows, mut weights) = (0, Vec::new());
    read_batch(source, &mut batch)?;
    for number in 0.. {
        let Some(last) = batch.last() else { break };
        for record in &batch {
            rows += 1;
            if let Some(weight) = record.weight {
                weights.resize(rows - 1, 1.0);
                weights.push(weight);
            }
        }
        if rows * source.headings.len() > MOST_CELLS {
            let cause = format!(
                "the table has more than the limit of {MOST_CELLS} cells; learn from a sample of its rows"
            );
            return Err(Error::at(last.line, cause));
        }
        let extend =
            |(column, builder): &mut (usize, Builder)| builder.extend(&batch, *column, &markers);
        if number < SERIAL_BATCHES || rayon::current_num_threads() == 1 {
            builders.iter_mut().for_each(extend);
            read_batch(source, &mut batch)?;
        } else {
            rayon::in_place_scope(|scope| {
                scope.spawn(|_| builders.par_iter_mut().for_each(extend));
                read_batch(source, &mut next)
            })?;
            std::mem::swap(&mut batch, &mut next);
        }
    }
    Ok((!weights.is_empty()).then(|| {
        weights.resize(rows, 1.0);
        weights
    }))
}

fn read_batch(source: &mut Source, batch: &mut Vec<Record>) -> Result<()> {
    let (mut count, mut bytes) = (0, 0);
    while bytes < BATCH_BYTES || (count < 32 && bytes < 32 * BATCH_BYTES) {
        if count == batch.len() {
            batch.push(Record::default());
        }
        if !source.read(&mut batch[count])? {
            break;
        }
        bytes += batch[count].bytes();
        count += 1;
    }
    batch.truncate(count);
    Ok(())
}
