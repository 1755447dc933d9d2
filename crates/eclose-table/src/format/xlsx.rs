//! The cells of one sheet of an xlsx workbook, as text.

use std::fmt::{Display, Write};
use std::io::{Cursor, Read};
use std::rc::Rc;

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};
use foldhash::HashMap;

use super::grid::Grid;
use super::record::{Record, Records};
use super::rows::Opened;
use crate::cell::format_time;
use crate::error::{Error, Result, excerpt};
use crate::labels::Labels;
use crate::limits::{MOST_COLUMNS, MOST_ROW_BYTES, MOST_SHEET_BYTES, MOST_WORKBOOK_BYTES};
use crate::names::{find_column, name_key};
use crate::options::ReadOptions;

const DAY: f64 = 86_400.0;

type Workbook = Xlsx<Cursor<Vec<u8>>>;

/// Only the filled cells are kept, so one stray cell in a far corner costs nothing.
#[derive(Default)]
struct Sheet {
    texts: Labels,
    /// Each cell's row and column, and the code of its text, in reading order.
    cells: Vec<((u32, u32), u32)>,
    /// The number of columns up to the last in which most rows could have a cell.
    width: u32,
    /// The empty columns to the left of every cell.
    margin: u32,
    /// By its first cell, the last row of each range that is merged downwards.
    merged: HashMap<(u32, u32), u32>,
}

/// A sheet as it is being read.
#[derive(Clone, Default)]
struct SheetRows {
    sheet: Rc<Sheet>,
    /// By column, the last row and the text of the latest range that is merged downwards.
    carried: HashMap<u32, (u32, u32)>,
    next: usize,
}

/// The sheet that the options name. Or else, of the visible ones, the one whose header has most of
/// the `expected` keys, and then the one with the most cells.
pub(super) fn open(
    reader: impl Read,
    options: &ReadOptions,
    expected: &[String],
) -> Result<Opened<'static>> {
    let mut workbook = unpack(reader)?;
    let names = workbook.sheet_names();
    let skip = options.skip.unwrap_or(0);
    if let Some(wanted) = &options.sheet {
        let absent = format!("there is no sheet {wanted:?}; the workbook has {}", listed(&names));
        let index = find_column(&names, wanted).map_err(|_| Error::Invalid(absent))?;
        let sheet = Sheet::load(&mut workbook, &names[index], skip)?;
        return Ok(Grid::new(sheet.rows(), options, expected)?.opened());
    }

    let (mut best, mut filled) = (Default::default(), Vec::new());
    for about in workbook.sheets_metadata().to_vec() {
        if about.typ == SheetType::WorkSheet && about.visible == SheetVisible::Visible {
            let sheet = Sheet::load(&mut workbook, &about.name, skip)?.rows();
            // A sheet that lists the variables has their names too, but not in its own header.
            let named = [&[][..], expected].map(|hint| {
                let grid = Grid::new(sheet.clone(), options, hint);
                let names = grid.map(|grid| grid.names).unwrap_or_default();
                names.iter().filter(|name| expected.contains(&name_key(name))).count()
            });
            let rank = (named, sheet.sheet.cells.len());
            filled.extend((rank.1 > 0).then(|| about.name.clone()));
            let (best_rank, _, _): &(_, SheetRows, String) = &best;
            if rank > *best_rank {
                best = (rank, sheet, about.name);
            }
        }
    }
    let (_, sheet, name) = best;
    let mut opened = Grid::new(sheet, options, expected)?.opened();
    opened.traits.choice_of_sheet = (filled.len() > 1).then(|| {
        let (name, filled) = (excerpt(&name), listed(&filled));
        format!("read the sheet {name}, of {filled}; to choose another, set `sheet`")
    });
    Ok(opened)
}

fn listed(names: &[String]) -> String {
    names.iter().map(|name| excerpt(name)).collect::<Vec<_>>().join(", ")
}

impl Sheet {
    fn rows(self) -> SheetRows {
        SheetRows { sheet: Rc::new(self), ..SheetRows::default() }
    }

    fn load(workbook: &mut Workbook, name: &str, skip: u64) -> Result<Self> {
        let mut cells = workbook.worksheet_cells_reader(name).map_err(broken)?;
        let (mut sheet, mut text) = (Self::default(), String::new());
        let (mut bytes, mut row_bytes) = (0, 0);
        // The workbook holds each shared string once, so its address names it.
        let mut shared = HashMap::<*const u8, u32>::default();
        while let Some(cell) = cells.next_cell().map_err(broken)? {
            let position @ (row, column) = cell.get_position();
            let code = match cell.get_value() {
                _ if u64::from(row) < skip => continue,
                DataRef::SharedString("") => continue,
                DataRef::SharedString(string) => {
                    *shared.entry(string.as_ptr()).or_insert_with(|| sheet.texts.push(string))
                }
                value => {
                    text.clear();
                    write_cell(value, &mut text).expect("writing to a string cannot fail");
                    if text.is_empty() {
                        continue;
                    }
                    sheet.texts.push(&text)
                }
            };
            let last = sheet.cells.last().map(|last| last.0);
            if last.is_some_and(|last| last >= position) || column as usize >= MOST_COLUMNS {
                return Err(broken("its cells are out of order"));
            }
            let length = sheet.texts.get(code).len();
            row_bytes = length + if last.is_some_and(|last| last.0 == row) { row_bytes } else { 0 };
            bytes += length as u64;
            if bytes > MOST_SHEET_BYTES || row_bytes > MOST_ROW_BYTES {
                return Err(too_large());
            }
            sheet.cells.push((position, code));
        }
        let positions = || sheet.cells.iter().map(|cell| cell.0);
        let first_row = positions().next().map_or(0, |first| first.0);
        let head = positions().take_while(|(row, _)| row - first_row < 200);
        sheet.width = head.map(|(_, column)| column + 1).max().unwrap_or(0);
        sheet.margin = positions().map(|(_, column)| column).min().unwrap_or(0);
        drop(cells);
        // Finding the merged ranges takes another pass, which a sheet with no gap does not need.
        let rows = positions().next_back().map_or(0, |last| (last.0 - first_row) as usize + 1);
        if sheet.cells.len() < rows * (sheet.width - sheet.margin) as usize {
            let ranges = workbook.merge_cells_by_sheet_name(name).map_err(broken)?;
            sheet.merged = ranges.into_iter().map(|range| (range.start, range.end.0)).collect();
        }
        Ok(sheet)
    }
}

