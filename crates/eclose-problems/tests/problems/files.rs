use eclose_core::Spec;

use crate::{all_values, make};

fn read(problem: &str, name: &str, contents: impl AsRef<[u8]>) -> Result<Vec<f64>, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, contents).unwrap();
    let problem = make(&Spec::new(problem).with("file", path.to_str().unwrap()));
    problem.map(|problem| all_values(&problem)).map_err(|error| error.to_string())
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
fn a_broken_hard_clause_outweighs_all_soft_ones() {
    for form in ["p wcnf 2 3 99\n99 1 2 0\n3 -1 0\n4 -2 0\n", "h 1 2 0\n3 -1 0\n4 -2 0\n"] {
        assert_eq!(read("maxsat", "f.wcnf", form), Ok(vec![-1.0, 4.0, 3.0, 0.0]));
    }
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
