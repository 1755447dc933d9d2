use std::fs;
use std::path::{Path, PathBuf};

use eclose_experiment::{Experiment, RunOptions, Shard, Store};
use tempfile::tempdir;

use crate::{SMALL, column, reported, run, write_table};

fn all() -> RunOptions {
    RunOptions::default()
}

fn record_file(store: &Store) -> PathBuf {
    fs::read_dir(store.folder().join("records")).unwrap().next().unwrap().unwrap().path()
}

#[test]
fn stored_records_equal_those_in_memory() {
    let config = "runs = 3\nbudget = 900\nproblem = 'rastrigin:dimension=3'\nalgorithm = 'pso-ma:patience=2'";
    let folder = tempdir().unwrap();
    let cells = Experiment::parse(config, "c.toml").unwrap().run(|| ());
    assert_eq!(run(folder.path(), config, all()).0.records(0, 0).unwrap(), cells[0].records);
}

#[test]
fn only_what_is_missing_is_run() {
    let folder = tempdir().unwrap();
    let made = |config: &str| run(folder.path(), config, all()).1;
    assert_eq!(made(SMALL), 20);
    assert_eq!(made(&SMALL.replace("'random'", "'random', label = 'renamed'")), 0);
    assert_eq!(made(&SMALL.replace("runs = 5", "runs = 6")), 4);
    assert_eq!(made(&SMALL.replace("algorithm = [", "algorithm = ['sga', ")), 10);
}

#[test]
fn a_changed_setting_neither_uses_nor_destroys_old_runs() {
    let folder = tempdir().unwrap();
    let before = reported(&run(folder.path(), SMALL, all()).0, "runs.csv");
    for changed in [SMALL.replace("300", "100"), format!("seed = 2\n{SMALL}")] {
        let (store, made) = run(folder.path(), &changed, all());
        assert!(!store.folder().join("runs.csv").exists(), "the old report is stale");
        let ids = column(&reported(&store, "runs.csv"), "id");
        assert_eq!((made, ids.len()), (20, 20));
        assert!(ids.iter().all(|id| !before.contains(id)));
        let old = store.replay(&column(&before, "id")[7]).unwrap();
        assert_eq!(old.repeated, old.stored);
    }
    let (store, made) = run(folder.path(), SMALL, all());
    assert_eq!((made, store.unused(), reported(&store, "runs.csv")), (0, 40, before));
}

#[test]
fn an_edited_table_is_a_changed_setting() {
    let (folder, config) =
        (tempdir().unwrap(), "runs = 2\nfolds = 2\ntable = 'ward.csv'\nlearner = 'auto'");
    write_table(folder.path());
    let id = column(&reported(&run(folder.path(), config, all()).0, "runs.csv"), "id").remove(0);
    let path = folder.path().join("ward.csv");
    fs::write(&path, fs::read_to_string(&path).unwrap().replace("40.5,1,well", "40,1,sick"))
        .unwrap();
    assert!(Store::open(folder.path().join("out")).unwrap().experiment().is_err());
    let (store, made) = run(folder.path(), config, all());
    assert_eq!(made, 2);
    assert!(store.replay(&id).unwrap_err().to_string().contains("has changed"));
}

#[test]
fn torn_and_damaged_records_are_named_and_made_again() {
    let folder = tempdir().unwrap();
    let (store, _) = run(folder.path(), SMALL, all());
    let (whole, path) = (reported(&store, "runs.csv"), record_file(&store));
    let text =
        fs::read_to_string(&path).unwrap().replacen("\"best_value\":", "\"best_value\":1", 1);
    fs::write(&path, &text[..text.len() - 40]).unwrap();

    let store = Store::open(store.folder()).unwrap();
    assert_eq!(store.missing(), 2);
    assert!(store.damage()[0].contains(".jsonl:1: this record is torn or damaged"));
    let (store, made) = run(folder.path(), SMALL, all());
    assert_eq!((made, reported(&store, "runs.csv")), (2, whole));
}

