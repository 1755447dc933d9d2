//! Writing a file whole or not at all.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use tempfile::NamedTempFile;

/// How the name of a file starts until it is whole.
const DRAFT: &str = ".tmp-eclose-";
/// Where files cannot be locked, a draft is taken to be abandoned after this long without a write.
const ABANDONED_AFTER: Duration = Duration::from_secs(3_600);

/// Replaces the file at `path` with `contents`, so that no reader ever sees a part of them.
pub fn write_atomically(path: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> io::Result<()> {
    stream_atomically(path, |file| file.write_all(contents.as_ref()))
}

/// As [`write_atomically`], for contents too large to hold. If `write` fails, the old file stays.
/// It also removes the drafts that killed processes left in the same folder.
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
    let folder = path.parent().unwrap_or(&path);
    remove_abandoned_drafts(folder);
    let mut file = locked_draft(folder)?;
    if let Ok(existing) = path.metadata() {
        file.as_file().set_permissions(existing.permissions())?;
    }
    let written = write(file.as_file_mut())?;
    file.as_file().sync_all()?;
    file.persist(path).map_err(io::Error::from)?;
    Ok(written)
}

/// The lock tells others that its writer is alive.
fn locked_draft(folder: &Path) -> io::Result<NamedTempFile> {
    loop {
        let draft = tempfile::Builder::new()
            .prefix(DRAFT)
            .make_in(folder, |name| File::create_new(name))?;
        // Until it was locked, another writer could take it for an abandoned one.
        if draft.as_file().lock().is_err() || draft.path().exists() {
            return Ok(draft);
        }
    }
}

/// One that cannot be removed does no harm, so nothing here is an error.
fn remove_abandoned_drafts(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let is_draft = entry.file_name().as_encoded_bytes().starts_with(DRAFT.as_bytes())
            && entry.file_type().is_ok_and(|kind| kind.is_file());
        if is_draft && let Ok(draft) = File::options().write(true).open(entry.path()) {
            let age = || draft.metadata().ok()?.modified().ok()?.elapsed().ok();
            let is_abandoned = match draft.try_lock() {
                Ok(()) => true,
                Err(TryLockError::WouldBlock) => false,
                Err(TryLockError::Error(_)) => age() > Some(ABANDONED_AFTER),
            };
            if is_abandoned {
                _ = fs::remove_file(entry.path());
            }
        }
    }
}
