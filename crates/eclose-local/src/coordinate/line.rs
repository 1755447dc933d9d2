//! A global search of one line, which alternates parabolas with STEP's splitting.

use eclose_core::Rng;
use rand::RngExt;

/// Every so many probes explore, even while parabolas still gain.
const EXPLORE_EVERY: usize = 10;

/// The most probes that a line remembers. It then starts afresh, at other places.
const MAX_PROBES: usize = 400;

/// The most by which one side of a minimum may be longer than the other for a parabola.
const MAX_SKEW: f64 = 20.0;

/// How far under the lowest probe a gap is asked to dip, as a share of the line's height.
const DIP: f64 = 1e-6;

/// The probes of one coordinate, in the frame's units.
pub(super) struct Line {
    lower: f64,
    upper: f64,
    /// The distance between the values of a discrete coordinate, or else zero.
    grid: f64,
    /// Each place in order, with its height over the present point. A failure's is infinite.
    probes: Vec<(f64, f64)>,
}

impl Line {
    pub(super) fn new(lower: f64, upper: f64, grid: f64) -> Self {
        Self { lower, upper, grid, probes: Vec::new() }
    }

    /// Forgets all but the present point.
    pub(super) fn reset(&mut self, here: f64) {
        self.probes.clear();
        self.probes.push((here, 0.0));
    }

    pub(super) fn record(&mut self, place: f64, height: f64) {
        let at = self.probes.partition_point(|&(other, _)| other < place);
        self.probes.insert(at, (place, height));
    }

    /// The lowest probe, if it is lower than the present point.
    pub(super) fn lowest(&self) -> Option<(f64, f64)> {
        let lower = self.probes.iter().copied().filter(|&(_, height)| height < 0.0);
        lower.min_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// Takes note that the present point has moved to the lowest probe.
    pub(super) fn settle(&mut self) {
        if let Some((_, lowest)) = self.lowest() {
            self.probes.iter_mut().for_each(|(_, height)| *height -= lowest);
        }
    }

    /// The next place to probe, if any is left. A gain under `tolerance` is not worth a probe.
    pub(super) fn next(&mut self, here: f64, tolerance: f64, rng: &mut Rng) -> Option<f64> {
        if self.probes.len() >= MAX_PROBES && self.lowest().is_none() {
            self.reset(here);
        }
        if self.probes.len() < 3 {
            let place = self.on_grid(self.lower + rng.random::<f64>() * (self.upper - self.lower));
            if self.probes.iter().all(|&(other, _)| other != place) {
                return Some(place);
            }
        }
        let lowest = self.lowest().map_or(0.0, |(_, height)| height);
        let explores = self.probes.len().is_multiple_of(EXPLORE_EVERY);
        let refined = if explores { None } else { self.best_parabola(lowest - tolerance) };
        let (first, last) = (self.probes[0].0, self.probes[self.probes.len() - 1].0);
        refined
            .or((first > self.lower).then_some(self.lower))
            .or((last < self.upper).then_some(self.upper))
            .or_else(|| self.easiest_gap(lowest, rng))
    }

    /// Of the parabolas through three neighbours that enclose a minimum, the lowest vertex, if it
    /// is under `wanted`.
    fn best_parabola(&self, mut wanted: f64) -> Option<f64> {
        let mut best = None;
        for &[(a, at_a), (b, at_b), (c, at_c)] in self.probes.array_windows() {
            if at_b > at_a || at_b > at_c {
                continue;
            }
            let (left, right) = ((at_b - at_a) / (b - a), (at_c - at_b) / (c - b));
            let bend = (right - left) / (c - a);
            let offset = (a - b - left / bend) / 2.0;
            let (height, mut place) = (at_b - bend * offset * offset, b + offset);
            // With one side far longer, parabolas creep. A step into that side shortens it.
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

    /// The middle of the gap in which the flattest parabola could dip under the lowest probe.
    fn easiest_gap(&self, lowest: f64, rng: &mut Rng) -> Option<f64> {
        let heights = self.probes.iter().map(|&(_, height)| height - lowest);
        let highest = heights.filter(|height| height.is_finite()).fold(f64::MIN_POSITIVE, f64::max);
        let root = |height: f64| (((height - lowest) / highest).min(1.0) + DIP).sqrt();
        // Not quite the middle, so that a line that starts afresh sees new places.
        let share = rng.random_range(0.45..0.55);
        let gaps = self.probes.array_windows().filter_map(|&[(a, at_a), (b, at_b)]| {
            let middle = self.on_grid(a + share * (b - a));
            (a < middle && middle < b).then(|| (middle, (root(at_a) + root(at_b)) / (b - a)))
        });
        gaps.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(middle, _)| middle)
    }

    fn on_grid(&self, place: f64) -> f64 {
        let place = if self.grid > 0.0 { (place / self.grid).round() * self.grid } else { place };
        place.min(self.upper).max(self.lower)
    }
}
