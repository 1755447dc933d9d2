//! Stepwise regression by the sweep operator (Efroymson 1960; Goodnight 1979).
//!
//! It works on a quadratic model of the loss, so that adding, dropping or swapping a column, with
//! all the other weights refitted, is priced without a pass over the rows.

use ndarray::Array2;

/// A column that keeps less than this share of its curvature beside the chosen ones is taken to be
/// a combination of them. The cross-products are in single precision.
const COLLINEAR: f64 = 1e-4;
/// A move must save this many nats. Less would be rounding, or a threshold going to and fro.
const LEAST_SAVING: f64 = 0.1;
/// Two moves are enough to put one column in the place of two.
const MOVES_AFTER_DROP: usize = 2;

/// A Hessian bordered by a gradient, with the chosen columns swept out.
///
/// The border then holds the chosen columns' best weights, and the gradient that the others have left.
#[derive(Clone)]
pub(super) struct Tableau {
    matrix: Array2<f64>,
    diagonal: Vec<f64>,
    is_chosen: Vec<bool>,
}

/// Which columns are chosen, each with its weight.
pub(super) type Selection = Vec<(usize, f64)>;

impl Tableau {
    /// No column is chosen at first.
    pub(super) fn new(matrix: Array2<f64>) -> Self {
        let columns = matrix.nrows() - 1;
        Self { diagonal: matrix.diag().to_vec(), is_chosen: vec![false; columns], matrix }
    }

    /// Chooses a column, or lets it go.
    pub(super) fn toggle(&mut self, column: usize) {
        if !self.is_chosen[column] {
            // Rounding may leave a collinear column with no curvature at all.
            let least = (self.diagonal[column] * 1e-7).max(1e-9);
            self.matrix[(column, column)] = self.matrix[(column, column)].max(least);
        }
        let line = self.matrix.row(column).to_owned();
        let pivot = line[column];
        for (mut row, &factor) in self.matrix.rows_mut().into_iter().zip(&line) {
            row.scaled_add(-factor / pivot, &line);
        }
        let mut line = line / pivot.abs();
        line[column] = -1.0 / pivot;
        self.matrix.row_mut(column).assign(&line);
        self.matrix.column_mut(column).assign(&line);
        self.is_chosen[column] ^= true;
    }

    pub(super) fn border(&self, column: usize) -> f64 {
        self.matrix[(column, self.is_chosen.len())]
    }

    /// Chooses the next column, after all the earlier ones, and returns the combination of them all
    /// that is its part at right angles to those, with unit length. This is Gram–Schmidt.
    pub(super) fn orthonormalise(&mut self, column: usize) -> Vec<f64> {
        self.toggle(column);
        let length = (-self.matrix[(column, column)]).sqrt();
        (0..=column).map(|earlier| -self.matrix[(earlier, column)] / length).collect()
    }

    /// Makes the best move for as long as one pays, and returns the selection after each. If none
    /// does, it looks for a column whose loss the next moves would more than make up for.
    ///
    /// Column 0 stays. `fits` says whether a set of columns is within the limits of size.
    pub(super) fn select(
        &self,
        prices: &[f64],
        most_moves: usize,
        fits: impl Fn(&[usize]) -> bool,
    ) -> Vec<Selection> {
        let (path, _) = self.clone().descend(prices, most_moves, &fits);
        if !path.is_empty() {
            return path;
        }
        let after_dropping = |column: usize| {
            let (mut tableau, mut banning) = (self.clone(), prices.to_vec());
            banning[column] = f64::INFINITY;
            tableau.toggle(column);
            let (mut path, saving) = tableau.descend(&banning, MOVES_AFTER_DROP, &fits);
            Some((path.pop()?, saving + prices[column] - self.loss_by_dropping(column)))
        };
        let detours = self
            .chosen()
            .skip(1)
            .filter_map(after_dropping)
            .filter(|detour| detour.1 > LEAST_SAVING);
        detours
            .max_by(|one, other| one.1.total_cmp(&other.1))
            .map(|detour| detour.0)
            .into_iter()
            .collect()
    }

