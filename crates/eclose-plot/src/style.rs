//! How each series looks: no two share a marker, and neighbours differ in colour and dash.

use std::f64::consts::TAU;

use crate::canvas::{Canvas, Position};

/// Okabe and Ito's colours, without the yellow that fades on white.
const COLOURS: [&str; 7] =
    ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333"];
const DASHES: [Option<&str>; 4] = [None, Some("6 3"), Some("1.5 2.5"), Some("8 3 1.5 3")];
/// Regular polygons, as their corners, their turn and their radius.
const MARKERS: [(u32, f64, f64); 6] =
    [(12, 0.0, 3.2), (4, 0.125, 4.0), (3, 0.75, 4.3), (4, 0.0, 4.0), (3, 0.25, 4.3), (3, 0.0, 4.3)];

/// The look of the series with this index in the legend.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Style(pub(crate) usize);

impl Style {
    pub(crate) fn colour(self) -> &'static str {
        COLOURS[self.0 % COLOURS.len()]
    }

    pub(crate) fn line(self, canvas: &mut Canvas, points: &[Position]) {
        canvas.dashed(points, self.colour(), 1.6, DASHES[self.0 % DASHES.len()]);
    }

    pub(crate) fn marker(self, canvas: &mut Canvas, (x, y): Position) {
        let (corners, turn, radius) = MARKERS[self.0 % MARKERS.len()];
        let corner = |index| {
            let (sine, cosine) = libm::sincos(TAU * (turn + f64::from(index) / f64::from(corners)));
            (x + radius * cosine, y + radius * sine)
        };
        let fill = if (self.0 / MARKERS.len()).is_multiple_of(2) { self.colour() } else { "white" };
        canvas.polygon(&(0..corners).map(corner).collect::<Vec<_>>(), fill, 1.0, self.colour());
    }

    /// Fills a box or an area. A colour that is used a second time is paler.
    pub(crate) fn fill(self, canvas: &mut Canvas, points: &[Position]) {
        let opacity = if (self.0 / COLOURS.len()).is_multiple_of(2) { 0.75 } else { 0.25 };
        canvas.polygon(points, self.colour(), opacity, self.colour());
    }
}
