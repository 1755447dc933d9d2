//! Random tables, on which the kernels are held against their plain definitions.

use eclose_core::{Rng, seeded};
use proptest::prelude::*;
use rand::RngExt;

use super::layout::Layout;
use crate::rows::{Rows, WORD, bits};
use crate::{Column, Roles, Table, TrainingSet};

pub(super) fn config() -> ProptestConfig {
    ProptestConfig {
        cases: 40,
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        ..Default::default()
    }
}

/// Numbers and categories, few and many, with and without gaps, in three classes with small counts
/// as weights. The generator is for the test's own choices.
pub(super) fn tables() -> impl Strategy<Value = (TrainingSet, Rng)> {
    (3..1400usize, any::<u64>()).prop_map(|(rows, seed)| {
        let mut rng = seeded(seed);
        let mut draw = |values: u32, gaps: f64| -> Vec<Option<u32>> {
            (0..rows)
                .map(|_| Some(rng.random_range(0..values)).filter(|_| !rng.random_bool(gaps)))
                .collect()
        };
        let mut columns = Vec::new();
        for (values, gaps) in [(2, 0.0), (5, 0.2), (40, 0.0), (600, 0.1)] {
            let numbers =
                draw(values, gaps).into_iter().map(|cell| cell.map_or(f64::NAN, f64::from));
            columns.push(Column::numbers(format!("n{values}"), numbers));
            let labels = draw(values, gaps)
                .into_iter()
                .map(|cell| cell.map_or(String::new(), |code| format!("v{code}")));
            columns.push(Column::categories(format!("c{values}"), labels));
        }
        columns.push(Column::categories("y", (0..rows).map(|row| ["a", "b", "c", "a"][row % 4])));
        let weights =
            draw(3, 0.0).into_iter().flatten().map(|count| f64::from(count + 1)).collect();
        let table =
            Table::new(columns).and_then(|table| table.with_weights(weights)?.with_target(None));
        let roles = Roles { weights_count_rows: true, ..Roles::default() };
        (TrainingSet::with_roles(table.unwrap(), &roles).unwrap(), rng)
    })
}

/// The training rows in a set, in order.
pub(super) fn members(layout: &Layout, rows: &Rows) -> Vec<usize> {
    let places = rows
        .words()
        .enumerate()
        .flat_map(|(word, rows)| bits(rows).map(move |bit| word * WORD + bit));
    let mut members: Vec<usize> = places.map(|place| layout.sources[place] as usize).collect();
    members.sort_unstable();
    members
}

pub(super) fn random_rows(layout: &Layout, rng: &mut Rng) -> Rows {
    let mut rows = layout.all.clone();
    rows.0.iter_mut().flat_map(|block| &mut block.0).for_each(|word| *word &= rng.random::<u32>());
    rows
}
