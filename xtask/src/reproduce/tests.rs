use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use clap::ValueEnum;

use super::{Arguments, Paper, run};
use crate::workspace;

/// The project's configs, made small and then edited, in a folder of their own.
fn configs(edit: impl Fn(&str, &mut toml::Table)) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for paper in Paper::value_variants() {
        let source = workspace().join("configs").join(paper.folder());
        fs::create_dir(folder.path().join(paper.folder())).unwrap();
        for name in paper.configs() {
            let text = fs::read_to_string(source.join(name).with_extension("toml")).unwrap();
            let text = text
                .replace(", 1500, 2000, 2500, 3000]", "]")
                .replace("iterations = 300", "iterations = 20")
                .replace("fitness =", "iterations = 20\nfitness =")
                .replace("weight = 2", "weight = 2\niterations = 20")
                .replace("budget = 30_000", "budget = 500")
                .replace("budget = 15_000", "budget = 500")
                .replace("folds = 10", "folds = 2");
            let mut config: toml::Table = text.parse().unwrap();
            config["runs"] = 2.into();
            for table in
                config.get_mut("table").into_iter().flat_map(|all| all.as_array_mut().unwrap())
            {
                table["path"] =
                    source.join(table["path"].as_str().unwrap()).to_str().unwrap().into();
            }
            let name = format!("{}/{name}.toml", paper.folder());
            edit(&name, &mut config);
            fs::write(folder.path().join(name), config.to_string()).unwrap();
        }
    }
    folder
}

/// Runs the command, and returns every file in `out` by its path there.
fn reproduce(folder: &Path, paper: Option<Paper>, threads: usize) -> BTreeMap<PathBuf, String> {
    let out = folder.join("out");
    let (configs, threads) = (Some(folder.to_owned()), Some(threads));
    run(Arguments { paper, configs, out: Some(out.clone()), threads }).unwrap();
    let folders =
        Paper::value_variants().iter().map(|paper| fs::read_dir(out.join(paper.folder())));
    let paths = folders.flatten().flatten().map(|entry| entry.unwrap().path());
    let file = |path: PathBuf| {
        (path.strip_prefix(&out).unwrap().to_owned(), fs::read_to_string(&path).unwrap())
    };
    paths.chain([out.join("README.md")]).map(file).collect()
}

#[test]
fn no_byte_depends_on_the_threads_or_on_running_one_paper_at_a_time() {
    let (together, apart) = (configs(|_, _| ()), configs(|_, _| ()));
    let files = reproduce(together.path(), None, 1);
    reproduce(apart.path(), Some(Paper::LifeCycle), 3);
    assert!(files == reproduce(apart.path(), Some(Paper::Gaga), 3));

    let page = &files[Path::new("README.md")];
    assert!(!page.contains("not tested") && !page.contains("NaN"));
    for number in 3..=6 {
        let table = &files[Path::new(&format!("life-cycle/table-{number}.csv"))];
        let mut rows = table.lines().map(|row| row.split(','));
        let column = rows.next().unwrap().position(|title| title == "accuracy high").unwrap();
        let is_possible =
            rows.all(|mut row| row.nth(column).unwrap().parse::<f64>().unwrap() <= 100.0);
        assert!(is_possible && !table.contains(",-"), "{table}");
    }
    for path in files.keys().filter(|path| !path.ends_with("README.md")) {
        let link = format!("({})", path.display()).replace('\\', "/");
        assert!(page.contains(&link), "the page does not show {link}");
    }
}

#[test]
fn a_verdict_follows_its_config() {
    let verdict = |folder: tempfile::TempDir| {
        let files = reproduce(folder.path(), Some(Paper::Gaga), 2);
        let mut rows = files[Path::new("gaga/claims.csv")].lines();
        rows.find(|row| row.starts_with("G4,")).unwrap().rsplit(',').next().unwrap().to_owned()
    };
    assert_eq!(verdict(configs(|_, _| ())), "holds");
    // With so high a reward for ones, the trap no longer deceives.
    let easy = configs(|name, config| {
        if name == "gaga/trap.toml" {
            config["problem"][0].as_table_mut().unwrap().insert("f_high".into(), 50.into());
        }
    });
    assert_eq!(verdict(easy), "does not hold");
}

