//! What the drivers of the peers share.

/// The half-width of Rosenbrock's box.
pub const BOUND: f64 = 30.0;

pub fn rosenbrock(x: &[f64]) -> f64 {
    let term = |(a, b): (&f64, &f64)| 100.0 * (b - a * a).powi(2) + (1.0 - a).powi(2);
    x.iter().zip(&x[1..]).map(term).sum()
}

/// Calls `search` with the dimension, the population and the generations of the command line. It
/// returns its evaluations, and the nanoseconds for each are printed.
pub fn time(search: impl FnOnce(usize, usize, usize) -> usize) {
    let argument = |n| std::env::args().nth(n).and_then(|text| text.parse().ok()).expect("a count");
    let start = std::time::Instant::now();
    let evaluations = search(argument(1), argument(2), argument(3));
    println!("{}", start.elapsed().as_nanos() as f64 / evaluations as f64);
}
