//! Reading a config. Every mistake is found before any run, and is shown with its line.

mod entries;
mod limits;
mod schema;
mod source;
mod sweep;

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::num::NonZeroU32;
use std::path::Path;

use eclose_core::{DEFAULT_SEED, suggest};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::pair::Pair;
use crate::task::Task;
use crate::{Entry, Error, Experiment, Plan, Problem};
pub use schema::schema;
use source::{Section, Source};

const KEYS: [&str; 5] = ["name", "description", "seed", "runs", "measure"];
const KINDS: [&str; 4] = ["problem", "algorithm", "table", "learner"];

/// Sections with their labels.
type Sections = Vec<(Section, Option<String>)>;

impl Experiment {
    /// Reads a config.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::read_with_seed(path, None)
    }

    /// Reads a config. A seed that is given replaces its own.
    pub fn read_with_seed(path: impl AsRef<Path>, seed: Option<u64>) -> Result<Self, Error> {
        let (path, mut text) = (path.as_ref(), String::new());
        let file = File::open(path).map_err(Error::reading(path))?.take(Self::MAX_BYTES as u64 + 1);
        let mut decoder =
            DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file);
        decoder.read_to_string(&mut text).map_err(Error::reading(path))?;
        parse(&text, path, seed)
    }

    /// Reads a config's text. Paths in it are relative to `path`, which errors name.
    pub fn parse(text: &str, path: impl AsRef<Path>) -> Result<Self, Error> {
        parse(text, path.as_ref(), None)
    }
}

pub(crate) fn parse(text: &str, path: &Path, seed: Option<u64>) -> Result<Experiment, Error> {
    if text.len() > Experiment::MAX_BYTES {
        let (path, megabytes) = (path.display(), Experiment::MAX_BYTES >> 20);
        return Err(Error::Refused(format!(
            "{path} is over {megabytes} MB, the limit for a config"
        )));
    }
    let source = Source { path, text };
    let (top, sections) = source.sections(&KINDS)?;
    let on_rules = sections.iter().any(|section| section.kind == "table");
    let (kinds, limit_keys) = match on_rules {
        true => (["table", "learner"], limits::ON_TABLES.as_slice()),
        false => (["problem", "algorithm"], limits::ON_PROBLEMS.as_slice()),
    };
    check_keys(&source, &top, &sections, kinds, limit_keys)?;
    let mut plan = read_top(&source, &top, on_rules)?;
    plan.seed = seed.unwrap_or(plan.seed);

    let mut shared = top.clone();
    shared.fields.retain(|field| limit_keys.contains(&field.key.as_str()));
    let problems = of_kind(&source, &sections, kinds[0], &shared)?;
    let algorithms = of_kind(&source, &sections, kinds[1], &Section::default())?;
    check_size(&source, &top, [&problems, &algorithms], plan.runs)?;
    let problems = entries::expand(&source, &problems, &shared)?;
    let algorithms = entries::expand(&source, &algorithms, &Section::default())?;

    let config = std::path::absolute(path).map_err(Error::reading(path))?;
    let folder = config.parent().unwrap_or(&config);
    let (mut pairs, mut seen) = (Vec::new(), HashMap::new());
    for (entry, section) in &problems {
        let (problem, task) = prepare(entry, limit_keys, folder).map_err(|cause| {
            source.error(section.offset_of(&cause), explain(&cause, limit_keys))
        })?;
        for (algorithm, section) in &algorithms {
            let (pair, spec) = Pair::new(&task, problem.limits, &algorithm.spec, plan.seed)
                .map_err(|cause| {
                    // An algorithm that suited the first problem is refused because of this one.
                    let place =
                        (!plan.problems.is_empty()).then(|| format!("on {}, ", entry.label));
                    let text = place.unwrap_or_default() + &explain(&cause, limit_keys);
                    source.error(section.offset_of(&cause), text)
                })?;
            let name = format!("`{}` on `{}`", algorithm.label, entry.label);
            if let Some(twin) = seen.insert(pair.key.clone(), name.clone()) {
                let cause = format!("{name} has the same settings as {twin}; remove one");
                return Err(source.error(section.offset, cause));
            }
            if plan.problems.is_empty() {
                plan.algorithms.push(Entry { spec, ..algorithm.clone() });
            }
            plan.keys.push(pair.key.clone());
            pairs.push(pair);
        }
        plan.problems.push(problem);
    }
    check_measure(&source, &top, &plan)?;
    check_target(&source, &top, &problems, &plan)?;
    Ok(Experiment { plan, pairs, config, text: text.to_owned() })
}

