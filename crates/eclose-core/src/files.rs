//! Writing a file whole or not at all.

use std::io::{self, Write};
use std::path::Path;

/// Replaces the file at `path` with `contents`, so that no reader ever sees a part of them.
pub fn write_atomically(path: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> io::Result<()> {
    let path = path.as_ref();
    // Write through a link, and never replace a device such as /dev/stdout.
    if path.metadata().is_ok_and(|existing| !existing.is_file()) {
        return std::fs::write(path, contents);
    }
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let mut file = tempfile::Builder::new()
        .make_in(path.parent().unwrap_or(&path), |name| std::fs::File::create_new(name))?;
    if let Ok(existing) = path.metadata() {
        file.as_file().set_permissions(existing.permissions())?;
    }
    file.as_file_mut().write_all(contents.as_ref())?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}
