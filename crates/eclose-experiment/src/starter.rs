//! Configs to start from.

use std::fs;
use std::path::{Path, PathBuf};

use eclose_core::write_atomically;

use crate::{Error, schema};

const SCHEMA_FILE: &str = "eclose.schema.json";

/// A commented config that runs as it is, with the files that it reads.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Starter {
    /// Its name, which is also that of its config.
    pub name: &'static str,
    /// What it shows.
    pub summary: &'static str,
    /// Each file's name and text. The config comes first.
    files: &'static [(&'static str, &'static str)],
}

macro_rules! files {
    ($($name:literal),+) => { &[$(($name, include_str!(concat!("../starters/", $name)))),+] };
}

impl Starter {
    /// Every starter. The first is the one to read first.
    pub const ALL: [Self; 5] = [
        Self {
            name: "compare",
            summary: "Optimisers on real functions, with a sweep and a life cycle",
            files: files!("compare.toml"),
        },
        Self {
            name: "gaga",
            summary: "The GAGA paper's experiment on the deceptive trap",
            files: files!("gaga.toml"),
        },
        Self {
            name: "life-cycle",
            summary: "The life-cycle paper's miners on its tic-tac-toe table",
            files: files!("life-cycle.toml", "tic-tac-toe.csv"),
        },
        Self {
            name: "rules",
            summary: "Rule learners on a table",
            files: files!("rules.toml", "tic-tac-toe.csv"),
        },
        Self {
            name: "command",
            summary: "Optimisers on a program of your own",
            files: files!("command.toml", "objective.py"),
        },
    ];

    /// Writes its files and the JSON Schema into a folder, and returns their paths, the config's
    /// first. It replaces no file but an older schema.
    pub fn write(&self, folder: impl AsRef<Path>) -> Result<Vec<PathBuf>, Error> {
        let folder = folder.as_ref();
        let mut files: Vec<(PathBuf, String)> =
            self.files.iter().map(|&(name, text)| (folder.join(name), text.to_owned())).collect();
        files[0].1.insert_str(0, &format!("#:schema ./{SCHEMA_FILE}\n"));
        let differs = |(path, text): &&(PathBuf, String)| {
            path.exists() && !fs::read(path).is_ok_and(|bytes| bytes == text.as_bytes())
        };
        if let Some((path, _)) = files.iter().find(differs) {
            return Err(Error::Refused(format!(
                "{} already exists; move it away, or choose another folder",
                path.display()
            )));
        }
        files.push((folder.join(SCHEMA_FILE), format!("{:#}\n", schema())));
        fs::create_dir_all(folder).map_err(Error::writing(folder))?;
        let write = |(path, text): (PathBuf, String)| {
            write_atomically(&path, text).map_err(Error::writing(&path))?;
            Ok(path)
        };
        files.into_iter().map(write).collect()
    }
}
