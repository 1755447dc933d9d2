//! Brent-STEP on one line. Where three probes bracket a minimum that promises a gain, it probes the
//! vertex of their parabola, as Brent's method does. Otherwise it follows STEP ("select the easiest
//! point"), and splits the interval in which a better point needs the least curvature.

use eclose_core::Rng;
use rand::RngExt;

/// Every so many probes are STEP's, even while parabolas still gain, so that no minimum is missed.
const EXPLORE_EVERY: usize = 10;

/// The most probes that a line remembers. It then starts afresh, at other places.
const MAX_PROBES: usize = 400;

/// The most by which one side of a minimum may be longer than the other for a parabola.
const MAX_SKEW: f64 = 20.0;

/// STEP's epsilon: by how much an interval must be able to beat the lowest probe, as a share of the
/// line's height. More spreads the probes, and less gathers them at the lowest.
const LEAST_IMPROVEMENT: f64 = 1e-6;

/// An interval is split within this share of its middle, so that a fresh line sees new places.
const SPLIT_JITTER: f64 = 0.05;

/// The probes of one coordinate, in the frame's units.
pub(super) struct Line {
    lower: f64,
    upper: f64,
    /// The distance between the values of a discrete coordinate, or else zero.
    grid: f64,
    /// Each place in order, with its height over the centre. A failure's is infinite.
    probes: Vec<(f64, f64)>,
}

impl Line {
    pub(super) fn new(lower: f64, upper: f64, grid: f64) -> Self {
        Self { lower, upper, grid, probes: Vec::new() }
    }

    /// Forgets all but the centre.
    pub(super) fn reset(&mut self, centre: f64) {
        self.probes.clear();
        self.probes.push((centre, 0.0));
    }

    pub(super) fn record(&mut self, place: f64, height: f64) {
        let at = self.probes.partition_point(|&(other, _)| other < place);
        self.probes.insert(at, (place, height));
    }

    /// The lowest probe, if it is lower than the centre.
    pub(super) fn lowest(&self) -> Option<(f64, f64)> {
        let lower = self.probes.iter().copied().filter(|&(_, height)| height < 0.0);
        lower.min_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// Takes note that the centre has moved to the lowest probe.
    pub(super) fn recentre(&mut self) {
        if let Some((_, lowest)) = self.lowest() {
            self.probes.iter_mut().for_each(|(_, height)| *height -= lowest);
        }
    }

    /// The next place to probe, if any is left. A gain under `least_gain` is not worth a probe.
    pub(super) fn next(&mut self, centre: f64, least_gain: f64, rng: &mut Rng) -> Option<f64> {
        if self.probes.len() >= MAX_PROBES && self.lowest().is_none() {
            self.reset(centre);
        }
        // A parabola needs three places.
        if self.probes.len() < 3 {
            let place = self.on_grid(self.lower + rng.random::<f64>() * (self.upper - self.lower));
            if self.probes.iter().all(|&(other, _)| other != place) {
                return Some(place);
            }
        }
        let lowest = self.lowest().map_or(0.0, |(_, height)| height);
        let must_explore = self.probes.len().is_multiple_of(EXPLORE_EVERY);
        let refined = if must_explore { None } else { self.best_parabola(lowest - least_gain) };
        let (first, last) = (self.probes[0].0, self.probes[self.probes.len() - 1].0);
        refined
            .or((first > self.lower).then_some(self.lower))
            .or((last < self.upper).then_some(self.upper))
            .or_else(|| self.easiest_interval(lowest, rng))
    }

    /// Of the parabolas through three neighbours that enclose a minimum, the lowest vertex, if it
    /// is under `wanted`.
    fn best_parabola(&self, mut wanted: f64) -> Option<f64> {
        let mut best = None;
        for &[(a, at_a), (b, at_b), (c, at_c)] in self.probes.array_windows() {
            if at_b > at_a || at_b > at_c {
                continue;
            }
            let (left_slope, right_slope) = ((at_b - at_a) / (b - a), (at_c - at_b) / (c - b));
            let curvature = (right_slope - left_slope) / (c - a);
            let offset = (a - b - left_slope / curvature) / 2.0;
            let (height, mut place) = (at_b - curvature * offset * offset, b + offset);
            // With one side far longer, parabolas creep. A step into that side shortens it. Its
            // length is the geometric mean of the two sides, in place of Brent's golden section.
            let long = if c - b > b - a { c - b } else { a - b };
            if long.abs() > MAX_SKEW * (c - b).min(b - a) {
                place = b + (long.abs() * (c - b).min(b - a)).sqrt().copysign(long);
            }
            place = self.on_grid(place);
            if height < wanted && a < place && place < c && place != b {
                (wanted, best) = (height, Some(place));
            }
        }
        best
    }

    /// The middle of the interval in which the flattest parabola could dip under the lowest probe.
    fn easiest_interval(&self, lowest: f64, rng: &mut Rng) -> Option<f64> {
        let heights = self.probes.iter().map(|&(_, height)| height - lowest);
        let highest = heights.filter(|height| height.is_finite()).fold(f64::MIN_POSITIVE, f64::max);
        let root =
            |height: f64| (((height - lowest) / highest).min(1.0) + LEAST_IMPROVEMENT).sqrt();
        let share = rng.random_range(0.5 - SPLIT_JITTER..0.5 + SPLIT_JITTER);
        let difficulties = self.probes.array_windows().filter_map(|&[(a, at_a), (b, at_b)]| {
            let middle = self.on_grid(a + share * (b - a));
            (a < middle && middle < b).then(|| (middle, (root(at_a) + root(at_b)) / (b - a)))
        });
        difficulties.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(middle, _)| middle)
    }

    fn on_grid(&self, place: f64) -> f64 {
        let place = if self.grid > 0.0 { (place / self.grid).round() * self.grid } else { place };
        place.min(self.upper).max(self.lower)
    }
}
