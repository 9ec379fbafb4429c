//! Commits: one id for each, their order, their details, and git's names for them.
#![cfg(unix)]

use serde_json::json;

use crate::{
    ci_history::with_github,
    samples::{encode, go},
    workspace::{Workspace, column},
};

/// Forty commits of one time, as after a rebase. Every second one is measured, and the 25th is the slow one.
fn rebased() -> (Workspace, Vec<String>) {
    let mut workspace = Workspace::new();
    workspace.variables.push(("GIT_COMMITTER_DATE", "2026-05-01T12:00:00Z".into()));
    workspace.git(&["init", "--initial-branch=main"]);
    workspace.git(&["remote", "add", "origin", "https://user:secret@example.com/shop/app.git"]);
    let commit = |number: usize| {
        workspace.git(&["commit", "--allow-empty", "--message", &format!("Change {number}")]);
        let hash = workspace.git(&["rev-parse", "HEAD"]);
        if number.is_multiple_of(2) {
            workspace.write(format!("r/{}.txt", &hash[..9]), encode(number, 24));
        }
        hash
    };
    let hashes = (0..40).map(commit).collect();
    (workspace, hashes)
}

#[test]
fn rebased_commits_are_in_the_order_of_their_ancestry_and_show_their_subjects() {
    let (workspace, hashes) = rebased();
    let workspace = workspace.with_git();
    workspace.line("import r --branch main").exits(0).says("Change 24");
    let found = workspace.findings();
    assert_eq!(
        column(&column(&found, "at"), "range"),
        json!([{"from": hashes[22], "to": hashes[24]}])
    );
    assert_eq!(found[0]["confidence"], "high");

    let id = found[0]["id"].as_str().unwrap();
    workspace.line("findings").says("1 May 2026 · one of 2 commits");
    for line in [
        "runs",
        "trend Encode",
        "findings --format csv",
        "findings --format md",
        &format!("findings show {id}"),
    ] {
        workspace.line(line).exits(0).says("Change 24").says("2026-05-01");
    }
    assert_eq!(
        workspace.sql(&format!("FROM commits WHERE commit_sha = '{}'", hashes[24])),
        json!([{
            "commit_sha": hashes[24], "time": "2026-05-01 12:00:00", "subject": "Change 24", "author": "Test Author",
            "url": format!("https://example.com/shop/app/commit/{}", hashes[24]), "parents": [hashes[23]], "runs": 1,
        }])
    );
}

#[test]
fn without_git_no_commit_of_a_rebase_is_blamed_surely_and_a_scan_with_git_mends_that() {
    let (workspace, hashes) = rebased();
    workspace
        .line("import r --branch main --commit-time 2026-05-01T12:00:00Z")
        .exits(0)
        .says("share a time");
    assert!(!column(&workspace.findings(), "confidence").to_string().contains("high"));
    let found = &workspace.with_git().json("scan")["findings"];
    assert_eq!(
        (column(&column(found, "at"), "commit"), &found[0]["confidence"]),
        (json!([hashes[24]]), &json!("high"))
    );
}

#[test]
fn revisions_and_ranges_name_sides() {
    let (workspace, hashes) = rebased();
    let workspace = workspace.with_git();
    workspace.line("import r").exits(0);
    let sides = |names: &str| {
        let report = workspace.json(&format!("compare {names}"));
        json!([
            report["base"]["runs"],
            report["new"]["runs"],
            report["findings"][0]["at"]["commit"]
        ])
    };
    assert_eq!(sides("main~17 HEAD~15"), json!([1, 1, hashes[24]]));
    assert_eq!(sides("main~17..main~1"), json!([1, 1, hashes[38]]));
    assert_eq!(sides("main~27..main~17 main~17.."), json!([5, 8, hashes[24]]));
    workspace
        .line("compare main~3 main")
        .exits(2)
        .says(&format!("main is the commit {}, and no run", &hashes[39][..7]));
    workspace.line("compare main~1").exits(2).says("nothing to compare main~1 with");

    workspace.write("bench.txt", go(&[("Encode", 131.0)]));
    assert_eq!(
        workspace.json("import bench.txt --commit HEAD")["imported"][0]["commit_sha"],
        hashes[39]
    );
}

