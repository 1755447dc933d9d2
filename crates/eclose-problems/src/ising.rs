//! Ising spin glasses: the sum of w·s_i·s_j over the edges of a graph, with s = 2x - 1.

use std::path::{Path, PathBuf};

use eclose_core::{Bits, Error, derive_seed, seeded};
use rand::RngExt;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Problem;
use crate::additive::Additive;
use crate::instance::{InstanceFile, check_file_is_alone};

/// A spin glass: ±1 couplings on a square torus, or any graph from a file. Maximised.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Params {
    /// The number of spins, a square.
    pub bits: usize,
    /// Which instance to generate.
    pub seed: u64,
    /// A line `n m`, then m lines `i j w` with spins counted from 0, in place of a generated
    /// instance.
    pub file: Option<PathBuf>,
}

impl Default for Params {
    fn default() -> Self {
        Self { bits: 100, seed: 1, file: None }
    }
}

impl Params {
    /// Makes the problem.
    pub fn build(mut self) -> Result<Problem, Error> {
        if let Some(path) = self.file.take() {
            check_file_is_alone(self == Self::default())?;
            return read(&path);
        }
        let space = Bits::new(self.bits)?;
        let side = self.bits.isqrt() as u32;
        if side < 2 || (side * side) as usize != self.bits {
            let (next, bits) = ((side + 1).pow(2), self.bits);
            let problem = format!("must be a square of 4 or more, such as {next}, not {bits}");
            return Err(Error::parameter("bits", problem));
        }
        let mut rng = seeded(derive_seed(self.seed, "ising"));
        let mut function = Additive::default();
        for spin in 0..side * side {
            let (row, column) = (spin / side, spin % side);
            for neighbour in [row * side + (column + 1) % side, (row + 1) % side * side + column] {
                couple(&mut function, [spin, neighbour], if rng.random() { 1.0 } else { -1.0 });
            }
        }
        Ok(Problem::on_bits(space, function))
    }
}

fn couple(function: &mut Additive, spins: [u32; 2], weight: f64) {
    function.push(&spins, &[weight, -weight, -weight, weight]);
}

fn read(path: &Path) -> Result<Problem, Error> {
    let mut function = Additive::default();
    let file = InstanceFile::read(path)?;
    let space = file.counted_lines("edges", |line, bits| {
        line.expect_words(3, "two spins and their coupling")?;
        couple(&mut function, [line.variable(0, bits)?, line.variable(1, bits)?], line.number(2)?);
        Ok(())
    })?;
    file.check_sum(function.largest_sum(), 1.0)?;
    Ok(Problem::on_bits(space, function))
}
