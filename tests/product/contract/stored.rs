//! Workspaces and bundles that released versions wrote, in `tests/contract/vN`. They are never rewritten.

use std::{
    env,
    fs::{self, File},
    path::{Path, PathBuf},
};

use serde_json::{Map, Value, json};

use super::{PAID, filled_workspace};
use crate::{
    mending::{damage, store},
    samples::hash,
    workspace::{Workspace, column},
};

const VIEWS: [&str; 9] = [
    "benchmark_samples",
    "profile_stacks",
    "profile_functions",
    "test_cases",
    "test_results",
    "ci_analysis_us.junit",
    "ci_analysis_us.jobs",
    "review_rows",
    "runs",
];
const LISTS: [&str; 8] = [
    "runs",
    "findings --all",
    "rule",
    "cache",
    "mirror",
    "query show shop/paid",
    "query history",
    PAID,
];

fn versions() -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/contract");
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let versions: Vec<_> = entries.filter(|path| path.is_dir()).collect();
    assert!(!versions.is_empty());
    versions
}

fn views(workspace: &Workspace) -> Value {
    VIEWS.iter().map(|view| (*view, workspace.sql(&format!("FROM {view} ORDER BY ALL")))).collect()
}

/// All that was stored, as the commands give it. The lists come first, since asking adds to the history.
fn contents(workspace: &Workspace) -> Value {
    let mut all: Map<_, _> = LISTS
        .iter()
        .map(|line| ((*line).into(), workspace.json(&format!("--offline {line}"))))
        .collect();
    let spending = workspace.json("spend");
    all.insert("charges".into(), spending["charges"].clone());
    all.insert("policy".into(), spending["policy"].clone());
    all.insert("sources".into(), column(&workspace.json("--offline source list"), "url"));
    all.insert("views".into(), views(workspace));
    all.into()
}

/// A later version may add fields, and nothing else.
#[track_caller]
fn assert_holds(now: &Value, then: &Value, place: &str) {
    match (now, then) {
        (Value::Object(now), Value::Object(then)) => then.iter().for_each(|(key, then)| {
            let now = now.get(key).unwrap_or_else(|| panic!("{place}.{key} is gone"));
            assert_holds(now, then, &format!("{place}.{key}"));
        }),
        (Value::Array(now), Value::Array(then)) if now.len() == then.len() => {
            now.iter()
                .zip(then)
                .for_each(|(now, then)| assert_holds(now, then, &format!("{place}[]")));
        }
        _ => assert_eq!(now, then, "{place}"),
    }
}

fn unpacked(file: &Path) -> Workspace {
    let workspace = Workspace::new();
    let archive = zstd::Decoder::new(File::open(file).unwrap());
    tar::Archive::new(archive.unwrap()).unpack(workspace.root().parent().unwrap()).unwrap();
    workspace
}

fn expected(version: &Path) -> Value {
    let bytes = zstd::decode_all(File::open(version.join("contents.json.zst")).unwrap());
    serde_json::from_slice(&bytes.unwrap()).unwrap()
}

/// Writes a new version's folder. It has the user's settings too, and no result that lasts only a day.
fn freeze(version: &Path) {
    fs::create_dir(version).expect("a version is frozen once");
    let workspace = filled_workspace();
    fs::rename(workspace.root().join("notes.driftbook"), workspace.home().join("notes.driftbook"))
        .unwrap();
    fs::copy(workspace.home().join("notes.driftbook"), version.join("notes.driftbook")).unwrap();
    for entry in fs::read_dir(workspace.root().join(".driftbook/results")).unwrap().flatten() {
        if entry.file_name().to_string_lossy().starts_with("local-") {
            fs::remove_file(entry.path()).unwrap();
        }
    }
    let mut archive = tar::Builder::new(Vec::new());
    archive.mode(tar::HeaderMode::Deterministic);
    archive.append_dir_all("shop-perf", workspace.root()).unwrap();
    archive.append_dir_all("home/.config", workspace.home().join(".config")).unwrap();
    let write =
        |name, bytes: &[u8]| fs::write(version.join(name), zstd::encode_all(bytes, 19).unwrap());
    write("workspace.tar.zst", &archive.into_inner().unwrap()).unwrap();
    write("contents.json.zst", contents(&workspace).to_string().as_bytes()).unwrap();
}

