//! From bytes to named columns and rows of text, whatever the format.

mod arff;
mod delimited;
mod dialect;
mod grid;
mod layout;
mod lines;
mod non_rows;
mod record;
mod totals;
mod xlsx;

use std::io::Read;

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use foldhash::{HashMap, HashSet};

use arff::Arff;
use delimited::Delimited;
use grid::{Cells, Grid};
use lines::Lines;
pub(crate) use record::Record;
use xlsx::Sheet;

use crate::cell::{Markers, PointHint};
use crate::error::{Error, Result, excerpt};
use crate::kind::Kind;
use crate::names::{name_key, positional_name};
use crate::options::ReadOptions;

/// What the file says about a column before its first row.
pub(crate) struct Heading {
    pub(crate) name: String,
    /// The name with its padding, if it has any.
    pub(crate) padded: Option<String>,
    pub(crate) kind: Option<Kind>,
    /// Its labels are declared, and so exact.
    pub(crate) is_nominal: bool,
    /// False if KEEL's `@inputs` leaves it out.
    pub(crate) is_input: bool,
    /// The header has a gap for it, as for a data frame's index.
    pub(crate) is_unnamed: bool,
    /// It is the first of many in a file with no header, where UCI's tables number their rows.
    pub(crate) may_number_rows: bool,
}

/// An open table of any format.
pub(crate) struct Source<'a> {
    rows: Rows<'a>,
    pub(crate) headings: Vec<Heading>,
    pub(crate) has_header: bool,
    pub(crate) declared_target: Option<usize>,
    pub(crate) markers: Markers,
    pub(crate) point_hint: PointHint,
    notes: Vec<String>,
}

