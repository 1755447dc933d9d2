//! How long the search goes on. It counts work and never reads a clock, so a seed gives one result.

use super::Problem;

/// The spells of annealing that the lists share, on a table of up to `SMALL_ROWS` rows and
/// `USUAL_SPLITS` splits. A larger table gets fewer, by the square root of its size.
const SPELLS: f64 = 48.0;
const LEAST_SPELLS: f64 = 8.0;
const SMALL_ROWS: f64 = 2000.0;
const USUAL_SPLITS: f64 = 512.0;
/// Long lists get fewer spells too, so that a thousand rows take no more than this much work. The
/// unit is a sweep of one block of rows and one panel of splits for each move of one rule's spell.
const WORK: f64 = 20_000.0;
/// What a move costs besides its sweeps, in the same unit.
const MOVE_WORK: f64 = 10.0;

/// The share of the usual effort that one spell on a list of this many rules takes.
pub(super) fn share_of_spell(problem: &Problem, rules: usize) -> f64 {
    let Problem { layout, splits, .. } = problem;
    let places = layout.sources.len() as f64;
    let size = places * (splits.len() as f64 / USUAL_SPLITS).max(1.0);
    let by_size = (size / SMALL_ROWS).max(1.0).sqrt() / SPELLS;

    let work = (rules + 2) as f64 * (MOVE_WORK + (layout.blocks() * splits.panels()) as f64);
    let by_work = work / (WORK * (layout.all.len() as f64 / 1000.0).max(1.0));
    by_size.max(by_work).min(1.0 / LEAST_SPELLS)
}
