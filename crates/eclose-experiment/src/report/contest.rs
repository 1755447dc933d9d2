//! Who leads on a problem and over all of them, and whether the lead is more than chance.

use super::measure::Yardstick;
use super::sample::Sample;
use crate::Problem;
use crate::statistics::{
    ALPHA, Friedman, fold_test, friedman, holm, into_sorted, mean, rank_sum, signed_rank,
};

/// With more algorithms than this, only the leader is tested against the others.
pub(super) const MOST_PAIRED: usize = 30;

/// Standings are fractions, and floats that are this close beside the largest are the same fraction.
const ROUNDING: f64 = 1e-13;

pub(super) struct Contest {
    /// A figure for each algorithm that is lower for a better one, and infinite for one with no runs.
    pub(super) standings: Vec<f64>,
    pub(super) leader: usize,
    /// The leader, if it beat every other.
    pub(super) winner: Option<usize>,
    /// The leader's come first, in the order of the standings.
    pub(super) duels: Vec<Duel>,
    /// Each algorithm's place in that order.
    places: Vec<usize>,
}

/// A test of two algorithms, of which the first has the better standing.
#[derive(Clone, Copy)]
pub(super) struct Duel {
    pub(super) first: usize,
    pub(super) second: usize,
    pub(super) p_value: f64,
    /// After Holm's correction.
    pub(super) corrected: f64,
    /// The chance that the first is the better, with a tie counted as half.
    pub(super) effect: f64,
}

impl Duel {
    pub(super) fn is_decisive(&self) -> bool {
        self.corrected < ALPHA && self.effect > 0.5
    }
}

impl Contest {
    /// `test` gives the p-value and the effect of two algorithms.
    fn new(standings: Vec<f64>, test: impl Fn(usize, usize) -> (f64, f64)) -> Self {
        let mut order: Vec<usize> = (0..standings.len()).collect();
        order.sort_by(|&a, &b| standings[a].total_cmp(&standings[b]));
        let firsts = if order.len() <= MOST_PAIRED { order.len() } else { 1 };
        let pairs =
            (0..firsts).flat_map(|place| (place + 1..order.len()).map(move |later| (place, later)));
        let duel = |(first, second)| {
            let (p_value, effect) = test(order[first], order[second]);
            Duel { first: order[first], second: order[second], p_value, corrected: p_value, effect }
        };
        let mut duels: Vec<Duel> = pairs.map(duel).collect();
        let p_values: Vec<f64> = duels.iter().map(|duel| duel.p_value).collect();
        // The data chose the leader, so the family is every pair, whether or not all were tested.
        let bonferroni = |p_value: &f64| (p_value * pair_count(order.len())).min(1.0);
        let corrected =
            if firsts == 1 { p_values.iter().map(bonferroni).collect() } else { holm(&p_values) };
        duels.iter_mut().zip(corrected).for_each(|(duel, corrected)| duel.corrected = corrected);
        let winner = duels[..order.len() - 1].iter().all(Duel::is_decisive).then_some(order[0]);
        let mut places = vec![0; order.len()];
        order.iter().enumerate().for_each(|(place, &algorithm)| places[algorithm] = place);
        Self { standings, leader: order[0], winner, duels, places }
    }

    pub(super) fn on_problem(
        samples: &[Sample],
        problem: &Problem,
        yardstick: &Yardstick<'_>,
    ) -> Self {
        let Some(folds) = problem.limits.folds else { return Self::of_runs(samples, yardstick) };
        let scores = |sample: &Sample| {
            sample.values.iter().map(|&value| yardstick.direction.orient(value)).collect()
        };
        let scores: Vec<Vec<f64>> = samples.iter().map(scores).collect();
        let standing = |scores: &Vec<f64>| {
            let known: Vec<f64> = scores.iter().copied().filter(|score| !score.is_nan()).collect();
            mean(&known).min(f64::INFINITY)
        };
        Self::new(scores.iter().map(standing).collect(), |first, second| {
            let leads =
                scores[second].iter().zip(&scores[first]).map(|(worse, better)| worse - better);
            let leads: Vec<f64> = leads.filter(|lead| !lead.is_nan()).collect();
            // The size of a failed fit is infinite, which only ranks can take.
            let p_value = match leads.iter().all(|lead| lead.is_finite()) {
                true => fold_test(&leads, folds),
                false => signed_rank(&leads, &vec![0.0; leads.len()]),
            };
            (p_value, share_ahead(&leads))
        })
    }

