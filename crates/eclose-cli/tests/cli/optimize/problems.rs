//! Benchmark problems, plots and the list.

use std::process::Command;

use eclose_core::{Bits, Reals};
use eclose_lifecycle::Genome;

use super::{Desk, refusal, result};

#[test]
fn a_problem_is_solved_in_its_own_direction() {
    let desk = Desk::new("auto");
    let trap = result(&desk.optimize("--problem trap:k=3,bits=12 --target 12").output().unwrap());
    assert_eq!((&trap["best_point"], &trap["stop"]), (&[1; 12].into(), &"target".into()));
    let flags = "--problem sphere:dimension=2 --budget 2e3 --seed 5";
    let sphere = result(&desk.optimize(flags).output().unwrap());
    assert!(sphere["best_value"].as_f64().unwrap() < 1e-3 && sphere["seed"] == 5);
}

#[test]
fn a_guess_is_read_in_each_spelling() {
    for (problem, start, value) in [
        ("onemax:bits=4", "0111", 3.0),
        ("onemax:bits=4", "0,1,1,0", 2.0),
        ("onemax:bits=1", "1", 1.0),
        ("sphere:dimension=2", "-3,4", 25.0),
        ("sphere:dimension=2", "[1,0.5]", 1.25),
    ] {
        let flags = format!("--problem {problem} --start {start} --budget 1");
        assert_eq!(
            result(&Desk::new("auto").optimize(&flags).output().unwrap())["best_value"],
            value
        );
    }
}

#[test]
fn the_plot_shows_convergence_and_stages() {
    let desk = Desk::new("life-cycle:stages=pso+ga,patience=2");
    result(&desk.optimize("--problem rastrigin:dimension=3 --plot run.svg").output().unwrap());
    let svg = desk.lines("run.svg").concat();
    assert!(["Convergence", "Stages", ">pso<", ">ga<"].iter().all(|text| svg.contains(text)));
}

#[test]
fn a_plot_that_could_not_be_written_is_refused_before_any_evaluation() {
    let desk = Desk::new("auto");
    std::fs::create_dir(desk.folder.path().join("taken.svg")).unwrap();
    for (flags, cause) in [
        ("--plot absent/run.svg", "folder does not exist"),
        ("--plot taken.svg", "it is a folder"),
        ("--plot run.csv --journal ./run.csv", "would replace a file"),
    ] {
        let message = refusal(&mut desk.command("squares", &format!("--bits 2 {flags}")));
        assert!(message.contains(cause) && desk.take_points().is_empty(), "{message}");
    }
}

#[test]
fn the_groups_of_bits_are_listed_and_drawn() {
    let desk = Desk::new("auto");
    let flags = "--problem trap:k=4,bits=24 --budget 1000 --plot run.svg";
    let blocks: Vec<Vec<u32>> = (0..6).map(|block| (4 * block..4 * block + 4).collect()).collect();
    assert_eq!(
        result(&desk.optimize(flags).output().unwrap())["groups"],
        serde_json::json!(blocks)
    );
    assert!(desk.lines("run.svg").concat().contains("Linked variables"));
}

#[test]
fn mistakes_name_their_cure() {
    for (algorithm, flags, cure) in [
        ("auto", "--problem spere", "did you mean `sphere`?"),
        ("cga", "--problem sphere", "does not search real vectors"),
        ("pso:populaton=4", "--problem sphere", "did you mean `population`?"),
        ("auto", "--problem sphere --budget 0", "whole number from 1"),
        ("auto", "--problem sphere --maximize", "cannot be used with '--maximize'"),
        ("auto", "--problem sphere --plot run.png", "must end in .svg"),
        ("auto", "--command f", "--bits"),
        ("auto", "--command f --reals 2", "--lower"),
    ] {
        let message = refusal(&mut Desk::new(algorithm).optimize(flags));
        assert!(message.contains(cure), "{message}");
    }
}

#[test]
fn the_list_has_every_name_and_the_defaults() {
    let list = |arguments: &[&str]| {
        let output =
            Command::new(env!("CARGO_BIN_EXE_eclose")).arg("list").args(arguments).output();
        String::from_utf8(output.unwrap().stdout).unwrap()
    };
    let (all, problems) = (list(&[]), eclose_problems::problems());
    for name in
        Reals::algorithms().names().chain(Bits::algorithms().names()).chain(problems.names())
    {
        assert!(all.contains(&format!("\n  {name} ")), "{name}");
    }
    let random = list(&["random"]);
    assert!(random.contains("population=40") && !random.contains("pso"));
}