#[test]
fn a_short_and_a_full_hash_are_one_commit_whichever_comes_first() {
    let full = "9f3c1ab04d1e2f3a4b5c6d7e8f9012345678abcd";
    for order in [[&full[..7], full], [full, "9F3C1AB"]] {
        let workspace = Workspace::new();
        for (commit, nanoseconds) in order.into_iter().zip([100.0, 101.0]) {
            workspace.write("bench.txt", go(&[("Sort", nanoseconds)]));
            workspace.line(&format!("import bench.txt --commit {commit}")).exits(0);
        }
        workspace
            .line(&format!("import bench.txt --commit {}", order[0]))
            .exits(0)
            .says("Imported 0 runs");
        assert_eq!(
            workspace.sql("SELECT commit_sha, runs FROM commits"),
            json!([{"commit_sha": full, "runs": 2}])
        );
        workspace.line("runs rm 9f3c1ab").exits(0).says("Removed 2 runs");
    }
}

#[test]
fn a_number_is_not_short_for_another() {
    let workspace = Workspace::new();
    workspace.write("h.csv", "commit,parse (ms)\n1001,1.5\n20015,2.5\n");
    workspace.line("import h.csv").exits(0);
    for name in ["10015", "2001"] {
        workspace.line(&format!("runs rm commit:{name}")).exits(2);
    }
    workspace.line("runs rm 1001").exits(0).says("Removed 1 run");
}

#[test]
fn a_published_history_and_github_describe_their_commits() {
    let (workspace, _) = with_github(5);
    workspace.line("fetch gh").exits(0);
    let commit = json!({"id": "abcdef1", "message": "Cache prices\n\nThey were slow.", "author": {"name": "Test Author"}, "url": "https://example.com/c/1"});
    let entry = json!({"commit": commit, "date": 1_777_000_000_000_u64, "tool": "go", "benches": [{"name": "A", "value": 5, "unit": "ns/op"}]});
    workspace.write(
        "data.js",
        format!(
            "window.BENCHMARK_DATA = {}",
            json!({"lastUpdate": 1, "entries": {"suite": [entry]}})
        ),
    );
    workspace.line("import data.js").exits(0);
    let commits = workspace.sql("SELECT subject, author, url FROM commits ORDER BY subject");
    assert_eq!(column(&commits, "subject"), json!(["Cache prices", "Change 3", "Change 4"]));
    assert_eq!(column(&commits, "author"), json!(vec!["Test Author"; 3]));
    assert_eq!(commits[1]["url"], format!("https://example.com/shop/app/commit/{:040}", 3));
}

#[test]
fn a_run_records_the_machine_that_its_file_or_its_job_names() {
    let mut workspace = Workspace::new();
    workspace.variables = vec![("GITHUB_SHA", "abcdef1".into()), ("RUNNER_OS", "macOS".into())];
    workspace.write("r/go.txt", format!("cpu: Xeon 8375C\n{}", go(&[("Sort", 100.0)])));
    workspace.write(
        "r/google.json",
        json!({"context": {"num_cpus": 8}, "benchmarks": [{"name": "A", "real_time": 1}]})
            .to_string(),
    );
    workspace.line("import r").exits(0);
    assert_eq!(
        workspace.sql("SELECT cpu, cores, system FROM runs ORDER BY source"),
        json!([{"cpu": "Xeon 8375C", "cores": null, "system": "linux"}, {"cpu": null, "cores": 8, "system": "darwin"}])
    );
}

#[test]
#[cfg(unix)]
fn a_relative_revision_is_stored_as_its_hash_or_refused() {
    let workspace = rebased().0.with_git();
    workspace.write("late.txt", "BenchmarkLate-8 100 5 ns/op\n");
    workspace.line("import late.txt --commit mian~1").exits(2).says("git does not know mian~1");
    let hash = workspace.git(&["rev-parse", "main~1"]);
    let imported = workspace.json("import late.txt --commit main~1");
    assert_eq!(imported["imported"][0]["commit_sha"], hash.trim());
    workspace.line("imports").exits(0).says(&format!("import late.txt --commit {}", &hash[..7]));
}
