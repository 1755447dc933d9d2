//! Writing a file whole or not at all.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

/// Replaces the file at `path` with `contents`, so that no reader ever sees a part of them.
pub fn write_atomically(path: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> io::Result<()> {
    stream_atomically(path, |file| file.write_all(contents.as_ref()))
}

/// As [`write_atomically`], for contents too large to hold. If `write` fails, the old file stays.
pub fn stream_atomically<T, E: From<io::Error>>(
    path: impl AsRef<Path>,
    write: impl FnOnce(&mut File) -> Result<T, E>,
) -> Result<T, E> {
    let path = path.as_ref();
    // Write through a link, and never replace a device such as /dev/stdout.
    if path.metadata().is_ok_and(|existing| !existing.is_file()) {
        return write(&mut File::create(path)?);
    }
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let mut file = tempfile::Builder::new()
        .make_in(path.parent().unwrap_or(&path), |name| File::create_new(name))?;
    if let Ok(existing) = path.metadata() {
        file.as_file().set_permissions(existing.permissions())?;
    }
    let written = write(file.as_file_mut())?;
    file.as_file().sync_all()?;
    file.persist(path).map_err(io::Error::from)?;
    Ok(written)
}
