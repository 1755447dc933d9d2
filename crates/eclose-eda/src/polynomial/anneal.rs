//! Simulated annealing on the model.
//!
//! Plain annealing settles in the widest valley time after time, and misses a narrow one that is
//! deeper. So each run pushes the bits, by a random amount, away from where earlier runs ended.
//!
//! Constraints enter as an augmented Lagrangian, whose multipliers follow the violations after
//! every sweep. The walk then stays near the boundary, where the best feasible points lie.

use std::sync::LazyLock;

use eclose_core::{Bits, Cost, Individual, Rng};
use rand::RngExt;

use super::walk::{Rise, Walk, cost};

/// The first temperature as a share of a typical rise, and the last as a share of a small one.
const HOT: f64 = 0.5;
const COLD: f64 = 0.12;

/// The strongest push on a bit away from its habit, in temperatures.
const UNREST: f64 = 2.0;

/// What a run multiplies the constraints' stiffness by. A soft limit suits a sum of many bits, along
/// which the walk must slide, and a stiff one suits many limits on a few bits each.
const RIGOURS: [u8; 4] = [1, 1, 4, 16];

/// -ln(u) for evenly spread u. A rise is accepted if it is under one of these temperatures.
static THRESHOLDS: LazyLock<[f64; 4096]> =
    LazyLock::new(|| std::array::from_fn(|i| -libm::log((i as f64 + 0.5) / 4096.0)));

/// The temperatures that suit a model.
pub(super) struct Schedule {
    /// The mean size of each output's rises at a random point.
    scales: Vec<f64>,
    coldest: f64,
    /// For each bit, how annealings have tended to leave it, from -1 (as in the base) to 1.
    habits: Vec<f64>,
}

impl Schedule {
    /// Takes the measure of a walk that is at the base point, and leaves it at a random one.
    pub(super) fn new(walk: &mut Walk, rng: &mut Rng) -> Self {
        let at_base = walk.rise_sizes().swap_remove(0);
        let small = at_base.get(at_base.len() / 10).copied().unwrap_or(f64::INFINITY);
        (0..walk.bits()).filter(|_| rng.random()).for_each(|bit| walk.flip(bit));
        let mean = |sizes: Vec<f64>| match sizes.len() {
            0 => 1.0,
            count => sizes.iter().sum::<f64>() / count as f64,
        };
        let scales: Vec<f64> = walk.rise_sizes().into_iter().map(mean).collect();
        // At a constraint's boundary, the gains of rival bits differ by far less than their size.
        let rivalry = if scales.len() > 1 { (10.0 / walk.bits() as f64).min(1.0) } else { 1.0 };
        Self {
            coldest: COLD * small.min(rivalry * scales[0]),
            scales,
            habits: vec![0.0; walk.bits()],
        }
    }

    /// Heats up, cools down over `sweeps` sweeps of the bits, and returns the best point passed.
    pub(super) fn anneal(&mut self, walk: &mut Walk, sweeps: u64, rng: &mut Rng) -> Vec<u64> {
        let thresholds = &*THRESHOLDS;
        let mut temperature = HOT * self.scales[0];
        let cooling = libm::pow(self.coldest / temperature, 1.0 / sweeps as f64);
        let mut penalties = vec![Penalty::default(); walk.outputs.len() - 1];
        let mut best = Individual { genes: walk.flips.clone(), cost: cost(&walk.outputs) };
        let unrest = UNREST * rng.random::<f64>().powi(2);
        let rigour = f64::from(RIGOURS[rng.random_range(0..RIGOURS.len())]);
        for _ in 0..sweeps {
            for (penalty, output) in penalties.iter_mut().zip(1..) {
                penalty.adapt(walk.outputs[output], self.scales[output], rigour * temperature);
            }
            for bit in 0..walk.bits() {
                let (rise, constraints) = walk.rises(bit);
                let rise = constraints.iter().fold(rise, |sum, &Rise { output, size }| {
                    let (penalty, now) = (&penalties[output - 1], walk.outputs[output]);
                    sum + penalty.at(now + size) - penalty.at(now)
                });
                let push = unrest * self.habits[bit] * sign(&walk.flips, bit);
                let threshold = thresholds[rng.random::<u32>() as usize % thresholds.len()];
                if rise < temperature * (threshold + push) {
                    walk.flip(bit);
                    if walk.violated == 0 {
                        best.improve(&walk.flips, Cost::new(walk.outputs[0]));
                    }
                }
            }
            best.improve(&walk.flips, cost(&walk.outputs));
            temperature *= cooling;
        }
        for (bit, habit) in self.habits.iter_mut().enumerate() {
            *habit += (sign(&best.genes, bit) - *habit) / 4.0;
        }
        walk.work += sweeps * walk.sweep_work();
        best.genes
    }
}

fn sign(flips: &[u64], bit: usize) -> f64 {
    [-1.0, 1.0][usize::from(Bits::get(flips, bit))]
}

#[derive(Clone, Copy, Default)]
struct Penalty {
    multiplier: f64,
    stiffness: f64,
}

impl Penalty {
    fn at(&self, constraint: f64) -> f64 {
        let pull = (self.multiplier + self.stiffness * constraint).max(0.0);
        pull * pull / (2.0 * self.stiffness)
    }

    /// The stiffness lets the walk cross the boundary by about one flip, whose size is `scale`.
    fn adapt(&mut self, constraint: f64, scale: f64, strength: f64) {
        self.stiffness = 2.0 * strength / (scale * scale);
        self.multiplier = (self.multiplier + 0.2 * self.stiffness * constraint).max(0.0);
    }
}
