//! A run's role comes from where it came from, and never from a word in its job or its tags.

use serde_json::json;

use crate::{
    ci_history::{nightly, with_github},
    samples::{folded, go, hash, junit},
    workspace::{Workspace, column},
};

#[test]
fn no_tag_and_no_name_of_a_job_hides_runs_from_a_scan() {
    let workspace = Workspace::new();
    for day in 0..20 {
        let folder = format!("r/2026-05-{:02}-{}", day + 1, hash(day));
        workspace.write(
            format!("{folder}/cpu.folded"),
            folded(if day < 14 { 1000 } else { 3000 } + 10 * day as u32),
        );
        workspace
            .write(format!("{folder}/junit.xml"), junit(&[("pay", day < 14), ("browse", true)]));
    }
    workspace
        .line("import r --tag side=server --tag aggregation=aggregated --job aggregated-metrics")
        .exits(0);
    let mut signals: Vec<String> =
        serde_json::from_value(column(&workspace.json("scan")["findings"], "signal")).unwrap();
    signals.sort();
    assert_eq!(signals, ["profile", "test"]);
}

#[test]
fn an_aggregated_job_of_prow_is_still_left_out() {
    let workspace = Workspace::new();
    nightly("aggregated-aws", 10..20, 99)
        .iter()
        .for_each(|(name, text)| _ = workspace.write(format!("ci/{name}"), text));
    workspace.line("import ci").exits(0);
    workspace.line("scan").says("aborted or aggregated: 10 runs");
}

#[test]
fn a_pull_request_from_the_main_of_a_fork_is_not_main() {
    let github = [
        ("GITHUB_SHA", "abcdef1"),
        ("GITHUB_HEAD_REF", "main"),
        ("GITHUB_BASE_REF", "main"),
        ("GITHUB_REF", "refs/pull/12/merge"),
    ];
    let gitlab = [
        ("CI_COMMIT_SHA", "abcdef1"),
        ("CI_COMMIT_REF_NAME", "develop"),
        ("CI_MERGE_REQUEST_IID", "12"),
        ("CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "develop"),
    ];
    for variables in [github, gitlab] {
        let mut workspace = Workspace::new();
        workspace.variables = variables.map(|(name, value)| (name, value.into())).into();
        workspace.write("bench.txt", go(&[("Sort", 100.0)]));
        workspace.line("import bench.txt").exits(0);
        assert_eq!(
            workspace.sql("SELECT branch, role, tags['pr'] AS pr FROM runs"),
            json!([{"branch": "pull/12", "role": "pull_request", "pr": "12"}])
        );
    }

    let (workspace, state) = with_github(5);
    state.lock().unwrap().from_fork = Some(4);
    workspace.line("fetch gh").exits(0);
    assert_eq!(
        workspace.sql("SELECT DISTINCT branch, role FROM runs ORDER BY branch"),
        json!([{"branch": "main", "role": "main_line"}, {"branch": "other:main", "role": "pull_request"}])
    );
}
