//! What a model makes of any learner's list.

use eclose_rules::{Condition, Model, Rule, RuleList, Test};
use proptest::prelude::*;

use crate::random::{Case, seeded_cases};
use crate::{csv, training};

/// Every list that has one rule, one condition or one named category fewer.
fn smaller_lists(list: &RuleList) -> Vec<RuleList> {
    let mut lists = Vec::new();
    let mut add = |change: &dyn Fn(&mut Vec<Rule>)| {
        let mut smaller = list.clone();
        change(&mut smaller.rules);
        lists.push(smaller);
    };
    for (position, rule) in list.rules.iter().enumerate() {
        add(&|rules| drop(rules.remove(position)));
        for (index, condition) in rule.conditions.iter().enumerate() {
            add(&|rules| drop(rules[position].conditions.remove(index)));
            for named in (0..condition.test.size()).filter(|_| condition.test.size() > 1) {
                add(&|rules| {
                    if let Test::In(codes) | Test::NotIn(codes) =
                        &mut rules[position].conditions[index].test
                    {
                        codes.remove(named);
                    }
                });
            }
        }
    }
    lists
}

proptest! {
    #![proptest_config(seeded_cases(300))]

    #[test]
    fn tidying_keeps_every_prediction_and_leaves_nothing_to_remove(seed: u64) {
        let case = Case::new(seed);
        let (model, expected) = (case.model(), case.expected());
        prop_assert_eq!(&case.interpret(model.features(), model.list()), &expected);
        for smaller in smaller_lists(model.list()) {
            prop_assert_ne!(&case.interpret(model.features(), &smaller), &expected, "{}", model);
        }
        prop_assert!(model.evidence().iter().all(|evidence| evidence.cover > Some(0.0)));

        let longest = |list: &RuleList| list.rules.iter().map(Rule::size).max();
        prop_assert!(model.rule_count() <= case.list.rules.len() && model.condition_count() <= case.list.size());
        prop_assert!(longest(model.list()) <= longest(&case.list));
    }
}

#[test]
fn a_model_has_short_thresholds_plain_tests_and_true_counts() {
    let line = |row| {
        format!(
            "{},{:.2},{}",
            ["off", "on"][row % 2],
            0.37 * row as f64,
            ["a", "b"][usize::from(row > 6)]
        )
    };
    let data = training(&csv("switch,x,y", 20, line));
    let condition = |feature, test| Condition { feature, test };
    let conditions = vec![
        condition(1, Test::Below(3.1234)),
        condition(0, Test::NotIn(vec![0])),
        condition(1, Test::Above(0.5)),
    ];
    let model = Model::from_rules(
        &data,
        RuleList { rules: vec![Rule { conditions, class: 0 }], default_class: 1 },
    );
    let expected = "\
1. if x > 0.6 and x <= 3 and switch = on
   then a (cover 3, precision 66.7%)
otherwise b (cover 17, precision 70.6%)";
    assert!(model.to_string().contains(expected), "{model}");
    assert_eq!(model.accuracy(&data).unwrap(), 0.7);
}

#[test]
fn a_rule_that_is_ever_wrong_does_not_print_as_certain() {
    let data = training(&csv("x,y", 5000, |row| {
        format!("{},{}", row % 7, if row == 9 { "b" } else { "a" })
    }));
    let model = Model::from_rules(&data, RuleList::default());
    assert!(model.to_string().contains("otherwise a (cover 5000, precision 99.98%)"), "{model}");
}
