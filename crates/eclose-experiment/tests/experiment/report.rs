use std::fs;

use eclose_experiment::statistics::{median_interval, rank_sum};
use eclose_experiment::{Experiment, Exported, RunOptions, Store};
use serde_json::Value;
use tempfile::tempdir;

use crate::{SMALL, column, reported, run, write_table};

fn numbers(csv: &str, name: &str) -> Vec<f64> {
    column(csv, name).iter().map(|cell| cell.parse().unwrap_or(f64::NAN)).collect()
}

#[test]
fn the_summary_follows_from_the_runs() {
    let config =
        "runs = 12\nbudget = 400\nproblem = 'sphere:dimension=6'\nalgorithm = ['random', 'pso']";
    let folder = tempdir().unwrap();
    let (store, _) = run(folder.path(), config, RunOptions::default());
    let (values, summary) = (
        numbers(&reported(&store, "runs.csv"), "best_value"),
        reported(&store, "tables/summary.csv"),
    );
    let (random, pso) = values.split_at(12);
    assert_eq!(
        numbers(&summary, "median_best_value"),
        [random, pso].map(|runs| median_interval(runs).estimate)
    );
    assert_eq!(numbers(&summary, "holm_p")[0], rank_sum(random, pso).p_value);
    assert_eq!(column(&summary, "standing"), ["beaten", "won"]);
    assert_eq!(store.report().unwrap().headline, "pso won on sphere:dimension=6.");
}

#[test]
fn where_all_succeed_the_faster_wins() {
    let config = "runs = 12\nproblem = 'onemax:bits=20'\nalgorithm = [{ name = 'cga', population = [400, 60] }]";
    let folder = tempdir().unwrap();
    let (store, _) = run(folder.path(), config, RunOptions::default());
    let (runs, summary) = (reported(&store, "runs.csv"), reported(&store, "tables/summary.csv"));
    assert_eq!(numbers(&summary, "success"), [1.0, 1.0]);
    let spent: f64 = numbers(&runs, "evaluations_to_target")[..12].iter().sum();
    assert_eq!(numbers(&summary, "expected_running_time")[0], spent / 12.0);
    assert_eq!(store.report().unwrap().winner.unwrap(), "cga:population=60");
}

#[test]
fn two_runs_cannot_make_a_winner() {
    let folder = tempdir().unwrap();
    let (store, _) =
        run(folder.path(), &SMALL.replace("runs = 5", "runs = 2"), RunOptions::default());
    let summary = store.report().unwrap();
    assert!(summary.headline.starts_with("No clear winner"));
    assert!(summary.evidence.last().unwrap().starts_with("With 2 runs each"));
}

#[test]
fn a_shared_lead_does_not_hide_who_lost() {
    let config = "runs = 8\nbudget = 400\nproblem = ['sphere:dimension=6', 'sphere:dimension=7']\nalgorithm = ['random', 'pso:population=10', 'pso:population=11']";
    let folder = tempdir().unwrap();
    let summary = run(folder.path(), config, RunOptions::default()).0.report().unwrap();
    assert_eq!(summary.evidence[1], "Beaten on every problem: random.");
}

#[test]
fn labels_stay_text_and_the_page_needs_no_other_file() {
    let config = SMALL.replace("'random'", "'life-cycle', patience = [2, 4], label = '=<b>&_%'");
    let folder = tempdir().unwrap();
    let (store, _) = run(folder.path(), &config, RunOptions::default());
    let page = reported(&store, "report.html");
    assert!(page.contains("=&lt;b&gt;&amp;_% (patience=2)"));
    assert!(["<b>", "<script", "src=", "<link"].iter().all(|text| !page.contains(text)));
    let file = |name: &str| fs::read_to_string(store.folder().join(name)).unwrap();
    assert!(file("runs.csv").contains(",'=<b>&_% (patience=2),"));
    assert!(file("tables/summary.tex").contains(r"=$<$b$>$\&\_\%"));
    for figure in
        ["critical-difference", "convergence", "runtime", "boxes", "sweep", "scaling", "stages"]
    {
        assert!(page.contains(&file(&format!("figures/{figure}.svg"))), "{figure}");
    }
}

