//! `eclose rules`.

use std::fs;

use assert_cmd::Command;
use serde_json::Value;
use tempfile::TempDir;

/// A folder that holds `doses.csv`, in which a dose up to 10 means `sick`.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        let line = |row: usize| {
            format!("p{row};{};{},5\n", if row % 20 < 10 { "sick" } else { "well" }, row % 20)
        };
        folder.write(
            "doses.csv",
            &(0..60).map(line).fold("id;outcome;dose\n".to_owned(), |text, line| text + &line),
        );
        folder
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_eclose"));
        command.current_dir(self.0.path()).arg("rules").args(arguments.split(' '));
        command
    }

    /// Standard output and standard error.
    fn run(&self, arguments: &str) -> [String; 2] {
        let output = self.command(arguments).assert().success().get_output().clone();
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap())
    }

    fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{arguments} --json"))[0]).unwrap()
    }

    fn error(&self, arguments: &str) -> String {
        String::from_utf8(self.command(arguments).assert().failure().get_output().stderr.clone())
            .unwrap()
    }
}

#[test]
fn fit_prints_the_model_that_it_saves_and_says_what_it_read() {
    let folder = Folder::new();
    let [model, notes] = folder.run("fit doses.csv --target Outcome --out m.rules --report m.html");
    assert_eq!(model, folder.read("m.rules"));
    assert!(model.contains("(cover 30, precision 100%)"), "{model}");
    assert!(notes.contains("60 rows") && notes.contains("id (identifier)"), "{notes}");
    assert!(notes.lines().all(|line| line.chars().count() <= 80), "{notes}");
    assert!(folder.read("m.html").contains("Rules for outcome"));

    let json = folder.json("fit doses.csv --target 2");
    assert_eq!(
        ["rows", "columns", "rules", "conditions"].map(|key| json[key].as_u64().unwrap()),
        [60, 3, 1, 1]
    );
    assert!(json["fit_seconds"].is_f64());
    assert_eq!(folder.json("fit doses.csv --target 2 --max-rules 0")["rules"], 0);
    assert_eq!(folder.json("fit doses.csv --target 2 --simplicity 1000")["rules"], 0);
    assert_eq!(
        folder.json("fit doses.csv --target 2 --learner paper:algorithm=pso")["training_accuracy"],
        1.0
    );
}

#[test]
fn an_edited_model_predicts_and_can_be_checked() {
    let folder = Folder::new();
    folder.write(
        "m.rules",
        "eclose rules version 1\ntarget outcome\nif dose <= 15 then sick\notherwise well\n",
    );
    let mut predict = folder.command("predict m.rules - --keep id");
    predict
        .write_stdin("dose,id\n12,a\n,b\n")
        .assert()
        .stdout("id,prediction,probability,rule,p_sick,p_well\na,sick,,1,,\nb,well,,otherwise,,\n");
    assert!(folder.run("predict m.rules doses.csv --out p.csv")[1].contains("accuracy 75.0%"));
    assert_eq!(folder.read("p.csv").lines().count(), 61);
    assert_eq!(folder.json("predict m.rules doses.csv")["accuracy"], 0.75);

    let [checked, _] = folder.run("check m.rules doses.csv");
    assert!(checked.contains("then sick (cover 45, precision 66.7%, well 33.3%)"), "{checked}");
    folder.write("checked.rules", &checked);
    assert!(folder.run("export checked.rules --to sql")[0].starts_with("CASE\n"));
    let json: Value =
        serde_json::from_str(&folder.run("export checked.rules --to json")[0]).unwrap();
    assert_eq!(json["rules"][0]["cover"], 45.0);
}

#[test]
fn cv_and_trade_off_take_folds_by_number_or_from_a_file() {
    let folder = Folder::new();
    folder.write("doses.folds", &(0..60).map(|row| format!("{}\n", row / 20)).collect::<String>());
    let json = folder.json("cv doses.csv --target outcome --fold-file doses.folds --threads 1");
    for key in ["accuracy", "balanced_accuracy", "rules", "conditions"] {
        assert_eq!(json[key], 1.0, "{key}");
    }
    assert_eq!(
        (json["folds"].as_array().unwrap().len(), &json["baseline"]["accuracy"]),
        (3, &0.5.into())
    );
    assert!(
        folder.run("cv doses.csv --target outcome --folds 4 --balanced")[0].contains("4 folds")
    );

    let [table, _] = folder
        .run("trade-off doses.csv --target outcome --folds 2 --simplicity 1,1000 --plot t.svg");
    assert!(table.ends_with("simplicity 1\n"), "{table}");
    assert!(folder.read("t.svg").starts_with("<svg"));
}

