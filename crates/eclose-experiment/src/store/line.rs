//! A stored run: one line of JSON, with its format and a checksum first.

use std::io::Write;
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::pair::Pair;
use crate::{Error, Record};

/// The version of the records and of `experiment.json`.
pub(super) const FORMAT: u32 = 1;

const START: &str = r#"{"format":1,"check":""#;
/// Where the part that the checksum covers begins.
const CHECKED: usize = START.len() + 16;

/// Which run a line holds.
#[derive(Serialize, Deserialize)]
pub(super) struct Id<'a> {
    pub(super) key: &'a str,
    pub(super) run: u32,
    pub(super) failed: bool,
}

/// Why a line cannot be used.
pub(super) enum Fault {
    Damaged,
    Newer(u32),
}

/// Replaces `line` with the record and a line end.
pub(super) fn write(line: &mut Vec<u8>, pair: &Pair, record: &Record) {
    fn add(line: &mut Vec<u8>, before: &str, part: &impl Serialize) {
        line.extend(before.as_bytes());
        serde_json::to_writer(line, part).expect("a record is plain data");
    }
    line.clear();
    line.extend(START.as_bytes());
    line.resize(CHECKED, 0);
    add(
        line,
        r#"","id":"#,
        &Id { key: &pair.key, run: record.run, failed: record.error.is_some() },
    );
    add(line, r#","result":"#, record);
    line.extend(br#","setting":"#);
    line.extend(pair.setting.as_bytes());
    add(line, r#","details":"#, &record.details);
    line.push(b'}');
    let check = xxh3_64(&line[CHECKED..]);
    write!(&mut line[START.len()..CHECKED], "{check:016x}").expect("there is room for 16 digits");
    line.push(b'\n');
}

/// Checks a line, and says which run it holds.
pub(super) fn identify(line: &[u8]) -> Result<Id<'_>, Fault> {
    let line = line.trim_ascii_end();
    let check = line.strip_prefix(START.as_bytes()).and_then(|rest| rest.get(..16));
    let check = check.and_then(|digits| u64::from_str_radix(str::from_utf8(digits).ok()?, 16).ok());
    if check.is_some_and(|check| check == xxh3_64(&line[CHECKED..])) {
        return part(line, "\"id\":").ok_or(Fault::Damaged);
    }
    match part(line, "{\"format\":") {
        Some(format) if format > FORMAT => Err(Fault::Newer(format)),
        _ => Err(Fault::Damaged),
    }
}

/// The record in a checked line. Most of the time goes into its details, so they are optional.
pub(super) fn record(line: &[u8], with_details: bool) -> Option<Record> {
    let mut record: Record = part(line, "\"result\":")?;
    if with_details {
        record.details = part(line, "},\"details\":")?;
    }
    Some(record)
}

pub(super) fn setting<T: DeserializeOwned>(line: &[u8]) -> Option<T> {
    part(line, "\"setting\":")
}

pub(super) fn version(line: &[u8]) -> Option<String> {
    part(line, "\"setting\":{\"eclose\":")
}

/// The value after the first `key`. Quotes inside texts are escaped, so only a real key matches.
fn part<'a, T: Deserialize<'a>>(line: &'a [u8], key: &str) -> Option<T> {
    let start = memchr::memmem::find(line, key.as_bytes())? + key.len();
    T::deserialize(&mut serde_json::Deserializer::from_slice(&line[start..])).ok()
}

/// The error for a file of a later format.
pub(super) fn newer(path: &Path, format: u32) -> Error {
    Error::Refused(format!(
        "{} has format {format}, and this eclose reads {FORMAT}; update eclose",
        path.display()
    ))
}