#[test]
fn merged_shards_give_the_whole() {
    let folders = [(); 4].map(|()| tempdir().unwrap());
    let whole = reported(&run(folders[3].path(), SMALL, all()).0, "runs.csv");
    let shard = |index: usize| RunOptions { shard: Shard::new(index, 3).unwrap(), ..all() };
    let parts = [0, 1, 2]
        .map(|index| run(folders[index].path(), SMALL, shard(index)).0.folder().to_owned());
    let merged = folders[0].path().join("merged");

    let summary = Store::merge(&parts[..2], &merged).unwrap().report().unwrap();
    assert!(summary.headline.starts_with("Unfinished") && summary.winner.is_none());
    assert!(summary.missing.unwrap().contains("random on trap:bits=9: 2 of 5 missing (run 0, 3)"));
    assert_eq!(reported(&Store::merge(&parts, &merged).unwrap(), "runs.csv"), whole);

    let other = run(folders[3].path(), &SMALL.replace("300", "200"), all()).0;
    assert!(
        Store::merge(&[other.folder()], &merged)
            .err()
            .unwrap()
            .to_string()
            .contains("different experiments")
    );
}

#[test]
fn another_programs_files_are_not_replaced() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("runs.csv"), "mine").unwrap();
    let experiment = Experiment::parse(SMALL, "c.toml").unwrap();
    assert!(Store::create(&folder, &experiment).is_err());
    assert_eq!(fs::read_to_string(folder.path().join("runs.csv")).unwrap(), "mine");
}

#[test]
fn the_runs_of_another_version_are_kept_and_not_used() {
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/experiment/fixtures/format-1");
    let folder = tempdir().unwrap();
    let old = Store::merge(&[&fixture], folder.path().join("out")).unwrap();
    assert!(old.experiment().err().unwrap().to_string().contains("has changed"));
    let manifest: serde_json::Value =
        serde_json::from_slice(&fs::read(fixture.join("experiment.json")).unwrap()).unwrap();
    let (store, made) =
        run(folder.path(), manifest["text"].as_str().unwrap(), RunOptions::default());
    assert_eq!((made, store.unused()), (4, 4));
}

#[test]
fn a_folder_of_format_1_opens_and_a_later_one_is_refused() {
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/experiment/fixtures/format-1");
    let folder = tempdir().unwrap();
    let store = Store::merge(&[&fixture], &folder).unwrap();
    assert_eq!(reported(&store, "runs.csv"), include_str!("fixtures/format-1/runs.csv"));
    assert!(reported(&store, "report.html").contains("Made by eclose 0.1.0 "));
    let record = &store.records(0, 0).unwrap()[0];
    assert_eq!(
        record.details.trace.last().map(|step| step.value),
        record.measures.get("best_value")
    );

    let path = record_file(&store);
    fs::write(&path, fs::read_to_string(&path).unwrap().replace("\"format\":1", "\"format\":2"))
        .unwrap();
    assert!(Store::open(&folder).err().unwrap().to_string().contains("update eclose"));
}

#[cfg(unix)]
#[test]
fn a_failed_run_counts_as_failed_until_it_is_retried() {
    let folder = tempdir().unwrap();
    let script = folder.path().join("f.sh");
    fs::write(
        &script,
        "while read point; do if [ -e licence ]; then echo inf; else echo nan; fi; done",
    )
    .unwrap();
    let config = "runs = 2\nbudget = 3\nalgorithm = 'random'\nproblem = ['onemax', { command = 'sh f.sh', bits = 8, maximize = true }]";
    let (store, _) = run(folder.path(), config, all());
    assert_eq!(column(&reported(&store, "runs.csv"), "status"), ["ok", "ok", "failed", "failed"]);
    assert_eq!(column(&reported(&store, "tables/summary.csv"), "failed"), ["0", "2"]);
    assert_eq!(store.report().unwrap().broken, ["sh f.sh"]);

    fs::write(folder.path().join("licence"), "").unwrap();
    assert_eq!(run(folder.path(), config, all()).1, 0);
    let (store, made) = run(folder.path(), config, RunOptions { retry_failed: true, ..all() });
    assert_eq!(
        (made, column(&reported(&store, "runs.csv"), "best_value").remove(3)),
        (2, "inf".into())
    );

    fs::write(&script, "while read point; do echo 1; done").unwrap();
    assert_eq!(run(folder.path(), config, all()).1, 2, "an edited script is a changed setting");
}

