//! The dense linear algebra of CMA-ES, its surrogate and the quasi-Newton search.
//!
//! Their matrices are small and change with every few evaluations, so nothing here allocates or
//! packs. Sums have a fixed order and nothing is fused, so every processor gives the same result.

use std::array::from_fn;
use std::ops::{Index, IndexMut, Range};

use crate::simd::level;
use fearless_simd::{dispatch, f64x8, prelude::*};
use fearless_simd_macros::simd;

/// The columns of the block that a product keeps in registers.
const WIDE: usize = 8;
/// The rows of that block.
const TALL: usize = 4;

/// A row-major matrix, padded with zeros to whole blocks.
///
/// A factor is upper triangular, and is made from the upper triangle alone.
#[derive(Debug, Clone, Default)]
pub struct Matrix {
    rows: usize,
    columns: usize,
    stride: usize,
    cells: Vec<f64>,
}

impl Matrix {
    pub fn zeros(rows: usize, columns: usize) -> Self {
        let mut matrix = Self::default();
        matrix.reset(rows, columns);
        matrix
    }

    pub fn identity(size: usize) -> Self {
        let mut matrix = Self::zeros(size, size);
        (0..size).for_each(|i| matrix[(i, i)] = 1.0);
        matrix
    }

    /// Becomes a matrix of zeros, in the memory that it has.
    pub fn reset(&mut self, rows: usize, columns: usize) {
        (self.rows, self.columns) = (rows, columns);
        self.stride = columns.max(1).next_multiple_of(WIDE);
        self.cells.clear();
        self.cells.resize(rows.next_multiple_of(TALL) * self.stride, 0.0);
    }

    /// Becomes a copy of `other`, in the memory that it has.
    pub fn copy_from(&mut self, other: &Self) {
        (self.rows, self.columns, self.stride) = (other.rows, other.columns, other.stride);
        self.cells.clone_from(&other.cells);
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    #[inline(always)]
    pub fn row(&self, index: usize) -> &[f64] {
        &self.cells[index * self.stride..][..self.columns]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, index: usize) -> &mut [f64] {
        &mut self.cells[index * self.stride..][..self.columns]
    }

    /// Becomes `left` × `factor`.
    pub fn set_product(&mut self, left: &Self, factor: &Self) {
        dispatch!(level(), simd => product(simd, self, left, factor));
    }

    /// Adds `scale` × `vector` × this matrix to `sum`.
    pub fn add_product(&self, sum: &mut [f64], scale: f64, vector: &[f64]) {
        for (row, x) in vector.iter().enumerate() {
            add_scaled(sum, scale * x, self.row(row));
        }
    }

    /// Becomes `keep` × itself + `left`ᵀ × `right`, which must be symmetric.
    pub fn add_gram(&mut self, keep: f64, left: &Self, right: &Self) {
        dispatch!(level(), simd => gram(simd, self, keep, left, right));
    }

    /// Becomes the Cholesky factor U of `symmetric` = UᵀU, if that is positive definite.
    #[must_use]
    pub fn set_factor(&mut self, symmetric: &Self) -> bool {
        self.copy_from(symmetric);
        dispatch!(level(), simd => cholesky(simd, self))
    }

    /// Turns the factor of A into that of A + `row`ᵀ `row`, and spoils `row`.
    pub fn absorb(&mut self, row: &mut [f64]) {
        dispatch!(level(), simd => rotate_in(simd, self, row));
    }

    /// Solves Uᵀx = `vector` in place.
    pub fn solve_transposed(&self, vector: &mut [f64]) {
        for i in 0..vector.len() {
            let x = vector[i] / self[(i, i)];
            vector[i] = x;
            add_scaled(&mut vector[i + 1..], -x, &self.row(i)[i + 1..]);
        }
    }

    /// Solves Ux = `vector` in place, where U is as much of the factor as `vector` is long.
    pub fn solve(&self, vector: &mut [f64]) {
        for i in (0..vector.len()).rev() {
            let known = dot(&vector[i + 1..], &self.row(i)[i + 1..vector.len()]);
            vector[i] = (vector[i] - known) / self[(i, i)];
        }
    }
}

impl Index<(usize, usize)> for Matrix {
    type Output = f64;

