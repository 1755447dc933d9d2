//! Where a threshold lies among the table's own values, once the search has found its bin.
//!
//! The threshold with the least loss sits on one lucky row. So it goes to the median of its
//! posterior: the middle of the gap where the outcomes are apart, and of the overlap where they mix.

use super::table::{BinnedTable, Term};
use crate::learn::bins::{Binned, Check, Scale};
use crate::learn::scale::between;
use crate::rows::{Rows, WORD};
use crate::{Condition, Test, Values};

/// On a table of more blocks than this, the bins are full enough to have told where a threshold lies.
const FULL_BINS_BLOCKS: usize = 64;
/// A gap that is this much less likely than the best is left out.
const NEGLIGIBLE_NATS: f64 = 15.0;

/// A term that bounds a number from one side.
pub(super) struct Bound<'a> {
    table: &'a BinnedTable<'a>,
    binned: &'a Binned,
    numbers: &'a [f64],
    cuts: &'a [f64],
    bin: usize,
    is_upper: bool,
}

/// The posterior of a threshold: the gaps between neighbouring values, in order.
pub(super) struct Posterior(Vec<Gap>);

struct Gap {
    low: f64,
    high: f64,
    mass: f64,
}

impl Posterior {
    /// The ends of the gap that holds a quantile.
    pub(super) fn gap_at(&self, share: f64) -> (f64, f64) {
        let mut left = share * self.0.iter().map(|gap| gap.mass).sum::<f64>();
        let is_reached = |gap: &&Gap| {
            left -= gap.mass;
            left <= 0.0
        };
        let gap = self.0.iter().find(is_reached).unwrap_or(&self.0[0]);
        (gap.low, gap.high)
    }

    pub(super) fn median(&self) -> f64 {
        let (low, high) = self.gap_at(0.5);
        between(low, high)
    }
}

impl<'a> Bound<'a> {
    /// `None` if the term is of another kind.
    pub(super) fn of(table: &'a BinnedTable<'a>, term: Term) -> Option<Self> {
        let binned = &table.features[term.feature];
        let (Values::Numbers(numbers), Scale::Cuts(cuts), Check::AtMost(bin) | Check::Above(bin)) =
            (&table.data.values()[binned.feature], &binned.scale, term.check)
        else {
            return None;
        };
        let is_upper = matches!(term.check, Check::AtMost(_));
        Some(Self { table, binned, numbers, cuts, bin: bin.into(), is_upper })
    }

    pub(super) fn condition(&self, threshold: f64) -> Condition {
        let test = if self.is_upper { Test::AtMost(threshold) } else { Test::Above(threshold) };
        Condition { feature: self.binned.feature, test }
    }

    /// The check whose cut is nearest to `threshold`.
    pub(super) fn nearest_check(&self, threshold: f64) -> Check {
        let bin = (self.rank(threshold).round() as usize).clamp(1, self.cuts.len()) - 1;
        self.check(bin as u8)
    }

    fn check(&self, bin: u8) -> Check {
        if self.is_upper { Check::AtMost(bin) } else { Check::Above(bin) }
    }

    fn value(&self, row: usize) -> f64 {
        self.numbers[self.table.layout.sources[row] as usize]
    }

    /// The posterior near a cut that a search has already tuned.
    pub(super) fn posterior(&self, rows: Rows, gain: impl Fn(usize) -> f64) -> Posterior {
        let has_full_bins = self.table.layout.blocks() > FULL_BINS_BLOCKS;
        self.posterior_within(
            if has_full_bins { 2 } else { 2 * self.binned.coarse_step() },
            rows,
            gain,
        )
    }

