use eclose_core::Stop;
use eclose_experiment::{Cell, Error, Experiment, Starter};

use crate::{SMALL, write_table};

fn labels(config: &str) -> Vec<String> {
    let experiment = Experiment::parse(config, "config.toml").unwrap();
    experiment.plan().algorithms.iter().map(|entry| entry.label.clone()).collect()
}

fn cells(config: &str) -> Vec<Cell> {
    Experiment::parse(config, "config.toml").unwrap().run(|| ())
}

#[test]
fn lists_sweep_with_the_last_key_fastest() {
    let config = "problem = ['onemax']\n[[algorithm]]\nname = 'cga'\ntournament = [2, 4]\npopulation = [10, 2e1]";
    let expected = ["10,tournament=2", "20,tournament=2", "10,tournament=4", "20,tournament=4"];
    assert_eq!(labels(config), expected.map(|rest| format!("cga:population={rest}")));
}

#[test]
fn stages_are_one_value_whose_parameters_can_sweep() {
    let cycle = |rest: &str| {
        labels(&format!("problem = ['sphere']\n[[algorithm]]\nname = 'life-cycle'\n{rest}"))
    };
    assert_eq!(cycle("label = 'c'\nstages = ['pso', 'ga']"), ["c"]);
    assert_eq!(
        cycle("label = '{stages}'\nstages = [['pso', 'ga'], ['ga', 'pso']]"),
        ["pso+ga", "ga+pso"]
    );
    assert_eq!(
        cycle("label = 'c'\nstages = [{ name = 'pso', population = [5, 6] }, 'ga']"),
        ["c (pso.population=5)", "c (pso.population=6)"]
    );
}

#[test]
fn a_problem_overrides_the_limits_and_they_can_sweep() {
    let config = "runs = 1\nbudget = [50, 70]\nalgorithm = ['random']\nproblem = ['sphere', { name = 'ackley', budget = 9 }]";
    let found: Vec<_> = cells(config)
        .iter()
        .map(|cell| (cell.problem.label.clone(), cell.values("evaluations")[0]))
        .collect();
    let expected =
        [("sphere:budget=50", 50.0), ("sphere:budget=70", 70.0), ("ackley:budget=9", 9.0)];
    assert_eq!(found, expected.map(|(label, evaluations)| (label.to_owned(), evaluations)));
}

#[test]
fn every_mistake_is_shown_at_its_line() {
    let folder = tempfile::tempdir().unwrap();
    write_table(folder.path());
    // The line with the mistake ends in `#`.
    let onemax = "[[problem]]\nname = 'onemax'\n[[algorithm]]";
    let ward = "[[table]]\npath = 'ward.csv'";
    for (config, cause) in [
        (format!("budgte = 5 #\n{onemax}\nname = 'cga'"), "did you mean `budget`?"),
        (format!("seed = 1\nbudget = 0 #\n{onemax}\nname = 'cga'"), "1 or more, not 0"),
        (format!("runs = -3 #\n{onemax}\nname = 'cga'"), "whole number"),
        (format!("\nmeasure = 'blocks' #\n{onemax}\nname = 'cga'"), "no measure `blocks`"),
        (format!("\ntarget = 'best' #\n{onemax}\nname = 'cga'"), "a number or \"optimum\""),
        ("algorithm = 'pso'\nproblem = 'bbob:function=1'\ntarget = 1e-8 #".into(), "no run can reach"),
        ("algorithm = 'auto'\nproblem = ['onemax', 'sphere']\ntarget = 0.1 #".into(), "others minimised"),
        (format!("{onemax}\nname = 'cgaa' #"), "did you mean `cga`?"),
        (format!("{onemax}\nname = 'pso' #"), "does not search bit strings"),
        (format!("{onemax}\nname = 'cga'\npopulaton = 5 #"), "did you mean `population`?"),
        (format!("{onemax}\nname = 'cga'\npopulation = [50, 0] #"), "not 0"),
        (format!("{onemax}\nname = 'cga'\npopulation = 'many' #"), "whole number"),
        (format!("{onemax}\nname = 'cga'\npopulation = nan #"), "finite"),
        (format!("{onemax}\nname = 'cga'\npopulation = [] #"), "empty list"),
        (format!("{onemax}\nname = 'cga'\nruns = 4 #"), "top of the file"),
        (format!("{onemax}\nname = 'cga'\nbudget = 4 #"), "top of the file"),
        (format!("{onemax}\nname = “cga” #"), "straight quotes"),
        (format!("{onemax}\nname =\u{a0}'cga' #"), "no-break"),
        ("[[table]]\npath = \"C:\\data.csv\" #".into(), "single quotes"),
        (format!("{onemax}\nname = 'life-cycle'\nstages = [\n'cga',\n'cgaa', #\n]"), "`cgaa`"),
        (format!("{onemax}\nname = 'life-cycle'\nstages = [\n{{ name = 'sga', population = 8 }},\n{{ name = 'cga', population = 0 }}, #\n]"), "not 0"),
        (format!("{onemax}\nname = 'life-cycle'\n[[algorithm.stages]]\nname = 'cga'\npopulatio = 5 #"), "`populatio`"),
        ("budget = 10,000 #".into(), "10_000"),
        (format!("{onemax}\nname = 'cga #"), "string"),
        (format!("{onemax} #\npopulation = 5"), "needs a `name`"),
        (format!("{onemax}\nname = 'life-cycle'\nstages = ['cga', 'nope'] #"), "`nope`"),
        (format!("{onemax}\nname = 'cga'\n[[algorithm]] #\nname = 'CGA'"), "two entries"),
        (format!("{onemax}\nname = 'cga'\n[[algorithm]] #\nname = 'cga'\nlabel = 'b'"), "same settings"),
        (format!("{onemax}\nname = 'cga'\n[[learner]] #\nname = 'auto'"), "either"),
        ("[[problems]] #\nname = 'onemax'".into(), "did you mean `problem`?"),
        ("algorithm = 'cga'\n[[problem]]\nname = 'trap'\nk = 4\nbits = 10 #".into(), "multiple of k"),
        ("algorithm = 'pso'\n[[problem]]\ncommand = 'f'\nreals = 2\nlower = [0, 0, 0] #\nupper = 1".into(), "one for each"),
        (format!("learner = 'auto'\n{ward}\ntarget = 'z' #"), "z"),
        (format!("learner = 'auto'\n{ward}\ncategorial = ['code'] #"), "did you mean `categorical`?"),
        (format!("learner = 'auto'\nfolds = 99 #\n{ward}"), "99 folds"),
        ("learner = 'auto'\n[[table]]\npath = 'none.csv' #".into(), "none.csv"),
        (format!("{ward}\n[[learner]]\nname = 'paper'\nalgorithm = 'psoo' #"), "did you mean `pso`?"),
        (format!("{ward}\n[[learner]]\nname = 'auto'\nmax_rules = 0 #"), "1 or more"),
    ] {
        let Err(Error::Config { text, cause: found, .. }) = Experiment::parse(&config, folder.path().join("c.toml")) else {
            panic!("no error with a line for:\n{config}");
        };
        assert!(text.ends_with('#') && found.contains(cause), "{config}\ngave `{text}`: {found}");
    }
}

