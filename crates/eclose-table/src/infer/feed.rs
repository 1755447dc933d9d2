//! Gives a file's rows to the columns' builders, a batch at a time.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use rayon::prelude::*;

use super::builder::Builder;
use crate::error::{Error, Result};
use crate::format::{Record, Source};
use crate::limits::MOST_CELLS;

/// A batch is typed a column at a time, so it should stay in the processor's cache.
const BATCH_BYTES: usize = 256 << 10;
/// A file of no more batches than this is not worth starting threads for.
const SERIAL_BATCHES: usize = 8;
/// At this many cells a file's lines are counted, to refuse early one that is too large.
const EARLY_CHECK_CELLS: usize = MOST_CELLS / 20;

/// Builders, each with the index of its column.
pub(crate) type Builders = Vec<(usize, Builder)>;

/// Reads to the end, typing one batch while the next is read. Returns the rows' own weights.
pub(crate) fn feed(
    source: &mut Source,
    builders: &mut Builders,
    path: Option<&Path>,
) -> Result<Option<Vec<f64>>> {
    let (markers, most_rows) = (source.markers.clone(), MOST_CELLS / source.headings.len());
    let mut uncounted = path.filter(|_| source.traits.is_plain_text);
    let (mut batch, mut next) = (Vec::new(), Vec::new());
    let (mut rows, mut weights) = (0, Vec::new());
    read_batch(source, &mut batch)?;
    for number in 0.. {
        let Some(last) = batch.last() else { break };
        for record in &batch {
            if let Some(weight) = record.weight {
                weights.resize(rows, 1.0);
                weights.push(weight);
            }
            rows += 1;
        }
        let is_large = rows * source.headings.len() > EARLY_CHECK_CELLS;
        let counted_now = uncounted.take_if(|_| is_large);
        let is_too_long = |path| has_more_lines(path, last.last_line + (most_rows - rows) as u64);
        if rows > most_rows || counted_now.map_or(Ok(false), is_too_long)? {
            return Err(Error::Invalid(format!(
                "the table has more than the limit of {MOST_CELLS} cells; learn from a sample of at most {most_rows} rows"
            )));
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
    if weights.is_empty() {
        return Ok(None);
    }
    weights.resize(rows, 1.0);
    Ok(Some(weights))
}

fn read_batch(source: &mut Source, batch: &mut Vec<Record>) -> Result<()> {
    let (mut count, mut bytes) = (0, 0);
    // However wide the rows are, a builder needs several at a time to be quick.
    while bytes < BATCH_BYTES || (count < 32 && bytes < 32 * BATCH_BYTES) {
        if count == batch.len() {
            batch.push(Record::default());
        }
        if !source.read(&mut batch[count])? {
            break;
        }
        batch[count].pad();
        bytes += batch[count].bytes();
        count += 1;
    }
    batch.truncate(count);
    Ok(())
}

fn has_more_lines(path: &Path, most: u64) -> Result<bool> {
    let (mut file, mut lines) = (BufReader::with_capacity(BATCH_BYTES, File::open(path)?), 0);
    while lines <= most && !file.fill_buf()?.is_empty() {
        lines += memchr::memchr_iter(b'\n', file.buffer()).count() as u64;
        file.consume(file.buffer().len());
    }
    Ok(lines > most)
}
