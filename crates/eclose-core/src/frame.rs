//! The coordinates that a search moves, in units that make their ranges alike.

use crate::{Kind, Reals};

/// A positive range is wide if its upper bound is more than this many times its lower one.
const WIDE: f64 = 500.0;

/// Some of the free coordinates of a box, each in a unit in which its range is from 1 to 2 wide.
///
/// The units are powers of two and nothing is shifted, so no digit of a point is lost on the way.
#[derive(Debug, Clone)]
pub struct Frame {
    /// The index in the space of each coordinate.
    pub indices: Vec<usize>,
    /// The lower bound of each coordinate.
    pub lower: Vec<f64>,
    /// The upper bound of each coordinate.
    pub upper: Vec<f64>,
    /// The distance between the values of a discrete coordinate, and zero for a continuous one.
    pub grids: Vec<f64>,
    units: Vec<f64>,
    /// The coordinates that are the logarithms of their genes, in ascending order.
    logarithms: Vec<usize>,
}

impl Frame {
    /// The free coordinates whose index is `wanted`.
    pub fn new(space: &Reals, wanted: impl Fn(usize) -> bool) -> Self {
        let mut indices = space.free_coordinates();
        indices.retain(|&index| wanted(index));
        let range = |&index: &usize| space.upper()[index] - space.lower()[index];
        let units: Vec<f64> = indices.iter().map(range).map(power_of_two_below).collect();
        let scaled = |length: &dyn Fn(usize) -> f64| {
            indices.iter().zip(&units).map(|(&index, unit)| length(index) / unit).collect()
        };
        Self {
            lower: scaled(&|index| space.lower()[index]),
            upper: scaled(&|index| space.upper()[index]),
            grids: scaled(&|index| f64::from(space.kinds()[index] != Kind::Continuous)),
            logarithms: Vec::new(),
            indices,
            units,
        }
    }

    /// With each wide continuous range on a logarithmic scale. Whoever writes a range such as
    /// 1e-8 to 1 may mean either scale, so the searches try both in turn.
    pub fn logarithmic(mut self) -> Self {
        for i in 0..self.len() {
            if self.grids[i] == 0.0 && self.lower[i] > 0.0 && self.upper[i] > WIDE * self.lower[i] {
                let [lower, upper] =
                    [self.lower[i], self.upper[i]].map(|x| libm::log(x * self.units[i]));
                let unit = power_of_two_below(upper - lower);
                (self.lower[i], self.upper[i], self.units[i]) = (lower / unit, upper / unit, unit);
                self.logarithms.push(i);
            }
        }
        self
    }

    /// With the bounds of each discrete coordinate at its outermost values, and not half a step on.
    pub fn without_margins(mut self) -> Self {
        for (i, grid) in self.grids.iter().enumerate() {
            self.lower[i] += grid / 2.0;
            self.upper[i] -= grid / 2.0;
        }
        self
    }

    /// The number of coordinates.
    #[inline]
    pub fn len(&self) -> usize {
        self.indices.len()
    }

    /// Whether there is no coordinate to move.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.indices.is_empty()
    }

    /// The distance between a coordinate's bounds.
    #[inline]
    pub fn range(&self, coordinate: usize) -> f64 {
        self.upper[coordinate] - self.lower[coordinate]
    }

    /// The size in proportion to which a coordinate at `x` is rounded on its way to the objective.
    #[inline]
    pub fn magnitude(&self, coordinate: usize, x: f64) -> f64 {
        x.abs() + if self.is_logarithm(coordinate) { 1.0 / self.units[coordinate] } else { 0.0 }
    }

    /// The value nearest to `x` that a coordinate can take, in a frame without margins.
    #[inline]
    pub fn nearest(&self, coordinate: usize, x: f64) -> f64 {
        let grid = self.grids[coordinate];
        let x = if grid > 0.0 { (x / grid).round() * grid } else { x };
        x.max(self.lower[coordinate]).min(self.upper[coordinate])
    }

    /// One coordinate of the point that `genes` are in this frame.
    #[inline]
    pub fn coordinate(&self, coordinate: usize, genes: &[f64]) -> f64 {
        let gene = genes[self.indices[coordinate]];
        (if self.is_logarithm(coordinate) { libm::log(gene) } else { gene })
            / self.units[coordinate]
    }

    /// The point that `genes` are in this frame.
    pub fn read(&self, genes: &[f64]) -> Vec<f64> {
        (0..self.len()).map(|i| self.coordinate(i, genes)).collect()
    }

    /// Sets one of this frame's coordinates of `genes`, inside the box.
    #[inline]
    pub fn set(&self, coordinate: usize, x: f64, genes: &mut [f64], space: &Reals) {
        let (index, x) = (self.indices[coordinate], x * self.units[coordinate]);
        let gene = if self.is_logarithm(coordinate) { libm::exp(x) } else { x };
        genes[index] = gene.max(space.lower()[index]).min(space.upper()[index]);
    }

    /// Sets all of this frame's coordinates of `genes` to `point`, inside the box.
    #[inline]
    pub fn write(&self, point: &[f64], genes: &mut [f64], space: &Reals) {
        if self.len() == genes.len() && self.logarithms.is_empty() {
            for ((gene, x), unit) in genes.iter_mut().zip(point).zip(&self.units) {
                *gene = x * unit;
            }
            space.clamp(genes);
        } else {
            point.iter().enumerate().for_each(|(i, &x)| self.set(i, x, genes, space));
        }
    }

    #[inline]
    fn is_logarithm(&self, coordinate: usize) -> bool {
        self.logarithms.binary_search(&coordinate).is_ok()
    }
}

/// The largest normal power of two that is no larger than `number`, or else the smallest one.
pub fn power_of_two_below(number: f64) -> f64 {
    f64::from_bits(number.to_bits() & f64::INFINITY.to_bits()).max(f64::MIN_POSITIVE)
}