    #[inline(always)]
    fn index(&self, (row, column): (usize, usize)) -> &f64 {
        &self.cells[row * self.stride + column]
    }
}

impl IndexMut<(usize, usize)> for Matrix {
    #[inline(always)]
    fn index_mut(&mut self, (row, column): (usize, usize)) -> &mut f64 {
        &mut self.cells[row * self.stride + column]
    }
}

/// The dot product of two slices of one length.
#[inline(always)]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a_chunks, a_rest), (b_chunks, b_rest)) = (a.as_chunks::<WIDE>(), b.as_chunks::<WIDE>());
    let mut sums = [0.0; WIDE];
    for (a, b) in a_chunks.iter().zip(b_chunks) {
        sums = from_fn(|lane| sums[lane] + a[lane] * b[lane]);
    }
    let halves: [f64; 4] = from_fn(|lane| sums[lane] + sums[lane + 4]);
    let whole = (halves[0] + halves[2]) + (halves[1] + halves[3]);
    a_rest.iter().zip(b_rest).fold(whole, |sum, (a, b)| sum + a * b)
}

/// Adds `scale` × `vector` to `sum`.
#[inline(always)]
pub fn add_scaled(sum: &mut [f64], scale: f64, vector: &[f64]) {
    sum.iter_mut().zip(vector).for_each(|(sum, x)| *sum += scale * x);
}

/// The largest size of any element.
pub fn largest(vector: &[f64]) -> f64 {
    vector.iter().fold(0.0, |most, x| x.abs().max(most))
}

#[inline(always)]
fn load<S: Simd>(simd: S, matrix: &Matrix, row: usize, column: usize) -> f64x8<S> {
    f64x8::from_slice(simd, &matrix.cells[row * matrix.stride + column..][..WIDE])
}

#[inline(always)]
fn store<S: Simd>(block: f64x8<S>, matrix: &mut Matrix, row: usize, column: usize) {
    block.store_slice(&mut matrix.cells[row * matrix.stride + column..][..WIDE]);
}

/// A block of `left`ᵀ × `right`, summed over the rows in `depth`.
#[inline(always)]
fn transposed_block<S: Simd>(
    simd: S,
    (left, row): (&Matrix, usize),
    (right, column): (&Matrix, usize),
    depth: Range<usize>,
) -> [f64x8<S>; TALL] {
    let mut sums = [f64x8::splat(simd, 0.0); TALL];
    for k in depth {
        let scales = &left.cells[k * left.stride + row..][..TALL];
        let numbers = load(simd, right, k, column);
        for (sum, &scale) in sums.iter_mut().zip(scales) {
            *sum += numbers * scale;
        }
    }
    sums
}

#[simd]
fn product<S: Simd>(simd: S, out: &mut Matrix, left: &Matrix, factor: &Matrix) {
    for column in (0..factor.columns).step_by(WIDE) {
        let depth = factor.rows.min(column + WIDE);
        for row in (0..left.rows).step_by(TALL) {
            let scales: [&[f64]; TALL] = from_fn(|i| &left.row(row + i)[..depth]);
            let mut sums = [f64x8::splat(simd, 0.0); TALL];
            for k in 0..depth {
                let numbers = load(simd, factor, k, column);
                for (sum, scales) in sums.iter_mut().zip(scales) {
                    *sum += numbers * scales[k];
                }
            }
            for (i, sum) in sums.into_iter().enumerate() {
                store(sum, out, row + i, column);
            }
        }
    }
}

#[simd]
fn gram<S: Simd>(simd: S, out: &mut Matrix, keep: f64, left: &Matrix, right: &Matrix) {
    // So many rows at a time stay in the fastest cache.
    const BAND: usize = 64;
    for first in (0..left.rows).step_by(BAND) {
        let keep = if first == 0 { keep } else { 1.0 };
        for row in (0..out.rows).step_by(TALL) {
            for column in (row / WIDE * WIDE..out.columns).step_by(WIDE) {
                let depth = first..left.rows.min(first + BAND);
                let sums = transposed_block(simd, (left, row), (right, column), depth);
                for (i, sum) in sums.into_iter().enumerate() {
                    store(load(simd, out, row + i, column) * keep + sum, out, row + i, column);
                }
            }
        }
    }
}

