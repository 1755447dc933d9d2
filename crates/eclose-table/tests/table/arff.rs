use eclose_table::SetAside;

use crate::*;

const HEADER: &str = "@relation t\n@attribute n numeric\n@attribute c {u,'v, w'} % note {x}\n@attribute y {no,'yes sir'}\n@data\n";

#[test]
fn dense_sparse_quoted_and_weighted_rows_mix() {
    let table = read(format!("{HEADER}1,'v, w',no,{{2}}\n{{2 'yes sir'}},{{0.5}}\n{{}}\n"));
    assert_eq!(
        contents(&table),
        ["n numeric 1|0|0", "c categorical v, w|u|u", "y categorical no|yes sir|no"]
    );
    assert_eq!(table.weights().unwrap(), [2.0, 0.5, 1.0]);
}

#[test]
fn untidy_rows_are_read() {
    let table = read(format!(
        "% about\n{HEADER} 1 ,\tu , no, \r\n% aside\n\n2\t'v, w' no % why\n?,?,no\n1.234 u no, {{3}}"
    ));
    assert_eq!(contents(&table)[..2], ["n numeric 1|2|?|1.234", "c categorical u|v, w|?|u"]);
}

#[test]
fn declared_values_are_exact() {
    let table = read(
        "@RELATION t\n@ATTRIBUTE 'a b'{1,2}\n@attribute c {' x', X, '?', \"it\\'s\\n\"}\n@DATA\n1,' x'\n2,X\n1,'?'\n2,'it\\'s\\n'\n",
    );
    assert_eq!(contents(&table), ["a b categorical 1|2|1|2", "c categorical  x|X|?|it's\n"]);
    assert_eq!(table.columns()[1].missing(), 0);
}

#[test]
fn dates_follow_their_declared_format() {
    let table = read(
        "@relation t\n@attribute a date yyyy\n@attribute b date \"dd/MM/yyyy 'at' hh:mm a\"\n@attribute c date\n@data\n\
         1631,'01/02/2024 at 01:30 PM',2001-04-03T12:12:12\n",
    );
    assert_eq!(
        contents(&table),
        ["a date 1631-01-01", "b date 2024-02-01 13:30:00", "c date 2001-04-03 12:12:12"]
    );
}

#[test]
fn keel_names_the_inputs_and_the_target() {
    let table = read(
        "@relation t\n@attribute Class {p, n}\n@attribute a real [0.0, 1.0]\n@attribute b integer[0,9]\n\
         @inputs a\n@output Class\n@data\np, 0.5, 1\nn, <null>, 2\n",
    );
    assert_eq!(
        (cells(&table, "a"), table.columns()[2].set_aside()),
        ("0.5|?".into(), Some(SetAside::Ignored))
    );
    assert_eq!(table.with_target(None).unwrap().target().name(), "Class");
}

#[test]
fn a_broken_line_gets_its_number_and_cause() {
    for (row, cause) in [
        ("1,u", "found 2 values"),
        ("1,u,no,no", "goes on"),
        ("one,u,no", "not a number"),
        ("1,w,no", "declared values"),
        ("1,'u,no", "never closed"),
        ("{3 no}", "next index"),
        ("{2 no, 0 1}", "next index"),
        ("{0 1", "'}'"),
        ("1,u,no,{-1}", "weight"),
    ] {
        assert_refused(read_with(format!("{HEADER}{row}\n"), ""), &["line 6", cause]);
    }
    assert_refused(
        read_with("@relation t\n@attribute bag relational\n", ""),
        &["line 2", "relational"],
    );
    assert_refused(read_with("@relation t\n@attribute a real\n", ""), &["@data"]);
}

#[test]
fn what_weka_reads_is_read() {
    let header = b"% Z\xfcrich\n@relation r\n@attribute day date \"yyyy-MM-dd'T'HH:mm:ssXXX\"\n\
        @attribute born date dd/MM/yy\n@attribute x numeric% note\n@attribute y {a,5%}\n@data% rows\n";
    let rows = b"2024-03-01T12:30:00Z,01/02/55,1,a% one, two\n\
        2024-03-02T12:30:00+02:00,01/02/85,Infinity,5%\n?,?,-Infinity,?%none\n";
    let expected = [
        "day date 2024-03-01 12:30:00|2024-03-02 10:30:00|?",
        "born date 1955-02-01|1985-02-01|?",
        "x numeric 1|inf|-inf",
        "y categorical a|5%|?",
    ];
    assert_eq!(contents(&read([&header[..], rows].concat())), expected);
}
