//! Simulated annealing (Kirkpatrick, Gelatt and Vecchi 1983) on the model, with geometric cooling
//! and Metropolis sweeps over the bits in order. We add two things.
//!
//! Diversification by long-term frequency memory, as in tabu search. Plain annealing settles in the
//! widest valley time after time, and misses a narrow one that is deeper. So each run biases the
//! bits, by a random amount, away from where earlier runs ended.
//!
//! Constraints enter as an augmented Lagrangian, whose multipliers follow the violations after
//! every sweep. The walk then stays near the boundary, where the best feasible points lie.

use std::sync::LazyLock;

use eclose_core::{Bits, Individual, Rng};
use rand::RngExt;

use super::gains::{Change, GainTable};
use super::problem::{Limit, Problem};

/// The first temperature as a share of a flip's mean change, and the last as a share of a small
/// change. A wider range suits more models, and leaves fewer sweeps where it matters.
const FIRST_TEMPERATURE: f64 = 0.5;
const LAST_TEMPERATURE: f64 = 0.12;

/// A small change is at this quantile of those at the base point, which is a local optimum.
const SMALL_CHANGE_QUANTILE: f64 = 0.1;

/// At an active constraint the useful moves are swaps. Among n bits, the change of a good swap is
/// about `SWAP_CHANGE / n` of a flip's, so cooling must go on that far. More stops it too soon.
const SWAP_CHANGE: f64 = 10.0;

/// The strongest bias on a bit, in temperatures. More leaves wide valleys sooner, and spoils more
/// runs.
const MAX_BIAS: f64 = 2.0;

/// The weight of the latest run in the frequency memory.
const MEMORY_RATE: f64 = 0.25;

/// The penalty, in temperatures, for crossing a boundary by one typical flip. Each run draws one. A
/// low one suits a sum of many bits, along whose limit the walk must slide, and a high one suits
/// many limits on a few bits each. When a run with any but the highest meets no feasible point,
/// the lowest that is left is not drawn again.
const PENALTY_WEIGHTS: [f64; 4] = [1.0, 1.0, 4.0, 16.0];

/// The share of the usual update that a multiplier takes in a sweep. Higher ones oscillate.
const MULTIPLIER_RATE: f64 = 0.2;

/// -ln(u) for evenly spread u. Accepting a rise of under a random one of these times the
/// temperature is the Metropolis rule, without an exponential for each move.
static THRESHOLDS: LazyLock<[f64; 4096]> =
    LazyLock::new(|| std::array::from_fn(|i| -libm::log((i as f64 + 0.5) / 4096.0)));

pub(super) struct Annealer {
    table: GainTable,
    /// The mean size of each output's changes at a random point.
    mean_changes: Vec<f64>,
    last_temperature: f64,
    /// For each bit, how runs have tended to leave it, from -1 (as in the base) to 1 (flipped).
    frequencies: Vec<f64>,
    /// The first of the [`PENALTY_WEIGHTS`] that is still drawn.
    least_weight: usize,
}

impl Annealer {
    /// Takes the temperatures from the changes at the base point and at a random one.
    pub(super) fn new(problem: &Problem<'_>, rng: &mut Rng) -> Self {
        let (mut table, bits) = (GainTable::new(problem), problem.bits());
        let at_base = table.change_sizes().swap_remove(0);
        let small = at_base.get((SMALL_CHANGE_QUANTILE * at_base.len() as f64) as usize);
        (0..bits).filter(|_| rng.random()).for_each(|bit| _ = table.flip(bit));
        let mean = |sizes: Vec<f64>| match sizes.len() {
            0 => 1.0,
            count => sizes.iter().sum::<f64>() / count as f64,
        };
        let mean_changes: Vec<f64> = table.change_sizes().into_iter().map(mean).collect();
        let is_constrained = !problem.constraints.is_empty();
        let gap = if is_constrained { (SWAP_CHANGE / bits as f64).min(1.0) } else { 1.0 };
        let smallest = small.copied().unwrap_or(f64::INFINITY).min(gap * mean_changes[0]);
        let last_temperature = LAST_TEMPERATURE * smallest;
        Self {
            table,
            mean_changes,
            last_temperature,
            frequencies: vec![0.0; bits],
            least_weight: 0,
        }
    }

