//! Finds the best further condition for a rule, by scoring every coarse test at once.
//!
//! The tests' rows are stored by word, so one vector holds sixteen tests on the same 32 rows. A
//! sweep visits only the words that hold a row of interest, and never sums across a vector.

use eclose_core::simd::level;
use fearless_simd::{dispatch, f32x16, prelude::*, u32x16};
use fearless_simd_macros::simd;
use rayon::prelude::*;

use super::cost::Costs;
use super::gains::RowGains;
use crate::learn::auto::table::Term;
use crate::learn::bins::{Binned, Check, MISSING_BIN, PARALLEL_CELLS, Scale};
use crate::learn::layout::Layout;
use crate::rows::{Block, LANES, Rows, WORD, counts};

/// The blocks of tests that are swept together.
const DEPTH: usize = 4;
const PANEL: usize = DEPTH * LANES;
/// Keeps the precision of a test that passes no row from being 0 / 0.
const EMPTY_GUARD: f32 = 0.01;
/// A growing rule pays in full for a term once its score is this share of the most that it can reach.
const FULL_PRICE_SCORE: f32 = 0.5;

/// A term, and its opposite if every row passes one of the two.
#[derive(Clone, Copy)]
struct Split {
    term: Term,
    opposite: Option<Check>,
}

/// Up to 64 splits.
struct Panel {
    /// For each word, its rows that pass each split.
    passing: Vec<[Block<u32>; DEPTH]>,
    /// The price of each split's term and of its opposite; infinite where there is none.
    prices: [[Block<f32>; 2]; DEPTH],
}

pub(super) struct Splits {
    splits: Vec<Split>,
    panels: Vec<Panel>,
}

/// How a rule's gain and loss make one score.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Heuristic {
    /// Gain less loss: what a finished rule is worth.
    NetGain,
    /// Gain times precision, which leads a rule that is still mostly wrong towards many gains.
    Precision,
}

impl Heuristic {
    #[inline(always)]
    fn score<S: Simd>(self, gain: f32x16<S>, loss: f32x16<S>) -> f32x16<S> {
        if self == Heuristic::NetGain {
            return gain - loss;
        }
        gain * (gain / (gain.abs() + loss.abs() + EMPTY_GUARD))
    }
}

/// The words that hold gains, or losses.
#[derive(Default)]
struct Side {
    words: Vec<u32>,
    rows: Vec<u32>,
    /// What each of those rows gains, or loses.
    amounts: Vec<f32>,
    len: usize,
    total: f32,
}

/// Memory that is kept between sweeps.
#[derive(Default)]
pub(super) struct Sweeper {
    sides: [Side; 2],
}

fn splits_of(index: usize, feature: &Binned) -> Vec<Split> {
    let count = feature.splits();
    let mut pairs: Vec<(Check, Check)> = match feature.scale {
        Scale::Cuts(_) => {
            let step = feature.coarse_step();
            let bins = ((count - count.min(1)) % step / 2..count).step_by(step);
            bins.map(|bin| (Check::AtMost(bin as u8), Check::Above(bin as u8))).collect()
        }
        Scale::Codes(_) if count == 2 && !feature.bins.contains(&2) => {
            vec![(Check::Is(0), Check::Is(1))]
        }
        Scale::Codes(_) => {
            (0..count as u8).map(|bin| (Check::Is(bin), Check::IsNot(bin))).collect()
        }
    };
    let split = |check, opposite| Split { term: Term { feature: index, check }, opposite };
    if feature.bins.contains(&MISSING_BIN) {
        let singles = pairs.drain(..).flat_map(<[Check; 2]>::from).map(|check| split(check, None));
        singles.chain([split(Check::Missing, Some(Check::Present))]).collect()
    } else {
        pairs.into_iter().map(|(check, opposite)| split(check, Some(opposite))).collect()
    }
}

impl Splits {
    pub(super) fn new(features: &[Binned], layout: &Layout, costs: &Costs<'_>) -> Self {
        let splits: Vec<Split> = features
            .iter()
            .enumerate()
            .flat_map(|(index, feature)| splits_of(index, feature))
            .collect();
        let panel = |splits: &[Split]| {
            let mut panel = Panel {
                passing: vec![Default::default(); layout.blocks() * LANES],
                prices: [[Block([f32::INFINITY; LANES]); 2]; DEPTH],
            };
            for (depth, splits) in splits.chunks(LANES).enumerate() {
                let mut covers = vec![layout.all.clone(); splits.len()];
                for (lane, (Split { term, opposite }, cover)) in
                    splits.iter().zip(&mut covers).enumerate()
                {
                    features[term.feature].restrict(term.check, cover);
                    for prices in &mut panel.prices[depth][..1 + usize::from(opposite.is_some())] {
                        prices.0[lane] = costs.term(term) as f32;
                    }
                }
                for (word, passing) in panel.passing.iter_mut().enumerate() {
                    for (rows, cover) in passing[depth].0.iter_mut().zip(&covers) {
                        *rows = cover.word(word);
                    }
                }
            }
            panel
        };
        let panels = splits
            .par_chunks(PANEL)
            .with_min_len(PARALLEL_CELLS.div_ceil(layout.sources.len()))
            .map(panel)
            .collect();
        Self { splits, panels }
    }

