//! Where each run of a plan is stored.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, ErrorKind};
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::line::{self, Fault};
use crate::{Error, Plan, Record};

const BUFFER_BYTES: usize = 1 << 16;

#[derive(Clone, Copy)]
pub(super) struct Place {
    offset: u64,
    file: u32,
    pub(super) failed: bool,
}

pub(super) struct Index {
    files: Vec<PathBuf>,
    /// For each run of the plan, pair by pair.
    pub(super) places: Vec<Option<Place>>,
    /// The records of settings and runs that the plan does not have.
    pub(super) others: usize,
    /// A note on each file that has damaged lines.
    pub(super) damage: Vec<String>,
    /// The version of eclose in the plan's records. It is part of each key, so they all share it.
    pub(super) version: Option<String>,
}

/// The files of records in a folder, by name.
pub(super) fn files(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let entries = match fs::read_dir(folder) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries
            .and_then(Iterator::collect::<io::Result<Vec<_>>>)
            .map_err(Error::reading(folder))?,
    };
    let mut paths: Vec<PathBuf> = entries.iter().map(fs::DirEntry::path).collect();
    paths.retain(|path| path.extension().is_some_and(|ending| ending == "jsonl"));
    paths.sort();
    Ok(paths)
}

/// Gives `visit` each line of a file with its offset.
pub(super) fn read_lines(
    path: &Path,
    mut visit: impl FnMut(u64, &[u8]) -> Result<(), Error>,
) -> Result<(), Error> {
    let mut reader =
        BufReader::with_capacity(BUFFER_BYTES, File::open(path).map_err(Error::reading(path))?);
    let (mut line, mut offset) = (Vec::new(), 0);
    while reader.read_until(b'\n', &mut line).map_err(Error::reading(path))? > 0 {
        visit(offset, &line)?;
        offset += line.len() as u64;
        line.clear();
    }
    Ok(())
}

impl Index {
    pub(super) fn scan(folder: &Path, plan: &Plan) -> Result<Self, Error> {
        Self::of(files(folder)?, plan)
    }

    pub(super) fn of(files: Vec<PathBuf>, plan: &Plan) -> Result<Self, Error> {
        let pairs: HashMap<&str, usize> = plan.keys.iter().map(String::as_str).zip(0..).collect();
        let mut places = vec![None::<Place>; plan.run_count()];
        let (mut others, mut damage, mut version) = (0, Vec::<String>::new(), None);
        for (path, file) in files.iter().zip(0..) {
            let (mut number, mut damaged, mut first_damaged) = (0, 0, None);
            read_lines(path, |offset, line| {
                number += 1;
                match line::identify(line) {
                    Ok(id) => match pairs.get(id.key).filter(|_| id.run < plan.runs) {
                        Some(pair) => {
                            version = version.take().or_else(|| line::version(line));
                            let place = &mut places[pair * plan.runs as usize + id.run as usize];
                            // A run that was tried again replaces its failure.
                            if place.is_none_or(|place| place.failed) {
                                *place = Some(Place { offset, file, failed: id.failed });
                            }
                        }
                        None => others += 1,
                    },
                    Err(Fault::Newer(format)) => return Err(line::newer(path, format)),
                    Err(Fault::Damaged) if line.trim_ascii().is_empty() => {}
                    Err(Fault::Damaged) => {
                        (damaged, first_damaged) = (damaged + 1, first_damaged.or(Some(number)))
                    }
                }
                Ok(())
            })?;
            damage.extend(first_damaged.map(|first| {
                let more = if damaged > 1 {
                    format!(" (as are {} more)", damaged - 1)
                } else {
                    String::new()
                };
                format!(
                    "{}:{first}: this record is torn or damaged{more}, so it is not used",
                    path.display()
                )
            }));
        }
        let cure = match places.iter().all(Option::is_some) {
            true => "; no run is missing because of it",
            false => "; `eclose run` makes any such run again",
        };
        damage.iter_mut().for_each(|note| note.push_str(cure));
        Ok(Self { files, places, others, damage, version })
    }

    /// The stored ones among some runs of one pair, in order.
    pub(super) fn read(
        &self,
        runs: Range<usize>,
        with_details: bool,
    ) -> Result<Vec<Record>, Error> {
        let mut places: Vec<Place> = self.places[runs].iter().flatten().copied().collect();
        places.sort_unstable_by_key(|place| (place.file, place.offset));
        let mut records = Vec::with_capacity(places.len());
        for in_file in places.chunk_by(|a, b| a.file == b.file) {
            let path = &self.files[in_file[0].file as usize];
            read_places(path, in_file, with_details, &mut records).map_err(Error::reading(path))?;
        }
        records.sort_by_cached_key(|record| record.run);
        Ok(records)
    }
}

fn read_places(
    path: &Path,
    places: &[Place],
    with_details: bool,
    records: &mut Vec<Record>,
) -> io::Result<()> {
    let mut reader = BufReader::with_capacity(BUFFER_BYTES, File::open(path)?);
    let (mut line, mut position) = (Vec::new(), 0);
    for place in places {
        line.clear();
        reader.seek_relative((place.offset - position) as i64)?;
        position = place.offset + reader.read_until(b'\n', &mut line)? as u64;
        let record = line::record(&line, with_details);
        records.push(
            record.ok_or_else(|| io::Error::other("it changed while it was read; try again"))?,
        );
    }
    Ok(())
}
