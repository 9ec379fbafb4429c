//! One history for several workspaces, through a folder and through a git branch.

mod branches;
mod distrust;

use std::{fs, path::Path};

use serde_json::{Value, json};

use crate::{
    mirroring::daily_failures,
    samples::{encode, go, hash},
    scanning::history,
    stand_in::{Reply, serve},
    workspace::{Ran, Workspace, column, files},
};

/// A folder beside the workspace, where nothing is yet.
fn beside(workspace: &Workspace) -> String {
    workspace.home().join("team").display().to_string()
}

/// Gives the change's id.
pub fn import(workspace: &Workspace, day: usize, options: &str) -> String {
    workspace.write(format!("{day}.txt"), encode(day, 100));
    let line = format!("import {day}.txt --commit {} {options}", hash(day));
    workspace.json(line.trim())["change"].as_str().unwrap().into()
}

fn content(path: &Path) -> String {
    String::from_utf8(zstd::decode_all(fs::read(path).unwrap().as_slice()).unwrap()).unwrap()
}

fn moved(workspace: &Workspace, line: &str) -> Value {
    let transfer = workspace.json(&format!("history {line}"));
    json!([transfer["records"], transfer["runs"], transfer["files"]])
}

/// What every kind of remote must do.
pub fn share(one: &Workspace, other: &Workspace, remote: &str) {
    let (push, pull) = (format!("push {remote}"), format!("pull {remote}"));
    other.line(&format!("history {pull}")).exits(0).says("Nothing has been pushed");
    one.write("history.csv", history(30));
    one.line("import history.csv").exits(0);
    assert_eq!(moved(one, &push), json!([1, 60, 1]));
    let first = other.line(&format!("history {pull}")).exits(0).says("Pulled 60 runs");
    assert_eq!(first.err, "");
    let ids = |workspace: &Workspace| column(&workspace.findings(), "id");
    assert_ne!(ids(one), json!([]));
    assert_eq!(ids(one), ids(other));

    import(other, 1, "");
    assert_eq!(moved(other, &push), json!([1, 1, 1]));
    assert_eq!(moved(one, &pull), json!([1, 1, 1]));
    assert_eq!([moved(one, &push), moved(other, &pull)], [json!([0, 0, 0]), json!([0, 0, 0])]);
    assert_eq!(one.json("runs"), other.json("runs"));
}

/// Each imports a run, and then all push at once.
pub fn race(workspaces: &[Workspace], remote: &str) {
    let before = workspaces[0].count_runs();
    for (at, workspace) in workspaces.iter().enumerate() {
        import(workspace, 10 + at, "");
    }
    let pushes: Vec<_> =
        workspaces.iter().map(|own| own.start(&["history", "push", remote])).collect();
    for push in pushes {
        Ran::from(push.wait_with_output().unwrap()).exits(0).says("Pushed 1 run");
    }
    workspaces[0].run(&["history", "pull", remote]).exits(0);
    assert_eq!(workspaces[0].count_runs(), before + workspaces.len());
}

#[test]
fn a_folder_gives_everyone_the_same_ids_and_only_what_is_lacking_moves() {
    let all = [Workspace::new(), Workspace::new()];
    share(&all[0], &all[1], &beside(&all[0]));
    race(&all, &beside(&all[0]));
}

#[test]
fn amendments_removals_and_undoings_travel_and_a_plain_undo_spares_a_colleague() {
    let (one, other) = (Workspace::new(), Workspace::new());
    for workspace in [&one, &other] {
        workspace.write("driftbook.toml", format!("[history]\nremote = {:?}", beside(&one)));
    }
    let pass = |from: &Workspace, to: &Workspace| {
        from.line("history push").exits(0);
        to.line("history pull").exits(0);
        column(&to.json("runs"), "label")
    };
    import(&one, 1, "");
    assert_eq!(pass(&one, &other), json!([null]));
    import(&one, 1, "--label nightly");
    assert_eq!(pass(&one, &other), json!(["nightly"]));
    one.line("runs rm nightly").exits(0);
    assert_eq!(pass(&one, &other), json!([]));

    other.line("undo").exits(2).says("nothing of your own");
    other.line("imports").says("remove nightly (pulled)");
    other.line(&format!("undo {}", other.json("imports")[0]["id"].as_str().unwrap())).exits(0);
    assert_eq!(pass(&other, &one), json!(["nightly"]));

    import(&other, 2, "--label mine");
    import(&one, 3, "--label theirs");
    pass(&one, &other);
    other.line("undo").exits(0).says("--label mine");
    assert_eq!(column(&other.json("runs"), "label"), json!(["theirs", "nightly"]));
}

