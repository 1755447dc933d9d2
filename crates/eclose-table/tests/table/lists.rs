use eclose_table::{Column, Kind};

use crate::*;

/// Thirty rows with these cells in turn.
fn column(texts: &str, toml: &str) -> Column {
    let quoted = texts.split('#').map(|text| format!("\"{text}\""));
    read_with(file_with(quoted.cycle().take(30)), toml).unwrap().columns()[0].clone()
}

fn items(column: &Column) -> String {
    column.items().into_iter().map(|(item, _)| item).collect::<Vec<_>>().join("#")
}

#[test]
fn combinations_of_few_items_are_lists() {
    for (texts, expected) in [
        ("1#2#3#1,2#1,3#2,3", "1#2#3"),
        ("1#2#3#2,1#1,3#3,2", "1#2#3"),
        ("1,2,3#1,2#2,3#1,10#2#3,10", "1#10#2#3"),
        ("a;b#b;a#c;a#b;c#d;a#b;d#c;d", "a#b#c#d"),
        ("a;b;#b;#b;a;#a;#c;a;#b;c;", "a#b#c"),
        ("Go|C#C#Go#C|R#R#Go|R#R|my own", "C#Go#R#my own"),
        ("red wine, tea#tea#red wine#tea, milk#Tea, milk#milk#red wine, milk", "milk#red wine#tea"),
    ] {
        assert_eq!(items(&column(texts, "")), expected, "{texts}");
    }
}

#[test]
fn decimals_phrases_places_and_rankings_are_not() {
    for (texts, kind) in [
        ("1#1,5#2#2,5#3#3,5#4#4,5#5", Kind::Numeric),
        ("1#1,3#1,7#2#2,3#2,7#3#3,3#3,7#4", Kind::Numeric),
        ("1,2#2,1#1,3#3,1#2,3#3,2#2,2", Kind::Numeric),
        ("good#very good#bad#very bad", Kind::Categorical),
        ("Ely, UK#Rye, UK#Ely, US#Rye, US#York, UK#York, US#Ely", Kind::Categorical),
        ("a;b;c#b;a;c#c;a;b#a;c;b#b;c;a", Kind::Categorical),
        ("A/A#A/G#G/G#A/T#G/T#T/T", Kind::Categorical),
    ] {
        assert_eq!(column(texts, "").kind(), kind, "{texts}");
    }
}

#[test]
fn options_settle_what_is_a_list() {
    let codes = "1#2#3#1,2#1,3#2,3";
    assert_eq!(column(codes, "decimal = 'comma'").kind(), Kind::Numeric);
    assert_eq!(column(codes, "numeric = ['x']").kind(), Kind::Numeric);
    assert_eq!(column(codes, "categorical = ['x']").kind(), Kind::Categorical);
    assert_eq!(items(&column("1,5#2,5", "list = ['x']")), "1#2#5");
    assert_eq!(items(&column("a;A#a#b", "list = ['x']\nexact = ['x']")), "A#a#b");
}
