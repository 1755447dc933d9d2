//! The cells of one sheet of an xlsx workbook, as text.

use std::fmt::{Display, Write};
use std::io::{Cursor, Read};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};
use foldhash::HashMap;

use super::record::Record;
use crate::error::{Error, Result, excerpt};
use crate::labels::Labels;
use crate::limits::{MOST_COLUMNS, MOST_ROW_BYTES, MOST_WORKBOOK_BYTES};
use crate::names::find_column;
use crate::options::ReadOptions;

type Workbook = Xlsx<Cursor<Vec<u8>>>;

/// Only the filled cells are kept, so one stray cell in a far corner costs nothing.
#[derive(Default)]
pub(super) struct Sheet {
    texts: Labels,
    /// Each text's row and column, in reading order.
    positions: Vec<(u32, u32)>,
    /// The number of columns up to the last in which most rows could have a cell.
    width: u32,
    /// The empty columns to the left of every cell.
    margin: u32,
    /// By its first cell, the last row of each range that is merged downwards.
    merged: HashMap<(u32, u32), u32>,
    /// By column, the last row and the text of the latest such range.
    carried: HashMap<u32, (u32, u32)>,
    next: usize,
}

impl Sheet {
    /// The sheet that the options name, or else the visible one with the most cells.
    pub(super) fn open(
        reader: impl Read,
        options: &ReadOptions,
        notes: &mut Vec<String>,
    ) -> Result<Self> {
        let mut workbook = unpack(reader)?;
        let names = workbook.sheet_names();
        let skip = options.skip.unwrap_or(0);
        if let Some(wanted) = &options.sheet {
            let listed: Vec<_> = names.iter().map(|name| excerpt(name)).collect();
            let absent =
                format!("there is no sheet {wanted:?}; the workbook has {}", listed.join(", "));
            let index = find_column(&names, wanted).map_err(|_| Error::Invalid(absent))?;
            return Self::load(&mut workbook, &names[index], skip);
        }

        let (mut largest, mut filled) = ((Self::default(), String::new()), Vec::new());
        for about in workbook.sheets_metadata().to_vec() {
            if about.typ == SheetType::WorkSheet && about.visible == SheetVisible::Visible {
                let sheet = Self::load(&mut workbook, &about.name, skip)?;
                filled.extend((sheet.texts.len() > 0).then(|| excerpt(&about.name)));
                if sheet.texts.len() > largest.0.texts.len() {
                    largest = (sheet, about.name);
                }
            }
        }
        if filled.len() > 1 {
            let (name, filled) = (excerpt(&largest.1), filled.join(", "));
            notes.push(format!(
                "read the sheet {name}, the largest of {filled}; to choose another, set `sheet`"
            ));
        }
        Ok(largest.0)
    }

    fn load(workbook: &mut Workbook, name: &str, skip: u64) -> Result<Self> {
        let mut cells = workbook.worksheet_cells_reader(name).map_err(broken)?;
        let (mut sheet, mut text, mut bytes, mut row_bytes) =
            (Self::default(), String::new(), 0, 0);
        while let Some(cell) = cells.next_cell().map_err(broken)? {
            let position @ (row, column) = cell.get_position();
            text.clear();
            write_cell(cell.get_value(), &mut text).expect("writing to a string cannot fail");
            if text.is_empty() || u64::from(row) < skip {
                continue;
            }
            let last = sheet.positions.last();
            if last.is_some_and(|&last| last >= position) || column as usize >= MOST_COLUMNS {
                return Err(broken("its cells are out of order"));
            }
            row_bytes =
                text.len() + if last.is_some_and(|last| last.0 == row) { row_bytes } else { 0 };
            bytes += text.len();
            if bytes > MOST_WORKBOOK_BYTES || row_bytes > MOST_ROW_BYTES {
                return Err(too_large());
            }
            sheet.texts.push(&text);
            sheet.positions.push(position);
        }
        let first_row = sheet.positions.first().map_or(0, |first| first.0);
        let head = sheet.positions.iter().take_while(|(row, _)| row - first_row < 200);
        sheet.width = head.map(|(_, column)| column + 1).max().unwrap_or(0);
        sheet.margin = sheet.positions.iter().map(|&(_, column)| column).min().unwrap_or(0);
        drop(cells);
        // Finding the merged ranges takes another pass, which a sheet with no gap does not need.
        let rows = sheet.positions.last().map_or(0, |last| (last.0 - first_row) as usize + 1);
        if sheet.positions.len() < rows * (sheet.width - sheet.margin) as usize {
            let ranges = workbook.merge_cells_by_sheet_name(name).map_err(broken)?;
            sheet.merged = ranges.into_iter().map(|range| (range.start, range.end.0)).collect();
        }
        Ok(sheet)
    }

    pub(super) fn read(&mut self, record: &mut Record) -> bool {
        let Some(&(row, _)) = self.positions.get(self.next) else { return false };
        record.start(u64::from(row) + 1);
        while let Some(&(_, column)) = self.positions.get(self.next).filter(|next| next.0 == row) {
            self.fill_gap(record, row, column);
            record.push(self.texts.get(self.next as u32));
            if let Some(&last_row) = self.merged.get(&(row, column)) {
                self.carried.insert(column, (last_row, self.next as u32));
            }
            self.next += 1;
        }
        self.fill_gap(record, row, self.width);
        true
    }

    /// Adds the cells before the column `end`, which are empty unless merged with one above.
    fn fill_gap(&self, record: &mut Record, row: u32, end: u32) {
        for column in self.margin + record.len() as u32..end {
            let above = self.carried.get(&column).filter(|&&(last_row, _)| row <= last_row);
            record.push(above.map_or("", |&(_, text)| self.texts.get(text)));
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
        // A duration or a time of day is a number of days.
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
    let (whole, row) = (MOST_WORKBOOK_BYTES >> 30, MOST_ROW_BYTES >> 20);
    Error::Invalid(format!(
        "the workbook is past the limit of {whole} GB unpacked, or {row} MB a row; save the sheet as CSV"
    ))
}
