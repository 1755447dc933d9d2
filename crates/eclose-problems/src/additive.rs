//! A sum of small functions of a few bits each, given as tables.

use eclose_core::{Bits, Rng};
use rand::seq::SliceRandom;

use crate::Function;

/// The most bits in one table.
pub(crate) const MAX_ORDER: usize = 20;

/// The most entries in all tables of a generated instance: 800 MB.
pub(crate) const MAX_ENTRIES: usize = 100_000_000;

#[derive(Default)]
pub(crate) struct Additive {
    /// Runs of tables with equally many bits, so that the usual sizes get unrolled loops.
    runs: Vec<Tables>,
    pub(crate) optimum: Option<f64>,
}

struct Tables {
    order: usize,
    variables: Vec<u32>,
    entries: Vec<f64>,
}

impl Additive {
    /// Adds a table of one bit or more. The first is the most significant bit of its index.
    pub(crate) fn push(&mut self, variables: &[u32], entries: &[f64]) {
        let order = variables.len();
        if self.runs.last().is_none_or(|run| run.order != order) {
            self.runs.push(Tables { order, variables: Vec::new(), entries: Vec::new() });
        }
        let run = self.runs.last_mut().expect("one was just added");
        run.variables.extend_from_slice(variables);
        run.entries.extend_from_slice(entries);
    }

    /// A bound on the size of any value, and of any partial sum on the way to it.
    pub(crate) fn largest_sum(&self) -> f64 {
        let tables = self.runs.iter().flat_map(|run| run.entries.chunks_exact(1 << run.order));
        tables.map(|entries| entries.iter().map(|entry| entry.abs()).fold(0.0, f64::max)).sum()
    }
}

impl Tables {
    #[inline(always)]
    fn sum(&self, order: usize, words: &[u64]) -> f64 {
        let tables = self.variables.chunks_exact(order).zip(self.entries.chunks_exact(1 << order));
        let bit = |variable: u32| usize::from(Bits::get(words, variable as usize));
        tables
            .map(|(variables, entries)| {
                entries[variables.iter().fold(0, |index, &variable| index << 1 | bit(variable))]
            })
            .sum()
    }
}

impl Function<Bits> for Additive {
    fn value(&self, words: &[u64]) -> f64 {
        self.runs.iter().fold(0.0, |sum, run| {
            sum + match run.order {
                2 => run.sum(2, words),
                3 => run.sum(3, words),
                4 => run.sum(4, words),
                5 => run.sum(5, words),
                order => run.sum(order, words),
            }
        })
    }

    fn optimum(&self) -> Option<f64> {
        self.optimum
    }
}

/// The positions of a string in random order.
pub(crate) fn shuffled_positions(bits: usize, rng: &mut Rng) -> Vec<u32> {
    let mut positions: Vec<u32> = (0..bits as u32).collect();
    positions.shuffle(rng);
    positions
}
