//! Running an experiment as a Slurm job array.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::Command;

use eclose_core::write_atomically;

use crate::{Error, RunOptions, Shard, Store};

const FOLDER: &str = "slurm";

/// How to run an experiment on a cluster.
#[derive(Debug, Clone)]
pub struct Slurm {
    /// The `eclose` binary, at a path that the nodes can read.
    pub program: PathBuf,
    /// The tasks of the array. Each makes one shard.
    pub shards: usize,
    /// The most tasks that run at once.
    pub at_once: Option<usize>,
    /// The cores of each task.
    pub threads: usize,
    /// Whether to make failed runs again.
    pub retry_failed: bool,
    /// Further options for `sbatch`, such as `--time=2:00:00`.
    pub options: Vec<String>,
}

/// The scripts of an experiment.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Scripts {
    /// The job array.
    pub array: PathBuf,
    /// The job that writes the report.
    pub report: PathBuf,
    /// The shards that have runs to make.
    pub tasks: Vec<usize>,
    /// What follows a list of tasks to limit how many run at once.
    throttle: String,
}

/// The ids of the jobs that were submitted.
#[derive(Debug, Clone, serde::Serialize)]
#[non_exhaustive]
pub struct Jobs {
    /// The array, unless no run was left to make.
    pub array: Option<String>,
    /// The report, which starts once the array has ended in any way.
    pub report: String,
}

impl Slurm {
    /// Writes the scripts into the store's folder `slurm`, where the logs go too. The jobs run the
    /// store's copy of the config, so the file may be edited while they wait.
    pub fn write(&self, store: &Store) -> Result<Scripts, Error> {
        let folder = std::path::absolute(store.folder()).map_err(Error::reading(store.folder()))?;
        let (program, results) =
            (quoted(&self.program.to_string_lossy())?, quoted(&folder.to_string_lossy())?);
        let shards = self.shards.clamp(1, store.plan().run_count());
        let is_pending = |&index: &usize| {
            let shard = Shard::new(index, shards).unwrap_or_default();
            store.pending(&RunOptions { shard, retry_failed: self.retry_failed, interrupt: None })
                > 0
        };
        let tasks: Vec<usize> = (0..shards).filter(is_pending).collect();

        let name: String = store
            .plan()
            .name
            .chars()
            .map(|c| if c.is_ascii_alphanumeric() { c } else { '-' })
            .take(40)
            .collect();
        let options = self
            .options
            .iter()
            .filter_map(|option| without_quiet(option))
            .map(|option| quoted(&option))
            .collect::<Result<Vec<_>, _>>()?
            .join(" ");
        let script = |job: &str, own: String, command: String| {
            let text = format!(
                "#!/bin/sh\n\
                 #SBATCH --job-name=eclose-{name}-{job}\n\
                 #SBATCH --chdir={results}\n\
                 #SBATCH --cpus-per-task={}\n\
                 #SBATCH --requeue --open-mode=append\n\
                 #SBATCH {own}\n\
                 #SBATCH {options}\n\
                 exec {program} {command} --threads \"${{SLURM_CPUS_PER_TASK:-1}}\"\n",
                self.threads
            );
            let path = folder.join(FOLDER).join(job).with_extension("sh");
            let made = fs::create_dir_all(folder.join(FOLDER));
            made.and_then(|()| write_atomically(&path, text.replace("#SBATCH \n", "")))
                .map_err(Error::writing(&path))?;
            Ok::<_, Error>(path)
        };
        let retry = if self.retry_failed { " --retry-failed" } else { "" };
        // Slurm expands `%` in the whole path of a log, even in the folder of a relative one.
        let logs = folder.join(FOLDER).to_string_lossy().replace('%', "%%");
        let output = |name: &str| quoted(&format!("--output={logs}/{name}.log"));
        let throttle = self.at_once.map(|most| format!("%{most}")).unwrap_or_default();
        let array = script(
            "runs",
            format!("--array=0-{}{throttle} {}", shards - 1, output("runs-%A_%a")?),
            format!("resume {results} --shard \"$SLURM_ARRAY_TASK_ID/{shards}\"{retry}"),
        )?;
        let report = script("report", output("report-%j")?, format!("report {results}"))?;
        Ok(Scripts { array, report, tasks, throttle })
    }
}

