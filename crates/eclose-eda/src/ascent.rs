//! One climb by single flips, from a point to a local optimum.

use eclose_core::{Bits, Cost, Evaluator, Individual, Population, Rng, Space, Stop};
use rand::RngExt;
use rand::seq::SliceRandom;

/// The random points that are tried in search of one from which there is a slope to climb.
const MAX_DRAWS: usize = 64;

/// The shares of its ones or its zeros that an infeasible point loses, one after another.
const THINNINGS: [f64; 6] = [1.0 / 16.0, 0.125, 0.25, 0.5, 0.75, 1.0];

/// Where a climb gets its costs: the evaluator itself, or something in front of it.
pub(crate) trait Costs {
    fn costs(&mut self, points: &[u64], costs: &mut [Cost]) -> Result<(), Stop>;

    fn cost(&mut self, point: &[u64]) -> Result<Cost, Stop> {
        let mut cost = [Cost::FAILED];
        self.costs(point, &mut cost)?;
        Ok(cost[0])
    }
}

impl Costs for Evaluator<'_, Bits> {
    fn costs(&mut self, points: &[u64], costs: &mut [Cost]) -> Result<(), Stop> {
        self.evaluate_batch(points, costs)
    }

    fn cost(&mut self, point: &[u64]) -> Result<Cost, Stop> {
        self.evaluate(point)
    }
}

/// What is known of one bit's flip.
#[derive(Clone, Copy, Default)]
struct Trial {
    /// The version of the point on which it was last tried.
    version: u64,
    tied: bool,
}

pub(crate) struct Ascent {
    space: Bits,
    pub(crate) point: Individual<u64>,
    /// Counts the changes of the point, so that no flip is tried twice on one point.
    version: u64,
    trials: Vec<Trial>,
    order: Vec<usize>,
    batch: usize,
    drifts: bool,
    neighbours: Population<u64>,
    flipped: Vec<usize>,
    /// Whether the next sweep tries only the flips that last made no difference.
    ties_only: bool,
    /// The cost of the last point around which no flip made a difference.
    plateau: Cost,
}

impl Ascent {
    /// A climb that tries `batch` flips at a time. It has no point yet.
    pub(crate) fn new(space: Bits, batch: usize) -> Self {
        Self {
            space,
            point: Individual::none(),
            version: 0,
            trials: vec![Trial::default(); space.dimension()],
            order: (0..space.dimension()).collect(),
            batch,
            drifts: false,
            neighbours: Population::new(space.width()),
            flipped: Vec::new(),
            ties_only: false,
            plateau: Cost::FAILED,
        }
    }

    /// A climb that also keeps the flips that make no difference, and so crosses plateaus. As only
    /// an improvement makes it try flips again, it may end a flip short of a local optimum.
    pub(crate) fn drifting(space: Bits) -> Self {
        Self { drifts: true, ..Self::new(space, 1) }
    }

    pub(crate) fn start(&mut self, genes: &[u64], cost: Cost, rng: &mut Rng) {
        self.point.set(genes, cost);
        self.version += 1;
        self.ties_only = false;
        self.order.shuffle(rng);
    }

    /// Starts from a random point. If that fails or lies on a known plateau, the valid points may
    /// have far more or fewer ones than half, so it draws again with other shares of ones.
    pub(crate) fn restart(&mut self, source: &mut impl Costs, rng: &mut Rng) -> Result<(), Stop> {
        let mut genes = vec![0; self.space.width()];
        self.space.sample(&mut genes, rng);
        let mut cost = source.cost(&genes)?;
        for _ in 1..MAX_DRAWS {
            if !cost.is_failed() && cost != self.plateau {
                break;
            }
            let rare = 0.5 * rng.random::<f64>().powi(3);
            let share = if rng.random() { rare } else { 1.0 - rare };
            genes.fill(0);
            for bit in (0..self.space.dimension()).filter(|_| rng.random_bool(share)) {
                Bits::flip(&mut genes, bit);
            }
            cost = source.cost(&genes)?;
        }
        self.start(&genes, cost, rng);
        Ok(())
    }

    /// Clears ever more of an infeasible point's ones, or sets ever more of its zeros, for as long
    /// as that helps. A limit on a sum is then met in a few evaluations, not in one for each bit.
    pub(crate) fn thin_out(&mut self, source: &mut impl Costs, rng: &mut Rng) -> Result<(), Stop> {
        for losing in [true, false] {
            for share in THINNINGS {
                if self.point.cost.is_feasible() {
                    return Ok(());
                }
                let mut genes = self.point.genes.clone();
                for bit in 0..self.space.dimension() {
                    if Bits::get(&genes, bit) == losing && rng.random_bool(share) {
                        Bits::flip(&mut genes, bit);
                    }
                }
                let cost = source.cost(&genes)?;
                if cost.violation() > self.point.cost.violation() {
                    break;
                } else if cost.violation() < self.point.cost.violation() {
                    self.start(&genes, cost, rng);
                }
            }
        }
        Ok(())
    }

    /// Whether every flip has been tried on the point.
    pub(crate) fn is_finished(&self) -> bool {
        self.trials.iter().all(|trial| trial.version == self.version)
    }

    /// Whether the point has the cost of one around which no flip made a difference.
    pub(crate) fn is_on_plateau(&self) -> bool {
        self.point.cost == self.plateau
    }

    /// Tries flips in turn, and keeps those that improve.
    ///
    /// A flip that made no difference is the likeliest to help once others have been kept, so
    /// sweeps over only those follow each other for as long as they improve.
    pub(crate) fn sweep(&mut self, source: &mut impl Costs) -> Result<(), Stop> {
        let before = self.version;
        for position in 0..self.order.len() {
            let bit = self.order[position];
            let trial = self.trials[bit];
            if trial.version != self.version && (trial.tied || !self.ties_only) {
                self.flipped.push(bit);
            }
            if self.flipped.len() == self.batch || position + 1 == self.order.len() {
                let result = self.try_flips(source);
                self.flipped.clear();
                result?;
            }
        }
        self.ties_only = self.version != before;
        if self.is_finished() && self.trials.iter().all(|trial| trial.tied) {
            self.plateau = self.point.cost;
        }
        Ok(())
    }

    fn try_flips(&mut self, source: &mut impl Costs) -> Result<(), Stop> {
        let Self { point, version, trials, neighbours, flipped, drifts, .. } = self;
        neighbours.resize(flipped.len());
        for (row, &bit) in flipped.iter().enumerate() {
            neighbours.points.row_mut(row).copy_from_slice(&point.genes);
            Bits::flip(neighbours.points.row_mut(row), bit);
        }
        match flipped.len() {
            0 => return Ok(()),
            1 => neighbours.costs[0] = source.cost(neighbours.points.all())?,
            _ => source.costs(neighbours.points.all(), &mut neighbours.costs)?,
        }
        let old = point.cost;
        let mut improving = 0;
        for (&bit, &cost) in flipped.iter().zip(&neighbours.costs) {
            trials[bit] = Trial { version: *version, tied: cost == old };
            if cost < old {
                Bits::flip(&mut point.genes, bit);
                improving += 1;
            }
        }
        if improving == 0 {
            if *drifts && neighbours.costs[0] == old {
                Bits::flip(&mut point.genes, flipped[0]);
            }
            return Ok(());
        }
        *version += 1;
        point.cost = if improving > 1 { source.cost(&point.genes)? } else { Cost::FAILED };
        let best = neighbours.best();
        if point.improve(neighbours.points.row(best), neighbours.costs[best]) {
            trials[flipped[best]].version = *version;
        }
        Ok(())
    }
}
