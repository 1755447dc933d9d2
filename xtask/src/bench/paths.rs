//! Every algorithm with one budget through the library, the CLI and a TOML file, at three sizes.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::Result;
use eclose_core::{Bits, Reals, Spec};
use eclose_lifecycle::{Genome, algorithm};
use eclose_plot::TextTable;
use eclose_problems::{Benchmark, Problem, problems};

use super::Options;
use super::harness::{alternate, eclose_binary, output, seconds};

const ON_BITS: [&str; 3] = ["trap:k=5,bits=70", "trap:k=5,bits=700", "trap:k=5,bits=7000"];
const ON_REALS: [&str; 3] =
    ["rosenbrock:dimension=7", "rosenbrock:dimension=70", "rosenbrock:dimension=700"];

struct Paths<'a> {
    eclose: &'a Path,
    rounds: usize,
    /// A run gets the evaluations that it makes in this time.
    length: Duration,
    table: TextTable,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let (rounds, milliseconds) = if options.quick { (1, 10) } else { (3, 100) };
    let times = ["ns an evaluation", "library, ms", "CLI, ms", "TOML, ms"];
    let mut paths = Paths {
        eclose: &eclose_binary()?,
        rounds,
        length: Duration::from_millis(milliseconds),
        table: TextTable::new(["algorithm", "problem", "evaluations"].into_iter().chain(times)),
    };
    let on_bits = Bits::algorithms().names().map(|name| (name, ON_BITS));
    for (name, specs) in on_bits.chain(Reals::algorithms().names().map(|name| (name, ON_REALS))) {
        for spec in specs {
            match problems().make(&spec.parse()?)? {
                Problem::Bits(problem) => paths.time(name, spec, &problem)?,
                Problem::Reals(problem) => paths.time(name, spec, &problem)?,
            }
        }
    }
    println!("{}", paths.table.to_markdown());
    options.save("paths.md", paths.table.to_markdown())
}

impl Paths<'_> {
    fn time<S: Genome + Clone>(
        &mut self,
        name: &str,
        spec: &str,
        problem: &Benchmark<S>,
    ) -> Result<()> {
        let algorithm = algorithm::<S>(&Spec::new(name))?;
        let trial = problem.run().budget(u64::MAX).time_limit(self.length);
        let budget = trial.optimize(&algorithm, &mut &*problem)?.evaluations;

        let library =
            || seconds(|| Ok(problem.run().budget(budget).optimize(&algorithm, &mut &*problem)?));
        let cli = || {
            let flags = format!("optimize --problem {spec} --algorithm {name} --budget {budget}");
            seconds(|| output(Command::new(self.eclose).args(flags.split(' '))))
        };
        let toml = || {
            let folder = tempfile::tempdir()?;
            let config = format!(
                "runs = 1\nbudget = {budget}\nproblem = ['{spec}']\nalgorithm = ['{name}']"
            );
            std::fs::write(folder.path().join("one.toml"), config)?;
            let mut eclose = Command::new(self.eclose);
            seconds(|| {
                output(eclose.current_dir(&folder).args(["run", "one.toml", "--out", "out"]))
            })
        };
        let times =
            alternate(self.rounds, &mut [Box::new(library), Box::new(cli), Box::new(toml)])?;

        let per_evaluation = format!("{:.0}", times[0] * 1e9 / budget as f64);
        let row = [name.to_owned(), spec.to_owned(), budget.to_string(), per_evaluation];
        self.table
            .push(row.into_iter().chain(times.iter().map(|time| format!("{:.1}", time * 1e3))));
        Ok(())
    }
}