#[test]
fn a_folder_with_no_runs_yet_has_a_report() {
    let folder = tempdir().unwrap();
    write_table(folder.path());
    for config in [SMALL, "table = 'ward.csv'\nlearner = ['auto', 'paper']"] {
        let experiment = Experiment::parse(config, folder.path().join("c.toml")).unwrap();
        let summary =
            Store::create(folder.path().join("out"), &experiment).unwrap().report().unwrap();
        assert!(summary.missing.unwrap().starts_with("20 of 20 runs are missing"));
    }
}

#[test]
fn the_export_holds_each_runs_best_value() {
    let folder = tempdir().unwrap();
    let (store, _) = run(folder.path(), SMALL, RunOptions::default());
    let best = numbers(&reported(&store, "runs.csv"), "best_value");
    store.export_iohprofiler(Exported::Values).unwrap();
    let export = store.export_iohprofiler(Exported::Values).unwrap().join("algorithm-2");
    let description: Value =
        serde_json::from_slice(&fs::read(export.join("IOHprofiler_f1_trap.json")).unwrap())
            .unwrap();
    assert_eq!(description["version"], "0.3.3");
    let scenario = &description["scenarios"][1];
    assert_eq!(
        (&description["algorithm"]["name"], &scenario["dimension"]),
        (&"random".into(), &12.into())
    );
    let data = fs::read_to_string(export.join(scenario["path"].as_str().unwrap())).unwrap();
    let last_lines: Vec<&str> =
        data.split("evaluations raw_y\n").filter_map(|run| run.lines().last()).collect();
    assert_eq!(
        last_lines,
        best[15..].iter().map(|value| format!("300 {value:?}")).collect::<Vec<_>>()
    );
}

#[test]
fn instances_with_different_optima_are_pooled_only_as_distances() {
    let config = "runs = 2\nbudget = 50\nalgorithm = 'random'\nproblem = [{ name = 'bbob', function = 8, dimension = 2, instance = [1, 2] }]";
    let folder = tempdir().unwrap();
    let (store, _) = run(folder.path(), config, RunOptions::default());
    let best_values = |exported, id: u32| -> Vec<f64> {
        let export = store.export_iohprofiler(exported).unwrap();
        let text = fs::read(export.join(format!("algorithm-1/IOHprofiler_f{id}_bbob.json")));
        let description: Value = serde_json::from_slice(&text.unwrap()).unwrap();
        let runs = description["scenarios"][0]["runs"].as_array().unwrap();
        runs.iter().map(|run| run["best"]["y"].as_f64().unwrap()).collect()
    };
    let best = numbers(&reported(&store, "runs.csv"), "best_value");
    assert_eq!(best_values(Exported::Values, 2), best[2..]);
    let optima = [149.15, 149.15, -1000.0, -1000.0];
    let distances: Vec<f64> = best.iter().zip(optima).map(|(value, low)| value - low).collect();
    assert_eq!(best_values(Exported::Distances, 8), distances);
}

#[test]
fn a_tie_in_the_ranks_names_no_leader() {
    let config = "runs = 2\nbudget = 1\nprecision = 99\nproblem = ['onemax:bits=5', 'onemax:bits=6']\nalgorithm = ['random', 'cga']";
    let folder = tempdir().unwrap();
    let summary = run(folder.path(), config, RunOptions::default()).0.report().unwrap();
    assert_eq!(summary.headline, "No clear winner; random and cga share the best mean rank.");
}

#[test]
fn one_problem_at_many_budgets_is_one_observation() {
    let config = "runs = 1\nbudget = [600, 610, 620, 630, 640, 650, 660]\nproblem = 'sphere:dimension=6'\nalgorithm = ['random', 'pso']";
    let folder = tempdir().unwrap();
    let (store, _) = run(folder.path(), config, RunOptions::default());
    assert_eq!(numbers(&reported(&store, "tables/ranks.csv"), "holm_p")[1], 1.0);
    assert_eq!(store.report().unwrap().winner, None);
}