#[test]
fn points_are_fitted_applied_and_checked_and_a_leak_is_asked_about() {
    let folder = Folder::new();
    let [model, notes] = folder.run(
        "fit doses.csv --target outcome --form points --positive sick --cost 3:1 --out m.rules",
    );
    assert!(
        model.contains("points for sick") && model.contains("predict sick from -15"),
        "{model}"
    );
    assert!(notes.replace("\n     ", "").contains("Is it known before the outcome?"), "{notes}");
    let [scored, _] = folder.run("predict m.rules doses.csv");
    assert!(
        scored.starts_with("prediction,probability,rule,p_sick,p_well,points,reasons\n"),
        "{scored}"
    );
    assert!(folder.run("check m.rules doses.csv")[0].starts_with(&model));
    let json = folder.json("cv doses.csv --target outcome --form points --folds 2");
    assert!(json["auc"] == 1.0 && json["log_loss"].as_f64().unwrap() < 0.3, "{json}");
}

#[test]
fn a_numeric_target_gets_points_in_its_own_unit() {
    let folder = Folder::new();
    let line = |row: usize| format!("{},{},{}\n", row % 50, row % 7, 1000 + 20 * (row % 50));
    folder.write(
        "prices.csv",
        &format!("size,day,price\n{}", (0..200).map(line).collect::<String>()),
    );
    folder.run("fit prices.csv --out m.rules");
    assert!(folder.json("predict m.rules prices.csv")["r2"].as_f64().unwrap() > 0.99);
    let json = folder.json("cv prices.csv --folds 2 --fold-time day --form list");
    assert!(
        json["r2"].as_f64().unwrap() > 0.7
            && json["rmse"].is_f64()
            && json.get("accuracy").is_none(),
        "{json}"
    );
    assert!(json["notes"].to_string().contains("set `form` to points"), "{json}");
    assert!(folder.error("fit prices.csv --cost 2").contains("two classes"));
}

#[test]
fn a_mistake_names_its_cause_and_loses_nothing() {
    let folder = Folder::new();
    let table = folder.read("doses.csv");
    folder.run("fit doses.csv --target outcome --out m.rules");
    folder.write("bad.rules", "eclose rules version 1\ntarget outcome\nif dose <= then sick\n");
    folder.write("broken.csv", &format!("{table}p;sick;1;2;3\n"));
    folder.write("old.csv", "kept");
    for (arguments, cause) in [
        ("fit doses.csv --target outcom", "the nearest is \"outcome\""),
        ("fit absent.csv", "absent.csv"),
        ("fit doses.csv --target outcome --out ./doses.csv", "would replace"),
        ("fit doses.csv --target outcome --out m --report m", "would replace"),
        ("fit doses.csv --target outcome --out no/m.rules", "folder does not exist"),
        ("cv doses.csv --target outcome --folds 1", "at least 2 folds"),
        ("predict bad.rules doses.csv", "bad.rules: line 3"),
        ("predict doses.csv m.rules", "swap doses.csv and m.rules"),
        ("export doses.csv --to sql", "not a model"),
        ("fit doses.csv --target outcome --out .", "it is a folder"),
        ("predict m.rules doses.csv --keep idd", "the nearest is \"id\""),
        ("predict m.rules broken.csv --out old.csv", "line 62"),
    ] {
        let error = folder.error(arguments);
        assert!(error.contains(cause), "{arguments}: {error}");
    }
    assert_eq!((folder.read("doses.csv"), folder.read("old.csv")), (table, "kept".into()));
}

#[test]
fn vector_instructions_do_not_change_the_rules() {
    let folder = Folder::new();
    folder.write("tumours.csv", include_str!("../../../../datasets/breast-cancer-wisconsin.csv"));
    for flags in ["--simplicity 0.2 --balanced", "--form points", "--learner paper:iterations=20"] {
        let [on, avx2, off] = ["on", "avx2", "off"].map(|level| {
            let mut command = folder.command(&format!("fit tumours.csv {flags}"));
            command.env("ECLOSE_SIMD", level).assert().success().get_output().stdout.clone()
        });
        assert!(on == avx2 && on == off);
    }
}
