//! A branch of a bare repository as the remote.

use super::{import, race, share};
use crate::workspace::Workspace;

/// Clones of one new repository, whose `main` has a commit. Gives its path too.
fn clones<const N: usize>() -> ([Workspace; N], String) {
    let all = [(); N].map(|()| Workspace::new().with_git());
    let bare = all[0].home().join("shop.git").display().to_string();
    all[0].git(&["init", "--bare", &bare]);
    for workspace in &all {
        workspace.git(&["init", "--initial-branch=main"]);
        workspace.git(&["remote", "add", "origin", &bare]);
    }
    all[0].git(&["add", "driftbook.toml"]);
    all[0].git(&["commit", "-m", "Start"]);
    all[0].git(&["push", "origin", "main"]);
    (all, bare)
}

#[test]
fn a_branch_takes_pushes_at_the_same_time_and_the_users_repository_is_untouched() {
    let (all, bare) = clones::<4>();
    let state =
        || ["for-each-ref", "count-objects", "ls-files"].map(|command| all[0].git(&[command]));
    let before = state();
    share(&all[0], &all[1], "origin#history");
    race(&all, "origin#history");
    assert_eq!(state(), before);
    assert_eq!(all[0].git(&["-C", &bare, "rev-list", "--count", "history"]), "6");

    import(&all[0], 2, "");
    all[0]
        .line("history push origin#main")
        .exits(2)
        .says("driftbook.toml, which is no part of a history");
    assert_eq!(all[0].git(&["-C", &bare, "rev-list", "--count", "main"]), "1");
}

#[test]
fn a_cloned_setting_chooses_no_command_no_host_and_no_repository_of_the_clone() {
    let ([workspace], bare) = clones();
    import(&workspace, 1, "");
    workspace.git(&["init", "--bare", "inner.git"]);
    let server = crate::stand_in::serve(|_| crate::stand_in::Reply::new(404, "", ""));
    let push = |remote: &str| {
        workspace.write("driftbook.toml", format!("[history]\nremote = {remote:?}"));
        workspace.line("history push")
    };
    for (remote, words) in [
        ("ext::touch ran#history", "no address of a git repository"),
        ("--upload-pack=touch ran#history", "no address of a git repository"),
        ("origin#--force", "cannot name the branch"),
        ("inner.git#history", "only a remote that your clone has"),
        (&format!("{server}/shop.git#history"), "only a remote that your clone has"),
        ("upstream#history", "git has no remote \"upstream\""),
        ("origin", "REPOSITORY#BRANCH"),
    ] {
        push(remote).exits(2).says(words);
    }
    assert!(!workspace.root().join("ran").exists());
    push("origin#history").exits(0).says("Pushed 1 run");
    push(&format!("{bare}#history")).exits(0).says("nothing new");

    workspace.line("--offline history pull origin#history").exits(0);
    let address = format!("{}/shop.git#history", server.replace("//", "//me:hunter2@"));
    workspace.run(&["--offline", "history", "pull", &address]).exits(4).says("offline");
    let missing = workspace.run(&["history", "pull", &address]).exits(4).says("not found");
    assert!(!missing.err.contains("hunter2"), "{}", missing.err);
}
