//! `eclose run` and the commands around it.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use assert_cmd::prelude::*;
use tempfile::TempDir;

/// Four algorithms on six problems, 30 times each.
const CONFIG: &str = "
runs = 30
budget = 2000
problem = [{ name = ['sphere', 'rastrigin', 'ackley'], dimension = [4, 8] }]
algorithm = ['pso', 'ga', 'pso-ma', 'random']
";

fn folder_with(config: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("c.toml"), config).unwrap();
    folder
}

fn eclose(folder: &TempDir, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_eclose"));
    command.current_dir(folder).args(arguments.split(' '));
    command
}

/// What a command that must succeed prints, and then its notes.
fn printed(folder: &TempDir, arguments: &str) -> String {
    let output = eclose(folder, arguments).unwrap();
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

fn refusal(command: &mut Command) -> String {
    String::from_utf8(command.assert().code(1).get_output().stderr.clone()).unwrap()
}

fn read(folder: &TempDir, name: &str) -> String {
    fs::read_to_string(folder.path().join(name)).unwrap()
}

fn lines_in(folder: &Path) -> usize {
    let files = fs::read_dir(folder).into_iter().flatten().flatten();
    files
        .filter_map(|file| fs::read_to_string(file.path()).ok())
        .map(|text| text.matches('\n').count())
        .sum()
}

/// Starts a command, and waits until the files of a folder hold some lines.
fn started(folder: &TempDir, arguments: &str, watched: &str, lines: usize) -> Child {
    let mut child = eclose(folder, arguments).stderr(Stdio::null()).spawn().unwrap();
    let is_short = || lines_in(&folder.path().join(watched)) < lines;
    while is_short() {
        assert!(child.try_wait().unwrap().is_none() || !is_short());
        std::thread::sleep(Duration::from_millis(1));
    }
    child
}

#[test]
fn threads_kills_and_shards_give_the_same_runs() {
    let folder = folder_with(CONFIG);
    printed(&folder, "run c.toml --out one --threads 1");
    printed(&folder, "run c.toml --out eight --threads 8");

    // It is one shard, so that runs are missing however late a loaded machine delivers the kill.
    let mut killed =
        started(&folder, "run c.toml --out killed --threads 1 --shard 0/2", "killed/records", 10);
    killed.kill().unwrap();
    killed.wait().unwrap();
    let stored = lines_in(&folder.path().join("killed/records"));
    assert!(
        refusal(&mut eclose(&folder, "report killed"))
            .contains(&format!("{} of 720 runs are missing", 720 - stored))
    );
    assert!(printed(&folder, "run c.toml --out killed").contains(&format!("{stored} stored")));

    let shard = |index| {
        eclose(&folder, &format!("run c.toml --out shards --shard {index}/4"))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
    };
    for mut shard in [0, 1, 2, 3].map(|index| shard(index).unwrap()) {
        assert!(shard.wait().unwrap().success());
    }
    assert_eq!(lines_in(&folder.path().join("shards/records")), 720);

    assert_eq!(read(&folder, "one/runs.csv").lines().count(), 721);
    for other in ["eight", "killed", "shards"] {
        for file in ["runs.csv", "report.html"] {
            assert!(
                read(&folder, &format!("one/{file}")) == read(&folder, &format!("{other}/{file}")),
                "{other}/{file}"
            );
        }
    }
}

#[test]
fn processes_that_overlap_in_one_folder_give_the_same_records() {
    let folder = folder_with(
        "runs = 50\nbudget = 3000\nproblem = 'trap'\nalgorithm = ['cga', 'sga', 'random']",
    );
    printed(&folder, "run c.toml --out one --threads 1");
    let start = || {
        eclose(&folder, "run c.toml --out four").stdout(Stdio::null()).stderr(Stdio::null()).spawn()
    };
    for mut process in [(); 4].map(|()| start().unwrap()) {
        assert!(process.wait().unwrap().success());
    }
    let records = |out: &str| -> BTreeSet<String> {
        let files = fs::read_dir(folder.path().join(out).join("records")).unwrap();
        let text: String =
            files.map(|file| fs::read_to_string(file.unwrap().path()).unwrap()).collect();
        text.lines().map(Into::into).collect()
    };
    assert_eq!(records("one").len(), 150);
    assert!(records("one") == records("four"));
    assert_eq!(read(&folder, "one/runs.csv"), read(&folder, "four/runs.csv"));
}

#[test]
fn a_dry_run_lists_the_runs_and_writes_nothing() {
    let folder = folder_with(CONFIG);
    let listed = printed(&folder, "run c.toml --out out --dry-run --shard 1/4");
    assert_eq!(listed.lines().filter(|line| line.ends_with(",missing")).count(), 180);
    assert!(!folder.path().join("out").exists());
}

#[test]
fn a_starter_runs_and_a_run_is_repeated_by_its_id_or_its_seed() {
    let folder = tempfile::tempdir().unwrap();
    printed(&folder, "init gaga");
    printed(&folder, "run gaga.toml --out gaga --shard 1100/9999");
    refusal(&mut eclose(&folder, "report gaga"));
    let runs = read(&folder, "gaga/runs.csv");
    let id = runs.lines().nth(1).unwrap().split(',').next().unwrap();
    let json = |arguments: &str| {
        serde_json::from_slice::<serde_json::Value>(&eclose(&folder, arguments).unwrap().stdout)
            .unwrap()
    };
    let record = json(&format!("replay gaga {id}"));
    let (result, algorithm) = (&record["result"], &record["setting"]["algorithm"]);
    let spec = format!(
        "cga:population={},tournament={}",
        algorithm["population"], algorithm["tournament"]
    );
    let alone = json(&format!(
        "optimize --problem trap --algorithm {spec} --seed {} --budget 100000000 --json",
        result["seed"]
    ));
    assert_eq!(alone["evaluations"], result["measures"]["evaluations"]);
}

#[cfg(unix)]
mod on_unix {
    use std::os::unix::fs::PermissionsExt;
    use std::os::unix::process::CommandExt;

    use super::*;

    #[test]
    fn a_full_disk_loses_no_stored_run() {
        let folder = folder_with(CONFIG);
        let mut limited = Command::new("sh");
        limited
            .current_dir(&folder)
            .args(["-c", "trap '' XFSZ; ulimit -f 100; exec \"$0\" run c.toml --out out"]);
        assert!(
            refusal(limited.arg(env!("CARGO_BIN_EXE_eclose")))
                .contains("the stored runs are safe, so make room")
        );
        let stored = lines_in(&folder.path().join("out/records"));
        let resumed = printed(&folder, "resume out");
        assert!(
            stored > 0
                && resumed.contains(&format!("{stored} stored"))
                && !resumed.contains("torn"),
            "{resumed}"
        );
    }

    #[test]
    fn a_read_only_folder_is_refused_before_any_run() {
        let folder = folder_with(CONFIG);
        // Root may write anywhere, so it runs a copy of the binary as nobody.
        let program = folder.path().join("eclose");
        Command::new("cp").arg(env!("CARGO_BIN_EXE_eclose")).arg(&program).unwrap();
        let mut command = Command::new(program);
        if Command::new("id").arg("-u").unwrap().stdout == b"0\n" {
            command.uid(65534);
        }
        let allow = |mode| fs::set_permissions(&folder, fs::Permissions::from_mode(mode)).unwrap();
        allow(0o555);
        let message = refusal(command.current_dir(&folder).args(["run", "c.toml", "--out", "."]));
        allow(0o755);
        assert!(
            message.contains("make the folder writable") && !message.contains("to make"),
            "{message}"
        );
    }

    #[test]
    fn sigterm_loses_no_evaluation_of_a_command() {
        // The program stops answering after its fifth point, until it is told to go on.
        let folder = folder_with(
            "runs = 1\nbudget = 12\nalgorithm = 'random'\nproblem = [{ command = 'sh f.sh', bits = 30 }]",
        );
        let script = "mkdir -p asked; n=0; while read point; do echo $point >> asked/points; n=$((n + 1)); \
                      [ $n -le 5 ] || [ -e go ] || sleep 60; echo $point | tr -cd 1 | wc -c; done";
        fs::write(folder.path().join("f.sh"), script).unwrap();
        let mut child = started(&folder, "run c.toml --out out", "asked", 6);
        Command::new("sh").args(["-c", &format!("kill -TERM {}", child.id())]).unwrap();
        assert_eq!(child.wait().unwrap().code(), Some(130));

        fs::write(folder.path().join("go"), "").unwrap();
        printed(&folder, "run c.toml --out out");
        assert_eq!(
            lines_in(&folder.path().join("asked")),
            14,
            "only the unanswered point, and one that checks the program, are sent twice"
        );
        printed(&folder, "run c.toml --out straight");
        assert_eq!(read(&folder, "out/runs.csv"), read(&folder, "straight/runs.csv"));
    }

    #[test]
    fn only_unfinished_shards_are_submitted() {
        let folder = folder_with(&CONFIG.replace("30", "2"));
        let submit = || {
            let mut command = eclose(
                &folder,
                "submit c.toml --out it's --shards 5 --at-once 2 -- --time=9 --quiet -vQ --clusters=east,west",
            );
            command.env("PATH", folder.path());
            command
        };
        assert!(refusal(&mut submit()).contains("there is no `sbatch` here"));

        let install =
            "printf '#!/bin/sh\\necho \"$*\" >> calls; echo \"41;west\"' > sbatch; chmod +x sbatch";
        Command::new("sh").current_dir(&folder).args(["-c", install]).unwrap();
        Command::new("sh")
            .arg(folder.path().join("it's/slurm/runs.sh"))
            .env("SLURM_ARRAY_TASK_ID", "3")
            .unwrap();
        submit().unwrap();
        let calls = read(&folder, "calls");
        assert!(calls.starts_with("--parsable --array=0-2,4%2 /"), "{calls}");
        assert!(
            calls.contains("\n--parsable --dependency=afterany:41 --clusters=west /"),
            "{calls}"
        );
        let script = read(&folder, "it's/slurm/report.sh");
        assert!(script.contains("--time=9' -v '--clusters=east,west"), "{script}");
    }
}
