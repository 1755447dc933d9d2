//! An additively decomposable function, from a file.
//!
//! The first line is `n m`. Each of the next `m` lines is one table: `k`, then `k` variables
//! counted from 0, then 2^k values. The first variable is the most significant bit of the index.

use std::path::{Path, PathBuf};

use eclose_core::Error;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Problem;
use crate::additive::{Additive, MAX_ORDER};
use crate::instance::InstanceFile;

/// A sum of tables of a few bits each, from a file. Maximised.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Params {
    /// A line `n m`, then m lines of k, k variables counted from 0, and 2^k values.
    pub file: PathBuf,
}

impl Params {
    /// Reads the problem.
    pub fn build(self) -> Result<Problem, Error> {
        read(&self.file)
    }
}

pub(crate) fn read(path: &Path) -> Result<Problem, Error> {
    let mut function = Additive::default();
    let file = InstanceFile::read(path)?;
    let space = file.counted_lines("tables", |line, bits| {
        let k = line.word(0, format_args!("a table's bits, from 1 to {MAX_ORDER}"), |word| {
            word.parse().ok().filter(|k| (1..=MAX_ORDER).contains(k))
        })?;
        line.expect_words(1 + k + (1 << k), "k, k variables and 2^k values")?;
        let variables: Result<Vec<_>, _> = (1..=k).map(|i| line.variable(i, bits)).collect();
        let entries: Result<Vec<_>, _> =
            (k + 1..line.words.len()).map(|i| line.number(i)).collect();
        function.push(&variables?, &entries?);
        Ok(())
    })?;
    file.check_sum(function.largest_sum(), 1.0)?;
    Ok(Problem::on_bits(space, function))
}