/// TOML puts a key that is added at the end of a file into the last entry, which does not know it.
fn explain(cause: &eclose_core::Error, limit_keys: &[&str]) -> String {
    let text = cause.to_string();
    match cause {
        eclose_core::Error::Parameter { name, .. }
            if KEYS.iter().chain(limit_keys).any(|key| key == name)
                && text.contains("is not known to `") =>
        {
            belongs_at_the_top(name)
        }
        _ => text,
    }
}

fn belongs_at_the_top(key: &str) -> String {
    format!("`{key}` belongs at the top of the file, above the first [[entry]]")
}

fn check_keys(
    source: &Source<'_>,
    top: &Section,
    sections: &[Section],
    kinds: [&str; 2],
    limit_keys: &[&str],
) -> Result<(), Error> {
    let known = || KEYS.iter().chain(limit_keys).chain(&kinds).copied();
    if let Some(field) = top.fields.iter().find(|field| !known().any(|key| key == field.key)) {
        let candidates =
            known().chain(KINDS.into_iter().filter(|kind| field.key.starts_with(kind)));
        let (key, cure) = (&field.key, suggest(&field.key, candidates));
        return Err(source.error(
            field.offset,
            format!("`{key}` is not a key of an experiment on {}s; {cure}", kinds[0]),
        ));
    }
    if let Some(stray) = sections.iter().find(|section| !kinds.contains(&section.kind.as_str())) {
        let cause = "an experiment has either [[problem]] and [[algorithm]] entries, or [[table]] and [[learner]] entries";
        return Err(source.error(stray.offset, cause));
    }
    Ok(())
}

fn read_top(source: &Source<'_>, top: &Section, on_rules: bool) -> Result<Plan, Error> {
    let text = |key| {
        top.field(key).map(|field| source.read::<String>(field, "a text in quotes")).transpose()
    };
    let seed = top.field("seed").map(|field| source.read(field, "a whole number, 0 or more"));
    let runs = top
        .field("runs")
        .map(|field| source.read::<NonZeroU32>(field, "a whole number from 1 to 10 million"));
    Ok(Plan {
        name: text("name")?.unwrap_or_else(|| {
            source.path.file_stem().unwrap_or_default().to_string_lossy().into()
        }),
        description: text("description")?.unwrap_or_default(),
        seed: seed.transpose()?.unwrap_or(DEFAULT_SEED),
        runs: runs.transpose()?.map_or(if on_rules { 10 } else { 30 }, u32::from),
        measure: text("measure")?,
        problems: Vec::new(),
        algorithms: Vec::new(),
        keys: Vec::new(),
    })
}

/// The sections of one kind, each with the fields of `shared` that it does not set itself.
fn of_kind(
    source: &Source<'_>,
    sections: &[Section],
    kind: &str,
    shared: &Section,
) -> Result<Sections, Error> {
    let mut found = Vec::new();
    for mut section in sections.iter().filter(|section| section.kind == kind).cloned() {
        if let Some(field) =
            section.fields.iter().find(|field| ["runs", "measure"].contains(&field.key.as_str()))
        {
            return Err(source.error(field.offset, belongs_at_the_top(&field.key)));
        }
        let label = section.take("label").map(|field| source.read(&field, "a text in quotes"));
        let missing: Vec<_> = shared
            .fields
            .iter()
            .filter(|field| section.field(&field.key).is_none())
            .cloned()
            .collect();
        section.fields.extend(missing);
        if sweep::count(&section) == 0 {
            let empty = section.fields.iter().find(|field| field.value.to_string().contains("[]"));
            let cause = "an empty list leaves nothing to run; give it a value";
            return Err(source.error(empty.map_or(section.offset, |field| field.offset), cause));
        }
        found.push((section, label.transpose()?));
    }
    if found.is_empty() {
        return Err(source
            .error(0, format!("there is no [[{kind}]] entry; `eclose init` writes an example")));
    }
    Ok(found)
}

