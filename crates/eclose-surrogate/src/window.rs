//! The part of the history that the models are fitted to: the points nearest to the best one. A
//! fit's time grows with the cube of their number, so this is what bounds it.

use eclose_core::{Cost, History};

use crate::cube::Cube;
use crate::process::squared_distance;

/// The most points in a window.
const CAPACITY: usize = 160;

/// The genes at the end of the history among which a window is chosen.
const SEARCHED_GENES: usize = 40_000;

/// Without noise, a point this close to another adds nothing that a model could use. Finite
/// differences and converged searches leave many such points.
pub(crate) const RESOLUTION: f64 = 1e-5;

pub(crate) struct Observation<'a> {
    pub(crate) genes: &'a [f64],
    pub(crate) point: Vec<f64>,
    pub(crate) cost: Cost,
    pub(crate) constraints: &'a [f64],
}

/// The window of a history that is not empty. Distance is judged with `weights` on the variables.
pub(crate) fn select<'a>(
    history: &'a History<f64>,
    cube: &Cube,
    weights: &[f64],
    is_noisy: bool,
) -> Vec<Observation<'a>> {
    let costs = history.costs();
    let observe = |index: usize| Observation {
        genes: history.point(index),
        point: cube.locate(history.point(index)),
        cost: costs[index],
        constraints: history.constraints(index),
    };
    let best = (0..costs.len()).min_by_key(|&index| costs[index]).expect("there is a point");
    let centre = observe(best);
    let latest = (0..costs.len()).rev().take((SEARCHED_GENES / centre.genes.len()).max(CAPACITY));
    let mut others: Vec<(f64, Observation<'_>)> =
        (latest.filter(|&index| index != best).map(observe))
            .map(|other| (squared_distance(weights, &centre.point, &other.point), other))
            .collect();
    others.sort_by(|(one, _), (other, _)| one.total_cmp(other));

    let mut window = vec![centre];
    for (_, other) in others {
        if window.len() == CAPACITY {
            break;
        }
        let coincides = |kept: &Observation<'_>| {
            kept.point.iter().zip(&other.point).all(|(a, b)| (a - b).abs() < RESOLUTION)
        };
        if is_noisy || !window.iter().rev().any(coincides) {
            window.push(other);
        }
    }
    window
}
