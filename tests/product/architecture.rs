//! Which crate may know which, and which has the programs.

use std::process::Command;

use serde_json::Value;

const MIDDLE: [&str; 9] =
    ["analysis", "archive", "formats", "git", "notebook", "remote", "runner", "sql", "store"];

const INTEGRATIONS: [&str; 3] = ["clickhouse-review", "openshift", "zstack"];

/// Each library with the only crates that may use it.
const KEPT_IN: [(&str, &[&str]); 6] = [
    ("duckdb", &["driftbook-store"]),
    ("rusqlite", &["driftbook-store"]),
    ("reqwest", &["driftbook-remote"]),
    ("keyring", &["driftbook-remote"]),
    ("tauri", &["driftbook"]),
    ("clap", &["driftbook", "driftbook-cli"]),
];

fn may_use(user: &str, used: &str) -> bool {
    let Some(used) = used.strip_prefix("driftbook-") else {
        return KEPT_IN.iter().all(|(library, users)| *library != used || users.contains(&user));
    };
    match user.strip_prefix("driftbook-") {
        None => ["cli", "workbench"].contains(&used),
        Some("cli") => used == "workbench",
        Some("workbench") => {
            used == "model" || MIDDLE.contains(&used) || INTEGRATIONS.contains(&used)
        }
        Some(user) if INTEGRATIONS.contains(&user) => {
            ["analysis", "formats", "model", "remote", "sql"].contains(&used)
        }
        Some(user) => MIDDLE.contains(&user) && used == "model",
    }
}

fn packages(manifest: &str) -> Vec<Value> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["metadata", "--no-deps", "--offline", "--format-version=1"]);
    let output = cargo.args(["--manifest-path", manifest]).output().unwrap();
    let metadata: Value = serde_json::from_slice(&output.stdout).unwrap();
    metadata["packages"].as_array().unwrap().clone()
}

#[test]
fn one_package_has_binaries_so_that_installing_from_git_needs_no_name() {
    let all = [packages("Cargo.toml"), packages("fuzz/Cargo.toml")].concat();
    let has_binary = |package: &&Value| {
        package["targets"].as_array().unwrap().iter().any(|target| target["kind"][0] == "bin")
    };
    let names: Vec<_> = all.iter().filter(has_binary).map(|package| &package["name"]).collect();
    assert_eq!(names, ["driftbook"]);
}

#[test]
fn dependencies_point_one_way_and_databases_and_the_network_stay_in_their_crates() {
    let packages = packages("Cargo.toml");
    assert_eq!(
        packages.len(),
        MIDDLE.len() + INTEGRATIONS.len() + 4,
        "a new crate needs its place here"
    );
    for package in &packages {
        let dependencies = package["dependencies"].as_array().unwrap();
        for used in dependencies.iter().filter(|used| used["kind"] != "dev") {
            let [user, used] = [package, used].map(|own| own["name"].as_str().unwrap());
            assert!(may_use(user, used), "{user} must not use {used}");
        }
    }
}
