//! Export in the format of IOHprofiler, which IOHanalyzer and iohinspector read.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use eclose_core::Direction;
use serde_json::{Value, json};

use crate::{Error, Plan, Problem, Record, Store};

const FOLDER: &str = "iohprofiler";
/// Where an export is put together. A run that was killed leaves it, and the next one removes it.
const DRAFT: &str = ".iohprofiler-draft";
/// IOHanalyzer takes this for the version of IOHexperimenter, and chooses its reader by it.
const FORMAT_VERSION: &str = "0.3.3";
/// The records that are held at a time.
const CHUNK: u32 = 256;

/// What an export gives as the value of a point.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Exported {
    /// The objective's value, as in `runs.csv`. Instances whose optima differ are separate functions.
    #[default]
    Values,
    /// The distance from the optimum, as IOHexperimenter logs BBOB. Instances are then comparable.
    Distances,
}

impl Exported {
    fn direction(self, problem: &Problem) -> Direction {
        if self == Self::Values { problem.facts.direction } else { Direction::Minimize }
    }

    fn of(self, value: f64, problem: &Problem) -> f64 {
        let origin = problem.facts.optimum.filter(|_| self == Self::Distances);
        origin.map_or(value, |origin| problem.facts.direction.orient(value - origin))
    }
}

/// What IOHprofiler calls a function: problems that differ only in their dimension and instance.
struct Function {
    id: u64,
    name: String,
    /// Each problem's dimension, instance and index, in that order.
    problems: Vec<(usize, u64, usize)>,
}

fn functions(plan: &Plan, exported: Exported) -> Vec<Function> {
    let mut functions: Vec<Function> = Vec::new();
    let optimum = |index: usize| {
        let problem = &plan.problems[index];
        problem.facts.optimum.map(|optimum| exported.of(optimum, problem))
    };
    for (index, problem) in plan.problems.iter().enumerate() {
        let mut spec = problem.spec.clone();
        let instance =
            spec.parameters.remove("instance").and_then(|value| value.as_u64()).unwrap_or(1);
        spec.parameters.retain(|key, _| !["bits", "reals", "dimension"].contains(&key.as_str()));
        let (name, dimension) = (spec.to_string(), problem.facts.dimension);
        // Readers pool the runs of one dimension, so those must have the same optimum and limits.
        let pools = |other: &(usize, u64, usize)| {
            other.0 != dimension || other.1 != instance && optimum(other.2) == optimum(index)
        };
        let has_room =
            |function: &&mut Function| function.name == name && function.problems.iter().all(pools);
        let (id, member) = (functions.len() as u64 + 1, (dimension, instance, index));
        match functions.iter_mut().find(has_room) {
            Some(function) => function.problems.push(member),
            None => functions.push(Function { id, name, problems: vec![member] }),
        }
    }
    let number = |function: &Function| {
        plan.problems[function.problems[0].2].spec.parameters.get("function")?.as_u64()
    };
    // With BBOB's own numbers, the runs can stand beside published ones.
    let are_numbered =
        functions.iter().filter_map(number).collect::<HashSet<_>>().len() == functions.len();
    for function in &mut functions {
        function.id = number(function).filter(|_| are_numbered).unwrap_or(function.id);
        function.problems.sort_unstable();
    }
    functions
}

impl Store {
    /// Writes the stored runs into the folder `iohprofiler`, in place of an earlier export, and
    /// returns its path. A run with no feasible point has the worst finite value.
    pub fn export_iohprofiler(&self, exported: Exported) -> Result<PathBuf, Error> {
        if self.plan().is_on_rules() {
            return Err(Error::Refused(
                "IOHprofiler holds runs of optimisers; for rule learners, use runs.csv".into(),
            ));
        }
        let unknown = self.plan().problems.iter().find(|problem| problem.facts.optimum.is_none());
        if let Some(problem) = unknown.filter(|_| exported == Exported::Distances) {
            return Err(Error::Refused(format!(
                "the optimum of {} is not known, so export the values and not the distances",
                problem.label
            )));
        }
        let (target, draft) = (self.folder().join(FOLDER), self.folder().join(DRAFT));
        let export = || {
            let (new, functions) = (draft.join(FOLDER), functions(self.plan(), exported));
            for algorithm in 0..self.plan().algorithms.len() {
                for function in &functions {
                    self.export_function(
                        &new.join(format!("algorithm-{}", algorithm + 1)),
                        algorithm,
                        function,
                        exported,
                    )?;
                }
            }
            if !new.exists() {
                return Err(io::Error::other(Error::Refused(
                    "no run is stored yet, so there is nothing to export".into(),
                )));
            }
            if target.exists() {
                fs::rename(&target, draft.join("old"))?;
            }
            fs::rename(new, &target)
        };
        _ = fs::remove_dir_all(&draft);
        let exported = export();
        _ = fs::remove_dir_all(&draft);
        exported.map_err(|cause| cause.downcast().unwrap_or_else(Error::writing(&target)))?;
        Ok(target)
    }

