//! Which crate may know which.

use std::process::Command;

use serde_json::Value;

const MIDDLE: [&str; 6] = ["analysis", "formats", "notebook", "remote", "sql", "store"];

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
        Some("workbench") => used == "model" || MIDDLE.contains(&used),
        Some(user) => MIDDLE.contains(&user) && used == "model",
    }
}

#[test]
fn dependencies_point_one_way_and_databases_and_the_network_stay_in_their_crates() {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["metadata", "--no-deps", "--offline", "--format-version=1"]);
    let metadata: Value = serde_json::from_slice(&cargo.output().unwrap().stdout).unwrap();
    let packages = metadata["packages"].as_array().unwrap();
    assert_eq!(packages.len(), MIDDLE.len() + 4, "a new crate needs its place here");
    for package in packages {
        let dependencies = package["dependencies"].as_array().unwrap();
        for used in dependencies.iter().filter(|used| used["kind"] != "dev") {
            let [user, used] = [package, used].map(|own| own["name"].as_str().unwrap());
            assert!(may_use(user, used), "{user} must not use {used}");
        }
    }
}