#[test]
fn a_folder_that_moves_with_its_config_still_finds_the_files() {
    let (root, config) =
        (tempdir().unwrap(), "runs = 1\nfolds = 2\ntable = 'ward.csv'\nlearner = 'auto'");
    let [old, new, apart] = ["old", "new", "apart"].map(|name| root.path().join(name));
    fs::create_dir(&old).unwrap();
    write_table(&old);
    fs::write(old.join("config.toml"), config).unwrap();
    let id = column(&reported(&run(&old, config, all()).0, "runs.csv"), "id").remove(0);
    let finds_the_table = |folder: &Path| {
        let store = Store::open(folder).unwrap();
        store.experiment().is_ok() && store.replay(&id).is_ok()
    };
    fs::rename(old.join("out"), &apart).unwrap();
    assert!(finds_the_table(&apart));
    fs::rename(&apart, old.join("out")).unwrap();
    fs::rename(&old, &new).unwrap();
    assert!(finds_the_table(&new.join("out")));
}

#[cfg(unix)]
mod with_a_program {
    use super::*;

    const CONFIG: &str =
        "runs = 2\nbudget = 3\nalgorithm = 'random'\n[[problem]]\ncommand = 'sh f.sh'\nbits = 20\n";

    fn attempt(folder: &Path, config: &str) -> Result<(), String> {
        let experiment = Experiment::parse(config, folder.join("config.toml")).unwrap();
        let mut store = Store::create(folder.join("out"), &experiment).unwrap();
        store.run(&experiment, &all(), || ()).map_err(|error| error.to_string())
    }

    #[test]
    fn a_change_in_a_file_that_no_key_names_is_noticed() {
        let folder = tempdir().unwrap();
        let write = |name, text| fs::write(folder.path().join(name), text).unwrap();
        write("f.sh", "while read point; do cat data; done");
        write("data", "1\n");
        run(folder.path(), CONFIG, all());
        for (answer, cause) in [
            ("2\n", "now answers 2.0, and not 1.0,"),
            ("{\"value\": 1, \"constraints\": [3]}\n", "other constraints"),
        ] {
            write("data", answer);
            assert!(attempt(folder.path(), CONFIG).unwrap_err().contains(cause));
        }
        assert_eq!(run(folder.path(), &format!("{CONFIG}depends = ['data']"), all()).1, 2);
        write("data", "1\n");
        assert_eq!(run(folder.path(), CONFIG, all()).1, 0);
    }

    #[test]
    fn one_that_never_repeats_itself_is_not_taken_for_changed() {
        let folder = tempdir().unwrap();
        fs::write(folder.path().join("f.sh"), "while read point; do echo $$; done").unwrap();
        assert_eq!([(); 2].map(|()| run(folder.path(), CONFIG, all()).1), [2, 0]);
    }

    #[test]
    fn a_change_far_beyond_the_jitter_is_noticed() {
        let folder = tempdir().unwrap();
        let write = |name, text| fs::write(folder.path().join(name), text).unwrap();
        write("f.sh", "while read point; do n=$((n + 1)); echo $(cat data).0000000$n; done");
        write("data", "1");
        run(folder.path(), CONFIG, all());
        let more = CONFIG.replace("'random'", "['random', 'umda']");
        write("data", "-999");
        assert!(attempt(folder.path(), &more).unwrap_err().contains("are stale"));
        write("data", "1");
        assert_eq!(run(folder.path(), &more, all()).1, 2);
    }

