//! The distribution of the coordinates whose values have no order.

use eclose_core::{Kind, Reals, Rng, Rows, Space};
use rand::RngExt;

/// The share of points that try another option somewhere, however sure the search is. It is from
/// Hamano and others (2024), "CatCMA: stochastic optimization for mixed-category problems".
const EXPLORING: f64 = 0.27;

/// How far the probabilities move towards the better half of a generation.
const LEARNING_RATE: f64 = 0.33;

/// A choice among more options than this is searched as a whole number.
const MAX_OPTIONS: f64 = 1_000.0;

/// An independent probability for each option of each choice.
pub(super) struct Choices(Vec<Choice>);

struct Choice {
    index: usize,
    first: f64,
    probabilities: Vec<f64>,
}

impl Choices {
    /// Whether a coordinate of `space` is one that `Choices` draws.
    pub(super) fn covers(space: &Reals, index: usize) -> bool {
        let options = space.upper()[index] - space.lower()[index];
        space.kinds()[index] == Kind::Choice && (1.0..=MAX_OPTIONS).contains(&options)
    }

    /// Even odds for every choice of `space`.
    pub(super) fn new(space: &Reals) -> Self {
        let choice = |index: usize| {
            let options = space.upper()[index] - space.lower()[index];
            let probabilities = vec![1.0 / options; options as usize];
            Choice { index, first: space.lower()[index].ceil(), probabilities }
        };
        Self((0..space.width()).filter(|&index| Self::covers(space, index)).map(choice).collect())
    }

    /// The number of options of all choices.
    pub(super) fn options(&self) -> usize {
        self.0.iter().map(|choice| choice.probabilities.len()).sum()
    }

    #[inline]
    pub(super) fn sample(&self, genes: &mut [f64], rng: &mut Rng) {
        for choice in &self.0 {
            let options = choice.probabilities.len();
            let mut ticket: f64 = rng.random();
            let drawn = choice.probabilities.iter().position(|probability| {
                ticket -= probability;
                ticket < 0.0
            });
            genes[choice.index] = choice.first + drawn.unwrap_or(options - 1) as f64;
        }
    }

    /// Writes the likeliest options.
    pub(super) fn write_likeliest(&self, genes: &mut [f64]) {
        for choice in &self.0 {
            let odds = &choice.probabilities;
            let likeliest = (0..odds.len()).max_by(|&a, &b| odds[a].total_cmp(&odds[b]));
            genes[choice.index] = choice.first + likeliest.unwrap_or(0) as f64;
        }
    }

    /// Writes a number for each option: 1 where `genes` take it, and 0 elsewhere.
    pub(super) fn indicate(&self, genes: &[f64], mut indicators: &mut [f64]) {
        indicators.fill(0.0);
        for choice in &self.0 {
            indicators[choice.option(genes)] = 1.0;
            indicators = &mut indicators[choice.probabilities.len()..];
        }
    }

    pub(super) fn update(&mut self, points: &Rows<f64>, ranking: &[usize], weights: &[f64]) {
        let exploring = EXPLORING / self.0.len() as f64;
        let rate = LEARNING_RATE / (self.0.len() as f64 / 4.0).sqrt().max(1.0);
        for choice in &mut self.0 {
            choice.probabilities.iter_mut().for_each(|probability| *probability *= 1.0 - rate);
            for (&k, weight) in ranking[..ranking.len() / 2].iter().zip(weights) {
                let option = choice.option(points.row(k));
                choice.probabilities[option] += rate * weight;
            }
            let floor = exploring / (choice.probabilities.len() - 1) as f64;
            let spare = 1.0 - floor * choice.probabilities.len() as f64;
            let above: f64 = choice.probabilities.iter().map(|p| (p - floor).max(0.0)).sum();
            for probability in &mut choice.probabilities {
                *probability = floor + (*probability - floor).max(0.0) * spare / above;
            }
        }
    }
}

impl Choice {
    fn option(&self, genes: &[f64]) -> usize {
        ((genes[self.index].round() - self.first) as usize).min(self.probabilities.len() - 1)
    }
}
