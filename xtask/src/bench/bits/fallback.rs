//! Problems on which `auto` should at least keep up with P3.

use std::process::Command;

use anyhow::{Context, Result};
use eclose_plot::TextTable;
use serde_json::Value;

use super::instance::{Efforts, Instance, whole};
use crate::bench::Options;
use crate::bench::harness::{eclose_binary, output};

/// Each PBO problem's number and name, its optimum at 100 bits, and P3's median evaluations.
const PBO: [(u32, &str, u32, u32); 7] = [
    (7, "OneMax with epistasis", 100, 92_290),
    (19, "Ising ring", 100, 15_669),
    (20, "Ising torus", 200, 7_133),
    (21, "triangular Ising", 300, 4_501),
    (22, "independent set", 50, 8_385),
    (23, "N queens", 10, 32_009),
    (24, "concatenated trap", 20, 10_953),
];

const PBO_BUDGET: u64 = 100_000;

pub(super) fn without_a_model(runs: u64) -> Result<TextTable> {
    let named = |spec: &str| Instance::named(&spec.parse()?);
    let trap = named("trap:k=5,bits=100,shuffle=true")?;
    let problems = [
        ("OneMax 100", named("onemax:bits=100")?, Some(100)),
        ("OneMax 1000", named("onemax:bits=1000")?, Some(1_001)),
        ("leading ones 100", named("leading-ones:bits=100")?, Some(2_588)),
        ("HIFF 128", named("hiff:bits=128")?, Some(11_366)),
        ("HIFF 256", named("hiff:bits=256")?, Some(33_360)),
        ("square root of trap5 100", trap.bent(f64::sqrt), None),
        ("cube of trap5 100", trap.bent(|value| value.powi(3)), None),
        ("logarithm of trap5 100", trap.bent(f64::ln), None),
    ];
    let mut table = TextTable::new([
        "problem",
        "P3",
        "pyramid",
        "auto",
        "ratio",
        "disguised",
        "ratio, disguised",
        "solved",
    ]);
    for (label, instance, p3) in problems {
        let pyramid = Efforts::of("pyramid", runs, |_| instance.clone())?.median();
        let plain = Efforts::of("auto", runs, |_| instance.clone())?;
        let disguised = Efforts::of("auto", runs, |seed| instance.disguised(seed))?;
        let ratio =
            |auto: &Efforts| format!("{:.2}", auto.median() / p3.map_or(pyramid, f64::from));
        table.push([
            label.to_owned(),
            p3.map(|count: u32| count.to_string()).unwrap_or_default(),
            whole(pyramid),
            whole(plain.median()),
            ratio(&plain),
            whole(disguised.median()),
            ratio(&disguised),
            format!("{} of {}", plain.solved() + disguised.solved(), 2 * runs),
        ]);
    }
    Ok(table)
}

pub(super) fn pbo(runs: u64, options: &Options) -> Result<TextTable> {
    let (eclose, peer) = (eclose_binary()?, options.python_peer("pbo.py"));
    let words = [peer.get_program()].into_iter().chain(peer.get_args());
    let words: Vec<_> = words.map(|word| word.to_string_lossy()).collect();
    let script = shlex::try_join(words.iter().map(|word| &**word))?;
    let mut table = TextTable::new(["problem", "P3", "auto", "ratio", "solved"]);
    for (number, name, optimum, p3) in PBO {
        let mut efforts = Efforts::default();
        for seed in 0..if options.quick { 1 } else { runs } {
            let mut command = Command::new(&eclose);
            command.args(["optimize", "--command", &format!("{script} {number} 100")]);
            let flags = format!(
                "--bits 100 --maximize --json --target {optimum} --budget {PBO_BUDGET} --seed {seed}"
            );
            let result: Value = serde_json::from_str(&output(command.args(flags.split(' ')))?)?;
            let evaluations = result["evaluations"].as_u64().context("no count of evaluations")?;
            efforts.push(result["stop"] == "target", evaluations, f64::NAN);
        }
        table.push([
            format!("{number}, {name}"),
            p3.to_string(),
            whole(efforts.median()),
            format!("{:.2}", efforts.median() / f64::from(p3)),
            format!("{} of {}", efforts.solved(), efforts.evaluations.len()),
        ]);
    }
    Ok(table)
}
