//! A formula of weighted and hard clauses.

use eclose_core::{Bits, Outcome};

use crate::Function;

/// A variable and the value that satisfies it.
#[derive(Clone, Copy)]
pub(crate) struct Literal(u32);

impl Literal {
    pub(crate) fn new(variable: usize, wanted: bool) -> Self {
        Self((variable as u32) << 1 | u32::from(wanted))
    }

    pub(crate) fn variable(self) -> usize {
        self.0 as usize >> 1
    }

    pub(crate) fn wanted(self) -> bool {
        self.0 & 1 == 1
    }
}

/// Clauses whose satisfied weight is the value, and hard clauses, whose broken number is the one
/// constraint.
#[derive(Default)]
pub(crate) struct Formula {
    pub(crate) soft: Clauses,
    pub(crate) hard: Clauses,
    pub(crate) optimum: Option<f64>,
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
