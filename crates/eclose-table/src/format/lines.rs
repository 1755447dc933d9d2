//! Numbered lines of UTF-8, with any line ends.

use std::io::Read;

use crate::error::{Error, Result};
use crate::limits::MOST_ROW_BYTES;

const CHUNK: usize = 128 << 10;

pub(super) struct Lines<'a> {
    reader: Box<dyn Read + 'a>,
    buffer: Vec<u8>,
    start: usize,
    is_exhausted: bool,
    /// The number of the line last returned.
    pub(super) number: u64,
    /// A line that starts with this is returned empty, and so may be in any encoding.
    pub(super) comment_sign: Option<u8>,
}

impl<'a> Lines<'a> {
    pub(super) fn new(reader: impl Read + 'a) -> Self {
        let reader = Box::new(reader);
        Self {
            reader,
            buffer: Vec::new(),
            start: 0,
            is_exhausted: false,
            number: 0,
            comment_sign: None,
        }
    }

    /// The next bytes, a chunk or more where there are that many, without consuming them.
    pub(super) fn peek(&mut self) -> Result<&[u8]> {
        if self.buffer.len() - self.start < CHUNK / 2 && !self.is_exhausted {
            self.fill()?;
        }
        Ok(&self.buffer[self.start..])
    }

    /// The next line, without its end, and its number.
    pub(super) fn next(&mut self) -> Result<Option<(&str, u64)>> {
        let mut searched = 0;
        let (length, ending) = loop {
            let rest = &self.buffer[self.start..];
            match memchr::memchr2(b'\n', b'\r', &rest[searched..]).map(|at| searched + at) {
                Some(at) if at + 1 < rest.len() || self.is_exhausted => {
                    break (at, if rest[at..].starts_with(b"\r\n") { 2 } else { 1 });
                }
                None if self.is_exhausted && rest.is_empty() => return Ok(None),
                None if self.is_exhausted => break (rest.len(), 0),
                _ if rest.len() > MOST_ROW_BYTES => return Err(too_long(self.number + 1)),
                // The last byte may be the first half of a line end.
                _ => searched = rest.len().saturating_sub(1),
            }
            self.fill()?;
        };
        self.number += 1;
        let line = &self.buffer[self.start..self.start + length];
        self.start += length + ending;
        if self.comment_sign.is_some()
            && line.trim_ascii_start().first() == self.comment_sign.as_ref()
        {
            return Ok(Some(("", self.number)));
        }
        let line = str::from_utf8(line).map_err(|_| {
            let cause = "the text is not UTF-8; name its encoding: for Western European text, set `encoding` to windows-1252";
            Error::at(self.number, cause)
        })?;
        Ok(Some((line, self.number)))
    }

    fn fill(&mut self) -> Result<()> {
        self.buffer.drain(..self.start);
        self.start = 0;
        self.buffer.reserve(CHUNK);
        let read = self.reader.by_ref().take(CHUNK as u64).read_to_end(&mut self.buffer)?;
        self.is_exhausted = read < CHUNK;
        Ok(())
    }
}

pub(super) fn too_long(line: u64) -> Error {
    let limit = MOST_ROW_BYTES >> 20;
    Error::at(
        line,
        format!("the row is longer than the limit of {limit} MB; look for an open quote"),
    )
}