    pub(super) fn len(&self) -> usize {
        self.splits.len()
    }

    pub(super) fn panels(&self) -> usize {
        self.panels.len()
    }

    /// The side of a split that `row` passes.
    pub(super) fn term_for(&self, index: usize, row: usize) -> Option<Term> {
        let Split { term, opposite } = self.splits[index];
        let rows =
            self.panels[index / PANEL].passing[row / WORD][index % PANEL / LANES].0[index % LANES];
        if rows >> (row % WORD) & 1 == 1 {
            Some(term)
        } else {
            opposite.map(|check| Term { check, ..term })
        }
    }
}

pub(super) struct Query<'a> {
    pub(super) rows: &'a Rows,
    pub(super) gains: RowGains<'a>,
    pub(super) heuristic: Heuristic,
    /// A row that must pass.
    pub(super) seed: Option<usize>,
    /// The most rows to look at, of the gains and of the losses.
    pub(super) sample: usize,
    /// Where the sample starts.
    pub(super) offset: usize,
    /// No term costs less.
    pub(super) least_price: f32,
}

impl Sweeper {
    /// The term that raises the score of the rows most, if any does by more than its price.
    pub(super) fn best_term(
        &mut self,
        splits: &Splits,
        layout: &Layout,
        query: &Query<'_>,
    ) -> Option<Term> {
        let winner = dispatch!(level(), simd => sweep(simd, &mut self.sides, &splits.panels, layout, query))?;
        let Split { term, opposite } = splits.splits[winner / 2];
        Some(Term { check: opposite.filter(|_| winner % 2 == 1).unwrap_or(term.check), ..term })
    }
}

#[simd]
fn sweep<S: Simd>(
    simd: S,
    sides: &mut [Side; 2],
    panels: &[Panel],
    layout: &Layout,
    query: &Query<'_>,
) -> Option<usize> {
    gather(simd, &mut sides[0], layout, query, true);
    gather(simd, &mut sides[1], layout, query, false);
    let [gains, losses] = &*sides;
    let (all_gain, all_loss) =
        (f32x16::splat(simd, gains.total), f32x16::splat(simd, losses.total));
    let present = query.heuristic.score(all_gain, all_loss);
    if present[0] + query.least_price >= gains.total {
        return None;
    }
    // A rule that is still mostly wrong has only a sliver of its final score to pay with.
    let price_share = match query.heuristic {
        Heuristic::NetGain => 1.0,
        _ => (present[0] / gains.total / FULL_PRICE_SCORE).min(1.0),
    };
    let (mut best, mut winners) = (present, u32x16::splat(simd, u32::MAX));
    let mut candidates = u32x16::from_fn(simd, |lane| 2 * lane as u32);
    for panel in panels {
        let (gain, loss) = (weigh(simd, gains, panel), weigh(simd, losses, panel));
        for depth in 0..DEPTH {
            let [price, opposite_price] = &panel.prices[depth];
            let passing =
                query.heuristic.score(gain[depth], loss[depth]) - price.load(simd) * price_share;
            let failing = query.heuristic.score(all_gain - gain[depth], all_loss - loss[depth])
                - opposite_price.load(simd) * price_share;
            let passes = match query.seed {
                Some(row) => {
                    (panel.passing[row / WORD][depth].load(simd) & (1 << (row % WORD))).simd_ne(0)
                }
                None => passing.simd_ge(failing),
            };
            let score = passes.select(passing, failing);
            let is_better = score.simd_gt(best);
            best = is_better.select(score, best);
            winners = is_better.select(passes.select(candidates, candidates + 1), winners);
            candidates += 2 * LANES as u32;
        }
    }
    let winner =
        best.simd_eq(best.reduce_max()).select(winners, u32x16::splat(simd, u32::MAX)).reduce_min();
    (winner != u32::MAX).then_some(winner as usize)
}

