//! Parquet files. Their cells become text, and are then typed as those of any other format.

mod cells;

use std::fmt::Display;
use std::fs::File;
use std::io;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use parquet::basic::Type;
use parquet::errors::Result as ParquetResult;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::schema::types::ColumnDescriptor;

use super::heading::Heading;
use super::input::Input;
use super::record::Record;
use super::rows::{Opened, Rows, Traits};
use crate::error::{Error, Result};
use crate::kind::Kind;
use crate::labels::Labels;
use crate::limits::MOST_COLUMNS;
use cells::{CellReader, cell_reader};

/// Rows are decoded this many at a time: enough to be quick, and few enough for long texts.
const BATCH_ROWS: usize = 256;

struct Parquet {
    file: SerializedFileReader<File>,
    next_group: usize,
    /// The columns of the current group of rows, and how many of its rows are still to be decoded.
    readers: Vec<CellReader>,
    undecoded: usize,
    /// For each column, the cells of a batch.
    batch: Vec<Labels>,
    /// The places in the batch of the rows that are still to be given out.
    waiting: Range<u32>,
    rows: u64,
}

/// A stream is first copied to a temporary file, because the format's index is at its end.
pub(super) fn open(input: Input<'_>) -> Result<Opened<'static>> {
    let file = match input {
        Input::File(file) => file,
        Input::Stream(mut stream) => {
            let mut file = tempfile::tempfile()?;
            io::copy(&mut stream, &mut file).map(|_| file)?
        }
    };
    let file = guarded(|| SerializedFileReader::new(file))?;
    let columns = file.metadata().file_metadata().schema_descr().columns();
    if !(1..=MOST_COLUMNS).contains(&columns.len()) {
        let cause =
            format!("the file has {} columns, and needs 1 to {MOST_COLUMNS}", columns.len());
        return Err(Error::Invalid(cause));
    }
    let headings: Vec<Heading> = columns.iter().map(|column| heading(column)).collect();
    let rows = Box::new(Parquet {
        file,
        next_group: 0,
        readers: Vec::new(),
        undecoded: 0,
        batch: vec![Labels::default(); headings.len()],
        waiting: 0..0,
        rows: 0,
    });
    Ok(Opened { rows, headings, traits: Traits::default() })
}

/// A field of a struct is `outer.inner`. A list has the name of its column.
fn heading(column: &ColumnDescriptor) -> Heading {
    let is_list = column.max_rep_level() > 0;
    let is_wrapper = |part: &str| {
        is_list && ["list", "element", "item", "array", "bag", "key_value"].contains(&part)
    };
    let parts = column.path().parts().iter().enumerate();
    let parts: Vec<&str> = parts
        .filter(|(at, part)| *at == 0 || !is_wrapper(part))
        .map(|(_, part)| part.as_str())
        .collect();
    Heading {
        name: parts.join("."),
        kind: match column.physical_type() {
            _ if is_list => Some(Kind::List),
            Type::FLOAT | Type::DOUBLE => Some(Kind::Numeric),
            _ => None,
        },
        // pandas saves an unnamed index under this name, after the other columns.
        is_ignored: column.name().starts_with("__index_level_"),
        ..Heading::default()
    }
}

impl Parquet {
    /// Decodes the next rows; false if there are none.
    fn decode_batch(&mut self) -> ParquetResult<bool> {
        while self.undecoded == 0 {
            if self.next_group == self.file.num_row_groups() {
                return Ok(false);
            }
            let group = self.file.get_row_group(self.next_group)?;
            let columns = group.metadata().schema_descr().columns().iter().enumerate();
            let reader = |(at, column): (usize, &std::sync::Arc<ColumnDescriptor>)| {
                Ok(cell_reader(group.get_column_reader(at)?, column))
            };
            self.readers = columns.map(reader).collect::<ParquetResult<_>>()?;
            self.undecoded = group.metadata().num_rows().try_into()?;
            self.next_group += 1;
        }
        let rows = self.undecoded.min(BATCH_ROWS);
        for (read, cells) in self.readers.iter_mut().zip(&mut self.batch) {
            cells.clear();
            read(rows, cells)?;
        }
        (self.undecoded, self.waiting) = (self.undecoded - rows, 0..rows as u32);
        Ok(true)
    }
}

impl Rows for Parquet {
    fn read(&mut self, record: &mut Record) -> Result<bool> {
        if self.waiting.is_empty() && !guarded(|| self.decode_batch())? {
            return Ok(false);
        }
        self.rows += 1;
        record.start(self.rows);
        self.batch.iter().for_each(|cells| record.push(cells.get(self.waiting.start)));
        self.waiting.start += 1;
        Ok(true)
    }
}

/// The library panics on some damaged files, where it returns an error for most.
fn guarded<T>(read: impl FnOnce() -> ParquetResult<T>) -> Result<T> {
    let broken = |cause: &dyn Display| {
        Error::Invalid(format!("the Parquet file cannot be read ({cause}); export it again"))
    };
    match catch_unwind(AssertUnwindSafe(read)) {
        Ok(result) => result.map_err(|cause| broken(&cause)),
        Err(_) => Err(broken(&"it is damaged")),
    }
}
