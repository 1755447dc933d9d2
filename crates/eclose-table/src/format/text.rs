//! Opens a table of text: ARFF, or cells between separators.

use std::io::Read;

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::delimited::Delimited;
use super::grid::Grid;
use super::lines::Lines;
use super::rows::Opened;
use super::{arff, dialect};
use crate::cell::PointHint;
use crate::error::{Error, Result};
use crate::options::ReadOptions;

pub(super) fn open<'a>(
    reader: impl Read + 'a,
    options: &ReadOptions,
    expected: &[String],
) -> Result<Opened<'a>> {
    let mut lines = decode(reader, options)?;
    if arff::is_arff(lines.peek()?) {
        return arff::open(lines);
    }
    let text = open_delimited(lines, options, expected)?;
    let hint = if b", ".contains(&text.separator) { PointHint::Likely } else { PointHint::None };
    let mut opened = Grid::new(text, options, expected)?.opened();
    opened.traits.point_hint = hint;
    Ok(opened)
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
