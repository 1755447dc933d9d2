//! Tells a table's format from its first bytes, and opens it.

use foldhash::{HashMap, HashSet};

use super::heading::Heading;
use super::input::Input;
use super::record::Record;
use super::rows::{Opened, Rows, Traits};
use super::text;
use crate::cell::Markers;
use crate::error::{Error, Result, excerpt};
use crate::names::{name_key, positional_name};
use crate::options::ReadOptions;

/// An open table of any format.
pub(crate) struct Source<'a> {
    rows: Box<dyn Rows + 'a>,
    pub(crate) headings: Vec<Heading>,
    pub(crate) traits: Traits,
    pub(crate) markers: Markers,
    notes: Vec<String>,
}

impl<'a> Source<'a> {
    /// `expected` names columns that the header may have.
    pub(crate) fn open(input: Input<'a>, options: &ReadOptions, expected: &[&str]) -> Result<Self> {
        let expected: Vec<String> = expected.iter().map(|name| name_key(name)).collect();
        let Opened { rows, headings, traits } = open_format(input, options, &expected, false)?;
        let mut notes = Vec::from_iter(traits.choice_of_sheet.clone());
        if !traits.has_header && options.header.is_none() && options.header_rows.is_none() {
            notes.push("found no header, so columns are named by position; if there is one, set `header` to true".into());
        }
        let markers = Markers::new(&options.missing, traits.has_usual_markers);
        let mut source = Self { rows, headings, traits, markers, notes };
        source.make_names_distinct();
        Ok(source)
    }

    /// Reads the next row into `record`; false at the end.
    pub(crate) fn read(&mut self, record: &mut Record) -> Result<bool> {
        self.rows.read(record)
    }

    pub(crate) fn keep_empty_rows(&mut self) {
        self.rows.keep_empty_rows();
    }

    pub(crate) fn names(&self) -> Vec<String> {
        self.headings.iter().map(|heading| heading.name.clone()).collect()
    }

    pub(crate) fn notes(&self) -> Vec<String> {
        [self.notes.clone(), self.rows.notes()].concat()
    }

    fn make_names_distinct(&mut self) {
        let mut taken: HashSet<String> = self.names().into_iter().collect();
        let mut uses = HashMap::<String, usize>::default();
        let mut renamed = Vec::new();
        for (column, heading) in self.headings.iter_mut().enumerate() {
            let name = if heading.name.is_empty() {
                positional_name(column)
            } else {
                heading.name.clone()
            };
            let count = uses.entry(name.clone()).or_default();
            *count += 1;
            heading.name = name.clone();
            if *count > 1 {
                // As pandas and R number them. SQLite would give `x_2` to another column.
                let numbered = |count: usize| format!("{name}.{}", count - 1);
                while !taken.insert(numbered(*count)) {
                    *count += 1;
                }
                heading.name = numbered(*count);
                renamed.push(format!("column {} is {}", column + 1, excerpt(&heading.name)));
            }
        }
        if !renamed.is_empty() {
            let more = if renamed.len() > 5 { ", and so on" } else { "" };
            renamed.truncate(5);
            self.notes.push(format!("the header repeats names, so {}{more}", renamed.join(", ")));
        }
    }
}

fn open_format<'a>(
    input: Input<'a>,
    options: &ReadOptions,
    expected: &[String],
    is_unpacked: bool,
) -> Result<Opened<'a>> {
    let (start, input) = input.peek()?;
    let format = match &start[..] {
        [0x1f, 0x8b, ..] if is_unpacked => "compressed twice; unpack it first",
        #[cfg(feature = "gzip")]
        [0x1f, 0x8b, ..] => {
            return open_format(super::gzip::unpack(input), options, expected, true);
        }
        #[cfg(feature = "parquet")]
        b"PAR1" => return super::parquet::open(input),
        #[cfg(feature = "xlsx")]
        b"PK\x03\x04" => return super::xlsx::open(input, options, expected),
        _ => match unread_format(&start) {
            Some(format) => format,
            None => {
                let mut opened = text::open(input, options, expected)?;
                opened.traits.is_plain_text = !is_unpacked;
                return Ok(opened);
            }
        },
    };
    Err(Error::Invalid(format!("the file is {format}")))
}

/// What a file is and what to do about it, if it starts as no table of text does.
fn unread_format(start: &[u8]) -> Option<&'static str> {
    Some(match start {
        [0x1f, 0x8b, ..] => "compressed; unpack it, or build with the cargo feature gzip",
        b"PAR1" => "in Parquet format; export it as CSV, or build with the cargo feature parquet",
        b"PK\x03\x04" => "a workbook; save it as CSV, or build with the cargo feature xlsx",
        [0xd0, 0xcf, 0x11, 0xe0] => {
            "an old or password-protected Excel workbook; save it as plain xlsx or CSV"
        }
        [0x28, 0xb5, 0x2f, 0xfd] | b"\xfd7zX" | b"BZh9" => {
            "compressed, and not with gzip; unpack it first"
        }
        b"PARE" => "an encrypted Parquet file; export it without encryption",
        [b'{', b'"' | b'\r' | b'\n', ..] | [b'[', b'{' | b'\r' | b'\n', ..] => {
            "JSON; export the table as CSV"
        }
        b"<!DO" | b"<!do" | b"<htm" | b"<?xm" => "a web page or XML; export the table as CSV",
        b"%PDF" => "a PDF document; export the table as CSV",
        _ => return None,
    })
}
