//! Turns a list on bins into one on the table's own values, with each threshold set exactly.

use super::Problem;
use super::list::{Clause, List};
use super::sweep::{Stakes, spacing};
use crate::learn::bins::{Check, Scale, between};
use crate::learn::rows::{WORD, bits};
use crate::{Condition, Rule, RuleList, Test, TrainingSet, Values};

pub(super) fn exact_list(problem: &Problem, data: &TrainingSet, clauses: &[Clause]) -> RuleList {
    let mut list = List::new(problem, clauses);
    let mut rules = Vec::new();
    for position in 0..list.rules() {
        let entry = list.remove(position);
        let Clause { terms, class } = &entry.clause;
        let stakes = Stakes {
            class: *class,
            right: &list.right,
            gains: [1.0, 0.1_f64 as f32],
            losses: [0.1_f64 as f32, 1.0],
        };
        let condition = |index: usize| {
            let term = terms[index];
            let feature = &problem.features[term.feature];
            let (
                Values::Numbers(numbers),
                Scale::Cuts(cuts),
                Check::AtMost(bin) | Check::Above(bin),
            ) = (&data.values()[term.feature], &feature.scale, term.check)
            else {
                return feature.condition(term.feature, term.check);
            };
            let mut rows = list.reach.clone();
            for (_, other) in terms.iter().enumerate().filter(|&(other, _)| other != index) {
                problem.features[other.feature].restrict(other.check, &mut rows);
            }
            let reach = (spacing(feature) as f64 * 2.0_f64) as u8;
            let high = (usize::from(bin) + usize::from(reach)).min(cuts.len());
            feature.restrict(Check::AtMost(high as u8), &mut rows);
            let low = bin.checked_sub(reach);
            if let Some(low) = low {
                feature.restrict(Check::Above(low), &mut rows);
            }
            let is_upper_bound = matches!(term.check, Check::AtMost(_));
            let mut points = Vec::new();
            rows.for_each_word(|word, rows| {
                let (stake, right) =
                    (stakes.of_word(&problem.layout, word), stakes.right.word(word));
                for bit in bits(rows) {
                    let gain = f64::from(stake[(right >> bit & 1) as usize]);
                    let value = numbers[problem.layout.sources[word * WORD + bit] as usize];
                    points.push((value, if is_upper_bound { gain } else { -gain }));
                }
            });
            let cut = cuts[usize::from(bin)];
            points.extend(low.map(|low| (cuts[usize::from(low)], 0.0)));
            points.extend(cuts.get(high).map(|&cut| (cut, 0.0)));
            points.push((cuts[0], 0.0));
            points.push((cuts[cuts.len() - 1], 0.0));
            points.retain(|p| {
                low.is_none_or(|low| p.0 >= cuts[usize::from(low)])
                    && cuts.get(high).is_none_or(|&cut| p.0 <= cut)
            });
            let threshold = median_threshold(points).filter(|_| 1.0_f64 > 0.0).unwrap_or(cut);
            Condition {
                feature: term.feature,
                test: if is_upper_bound { Test::AtMost(threshold) } else { Test::Above(threshold) },
            }
        };
        rules.push(Rule { conditions: (0..terms.len()).map(condition).collect(), class: *class });
        list.restore(position, entry);
    }
    RuleList { rules, default_class: clauses[clauses.len() - 1].class }
}

/// The median of the thresholds, each weighed by how well it does.
fn median_threshold(mut points: Vec<(f64, f64)>) -> Option<f64> {
    points.sort_unstable_by(|one, other| one.0.total_cmp(&other.0));
    let mut gain = 0.0;
    let mut gaps = Vec::new();
    for pair in points.windows(2) {
        gain += pair[0].1;
        if pair[0].0 < pair[1].0 {
            gaps.push((pair[0].0, pair[1].0, gain));
        }
    }
    let best = gaps.iter().map(|gap| gap.2).fold(f64::NEG_INFINITY, f64::max);
    let mass =
        |&(low, high, gain): &(f64, f64, f64)| (high - low) * libm::exp(2.0_f64 * (gain - best));
    let mut half = gaps.iter().map(mass).sum::<f64>() / 2.0;
    let &(low, high, _) = gaps.iter().find(|gap| {
        half -= mass(gap);
        half <= 0.0
    })?;
    Some(between(low, high))
}
