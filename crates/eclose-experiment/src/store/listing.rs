//! The runs that a shard would make, as CSV.

use std::io;

use eclose_core::spreadsheet_text;

use super::folder::Store;
use super::layout::run_id;
use super::shard::Shard;
use crate::Experiment;

impl Store {
    /// Writes a shard's runs as CSV, with whether each is `stored`, `failed` or `missing`.
    pub fn list(
        &self,
        experiment: &Experiment,
        shard: Shard,
        output: impl io::Write,
    ) -> io::Result<()> {
        let mut writer = csv::Writer::from_writer(output);
        let mut write = |row: [&str; 6]| {
            writer.write_record(row).map_err(|error| match error.into_kind() {
                csv::ErrorKind::Io(cause) => cause,
                other => io::Error::other(format!("{other:?}")),
            })
        };
        write(["id", "problem", "algorithm", "run", "seed", "state"])?;
        let runs = self.plan().runs as usize;
        for index in self.runs_of(shard) {
            let (pair, run) = (&experiment.pairs[index / runs], (index % runs) as u32);
            let (problem, algorithm) = self.plan().pair(index / runs);
            let (problem, algorithm) =
                (spreadsheet_text(&problem.label), spreadsheet_text(&algorithm.label));
            let state = ["missing", "failed", "stored"][self.state(index) as usize];
            write([
                &run_id(&pair.key, run),
                &problem,
                &algorithm,
                &run.to_string(),
                &pair.seed(run).to_string(),
                state,
            ])?;
        }
        writer.flush()
    }
}
