//! How an unbounded distribution is kept inside the box.

use eclose_core::frame::Frame;

/// The share of a range, at each end, in which the fold bends.
const MARGIN: f64 = 0.05;

/// Folds a point into the box. The middle of the box stays as it is, and near a bound a parabola
/// turns a coordinate back. An optimum on a bound thus becomes a smooth one, where clipping would
/// make a plateau that stalls the search.
#[inline]
pub(super) fn fold(frame: &Frame, point: &mut [f64]) {
    // Nearly every point is in the middle, and this test has no branch for each coordinate.
    let places = point.iter().zip(&frame.lower).zip(&frame.upper);
    let is_in_middle = |((x, lower), upper): ((&f64, &f64), &f64)| {
        let margin = MARGIN * (upper - lower);
        (*x >= lower + margin) & (*x <= upper - margin)
    };
    if places.map(is_in_middle).fold(true, |all, is_clear| all & is_clear) {
        return;
    }
    for ((x, &lower), &upper) in point.iter_mut().zip(&frame.lower).zip(&frame.upper) {
        let margin = MARGIN * (upper - lower);
        if *x < lower + margin || *x > upper - margin {
            let span = upper - lower + 2.0 * margin;
            let mut along = (*x - (lower - margin)).abs();
            if along > span {
                along = (span - (span - along % (2.0 * span)).abs()).abs();
            }
            let inside = |distance: f64| match distance < 2.0 * margin {
                true => distance * distance / (4.0 * margin),
                false => distance - margin,
            };
            *x = if along < span / 2.0 {
                lower + inside(along)
            } else {
                upper - inside(span - along)
            };
        }
    }
}

/// Turns a point of the box into the one nearest to `near` that folds to it.
pub(super) fn unfold(frame: &Frame, point: &mut [f64], near: Option<&[f64]>) {
    for (i, x) in point.iter_mut().enumerate() {
        let (lower, upper) = (frame.lower[i], frame.upper[i]);
        let margin = MARGIN * (upper - lower);
        let (first, last) = (lower - margin, upper + margin);
        *x = x.max(lower).min(upper);
        if *x < lower + margin {
            *x = first + 2.0 * (margin * (*x - lower)).sqrt();
        } else if *x > upper - margin {
            *x = last - 2.0 * (margin * (upper - *x)).sqrt();
        }
        // The fold repeats the box, mirrored in turn.
        if let Some(near) = near.filter(|near| !(first..=last).contains(&near[i])) {
            let copy = ((near[i] - first) / (last - first)).floor();
            let along = if copy % 2.0 == 0.0 { *x - first } else { last - *x };
            *x = first + copy * (last - first) + along;
        }
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;
    use eclose_core::Reals;

    use super::*;

    #[test]
    fn unfolding_near_a_point_undoes_its_fold() {
        let frame = Frame::new(&Reals::cube(1, 0.25, 1.75).unwrap(), |_| true);
        for step in -700..700 {
            let start = [f64::from(step) * 0.0137];
            let mut point = start;
            fold(&frame, &mut point);
            assert!((0.25..=1.75).contains(&point[0]));
            unfold(&frame, &mut point, Some(&start));
            assert_abs_diff_eq!(point[0], start[0], epsilon = 1e-9);
        }
    }
}
