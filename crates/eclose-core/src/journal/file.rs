//! A journal on disk: locking it, reading it, mending a torn end, and appending.

use std::fs::{File, TryLockError};
use std::io::{self, BufRead, BufReader, Seek, SeekFrom, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use super::record::{Header, may_be_torn};

/// A killed process loses nothing that was written. A power cut loses about this much work.
const SYNC_INTERVAL: Duration = Duration::from_secs(1);

pub(super) struct JournalFile {
    file: File,
    /// The bytes of whole lines.
    length: u64,
    synced: Instant,
}

impl JournalFile {
    /// Opens or creates the journal, and gives `read` each line after the header, with the byte at
    /// which it starts. Nothing is written unless all of it could be read.
    pub(super) fn open(
        path: &Path,
        header: &Header,
        read: impl FnMut(&[u8], u64) -> Result<(), String>,
    ) -> io::Result<Self> {
        if path.metadata().is_ok_and(|existing| !existing.is_file()) {
            return Err(io::Error::other("a journal must be a plain file"));
        }
        let file =
            File::options().read(true).write(true).create(true).truncate(false).open(path)?;
        lock(&file)?;
        let (length, ends_its_line) = read_lines(&file, header, read)?;
        let mut journal = Self { file, length, synced: Instant::now() };
        journal.truncate(length)?;
        if length == 0 {
            journal.append(&header.line())?;
        } else if !ends_its_line {
            journal.append(b"\n")?;
        }
        Ok(journal)
    }

    pub(super) fn length(&self) -> u64 {
        self.length
    }

    pub(super) fn append(&mut self, line: &[u8]) -> io::Result<()> {
        self.file.write_all(line)?;
        self.length += line.len() as u64;
        if self.synced.elapsed() >= SYNC_INTERVAL {
            self.sync()?;
        }
        Ok(())
    }

    pub(super) fn truncate(&mut self, length: u64) -> io::Result<()> {
        if self.file.metadata()?.len() > length {
            self.file.set_len(length)?;
        }
        self.length = self.file.seek(SeekFrom::Start(length))?;
        Ok(())
    }

    pub(super) fn sync(&mut self) -> io::Result<()> {
        self.file.sync_data()?;
        self.synced = Instant::now();
        Ok(())
    }
}

impl Drop for JournalFile {
    fn drop(&mut self) {
        // Closing is not enough while a child of this process is between fork and exec.
        _ = self.file.unlock();
    }
}

fn lock(file: &File) -> io::Result<()> {
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => Err(io::Error::other(
            "another run is using this journal; wait for it to end, or name a new file",
        )),
        // Some file systems of clusters have no locks.
        Err(TryLockError::Error(error)) if error.kind() != io::ErrorKind::Unsupported => Err(error),
        _ => Ok(()),
    }
}

/// Returns how many bytes are to be kept, and whether they end with a line break.
fn read_lines(
    file: &File,
    header: &Header,
    mut read: impl FnMut(&[u8], u64) -> Result<(), String>,
) -> io::Result<(u64, bool)> {
    let mut reader = BufReader::new(file);
    let mut line = Vec::new();
    let (mut length, mut ends_its_line, mut has_header) = (0, true, false);
    // Only the last line can be torn.
    let mut damage = None;
    for number in 1.. {
        line.clear();
        if reader.read_until(b'\n', &mut line)? == 0 {
            break;
        }
        let text = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii();
        if text.is_empty() {
            length += if damage.is_none() { line.len() as u64 } else { 0 };
            continue;
        }
        if let Some(damage) = damage {
            return Err(io::Error::other(damage));
        }
        if !has_header {
            if !line.ends_with(b"\n") && Header::is_torn(text) {
                break;
            }
            header.admit(text).map_err(io::Error::other)?;
            has_header = true;
        } else if let Err(problem) = read(text, length) {
            let message = format!("line {number} is damaged: {problem}; mend or delete that line");
            let is_json = serde_json::from_slice::<serde_json::Value>(text).is_ok();
            if is_json || line.ends_with(b"\n") && !may_be_torn(text) {
                return Err(io::Error::other(message));
            }
            damage = Some(message);
            continue;
        }
        length += line.len() as u64;
        ends_its_line = line.ends_with(b"\n");
    }
    Ok((if has_header { length } else { 0 }, ends_its_line))
}