    fn export_function(
        &self,
        folder: &Path,
        algorithm: usize,
        function: &Function,
        exported: Exported,
    ) -> io::Result<()> {
        let (plan, id) = (self.plan(), function.id);
        let first = &plan.problems[function.problems[0].2];
        let stem = format!("f{id}_{}", first.spec.name);
        let mut scenarios = Vec::new();
        for alike in function.problems.chunk_by(|a, b| a.0 == b.0) {
            let path = format!("data_{stem}/IOHprofiler_f{id}_DIM{}.dat", alike[0].0);
            let (mut runs, mut data) = (Vec::new(), None);
            for &(_, instance, problem) in alike {
                for start in (0..plan.runs).step_by(CHUNK as usize) {
                    let records = self.read(
                        problem * plan.algorithms.len() + algorithm,
                        start..start + CHUNK,
                        true,
                    );
                    for record in records.map_err(io::Error::other)? {
                        let data = match &mut data {
                            Some(data) => data,
                            None => {
                                fs::create_dir_all(folder.join(format!("data_{stem}")))?;
                                data.insert(BufWriter::new(File::create(folder.join(&path))?))
                            }
                        };
                        runs.push(write_run(
                            data,
                            &record,
                            &plan.problems[problem],
                            instance,
                            exported,
                        )?);
                    }
                }
            }
            if let Some(mut data) = data {
                data.flush()?;
                scenarios.push(json!({ "dimension": alike[0].0, "path": path, "runs": runs }));
            }
        }
        if scenarios.is_empty() {
            return Ok(());
        }
        let algorithm = &plan.algorithms[algorithm];
        let description = json!({
            "version": FORMAT_VERSION,
            "suite": plan.name,
            "function_id": id,
            "function_name": function.name,
            "maximization": exported.direction(first) == Direction::Maximize,
            "algorithm": { "name": algorithm.label, "info": algorithm.spec.to_string() },
            "attributes": ["evaluations", "raw_y"],
            "scenarios": scenarios,
        });
        fs::write(folder.join(format!("IOHprofiler_{stem}.json")), description.to_string())
    }
}

/// Writes a run's improvements, and returns its entry in the description.
fn write_run(
    data: &mut impl Write,
    record: &Record,
    problem: &Problem,
    instance: u64,
    exported: Exported,
) -> io::Result<Value> {
    let feasible = record.details.trace.iter().filter(|step| step.violation == 0.0);
    let mut steps: Vec<(u64, f64)> = feasible
        .map(|step| (step.evaluation, exported.of(step.value, problem).clamp(f64::MIN, f64::MAX)))
        .collect();
    // Readers find where a run starts by its first evaluation.
    if steps.first().is_none_or(|&(evaluation, _)| evaluation > 1) {
        steps.insert(0, (1, exported.direction(problem).orient(f64::MAX)));
    }
    let (found, best) = steps[steps.len() - 1];
    let evaluations = record
        .measures
        .get("evaluations")
        .map_or(problem.limits.budget.unwrap_or(1), |count| count as u64);
    steps.extend((evaluations > found).then_some((evaluations, best)));
    writeln!(data, "evaluations raw_y")?;
    steps.iter().try_for_each(|(evaluation, value)| writeln!(data, "{evaluation} {value:?}"))?;
    let point: Vec<Value> = match &record.details.best_point {
        Value::String(bits) => bits.chars().map(|bit| u8::from(bit == '1').into()).collect(),
        other => other.as_array().cloned().unwrap_or_default(),
    };
    Ok(
        json!({ "instance": instance, "evals": evaluations, "best": { "evals": found, "y": best, "x": point } }),
    )
}
