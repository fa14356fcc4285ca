//! The final write leaves all files old or all new.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use alloctune_validation::{Change, Unmeasured, commit};

use crate::fixture::{Fixture, manifest};

fn three_changes() -> (Fixture, Vec<Change>) {
    let fixture = Fixture::new(&[("Cargo.toml", &manifest("subject", "")), ("src/lib.rs", "old"), ("src/z.rs", "old")]);
    let change =
        |name, old: Option<&str>| Change { path: fixture.root.join(name), old: old.map(Into::into), new: "new".into() };
    let changes =
        vec![change("src/lib.rs", Some("old")), change("added/src/lib.rs", None), change("src/z.rs", Some("old"))];
    (fixture, changes)
}

#[track_caller]
fn assert_refused(fixture: &Fixture, changes: &[Change], words: &str) {
    let home = fixture.home();
    let error = commit::commit(&home, &fixture.root, changes).unwrap_err().to_string();
    assert!(error.contains(words), "{error}");
    assert_eq!(fixture.read("src/lib.rs"), "old");
    assert!(!fixture.root.join("added").exists() && !fixture.root.join("src/.lib.rs.alloctune").exists());
    assert!(!commit::is_unfinished(&home));
}

#[test]
fn files_keep_their_permissions() {
    let (fixture, changes) = three_changes();
    fs::set_permissions(&changes[0].path, Permissions::from_mode(0o750)).unwrap();
    commit::commit(&fixture.home(), &fixture.root, &changes).unwrap();
    assert!(changes.iter().all(|change| fs::read_to_string(&change.path).unwrap() == "new"));
    assert_eq!(fs::metadata(&changes[0].path).unwrap().permissions().mode() & 0o777, 0o750);
}

#[test]
fn an_edited_file_stops_the_whole_write() {
    let (fixture, changes) = three_changes();
    fixture.write("src/z.rs", "the user's");
    assert_refused(&fixture, &changes, "has changed since it was read");
}

#[test]
fn a_read_only_file_stops_the_whole_write() {
    let (fixture, changes) = three_changes();
    fs::set_permissions(&changes[2].path, Permissions::from_mode(0o444)).unwrap();
    assert_refused(&fixture, &changes, "is read-only");
}

#[test]
fn a_write_that_fails_halfway_is_undone() {
    let (fixture, changes) = three_changes();
    fs::create_dir(fixture.root.join("src/.z.rs.alloctune")).unwrap();
    assert_refused(&fixture, &changes, "cannot write");
}

#[test]
fn a_folder_that_leads_outside_is_not_written_to() {
    let (fixture, mut changes) = three_changes();
    symlink("..", fixture.root.join("up")).unwrap();
    changes[1].path = fixture.root.join("up/lib.rs");
    assert_refused(&fixture, &changes, "lies outside the workspace");
}

#[test]
fn the_next_run_finishes_a_write_that_was_cut_short_unless_the_user_has_edited_a_file() {
    let (fixture, changes) = three_changes();
    let home = fixture.home();
    fs::write(home.join("journal.json"), serde_json::json!({ "version": 1, "content": changes }).to_string()).unwrap();
    fixture.write("src/lib.rs", "new");
    fixture.write("src/.z.rs.alloctune", "ne");

    fixture.write("src/z.rs", "the user's");
    assert!(commit::finish(&home, &fixture.root).unwrap_err().to_string().contains("z.rs has changed"));
    fixture.write("src/z.rs", "old");
    commit::finish(&home, &fixture.root).unwrap();
    assert!(changes.iter().all(|change| fs::read_to_string(&change.path).unwrap() == "new"));
    assert_eq!(fs::read_dir(fixture.root.join("src")).unwrap().count(), 2);
    assert!(!commit::is_unfinished(&home));
}

#[test]
fn a_damaged_or_later_record_is_refused_by_name() {
    let fixture = Fixture::binary("fn main() {}");
    for (text, words) in [("{\"version\":1,\"con", "it is damaged"), ("{\"version\":2}", "it has version 2")] {
        fs::write(fixture.home().join("rejections.json"), text).unwrap();
        let error = fixture.judged(&[], &mut Unmeasured).unwrap_err().to_string();
        assert!(error.contains("rejections.json") && error.contains(words), "{error}");
    }
}
