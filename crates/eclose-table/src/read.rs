//! Reads a whole file into a [`Table`].

use std::io::{self, Read, Seek, Write};
use std::path::Path;

use crate::cell::Context;
use crate::column::Column;
use crate::error::{Error, Result};
use crate::format::{Input, Source};
use crate::infer::{Builder, Builders, Outcome, ends_with_sums, feed, plan_columns};
use crate::options::ReadOptions;
use crate::table::Table;

/// A stream is copied in case a column needs a second pass; past this size, to a temporary file.
const COPY_IN_MEMORY: usize = 8 << 20;

impl Table {
    /// Reads a file of any supported format, or standard input if the path is `-`.
    pub fn read(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self> {
        Self::read_for(path, None, options)
    }

    /// As [`read`](Self::read), for a column that will be the target. Its name picks the sheet of
    /// a workbook and the row of the header.
    pub fn read_for(
        path: impl AsRef<Path>,
        target: Option<&str>,
        options: &ReadOptions,
    ) -> Result<Self> {
        let path = path.as_ref();
        // A number is more likely a position than a name.
        let expected = target.filter(|target| target.trim().parse::<usize>().is_err());
        let request = Request { options, expected: expected.as_slice() };
        match Input::open(path)? {
            Input::File(file) => {
                let draft = Draft::read(Input::File(file.try_clone()?), Some(path), request)?;
                draft.complete(request, || {
                    (&file).rewind().and_then(|()| file.try_clone()).map(Input::File)
                })
            }
            Input::Stream(stream) => Self::from_stream(stream, request),
        }
    }

    /// Reads any supported format from a stream, or from bytes in memory.
    pub fn from_reader(reader: impl Read, options: &ReadOptions) -> Result<Self> {
        Self::from_stream(reader, Request { options, expected: &[] })
    }

    fn from_stream(reader: impl Read, request: Request) -> Result<Self> {
        let mut copy = tempfile::spooled_tempfile(COPY_IN_MEMORY);
        let draft = Draft::read(Input::stream(Tee { reader, copy: &mut copy }), None, request)?;
        draft.complete(request, || copy.rewind().map(|()| Input::stream(copy)))
    }
}

#[derive(Clone, Copy)]
struct Request<'a> {
    options: &'a ReadOptions,
    /// Names that the header should have.
    expected: &'a [&'a str],
}

struct Tee<R, W> {
    reader: R,
    copy: W,
}

impl<R: Read, W: Write> Read for Tee<R, W> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.reader.read(buffer)?;
        self.copy.write_all(&buffer[..count]).map(|()| count)
    }
}

/// A table after one pass, which may have left a few columns for a second.
struct Draft {
    columns: Vec<Option<Column>>,
    unfinished: Builders,
    context: Context,
    notes: Vec<String>,
    has_header: bool,
    declared_target: Option<usize>,
    choice_of_sheet: Option<String>,
    weights: Option<Vec<f64>>,
    weight_column: Option<usize>,
}

impl Draft {
    fn read(input: Input, path: Option<&Path>, request: Request) -> Result<Self> {
        let Request { options, expected } = request;
        let mut source = Source::open(input, options, expected)?;
        let choice_of_sheet = source.traits.choice_of_sheet.clone();
        let (plans, weight_column) = plan_columns(&source.headings, options)
            .map_err(|error| error.after_choice(choice_of_sheet.as_deref()))?;
        let mut draft = Self {
            columns: vec![None; plans.len()],
            unfinished: plans.into_iter().map(Builder::new).enumerate().collect(),
            context: Context::new(options, source.traits.point_hint),
            notes: Vec::new(),
            has_header: source.traits.has_header,
            declared_target: source.traits.declared_target,
            choice_of_sheet,
            weights: None,
            weight_column,
        };
        draft.pass(&mut source, path)?;
        draft.notes.splice(..0, source.notes());
        Ok(draft)
    }

    fn pass(&mut self, source: &mut Source, path: Option<&Path>) -> Result<()> {
        let mut builders = std::mem::take(&mut self.unfinished);
        self.weights = feed(source, &mut builders, path)?;
        for (_, builder) in &mut builders {
            builder.close(&mut self.context);
        }
        for (column, builder) in builders {
            let heading = source.headings.get(column).ok_or_else(changed)?;
            match builder.finish(heading, &self.context, &mut self.notes)? {
                Outcome::Done(done) => {
                    self.columns[column] =
                        Some(Column { padded_name: heading.padded.clone(), ..*done });
                }
                Outcome::ReadAgain(plan) => self.unfinished.push((column, Builder::new(plan))),
            }
        }
        Ok(())
    }

    fn complete<'a>(
        mut self,
        request: Request,
        again: impl FnOnce() -> io::Result<Input<'a>>,
    ) -> Result<Table> {
        let Request { options, expected } = request;
        if !self.unfinished.is_empty() {
            self.pass(&mut Source::open(again()?, options, expected)?, None)?;
        }
        let Self { columns, notes, has_header, declared_target, weights, weight_column, .. } = self;
        let columns: Vec<Column> =
            columns.into_iter().collect::<Option<_>>().ok_or_else(changed)?;

        let missing_markers = options.missing.clone();
        let mut table = Table {
            notes,
            weights,
            missing_markers,
            has_header,
            declared_target,
            choice_of_sheet: self.choice_of_sheet,
            ..Table::new(columns)?
        };
        if ends_with_sums(table.columns()) {
            table.keep_rows(&(0..table.rows() - 1).collect::<Vec<_>>());
            table.notes.push("skipped the last row, which holds the sums of the others".into());
        }
        if table.columns().len() == 1 {
            table.notes.push("found one column only; if there are more, set `separator`".into());
        }
        let given = weight_column.and_then(|column| table.columns()[column].as_ordered());
        match given.map(<[f64]>::to_vec) {
            Some(weights) => table.with_weights(weights),
            None => Ok(table),
        }
    }
}

fn changed() -> Error {
    Error::Invalid("the file changed while it was being read; try again".into())
}