#[test]
fn a_huge_sweep_is_refused_before_it_is_expanded() {
    let list = format!("{:?}", (1..=1000).collect::<Vec<_>>());
    let keys: String = (0..12).map(|key| format!("key{key} = {list}\n")).collect();
    let refusal = |config: String| Experiment::parse(&config, "c.toml").err().unwrap().to_string();
    assert!(
        refusal(format!("problem = 'sphere'\n[[algorithm]]\nname = 'pso'\n{keys}"))
            .contains("the limit is 100000;")
    );
    assert!(refusal(SMALL.replace("runs = 5", "runs = 3e6")).contains("12000000 runs"));
}

#[test]
fn other_entries_and_spelt_out_defaults_change_no_run() {
    let grown = SMALL
        .replace("[9, 12]", "[6, 9, 12], k = 3")
        .replace("algorithm = [", "algorithm = ['sga', ");
    let (before, after) = (cells(SMALL), cells(&grown));
    assert_eq!(before[0].records, after[4].records);
    assert_ne!(before[0].records[0].details, before[0].records[1].details);
    assert_ne!(before[0].records, cells(&format!("seed = 2\n{SMALL}"))[0].records);
}

#[test]
fn a_converged_run_records_its_final_point_and_the_problems_measures() {
    let cell = &cells("runs = 8\nproblem = 'trap:bits=30'\nalgorithm = 'cga:population=20'")[0];
    for record in &cell.records {
        let point = record.details.final_point.as_str().unwrap().as_bytes();
        let blocks = point.chunks(3).filter(|block| block == b"111").count();
        assert_eq!(record.stop, Some(Stop::Converged));
        assert_eq!(record.measures.get("final_blocks"), Some(blocks as f64));
        assert!(record.measures.get("final_value") <= record.measures.get("best_value"));
    }
}

#[test]
fn learners_share_their_folds_and_each_repeat_has_its_own() {
    let folder = tempfile::tempdir().unwrap();
    write_table(folder.path());
    let config = "runs = 3\nfolds = 4\ntable = [{ path = 'ward.csv', categorical = 'code' }]\nlearner = [{ name = 'auto', max_rules = [3, 4] }]";
    let cells = Experiment::parse(config, folder.path().join("c.toml")).unwrap().run(|| ());
    // Both find the one threshold, so their errors depend on the folds alone.
    let accuracies = cells[0].fold_values("accuracy");
    assert_eq!(accuracies, cells[1].fold_values("accuracy"));
    assert!(accuracies.chunks(4).any(|repeat| repeat != &accuracies[..4]));
    assert_eq!(cells[0].values("training_accuracy"), [1.0; 3]);
    assert_eq!(cells[0].values("baseline_accuracy"), [0.7; 3]);
}

#[test]
fn every_starter_reads_where_it_is_written_and_replaces_no_edits() {
    let folder = tempfile::tempdir().unwrap();
    for starter in Starter::ALL {
        let config = starter.write(&folder).unwrap().remove(0);
        assert_eq!(Experiment::read(&config).unwrap().plan().name, starter.name);
        std::fs::write(&config, "mine").unwrap();
        assert!(starter.write(&folder).is_err());
        assert_eq!(std::fs::read_to_string(&config).unwrap(), "mine");
    }
}
