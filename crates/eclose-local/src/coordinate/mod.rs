//! A global line search along every coordinate. Choose it when the variables hardly interact,
//! however many minima each of them has.
//!
//! It follows Baudiš and Pošík (2015), "Global line search algorithm hybridized with quadratic
//! interpolation and its extension to separable functions". Here all lines are probed in one batch,
//! and their best places are then tried together. That also tests whether the gains add up. While
//! they do, a line's probes stay valid when the other coordinates move.

mod line;

use eclose_core::frame::Frame;
use eclose_core::{
    Algorithm, Cost, Error, Evaluator, Individual, Model, ModelStage, Population, Reals, Rng,
    Search, Space, Stage, Stop, check_range,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::line::Line;
use crate::ration::Ration;

/// The most genes in a batch. Beyond it the lines take turns.
const MAX_BATCH: usize = 1 << 20;

/// Its share of a life cycle's evaluations while its gains add up.
const SHARE: f64 = 0.3;

/// Its share once they have failed to.
const SMALL_SHARE: f64 = 0.02;

/// A global line search along each coordinate: for variables that hardly interact.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Params {
    /// The probes of each line without a gain, after which it restarts or ends its turn.
    pub patience: usize,
}

impl Default for Params {
    fn default() -> Self {
        Self { patience: 50 }
    }
}

impl Algorithm<Reals> for Params {
    fn build(&self, space: &Reals) -> Result<Box<dyn Stage<Reals>>, Error> {
        check_range("patience", self.patience, 1..=1_000_000)?;
        let frame = Frame::new(space, |_| true).without_margins();
        let line = |i: usize| Line::new(frame.lower[i], frame.upper[i], frame.grids[i]);
        let search = Coordinate {
            patience: self.patience,
            lines: (0..frame.len()).map(line).collect(),
            frame,
            here: Individual::none(),
            separable: None,
            probed: Vec::new(),
            batch: Population::new(space.width()),
            joined: Vec::new(),
            next_line: 0,
            rounds_here: 0,
            ration: Ration::default(),
            is_resting: false,
            in_cycle: false,
        };
        Ok(Box::new(ModelStage::new(search, space)))
    }
}

struct Coordinate {
    patience: usize,
    frame: Frame,
    lines: Vec<Line>,
    /// The point through which the lines go.
    here: Individual<f64>,
    /// Whether the lines' gains have added up in every test, once there was one.
    separable: Option<bool>,
    /// The line and the place of each point of the batch.
    probed: Vec<(usize, f64)>,
    batch: Population<f64>,
    joined: Vec<f64>,
    next_line: usize,
    /// The rounds of probes since the last gain.
    rounds_here: usize,
    ration: Ration,
    /// Whether its last turn ended for want of a gain.
    is_resting: bool,
    in_cycle: bool,
}

impl Search<Reals> for Coordinate {
    fn step(&mut self, evaluator: &mut Evaluator<'_, Reals>, rng: &mut Rng) -> Result<(), Stop> {
        if self.here.cost.is_failed() {
            return self.restart(evaluator, rng);
        }
        let before = evaluator.evaluations();
        if self.in_cycle && self.has_had_its_share(before) {
            return Err(Stop::Converged);
        }
        self.is_resting = false;
        self.probe(evaluator, rng)?;
        if self.separable.is_none() {
            self.test(evaluator)?;
        }
        self.advance(evaluator)?;
        self.ration.charge(evaluator.evaluations() - before);

        if !self.batch.is_empty() && self.rounds_here < self.patience {
            return Ok(());
        }
        self.rounds_here = 0;
        if self.in_cycle {
            self.is_resting = true;
            return Err(Stop::Converged);
        }
        self.here.cost = Cost::FAILED;
        Ok(())
    }
}

impl Model<Reals> for Coordinate {
    fn begin_turn(&mut self, genes: &[f64], cost: Cost, _rng: &mut Rng) {
        self.in_cycle = true;
        if cost < self.here.cost {
            self.here.set(genes, cost);
            self.reset_lines();
        }
    }
}

impl Coordinate {
    /// Whether to end its turn. A run of gains that add up is never cut short.
    fn has_had_its_share(&mut self, evaluations: u64) -> bool {
        match self.separable {
            Some(false) => !self.ration.allows(SMALL_SHARE, evaluations),
            _ => self.is_resting && !self.ration.allows(SHARE, evaluations),
        }
    }

    /// Moves to the starting guess, or else to a random point.
    fn restart(&mut self, evaluator: &mut Evaluator<'_, Reals>, rng: &mut Rng) -> Result<(), Stop> {
        if let Some(guess) = evaluator.best().filter(|_| self.here.genes.is_empty()) {
            self.here = guess.clone();
        } else {
            self.here.genes.resize(evaluator.space().width(), 0.0);
            evaluator.space().sample(&mut self.here.genes, rng);
            evaluator.space().snap(&mut self.here.genes);
            self.here.cost = evaluator.evaluate(&self.here.genes)?;
        }
        self.reset_lines();
        if self.in_cycle && self.here.cost.is_failed() { Err(Stop::Converged) } else { Ok(()) }
    }

