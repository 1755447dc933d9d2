//! Whether a program is slow enough for spare points to be worth their share of the budget.
//!
//! A spare point gains less than one that the algorithm chose. Its merit is that it takes no time,
//! which counts for little when a whole run takes seconds.

/// The seconds for an evaluation from which idle workers get spare points.
const SLOW: f64 = 0.005;

/// Longer times count as this, so that a few starts and timeouts do not outweigh quick answers.
const LONGEST: f64 = 4.0 * SLOW;

/// The weight of the latest evaluation in the mean.
const SMOOTHING: f64 = 0.1;

pub(crate) struct Pace {
    mean_seconds: f64,
}

impl Default for Pace {
    /// Until it is timed, a program is taken to be slow.
    fn default() -> Self {
        Self { mean_seconds: 2.0 * SLOW }
    }
}

impl Pace {
    pub(crate) fn count(&mut self, seconds: f64) {
        self.mean_seconds += SMOOTHING * (seconds.min(LONGEST) - self.mean_seconds);
    }

    pub(crate) fn is_slow(&self) -> bool {
        self.mean_seconds >= SLOW
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_odd_evaluation_does_not_change_the_verdict() {
        let mut pace = Pace::default();
        for (usual, odd, is_slow) in [(1e-4, 60.0, false), (0.1, 0.0, true)] {
            (0..20).for_each(|_| pace.count(usual));
            pace.count(odd);
            assert_eq!(pace.is_slow(), is_slow);
        }
    }
}
