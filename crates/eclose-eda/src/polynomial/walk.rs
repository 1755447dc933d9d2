//! A point that moves over the model by single flips, and always knows what each flip would do.

use eclose_core::{Bits, Cost, Space};

use super::terms::Polynomial;

/// A term, as one of its bits sees it.
#[derive(Clone, Copy)]
struct Incidence {
    coefficient: f64,
    output: u32,
    /// Where its other bits are in `Walk::partners`.
    start: u32,
    len: u32,
}

pub(super) struct Walk {
    incidences: Vec<Vec<Incidence>>,
    partners: Vec<u32>,
    pub(super) flips: Vec<u64>,
    /// The value, and then the constraints.
    pub(super) outputs: Vec<f64>,
    /// For each bit and output, what flipping the bit would add to it.
    pub(super) rises: Vec<f64>,
    /// Roughly, the numbers that have been read.
    pub(super) work: u64,
}

impl Walk {
    /// Starts at the base point.
    pub(super) fn new(model: &[Polynomial], space: &Bits) -> Self {
        let (mut incidences, mut partners) = (vec![Vec::new(); space.dimension()], Vec::new());
        for (polynomial, output) in model.iter().zip(0..) {
            for term in polynomial.terms() {
                for &bit in &term.bits {
                    let (start, len) = (partners.len() as u32, term.bits.len() as u32 - 1);
                    partners.extend(term.bits.iter().filter(|&&other| other != bit));
                    let coefficient = term.coefficient;
                    incidences[bit as usize].push(Incidence { coefficient, output, start, len });
                }
            }
        }
        let linear = |bit: usize| model.iter().map(move |polynomial| polynomial.linear[bit]);
        Self {
            incidences,
            partners,
            flips: vec![0; space.width()],
            outputs: model.iter().map(|polynomial| polynomial.constant).collect(),
            rises: (0..space.dimension()).flat_map(linear).collect(),
            work: 0,
        }
    }

    pub(super) fn bits(&self) -> usize {
        self.incidences.len()
    }

    pub(super) fn flip(&mut self, bit: usize) {
        let Self { incidences, partners, flips, outputs, rises, work } = self;
        let count = outputs.len();
        let direction = if Bits::get(flips, bit) { -1.0 } else { 1.0 };
        Bits::flip(flips, bit);
        for (output, rise) in outputs.iter_mut().zip(&mut rises[bit * count..]) {
            *output += *rise;
            *rise = -*rise;
        }
        for &Incidence { coefficient, output, start, len } in &incidences[bit] {
            let others = &partners[start as usize..][..len as usize];
            let is_off = |other: u32| usize::from(!Bits::get(flips, other as usize));
            let off: usize = others.iter().map(|&other| is_off(other)).sum();
            // A bit's flip switches the term if all the term's other bits are on.
            for &other in others {
                let switch =
                    [[0.0, -1.0], [0.0, 1.0]][is_off(other)][usize::from(off == is_off(other))];
                rises[other as usize * count + output as usize] += switch * direction * coefficient;
            }
            *work += u64::from(len);
        }
    }

    /// The sizes of an output's rises in rising order, without those that are all but 0.
    pub(super) fn rise_sizes(&self, output: usize) -> Vec<f64> {
        let rises = self.rises.iter().skip(output).step_by(self.outputs.len());
        let mut sizes: Vec<f64> = rises.map(|rise| rise.abs()).collect();
        sizes.sort_by(f64::total_cmp);
        let largest = sizes[sizes.len() - 1];
        sizes.retain(|&size| size > 1e-9 * largest);
        sizes
    }
}

/// The cost of a value and its constraints.
pub(super) fn cost(outputs: &[f64]) -> Cost {
    Cost::with_violation(outputs[0], outputs[1..].iter().fold(0.0, |sum, g| sum + g.max(0.0)))
}