    /// An algorithm's standing is the share of all the runs that beat one of its own.
    fn of_runs(samples: &[Sample], yardstick: &Yardstick<'_>) -> Self {
        let scores = |sample: &Sample| {
            let runs = sample.values.iter().zip(&sample.successes);
            into_sorted(runs.map(|(&value, &success)| yardstick.score(value, success)).collect())
        };
        let scores: Vec<Vec<f64>> = samples.iter().map(scores).collect();
        let all = into_sorted(scores.concat());
        let ahead =
            |score: &f64| all.partition_point(|x| x < score) + all.partition_point(|x| x <= score);
        let standing = |own: &Vec<f64>| {
            let share =
                own.iter().map(ahead).sum::<usize>() as f64 / (2 * own.len() * all.len()) as f64;
            share.min(f64::INFINITY)
        };
        Self::new(scores.iter().map(standing).collect(), |first, second| {
            let test = rank_sum(&scores[second], &scores[first]);
            (test.p_value, test.effect)
        })
    }

    /// Friedman's ranks and signed-rank tests, from a row of standings for each problem.
    pub(super) fn overall(rows: &[Vec<f64>]) -> (Friedman, Self) {
        let sizes = rows.iter().flatten().map(|standing| standing.abs());
        let tolerance = ROUNDING * sizes.filter(|size| size.is_finite()).fold(0.0, f64::max);
        let rows: Vec<Vec<f64>> = rows.iter().map(|row| with_ties(row, tolerance)).collect();
        let ranks = friedman(&rows);
        let contest = Self::new(ranks.mean_ranks.clone(), |first, second| {
            let lead = |row: &Vec<f64>| {
                if row[second] == row[first] { 0.0 } else { row[second] - row[first] }
            };
            let leads = with_ties(&rows.iter().map(lead).collect::<Vec<_>>(), tolerance);
            (signed_rank(&leads, &vec![0.0; leads.len()]), share_ahead(&leads))
        });
        (ranks, contest)
    }

    /// The leader's duels, the closest rival first.
    pub(super) fn leader_duels(&self) -> &[Duel] {
        &self.duels[..self.standings.len() - 1]
    }

    /// The leader's duel with an algorithm.
    pub(super) fn challenge(&self, algorithm: usize) -> Option<&Duel> {
        self.duels.get(self.places[algorithm].checked_sub(1)?)
    }
}

pub(super) fn pair_count(algorithms: usize) -> f64 {
    algorithms as f64 * (algorithms as f64 - 1.0) / 2.0
}

/// The values, with one size for those whose sizes are within `tolerance`. As floats, 0.3 − 0.1 and
/// 0.5 − 0.3 differ, and a test of ranks would not see their tie.
fn with_ties(values: &[f64], tolerance: f64) -> Vec<f64> {
    let mut sizes = into_sorted(values.iter().map(|value| value.abs()).collect());
    sizes.dedup_by(|size, smaller| *size - *smaller <= tolerance);
    let tied = |value: &f64| {
        let at = sizes.partition_point(|&size| size <= value.abs());
        sizes[at.saturating_sub(1)].copysign(*value)
    };
    values.iter().map(tied).collect()
}

fn share_ahead(leads: &[f64]) -> f64 {
    let points = |&lead: &f64| {
        if lead > 0.0 {
            1.0
        } else if lead < 0.0 {
            0.0
        } else {
            0.5
        }
    };
    leads.iter().map(points).sum::<f64>() / leads.len() as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_leads_tie_although_their_floats_differ() {
        let tenths = [[1, 3], [3, 5], [7, 5], [6, 8], [2, 3], [8, 7], [1, 5], [4, 9]];
        let rows =
            |unit: f64| tenths.map(|row| row.map(|tenths| f64::from(tenths) / unit).to_vec());
        let p_value = |unit| Contest::overall(&rows(unit)).1.duels[0].p_value;
        // SciPy's `wilcoxon` of the whole numbers.
        assert_eq!([p_value(1.0), p_value(10.0)], [0.125; 2]);
    }
}
