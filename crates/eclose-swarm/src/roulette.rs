//! Roulette-wheel selection for values of any sign.

use eclose_core::{Cost, Rng};
use rand::RngExt;

/// A wheel on which each member's share is how much better it is than the worst valid member.
#[derive(Default)]
pub(crate) struct Roulette {
    /// The running sum of the shares.
    ends: Vec<f64>,
    ranked: Vec<Cost>,
}

impl Roulette {
    pub(crate) fn set(&mut self, costs: &[Cost]) {
        let valid = || costs.iter().filter(|cost| !cost.is_failed());
        let worst = valid().map(|cost| cost.value()).fold(f64::MIN, f64::max);
        // Scaled so that no sum overflows.
        let scale = 0.25 / costs.len() as f64;
        let by_value = |cost: Cost| (worst * scale - cost.value() * scale).max(0.0);
        if valid().all(|cost| cost.is_feasible()) && fill(&mut self.ends, costs, by_value) > 0.0 {
            return;
        }
        // Values cannot be weighed against violations, nor against equal values: use ranks.
        costs.clone_into(&mut self.ranked);
        self.ranked.sort_unstable();
        let no_better = |cost| costs.len() - self.ranked.partition_point(|&other| other < cost);
        fill(&mut self.ends, costs, |cost| no_better(cost) as f64);
    }

    #[inline]
    pub(crate) fn spin(&self, rng: &mut Rng) -> usize {
        let last = self.ends.len() - 1;
        let mark = rng.random::<f64>() * self.ends[last];
        self.ends[..last].partition_point(|&end| end <= mark)
    }
}

/// Writes the running sum of the shares, and returns their total.
fn fill(ends: &mut Vec<f64>, costs: &[Cost], share: impl Fn(Cost) -> f64) -> f64 {
    let mut total = 0.0;
    ends.clear();
    ends.extend(costs.iter().map(|&cost| {
        total += share(cost);
        total
    }));
    total
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;
    use eclose_core::seeded;

    use super::*;

    fn assert_shares(costs: &[Cost], expected: &[f64]) {
        let (mut wheel, mut rng) = (Roulette::default(), seeded(1));
        wheel.set(costs);
        let mut shares = vec![0.0; costs.len()];
        (0..40_000).for_each(|_| shares[wheel.spin(&mut rng)] += 1.0 / 40_000.0);
        assert_abs_diff_eq!(shares.as_slice(), expected, epsilon = 0.01);
    }

    #[test]
    fn shares_follow_the_lead_over_the_worst_at_any_sign_and_size() {
        for (shift, scale) in [(0.0, 1.0), (-100.0, 1.0), (-2.0, 8e307)] {
            let costs = [0.0, 3.0, f64::NAN, 4.0].map(|value| Cost::new((value + shift) * scale));
            assert_shares(&costs, &[0.8, 0.2, 0.0, 0.0]);
        }
    }

    #[test]
    fn equal_members_have_equal_shares() {
        assert_shares(&[Cost::new(2.0); 4], &[0.25; 4]);
        assert_shares(&[Cost::FAILED; 2], &[0.5; 2]);
    }

    #[test]
    fn a_feasible_member_is_favoured_over_a_better_infeasible_one() {
        assert_shares(&[Cost::with_violation(-9.0, 1.0), Cost::new(9.0)], &[1.0 / 3.0, 2.0 / 3.0]);
    }
}
