//! When a run of CMA-ES should restart: the criteria TolFun and Stagnation of Hansen's tutorial
//! (appendix B.3), and one of ours for a run that cannot catch up with the best point. Our window
//! is a third as long as his, and our tolerance is relative to the costs.

use std::collections::VecDeque;

use eclose_core::Cost;

/// The window has this many generations, and as many more as take this many points for each
/// variable. A shorter one restarts sooner, and more often in the middle of slow progress.
const WINDOW: (usize, usize) = (8, 10);

/// How often the window is looked at, since that takes time in proportion to its length.
const CHECKS_PER_WINDOW: usize = 8;

/// The windows without progress after which a run is stagnant.
const STAGNANT_WINDOWS: usize = 8;

/// A run goes on while a window closes this share of its distance to the best cost. A larger share
/// restarts sooner, and gives up more runs that would have got there.
const LEAST_CATCHING_UP: f64 = 0.01;

/// The relative change of the costs that is only rounding.
const ROUNDING: f64 = 1e-13;

/// The best and the median cost of recent generations.
pub(super) struct Termination {
    best: VecDeque<Cost>,
    median: VecDeque<Cost>,
    /// The generations over which progress should show.
    window: usize,
    generations: usize,
    sorted: Vec<Cost>,
}

impl Termination {
    pub(super) fn new(dimension: usize, population: usize) -> Self {
        let window = WINDOW.0 + WINDOW.1 * dimension / population;
        let (best, median) = (VecDeque::new(), VecDeque::new());
        Self { best, median, window, generations: 0, sorted: Vec::new() }
    }

    pub(super) fn push(&mut self, best: Cost, median: Cost) {
        if self.best.len() == STAGNANT_WINDOWS * self.window {
            self.best.pop_front();
            self.median.pop_front();
        }
        self.best.push_back(best);
        self.median.push_back(median);
        self.generations += 1;
    }

    /// Whether the costs have stopped changing, or change too little ever to reach `best_overall`.
    pub(super) fn has_settled(&self, best_overall: Cost) -> bool {
        let is_due = self.generations.is_multiple_of(1 + self.window / CHECKS_PER_WINDOW);
        if self.best.len() < self.window || !is_due {
            return false;
        }
        let recent = || self.best.iter().rev().take(self.window).copied();
        let (Some(low), Some(high)) = (recent().min(), recent().max()) else { return false };
        let change = gap(low, high);
        let size = if low.is_feasible() { low.value().abs() } else { low.violation() };
        let behind = if best_overall.is_feasible() == low.is_feasible() {
            gap(best_overall, low)
        } else {
            0.0
        };
        change <= ROUNDING * size || change < LEAST_CATCHING_UP * behind
    }

    /// Whether all that it remembers brought neither better best nor better median costs.
    pub(super) fn is_stagnant(&mut self) -> bool {
        let (span, sorted) = (STAGNANT_WINDOWS * self.window, &mut self.sorted);
        let mut median = |costs: &VecDeque<Cost>, start: usize| {
            sorted.clear();
            sorted.extend(costs.range(start..start + span / 3));
            *sorted.select_nth_unstable(span / 6).1
        };
        self.best.len() == span
            && self.generations.is_multiple_of(self.window.div_ceil(2))
            && [&self.best, &self.median]
                .into_iter()
                .all(|costs| median(costs, span - span / 3) >= median(costs, 0))
    }
}

/// How far `high` is above `low`: in value if both are feasible, and in violation if neither is.
fn gap(low: Cost, high: Cost) -> f64 {
    if low.violation() == high.violation() {
        if low == high { 0.0 } else { high.value() - low.value() }
    } else if low.is_feasible() {
        f64::INFINITY
    } else {
        high.violation() - low.violation()
    }
}
