//! Points kept together, with their costs.

use ndarray::{Array2, ArrayView2, Axis};

use crate::{Cost, Error, check_range};

/// The most genes that a population may hold: 2 GB of words or numbers.
const MAX_GENES: usize = 250_000_000;

/// Refuses a number of points under `least`, or one that would not fit in memory.
pub fn check_population(name: &str, size: usize, least: usize, width: usize) -> Result<(), Error> {
    check_range(name, size, least..=(MAX_GENES / width).min(10_000_000))
}

/// One point and its cost.
#[derive(Debug, Clone, PartialEq)]
pub struct Individual<G> {
    /// The point.
    pub genes: Vec<G>,
    /// Its cost.
    pub cost: Cost,
}

impl<G: Clone> Individual<G> {
    /// A placeholder with no genes, which any valid point beats.
    pub fn none() -> Self {
        Self { genes: Vec::new(), cost: Cost::FAILED }
    }

    /// Becomes the given point, in the memory that it has.
    #[inline]
    pub fn set(&mut self, genes: &[G], cost: Cost) {
        genes.clone_into(&mut self.genes);
        self.cost = cost;
    }

    /// Becomes the given point if that is better, and says whether it was.
    #[inline]
    pub fn improve(&mut self, genes: &[G], cost: Cost) -> bool {
        let better = cost < self.cost;
        if better {
            self.set(genes, cost);
        }
        better
    }
}

/// Rows of equal width in one contiguous block, which keeps its memory when rows leave.
#[derive(Debug, Clone)]
pub struct Rows<G> {
    block: Array2<G>,
    len: usize,
}

impl<G: Clone + Default> Rows<G> {
    /// No rows yet, of `width` genes each.
    pub fn new(width: usize) -> Self {
        Self { block: Array2::default((0, width)), len: 0 }
    }

    /// The genes in a row.
    #[inline]
    pub fn width(&self) -> usize {
        self.block.ncols()
    }

    /// Sets the number of rows. What new rows hold is not specified.
    #[inline]
    pub fn resize(&mut self, len: usize) {
        if len > self.block.nrows() {
            // Rows that are pushed one at a time must not allocate for each.
            let rows = len.max(self.block.nrows() * 3 / 2);
            let more = Array2::default((rows - self.block.nrows(), self.width()));
            if self.block.is_empty() {
                self.block = more;
            } else {
                self.block.append(Axis(0), more.view()).expect("the widths are equal");
            }
        }
        self.len = len;
    }

    /// Adds a row at the end, and returns it to be filled.
    pub fn push(&mut self) -> &mut [G] {
        let index = self.len;
        if index == self.block.nrows() {
            // Room for more, so that few pushes allocate.
            self.resize(index + index / 2 + 1);
        }
        self.len = index + 1;
        self.row_mut(index)
    }

    /// Removes a row, and moves the last one into its place.
    pub fn swap_remove(&mut self, index: usize) {
        let (width, last) = (self.width(), self.len - 1);
        if index != last {
            let (rest, last_row) = self.all_mut().split_at_mut(last * width);
            rest[index * width..][..width].swap_with_slice(last_row);
        }
        self.len = last;
    }

    /// The rows as a matrix.
    pub fn view(&self) -> ArrayView2<'_, G> {
        self.block.slice_axis(Axis(0), (..self.len).into())
    }

    /// All rows end to end, as the evaluator takes a batch.
    #[inline]
    pub fn all(&self) -> &[G] {
        &self.block.as_slice().expect("rows are only appended")[..self.len * self.width()]
    }

    /// All rows end to end.
    #[inline]
    pub fn all_mut(&mut self) -> &mut [G] {
        let used = self.len * self.width();
        &mut self.block.as_slice_mut().expect("rows are only appended")[..used]
    }

    /// One row.
    #[inline]
    pub fn row(&self, index: usize) -> &[G] {
        &self.all()[index * self.width()..][..self.width()]
    }

    /// One row.
    #[inline]
    pub fn row_mut(&mut self, index: usize) -> &mut [G] {
        let width = self.width();
        &mut self.all_mut()[index * width..][..width]
    }
}

/// Points and their costs. [`Evaluator::evaluate_all`](crate::Evaluator::evaluate_all) fills in
/// the costs.
#[derive(Debug, Clone)]
pub struct Population<G> {
    /// One row for each member.
    pub points: Rows<G>,
    /// One cost for each member.
    pub costs: Vec<Cost>,
}

impl<G: Clone + Default> Population<G> {
    /// No members yet, of `width` genes each.
    pub fn new(width: usize) -> Self {
        Self { points: Rows::new(width), costs: Vec::new() }
    }

    /// The number of members.
    #[inline]
    pub fn len(&self) -> usize {
        self.costs.len()
    }

    /// Whether there are no members.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.costs.is_empty()
    }

    /// Sets the number of members. New ones count as failed until they are evaluated.
    #[inline]
    pub fn resize(&mut self, len: usize) {
        self.points.resize(len);
        self.costs.resize(len, Cost::FAILED);
    }

    /// Adds a member at the end.
    pub fn push(&mut self, genes: &[G], cost: Cost) {
        self.points.push().clone_from_slice(genes);
        self.costs.push(cost);
    }

    /// Replaces a member.
    #[inline]
    pub fn set(&mut self, index: usize, genes: &[G], cost: Cost) {
        self.points.row_mut(index).clone_from_slice(genes);
        self.costs[index] = cost;
    }

    /// Removes a member, and moves the last one into its place.
    pub fn swap_remove(&mut self, index: usize) {
        self.points.swap_remove(index);
        self.costs.swap_remove(index);
    }

    /// Removes all but the last `count` members.
    pub(crate) fn keep_last(&mut self, count: usize) {
        let (removed, width) = (self.len() - count, self.points.width());
        self.points.all_mut().rotate_left(removed * width);
        self.points.resize(count);
        self.costs.drain(..removed);
    }

    /// The index of the first member with the lowest cost, or 0 if there are none.
    #[inline]
    pub fn best(&self) -> usize {
        let costs = &self.costs;
        (1..costs.len()).fold(0, |best, i| if costs[i] < costs[best] { i } else { best })
    }

    /// The index of the last member with the highest cost, or 0 if there are none.
    #[inline]
    pub fn worst(&self) -> usize {
        let costs = &self.costs;
        (1..costs.len()).fold(0, |worst, i| if costs[i] < costs[worst] { worst } else { i })
    }
}
