//! Named variables: their values, their checks, and their points as JSON.

use std::collections::BTreeSet;

use eclose_core::{JsonSpace, Run, Space, Stop, Variable, Variables, random, seeded};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn points_seen(variables: &Variables, budget: u64) -> (Vec<String>, Stop) {
    let mut seen = Vec::new();
    let run = Run::new(variables.space()).budget(budget).cache(true);
    let report = run.minimize(&random::Params::default(), |x| {
        seen.push(variables.read(x).to_string());
        0.0
    });
    (seen, report.unwrap().stop)
}

#[test]
fn the_guess_comes_first_with_every_digit() {
    let variables = Variables::new([
        Variable::real("rate", 1e-5, 10.0).log().start(1.0 / 3.0),
        Variable::real("decay", 0.01, 100.0).log(),
        Variable::integer("width", 1, 4096).log().start(100),
        Variable::integer("depth", 1, 4),
        Variable::choice("size", [16, 32]).start(32.0),
        Variable::boolean("bias").start(true),
        Variable::fixed("data", "a \"b\".csv"),
    ]);
    assert_eq!(
        points_seen(&variables.unwrap(), 1).0,
        [concat!(
            r#"{"rate":0.3333333333333333,"decay":1.0,"width":100,"depth":2,"size":32,"#,
            r#""bias":true,"data":"a \"b\".csv"}"#
        )]
    );
}

#[test]
fn a_small_space_is_used_up_with_no_repeats() {
    let variables = Variables::new([
        Variable::integer("n", 1, 9).log(),
        Variable::choice("kernel", ["a", "b", "c"]),
        Variable::boolean("bias"),
        Variable::real("rate", 0.1, 0.1).log(),
    ]);
    let (seen, stop) = points_seen(&variables.unwrap(), 10_000);
    assert_eq!((seen.len(), stop), (54, Stop::Exhausted));
    assert_eq!(seen.iter().collect::<BTreeSet<_>>().len(), 54);
    assert!(seen.iter().all(|point| point.ends_with(r#""rate":0.1}"#)));
}

#[test]
fn each_power_of_ten_has_an_equal_share() {
    let variables = Variables::new([Variable::real("rate", 1e-4, 1.0).log()]).unwrap();
    let mut shares = [0; 4];
    let report =
        Run::new(variables.space()).budget(4_000).minimize(&random::Params::default(), |x| {
            shares[-variables.read(x).real("rate").log10() as usize] += 1;
            0.0
        });
    assert!(report.is_ok() && shares.iter().all(|share| (900..1100).contains(share)), "{shares:?}");
}

#[test]
fn values_are_read_by_name_or_into_a_struct() {
    #[derive(serde::Deserialize, Debug, PartialEq)]
    struct Settings {
        depth: usize,
        kernel: String,
    }
    let list = [
        Variable::integer("depth", 1, 9),
        Variable::choice("kernel", ["a", "b"]),
        Variable::boolean("bias"),
    ];
    let variables = Variables::new(list).unwrap();
    let point = variables.read(&[3.0, 1.0, 0.0]);
    assert_eq!(
        (point.integer("depth"), point.choice("kernel"), point.boolean("bias")),
        (3, "b", false)
    );
    assert_eq!(point.parse::<Settings>().unwrap(), Settings { depth: 3, kernel: "b".into() });
}

#[test]
#[should_panic(expected = "did you mean `depth`?")]
fn a_misspelt_name_is_named() {
    Variables::new([Variable::integer("depth", 1, 9)]).unwrap().read(&[3.0]).integer("dept");
}

#[test]
fn bad_variables_are_refused_by_name() {
    for (variable, cause) in [
        (Variable::real("v", 0.0, f64::INFINITY), "finite bounds"),
        (Variable::real("v", 3.0, 1.0), "lower bound first"),
        (Variable::real("v", f64::NAN, 1.0), "finite bounds"),
        (Variable::real("v", 10.0, 20.0).start(7), "cannot start at 7, which is outside [10, 20]"),
        (Variable::real("v", 0.0, 1.0).log(), "above 0"),
        (Variable::integer("v", 0, 9).start(1.5), "not a whole number"),
        (Variable::choice("v", ["a", "b"]).start("c"), r#"not in ["a","b"]"#),
        (Variable::choice("v", ["a", "a"]), "twice"),
        (Variable::choice("v", [""; 0]), "at least one"),
        (Variable::boolean("v").log(), "takes no `scale`"),
        (Variable::fixed("v", f64::NAN), "not finite"),
    ] {
        let message = Variables::new([variable]).unwrap_err().to_string();
        assert!(message.starts_with("variable `v`") && message.contains(cause), "{message}");
    }
    let twice = Variables::new([Variable::boolean("v"), Variable::boolean("v")]);
    assert!(twice.unwrap_err().to_string().contains("listed twice"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    /// A journal relies on this to know its points again.
    #[test]
    fn a_point_read_from_json_is_the_same_point(seed: u64, lower in -140.0..70.0, span in 0.0..70.0) {
        let space = Variables::new([
            Variable::real("log", 10f64.powf(lower), 10f64.powf(lower + span)).log(),
            Variable::real("near one", 0.999, 1.001).log(),
            Variable::real("plain", lower, lower + span),
            Variable::integer("count", 1, 1_000_000_000_000).log(),
            Variable::choice("kernel", ["a", "b", "c"]),
        ]).unwrap().space();
        let (mut rng, mut genes) = (seeded(seed), [0.0; 5]);
        for _ in 0..20 {
            space.sample(&mut genes, &mut rng);
            let text = space.point_text(&genes);
            let read = space.read_point(&serde_json::from_str(&text).unwrap()).unwrap();
            prop_assert!(space.contains(&read));
            prop_assert_eq!(space.point_text(&read), text);
        }
    }
}
