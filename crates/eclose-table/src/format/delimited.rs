//! Splits lines into cells at a separator, with RFC 4180 quoting.
//!
//! Unlike the `csv` crate, it sees a quote after padding, and refuses a quote that is never closed
//! instead of swallowing the rest of the file.

use super::lines::{Lines, too_long};
use super::record::{Record, Records};
use crate::error::{Error, Result};
use crate::limits::MOST_ROW_BYTES;

/// The separator of a file with one column: no line holds it.
pub(super) const NO_SEPARATOR: u8 = b'\n';

pub(super) struct Delimited<'a> {
    lines: Lines<'a>,
    pub(super) separator: u8,
    positions: Vec<u32>,
}

impl<'a> Delimited<'a> {
    pub(super) fn new(lines: Lines<'a>, separator: u8) -> Self {
        Self { lines, separator, positions: Vec::new() }
    }
}

impl Records for Delimited<'_> {
    fn separator(&self) -> Option<u8> {
        Some(self.separator)
    }

    /// An empty line has no cells.
    fn read(&mut self, record: &mut Record) -> Result<bool> {
        let Some((mut rest, number)) = self.lines.next()? else { return Ok(false) };
        // Joined files each bring their byte-order mark.
        rest = rest.strip_prefix('\u{feff}').unwrap_or(rest);
        record.start(number);
        let separator = self.separator;
        if rest.is_empty() {
            return Ok(true);
        }
        if separator != b' ' {
            split_at_every(separator, rest, &mut self.positions, record);
            record.has_quotes = memchr::memchr(b'"', rest.as_bytes()).is_some();
            let quotes = || memchr::memchr_iter(b'"', rest.as_bytes()).count();
            if !record.has_quotes || quotes() == 2 * wholly_quoted_cells(record) {
                return Ok(true);
            }
            record.start(number);
        }

        let is_separator = |byte: u8| byte == separator || (separator == b' ' && byte == b'\t');
        let is_padding = |byte: &u8| b" \t".contains(byte) && !is_separator(*byte);
        let padding = |text: &str| text.bytes().take_while(is_padding).count();
        loop {
            if separator == b' ' {
                rest = rest.trim_ascii_start();
                if rest.is_empty() {
                    return Ok(true);
                }
            }
            let cell_start = record.text.len();
            let mut after = None;
            if let Some(inside) = rest[padding(rest)..].strip_prefix('"') {
                after = copy_quoted(inside, &mut record.text);
                if after.is_none() {
                    rest = loop {
                        let (line, last) = self.lines.next()?.ok_or_else(|| unclosed(number))?;
                        record.last_line = last;
                        record.text.push('\n');
                        if let Some(after) = copy_quoted(line, &mut record.text) {
                            break &after[padding(after)..];
                        }
                        if record.text.len() > MOST_ROW_BYTES {
                            return Err(too_long(number));
                        }
                    };
                    if !rest.bytes().next().is_none_or(is_separator) {
                        return Err(unclosed(number));
                    }
                    after = Some(rest);
                }
            }
            let after = after.map(|after| &after[padding(after)..]);
            rest = match after.filter(|after| after.bytes().next().is_none_or(is_separator)) {
                Some(after) => after,
                // Not quoted, or quotes that are part of the text, as in `"Ada" Lovelace`.
                None => {
                    let end = rest.bytes().position(is_separator).unwrap_or(rest.len());
                    record.text.truncate(cell_start);
                    record.text.push_str(&rest[..end]);
                    &rest[end..]
                }
            };
            record.end_cell();
            if record.text.len() > MOST_ROW_BYTES {
                return Err(too_long(number));
            }
            if rest.is_empty() {
                return Ok(true);
            }
            rest = &rest[1..];
        }
    }
}

/// Notes every position and keeps only the separators', so that the loop has no branch to mispredict.
fn split_at_every(separator: u8, line: &str, positions: &mut Vec<u32>, record: &mut Record) {
    if positions.len() <= line.len() {
        positions.resize(line.len() + 1, 0);
    }
    let (positions, mut count) = (&mut positions[..], 0);
    for (position, byte) in line.bytes().enumerate() {
        positions[count] = position as u32;
        count += usize::from(byte == separator);
    }
    positions[count] = line.len() as u32;
    record.ends.extend_from_slice(&positions[..=count]);
    record.text.push_str(line);
}

fn wholly_quoted_cells(record: &Record) -> usize {
    let (text, mut start, mut count) = (record.text.as_bytes(), 0, 0);
    for &end in &record.ends {
        count += usize::from(matches!(text[start..end as usize], [b'"', .., b'"']));
        start = end as usize + 1;
    }
    count
}

/// Copies up to the closing quote and returns what follows it, if it is on this line.
fn copy_quoted<'t>(mut text: &'t str, cell: &mut String) -> Option<&'t str> {
    while let Some(quote) = text.bytes().position(|byte| byte == b'"') {
        cell.push_str(&text[..quote]);
        let Some(rest) = text[quote + 1..].strip_prefix('"') else {
            return Some(&text[quote + 1..]);
        };
        cell.push('"');
        text = rest;
    }
    cell.push_str(text);
    None
}

fn unclosed(line: u64) -> Error {
    Error::at(
        line,
        "a quote is opened and never closed; close it, or write \"\" for a quote inside quotes",
    )
}
