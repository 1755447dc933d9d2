//! The small text files of this crate: models and folds.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::Error;

const MOST_MEGABYTES: u64 = 64;

/// A file's text, with `\n` at the end of each line.
pub(crate) fn read_text(path: &Path) -> Result<String, Error> {
    let read = || {
        let file = File::open(path)?.take((MOST_MEGABYTES << 20) + 1);
        let mut text = String::new();
        DecodeReaderBytesBuilder::new()
            .utf8_passthru(true)
            .strip_bom(true)
            .build(file)
            .read_to_string(&mut text)?;
        if text.len() as u64 > MOST_MEGABYTES << 20 {
            return Err(io::Error::other(format!("it is over the limit of {MOST_MEGABYTES} MB")));
        }
        Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
    };
    read().map_err(|cause| {
        let cause = match cause.kind() {
            io::ErrorKind::InvalidData => {
                io::Error::other("it is not UTF-8 text; save it as UTF-8")
            }
            _ => cause,
        };
        Error::Read { path: path.to_owned(), cause }
    })
}