impl Records for SheetRows {
    fn read(&mut self, record: &mut Record) -> Result<bool> {
        let sheet = &*self.sheet;
        let Some(&((row, _), _)) = sheet.cells.get(self.next) else { return Ok(false) };
        record.start(u64::from(row) + 1);
        while let Some(&((_, column), text)) =
            sheet.cells.get(self.next).filter(|next| next.0.0 == row)
        {
            self.fill_gap(record, row, column);
            record.push(sheet.texts.get(text));
            if let Some(&last_row) = sheet.merged.get(&(row, column)) {
                self.carried.insert(column, (last_row, text));
            }
            self.next += 1;
        }
        self.fill_gap(record, row, sheet.width);
        Ok(true)
    }

    fn separator(&self) -> Option<u8> {
        None
    }
}

impl SheetRows {
    /// Adds the cells before the column `end`, which are empty unless merged with one above.
    fn fill_gap(&self, record: &mut Record, row: u32, end: u32) {
        for column in self.sheet.margin + record.len() as u32..end {
            let above = self.carried.get(&column).filter(|&&(last_row, _)| row <= last_row);
            record.push(above.map_or("", |&(_, text)| self.sheet.texts.get(text)));
        }
    }
}

fn unpack(reader: impl Read) -> Result<Workbook> {
    let mut bytes = Vec::new();
    if reader.take(MOST_WORKBOOK_BYTES as u64).read_to_end(&mut bytes)? == MOST_WORKBOOK_BYTES {
        return Err(too_large());
    }
    let archive = zip::ZipArchive::new(Cursor::new(&bytes)).map_err(broken)?;
    if archive.decompressed_size().is_some_and(|size| size > MOST_WORKBOOK_BYTES as u128) {
        return Err(too_large());
    }
    Xlsx::new(Cursor::new(bytes)).map_err(broken)
}

fn write_cell(cell: &DataRef, text: &mut String) -> std::fmt::Result {
    match cell {
        DataRef::Empty => Ok(()),
        DataRef::Int(number) => write!(text, "{number}"),
        DataRef::Float(number) => write!(text, "{number}"),
        DataRef::Bool(truth) => write!(text, "{}", if *truth { "TRUE" } else { "FALSE" }),
        DataRef::SharedString(string) => text.write_str(string),
        DataRef::String(string) | DataRef::DateTimeIso(string) | DataRef::DurationIso(string) => {
            text.write_str(string)
        }
        DataRef::Error(error) => write!(text, "{error}"),
        DataRef::DateTime(span) if span.is_duration() && (0.0..41.0).contains(&span.as_f64()) => {
            // With its seconds, so that it cannot be taken for minutes and seconds.
            let time = format_time(span.as_f64() * DAY);
            write!(text, "{time}{}", if time.matches(':').count() == 1 { ":00" } else { "" })
        }
        // A time of day is part of day 0, or of day 1 if it was reckoned past midnight.
        DataRef::DateTime(time) if (0.0..2.0).contains(&time.as_f64()) => {
            text.write_str(&format_time((time.as_f64() * DAY * 1e3).round() / 1e3 % DAY))
        }
        DataRef::DateTime(moment)
            if moment.is_duration() || !(1.0..3e6).contains(&moment.as_f64()) =>
        {
            write!(text, "{}", moment.as_f64())
        }
        DataRef::DateTime(moment) => {
            let (year, month, day, hour, minute, second, milli) = moment.to_ymd_hms_milli();
            write!(text, "{year:04}-{month:02}-{day:02}")?;
            match (hour, minute, second, milli) {
                (0, 0, 0, 0) => Ok(()),
                (.., 0) => write!(text, " {hour:02}:{minute:02}:{second:02}"),
                _ => write!(text, " {hour:02}:{minute:02}:{second:02}.{milli:03}"),
            }
        }
    }
}

fn broken(cause: impl Display) -> Error {
    Error::Invalid(format!(
        "the file is a zip archive, but not a readable xlsx workbook ({cause}); unpack it, or save it again as xlsx or CSV"
    ))
}

fn too_large() -> Error {
    let (whole, sheet, row) =
        (MOST_WORKBOOK_BYTES >> 30, MOST_SHEET_BYTES >> 30, MOST_ROW_BYTES >> 20);
    Error::Invalid(format!(
        "the workbook is past the limit of {whole} GB unpacked, {sheet} GB of text in a sheet, or {row} MB a row; save the sheet as CSV"
    ))
}
