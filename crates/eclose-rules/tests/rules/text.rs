//! Printing, editing and reading a model.

use eclose_rules::{Error, Model};
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::random::{Case, seeded_cases};
use crate::{VERSION_1, file, labels, predict_with, written};

#[test]
fn version_1_still_opens_and_predicts() {
    let model: Model = VERSION_1.parse().unwrap();
    assert_eq!(model.to_string(), VERSION_1);
    let table = "age,region,joined,visits,note
80.5,NA,2022-01-01,1,
80.6,NA,2021-02-28,2,
30,NA,2021-02-28,-999,
,EU,2020-01-02,0,\"\"\"quoted\"\"\nline\"
";
    let expected = "prediction,probability,rule,p_high,p_low,p_see a doctor
high,0.8996,1,0.8996,0.0502,0.0502
see a doctor,0.7,3,0.15,0.15,0.7
low,0.99,otherwise,0.005,0.99,0.005
high,,2,,,
";
    assert_eq!(predict_with(&model, table, &Default::default()).unwrap().0, expected);
}

#[test]
fn a_model_reads_the_same_however_it_is_typed_or_saved() {
    let clean = written("if x <= 5 and c != a and d in {u, \"v w\"} then p\notherwise q");
    for rules in [
        "IF x≤5 AND c<>a AND d IN ('u', 'v w') THEN p\nELSE q",
        "# why\n1 if x <= 5.0   # small\n\tand c ≠ “a”\n and d in [u,\n\"v w\"]\nthen p\n\notherwise q\n\n",
    ] {
        assert_eq!(written(rules), clean, "{rules}");
    }
    for line_end in ["\r\n", "\r"] {
        let saved = file(&format!("\u{feff}{}", clean.to_string().replace('\n', line_end)));
        assert_eq!(Model::load(saved.path()).unwrap(), clean);
    }
}

#[test]
fn a_hand_written_number_matches_however_the_table_spells_it() {
    let model = written("if x = 1 then one\nif x != 2 then other\notherwise rest");
    assert_eq!(labels(&model, "x,z\n1.0,a\n2,b\n2.5,c\n,d\n"), ["one", "rest", "other", "rest"]);
}

#[test]
fn a_column_whose_rule_was_deleted_is_not_needed() {
    let model = written("if x > 1 then a\notherwise b\ncolumn gone is number\ncolumn x is number");
    assert_eq!(labels(&model, "x\n2\n"), ["a"]);
}

#[test]
fn a_mistake_gets_its_line_and_its_cure() {
    for (old, new, line, cure) in [
        ("version 1", "version 3", 1, "update eclose"),
        ("eclose rules version 1", "age,risk", 1, "not a model"),
        ("target risk in {high, low, \"see a doctor\"}", "", 2, "target NAME"),
        ("age > 60", "age > sixty", 4, "not a number"),
        ("age > 60", "age > NaN", 4, "not a number"),
        ("age > 60", "note = C#\n", 4, "holds # in double quotes"),
        ("age > 60", "age => 60", 4, "expected a value"),
        ("age > 60", "my age > 60", 4, "double quotes"),
        ("80.5", "80,5", 4, "1234.5"),
        ("60 and", "60 or", 4, "two rules"),
        ("{NA, \"South America\"}", "{NA, South America}", 4, "double quotes"),
        ("{NA, \"South America\"}", "{NA, \"South America}", 4, "not closed"),
        ("then high (", "then hihg (", 5, "did you mean `high`"),
        ("94.4%", "194%", 5, "0% to 100%"),
        ("3. if", "1. if", 6, "line 4 is rule 1 too"),
        ("2021-03-01", "01/03/2021", 6, "not a date"),
        ("region != EU", "region != Europe", 6, "add it to line 16"),
        ("region != EU", "region > EU", 6, "no order"),
        ("\"see a doctor\" (", "see a doctor (", 7, "double quotes"),
        ("age is missing", "age = missing", 8, "`is missing`"),
        ("   then high\n", "", 9, "`and` or `then`"),
        ("   then high\n", "   then\n", 10, "a class"),
        ("otherwise low (cover 98, precision 100%)", "", 18, "otherwise CLASS"),
        ("column age is number", "if age > 1 then low", 13, "can never fire"),
        ("column visits", "column age", 17, "twice"),
    ] {
        match VERSION_1.replacen(old, new, 1).parse::<Model>() {
            Err(Error::Model { line: found, cause }) => {
                assert!(found == line && cause.contains(cure), "{new}: line {found}: {cause}");
            }
            other => panic!("{new}: {other:?}"),
        }
    }
}

proptest! {
    #![proptest_config(seeded_cases(500))]

    #[test]
    fn a_printed_model_fits_a_terminal_and_reads_back(seed: u64) {
        let model = Case::new(seed).model();
        let text = model.to_string();
        prop_assert!(text.lines().all(|line| line.chars().count() <= 80), "{}", text);
        prop_assert_eq!(text.parse::<Model>().unwrap(), model);
    }

    #[test]
    fn any_text_can_be_a_name_a_value_or_a_class(name in "(?s).{0,8}", value in "[ -~]{0,6}", class in "[\\x00-\\x9f]{0,4}") {
        let [name, value, class] = [name, value, class].map(serde_json::Value::from);
        let model = written(&format!("if {name} = {value} then {class}\notherwise b"));
        prop_assert_eq!(model.features()[0].name.as_str(), name.as_str().unwrap());
        let text = model.to_string();
        prop_assert!(!text.replace('\n', "").contains(char::is_control));
        prop_assert_eq!(text.parse::<Model>().unwrap(), model);
    }

    #[test]
    fn a_damaged_model_is_refused_or_works(
        edits in prop::collection::vec((any::<Index>(), 0..4_usize, select(&["", "\"", "\\", "\n", "{", ")", "1e999", "-", " in ", "≤", "#", "'"][..])), 1..4)
    ) {
        let mut text = VERSION_1.as_bytes().to_vec();
        for (at, length, insertion) in edits {
            let at = at.index(text.len() - length);
            text.splice(at..at + length, insertion.bytes());
        }
        crate::any_text::exercise(&String::from_utf8_lossy(&text));
    }
}

#[test]
fn a_model_past_the_limits_is_refused() {
    let text = crate::csv("eclose rules version 1\ntarget y", 10_001, |rule| {
        format!("if x = {rule} then a")
    }) + "otherwise b";
    assert!(
        text.parse::<Model>()
            .unwrap_err()
            .to_string()
            .starts_with("line 10003: the limit is 10000 rules")
    );
}