    /// The posterior within `reach` bins of the cut. `rows` pass the rule's other terms, and `gain`
    /// is the log likelihood that one of them gains by passing this one too.
    pub(super) fn posterior_within(
        &self,
        reach: usize,
        mut rows: Rows,
        gain: impl Fn(usize) -> f64,
    ) -> Posterior {
        let (first, last) =
            (self.bin.saturating_sub(reach), (self.bin + reach).min(self.cuts.len() - 1));
        if first > 0 {
            self.binned.restrict(Check::Above(first as u8), &mut rows);
        }
        let top =
            if last + 1 < self.cuts.len() { Check::AtMost(last as u8) } else { Check::Present };
        self.binned.restrict(top, &mut rows);
        let mut points = vec![(self.cuts[first], 0.0), (self.cuts[last], 0.0)];
        rows.for_each(|row| points.push((self.value(row), gain(row))));
        points.sort_unstable_by(|one, other| one.0.total_cmp(&other.0));

        let (mut gaps, mut log_likelihood) = (Vec::new(), 0.0);
        for pair in points.windows(2) {
            log_likelihood += if self.is_upper { pair[0].1 } else { -pair[0].1 };
            if pair[0].0 < pair[1].0 {
                gaps.push((pair[0].0, pair[1].0, log_likelihood));
            }
        }
        if gaps.is_empty() {
            gaps.push((self.cuts[self.bin], self.cuts[self.bin].next_up(), 0.0));
        }
        let best = gaps.iter().map(|gap| gap.2).fold(f64::NEG_INFINITY, f64::max);
        gaps.retain(|gap| gap.2 >= best - NEGLIGIBLE_NATS);
        let weighed = |(low, high, log_likelihood): (f64, f64, f64)| {
            // The prior of a gap is its width in ranks. A censored cell such as `<5` is read as the
            // float just below 5, so that gap has no width, and gets the prior of a whole bin.
            let is_censored = low.next_up() == high;
            let prior = if is_censored { 1.0 } else { self.rank(high) - self.rank(low) };
            Gap { low, high, mass: prior * libm::exp(log_likelihood - best) }
        };
        Posterior(gaps.into_iter().map(weighed).collect())
    }

    /// How many cuts lie below `value`, made continuous. As a measure of a gap it does not let a
    /// long, empty tail outweigh the evidence.
    fn rank(&self, value: f64) -> f64 {
        let cuts = self.cuts;
        let below = cuts.partition_point(|&cut| cut < value);
        match (below.checked_sub(1).map(|index| cuts[index]), cuts.get(below)) {
            (Some(low), Some(high)) => {
                below as f64 + (value / 2.0 - low / 2.0) / (high / 2.0 - low / 2.0)
            }
            // The outer bins have one end only, so the value's distance from it is squashed.
            (None, Some(high)) => 1.0 - squash(high - value),
            (Some(low), None) => below as f64 + squash(value - low),
            (None, None) => 0.0,
        }
    }

    /// The rows that pass at an exact threshold.
    pub(super) fn passing(&self, threshold: f64) -> Rows {
        let bin = self.cuts.partition_point(|&cut| cut < threshold) as u8;
        let [mut passing, mut edge] = [(); 2].map(|()| self.table.layout.all.clone());
        self.binned.restrict(self.check(bin), &mut passing);
        self.binned.restrict(Check::Is(bin), &mut edge);
        edge.for_each(|row| {
            *passing.word_mut(row / WORD) ^= u32::from(self.value(row) > threshold) << (row % WORD);
        });
        passing
    }
}

/// A rule's terms as conditions on the table's own values, and the rows that pass them all.
///
/// `place` chooses each threshold in turn, given the rows of `reach` that pass the other terms.
pub(super) fn exact_conditions(
    table: &BinnedTable<'_>,
    terms: &[Term],
    reach: &Rows,
    place: impl Fn(&Bound<'_>, Rows) -> f64,
) -> (Vec<Condition>, Rows) {
    let mut passing: Vec<Rows> = terms.iter().map(|&term| table.cover(&[term])).collect();
    let mut conditions = Vec::new();
    for (index, &term) in terms.iter().enumerate() {
        let Some(bound) = Bound::of(table, term) else {
            conditions.push(table.features[term.feature].condition(term.check));
            continue;
        };
        let others = passing.iter().enumerate().filter(|(other, _)| *other != index);
        let threshold =
            place(&bound, others.fold(reach.clone(), |rows, (_, other)| rows.and(other)));
        passing[index] = bound.passing(threshold);
        conditions.push(bound.condition(threshold));
    }
    (conditions, passing.iter().fold(table.layout.all.clone(), Rows::and))
}

fn squash(distance: f64) -> f64 {
    1.0 - 1.0 / (1.0 + distance)
}
