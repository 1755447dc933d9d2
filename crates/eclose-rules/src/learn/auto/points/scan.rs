//! Finds, for each feature, the factor that would most improve a parent basis function.
//!
//! This is the forward pass of MARS, on histograms as in gradient boosting. A candidate's gain is
//! that of a Newton step with all the present weights refitted (the score test), so what the model
//! already says is projected out. The sums that this takes are linear in the rows, and fit in two
//! vectors: one pass adds them up for each bin, and every cut and ramp follows from the bins.

use eclose_core::simd::level;
use fearless_simd::{dispatch, f32x16, prelude::*};
use fearless_simd_macros::simd;
use rayon::prelude::*;

use super::basis::{Basis, CoarseBins, Factor, Knots, Ramp};
use super::kernels::cell;
use super::problem::Problem;
use super::regression::{Fit, Predictor};
use super::stepwise::Tableau;
use crate::learn::auto::table::{BinnedTable, Term};
use crate::learn::bins::{BinSet, Check, Scale};
use crate::rows::{Block, LANES};

/// The features whose histograms are filled in one pass, and stay in the cache together.
const PANEL: usize = 16;
/// The lanes of the curvature and the gradient. The others hold products with the model's columns.
const CURVATURE: usize = 0;
const GRADIENT: usize = 1;
const FIRST_PRODUCT: usize = 2;
/// The model's columns that are projected out. Later ones only make the gains less exact.
const PROJECTED: usize = 2 * LANES - FIRST_PRODUCT;
/// The rows that one thread takes at a time.
const TASK_ROWS: usize = 4096;

/// For a candidate column `z`: `z'Hz`, `z'g`, and `z'Hq` for orthonormal `q` that span the model.
type Stored = [Block<f32>; 2];

#[derive(Clone, Copy)]
struct Sums<S: Simd>(f32x16<S>, f32x16<S>);

impl<S: Simd> Sums<S> {
    #[inline(always)]
    fn load(simd: S, stored: &Stored) -> Self {
        Self(stored[0].load(simd), stored[1].load(simd))
    }

    #[inline(always)]
    fn zero(simd: S) -> Self {
        Self::load(simd, &Stored::default())
    }

    #[inline(always)]
    fn store(self) -> Stored {
        [Block(self.0.to_array()), Block(self.1.to_array())]
    }

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1)
    }

    #[inline(always)]
    fn times(self, factor: f32) -> Self {
        Self(self.0 * factor, self.1 * factor)
    }

    #[inline(always)]
    fn dot(self, other: Self) -> f32 {
        (self.0 * other.0 + self.1 * other.1).reduce_sum()
    }
}

/// Each row's coarse bins of a few features, as positions in one histogram.
pub(super) struct Panel {
    features: std::ops::Range<usize>,
    positions: Vec<u16>,
}

pub(super) fn panels(table: &BinnedTable<'_>, coarse: &[CoarseBins]) -> Vec<Panel> {
    // Panels of one width, since in a narrow one each sum waits for the last.
    let width = coarse.len().div_ceil(coarse.len().div_ceil(PANEL));
    let panel = |first: usize| {
        let features = first..coarse.len().min(first + width);
        let mut positions = vec![0; table.layout.sources.len() * features.len()];
        let mut start = 0;
        for (offset, feature) in features.clone().enumerate() {
            let cells = positions[offset..].iter_mut().step_by(features.len());
            for (position, &bin) in cells.zip(&table.features[feature].bins) {
                *position = start + u16::from(coarse[feature].of_bin[usize::from(bin)]);
            }
            start += coarse[feature].len() as u16;
        }
        Panel { features, positions }
    };
    (0..coarse.len()).into_par_iter().step_by(width).map(panel).collect()
}

/// A basis function to multiply by new factors.
pub(super) struct Parent {
    pub(super) basis: Basis,
    /// The model's lines that are this times one factor: its feature, and the line's column.
    pub(super) children: Vec<(usize, usize)>,
    pub(super) takes_ramps: bool,
}

/// A factor for a parent, and the nats that the product would save.
#[derive(Clone, Copy)]
pub(super) struct Found {
    pub(super) factor: Factor,
    pub(super) gain: f64,
    /// Whether that is in place of one of the parent's children, and not beside it.
    pub(super) replaces_child: bool,
}

