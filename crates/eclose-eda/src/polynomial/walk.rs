//! A point that moves over the model by single flips, and always knows what each flip would do.

use eclose_core::{Bits, Cost, Space};

use super::terms::Polynomial;

/// A term, as one of its bits sees it.
#[derive(Clone, Copy)]
struct Incidence {
    coefficient: f64,
    /// Where its other bits are in `Walk::partners`.
    start: u32,
    len: u32,
}

/// Another bit of a term, and where in `Walk::rises` that bit's rise of the term's output is.
#[derive(Clone, Copy)]
struct Partner {
    bit: u32,
    rise: u32,
}

/// What flipping a bit would add to an output.
#[derive(Clone, Copy)]
pub(super) struct Rise {
    pub(super) output: usize,
    pub(super) size: f64,
}

pub(super) struct Walk {
    incidences: Vec<Vec<Incidence>>,
    partners: Vec<Partner>,
    /// For each bit in turn: its rise of the value, then of each constraint that depends on it.
    rises: Vec<Rise>,
    /// Where each bit's rises begin, and where the last one's end.
    starts: Vec<usize>,
    pub(super) flips: Vec<u64>,
    /// The value, and then the constraints.
    pub(super) outputs: Vec<f64>,
    /// The constraints that are violated.
    pub(super) violated: usize,
    /// Roughly, the numbers that have been read.
    pub(super) work: u64,
}

impl Walk {
    /// Starts at the base point.
    pub(super) fn new(model: &[Polynomial], space: &Bits) -> Self {
        let (mut rises, mut starts) = (Vec::new(), vec![0]);
        for bit in 0..space.dimension() {
            for (output, polynomial) in model.iter().enumerate() {
                let size = polynomial.linear[bit];
                if output == 0 || size != 0.0 || !polynomial.links(bit as u32).is_empty() {
                    rises.push(Rise { output, size });
                }
            }
            starts.push(rises.len());
        }
        let (mut incidences, mut partners) = (vec![Vec::new(); space.dimension()], Vec::new());
        for (output, polynomial) in model.iter().enumerate() {
            let partner = |&bit: &u32| {
                let (start, end) = (starts[bit as usize], starts[bit as usize + 1]);
                let rise = start + rises[start..end].partition_point(|rise| rise.output < output);
                Partner { bit, rise: rise as u32 }
            };
            for term in polynomial.terms() {
                for &bit in &term.bits {
                    let (start, len) = (partners.len() as u32, term.bits.len() as u32 - 1);
                    partners.extend(term.bits.iter().filter(|&&other| other != bit).map(partner));
                    incidences[bit as usize].push(Incidence {
                        coefficient: term.coefficient,
                        start,
                        len,
                    });
                }
            }
        }
        let outputs: Vec<f64> =
            model.iter().map(|output| output.constant + output.margin).collect();
        let violated = outputs[1..].iter().filter(|&&constraint| constraint > 0.0).count();
        let flips = vec![0; space.width()];
        Self { incidences, partners, rises, starts, flips, outputs, violated, work: 0 }
    }

    pub(super) fn bits(&self) -> usize {
        self.incidences.len()
    }

    /// What flipping a bit would add to the value, and to the constraints.
    pub(super) fn rises(&self, bit: usize) -> (f64, &[Rise]) {
        let rises = &self.rises[self.starts[bit]..self.starts[bit + 1]];
        (rises[0].size, &rises[1..])
    }

    pub(super) fn flip(&mut self, bit: usize) {
        let Self { incidences, partners, rises, starts, flips, outputs, violated, work } = self;
        let direction = if Bits::get(flips, bit) { -1.0 } else { 1.0 };
        Bits::flip(flips, bit);
        for Rise { output, size } in &mut rises[starts[bit]..starts[bit + 1]] {
            let is_violated = |outputs: &[f64]| usize::from(*output > 0 && outputs[*output] > 0.0);
            *violated -= is_violated(outputs);
            outputs[*output] += *size;
            *violated += is_violated(outputs);
            *size = -*size;
        }
        for &Incidence { coefficient, start, len } in &incidences[bit] {
            let others = &partners[start as usize..][..len as usize];
            let is_off = |other: &Partner| usize::from(!Bits::get(flips, other.bit as usize));
            let off: usize = others.iter().map(is_off).sum();
            // A bit's flip switches the term if all the term's other bits are on.
            for other in others {
                let switch =
                    [[0.0, -1.0], [0.0, 1.0]][is_off(other)][usize::from(off == is_off(other))];
                rises[other.rise as usize].size += switch * direction * coefficient;
            }
            *work += u64::from(len);
        }
    }

    /// The numbers that are read to weigh every flip once.
    pub(super) fn sweep_work(&self) -> u64 {
        (self.rises.len() + self.outputs.len()) as u64
    }

    /// For each output, the sizes of its rises in rising order, without those that are all but 0.
    pub(super) fn rise_sizes(&self) -> Vec<Vec<f64>> {
        let mut all = vec![Vec::new(); self.outputs.len()];
        self.rises.iter().for_each(|rise| all[rise.output].push(rise.size.abs()));
        for sizes in &mut all {
            sizes.sort_by(f64::total_cmp);
            let largest = sizes.last().copied().unwrap_or(0.0);
            sizes.retain(|&size| size > 1e-9 * largest);
        }
        all
    }
}

/// The cost of a value and its constraints.
pub(super) fn cost(outputs: &[f64]) -> Cost {
    Cost::with_violation(outputs[0], outputs[1..].iter().fold(0.0, |sum, g| sum + g.max(0.0)))
}
