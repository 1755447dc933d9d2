//! Noticing that an algorithm leaves most workers idle.

/// The rounds of evaluations that are judged together.
const ROUNDS: usize = 40;

#[derive(Default)]
pub(crate) struct Usage {
    points: usize,
    rounds: usize,
    has_advised: bool,
}

impl Usage {
    /// Counts a batch. Once in a run, it returns advice for the user.
    pub(crate) fn count(&mut self, points: usize, workers: usize) -> Option<String> {
        self.points += points;
        self.rounds += points.div_ceil(workers);
        if self.has_advised || self.rounds < ROUNDS {
            return None;
        }
        let busy = self.points as f64 / self.rounds as f64;
        *self = Self { has_advised: busy < 0.4 * workers as f64, ..Self::default() };
        self.has_advised.then(|| {
            format!(
                "Only {busy:.1} of {workers} workers are busy, as the algorithm asks for few new \
                 points at a time and the run is in order. A larger population may finish sooner."
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn advice_comes_once_and_only_for_idle_workers() {
        let advised = |points, workers| {
            let mut usage = Usage::default();
            (0..200).filter_map(|_| usage.count(points, workers)).count()
        };
        assert_eq!([advised(1, 8), advised(1, 1), advised(10, 8)], [1, 0, 0]);
    }
}
