//! Packs the most value into a knapsack, with its capacity as a constraint, and compares the
//! result with the exact one from dynamic programming.

use eclose_core::seeded;
use eclose_lifecycle::{Auto, Bits, Error, Run};
use rand::RngExt;

const CAPACITY: usize = 600;

struct Item {
    weight: usize,
    value: usize,
}

fn exact_optimum(items: &[Item]) -> usize {
    let mut best = [0; CAPACITY + 1];
    for item in items {
        for room in (item.weight..=CAPACITY).rev() {
            best[room] = best[room].max(best[room - item.weight] + item.value);
        }
    }
    best[CAPACITY]
}

fn main() -> Result<(), Error> {
    let mut rng = seeded(1);
    let item = |_| Item { weight: rng.random_range(5..60), value: rng.random_range(1..100) };
    let items: Vec<Item> = (0..50).map(item).collect();

    let report = Run::new(Bits::new(items.len())?).maximize(&Auto, |packed| {
        let total = |of: fn(&Item) -> usize| packed.iter_ones().map(|i| of(&items[i]) as f64).sum();
        let (value, weight): (f64, f64) = (total(|item| item.value), total(|item| item.weight));
        (value, [weight - CAPACITY as f64])
    })?;

    println!("items {:?}", report.best_point.iter_ones().collect::<Vec<_>>());
    println!("value {}, feasible: {}", report.best_value, report.is_feasible());
    println!("the exact optimum is {}", exact_optimum(&items));
    Ok(())
}
