//! Drawing box plots.

use crate::Axis;
use crate::axis::Scale;
use crate::canvas::{Anchor, Area, Canvas, INK, widest};
use crate::style::Style;

type Sample = (String, Vec<f64>);

pub(crate) fn size(samples: &[Sample]) -> (f64, f64) {
    (label_width(samples) + 290.0, 24.0 * samples.len() as f64 + 56.0)
}

fn label_width(samples: &[Sample]) -> f64 {
    widest(samples.iter().map(|(label, _)| label)) + 20.0
}

/// The value below which a share of sorted values lies, interpolated as NumPy does.
pub fn quantile(sorted: &[f64], share: f64) -> f64 {
    let Some(last) = sorted.len().checked_sub(1) else { return f64::NAN };
    let position = share * last as f64;
    let (below, above) = (sorted[position.floor() as usize], sorted[position.ceil() as usize]);
    if below == above { below } else { below * (1.0 - position.fract()) + above * position.fract() }
}

/// The first quartile, the median and the third quartile of sorted values.
pub(crate) fn quartiles(sorted: &[f64]) -> Option<[f64; 3]> {
    let quartiles = [0.25, 0.5, 0.75].map(|share| quantile(sorted, share));
    quartiles.iter().all(|value| !value.is_nan()).then_some(quartiles)
}

pub(crate) fn draw(canvas: &mut Canvas, cell: Area, axis: &Axis, samples: &[Sample]) {
    let (left, right) = (cell.left + label_width(samples), cell.right - 20.0);
    let area = Area { left, right, top: cell.top + 4.0, bottom: cell.bottom - 47.0 };
    let scale = axis.fit(samples.iter().flat_map(|(_, values)| values.iter().copied()), 0.04);
    scale.draw_below(canvas, area);
    canvas.text((area.centre().0, cell.bottom - 16.0), &axis.label, Anchor::Middle);
    let x = |value| scale.place(value, left, right);
    for (index, (label, values)) in samples.iter().enumerate() {
        let y = Scale::categories(samples.len()).place(index as f64, area.top, area.bottom);
        canvas.text((left - 8.0, y), label, Anchor::End);
        let Some([first, median, third]) = quartiles(values) else { continue };
        if values.iter().all(|value| value.is_infinite()) {
            continue;
        }
        let reach = 1.5 * (third - first);
        let inside = |value: &&f64| (first - reach..=third + reach).contains(*value);
        let (low, high) = (values.iter().find(inside), values.iter().rfind(inside));
        for (end, edge) in [(*low.unwrap_or(&first), first), (*high.unwrap_or(&third), third)] {
            let whisker = [(x(end), y - 4.0), (x(end), y + 4.0), (x(end), y), (x(edge), y)];
            canvas.line(&whisker, INK, 0.8);
        }
        let body = Area { left: x(first), right: x(third), top: y - 7.0, bottom: y + 7.0 };
        Style(index).fill(canvas, &body.corners());
        canvas.line(&[(x(median), y - 8.0), (x(median), y + 8.0)], INK, 2.0);
        let mut outliers: Vec<f64> =
            values.iter().filter(|v| !inside(v)).map(|&v| x(v).round()).collect();
        outliers.dedup();
        outliers.into_iter().for_each(|x| Style(index).marker(canvas, (x, y)));
    }
}