    fn reset_lines(&mut self) {
        for (i, line) in self.lines.iter_mut().enumerate() {
            line.reset(self.frame.coordinate(i, &self.here.genes));
        }
        self.rounds_here = 0;
    }

    /// What is being lowered: the violation until there is none, and then the value.
    fn level(&self, cost: Cost) -> f64 {
        match self.here.cost.is_feasible() {
            true if cost.is_feasible() => cost.value(),
            true => f64::INFINITY,
            false => cost.violation(),
        }
    }

    fn height(&self, cost: Cost) -> f64 {
        self.level(cost) - self.level(self.here.cost)
    }

    /// The smallest change that is more than rounding.
    fn tolerance(&self) -> f64 {
        1e-14 * self.level(self.here.cost).abs()
    }

    /// Evaluates one more place on each line, as one batch.
    fn probe(&mut self, evaluator: &mut Evaluator<'_, Reals>, rng: &mut Rng) -> Result<(), Stop> {
        let (space, tolerance) = (evaluator.space(), self.tolerance());
        self.probed.clear();
        self.batch.resize(0);
        for _ in 0..self.lines.len() {
            let i = self.next_line;
            self.next_line = (i + 1) % self.lines.len();
            self.rounds_here += usize::from(self.next_line == 0);
            let here = self.frame.coordinate(i, &self.here.genes);
            if let Some(place) = self.lines[i].next(here, tolerance, rng) {
                self.batch.push(&self.here.genes, Cost::FAILED);
                let genes = self.batch.points.row_mut(self.probed.len());
                self.frame.set(i, place, genes, space);
                self.probed.push((i, place));
                if self.probed.len() * space.width() >= MAX_BATCH {
                    break;
                }
            }
        }
        evaluator.evaluate_all(&mut self.batch)?;
        for (k, &(i, place)) in self.probed.iter().enumerate() {
            let height = self.height(self.batch.costs[k]);
            self.lines[i].record(place, height);
            if !evaluator.constraints(k).is_empty() {
                self.separable = Some(false);
            }
        }
        Ok(())
    }

    /// Tests whether the changes of all probes of the batch add up.
    fn test(&mut self, evaluator: &mut Evaluator<'_, Reals>) -> Result<(), Stop> {
        self.separable = Some(true);
        self.join(|_| true, evaluator).map(drop)
    }

    /// Moves to the best of the batch's points and the union of their gains.
    fn advance(&mut self, evaluator: &mut Evaluator<'_, Reals>) -> Result<(), Stop> {
        let (before, best) = (self.here.cost, self.batch.best());
        if self.batch.costs.get(best).is_none_or(|&cost| cost >= before) {
            return Ok(());
        }
        let joined = self.join(|cost| cost < before, evaluator)?;
        let gain = -self.height(joined.min(self.batch.costs[best]));
        self.here.set(self.batch.points.row(best), self.batch.costs[best]);
        self.here.improve(&self.joined, joined);
        if self.separable == Some(true) {
            self.lines.iter_mut().for_each(Line::settle);
            if gain > 1e4 * self.tolerance() {
                self.rounds_here = 0;
            }
        } else {
            self.reset_lines();
        }
        Ok(())
    }

    /// Evaluates the point that makes the changes of all `wanted` probes, and takes note if its
    /// height is not the sum of theirs.
    fn join(
        &mut self,
        wanted: impl Fn(Cost) -> bool,
        evaluator: &mut Evaluator<'_, Reals>,
    ) -> Result<Cost, Stop> {
        self.joined.clone_from(&self.here.genes);
        let (mut count, mut sum, mut size, mut cost) = (0, 0.0, 0.0, self.here.cost);
        for (k, &(i, _)) in
            self.probed.iter().enumerate().filter(|&(k, _)| wanted(self.batch.costs[k]))
        {
            let index = self.frame.indices[i];
            self.joined[index] = self.batch.points.row(k)[index];
            cost = self.batch.costs[k];
            (count, sum, size) =
                (count + 1, sum + self.height(cost), size + self.height(cost).abs());
        }
        if count > 1 {
            cost = evaluator.evaluate(&self.joined)?;
        }
        let allowed = 1e-6 * size + 10.0 * f64::from(count) * self.tolerance();
        let adds_up = (self.height(cost) - sum).abs() <= allowed && size.is_finite();
        if !adds_up {
            self.separable = Some(false);
        }
        Ok(cost)
    }
}
