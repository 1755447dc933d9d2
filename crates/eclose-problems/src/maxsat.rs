//! MAX-SAT: the number, or the weight, of the clauses that are satisfied.

use std::path::PathBuf;

use eclose_core::{Bits, Error, check_range, derive_seed, seeded};
use rand::RngExt;
use rand::seq::index;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::formula::{Formula, Literal};
use crate::instance::check_file_is_alone;
use crate::{Problem, dimacs};

/// The satisfied clauses of a random formula that has a solution, or of a file. Maximised.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Params {
    /// The number of variables.
    pub bits: usize,
    /// The literals in a clause.
    pub k: usize,
    /// The clauses for each variable.
    pub ratio: f64,
    /// Which instance to generate.
    pub seed: u64,
    /// A DIMACS file, CNF or weighted CNF, in place of a generated instance.
    pub file: Option<PathBuf>,
}

impl Default for Params {
    fn default() -> Self {
        Self { bits: 100, k: 3, ratio: 4.27, seed: 1, file: None }
    }
}

/// The most literals in a generated formula.
const MAX_LITERALS: usize = 200_000_000;

impl Params {
    /// Makes the problem.
    pub fn build(mut self) -> Result<Problem, Error> {
        if let Some(path) = self.file.take() {
            check_file_is_alone(self == Self::default())?;
            let (space, formula) = dimacs::read(&path)?;
            return Ok(Problem::on_bits(space, formula));
        }
        let Self { bits, k, ratio, .. } = self;
        let space = Bits::new(bits)?;
        check_range("k", k, 1..=bits.min(20))?;
        check_range("ratio", ratio, 0.0..=(MAX_LITERALS / (bits * k)) as f64)?;

        let mut rng = seeded(derive_seed(self.seed, "maxsat"));
        let solution: Vec<bool> = (0..bits).map(|_| rng.random()).collect();
        let count = (ratio * bits as f64) as usize;
        let mut formula = Formula { optimum: Some(count as f64), ..Formula::default() };
        while formula.len() < count {
            let variables = index::sample(&mut rng, bits, k);
            let clause: Vec<_> = variables.iter().map(|i| Literal::new(i, rng.random())).collect();
            if clause.iter().any(|literal| solution[literal.variable()] == literal.wanted()) {
                formula.push(&clause, Some(1.0));
            }
        }
        Ok(Problem::on_bits(space, formula))
    }
}