#[test]
fn repeats_of_fixed_folds_are_no_new_evidence_and_accuracy_ends_at_1() {
    let folder = tempdir().unwrap();
    write_table(folder.path());
    let folds: String = (0..40).map(|row| format!("{}\n", row % 4)).collect();
    fs::write(folder.path().join("folds.txt"), folds).unwrap();
    let ends = |runs: u32| {
        let config = format!(
            "runs = {runs}\nlearner = 'auto'\ntable = [{{ path = 'ward.csv', fold_file = 'folds.txt' }}]"
        );
        let (store, _) = run(folder.path(), &config, RunOptions::default());
        let summary = reported(&store, "tables/summary.csv");
        ["mean_accuracy_low", "mean_accuracy_high"].map(|end| numbers(&summary, end)[0])
    };
    let [low, high] = ends(1);
    assert!(low < 0.95 && high == 1.0, "{low} to {high}");
    approx::assert_relative_eq!(ends(4)[0], low, max_relative = 1e-9);
}

#[test]
fn a_class_that_most_folds_lack_has_its_full_weight_in_balanced_accuracy() {
    let folder = tempdir().unwrap();
    write_table(folder.path());
    let path = folder.path().join("ward.csv");
    fs::write(&path, fs::read_to_string(&path).unwrap() + "3,0,rare\n30,0,rare\n").unwrap();
    let config = "runs = 1\nmeasure = 'balanced_accuracy'\ntable = 'ward.csv'\nlearner = 'auto'";
    let (store, _) = run(folder.path(), config, RunOptions::default());
    approx::assert_relative_eq!(
        numbers(&reported(&store, "tables/summary.csv"), "mean_balanced_accuracy")[0],
        numbers(&reported(&store, "runs.csv"), "balanced_accuracy")[0],
        max_relative = 1e-9
    );
}

#[cfg(unix)]
#[test]
fn infeasible_runs_are_counted_and_their_values_are_not() {
    let folder = tempdir().unwrap();
    let script = r#"while read point; do echo '{"value": -5, "constraints": [1]}'; done"#;
    fs::write(folder.path().join("f.sh"), script).unwrap();
    let config = "runs = 2\nbudget = 3\nalgorithm = 'random'\nproblem = ['onemax', { command = 'sh f.sh', bits = 8 }]";
    let (store, _) = run(folder.path(), config, RunOptions::default());
    assert_eq!(column(&reported(&store, "tables/summary.csv"), "infeasible"), ["0", "2"]);
    assert_eq!(column(&reported(&store, "tables/means.csv"), "best_value")[1], "");
}

#[test]
fn results_that_differ_are_not_rounded_to_the_same_text() {
    let config = "runs = 3\nbudget = 300\nmeasure = 'best_value'\nproblem = 'bbob:function=1,dimension=2,instance=2'\nalgorithm = ['cma-es', 'pso']";
    let folder = tempdir().unwrap();
    let table = reported(&run(folder.path(), config, RunOptions::default()).0, "tables/summary.md");
    let medians: Vec<_> = table.lines().skip(2).map(|row| row.split(['|', '[']).nth(5)).collect();
    assert_ne!(medians[0], medians[1], "{table}");
}

#[test]
fn a_learner_without_the_measure_does_not_share_the_lead() {
    let folder = tempdir().unwrap();
    write_table(folder.path());
    let config = "runs = 1\nmeasure = 'evaluations'\ntable = 'ward.csv'\nlearner = ['auto', 'paper:budget=50']";
    let (store, _) = run(folder.path(), config, RunOptions::default());
    assert_eq!(column(&reported(&store, "tables/summary.csv"), "standing"), ["beaten", "won"]);
}

#[test]
fn a_win_on_every_problem_is_told_from_a_lead_that_carries_over() {
    let config = "runs = 8\nbudget = 400\nproblem = [{ name = 'sphere', dimension = [5, 6, 7, 8] }]\nalgorithm = ['random', 'pso']";
    let folder = tempdir().unwrap();
    let (store, _) = run(folder.path(), config, RunOptions::default());
    let page = reported(&store, "report.html");
    assert!(
        page.contains("pso won on all 4 problems.") && page.contains(">p across problems</th>")
    );
    assert_eq!(numbers(&reported(&store, "tables/ranks.csv"), "holm_p")[1], 0.125);
    assert!(page.contains("With 4 problems, a lead on all of them gives only 0.1"));
}