#[test]
fn edits_show_under_their_own_names_and_stay_out_of_other_claims() {
    let folder = configs(|name, config| {
        let mut add = |kind: &str, entry: &str| {
            config[kind].as_array_mut().unwrap().push(entry.parse::<toml::Table>().unwrap().into());
        };
        if name == "gaga/onemax.toml" {
            add("problem", "name = 'leading-ones'\nbits = 10");
        } else if name == "gaga/trap.toml" {
            add("algorithm", "name = 'random'");
            config["problem"][0]["k"] = 5.into();
            config["measure"] = "blocks".into();
            config["budget"] = 2_000.into();
        }
    });
    let files = reproduce(folder.path(), Some(Paper::Gaga), 2);
    let file = |name: &str| &files[&Path::new("gaga").join(name)];
    assert!(file("figure-5.csv").contains("leading-ones"));
    assert!(!file("evidence.csv").contains("leading-ones"));
    assert!(file("trap.csv").contains("5-trap on 30 bits,random,"));
    assert!(file("figure-6.svg").contains("blocks of the best point seen"));
    // The readings still have the old trap, so they have nothing to be compared with.
    assert!(file("sensitivity.csv").contains("Figure 4 as printed,–,it shares no problem"));
}

#[test]
fn a_claim_about_two_rivals_is_not_judged_on_one() {
    let folder = configs(|name, config| match name {
        "gaga/trap.toml" => _ = config["algorithm"].as_array_mut().unwrap().remove(0),
        "life-cycle/rules.toml" => _ = config["learner"].as_array_mut().unwrap().remove(0),
        _ => (),
    });
    let files = reproduce(folder.path(), None, 2);
    let page = &files[Path::new("README.md")];
    let is_tested = |claim| {
        let row = page.lines().find(|row| row.starts_with(&format!("| {claim} |")));
        !row.unwrap().contains("not tested")
    };
    assert_eq!(["G5", "G7", "L2", "L3"].map(is_tested), [true, false, true, false]);
}

#[test]
fn only_its_own_outdated_files_are_removed() {
    let folder = configs(|name, config| {
        if name.starts_with("life-cycle") && config.contains_key("table") {
            config["table"].as_array_mut().unwrap().truncate(1);
        }
    });
    let out = folder.path().join("out");
    let old = ["life-cycle/table-6.csv", "life-cycle/notes.md", "benchmarks/table-6.csv"];
    for path in old.map(|name| out.join(name)) {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, "old").unwrap();
    }
    fs::write(out.join("README.md"), "[CSV](life-cycle/table-6.csv) [b](benchmarks/table-6.csv)")
        .unwrap();
    reproduce(folder.path(), Some(Paper::LifeCycle), 2);
    assert_eq!(old.map(|name| out.join(name).exists()), [false, true, true]);
}

#[test]
fn configs_with_other_contents_still_give_a_page() {
    let others = [
        "problem = [{ name = 'onemax', bits = [5, 9] }]\nalgorithm = [{ name = 'random' }, { name = 'auto' }]",
        "problem = [{ name = 'trap', k = 4, bits = 8 }]\nalgorithm = [{ name = 'gaga-sub-ga', sample = 3 }]",
        "problem = [{ name = 'sphere', dimension = 2 }]\nalgorithm = [{ name = 'pso-ma' }]",
    ];
    for other in others {
        let folder = configs(|_, config| {
            *config = format!("runs = 1\nbudget = 200\n{other}").parse().unwrap()
        });
        let files = reproduce(folder.path(), None, 2);
        assert!(files[Path::new("life-cycle/claims.csv")].ends_with("0 of 0,not tested\n"));
    }
}

#[test]
fn a_bad_config_is_refused_before_anything_is_written() {
    let folder = configs(|name, config| {
        if name == "life-cycle/functions.toml" {
            config["algorithm"][0].as_table_mut().unwrap().insert("populaton".into(), 5.into());
        }
    });
    let (configs, out) = (Some(folder.path().to_owned()), folder.path().join("out"));
    let error = run(Arguments { paper: None, configs, out: Some(out.clone()), threads: None });
    assert!(error.unwrap_err().to_string().contains("did you mean `population`?"));
    assert!(!out.exists());
}
