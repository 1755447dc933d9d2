//! Bringing the folders of shards together.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use eclose_core::stream_atomically;

use super::folder::Store;
use super::index;
use super::layout::{CHECKS, RECORDS};
use super::manifest::Manifest;
use crate::Error;

impl Store {
    /// Copies the records of several folders into one, which may be among them. All must hold the
    /// same experiment. Merging a folder again adds only what is new.
    pub fn merge(sources: &[impl AsRef<Path>], folder: impl AsRef<Path>) -> Result<Self, Error> {
        let folder = folder.as_ref();
        let first = sources
            .first()
            .ok_or_else(|| Error::Refused("name the folders to merge".into()))?
            .as_ref();
        let (manifest, existing) = (Manifest::read(first)?, Manifest::find(folder)?);
        for other in sources.iter().map(AsRef::as_ref).chain(existing.is_some().then_some(folder)) {
            if Manifest::read(other)?.plan != manifest.plan {
                let (first, other) = (first.display(), other.display());
                return Err(Error::Refused(format!(
                    "{first} and {other} hold different experiments; run every shard from the same config and the same files"
                )));
            }
        }
        let mut manifest = existing.unwrap_or(manifest);
        manifest.install(folder)?;
        let records = folder.join(RECORDS);
        fs::create_dir_all(&records).map_err(Error::writing(&records))?;
        for source in sources {
            for part in [RECORDS, CHECKS] {
                copy_files(&source.as_ref().join(part), &folder.join(part))?;
            }
        }
        Self::with_manifest(folder, manifest)
    }
}

fn copy_files(source: &Path, folder: &Path) -> Result<(), Error> {
    for path in index::files(source)? {
        fs::create_dir_all(folder).map_err(Error::writing(folder))?;
        let copy = folder.join(path.file_name().unwrap_or_default());
        let mut original = File::open(&path).map_err(Error::reading(&path))?;
        let length = original.metadata().map_err(Error::reading(&path))?.len();
        // Files of records have random names and only grow, so a copy as long is up to date.
        if !copy.metadata().is_ok_and(|existing| existing.len() >= length) {
            stream_atomically(&copy, |file| io::copy(&mut original, file))
                .map_err(Error::writing(&copy))?;
        }
    }
    Ok(())
}
