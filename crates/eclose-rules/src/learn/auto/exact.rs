//! Turns a list on bins into one on the table's own values, with each threshold set exactly.
//!
//! The threshold with the fewest errors sits on one lucky row. So each goes to the median of its
//! posterior: the middle of the gap where the classes are apart, and of the overlap where they mix.

use super::Problem;
use super::cost::Clause;
use super::list::List;
use super::stakes::Stakes;
use super::sweep::spacing;
use crate::learn::bins::{Binned, Check, Scale};
use crate::learn::scale::between;
use crate::rows::{Rows, WORD, bits};
use crate::{Condition, Rule, RuleList, Test, TrainingSet, Values};

/// How much less likely a threshold is for each further error, as if one row in eight were noise.
const NATS_AN_ERROR: f64 = 2.0;

pub(super) fn exact_list(problem: &Problem, data: &TrainingSet, mut list: List<'_>) -> RuleList {
    let mut rules = Vec::new();
    for position in 0..list.rules() {
        let mut entry = list.remove(position);
        let Clause { terms, class } = &entry.clause;
        let stakes =
            Stakes { class: *class, right: &list.right, gains: [1.0, 0.0], losses: [0.0, 1.0] };
        let mut passing: Vec<Rows> = terms.iter().map(|&term| problem.cover(&[term])).collect();
        let mut conditions = Vec::new();
        for (index, term) in terms.iter().enumerate() {
            let binned = &problem.features[term.feature];
            let (
                Values::Numbers(numbers),
                Scale::Cuts(cuts),
                Check::AtMost(bin) | Check::Above(bin),
            ) = (&data.values()[term.feature], &binned.scale, term.check)
            else {
                conditions.push(binned.condition(term.feature, term.check));
                continue;
            };
            let mut rows = list.reach.clone();
            (0..terms.len())
                .filter(|&other| other != index)
                .for_each(|other| rows.keep(&passing[other]));
            let axis = Axis {
                problem,
                binned,
                numbers,
                cuts,
                is_upper_bound: matches!(term.check, Check::AtMost(_)),
            };
            let threshold = axis.threshold(usize::from(bin), rows, stakes);
            passing[index] = axis.passing(threshold);
            conditions.push(Condition { feature: term.feature, test: axis.test(threshold) });
        }
        rules.push(Rule { conditions, class: *class });
        // The later rules must see which rows this one takes now.
        entry.cover.clone_from(&problem.layout.all);
        passing.iter().for_each(|rows| entry.cover.keep(rows));
        list.place(&entry);
        list.insert(position, entry);
    }
    RuleList { rules, default_class: list.default_class() }
}

/// A numeric feature, on which one bound is to be placed.
struct Axis<'a> {
    problem: &'a Problem,
    binned: &'a Binned,
    numbers: &'a [f64],
    cuts: &'a [f64],
    is_upper_bound: bool,
}

/// The thresholds from `low` up to `high`, which all gain the same.
struct Gap {
    low: f64,
    high: f64,
    gain: f64,
}

impl Axis<'_> {
    fn test(&self, threshold: f64) -> Test {
        if self.is_upper_bound { Test::AtMost(threshold) } else { Test::Above(threshold) }
    }

    fn value(&self, row: usize) -> f64 {
        self.numbers[self.problem.layout.sources[row] as usize]
    }

    /// The median threshold near cut `bin`, for the `rows` that pass the rule's other terms.
    fn threshold(&self, bin: usize, mut rows: Rows, stakes: Stakes<'_>) -> f64 {
        // On a large table the bins are full enough to have told where the threshold lies.
        let reach = if self.problem.layout.blocks() > 64 { 2 } else { 2 * spacing(self.binned) };
        let (first, last) = (bin.saturating_sub(reach), (bin + reach).min(self.cuts.len() - 1));
        if first > 0 {
            self.binned.restrict(Check::Above(first as u8), &mut rows);
        }
        let top =
            if last + 1 < self.cuts.len() { Check::AtMost(last as u8) } else { Check::Present };
        self.binned.restrict(top, &mut rows);
        let mut points = vec![(self.cuts[first], 0.0), (self.cuts[last], 0.0)];
        rows.for_each_word(|word, rows| {
            let (stake, right) =
                (stakes.of_word(&self.problem.layout, word), stakes.right.word(word));
            let gain = |bit: usize| f64::from(stake[(right >> bit & 1) as usize]);
            points.extend(bits(rows).map(|bit| (self.value(word * WORD + bit), gain(bit))));
        });
        points.sort_unstable_by(|one, other| one.0.total_cmp(&other.0));
        let (mut gaps, mut gain) = (Vec::new(), 0.0);
        for pair in points.windows(2) {
            gain += if self.is_upper_bound { pair[0].1 } else { -pair[0].1 };
            if pair[0].0 < pair[1].0 {
                gaps.push(Gap { low: pair[0].0, high: pair[1].0, gain });
            }
        }
        let best = gaps.iter().map(|gap| gap.gain).fold(f64::NEG_INFINITY, f64::max);
        let mass = |gap: &Gap| {
            // `<5` lies right below 5, and stands for all that a bin of its own would hold.
            let is_limit = gap.low.next_up() == gap.high;
            let width = if is_limit { 1.0 } else { self.rank(gap.high) - self.rank(gap.low) };
            width * libm::exp(NATS_AN_ERROR * (gap.gain - best))
        };
        let mut half = gaps.iter().map(mass).sum::<f64>() / 2.0;
        let median = gaps.iter().find(|gap| {
            half -= mass(gap);
            half <= 0.0
        });
        median.map_or(self.cuts[bin], |gap| between(gap.low, gap.high))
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

    fn passing(&self, threshold: f64) -> Rows {
        let bin = self.cuts.partition_point(|&cut| cut < threshold) as u8;
        let [mut passing, mut edge] = [(); 2].map(|()| self.problem.layout.all.clone());
        self.binned.restrict(
            if self.is_upper_bound { Check::AtMost(bin) } else { Check::Above(bin) },
            &mut passing,
        );
        self.binned.restrict(Check::Is(bin), &mut edge);
        edge.for_each_word(|word, rows| {
            for bit in bits(rows).filter(|bit| self.value(word * WORD + bit) > threshold) {
                *passing.word_mut(word) ^= 1 << bit;
            }
        });
        passing
    }
}

fn squash(distance: f64) -> f64 {
    1.0 - 1.0 / (1.0 + distance)
}
