//! The user's repository stays as it was, and no process is left behind.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    process::Child,
};

use serde_json::json;

use super::{commit, measure, repository, slowed};
use crate::{
    processes::{eventually, interrupt},
    workspace::{Ran, Workspace, column},
};

/// Every file and its bytes, those of git too.
fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let own = |path: PathBuf| match path.is_dir() {
        true => contents(&path),
        false => [(path.clone(), fs::read(path).unwrap())].into(),
    };
    paths.filter(|path| !path.ends_with(".driftbook")).flat_map(own).collect()
}

#[test]
fn the_working_tree_is_measured_with_its_edits_and_left_as_it_was() {
    let mut workspace = slowed();
    commit(&workspace, ".gitignore", "ignored");
    commit(&workspace, "part/deleted", "");
    workspace.write("cost", "7000\n");
    workspace.git(&["add", "cost"]);
    for (name, text) in [("cost", "13200\n"), ("part/untracked", ""), ("part/ignored", "")] {
        workspace.write(name, text);
    }
    fs::remove_file(workspace.root().join("part/deleted")).unwrap();
    // As in a hook.
    let index = workspace.root().join(".git/index").display().to_string();
    workspace.variables.push(("GIT_INDEX_FILE", index));
    let before = contents(&workspace.root());

    let build = "echo * >> ~/files; git add --all; git branch made; git tag made";
    let arguments = ["measure", "main", ".", "--format", "json", "--build", build, "--"];
    let mut command = workspace.command(&arguments);
    command.arg("cd ..; sh bench.sh; echo 1 > mess").current_dir(workspace.root().join("part"));
    let report = Ran::from(command.output().unwrap()).exits(0).json();
    assert!((report["findings"][0]["delta"].as_f64().unwrap() - 100.0).abs() < 3.0, "{report}");
    assert_eq!(report["new"]["label"], "working tree");
    assert_eq!(fs::read_to_string(workspace.home().join("files")).unwrap(), "deleted\nuntracked\n");
    assert!(contents(&workspace.root()) == before);
}

#[test]
fn each_side_has_its_own_commit_of_a_submodule() {
    let (library, workspace) = (slowed(), repository());
    let from = library.root().display().to_string();
    workspace.git(&["-c", "protocol.file.allow=always", "submodule", "add", &from, "lib"]);
    for revision in ["main~1", "main"] {
        workspace.git(&["-C", "lib", "checkout", revision]);
        commit(&workspace, "notes", revision);
    }
    for new in ["HEAD", "."] {
        let arguments = ["measure", "HEAD~1", new, "--format", "json", "--", "cd lib; sh bench.sh"];
        let report = workspace.run(&arguments).exits(0).json();
        assert_eq!(column(&report["findings"], "change"), json!(["regression"]));
    }
}

/// Starts a child that ignores signals, and one in a process group of its own. Each notes its id and its folder.
const HANGS: &str = r#"sh -c 'trap "" TERM INT HUP; echo "$$ $PWD" >> ~/started; exec sleep 300' &
timeout 300 sh -c 'echo "$$ $PWD" >> ~/started; exec sleep 300'"#;

fn started(workspace: &Workspace) -> Vec<(String, PathBuf)> {
    let text = fs::read_to_string(workspace.home().join("started")).unwrap_or_default();
    let lines = text.lines().filter_map(|line| line.split_once(' '));
    lines.map(|(id, folder)| (id.into(), folder.into())).collect()
}

fn start_hanging(workspace: &Workspace) -> Child {
    let child = workspace.start(&["measure", "HEAD~1", ".", "--", HANGS]);
    eventually("both children to start", || (started(workspace).len() == 2).then_some(()));
    child
}

fn all_have_ended(workspace: &Workspace) {
    for (id, _) in started(workspace) {
        let has_ended = || {
            fs::read_to_string(format!("/proc/{id}/stat"))
                .ok()
                .is_none_or(|own| own.contains(") Z"))
        };
        eventually("a child to end", || has_ended().then_some(()));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn after_a_kill_the_children_end_the_repository_is_as_before_and_the_next_run_sweeps_up() {
    let workspace = slowed();
    let before = contents(&workspace.root());
    let mut child = start_hanging(&workspace);
    let checkout = &started(&workspace)[0].1;
    measure(&workspace, &[], "sh bench.sh").exits(0);
    assert!(checkout.exists(), "a checkout that is in use is not swept");

    child.kill().unwrap();
    child.wait().unwrap();
    all_have_ended(&workspace);
    assert!(contents(&workspace.root()) == before);
    measure(&workspace, &[], "sh bench.sh").exits(0);
    assert!(!checkout.exists());
}

#[test]
#[cfg(target_os = "linux")]
fn ctrl_c_ends_the_children_and_saves_nothing() {
    let workspace = slowed();
    interrupt(start_hanging(&workspace)).exits(5).says("cancelled");
    all_have_ended(&workspace);
    assert_eq!(workspace.count_runs(), 0);
}

#[test]
#[cfg(target_os = "linux")]
fn a_hung_command_or_build_times_out() {
    let workspace = slowed();
    for options in [&["--timeout", "1s"][..], &["--max-time", "1"]] {
        measure(&workspace, options, HANGS).exits(2).says("timed out after 1 s");
    }
    // As when it asks for a password on the terminal, which stops its whole group.
    measure(&workspace, &["--timeout", "1s"], "kill -TTIN 0; sleep 300").exits(2).says("timed out");
    let options = ["--build", HANGS, "--build-timeout", "1s"];
    measure(&workspace, &options, "true").exits(2).says("does not build").says("timed out");
    all_have_ended(&workspace);
    assert!(started(&workspace).iter().all(|(_, checkout)| !checkout.exists()));
}

#[test]
#[cfg(target_os = "linux")]
fn what_a_command_leaves_running_ends_with_it() {
    let workspace = slowed();
    let command = r#"sleep 300 & echo "$! $PWD" >> ~/started; sh bench.sh"#;
    measure(&workspace, &[], command).exits(0);
    assert!(!started(&workspace).is_empty());
    all_have_ended(&workspace);
}
