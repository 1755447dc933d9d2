//! The keys that end a run. They stand at the top of a config, or in one problem.

use std::time::Duration;

use eclose_core::{Error, Spec};
use eclose_plot::exact;
use serde_json::Value;

use crate::{Facts, Limits};

pub(super) const ON_PROBLEMS: [&str; 6] =
    ["budget", "target", "precision", "iterations", "stall", "time_limit"];
pub(super) const ON_TABLES: [&str; 1] = ["folds"];

const DEFAULT_PRECISION: f64 = 1e-8;
const DEFAULT_FOLDS: u64 = 10;

/// The limits of one problem, as they were written.
pub(super) struct Written(Spec);

impl Written {
    /// Moves the limits out of a spec.
    pub(super) fn take(spec: &mut Spec, keys: &[&str]) -> Self {
        let given = keys.iter().filter_map(|key| spec.parameters.remove_entry(*key));
        Self(Spec { name: spec.name.clone(), parameters: given.collect() })
    }

    pub(super) fn on_table(&self) -> Result<Limits, Error> {
        let folds = self.count("folds")?.unwrap_or(DEFAULT_FOLDS);
        Ok(Limits { folds: Some(folds as usize), ..Limits::default() })
    }

    pub(super) fn on_problem(&self, facts: &Facts) -> Result<Limits, Error> {
        let precision = self.read("precision", "a number, 0 or more", |value| {
            value.as_f64().filter(|x| *x >= 0.0)
        })?;
        let margin = facts.direction.orient(precision.unwrap_or(DEFAULT_PRECISION));
        let near_optimum = facts.optimum.map(|optimum| optimum + margin);
        let expected = match near_optimum {
            Some(_) => "a number or \"optimum\"",
            None => "a number, since this problem's optimum is not known",
        };
        let target = self.read("target", expected, |value| match value.as_str() {
            Some(word) => near_optimum.filter(|_| word.eq_ignore_ascii_case("optimum")),
            None => value.as_f64(),
        })?;
        if let Some((target, optimum)) = target.zip(facts.optimum)
            && facts.direction.orient(target) < facts.direction.orient(optimum)
        {
            let (target, optimum, name) = (exact(target), exact(optimum), &self.0.name);
            let cause = format!(
                "is {target}, which no run can reach, as the optimum of `{name}` is {optimum}; to stop \
                 near the optimum, write target = \"optimum\" and set `precision`"
            );
            return Err(Error::parameter("target", cause));
        }
        let time_limit = self.read("time_limit", "a number of seconds above 0", |value| {
            value
                .as_f64()
                .filter(|&seconds| seconds > 0.0 && Duration::try_from_secs_f64(seconds).is_ok())
        })?;
        let (budget, iterations) = (self.count("budget")?, self.count("iterations")?);
        let goal = target.or(near_optimum);
        Ok(Limits {
            budget,
            target,
            goal,
            iterations,
            stall: self.count("stall")?,
            time_limit,
            folds: None,
        })
    }

    fn count(&self, key: &str) -> Result<Option<u64>, Error> {
        self.read(key, "a whole number, 1 or more", |value| {
            value.as_u64().filter(|&count| count > 0)
        })
    }

    fn read<T>(
        &self,
        key: &str,
        expected: &str,
        convert: impl Fn(&Value) -> Option<T>,
    ) -> Result<Option<T>, Error> {
        let refuse = |value| Error::parameter(key, format!("must be {expected}, not {value}"));
        self.0
            .parameters
            .get(key)
            .map(|value| convert(value).ok_or_else(|| refuse(value)))
            .transpose()
    }
}
