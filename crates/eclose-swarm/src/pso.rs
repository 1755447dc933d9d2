//! Particle swarm optimisation. Each particle is drawn to its own best point and to the swarm's.
//! It is cheap and evaluates in batches, but it can settle early on a rugged objective.
//!
//! Kennedy and Eberhart (1995), with the settings and equations 2 and 3 of Jaganathan and
//! Thangavel's life-cycle paper. The paper does not say what happens at a bound: in a coordinate
//! where a particle would leave the box, it goes halfway to the bound and stops. If it stopped on
//! the bound, its next step at full speed would land exactly on the centre of the box, where many
//! benchmarks have their optimum.

use eclose_core::simd::level;
use eclose_core::{
    Algorithm, Cost, Error, Evaluator, Individual, Lanes, Population, Reals, Rng, Rows, Search,
    Space, Stage, Stop, check_population, check_range, populate,
};
use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;
use rand::RngExt;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::between::between;
use crate::schedule::{DEFAULT_HORIZON, check_horizon, progress};

/// Particle swarm optimisation, fully connected, with a falling inertia.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Params {
    /// The number of particles.
    pub population: usize,
    /// The share of its velocity that a particle keeps at first.
    pub inertia: f64,
    /// The inertia at the horizon.
    pub final_inertia: f64,
    /// The iterations over which the inertia falls, before it starts again.
    pub horizon: u64,
    /// The strongest pull to a particle's own best point.
    pub cognitive: f64,
    /// The strongest pull to the swarm's best point.
    pub social: f64,
    /// A factor on the whole velocity.
    pub constriction: f64,
    /// The speed limit in each coordinate, as a share of its range.
    pub max_velocity: f64,
}

impl Default for Params {
    fn default() -> Self {
        Self {
            population: 10,
            inertia: 0.8,
            final_inertia: 0.5,
            horizon: DEFAULT_HORIZON,
            cognitive: 2.0,
            social: 2.0,
            constriction: 1.0,
            max_velocity: 0.5,
        }
    }
}

impl Algorithm<Reals> for Params {
    fn build(&self, space: &Reals) -> Result<Box<dyn Stage<Reals>>, Error> {
        check_population("population", self.population, 1, space.width())?;
        check_horizon(self.horizon)?;
        check_range("inertia", self.inertia, 0.0..=10.0)?;
        check_range("final_inertia", self.final_inertia, 0.0..=10.0)?;
        check_range("cognitive", self.cognitive, 0.0..=10.0)?;
        check_range("social", self.social, 0.0..=10.0)?;
        check_range("constriction", self.constriction, 0.0..=10.0)?;
        check_range("max_velocity", self.max_velocity, 0.0..=10.0)?;
        let ranges = space.upper().iter().zip(space.lower()).map(|(upper, lower)| upper - lower);
        Ok(Box::new(Swarm {
            params: self.clone(),
            speed_limits: ranges.map(|range| range * self.max_velocity).collect(),
            particles: Population::new(space.width()),
            velocities: Rows::new(space.width()),
            own_bests: Population::new(space.width()),
            leader: Individual::none(),
            lanes: None,
            random_words: Vec::new(),
        }))
    }
}

struct Swarm {
    params: Params,
    speed_limits: Vec<f64>,
    particles: Population<f64>,
    velocities: Rows<f64>,
    own_bests: Population<f64>,
    leader: Individual<f64>,
    lanes: Option<Lanes>,
    random_words: Vec<u64>,
}

impl Search<Reals> for Swarm {
    fn step(&mut self, evaluator: &mut Evaluator<'_, Reals>, rng: &mut Rng) -> Result<(), Stop> {
        if self.particles.is_empty() {
            return populate(self, self.params.population, evaluator, rng);
        }
        let space = evaluator.space();
        if self.leader.cost.is_failed() {
            // There is no valid point to be drawn to yet.
            let positions = self.particles.points.all_mut().chunks_exact_mut(space.width());
            positions.for_each(|position| space.sample(position, rng));
        } else {
            let Params { inertia, final_inertia, horizon, .. } = self.params;
            let inertia = inertia + (final_inertia - inertia) * progress(evaluator, horizon);
            self.random_words.resize(self.velocities.all().len(), 0);
            self.lanes.get_or_insert_with(|| Lanes::new(rng)).fill_words(&mut self.random_words);
            dispatch!(level(), simd => fly(simd, self, space, inertia));
        }
        evaluator.evaluate_all(&mut self.particles)?;
        for (index, &cost) in self.particles.costs.iter().enumerate() {
            if cost < self.own_bests.costs[index] {
                self.own_bests.set(index, self.particles.points.row(index), cost);
                self.leader.improve(self.particles.points.row(index), cost);
            }
        }
        Ok(())
    }
}

/// Equations 2 and 3 for every particle.
#[simd]
fn fly<S: Simd>(_: S, swarm: &mut Swarm, space: &Reals, inertia: f64) {
    let width = space.width();
    let Params { cognitive, social, constriction, .. } = swarm.params;
    // Each half of a random word is one uniform pull.
    let (cognitive, social) = (cognitive / 2f64.powi(32), social / 2f64.powi(32));
    let (lower, upper) = (&space.lower()[..width], &space.upper()[..width]);
    let (leader, limits) = (&swarm.leader.genes[..width], &swarm.speed_limits[..width]);
    let rows = (swarm.particles.points.all_mut().chunks_exact_mut(width))
        .zip(swarm.velocities.all_mut().chunks_exact_mut(width))
        .zip(swarm.own_bests.points.all().chunks_exact(width))
        .zip(swarm.random_words.chunks_exact(width));
    for (((x, v), own_best), random) in rows {
        for j in 0..width {
            let own_pull = cognitive * f64::from(random[j] as u32) * (own_best[j] - x[j]);
            let swarm_pull = social * f64::from((random[j] >> 32) as u32) * (leader[j] - x[j]);
            let velocity = constriction * (inertia * v[j] + own_pull + swarm_pull);
            let velocity = between(velocity, -limits[j], limits[j]);
            let unbounded = x[j] + velocity;
            let bounded = between(unbounded, lower[j], upper[j]);
            let stays_inside = bounded == unbounded;
            x[j] = if stays_inside { unbounded } else { 0.5 * (x[j] + bounded) };
            v[j] = if stays_inside { velocity } else { 0.0 };
        }
    }
}

impl Stage<Reals> for Swarm {
    fn members(&self) -> &Population<f64> {
        &self.particles
    }

    fn admit(&mut self, genes: &[f64], cost: Cost, rng: &mut Rng) {
        self.particles.push(genes, cost);
        self.own_bests.push(genes, cost);
        self.leader.improve(genes, cost);
        for (velocity, limit) in self.velocities.push().iter_mut().zip(&self.speed_limits) {
            *velocity = limit * rng.random_range(-1.0..1.0);
        }
    }

    fn release(&mut self, index: usize) {
        self.particles.swap_remove(index);
        self.own_bests.swap_remove(index);
        self.velocities.swap_remove(index);
    }

    fn preferred_size(&self) -> usize {
        self.params.population
    }
}

#[cfg(test)]
mod tests {
    use eclose_core::Run;

    use super::*;

    #[test]
    fn the_centre_of_the_box_is_not_hit_for_free() {
        for seed in 0..100 {
            let run = Run::new(Reals::cube(2, -100.0, 100.0).unwrap()).seed(seed).budget(200);
            let report = run.minimize(&Params::default(), |x| x[0].hypot(x[1])).unwrap();
            assert!(report.best_value > 1e-6, "seed {seed}");
        }
    }
}