fn check_size(
    source: &Source<'_>,
    top: &Section,
    kinds: [&Sections; 2],
    runs: u32,
) -> Result<(), Error> {
    let count = |sections: &Sections| {
        sections.iter().map(|(section, _)| sweep::count(section) as f64).sum::<f64>()
    };
    let pairs = count(kinds[0]) * count(kinds[1]);
    let (most_pairs, most_runs) = (Experiment::MAX_PAIRS, Experiment::MAX_RUNS);
    if pairs > most_pairs as f64 {
        let largest = kinds.into_iter().flatten().max_by_key(|(section, _)| sweep::count(section));
        let cause = format!(
            "the sweeps make {pairs} pairs of a problem and an algorithm, and the limit is {most_pairs}; shorten the lists, or split the file"
        );
        return Err(source.error(largest.map_or(0, |(section, _)| section.offset), cause));
    }
    let all = pairs * f64::from(runs);
    if all > most_runs as f64 {
        let cause = format!(
            "the experiment has {all} runs, and the limit is {most_runs}; lower `runs`, or split the file"
        );
        return Err(source.error(top.field("runs").map_or(0, |field| field.offset), cause));
    }
    Ok(())
}

fn prepare(
    entry: &Entry,
    limit_keys: &[&str],
    folder: &Path,
) -> Result<(Problem, Task), eclose_core::Error> {
    let mut spec = entry.spec.clone();
    let written = limits::Written::take(&mut spec, limit_keys);
    let task = Task::new(&spec, folder)?;
    let facts = task.subject.facts();
    let limits = if limit_keys == limits::ON_TABLES {
        written.on_table()
    } else {
        written.on_problem(&facts)
    };
    let limits = task.subject.settle(limits?)?;
    Ok((Problem { entry: Entry { spec: task.spec.clone(), ..entry.clone() }, facts, limits }, task))
}

/// One number cannot be a goal both from above and from below: one of them is met at once.
fn check_target(
    source: &Source<'_>,
    top: &Section,
    problems: &[(Entry, &Section)],
    plan: &Plan,
) -> Result<(), Error> {
    let Some(target) = top.field("target") else { return Ok(()) };
    let takes_it = |(entry, section): &(Entry, &Section)| {
        section.field("target").is_some_and(|own| own.offset == target.offset)
            && entry.number("target").is_some()
    };
    let taking = plan.problems.iter().zip(problems).filter(|(_, written)| takes_it(written));
    let mut directions: Vec<_> = taking.map(|(problem, _)| problem.facts.direction).collect();
    directions.dedup();
    if directions.len() > 1 {
        let cause = "some problems are maximised and others minimised, so one `target` cannot suit \
                     them all; give each its own, or write target = \"optimum\"";
        return Err(source.error(target.offset, cause));
    }
    Ok(())
}

fn check_measure(source: &Source<'_>, top: &Section, plan: &Plan) -> Result<(), Error> {
    let (Some(measure), Some(field)) = (&plan.measure, top.field("measure")) else { return Ok(()) };
    let Some(problem) =
        plan.problems.iter().find(|problem| !problem.facts.measures.contains(measure))
    else {
        return Ok(());
    };
    let cure = suggest(measure, problem.facts.measures.iter().map(String::as_str));
    Err(source
        .error(field.offset, format!("`{}` has no measure `{measure}`; {cure}", problem.label)))
}
