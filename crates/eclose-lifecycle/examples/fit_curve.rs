//! Fits a damped oscillation to noisy measurements. Its many wrong frequencies trap a local fit.

use eclose_core::seeded;
use eclose_lifecycle::{Auto, Error, Run, Variable, Variables};
use rand::RngExt;
use serde::Deserialize;

#[derive(Debug, Deserialize)]
struct Oscillation {
    amplitude: f64,
    decay: f64,
    frequency: f64,
}

impl Oscillation {
    fn at(&self, time: f64) -> f64 {
        self.amplitude * (-self.decay * time).exp() * (self.frequency * time).cos()
    }
}

fn main() -> Result<(), Error> {
    let truth = Oscillation { amplitude: 2.5, decay: 0.3, frequency: 7.0 };
    let mut rng = seeded(1);
    let measure = |time: f64| (time, truth.at(time) + rng.random_range(-0.1..0.1));
    let measurements: Vec<_> = (0..200).map(|step| f64::from(step) * 0.05).map(measure).collect();

    let variables = Variables::new([
        Variable::real("amplitude", 0.0, 10.0),
        Variable::real("decay", 1e-3, 10.0).log(),
        Variable::real("frequency", 0.1, 30.0),
    ])?;
    let report = Run::new(variables.space()).minimize(&Auto, |x| {
        variables.read(x).parse().map(|curve: Oscillation| {
            measurements.iter().map(|&(time, y)| (curve.at(time) - y).powi(2)).sum::<f64>()
        })
    })?;

    println!("truth: {truth:?}");
    println!("fit:   {}", variables.read(&report.best_point));
    println!("squared error {:.3} after {} evaluations", report.best_value, report.evaluations);
    Ok(())
}