/// `FREEZE=v2` first adds what this build writes, under that name.
#[test]
fn every_released_workspace_opens_whole_and_carries_on() {
    if let Some(name) = env::var_os("FREEZE") {
        freeze(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/contract").join(name));
    }
    for version in versions() {
        let (workspace, then) = (unpacked(&version.join("workspace.tar.zst")), expected(&version));
        assert_holds(&contents(&workspace), &then, "$");
        workspace.line("doctor --check").exits(0);
        shows_the_notes(&workspace);

        // Ids are stored too: of runs, of the findings that were triaged, and of kept replies.
        workspace.line("import history.csv ci").exits(0).says("Imported 0 runs");
        let triaged = |findings: &Value| column(&findings["findings"], "triage").to_string();
        assert!(triaged(&workspace.json("scan")).contains("expected"));
        workspace.line("--offline review 7").exits(0).says("+30");

        damage(&workspace, Vec::clear);
        workspace.line("doctor").exits(0);
        assert_holds(&views(&workspace), &then["views"], "rebuilt");
    }
}

/// From the pins, so the local table has what the store had then.
#[track_caller]
fn shows_the_notes(workspace: &Workspace) {
    workspace.line("--offline notebook export notes --to report.md").exits(0);
    let report = workspace.read("report.md");
    for words in ["What we saw.", "| parse |", "from the warehouse", ".svg", "Supports"] {
        assert!(report.contains(words), "no {words} in\n{report}");
    }
}

#[test]
fn every_released_bundle_opens_whole_in_an_empty_workspace() {
    for version in versions() {
        let workspace = Workspace::new();
        workspace
            .run(&["notebook", "unpack", version.join("notes.driftbook").to_str().unwrap()])
            .exits(0);
        shows_the_notes(&workspace);
    }
}

/// Format 1 imported twenty simulated days through three overwritten files, of which one has two hosts and no commits.
/// It then removed day 3, scanned, saved a comparison, and marked every finding as expected. Only `kept.txt` is left.
fn with_files_gone() -> (Workspace, Value) {
    let workspace = unpacked(
        &Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/contract/v1/files-gone.tar.zst"),
    );
    let then = serde_json::from_str(&workspace.read("expected.json")).unwrap();
    (workspace, then)
}

#[test]
fn runs_of_format_1_whose_files_are_gone_keep_their_ids_their_series_and_their_decisions() {
    let (workspace, then) = with_files_gone();
    let sorted = |findings: &Value| {
        let mut all: Vec<_> = findings
            .as_array()
            .unwrap()
            .iter()
            .map(|own| format!("{} {}", own["id"], own["triage_note"]))
            .collect();
        all.sort();
        all
    };
    workspace.line("runs").exits(0).says("upgraded to format 2");
    assert_holds(&workspace.findings(), &then["findings"], "findings");
    assert!(workspace.read("driftbook.toml").contains(r#"hosts = ["fast", "slow"]"#));

    for line in
        ["doctor --check", "scan --fail-on warning", &format!("runs rm {}", hash(12)), "undo"]
    {
        workspace.line(line).exits(0);
        assert_eq!(sorted(&workspace.findings()), sorted(&then["findings"]), "{line}");
    }
    fs::remove_file(store(&workspace)).unwrap();
    assert_holds(&workspace.json("runs"), &then["runs"], "runs");
    assert_holds(
        &workspace.sql("FROM benchmark_samples ORDER BY ALL"),
        &then["samples"],
        "samples",
    );
    assert_eq!(sorted(&workspace.findings()), sorted(&then["findings"]));
    workspace.line("import kept.txt").exits(0).says("Imported 0 runs");
}

#[test]
fn a_store_of_format_1_that_was_lost_before_the_upgrade_is_no_empty_history() {
    let (workspace, then) = with_files_gone();
    fs::remove_file(store(&workspace)).unwrap();
    let ran = workspace.line("runs --format json").exits(0).says("the store lacks 78 runs");
    assert_holds(&ran.json(), &json!([then["runs"][0]]), "runs");
}
