//! A cell of an experiment, in the GAGA paper's terms.

use eclose_core::Spec;
use eclose_eda::gaga_sub_ga::Sample;
use eclose_experiment::Cell;
use eclose_experiment::statistics::{Interval, difference_interval, mean_interval};
use serde::Deserialize;

use crate::reproduce::Study;
use crate::reproduce::claim::Comparison;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Method {
    Simple,
    Compact,
    SubProbability,
    SubGa(Sample),
    /// One that was added to a config. It is drawn, but no claim is about it.
    Other,
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Measure {
    /// Of the converged vector: its solved blocks on a trap, and otherwise its value.
    Quality,
    Evaluations,
}

/// The runs of one method with one population on one problem.
#[derive(Clone, Copy)]
pub(super) struct Trial<'a> {
    pub(super) cell: &'a Cell,
    pub(super) method: Method,
    /// The paper's n.
    pub(super) population: u64,
    /// The tournament, or sub-probability's sample, which the paper sets equal. The sub-GA's
    /// tournaments are of 2.
    pub(super) pressure: u64,
}

impl<'a> Trial<'a> {
    /// The cells whose algorithm has a population, since everything is shown against that.
    pub(super) fn all(study: &'a Study) -> Vec<Self> {
        study.cells.iter().filter_map(Self::new).collect()
    }

    fn new(cell: &'a Cell) -> Option<Self> {
        let Spec { name, parameters } = &cell.algorithm.spec;
        let (method, pressure) = match name.as_str() {
            "sga" => (Method::Simple, cell.algorithm.number("tournament")),
            "cga" => (Method::Compact, cell.algorithm.number("tournament")),
            "gaga-sub-probability" => (Method::SubProbability, cell.algorithm.number("sample")),
            "gaga-sub-ga" => {
                (Method::SubGa(Sample::deserialize(parameters.get("sample")?).ok()?), None)
            }
            _ => (Method::Other, None),
        };
        let population = cell.algorithm.number("population")? as u64;
        Some(Self { cell, method, population, pressure: pressure.unwrap_or(2.0) as u64 })
    }

    pub(super) fn is_baseline(&self) -> bool {
        matches!(self.method, Method::Simple | Method::Compact)
    }

    pub(super) fn is_sub_ga(&self) -> bool {
        matches!(self.method, Method::SubGa(_))
    }

    /// Whether it is one of the paper's own methods.
    pub(super) fn is_new(&self) -> bool {
        self.is_sub_ga() || self.method == Method::SubProbability
    }

    /// Whether the other is another method on the same problem with the same population.
    pub(super) fn faces(&self, other: &Self) -> bool {
        self.method != other.method
            && self.population == other.population
            && self.cell.problem.spec == other.cell.problem.spec
    }

    /// Its label, with what was swept, apart from the keys that a figure shows in another way.
    pub(super) fn name(&self, hidden: &[&str]) -> String {
        let swept = self.cell.algorithm.swept.iter();
        let shown = swept.filter(|(key, _)| !hidden.contains(&key.as_str()));
        shown.fold(self.cell.algorithm.group.clone(), |name, (key, value)| {
            format!("{name}, {key} {}", Spec::typed(value))
        })
    }

    /// The blocks of a trap.
    fn blocks(&self) -> Option<f64> {
        let problem = Some(&self.cell.problem).filter(|problem| problem.spec.name == "trap")?;
        Some(problem.number("bits")? / problem.number("k")?)
    }

    pub(super) fn best_quality(&self) -> f64 {
        self.blocks().or(self.cell.problem.facts.optimum).unwrap_or(f64::NAN)
    }

    /// The measure's key in the records, and its name for people.
    pub(super) fn names(&self, measure: Measure) -> (&'static str, &'static str) {
        match (measure, self.cell.problem.spec.name.as_str()) {
            (Measure::Evaluations, _) => ("evaluations", "evaluations"),
            (Measure::Quality, "trap") => ("final_blocks", "blocks"),
            (Measure::Quality, "onemax") => ("final_value", "ones"),
            (Measure::Quality, _) => ("final_value", "value"),
        }
    }

    pub(super) fn mean(&self, measure: Measure) -> Interval {
        mean_interval(&self.cell.values(self.names(measure).0))
    }

    pub(super) fn against(&self, rival: &Self, measure: Measure) -> Comparison {
        let (key, what) = self.names(measure);
        let difference = difference_interval(&self.cell.values(key), &rival.cell.values(key));
        let figures = [self.mean(measure), rival.mean(measure), difference];
        let comparison = Comparison::between(what, figures, rival.name(&["population"]));
        match measure {
            Measure::Quality => comparison,
            Measure::Evaluations => comparison.in_percent(),
        }
    }

    /// Its quality beside a bound.
    pub(super) fn against_bound(&self, bound: f64) -> Comparison {
        Comparison::with_bound(self.names(Measure::Quality).1, self.mean(Measure::Quality), bound)
    }
}