#[simd]
fn cholesky<S: Simd>(simd: S, factor: &mut Matrix) -> bool {
    let (size, stride) = (factor.rows, factor.stride);
    for top in (0..size).step_by(TALL) {
        let columns = (top / WIDE * WIDE..size).step_by(WIDE);
        for column in columns.clone() {
            let known = transposed_block(simd, (factor, top), (factor, column), 0..top);
            for (i, known) in known.into_iter().enumerate() {
                store(load(simd, factor, top + i, column) - known, factor, top + i, column);
            }
        }
        let bottom = size.min(top + TALL);
        for row in top..bottom {
            let pivot = factor[(row, row)];
            if !(pivot > 0.0 && pivot < f64::INFINITY) {
                return false;
            }
            let inverse_root = 1.0 / pivot.sqrt();
            let below: [f64; TALL] = from_fn(|i| factor[(row, top + i)] * inverse_root);
            for column in columns.clone() {
                let finished = load(simd, factor, row, column) * inverse_root;
                store(finished, factor, row, column);
                for later in row + 1..bottom {
                    let rest = load(simd, factor, later, column) - finished * below[later - top];
                    store(rest, factor, later, column);
                }
            }
            factor.cells[row * stride..][..row].fill(0.0);
        }
    }
    true
}

/// One Givens rotation for each row of the factor.
#[simd]
fn rotate_in<S: Simd>(_simd: S, factor: &mut Matrix, row: &mut [f64]) {
    for i in 0..factor.rows {
        let (old, new) = (factor[(i, i)], row[i]);
        let length = (old * old + new * new).sqrt();
        let (cosine, sine) = (old / length, new / length);
        for (old, new) in factor.row_mut(i)[i..].iter_mut().zip(&mut row[i..]) {
            (*old, *new) = (cosine * *old + sine * *new, cosine * *new - sine * *old);
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::seeded;
    use crate::simd::levels;
    use ndarray::{Array1, Array2, s};
    use rand::RngExt;

    use super::*;

    fn random(rows: usize, columns: usize) -> Matrix {
        let (mut matrix, mut rng) = (Matrix::zeros(rows, columns), seeded(rows as u64));
        (0..rows).for_each(|row| matrix.row_mut(row).fill_with(|| rng.random_range(-1.0..1.0)));
        matrix
    }

    fn plain(matrix: &Matrix) -> Array2<f64> {
        Array2::from_shape_fn((matrix.rows, matrix.columns), |cell| matrix[cell])
    }

    fn assert_close(actual: &Array2<f64>, expected: &Array2<f64>) {
        actual.iter().zip(expected).for_each(|(a, b)| assert!((a - b).abs() < 1e-9));
    }

    #[test]
    fn products_factors_and_solutions_agree_with_ndarray_at_every_size() {
        for size in [1, 2, 3, 4, 5, 8, 9, 13, 16, 37] {
            let data = random(2 * size + 3, size);
            let (mut square, mut factor) = (Matrix::identity(size), Matrix::default());
            square.add_gram(0.5, &data, &data);
            assert!(factor.set_factor(&square));
            let expected = plain(&data).t().dot(&plain(&data)) + Array2::<f64>::eye(size) * 0.5;
            assert_close(&plain(&factor).t().dot(&plain(&factor)), &expected);

            let mut out = Matrix::zeros(data.rows, size);
            out.set_product(&data, &factor);
            assert_close(&plain(&out), &plain(&data).dot(&plain(&factor)));

            let mut solution = data.row(0).to_vec();
            factor.solve_transposed(&mut solution);
            factor.solve(&mut solution);
            for (a, b) in expected.dot(&Array1::from(solution)).iter().zip(data.row(0)) {
                assert!((a - b).abs() < 1e-9);
            }

            factor.absorb(&mut data.row(0).to_vec());
            let first = plain(&data).slice_move(s![..1, ..]);
            let grown = expected + first.t().dot(&first);
            assert_close(&plain(&factor).t().dot(&plain(&factor)), &grown);
        }
    }

    #[test]
    fn an_indefinite_matrix_has_no_factor() {
        let mut saddle = Matrix::identity(2);
        saddle[(0, 1)] = 2.0;
        assert!(!Matrix::default().set_factor(&saddle));
    }

    #[test]
    fn every_level_of_instructions_gives_the_same_bits() {
        let data = random(70, 21);
        let [low, middle, high] = levels().map(|level| {
            let mut factor = Matrix::identity(21);
            let mut out = Matrix::zeros(70, 21);
            dispatch!(level, simd => gram(simd, &mut factor, 0.3, &data, &data));
            assert!(dispatch!(level, simd => cholesky(simd, &mut factor)));
            dispatch!(level, simd => rotate_in(simd, &mut factor, &mut data.row(1).to_vec()));
            dispatch!(level, simd => product(simd, &mut out, &data, &factor));
            out.cells
        });
        assert!(low == middle && low == high);
    }
}
