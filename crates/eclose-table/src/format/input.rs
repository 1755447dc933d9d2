//! The bytes of a table, in a file or a stream.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek};
use std::path::Path;

use crate::error::{Error, Result};

/// The reader is boxed so that the formats are compiled once, and not in each calling crate.
pub(crate) enum Input<'a> {
    /// A regular file, which can be read in any order and more than once.
    File(File),
    Stream(Box<dyn Read + 'a>),
}

impl<'a> Input<'a> {
    /// A file, or standard input if the path is `-`.
    pub(crate) fn open(path: &Path) -> Result<Self> {
        if path == Path::new("-") {
            return Ok(Self::stream(io::stdin().lock()));
        }
        let opened =
            if path.is_dir() { Err(io::ErrorKind::IsADirectory.into()) } else { File::open(path) };
        let file = opened.map_err(|cause| Error::Open { path: path.to_owned(), cause })?;
        Ok(if file.metadata()?.is_file() { Self::File(file) } else { Self::stream(file) })
    }

    pub(crate) fn stream(reader: impl Read + 'a) -> Self {
        Self::Stream(Box::new(reader))
    }

    /// The first four bytes, which tell the format, and the input from its start.
    pub(super) fn peek(mut self) -> io::Result<(Vec<u8>, Self)> {
        let mut start = Vec::new();
        self.by_ref().take(4).read_to_end(&mut start)?;
        let input = match self {
            Self::File(mut file) => file.rewind().map(|()| Self::File(file))?,
            Self::Stream(rest) => Self::stream(Cursor::new(start.clone()).chain(rest)),
        };
        Ok((start, input))
    }
}

impl Read for Input<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self {
            Self::File(file) => file.read(buffer),
            Self::Stream(stream) => stream.read(buffer),
        }
    }
}
