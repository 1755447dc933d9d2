//! The coordinates that a search moves, in units that make their ranges alike.

use eclose_core::Reals;

/// Some of the free coordinates of a box, each in a unit in which its range is from 1 to 2 wide.
///
/// The units are powers of two and nothing is shifted, so no digit of a point is lost on the way.
#[derive(Debug, Clone)]
pub(crate) struct Frame {
    /// The index in the space of each coordinate.
    pub(crate) indices: Vec<usize>,
    pub(crate) units: Vec<f64>,
    pub(crate) lower: Vec<f64>,
    pub(crate) upper: Vec<f64>,
}

impl Frame {
    /// The free coordinates whose index is `wanted`.
    pub(crate) fn new(space: &Reals, wanted: impl Fn(usize) -> bool) -> Self {
        let mut indices = space.free_coordinates();
        indices.retain(|&index| wanted(index));
        let range = |&index: &usize| space.upper()[index] - space.lower()[index];
        let units: Vec<f64> = indices.iter().map(range).map(power_of_two_below).collect();
        let scaled = |corner: &[f64]| {
            indices.iter().zip(&units).map(|(&i, unit)| corner[i] / unit).collect()
        };
        Self { lower: scaled(space.lower()), upper: scaled(space.upper()), indices, units }
    }

    pub(crate) fn len(&self) -> usize {
        self.indices.len()
    }

    pub(crate) fn range(&self, coordinate: usize) -> f64 {
        self.upper[coordinate] - self.lower[coordinate]
    }

    /// The point that `genes` are in this frame.
    pub(crate) fn read(&self, genes: &[f64]) -> Vec<f64> {
        self.indices.iter().zip(&self.units).map(|(&index, unit)| genes[index] / unit).collect()
    }

    /// Sets this frame's coordinates of `genes` to `point`, and keeps them inside the box.
    #[inline]
    pub(crate) fn write(&self, point: &[f64], genes: &mut [f64], space: &Reals) {
        if self.len() == genes.len() {
            for ((gene, x), unit) in genes.iter_mut().zip(point).zip(&self.units) {
                *gene = x * unit;
            }
        } else {
            for ((&index, x), unit) in self.indices.iter().zip(point).zip(&self.units) {
                genes[index] = x * unit;
            }
        }
        space.clamp(genes);
    }
}

/// The largest normal power of two that is no larger than `number`, or else the smallest one.
pub(crate) fn power_of_two_below(number: f64) -> f64 {
    f64::from_bits(number.to_bits() & f64::INFINITY.to_bits()).max(f64::MIN_POSITIVE)
}