#[test]
fn a_pull_is_limited_by_date_and_branch_and_a_wider_one_brings_the_rest() {
    let (one, other) = (Workspace::new(), Workspace::new());
    let remote = beside(&one);
    import(&one, 1, "--branch main --time 2026-01-01 --label old");
    import(&one, 2, "--branch topic --time 2026-05-01 --label topic");
    import(&one, 3, "--branch main --time 2026-05-02 --label new");
    one.run(&["history", "push", &remote]).exits(0);
    let pulled = other.json(&format!("history pull {remote} --since 2026-05-01 --branch main"));
    assert_eq!([&pulled["files"], &pulled["left_out"]], [1, 2]);
    assert_eq!(column(&other.json("runs"), "label"), json!(["new"]));
    assert_eq!(moved(&other, &format!("push {remote}")), json!([0, 0, 0]));
    assert_eq!(
        other.json(&format!("history pull {remote} --since 2026-05-01 --branch main"))["bytes"],
        0
    );

    assert_eq!(moved(&other, &format!("pull {remote}")), json!([2, 2, 2]));
    assert_eq!(one.json("runs"), other.json("runs"));
}

#[test]
fn what_was_paid_for_and_passwords_stay_while_the_runs_of_a_saved_comparison_go() {
    let bigquery = daily_failures(0.1);
    let (one, other) = (bigquery.workspace(), Workspace::new());
    one.line("fetch ci --release 4.22 --since -2d --max-cost 1").exits(0);
    let address = serve(|_| Reply::bytes(encode(1, 9).as_bytes()));
    one.line(&format!("import {address}/bench.txt?sig=hunter2")).exits(0);
    one.write("old.txt", go(&[("Parse", 100.0)]));
    one.write("new.txt", go(&[("Parse", 150.0)]));
    one.line("compare old.txt new.txt --save").exits(0);

    let remote = beside(&one);
    assert_eq!(moved(&one, &format!("push {remote}")), json!([2, 3, 3]));
    let all: String = files(remote.as_ref()).iter().map(|path| content(path)).collect();
    for private in ["hunter2", "\"download\"", "\"facts\"", "boom"] {
        assert!(!all.contains(private), "{private} was pushed");
    }
    assert_eq!(moved(&one, &format!("pull {remote}")), json!([0, 0, 0]));
    // Nor do they come from a copy of the whole archive.
    let archive = one.root().join(".driftbook/archive");
    assert_eq!(moved(&other, &format!("pull {}", archive.display())), json!([2, 3, 3]));
    assert_eq!(moved(&other, &format!("pull {remote}")), json!([0, 0, 0]));
    assert_eq!(other.json("mirror"), json!([]));
}

#[test]
fn a_push_that_fails_half_way_shows_nothing_and_the_next_finishes_it() {
    let (one, other) = (Workspace::new(), Workspace::new());
    let remote = beside(&one);
    import(&one, 1, "");
    // No object can be written where its folder's name is a file's.
    let objects = one.root().join(".driftbook/archive/objects");
    let folder = fs::read_dir(objects).unwrap().next().unwrap().unwrap().file_name();
    let obstacle = one.write(Path::new(&remote).join("objects").join(folder), "");
    one.run(&["history", "push", &remote]).exits(5).says("cannot create");
    other.run(&["history", "pull", &remote]).exits(0).says("Nothing has been pushed");
    fs::remove_file(obstacle).unwrap();
    one.run(&["history", "push", &remote]).exits(0);
    other.run(&["history", "pull", &remote]).exits(0).says("Pulled 1 run");
}
