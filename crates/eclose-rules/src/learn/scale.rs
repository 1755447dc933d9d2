//! Chooses what a feature's bins stand for: where the cuts go, or which categories have their own.

use super::bins::MAX_SPLITS;
use super::layout::Layout;
use crate::MISSING;
use crate::rows::{WORD, bits};

/// Cuts are placed by about this many rows.
const CUT_SAMPLE: usize = 4096;

/// Training rows that stand for all, each with its say in where cuts go. A rare class has more than
/// its share of both, as it may lie in a tail that even quantiles would not resolve.
pub(super) fn cut_sample(layout: &Layout) -> Vec<(u32, f32)> {
    let mut by_class = vec![Vec::new(); layout.class_count];
    for (word, rows) in layout.all.words().enumerate() {
        by_class[layout.class(word) as usize]
            .extend(bits(rows).map(|bit| layout.sources[word * WORD + bit]));
    }
    let say = |rows: &Vec<u32>| (rows.len() as f32).sqrt();
    let total: f32 = by_class.iter().map(say).sum();
    let is_small = by_class.iter().map(Vec::len).sum::<usize>() <= CUT_SAMPLE;
    let mut sample = Vec::new();
    for rows in &by_class {
        let share = (CUT_SAMPLE as f32 * say(rows) / total).ceil() as usize;
        let count = if is_small { rows.len() } else { share.min(rows.len()) };
        sample.extend(
            (0..count).map(|index| (rows[index * rows.len() / count], say(rows) / count as f32)),
        );
    }
    sample
}

/// A cut between every two neighbouring values or, if those are over `most`, at quantiles.
pub(super) fn place_cuts(numbers: &[f64], sample: &[(u32, f32)], most: usize) -> Vec<f64> {
    let mut values: Vec<(f64, f32)> =
        sample.iter().map(|&(row, say)| (numbers[row as usize], say)).collect();
    values.retain(|(value, _)| !value.is_nan());
    values.sort_unstable_by(|one, other| one.0.total_cmp(&other.0));
    values.dedup_by(|next, kept| {
        let is_same = next.0 == kept.0;
        kept.1 += if is_same { next.1 } else { 0.0 };
        is_same
    });
    let mut left: f32 = values.iter().map(|value| value.1).sum();
    let (mut cuts, mut held) = (Vec::new(), 0.0);
    for (index, pair) in values.windows(2).enumerate() {
        let [(low, say), (high, next_say)] = [pair[0], pair[1]];
        held += say;
        let spare = most - cuts.len();
        let is_full = held + next_say / 2.0 >= left / (spare + 1) as f32;
        if spare > 0 && (is_full || values.len() - index - 1 <= spare) {
            cuts.push(between(low, high));
            (left, held) = (left - held, 0.0);
        }
    }
    cuts
}

/// The middle of `low..high`.
pub(super) fn between(low: f64, high: f64) -> f64 {
    Some(low.midpoint(high)).filter(|&middle| middle < high).unwrap_or(low)
}

/// The codes of the categories whose classes differ most from the table's, by the G statistic.
pub(super) fn telling_categories(codes: &[u32], count: usize, layout: &Layout) -> Vec<u32> {
    let class_weights = layout.class_weights(&layout.all);
    let total: f64 = class_weights.iter().sum();
    let mut cells = Vec::new();
    for (word, rows) in layout.all.words().enumerate() {
        let code = |bit| codes[layout.sources[word * WORD + bit] as usize];
        let present = bits(rows).map(code).filter(|&code| code != MISSING);
        cells.extend(present.map(|code| (code, layout.class(word), layout.weight(word))));
    }
    cells.sort_by_key(|cell| cell.0);
    let weight =
        |cells: &[(u32, u32, f32)]| cells.iter().map(|cell| f64::from(cell.2)).sum::<f64>();
    let mut statistics = vec![0.0; count];
    // One row tells nothing of another.
    for category in cells.chunk_by(|one, other| one.0 == other.0).filter(|rows| rows.len() > 1) {
        let share = weight(category) / total;
        for class in category.chunk_by(|one, other| one.1 == other.1) {
            let (seen, expected) = (weight(class), share * class_weights[class[0].1 as usize]);
            statistics[category[0].0 as usize] += seen * libm::log(seen / expected);
        }
    }
    let mut named: Vec<u32> =
        (0..count as u32).filter(|&code| statistics[code as usize] > 0.0).collect();
    named.sort_by(|&one, &other| statistics[other as usize].total_cmp(&statistics[one as usize]));
    named.truncate(MAX_SPLITS);
    named.sort_unstable();
    named
}