    /// Reheats, and cools over `sweeps` sweeps. Returns the best flips that it passed, and roughly
    /// the numbers that it read.
    pub(super) fn run(&mut self, sweeps: u64, rng: &mut Rng) -> (Vec<u64>, u64) {
        let Self { table, mean_changes, last_temperature, frequencies, least_weight } = self;
        let thresholds = &*THRESHOLDS;
        let mut temperature = FIRST_TEMPERATURE * mean_changes[0];
        let cooling = libm::pow(*last_temperature / temperature, 1.0 / sweeps as f64);
        // Squared, so that most runs have little bias.
        let bias = MAX_BIAS * rng.random::<f64>().powi(2);
        let drawn = rng.random_range(*least_weight..PENALTY_WEIGHTS.len());
        let penalty_weight = PENALTY_WEIGHTS[drawn];
        let mut penalties: Vec<Penalty> = table.limits().iter().map(Penalty::new).collect();
        let mut best = Individual { genes: table.flips().to_vec(), cost: table.cost() };
        let mut work = sweeps * table.sweep_work();

        for _ in 0..sweeps {
            for (penalty, output) in penalties.iter_mut().zip(1..) {
                let constraint = table.outputs()[output];
                penalty.update(constraint, mean_changes[output], penalty_weight * temperature);
            }
            for (bit, frequency) in frequencies.iter().enumerate() {
                let (rise, constraints) = table.changes(bit);
                let rise = constraints.iter().fold(rise, |sum, &Change { output, size }| {
                    let (penalty, now) = (&penalties[output - 1], table.outputs()[output]);
                    sum + penalty.at(now + size) - penalty.at(now)
                });
                // Positive if the flip takes the bit away from its usual value.
                let bonus = bias * frequency * sign(table.flips(), bit);
                let threshold = thresholds[rng.random::<u32>() as usize % thresholds.len()];
                if rise < temperature * (threshold + bonus) {
                    work += table.flip(bit);
                    if table.is_feasible() {
                        best.improve(table.flips(), table.cost());
                    }
                }
            }
            best.improve(table.flips(), table.cost());
            temperature *= cooling;
        }
        for (bit, frequency) in frequencies.iter_mut().enumerate() {
            *frequency += MEMORY_RATE * (sign(&best.genes, bit) - *frequency);
        }
        if !best.cost.is_feasible() && drawn + 1 < PENALTY_WEIGHTS.len() {
            *least_weight += 1;
        }
        (best.genes, work)
    }
}

fn sign(flips: &[u64], bit: usize) -> f64 {
    [-1.0, 1.0][usize::from(Bits::get(flips, bit))]
}

/// One constraint's term of the augmented Lagrangian, up to a constant.
struct Penalty {
    multiplier: f64,
    weight: f64,
    /// An inequality's multiplier cannot be negative, but an equality's can.
    least_multiplier: f64,
}

impl Penalty {
    fn new(limit: &Limit) -> Self {
        let least_multiplier = match limit {
            Limit::AtMost(_) => 0.0,
            Limit::Within(_) => f64::NEG_INFINITY,
        };
        Self { multiplier: 0.0, weight: 0.0, least_multiplier }
    }

    fn at(&self, constraint: f64) -> f64 {
        let slope = (self.multiplier + self.weight * constraint).max(self.least_multiplier);
        slope * slope / (2.0 * self.weight)
    }

    /// Sets the weight so that a violation of `typical_change` costs `penalty`, and moves the
    /// multiplier with the constraint.
    fn update(&mut self, constraint: f64, typical_change: f64, penalty: f64) {
        self.weight = 2.0 * penalty / (typical_change * typical_change);
        let moved = self.multiplier + MULTIPLIER_RATE * self.weight * constraint;
        self.multiplier = moved.max(self.least_multiplier);
    }
}
