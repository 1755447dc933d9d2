//! Chooses the columns with which a nearest-neighbour classifier does best. The class depends on
//! three of 20 columns, and the others only blur the distances.

use eclose_core::seeded;
use eclose_lifecycle::{Auto, BitString, Bits, Direction, Error, Parallel, Run};
use rand::RngExt;

const COLUMNS: usize = 20;
const COST_OF_A_COLUMN: f64 = 0.005;

struct Row {
    features: [f64; COLUMNS],
    class: bool,
}

/// The share of rows whose nearest other row, by the given columns, has the same class.
fn accuracy(rows: &[Row], columns: &[usize]) -> f64 {
    let is_right = |&(index, row): &(usize, &Row)| {
        let distance = |other: &Row| -> f64 {
            columns.iter().map(|&c| (row.features[c] - other.features[c]).powi(2)).sum()
        };
        let others = rows[..index].iter().chain(&rows[index + 1..]);
        let nearest =
            others.map(|other| (distance(other), other.class)).min_by(|a, b| a.0.total_cmp(&b.0));
        nearest.is_some_and(|(_, class)| class == row.class)
    };
    rows.iter().enumerate().filter(is_right).count() as f64 / rows.len() as f64
}

fn main() -> Result<(), Error> {
    let mut rng = seeded(1);
    let row = |_| {
        let features: [f64; COLUMNS] = rng.random();
        Row { features, class: features[2] + features[7] + features[11] > 1.5 }
    };
    let rows: Vec<Row> = (0..200).map(row).collect();

    let mut score = Parallel::new(|chosen: &BitString| {
        let columns: Vec<usize> = chosen.iter_ones().collect();
        accuracy(&rows, &columns) - COST_OF_A_COLUMN * columns.len() as f64
    });
    let run = Run::new(Bits::new(COLUMNS)?).direction(Direction::Maximize);
    let report = run.budget(2_000).cache(true).optimize(&Auto, &mut score)?;

    let (all, best): (Vec<_>, Vec<_>) =
        ((0..COLUMNS).collect(), report.best_point.iter_ones().collect());
    println!("all columns: accuracy {:.3}", accuracy(&rows, &all));
    println!("columns {best:?}: accuracy {:.3}", accuracy(&rows, &best));
    Ok(())
}
