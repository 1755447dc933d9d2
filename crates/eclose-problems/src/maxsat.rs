//! MAX-SAT: the number, or the weight, of the clauses that are satisfied.

use std::path::PathBuf;

use eclose_core::{Bits, Error, Outcome, check_range, derive_seed, seeded};
use rand::RngExt;
use rand::seq::index;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::instance::check_file_is_alone;
use crate::{Function, Problem, dimacs};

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

/// A variable and the value that satisfies it.
#[derive(Clone, Copy)]
pub(crate) struct Literal(u32);

impl Literal {
    pub(crate) fn new(variable: usize, wanted: bool) -> Self {
        Self((variable as u32) << 1 | u32::from(wanted))
    }

    fn variable(self) -> usize {
        self.0 as usize >> 1
    }

    fn wanted(self) -> bool {
        self.0 & 1 == 1
    }
}

/// Clauses whose satisfied weight is the value, and hard clauses, whose broken number is the one
/// constraint.
#[derive(Default)]
pub(crate) struct Formula {
    pub(crate) soft: Clauses,
    pub(crate) hard: Clauses,
    optimum: Option<f64>,
}

impl Formula {
    /// Adds a clause. One with no weight is hard.
    pub(crate) fn push(&mut self, literals: &[Literal], weight: Option<f64>) {
        let clauses = if weight.is_some() { &mut self.soft } else { &mut self.hard };
        clauses.literals.extend_from_slice(literals);
        clauses.lengths_and_weights.push((literals.len() as u32, weight.unwrap_or(1.0)));
    }

    pub(crate) fn len(&self) -> usize {
        self.soft.len() + self.hard.len()
    }
}

#[derive(Default)]
pub(crate) struct Clauses {
    literals: Vec<Literal>,
    lengths_and_weights: Vec<(u32, f64)>,
}

impl Clauses {
    pub(crate) fn len(&self) -> usize {
        self.lengths_and_weights.len()
    }

    pub(crate) fn weights(&self) -> impl Iterator<Item = f64> {
        self.lengths_and_weights.iter().map(|&(_, weight)| weight)
    }

    fn satisfied_weight(&self, words: &[u64]) -> f64 {
        let holds = |literal: &Literal| Bits::get(words, literal.variable()) == literal.wanted();
        let (mut rest, mut sum) = (self.literals.as_slice(), 0.0);
        for &(length, weight) in &self.lengths_and_weights {
            let clause;
            (clause, rest) = rest.split_at(length as usize);
            // No short cut, because no predictor can guess which literal holds.
            let satisfied = match clause {
                [a, b, c] => holds(a) | holds(b) | holds(c),
                _ => clause.iter().fold(false, |any, literal| any | holds(literal)),
            };
            sum += weight * f64::from(u8::from(satisfied));
        }
        sum
    }
}

impl Function<Bits> for Formula {
    fn value(&self, words: &[u64]) -> f64 {
        self.soft.satisfied_weight(words)
    }

    fn outcome(&self, words: &[u64]) -> Outcome {
        match self.hard.len() {
            0 => Outcome::new(self.value(words)),
            hard => {
                let broken = hard as f64 - self.hard.satisfied_weight(words);
                Outcome::constrained(self.value(words), vec![broken])
            }
        }
    }

    fn optimum(&self) -> Option<f64> {
        self.optimum
    }
}
