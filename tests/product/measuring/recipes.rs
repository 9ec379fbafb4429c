//! A recipe runs only once this user has approved its very text.

use std::fs;

use super::slowed;
use crate::workspace::Workspace;

const RECIPE: &str = "[recipes.parse]\nbuild = 'echo >> ~/ran'\ncommand = 'sh bench.sh'\n";
const MEASURE: &str = "measure HEAD~1 HEAD --recipe parse";

fn is_refused(workspace: &Workspace, line: &str) {
    fs::remove_file(workspace.home().join("ran")).ok();
    workspace.line(line).exits(3).says("you have not approved").says("build: echo >> ~/ran");
    assert!(!workspace.home().join("ran").exists());
}

#[test]
fn an_approval_is_the_users_own_and_holds_for_one_text_in_one_workspace() {
    let workspace = slowed();
    workspace.write("driftbook.toml", RECIPE);
    is_refused(&workspace, MEASURE);
    is_refused(&workspace, &format!("{MEASURE} -- true"));

    workspace.line("recipe approve parse").exits(0).says("command: sh bench.sh");
    assert_eq!(workspace.read("driftbook.toml"), RECIPE);
    workspace.line(MEASURE).exits(0).says("1 regression");

    workspace.write("clone/driftbook.toml", RECIPE);
    is_refused(&workspace, &format!("{MEASURE} -w clone"));
    workspace.write("driftbook.toml", format!("{RECIPE}profile = 'true'\n"));
    is_refused(&workspace, MEASURE);
    workspace.write("driftbook.toml", RECIPE);
    workspace.line("recipe revoke parse").exits(0);
    is_refused(&workspace, MEASURE);
}

#[test]
fn a_job_approves_a_text_by_its_digest_and_nothing_is_remembered() {
    let workspace = slowed();
    workspace.write("driftbook.toml", RECIPE);
    let digest = workspace.json("recipe list")[0]["digest"].take();
    let line = format!("{MEASURE} --approve {}", digest.as_str().unwrap());
    workspace.line(&line).exits(0).says("1 regression");
    is_refused(&workspace, MEASURE);
    workspace.write("driftbook.toml", RECIPE.replace("sh bench", "sh  bench"));
    is_refused(&workspace, &line);
}

#[test]
fn a_recipe_that_would_show_as_other_than_it_runs_is_refused() {
    let workspace = slowed();
    workspace.write("driftbook.toml", "[recipes.parse]\ncommand = \"false\\rtrue\"\n");
    workspace
        .line("recipe approve parse")
        .exits(2)
        .says("driftbook.toml")
        .says("control character");
}