enum Rows<'a> {
    Grid(Box<Grid<'a>>),
    Arff(Arff<'a>),
}

impl<'a> Source<'a> {
    /// The format is told from the content. `expected` names columns that the header may have.
    /// The reader is boxed so that the formats are compiled once, and not in each calling crate.
    pub(crate) fn open(
        mut reader: Box<dyn Read + 'a>,
        options: &ReadOptions,
        expected: &[&str],
    ) -> Result<Self> {
        let expected: Vec<String> = expected.iter().map(|name| name_key(name)).collect();
        let mut start = Vec::new();
        reader.by_ref().take(4).read_to_end(&mut start)?;
        refuse_other_formats(&start)?;
        let is_zip = start == b"PK\x03\x04";
        let reader = std::io::Cursor::new(start).chain(reader);

        let mut notes = Vec::new();
        let (rows, headings, declared_target, point_hint) = if is_zip {
            let sheet = Cells::Sheet(Sheet::open(reader, options, &mut notes)?);
            let (rows, headings) = open_grid(sheet, options, &expected)?;
            (rows, headings, None, PointHint::Certain)
        } else {
            let mut lines = decode(reader, options)?;
            if arff::is_arff(lines.peek()?) {
                let (arff, headings, target) = Arff::open(lines)?;
                (Rows::Arff(arff), headings, target, PointHint::Certain)
            } else {
                let text = open_delimited(lines, options, &expected)?;
                let hint = if b", ".contains(&text.separator) {
                    PointHint::Likely
                } else {
                    PointHint::None
                };
                let (rows, headings) = open_grid(Cells::Text(text), options, &expected)?;
                (rows, headings, None, hint)
            }
        };
        let has_header = !matches!(&rows, Rows::Grid(grid) if grid.header.is_none());
        if !has_header && options.header.is_none() {
            notes.push("found no header, so columns are named by position; if there is one, set `header` to true".into());
        }
        let markers = Markers::new(&options.missing, matches!(rows, Rows::Grid(_)));
        let mut source =
            Self { rows, headings, has_header, declared_target, markers, point_hint, notes };
        source.make_names_distinct();
        Ok(source)
    }

    /// Reads the next row into `record`; false at the end.
    pub(crate) fn read(&mut self, record: &mut Record) -> Result<bool> {
        match &mut self.rows {
            Rows::Grid(grid) => grid.read(record),
            Rows::Arff(arff) => arff.read(record),
        }
    }

    pub(crate) fn keep_empty_rows(&mut self) {
        if let Rows::Grid(grid) = &mut self.rows {
            grid.keeps_empty_rows = true;
        }
    }

    pub(crate) fn is_text(&self) -> bool {
        !matches!(&self.rows, Rows::Grid(grid) if grid.is_sheet())
    }

    pub(crate) fn names(&self) -> Vec<String> {
        self.headings.iter().map(|heading| heading.name.clone()).collect()
    }

    pub(crate) fn notes(&self) -> Vec<String> {
        let mut notes = self.notes.clone();
        if let Rows::Grid(grid) = &self.rows {
            notes.extend(grid.notes());
        }
        notes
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

fn refuse_other_formats(start: &[u8]) -> Result<()> {
    let cause = match start {
        [0xd0, 0xcf, 0x11, 0xe0] => {
            "an old or password-protected Excel workbook; save it as plain xlsx or CSV"
        }
        [0x1f, 0x8b, ..] => "compressed with gzip; unpack it first",
        b"PAR1" => "in Parquet format; export it as CSV",
        [b'{', b'"' | b'\r' | b'\n', ..] | [b'[', b'{' | b'\r' | b'\n', ..] => {
            "JSON; export the table as CSV"
        }
        b"<!DO" | b"<!do" | b"<htm" | b"<?xm" => "a web page or XML; export the table as CSV",
        b"%PDF" => "a PDF document; export the table as CSV",
        _ => return Ok(()),
    };
    Err(Error::Invalid(format!("the file is {cause}")))
}

/// The text after the lines to skip.
fn decode<'a>(reader: impl Read + 'a, options: &ReadOptions) -> Result<Lines<'a>> {
    let find = |name: &String| {
        let unknown =
            format!("{name:?} is not an encoding; try windows-1252, utf-16le or shift_jis");
        Encoding::for_label_no_replacement(name.replace("latin-", "latin").as_bytes())
            .ok_or(Error::Invalid(unknown))
    };
    // UTF-8 passes through untouched, so that a bad byte is refused and not replaced.
    let encoding = options.encoding.as_ref().map(find).transpose()?.filter(|&found| found != UTF_8);
    let mut decoder = DecodeReaderBytesBuilder::new();
    decoder.encoding(encoding).utf8_passthru(true).strip_bom(true).bom_override(true);
    let mut lines = Lines::new(decoder.build(reader));
    if matches!(lines.peek()?, [_, 0, _, 0, ..] | [0, _, 0, _, ..]) {
        return Err(Error::at(
            1,
            "the text is not UTF-8; if it is UTF-16, set `encoding` to utf-16le",
        ));
    }
    while lines.number < options.skip.unwrap_or(0) && lines.next()?.is_some() {}
    Ok(lines)
}

fn open_delimited<'a>(
    mut lines: Lines<'a>,
    options: &ReadOptions,
    expected: &[String],
) -> Result<Delimited<'a>> {
    let mut separator = options.separator.map(|separator| separator.0);
    // Excel's own way to name the separator.
    if let &[b's', b'e', b'p', b'=', named @ (b'\t' | b' '..=b'~'), b'\r' | b'\n', ..] =
        lines.peek()?
    {
        separator.get_or_insert(named);
        lines.next()?;
    }
    let head = lines.peek()?;
    let separator = separator.unwrap_or_else(|| dialect::find_separator(head, expected));
    Ok(Delimited::new(lines, separator))
}

fn open_grid<'a>(
    cells: Cells<'a>,
    options: &ReadOptions,
    expected: &[String],
) -> Result<(Rows<'a>, Vec<Heading>)> {
    let grid = Grid::new(cells, options, expected)?;
    let heading = |column| {
        let name = grid.header.as_ref().map(|header| header.get(column));
        let padded = grid.header.as_ref().map(|header| header.padded(column));
        let is_unnamed = name == Some("");
        Heading {
            name: name.unwrap_or("").to_owned(),
            padded: padded.filter(|&padded| Some(padded) != name && !is_unnamed).map(String::from),
            kind: None,
            is_nominal: false,
            is_input: true,
            is_unnamed,
            may_number_rows: name.is_none() && column == 0 && grid.width > 4,
        }
    };
    let headings = (0..grid.width).map(heading).collect();
    Ok((Rows::Grid(Box::new(grid)), headings))
}
