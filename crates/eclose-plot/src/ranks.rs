//! Drawing mean ranks with their critical difference.

use crate::Axis;
use crate::canvas::{Anchor, Area, Canvas, INK, widest};
use crate::rounded;
use crate::style::Style;

type Rank = (String, f64);

pub(crate) fn size(ranks: &[Rank]) -> (f64, f64) {
    (label_width(ranks) + 420.0, 22.0 * ranks.len() as f64 + 60.0)
}

fn label_width(ranks: &[Rank]) -> f64 {
    widest(ranks.iter().map(|(label, _)| label)) + 20.0
}

/// Draws a row for each sorted rank. Beside them, a bar spans each run of rows that do not differ.
pub(crate) fn draw(canvas: &mut Canvas, cell: Area, ranks: &[Rank], critical_difference: f64) {
    let groups = groups(ranks, critical_difference);
    let (left, right) =
        (cell.left + label_width(ranks), cell.right - 24.0 - 9.0 * groups.len() as f64);
    let area = Area { left, right, top: cell.top + 4.0, bottom: cell.bottom - 47.0 };
    let scale = Axis::linear("").ticks((1..=ranks.len()).map(|rank| rank as f64));
    let scale = scale.fit([1.0, ranks.len() as f64], 0.04);
    scale.draw_below(canvas, area);
    let label =
        format!("Mean rank (1 is best); critical difference {}", rounded(critical_difference, 3));
    canvas.text((area.centre().0, cell.bottom - 16.0), &label, Anchor::Middle);
    let y =
        |row: usize| area.top + (row as f64 + 0.5) / ranks.len() as f64 * (area.bottom - area.top);
    for (row, (label, rank)) in ranks.iter().enumerate() {
        let x = |offset: f64| scale.place(rank + offset * critical_difference, left, right);
        canvas.text((left - 8.0, y(row)), label, Anchor::End);
        canvas.line(&[(x(-0.5), y(row)), (x(0.5), y(row))], Style(0).colour(), 1.4);
        Style(0).marker(canvas, (x(0.0), y(row)));
    }
    for (index, &(first, last)) in groups.iter().enumerate() {
        let x = right + 12.0 + 9.0 * index as f64;
        canvas.line(&[(x, y(first) - 4.0), (x, y(last) + 4.0)], INK, 3.0);
    }
}

/// The longest runs of rows whose ranks are within the critical difference.
fn groups(ranks: &[Rank], critical_difference: f64) -> Vec<(usize, usize)> {
    let mut groups: Vec<(usize, usize)> = Vec::new();
    for (first, (_, rank)) in ranks.iter().enumerate() {
        let last = ranks.iter().rposition(|other| other.1 - rank <= critical_difference);
        let reached = groups.last().map_or(first, |group| group.1.max(first));
        groups.extend(last.filter(|&last| last > reached).map(|last| (first, last)));
    }
    groups
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_the_longest_groups_get_a_bar() {
        let ranks = [1.0, 1.5, 1.9, 2.6, 5.0].map(|rank| (String::new(), rank));
        assert_eq!(super::groups(&ranks, 1.0), [(0, 2), (2, 3)]);
    }
}
