//! What a search space must provide.

use std::fmt::Debug;

use crate::{Error, Rng};

/// A set of points to search.
///
/// Algorithms hold a point as a slice of [`width`](Self::width) genes, and a batch as such slices
/// end to end. A genome that is not a vector is a single gene.
pub trait Space {
    /// One stored element of a point.
    type Gene: Clone + Default + Debug + PartialEq;
    /// A point as a closure sees it.
    type Point: ?Sized + ToOwned;

    /// The genes in a point: at least one.
    fn width(&self) -> usize;

    /// The number of variables, from which the default budget follows.
    fn dimension(&self) -> usize {
        self.width()
    }

    /// The number of different points, if it is finite and fits.
    fn size(&self) -> Option<u64> {
        None
    }

    /// Views genes as a point.
    fn point<'g>(&self, genes: &'g [Self::Gene]) -> &'g Self::Point;

    /// The genes of a point that a user gave, or why it is not in the space.
    fn genes(&self, point: &Self::Point) -> Result<Vec<Self::Gene>, Error>;

    /// The genes of a starting guess that belongs to the space.
    fn start(&self) -> Option<Vec<Self::Gene>> {
        None
    }

    /// Overwrites `genes` with a random point.
    fn sample(&self, genes: &mut [Self::Gene], rng: &mut Rng);

    /// Moves `genes` to a random point nearby. The way from one point to a better one, `from` and
    /// `to`, suggests a direction and a distance. By default any point is nearby.
    fn vary(
        &self,
        genes: &mut [Self::Gene],
        _from: &[Self::Gene],
        _to: &[Self::Gene],
        rng: &mut Rng,
    ) {
        self.sample(genes, rng);
    }

    /// Appends bytes that two points share only if they are the same point.
    fn identify(&self, genes: &[Self::Gene], identity: &mut Vec<u8>);

    /// Whether an algorithm may give these genes to the evaluator. Debug builds check it.
    fn contains(&self, genes: &[Self::Gene]) -> bool {
        genes.len() == self.width()
    }

    /// Whether [`snap`](Self::snap) can change anything.
    fn snaps(&self) -> bool {
        false
    }

    /// Moves genes to the nearest point that the objective accepts. The evaluator does this to a
    /// copy, so that algorithms may treat whole numbers as real.
    fn snap(&self, _genes: &mut [Self::Gene]) {}
}
