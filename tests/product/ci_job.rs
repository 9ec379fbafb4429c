//! `ci`, as a team uses it: clones and CI machines around a bare repository, with stand-ins for the comments.
#![cfg(unix)]

use std::{fs, path::Path};

use crate::{
    measuring::{commit, slowed},
    reporting::showing,
    stand_in::forge::{Forge, READ_ONLY, TOKEN},
    workspace::{Ran, Workspace},
};

const CI: &str = "ci results --fail-on warning --comment";

fn clone(origin: &Path) -> Workspace {
    let mut clone = Workspace::new();
    let programs = std::env::var("PATH").unwrap();
    let git = std::env::split_paths(&programs).map(|own| own.join("git")).find(|own| own.is_file());
    // Git starts a shell and its own helpers to reach another repository.
    clone.variables.push(("PATH", git.unwrap().parent().unwrap().display().to_string()));
    fs::remove_file(clone.root().join("driftbook.toml")).unwrap();
    clone.git(&["clone", origin.to_str().unwrap(), "."]);
    clone
}

/// Simulated: `Parse` takes `cost`, and `noise` tells one run from another.
fn measure(machine: &Workspace, cost: usize, noise: usize) {
    let [parse, sort] = [cost + noise * 7 % 11, 5000 + noise];
    let text = format!("BenchmarkParse 100 {parse} ns/op\nBenchmarkSort 100 {sort} ns/op\n");
    machine.write("results/bench.txt", text);
}

struct Team {
    origin: tempfile::TempDir,
    forge: Forge,
    runs: usize,
}

impl Team {
    /// A fresh machine with `branch` checked out, which is merged with main for a pull request.
    fn machine(&self, branch: &str, token: &str) -> Workspace {
        let mut machine = clone(self.origin.path());
        let mut variables = vec![("GITHUB_REF", "refs/heads/main".to_owned())];
        if branch != "main" {
            machine.git(&["checkout", "--detach"]);
            machine.git(&["merge", "--no-ff", "--message=Merge", &format!("origin/{branch}")]);
            variables = vec![
                ("GITHUB_REF", "refs/pull/12/merge".into()),
                ("GITHUB_HEAD_REF", branch.into()),
                ("GITHUB_BASE_REF", "main".into()),
            ];
        }
        variables.extend([
            ("GITHUB_SHA", machine.git(&["rev-parse", "HEAD"])),
            ("GITHUB_API_URL", format!("{}/api", self.forge.origin)),
            ("GITHUB_REPOSITORY", "shop/shop".into()),
            ("GITHUB_TOKEN", token.into()),
            ("GITHUB_STEP_SUMMARY", "summary.md".into()),
        ]);
        machine.variables.extend(variables);
        machine
    }

    fn attempt(&mut self, machine: &Workspace, cost: usize) -> Ran {
        self.runs += 1;
        measure(machine, cost, self.runs);
        machine.line(CI)
    }

    fn job(&mut self, branch: &str, cost: usize) -> Ran {
        self.attempt(&self.machine(branch, TOKEN), cost)
    }

    fn history(&self, clone: &Workspace) -> String {
        clone.git(&["ls-remote", self.origin.path().to_str().unwrap(), "driftbook-history"])
    }
}

fn push(clone: &Workspace, file: &str, text: &str) {
    commit(clone, file, text);
    clone.git(&["push", "origin", "HEAD"]);
}