/// What leaving one column out of the model would free.
#[derive(Clone, Copy, Default)]
struct Omission {
    /// The direction that only this column spans.
    direction: Stored,
    /// Its weight over its standard error.
    z_score: f32,
}

/// A fit, made ready for scans.
pub(super) struct Scanner {
    rows: Vec<Stored>,
    omissions: Vec<Omission>,
}

impl Scanner {
    pub(super) fn new(fit: &Fit, predictors: &[Predictor<'_>]) -> Self {
        let predictors = &predictors[..predictors.len().min(PROJECTED)];
        let mut tableau = Tableau::new(fit.newton_system(predictors));
        // For each column, its part in each orthonormal one.
        let mut parts = vec![Stored::default(); predictors.len()];
        for (column, lane) in (0..predictors.len()).zip(FIRST_PRODUCT..) {
            for (parts, part) in parts.iter_mut().zip(tableau.orthonormalise(column)) {
                parts[lane / LANES].0[lane % LANES] = part as f32;
            }
        }
        let omission = |(parts, &weight): (&Stored, &f64)| {
            let error =
                parts.iter().flat_map(|block| block.0).map(|part| part * part).sum::<f32>().sqrt();
            Omission {
                direction: parts.map(|block| Block(block.0.map(|part| part / error))),
                z_score: weight as f32 / error,
            }
        };
        let mut rows = vec![Stored::default(); fit.scores.len() * LANES];
        rows.par_chunks_mut(TASK_ROWS).enumerate().for_each(|(task, rows)| {
            dispatch!(level(), simd => fill_rows(simd, fit, predictors, &parts, task * TASK_ROWS, rows));
        });
        Self { rows, omissions: parts.iter().zip(&fit.weights).map(omission).collect() }
    }

    pub(super) fn scan(
        &self,
        problem: &Problem<'_>,
        panels: &[Panel],
        parent: &Parent,
    ) -> Vec<Found> {
        let mut rows = Vec::new();
        let ramp = parent
            .basis
            .ramp
            .map(|ramp| (problem.ramp_by_bin(ramp), &problem.table.features[ramp.feature].bins));
        problem.table.cover(&parent.basis.terms).for_each(|row| {
            let value = ramp.as_ref().map_or(1.0, |(values, bins)| values[usize::from(bins[row])]);
            if value > 0.0 {
                rows.push((row as u32, value));
            }
        });
        let of_panel = |panel: &Panel| {
            let mut found = Vec::new();
            dispatch!(level(), simd => scan_panel(simd, self, problem, parent, panel, &rows, &mut found));
            found
        };
        panels.par_iter().flat_map_iter(of_panel).collect()
    }
}

#[simd]
fn fill_rows<S: Simd>(
    simd: S,
    fit: &Fit,
    predictors: &[Predictor<'_>],
    parts: &[Stored],
    first: usize,
    rows: &mut [Stored],
) {
    let precision = (1.0 / fit.residuals.variance) as f32;
    let only = |lane: usize| f32x16::from_fn(simd, |other| f32::from(other == lane));
    let (curvature_lane, gradient_lane) = (only(CURVATURE), only(GRADIENT));
    // Four rows at a time hide the latency of each sum.
    for (row, rows) in (first..).step_by(4).zip(rows.as_chunks_mut::<4>().0) {
        let mut sums = [Sums(curvature_lane, f32x16::splat(simd, 0.0)); 4];
        for (predictor, parts) in predictors.iter().zip(parts) {
            let cells = &predictor.column[row / LANES].0[row % LANES..][..4];
            for (sums, &cell) in sums.iter_mut().zip(cells) {
                *sums = sums.plus(Sums::load(simd, parts).times(cell));
            }
        }
        for ((row, stored), sums) in (row..).zip(rows).zip(sums) {
            let mut sums = sums.times(cell(&fit.residuals.curvature, row) * precision);
            sums.0 += gradient_lane * (cell(&fit.residuals.gradient, row) * precision);
            *stored = sums.store();
        }
    }
}

#[simd]
fn scan_panel<S: Simd>(
    simd: S,
    scanner: &Scanner,
    problem: &Problem<'_>,
    parent: &Parent,
    panel: &Panel,
    rows: &[(u32, f32)],
    found: &mut Vec<Found>,
) {
    let coarse = &problem.coarse[panel.features.clone()];
    let mut histogram = vec![Stored::default(); coarse.iter().map(CoarseBins::len).sum()];
    let is_curvature = f32x16::from_fn(simd, |lane| lane as f32).simd_eq(CURVATURE as f32);
    for &(row, value) in rows {
        let mut sums = Sums::load(simd, &scanner.rows[row as usize]).times(value);
        sums.0 = is_curvature.select(sums.0 * value, sums.0);
        for &position in &panel.positions[row as usize * coarse.len()..][..coarse.len()] {
            let bin = &mut histogram[usize::from(position)];
            *bin = Sums::load(simd, bin).plus(sums).store();
        }
    }

    let mut rest = &histogram[..];
    for (feature, coarse) in panel.features.clone().zip(coarse) {
        let bins;
        (bins, rest) = rest.split_at(coarse.len());
        let children = parent.children.iter().filter(|child| child.0 == feature);
        let omissions = children.filter_map(|child| scanner.omissions.get(child.1));
        for omission in omissions.map(Some).chain([None]) {
            let judge = Judge::new(simd, omission);
            let mut keep = |(gain, factor): (f32, Option<Factor>)| {
                found.extend(factor.map(|factor| Found {
                    factor,
                    gain: gain.into(),
                    replaces_child: omission.is_some(),
                }));
            };
            keep(best_term(simd, &judge, problem, parent, feature, bins));
            if let Some(knots) = coarse.knots.as_ref().filter(|_| parent.takes_ramps) {
                keep(best_ramp(simd, &judge, problem, parent, feature, knots, bins));
            }
        }
    }
}

/// Turns a candidate's sums into its gain.
struct Judge<S: Simd> {
    /// 1 in the lanes of the products, among the first sixteen.
    products: f32x16<S>,
    omitted: Option<(Sums<S>, f32)>,
}

impl<S: Simd> Judge<S> {
    #[inline(always)]
    fn new(simd: S, omission: Option<&Omission>) -> Self {
        Self {
            products: f32x16::from_fn(simd, |lane| f32::from(lane >= FIRST_PRODUCT)),
            omitted: omission
                .map(|omission| (Sums::load(simd, &omission.direction), omission.z_score)),
        }
    }

    /// `curvature` is `z'Hz` with the ridge, which for a ramp is not the sum in its lane.
    #[inline(always)]
    fn gain(&self, sums: Sums<S>, curvature: f32) -> f32 {
        /// Single precision cannot tell a smaller share of the curvature from none.
        const ROUNDING: f32 = 1e-4;
        let (mut gradient, mut left) =
            (sums.0[GRADIENT], curvature - sums.dot(Sums(sums.0 * self.products, sums.1)));
        let mut lost = 0.0;
        if let Some((direction, z_score)) = self.omitted {
            let overlap = sums.dot(direction);
            gradient += overlap * z_score;
            left += overlap * overlap;
            lost = z_score * z_score;
        }
        (gradient * gradient / left.max(ROUNDING * curvature) - lost) / 2.0
    }
}

/// The best condition on a feature, by its gain less the price of any further categories.
#[inline(always)]
fn best_term<S: Simd>(
    simd: S,
    judge: &Judge<S>,
    problem: &Problem<'_>,
    parent: &Parent,
    feature: usize,
    bins: &[Stored],
) -> (f32, Option<Factor>) {
    let (coarse, binned) = (&problem.coarse[feature], &problem.table.features[feature]);
    let (present, missing) = (&bins[..bins.len() - 1], Sums::load(simd, &bins[bins.len() - 1]));
    let ridge = problem.ridge(false) as f32;
    let (mut best, mut best_worth) = ((0.0, None), 0.0);
    // On a tie the earlier check stays, and the plainer ones come first.
    let mut consider = std::convert::identity(
        #[inline(always)]
        |check: Check, sums: Sums<S>, surcharge: f32| {
            let gain = judge.gain(sums, sums.0[CURVATURE] + ridge);
            if gain - surcharge > best_worth {
                (best, best_worth) = (
                    (gain, Some(Factor::Term(Term { feature, check }))),
                    1.001 * (gain - surcharge),
                );
            }
        },
    );
    let mut all = Sums::zero(simd);
    for bin in present {
        all = all.plus(Sums::load(simd, bin));
    }
    if coarse.has_missing {
        consider(Check::Missing, missing, 0.0);
        consider(Check::Present, all, 0.0);
    }
    if let Scale::Cuts(_) = binned.scale {
        let mut below = Sums::zero(simd);
        for (bin, &end) in present.iter().zip(&coarse.ends).take(present.len() - 1) {
            below = below.plus(Sums::load(simd, bin));
            consider(Check::Above(end), all.plus(below.times(-1.0)), 0.0);
            consider(Check::AtMost(end), below, 0.0);
        }
        return best;
    }

    let named = &present[..binned.splits()];
    for (bin, sums) in (0..).zip(named) {
        consider(Check::Is(bin), Sums::load(simd, sums), 0.0);
    }
    if named.len() > 2 {
        for (bin, sums) in (0..).zip(named) {
            consider(Check::IsNot(bin), all.plus(Sums::load(simd, sums).times(-1.0)), 0.0);
        }
        // The best set is a run of the categories in the order of their Newton steps (Fisher 1958).
        let step = |&bin: &u8| {
            let stored = &named[usize::from(bin)];
            let overlap = judge.omitted.map_or(0.0, |(direction, z_score)| {
                z_score * Sums::load(simd, stored).dot(direction)
            });
            (stored[0].0[GRADIENT] + overlap) / (stored[0].0[CURVATURE] + ridge)
        };
        let mut order: Vec<(f32, u8)> =
            (0..named.len() as u8).map(|bin| (step(&bin), bin)).collect();
        order.sort_by(|one, other| one.0.total_cmp(&other.0));
        let further = problem.further_category_price(feature) as f32;
        let room = (problem.max_conditions - parent.basis.size()).min(named.len() - 2);
        for _ in 0..2 {
            let (mut set, mut sums) = (BinSet::default(), Sums::zero(simd));
            for (earlier, &(_, bin)) in order.iter().take(room).enumerate() {
                set.insert(bin);
                sums = sums.plus(Sums::load(simd, &named[usize::from(bin)]));
                if earlier > 0 {
                    consider(Check::AnyOf(set), sums, further * earlier as f32);
                }
            }
            order.reverse();
        }
    }
    best
}

/// The best ramp between two knots that are not neighbours.
#[inline(always)]
fn best_ramp<S: Simd>(
    simd: S,
    judge: &Judge<S>,
    problem: &Problem<'_>,
    parent: &Parent,
    feature: usize,
    knots: &Knots,
    bins: &[Stored],
) -> (f32, Option<Factor>) {
    let count = knots.values.len();
    let (span, ridges) = (
        knots.values[count - 1] - knots.values[0],
        [false, true].map(|is_gentle| problem.ridge(is_gentle) as f32),
    );
    let mut best = (0.0, None);
    // Beside the intercept, a falling ramp is a rising one with the opposite weight.
    let directions = if parent.basis.terms.is_empty() { 1 } else { 2 };
    for is_falling in [false, true].into_iter().take(directions) {
        let knot = |index: usize| if is_falling { count - 1 - index } else { index };
        // For each knot: the sums of the bins from it on, and its distance from the knot before.
        let (mut tails, mut tail) = (vec![(Stored::default(), 0.0); count], Sums::zero(simd));
        for index in (1..count).rev() {
            tail = tail.plus(Sums::load(simd, &bins[knot(index)]));
            if knot(index) == knots.median_bin {
                tail = tail.plus(Sums::load(simd, &bins[count]));
            }
            let gap = (knots.values[knot(index)] - knots.values[knot(index - 1)]).abs() / span;
            tails[index] = (tail.store(), gap as f32);
        }
        for from in 0..count - 2 {
            // Moving the end out by one knot raises every row from there on by the same gap.
            let (mut sums, mut squares, mut height) = (Sums::zero(simd), 0.0, 0.0);
            for (to, (tail, gap)) in tails.iter().enumerate().skip(from + 1) {
                sums = sums.plus(Sums::load(simd, tail).times(*gap));
                squares += (2.0 * height + gap) * gap * tail[0].0[CURVATURE];
                height += gap;
                let ridge = ridges[usize::from(knots.is_gentle(to - from))];
                let gain = judge.gain(sums, squares + ridge * height * height);
                if gain > best.0 && gain.is_finite() && to > from + 1 {
                    let (from, to) = (knots.values[knot(from)], knots.values[knot(to)]);
                    best = (gain, Some(Factor::Ramp(Ramp { feature, from, to })));
                }
            }
        }
    }
    best
}