    #[test]
    fn a_run_whose_program_breaks_has_failed_and_goes_on_when_retried() {
        let folder = tempdir().unwrap();
        let script = "while read point; do echo >> asked
            [ -e mended ] || [ $(wc -l < asked) -le 30 ] || exit 1; echo 1; done";
        fs::write(folder.path().join("f.sh"), script).unwrap();
        let config = CONFIG.replace("runs = 2\nbudget = 3", "runs = 1\nbudget = 50");
        let status = |options| {
            column(&reported(&run(folder.path(), &config, options).0, "runs.csv"), "status")
        };
        assert_eq!([status(all()), status(all())], [["failed"]; 2]);
        fs::write(folder.path().join("mended"), "").unwrap();
        fs::write(folder.path().join("asked"), "").unwrap();
        assert_eq!(status(RunOptions { retry_failed: true, ..all() }), ["ok"]);
        assert_eq!(fs::read(folder.path().join("asked")).unwrap().len(), 1 + 20);
    }

    #[test]
    fn one_that_is_started_for_each_point_has_its_template_among_its_files() {
        let folder = tempdir().unwrap();
        let config = "runs = 1\nbudget = 2\nalgorithm = 'random'\n[[problem]]\nbits = 1\n\
                      run = 'cat {input}'\ntemplates = ['case']\nvalue = 'is (.+);'";
        for (template, best) in [("it is 7{x0}; 3", "70"), ("it is 8{x0}; 3", "80")] {
            fs::write(folder.path().join("case"), template).unwrap();
            let (store, made) = run(folder.path(), config, all());
            assert_eq!(
                (made, column(&reported(&store, "runs.csv"), "best_value")),
                (1, vec![best.into()])
            );
        }
    }

    #[test]
    fn an_edit_while_it_runs_stores_nothing_and_its_journals_are_checked_too() {
        let folder = tempdir().unwrap();
        let write = |name, text| fs::write(folder.path().join(name), text).unwrap();
        let script = "[ -e calm ] || echo >> f.sh; while read point; do cat data; done";
        write("f.sh", script);
        write("data", "1\n");
        assert!(attempt(folder.path(), CONFIG).unwrap_err().contains("changed while"));
        assert_eq!(Store::open(folder.path().join("out")).unwrap().missing(), 2);
        write("f.sh", script);
        write("calm", "");
        write("data", "2\n");
        assert!(attempt(folder.path(), CONFIG).unwrap_err().contains("now answers 2"));
    }
}

#[test]
fn a_new_build_goes_on_only_if_it_repeats_the_stored_runs() {
    let folder = tempdir().unwrap();
    let (store, _) = run(folder.path(), SMALL, RunOptions::default());
    let as_a_new_build = || {
        fs::remove_dir_all(store.folder().join("checks")).unwrap();
        let mut store = Store::open(store.folder()).unwrap();
        store.run(&store.experiment().unwrap(), &RunOptions::default(), || ())
    };
    as_a_new_build().unwrap();

    // These are the records of a build that counted otherwise, with their checksums.
    let other = |line: &str| {
        let (start, rest) = line.split_at(r#"{"format":1,"check":""#.len());
        let rest = rest[16..].replace(r#""evaluations":"#, r#""evaluations":1"#);
        format!("{start}{:016x}{rest}\n", xxhash_rust::xxh3::xxh3_64(rest.as_bytes()))
    };
    let path = record_file(&store);
    fs::write(&path, fs::read_to_string(&path).unwrap().lines().map(other).collect::<String>())
        .unwrap();
    assert!(as_a_new_build().unwrap_err().to_string().contains("does not repeat the stored run"));
}