#[test]
fn a_team_goes_from_an_empty_history_through_a_regression_and_a_decision_to_a_green_job() {
    let mut team = Team { origin: tempfile::tempdir().unwrap(), forge: Forge::github(), runs: 0 };
    Workspace::new().git(&[
        "init",
        "--bare",
        "--initial-branch=main",
        team.origin.path().to_str().unwrap(),
    ]);
    let maintainer = clone(team.origin.path());
    maintainer.git(&["checkout", "-B", "main"]);
    maintainer.line("init --ci github").exits(0).says(".github/workflows/driftbook.yml");
    assert!(maintainer.read("driftbook.toml").contains(r#"ignore_tags = ["cpu"]"#));
    push(&maintainer, "code", "0");
    let author = clone(team.origin.path());
    author.git(&["checkout", "-b", "check"]);
    push(&author, "check", "slow");

    team.job("check", 1300).exits(0).says("no history of main");
    assert!(team.forge.comment().contains("No history to judge by yet"));
    let strict = team.machine("check", TOKEN);
    measure(&strict, 1300, 0);
    strict.line("ci results --strict").exits(2).says("could have gone unseen");
    assert_eq!(team.history(&author), "");
    for number in 1..=10 {
        push(&maintainer, "code", &number.to_string());
        team.job("main", 1000).exits(0);
    }
    let history = team.history(&author);
    maintainer.line("history pull").exits(0);
    assert_eq!(maintainer.count_runs(), 10);

    // A rerun clears a spike, and confirms a regression.
    let machine = team.machine("check", TOKEN);
    team.attempt(&machine, 1300).exits(1);
    team.attempt(&machine, 1000).exits(0);
    assert!(team.forge.comment().contains("### No regression found"));
    team.forge.copy_comment();
    let machine = team.machine("check", TOKEN);
    team.attempt(&machine, 1300).exits(1);
    team.attempt(&machine, 1300).exits(1);
    let comment = team.forge.comment();
    assert!(showing(&comment).contains("### Failed: 1 critical regression"), "{comment}");
    assert!(comment.contains("The 2 new runs confirm each other"), "{comment}");
    assert!(machine.read("summary.md").contains(comment.split_once('\n').unwrap().1));

    let fork = team.machine("check", READ_ONLY);
    team.attempt(&fork, 1300).exits(1).says("warning: no comment: GitHub answered HTTP 403");
    team.attempt(&fork, 1000).exits(0);
    assert_eq!(team.forge.comment(), comment);

    // The author pastes the comment's commands. The decision outlives the push, but not a much larger regression.
    let commands = comment.split_once("```sh\n").unwrap().1.split_once("```").unwrap().0;
    let mut shell = author.program("sh");
    shell.env("PATH", std::env::var_os("PATH").unwrap()).args(["-ec", commands]);
    Ran::from(shell.output().unwrap()).exits(0);
    push(&author, "check", "slow, and decided");
    team.job("check", 1320).exits(0);
    assert!(team.forge.comment().contains("### No open regression; 1 already triaged"));
    team.job("check", 2000).exits(1).says("well beyond what triage/");
    assert_eq!(team.history(&author), history);

    maintainer.git(&["pull", "--no-rebase", "--no-edit", "origin", "check"]);
    let behind = maintainer.git(&["rev-parse", "HEAD^1"]);
    for number in 11..=14 {
        maintainer.git(&["push", "origin", "main"]);
        let ran = team.job("main", 1300).exits(0);
        assert!(number < 14 || ran.out.contains("(expected)"), "{ran:?}");
        commit(&maintainer, "code", &number.to_string());
    }

    // The merged decision excuses no later change.
    author.git(&["pull", "--no-rebase", "--no-edit", "origin", "main"]);
    push(&author, "check", "slower still");
    team.job("check", 1700).exits(1);

    // A change that is built on the fast main is judged by that, whatever main has become since.
    let machine = team.machine("check", TOKEN);
    machine.git(&["checkout", "--detach", &behind]);
    team.attempt(&machine, 1300).exits(1);
    let comment = team.forge.comment();
    assert!(
        comment.contains(&format!("up to the merge base {} (10 runs)", &behind[..7])),
        "{comment}"
    );

    // A broken file takes the old verdict away.
    machine.write("results/bench.json", r#"{"context": {}, "benchmarks": [{"name": "#);
    machine.line("ci results/bench.json --comment").exits(2);
    assert!(team.forge.comment().contains("### No verdict"));
}

fn on_gitlab(workspace: &mut Workspace, forge: &Forge) {
    workspace.variables = vec![
        ("CI_COMMIT_SHA", workspace.git(&["rev-parse", "HEAD"])),
        ("CI_COMMIT_REF_NAME", "check".into()),
        ("CI_MERGE_REQUEST_IID", "12".into()),
        ("CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "main".into()),
        ("CI_MERGE_REQUEST_PROJECT_ID", "5".into()),
        ("CI_API_V4_URL", format!("{}/api", forge.origin)),
        ("GITLAB_TOKEN", TOKEN.into()),
    ];
}

#[test]
fn a_merge_request_on_gitlab_keeps_one_note_and_a_decision_made_with_triage_outlives_a_push() {
    let (mut workspace, forge) = (slowed(), Forge::gitlab());
    workspace.write(".gitignore", "results\n*.md");
    for number in 0..10 {
        let hash = commit(&workspace, "code", &number.to_string());
        measure(&workspace, 1000, number);
        workspace.line(&format!("import results --branch main --commit {hash}")).exits(0);
    }
    workspace.git(&["checkout", "-b", "check"]);
    commit(&workspace, "check", "slow");
    on_gitlab(&mut workspace, &forge);
    measure(&workspace, 1300, 10);
    let report = workspace.line(&format!("{CI} --summary report.md --format json")).exits(1).json();
    assert!(workspace.read("report.md").starts_with("### Failed"));
    forge.copy_comment();

    workspace
        .line(&format!("findings triage {} expected", report["events"][0]["id"].as_str().unwrap()))
        .exits(0);
    commit(&workspace, "check", "decided");
    on_gitlab(&mut workspace, &forge);
    measure(&workspace, 1310, 11);
    workspace.line(CI).exits(0);
    assert!(forge.comment().contains("1 already triaged"));
}

#[test]
fn measure_comments_too() {
    let (mut workspace, forge) = (slowed(), Forge::gitlab());
    on_gitlab(&mut workspace, &forge);
    workspace.line("measure HEAD~1 HEAD --fail-on warning --comment -- sh bench.sh").exits(1);
    assert!(showing(&forge.comment()).contains("### Failed: 1 "));
}

#[test]
fn init_overwrites_no_workflow_and_ci_needs_a_job() {
    let workspace = Workspace::new();
    workspace.write(".gitlab-ci.yml", "mine");
    workspace.write(".github/workflows/driftbook.yml", "mine");
    workspace.line("init --ci github").exits(2).says("is already there");
    workspace.line("init --ci gitlab").exits(0).says("include: .gitlab/driftbook.yml");
    assert_eq!(
        [".gitlab-ci.yml", ".github/workflows/driftbook.yml"].map(|name| workspace.read(name)),
        ["mine"; 2]
    );
    let workflow = workspace.read(".gitlab/driftbook.yml");
    let line = workflow.lines().find_map(|line| line.strip_prefix("    - driftbook ")).unwrap();
    workspace.line(line).exits(2).says("this is no CI job");
}
