//! A trade-off as a figure.

use eclose_plot::{Axis, Figure, Panel, Point, Series};

use crate::{Step, TradeOff};

impl TradeOff {
    /// The measure with its interval against the number of conditions, beside the trivial model's.
    pub fn figure(&self) -> Figure {
        let (scale, unit) = if self.measure.is_percentage() { (100.0, ", %") } else { (1.0, "") };
        let point = |Step { validation, .. }: &Step| {
            let [low, high] = self.measure.interval(validation);
            Point::new(validation.conditions, scale * self.measure.of(validation))
                .between(scale * low, scale * high)
        };
        // With no rule, the score is the baseline's, and a logarithmic axis has no place for it.
        let steps = || self.steps.iter().filter(|step| step.validation.conditions > 0.0);
        let suggested = steps().filter(|step| step.simplicity == self.suggested);
        let series = [
            Series::new("each simplicity", steps().map(point)),
            Series::new(format!("simplicity {}", self.suggested), suggested.map(point)),
        ];
        let (x, y) = (
            Axis::log("Conditions"),
            Axis::linear(format!("Cross-validated {}{unit}", self.measure)),
        );
        let baseline = self.measure.with_baseline(&self.steps[0].validation).1;
        Figure::new([Panel::lines(x, y, series).reference("no rules", scale * baseline)])
    }
}