impl Scripts {
    /// Submits the tasks that have runs to make, and the report after them.
    pub fn submit(&self) -> Result<Jobs, Error> {
        let tasks = format!("--array={}{}", ranges(&self.tasks), self.throttle);
        let array = (!self.tasks.is_empty()).then(|| sbatch(&[tasks], &self.array)).transpose()?;
        let report =
            sbatch(&array.as_ref().map(Job::options_to_follow).unwrap_or_default(), &self.report);
        let (array, report) = (array.map(|job| job.id), report.map(|job| job.id));
        let report = report.map_err(|cause| match &array {
            Some(id) => Error::Refused(format!("the runs were submitted as job {id}, but not the report, so give `eclose report` when they end; {cause}")),
            None => cause,
        })?;
        Ok(Jobs { array, report })
    }
}

/// A job that was submitted.
struct Job {
    id: String,
    /// The one that `sbatch` chose, if it had a choice.
    cluster: Option<String>,
}

impl Job {
    /// For a job that starts when this one ends. An id names a job only on its own cluster.
    fn options_to_follow(&self) -> Vec<String> {
        let cluster = self.cluster.iter().map(|cluster| format!("--clusters={cluster}"));
        [format!("--dependency=afterany:{}", self.id)].into_iter().chain(cluster).collect()
    }
}

/// An option of `sbatch` without `--quiet` or `-Q`, under which it would not print the job's id.
fn without_quiet(option: &str) -> Option<String> {
    // Long options may be cut short, and short ones that take no value may be run together.
    if option.len() >= "--qu".len() && "--quiet".starts_with(option) {
        return None;
    }
    let Some(letters) = option.strip_prefix('-') else { return Some(option.into()) };
    let rest = letters.trim_start_matches(['Q', 'H', 'O', 'W', 's', 'v']);
    let kept = letters[..letters.len() - rest.len()].replace('Q', "") + rest;
    (!kept.is_empty()).then(|| format!("-{kept}"))
}

/// One word for both the shell and `#SBATCH`, neither of which reads past the end of a line.
/// A backslash would stop Slurm from numbering the logs.
fn quoted(word: &str) -> Result<String, Error> {
    let quoted = shlex::try_quote(word)
        .ok()
        .filter(|_| !word.contains(|c: char| c.is_control() || c == '\\'));
    quoted.map(Into::into).ok_or_else(|| {
        Error::Refused(format!(
            "{word:?} has a control character or a backslash, which a Slurm script cannot hold"
        ))
    })
}

/// Rising numbers as Slurm takes them, such as `0-3,7`.
fn ranges(numbers: &[usize]) -> String {
    let range = |run: &[usize]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    numbers.chunk_by(|a, b| a + 1 == *b).map(range).collect::<Vec<_>>().join(",")
}

fn sbatch(options: &[String], script: &Path) -> Result<Job, Error> {
    let output = Command::new("sbatch").arg("--parsable").args(options).arg(script).output().map_err(|cause| {
        Error::Refused(match cause.kind() {
            ErrorKind::NotFound => "there is no `sbatch` here; submit from the cluster's login node, or use `eclose run`".into(),
            _ => format!("cannot start `sbatch`: {cause}"),
        })
    })?;
    let (printed, said) =
        (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    let (script, said) = (script.display(), said.trim());
    if !output.status.success() {
        return Err(Error::Refused(format!("`sbatch` refused {script}: {said}")));
    }
    // A site's wrapper may print more than `id` or `id;cluster`.
    let job = |line: &str| {
        let mut parts = line.trim().split(';').map(String::from);
        let id = parts.next().filter(|id| id.parse::<u64>().is_ok())?;
        Some(Job { id, cluster: parts.next().filter(|cluster| !cluster.is_empty()) })
    };
    printed.lines().rev().find_map(job).ok_or_else(|| {
        Error::Refused(format!("`sbatch` accepted {script}, but gave no job's id, so look in the queue before you submit again: {said}"))
    })
}
