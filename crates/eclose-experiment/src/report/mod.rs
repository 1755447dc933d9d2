//! Turning a store into `runs.csv`, tables, figures and `report.html`.

mod analysis;
mod contest;
mod figures;
mod html;
mod limits;
mod measure;
mod runs_csv;
mod sample;
mod sheet;
mod summary;
mod sweeps;
mod tables;
mod verdict;

use std::fs;
use std::io;

use eclose_core::{stream_atomically, write_atomically};
use rayon::prelude::*;

use crate::outputs::{self, PAGE, RUNS};
use crate::{Error, Store};
use analysis::Analysis;
pub use summary::Summary;

impl Store {
    /// Writes `runs.csv`, `report.html`, `tables/` and `figures/` from the runs that are stored.
    pub fn report(&self) -> Result<Summary, Error> {
        let (folder, runs) = (self.folder(), self.folder().join(RUNS));
        let analysis = stream_atomically(&runs, |file| Analysis::new(self, file));
        let analysis = analysis
            .map_err(|cause: io::Error| cause.downcast().unwrap_or_else(Error::writing(&runs)))?;
        let (sheets, galleries) = (tables::tables(&analysis), figures::galleries(self, &analysis)?);
        let summary = Summary::of(self, &analysis);

        let mut files =
            vec![(folder.join(PAGE), html::page(self, &analysis, &summary, &sheets, &galleries))];
        for sheet in &sheets {
            let (path, readable) = (folder.join("tables").join(sheet.name), sheet.readable());
            let formats = [
                ("csv", sheet.exact().to_csv()),
                ("md", readable.to_markdown()),
                ("tex", readable.to_latex()),
            ];
            files.extend(formats.map(|(ending, text)| (path.with_extension(ending), text)));
        }
        for (name, figure, svg) in galleries.into_iter().flat_map(|gallery| gallery.figures) {
            let path = folder.join("figures").join(name);
            files.extend([
                (path.with_extension("svg"), svg),
                (path.with_extension("csv"), figure.numbers().to_csv()),
            ]);
        }
        files.par_iter().try_for_each(|(path, text)| {
            let made = fs::create_dir_all(path.parent().unwrap_or(folder));
            made.and_then(|()| write_atomically(path, text)).map_err(Error::writing(path))
        })?;
        let mut stale = outputs::find(folder);
        stale.retain(|path| *path != runs && files.iter().all(|(written, _)| written != path));
        outputs::remove(&stale)?;
        Ok(summary)
    }
}
