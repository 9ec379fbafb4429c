#![allow(clippy::unwrap_used)]

use std::fs;

use driftbook_archive::*;
use driftbook_model::{RunId, RunInfo, Signal, Time};

fn described(id: &str, label: &str) -> Described {
    let run = RunInfo::new(RunId(id.into()), Signal::Test, "junit", "a.xml", Time::EPOCH);
    Described::new(&RunInfo { label: Some(label.into()), ..run })
}

fn import(id: &str, label: &str) -> Action {
    let run = ArchivedRun {
        described: described(id, label),
        files: Vec::new(),
        data: RunData::Parts(Vec::new()),
    };
    Action::Import(Import { runs: vec![run], ..Import::default() })
}

/// Its change is named by its second.
fn entry(second: i64, action: Action) -> Entry {
    Entry {
        version: Entry::VERSION,
        at: Time::from_micros(second * 1_000_000).unwrap(),
        change: ChangeId(second.to_string()),
        title: String::new(),
        actions: vec![action],
    }
}

fn undo(second: i64) -> Action {
    Action::Undo(ChangeId(second.to_string()))
}

fn labels(archive: &Archive) -> Vec<String> {
    let contents = archive.contents().unwrap();
    contents.runs().values().flatten().map(|run| run.described.info().label.unwrap()).collect()
}

#[test]
fn each_entry_changes_the_runs_and_an_undoing_takes_one_change_back() {
    let folder = tempfile::tempdir().unwrap();
    let archive = Archive::new(folder.path());
    let steps: [(Action, &[&str]); 8] = [
        (import("a", "first"), &["first"]),
        (import("b", "other"), &["first", "other"]),
        (Action::Amend(vec![described("a", "amended")]), &["amended", "other"]),
        (import("a", "corrected"), &["corrected", "other"]),
        (Action::Remove(vec![RunId("b".into())]), &["corrected"]),
        (undo(3), &["amended"]),
        (undo(4), &["amended", "other"]),
        (undo(6), &["amended"]),
    ];
    for (second, (action, expected)) in (0..).zip(steps) {
        archive.append(&entry(second, action)).unwrap();
        assert_eq!(labels(&archive), expected, "after step {second}");
    }
}

#[test]
fn the_order_in_which_entries_arrive_does_not_matter() {
    let folder = tempfile::tempdir().unwrap();
    let archive = Archive::new(folder.path());
    archive.append(&entry(2, Action::Amend(vec![described("a", "amended")]))).unwrap();
    archive.append(&entry(1, import("a", "first"))).unwrap();
    assert_eq!(labels(&archive), ["amended"]);
}

#[test]
fn a_changed_object_is_known_as_damaged_and_keeping_it_again_mends_it() {
    let folder = tempfile::tempdir().unwrap();
    let (archive, packed) = (Archive::new(folder.path()), Packed::new(b"results").unwrap());
    let Err(Lost::Missing(path)) = archive.object(&packed.id).unwrap() else {
        panic!("it is there")
    };
    archive.keep(&packed).unwrap();
    fs::write(&path, zstd::encode_all(&b"other results"[..], 1).unwrap()).unwrap();
    assert_eq!(archive.object(&packed.id).unwrap(), Err(Lost::Damaged(path)));
    archive.keep(&packed).unwrap();
    assert_eq!(archive.object(&packed.id).unwrap().unwrap(), b"results");
}

#[test]
fn a_later_format_is_refused_and_an_id_cannot_be_a_path() {
    let folder = tempfile::tempdir().unwrap();
    let archive = Archive::new(folder.path());
    archive.append(&Entry { version: 3, ..entry(1, undo(0)) }).unwrap();
    assert!(archive.contents().err().unwrap().message.contains("format version 3"));
    assert!(serde_json::from_str::<ContentId>("\"../../../../../../../../../../xx\"").is_err());
}
