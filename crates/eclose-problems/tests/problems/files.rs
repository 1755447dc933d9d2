use eclose_core::{Bits, Spec, random};
use eclose_problems::Benchmark;

use crate::{all_values, make};

fn open(problem: &str, name: &str, contents: impl AsRef<[u8]>) -> Result<Benchmark<Bits>, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, contents).unwrap();
    make(&Spec::new(problem).with("file", path.to_str().unwrap()))
        .map_err(|error| error.to_string())
}

fn read(problem: &str, name: &str, contents: impl AsRef<[u8]>) -> Result<Vec<f64>, String> {
    open(problem, name, contents).map(|problem| all_values(&problem))
}

#[test]
fn dimacs_is_read_as_it_is_found() {
    let utf16: Vec<u8> = "\u{feff}p cnf 2 3\r\n1 2 0\r\n-1 0\r\n-1 2 0"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let forms: [&[u8]; 9] = [
        b"p cnf 2 3\n1 2 0\n-1 0\n-1 2 0\n",
        b"c SATLIB\nc\np cnf 2  3 \n 1 2 0\n-1 0\n-1 2 0\n%\n0\n\n",
        b"p cnf 2 3\n1\n2\n0 -1 0 -1\nc between\n2 0",
        b"p cnf 2 3\n1 2 0\n-1 0\n-1 2",
        b"\xef\xbb\xbfp cnf 2 3\r\n1\t+2\t0\r\n-1 0\r\n-1 2 0\r\n\x1a",
        b"c M\xfcller\rp cnf 2 3\r1 2 0\r-1 0\r-1 2 0\r0\r",
        b"p cnf 2 3\n1 2 0 c first\n-1 0\n-1 2 0\n",
        b"% a comment, as some tools write them\np cnf 2 3\n1 2 0\n-1 0\n-1 2 0\n",
        &utf16,
    ];
    for form in forms {
        let values = read("maxsat", "f.cnf", form);
        assert_eq!(values, Ok(vec![2.0, 1.0, 3.0, 2.0]), "{}", String::from_utf8_lossy(form));
    }
}

#[test]
fn hard_clauses_are_constraints() {
    for form in [
        "p wcnf 2 3 99\n99 1 2 0\n3 -1 0\n4 -2 0\n",
        "p wcnf 2 3 18446744073709551615\n18446744073709551615 1 2 0\n3 -1 0\n4 -2 0\n",
        "h 1 2 0\n3 -1 0\n4 -2 0\n",
        "3 -1 0\n4 -2 0\nh 1 2",
    ] {
        let problem = open("maxsat", "f", form).unwrap();
        assert_eq!(all_values(&problem), [7.0, 4.0, 3.0, 0.0]);
        let broken = [0, 1, 2, 3].map(|word| problem.outcome(&[word]).constraints()[0]);
        assert_eq!(broken, [1.0, 0.0, 0.0, 0.0]);
    }
}

#[test]
fn hard_clauses_that_nothing_satisfies_give_an_infeasible_result() {
    for form in ["h 1 0\nh -1 0\n5 2 0\n", "h 0\n5 2 0\n"] {
        let problem = open("maxsat", "f.wcnf", form).unwrap();
        let report = problem.run().optimize(&random::Params::default(), &mut &problem).unwrap();
        assert_eq!((report.is_feasible(), report.violation, report.best_value), (false, 1.0, 5.0));
    }
}

#[test]
fn weights_that_a_sum_would_lose_are_refused() {
    for (problem, contents) in [
        ("maxsat", "9007199254740993 1 0\n"),
        ("maxsat", "4503599627370496 1 0\n4503599627370496 2 0\n1 3 0\n"),
        ("maxsat", "1e15 1 0\n0.01 2 0\n"),
        ("maxsat", "p wcnf 1 1 9223372036854775808\n9223372036854775807 1 0\n"),
        ("ising", "3 2\n0 1 -1e16\n1 2 1\n"),
        ("adf", "2 2\n1 0 0 1e308\n1 1 0 1e308\n"),
    ] {
        let error = read(problem, "f.wcnf", contents).unwrap_err();
        assert!(error.contains("cannot be added exactly"), "{error}");
    }
    let largest = read("maxsat", "f.wcnf", "9007199254740990 1 0\n1 2 0\n").unwrap();
    assert_eq!(largest[3] - largest[1], 1.0);
}

#[test]
fn tables_and_edges_count_their_bits_from_zero() {
    assert_eq!(
        read("adf", "f.adf", "2 2\n2 0 1 1 2 3 4\n1 1 0 0.5\n"),
        Ok(vec![1.0, 3.0, 2.5, 4.5])
    );
    assert_eq!(read("ising", "f.txt", "2 1\n0 1 -1.5\n"), Ok(vec![-1.5, 1.5, 1.5, -1.5]));
}

#[test]
fn a_bad_file_is_refused_with_its_cause() {
    let cases = [
        ("maxsat", "p cnf 2 3\n1 2 0\n-1 0\n", "promises 3 clauses, but there are 2"),
        ("maxsat", "p cnf 2 1\n1 3 0\n", "line 2: expected a literal from -2 to 2, not `3`"),
        ("maxsat", "1 2 0\n2 0\n", "has no header"),
        ("maxsat", "p cnf 99999999999 1\n1 0\n", "line 1"),
        ("maxsat", "", "has no clauses"),
        ("ising", "2 1\n1 2 1\n", "line 2: expected a variable from 0 to 1, not `2`"),
        ("ising", "2 1\n0 1 1,5\n", "not `1,5`"),
        ("adf", "2 1\n2 0 1 1 2 3\n", "expected 7 numbers"),
        ("adf", "2 1\n1 0 nan 2\n", "not `nan`"),
    ];
    for (problem, contents, cause) in cases {
        let error = read(problem, "instance", contents).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}