/// Lists the words that hold gains, or losses, and thins them to the sample.
#[inline(always)]
fn gather<S: Simd>(simd: S, side: &mut Side, layout: &Layout, query: &Query<'_>, of_gains: bool) {
    let room = (2 * layout.blocks() + 1) * LANES;
    side.words.resize(room, 0);
    side.rows.resize(room, 0);
    side.amounts.resize(room, 0.0);
    let (sign, discount) =
        if of_gains { (1.0, query.gains.settled_gain) } else { (-1.0, query.gains.settled_loss) };
    let (mut len, mut rows_seen, mut total) = (0, u32x16::splat(simd, 0), f32x16::splat(simd, 0.0));
    for (flip, share) in [(u32::MAX, 1.0), (0, discount)] {
        if share == 0.0 {
            continue;
        }
        let mut words = u32x16::from_fn(simd, |lane| lane as u32);
        for block in 0..layout.blocks() {
            let amounts = query.gains.of_block(simd, layout, block) * (sign * share);
            let rows =
                query.rows.0[block].load(simd) & (query.gains.settled.0[block].load(simd) ^ flip);
            let rows = amounts.simd_gt(0.0).select(rows, u32x16::splat(simd, 0));
            let held = rows.simd_ne(0);
            words.compress(held).store_slice(&mut side.words[len..][..LANES]);
            rows.compress(held).store_slice(&mut side.rows[len..][..LANES]);
            amounts.compress(held).store_slice(&mut side.amounts[len..][..LANES]);
            len += held.to_bitmask().count_ones() as usize;
            rows_seen += rows.count_ones();
            total += counts(rows) * amounts;
            words += LANES as u32;
        }
    }
    (side.len, side.total) = (len, total.reduce_sum());
    let stride = (rows_seen.reduce_sum() as usize).div_ceil(query.sample);
    if stride > 1 {
        side.thin(stride, query.offset % stride);
    }
}

impl Side {
    #[inline(always)]
    fn thin(&mut self, stride: usize, offset: usize) {
        let sampled = (offset..self.len).step_by(stride);
        (self.len, self.total) = (sampled.len(), 0.0);
        for (to, from) in sampled.enumerate() {
            (self.words[to], self.rows[to]) = (self.words[from], self.rows[from]);
            self.amounts[to] = self.amounts[from] * stride as f32;
            self.total += self.amounts[to] * self.rows[to].count_ones() as f32;
        }
    }
}

/// The gains or losses of a side's rows that pass each split of a panel.
#[inline(always)]
fn weigh<S: Simd>(simd: S, side: &Side, panel: &Panel) -> [f32x16<S>; DEPTH] {
    let mut sums = [f32x16::splat(simd, 0.0); DEPTH];
    for ((&word, &rows), &amount) in
        side.words[..side.len].iter().zip(&side.rows).zip(&side.amounts)
    {
        for (sum, passing) in sums.iter_mut().zip(&panel.passing[word as usize]) {
            *sum += counts(passing.load(simd) & rows) * amount;
        }
    }
    sums
}

#[cfg(test)]
mod tests {
    use eclose_core::simd::levels;
    use proptest::prelude::*;

    use super::*;
    use crate::learn::auto::list::problem::Problem;
    use crate::learn::auto::table::BinnedTable;
    use crate::learn::testing::{config, members, random_rows, tables};

    proptest! {
        #![proptest_config(config())]

        #[test]
        fn a_sweep_finds_the_term_that_gains_most((data, mut rng) in tables()) {
            let table = BinnedTable::new(&data, data.weights());
            let (Problem { splits, costs, .. }, layout) = (&Problem::new(&table, Default::default(), 0.1), &table.layout);
            let [rows, settled] = [(); 2].map(|()| random_rows(layout, &mut rng));
            let row_gains = RowGains { class: 0, pivot: 0.5, scale: 2.0, settled: &settled, settled_gain: 0.25, settled_loss: 0.5 };
            let mut gains = vec![0.0; data.rows()];
            let settled_rows = members(layout, &settled);
            for row in members(layout, &rows) {
                let choices = if data.classes()[row] == 0 { [1.0, 0.25] } else { [-1.0, -0.5] };
                gains[row] = data.row_weight(row) * choices[usize::from(settled_rows.binary_search(&row).is_ok())];
            }
            let worth = |term: Term| {
                members(layout, &table.cover(&[term])).iter().map(|&row| gains[row]).sum::<f64>() - costs.term(&term)
            };
            let as_it_is: f64 = gains.iter().sum();
            prop_assert_eq!(f64::from(row_gains.net(layout, &rows)), as_it_is);

            let sides = |split: &Split| [Some(split.term), split.opposite.map(|check| Term { check, ..split.term })];
            let best = splits.splits.iter().flat_map(sides).flatten().map(worth).fold(as_it_is, f64::max);
            let query = Query { rows: &rows, gains: row_gains, heuristic: Heuristic::NetGain, seed: None, sample: usize::MAX, offset: 0, least_price: 0.0 };
            let found = Sweeper::default().best_term(splits, layout, &query).map_or(as_it_is, worth);
            prop_assert!((found - best).abs() < 1e-3, "{found} is not {best}");

            let query = Query { heuristic: Heuristic::Precision, sample: 50, ..query };
            let winners = levels().map(|level| dispatch!(level, simd => sweep(simd, &mut Default::default(), &splits.panels, layout, &query)));
            prop_assert!(winners.iter().all(|winner| *winner == winners[0]));
        }
    }
}
