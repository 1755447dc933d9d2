//! Atomic writes.

use std::fs;

use eclose_core::{stream_atomically, write_atomically};

#[test]
fn a_write_replaces_the_file_and_leaves_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model");
    write_atomically(&path, "a long first version").unwrap();
    write_atomically(&path, "second").unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), "second");
    assert!(write_atomically(folder.path().join("absent/model"), "x").is_err());
    assert!(write_atomically(folder.path(), "x").is_err());
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn a_private_file_stays_private_and_a_link_stays_a_link() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = tempfile::tempdir().unwrap();
    let (path, link) = (folder.path().join("model"), folder.path().join("link"));
    fs::write(&path, "old").unwrap();
    fs::set_permissions(&path, fs::Permissions::from_mode(0o600)).unwrap();
    symlink(&path, &link).unwrap();
    write_atomically(&link, "new").unwrap();
    assert!(link.is_symlink());
    assert_eq!(fs::read_to_string(&path).unwrap(), "new");
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_killed_writers_draft_is_removed_and_a_live_ones_is_not() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    let names = || {
        let entries = folder.path().read_dir().unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name()).collect();
        names.sort();
        names
    };
    let draft = stream_atomically(path("slow"), |_| {
        let draft = names().remove(0);
        write_atomically(path("quick"), "text").map(|()| draft)
    });
    // This is what a kill would have left.
    fs::write(folder.path().join(draft.unwrap()), "half").unwrap();
    fs::write(path(".tmpnotes1"), "the user's").unwrap();
    write_atomically(path("quick"), "text").unwrap();
    assert_eq!(names(), [".tmpnotes1", "quick", "slow"]);
}
