//! `--run`, and the table of `--trials`.

use super::{Desk, result};

#[test]
fn every_trial_is_written_with_its_metrics_also_after_resuming() {
    let desk = Desk::new("random");
    desk.write(
        "space.toml",
        "variable = [{ name = 'worker', type = 'choice', values = ['=a', 'b,c', 'd'] }]",
    );
    desk.write(
        "f.sh",
        r#"case $1 in
            =a) echo '{"value": 1, "constraints": [-1], "metrics": {"size": 7}}';;
            b,c) echo '{"value": 2, "constraints": [3], "metrics": {"value": "x"}}';;
            *) echo broken; exit 1;;
        esac"#,
    );
    let solve = || {
        let flags = "--space space.toml --journal run.jsonl --trials trials.csv --workers 2";
        result(&desk.optimize(flags).args(["--run", "sh f.sh {worker}"]).output().unwrap());
        desk.lines("trials.csv")
    };
    let table = solve();
    assert_eq!(
        table[0],
        "trial,worker,value,status,constraint_1,seconds,started,worker_,folder,failure,size,value_"
    );
    let row = |start: &str| table.iter().find(|row| row[1..].starts_with(start)).expect(start);
    assert!(
        row(",'=a,1,ok,-1,").ends_with(",,7,") && row(",\"b,c\",2,infeasible,3,").ends_with(",,,x")
    );
    let folder = row(",d,,failed,,").split(',').nth(8).unwrap();
    assert_eq!(desk.lines(&format!("run.trials/{folder}/log.txt")), ["broken"]);
    assert_eq!((table.len(), solve()), (4, table));
}
