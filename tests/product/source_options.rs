//! No source takes an option and ignores it.

use crate::workspace::Workspace;

/// Nothing listens there, and no test here gets as far as asking.
const URL: &str = "--url http://127.0.0.1:9";

#[test]
fn a_source_is_not_added_with_the_settings_of_another_kind() {
    let workspace = Workspace::new();
    for (kind, own, other) in [
        ("bigquery", "--project p", "--bucket"),
        ("clickhouse", "--user u", "--project"),
        ("perf-ci", "--auth none", "--user"),
        ("zstack", "--tenant t", "--location"),
        ("pyroscope", "--tenant t --user u", "--repo"),
        ("github", "--repo a/b", "--tenant"),
        ("gitlab", "--repo a/b/c", "--user"),
        ("prow", "--bucket b", "--artifacts-url"),
    ] {
        let add = format!("source add {kind} {kind} {URL} {own}");
        let refused = workspace.line(&format!("{add} {other} x")).exits(2);
        refused.says(&format!("a {kind} source does not take {other}"));
        assert!(!workspace.read("driftbook.toml").contains(&format!("[sources.{kind}]")));
        workspace.line(&add).exits(0);
    }
}

#[test]
fn a_fetch_refuses_the_options_of_another_kind() {
    let workspace = Workspace::new();
    for (kind, settings, options, refused) in [
        ("bigquery", "--project p", "--release 4.22 --branch main --limit 3", "--branch, --limit"),
        ("github", "--repo a/b", "--release 4.22 --detail rows", "--release, --detail"),
        ("gitlab", "--repo a/b", "--job j --workflow ci.yml", "--workflow"),
        ("prow", "--bucket b", "--job j --artifact x --fail-on warning", "--artifact, --fail-on"),
        ("pyroscope", "--tenant t", "--selector {} --job j", "--job"),
        ("zstack", "--tenant t", "--top s --since -1d --min-effect 3", "--since, --min-effect"),
    ] {
        workspace.line(&format!("source add {kind} {kind} {URL} {settings}")).exits(0);
        let ran = workspace.line(&format!("--offline fetch {kind} {options}")).exits(2);
        ran.says(&format!("a {kind} source does not take {refused}")).says("it takes --");
    }
}