    /// The selection after each move, and the nats that they save in all.
    fn descend(
        &mut self,
        prices: &[f64],
        most_moves: usize,
        fits: impl Fn(&[usize]) -> bool,
    ) -> (Vec<Selection>, f64) {
        let (mut path, mut total) = (Vec::new(), 0.0);
        while path.len() < most_moves
            && let Some((columns, saving)) = self.best_move(prices, &fits)
        {
            columns.into_iter().flatten().for_each(|column| self.toggle(column));
            path.push(self.chosen().map(|column| (column, self.border(column))).collect());
            total += saving;
        }
        (path, total)
    }

    fn loss_by_dropping(&self, column: usize) -> f64 {
        self.border(column) * self.border(column) / -self.matrix[(column, column)] / 2.0
    }

    fn chosen(&self) -> impl Iterator<Item = usize> {
        (0..self.is_chosen.len()).filter(|&column| self.is_chosen[column])
    }

    /// The column to drop and the one to add, of which there may be just one, and the saving.
    fn best_move(
        &self,
        prices: &[f64],
        fits: impl Fn(&[usize]) -> bool,
    ) -> Option<([Option<usize>; 2], f64)> {
        let (mut best, mut best_saving) = (None, LEAST_SAVING);
        let mut consider = |dropped: Option<usize>, added: Option<usize>, saving: f64| {
            let after = || {
                self.chosen()
                    .filter(|&column| Some(column) != dropped)
                    .chain(added)
                    .collect::<Vec<_>>()
            };
            if saving > best_saving && fits(&after()) {
                (best, best_saving) = (Some([dropped, added]), saving);
            }
        };
        let saving_by_adding = |column: usize, gradient: f64, curvature: f64| {
            let is_new = curvature > COLLINEAR * self.diagonal[column];
            if is_new {
                gradient * gradient / curvature / 2.0 - prices[column]
            } else {
                f64::NEG_INFINITY
            }
        };
        let others = || (0..prices.len()).filter(|&column| !self.is_chosen[column]);
        for added in others() {
            consider(
                None,
                Some(added),
                saving_by_adding(added, self.border(added), self.matrix[(added, added)]),
            );
        }
        for dropped in self.chosen().skip(1) {
            let (weight, variance) = (self.border(dropped), -self.matrix[(dropped, dropped)]);
            let saving = prices[dropped] - self.loss_by_dropping(dropped);
            consider(Some(dropped), None, saving);
            for added in others() {
                let overlap = self.matrix[(dropped, added)];
                let gradient = self.border(added) + overlap * weight / variance;
                let curvature = self.matrix[(added, added)] + overlap * overlap / variance;
                consider(
                    Some(dropped),
                    Some(added),
                    saving + saving_by_adding(added, gradient, curvature),
                );
            }
        }
        best.map(|columns| (columns, best_saving))
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;
    use ndarray::{Array2, array};

    use super::*;

    /// The normal equations of columns, of which the last is the response.
    fn tableau(columns: Array2<f64>) -> Tableau {
        Tableau::new(columns.dot(&columns.t()))
    }

    #[test]
    fn sweeping_solves_least_squares_and_sweeping_again_undoes_it() {
        let mut tableau = tableau(array![[1., 1., 1., 1.], [0., 1., 2., 3.], [1., 3., 5., 7.]]);
        tableau.toggle(0);
        tableau.toggle(1);
        assert_abs_diff_eq!(
            [tableau.border(0), tableau.border(1)][..],
            [1.0, 2.0],
            epsilon = 1e-12
        );
        tableau.toggle(1);
        assert_abs_diff_eq!(tableau.border(0), 4.0, epsilon = 1e-12);
    }

    #[test]
    fn a_stand_in_is_swapped_for_the_true_column_when_there_is_no_room_for_both() {
        let mut tableau = tableau(array![
            [1., 1., 1., 1., 1.],
            [0., 0., 1., 1., 1.],
            [0., 0., 0., 1., 1.],
            [2., 2., 2., 12., 12.]
        ]);
        tableau.toggle(0);
        tableau.toggle(1);
        let path = tableau.select(&[0.0, 1.0, 1.0], 9, |columns| columns.len() <= 2);
        assert_eq!((path.len(), path[0][1].0), (1, 2));
        assert_abs_diff_eq!(path[0][1].1, 10.0, epsilon = 1e-9);
    }
}
