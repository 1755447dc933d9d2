//! The README's `eclose` commands work as written.

use std::fs;
use std::path::{Path, PathBuf};

use assert_cmd::Command;

fn workspace() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

#[test]
fn every_command_of_the_readme_runs() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("datasets")).unwrap();
    for table in fs::read_dir(workspace().join("datasets")).unwrap().map(Result::unwrap) {
        fs::copy(table.path(), folder.path().join("datasets").join(table.file_name())).unwrap();
    }
    let readme = fs::read_to_string(workspace().join("README.md")).unwrap();
    let blocks = readme.split("```sh").skip(1).map(|rest| rest.split("```").next().unwrap());
    for command in blocks.flat_map(str::lines).filter_map(|line| line.strip_prefix("eclose ")) {
        let arguments = command.split('#').next().unwrap().split_whitespace();
        let mut eclose = Command::new(env!("CARGO_BIN_EXE_eclose"));
        eclose.current_dir(&folder).args(arguments).assert().success();
    }
    for written in ["hepatitis.rules", "hepatitis.html", "compare/report.html"] {
        assert!(folder.path().join(written).exists(), "{written}");
    }
}
