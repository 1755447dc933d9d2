//! Appending records. Each process writes a file of its own, so that none needs a lock on a
//! network file system, and none writes after another's torn line.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use crate::Error;

pub(super) struct Writer {
    path: PathBuf,
    file: File,
    /// The bytes of whole records.
    length: Mutex<u64>,
}

impl Writer {
    pub(super) fn create(folder: &Path) -> Result<Self, Error> {
        fs::create_dir_all(folder).map_err(Error::writing(folder))?;
        let mut builder = tempfile::Builder::new();
        builder.prefix("").rand_bytes(16).suffix(".jsonl").disable_cleanup(true);
        let file = builder
            .make_in(folder, |path| File::options().append(true).create_new(true).open(path));
        let (file, path) = file.map_err(Error::writing(folder))?.into_parts();
        Ok(Self { path: path.to_path_buf(), file, length: Mutex::new(0) })
    }

    /// Hands a line to the system at once, after which even `kill -9` cannot lose it.
    pub(super) fn append(&self, line: &[u8]) -> Result<(), Error> {
        let mut length = self.length.lock().unwrap_or_else(PoisonError::into_inner);
        if let Err(cause) = (&self.file).write_all(line) {
            // If the torn end cannot be cut off either, its checksum gives it away.
            _ = self.file.set_len(*length);
            return Err(Error::writing(&self.path)(cause));
        }
        *length += line.len() as u64;
        Ok(())
    }

    /// Waits until the records would outlast a power cut.
    pub(super) fn sync(&self) -> Result<(), Error> {
        self.file.sync_data().map_err(Error::writing(&self.path))
    }
}
