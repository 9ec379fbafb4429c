//! The commits of an event's range, ranked with nothing run.
#![cfg(unix)]

use serde_json::{Value, json};

use crate::{
    samples::go,
    workspace::{Workspace, column},
};

fn prices(padding: usize, lookup: usize, tax: usize) -> String {
    let comments = "# a note\n".repeat(padding);
    format!(
        "{comments}class Prices:\n    def lookup(self, id):\n        return {lookup}\n\n    def tax(self, id):\n        return self.lookup(id) * {tax}\n"
    )
}

/// As `py-spy record -f raw` writes it.
fn profile(padding: usize, lookup: usize) -> String {
    let frame = |name: &str, line: usize| format!("{name} (shop/prices.py:{})", line + padding);
    let (tax, root) = (frame("tax", 6), "<module> (shop/main.py:3)");
    format!(
        "{root};{tax} 3000\n{root};{tax};{} {lookup}\n{root};render (shop/view.py:9) 4000\n",
        frame("lookup", 3)
    )
}

/// Every sixth commit is measured. Of the six up to the first slow run, the second is the cause.
fn shop() -> Workspace {
    let workspace = Workspace::new();
    workspace.git(&["init", "--initial-branch=main"]);
    workspace.git(&["remote", "add", "origin", "https://example.com/shop.git"]);
    workspace.write("bench_test.go", "func BenchmarkCheckout() {\n}\n");
    workspace.write("shop/prices.py", prices(0, 1, 1));
    workspace.git(&["add", "bench_test.go", "shop"]);
    for number in 0..=120 {
        let (subject, path, text) = match number {
            61 => ("Raise the tax", "shop/prices.py", prices(1, 1, 2)),
            62 => ("Drop the cache", "shop/prices.py", prices(1, 2, 2)),
            63 => ("Bump a library", "go.sum", "v2".into()),
            64 => (
                "Enlarge the cart",
                "bench_test.go",
                "func BenchmarkCheckout() {\n\tfill(9)\n}\n".into(),
            ),
            65 => ("Rename a view", "shop/view.py", "view".into()),
            66 => ("Fix a link", "docs/guide.md", "def lookup(): BenchmarkCheckout".into()),
            _ => ("Tidy", "shop/other.py", number.to_string()),
        };
        workspace.write(path, text);
        workspace.git(&["add", path]);
        workspace.git(&["commit", "--message", subject]);
        if number % 6 == 0 {
            let (hash, is_slow) = (workspace.git(&["rev-parse", "HEAD"]), number > 62);
            let time = if is_slow { 130.0 } else { 100.0 } + (number * 7 % 11) as f64 / 10.0;
            workspace.write(format!("r/{}/bench.txt", &hash[..12]), go(&[("Checkout", time)]));
            let lookup = if is_slow { 4000 } else { 1000 } + number;
            workspace.write(
                format!("r/{}/cpu.folded", &hash[..12]),
                profile(usize::from(is_slow), lookup),
            );
        }
    }
    let workspace = workspace.with_git();
    workspace.line("import r --branch main").exits(0);
    workspace
}

fn event(workspace: &Workspace) -> Value {
    let mut events = workspace.json("findings")["events"].take();
    assert_eq!(column(&events, "section"), json!(["attention"]), "{events:#}");
    events[0].take()
}

#[test]
fn commits_are_ranked_by_what_they_change_and_without_git_that_is_said() {
    let workspace = shop();
    let found = event(&workspace);
    let commits = &found["commits"];
    assert_eq!(
        column(commits, "subject"),
        json!([
            "Drop the cache",
            "Enlarge the cart",
            "Bump a library",
            "Rename a view",
            "Raise the tax",
            "Fix a link"
        ])
    );
    assert_eq!(column(commits, "is_measured"), json!([false, false, false, false, false, true]));
    assert_eq!(
        json!([commits[0]["files"], commits[0]["lines"], commits[0]["author"]]),
        json!([1, 2, "Test Author"])
    );
    assert!(commits[0]["url"].as_str().unwrap().starts_with("https://example.com/shop/commit/"));
    assert_eq!(found["cause_text"], "one of 6 commits, of which 5 were not measured");
    let id = found["id"].as_str().unwrap();
    for format in ["table", "md"] {
        workspace
            .line(&format!("findings show {id} --format {format}"))
            .says("changes lookup, which grew")
            .says("which names the benchmark Checkout")
            .says("changes the lock file go.sum")
            .says("changes only documents")
            .says("not measured");
    }

    let cause = || event(&workspace)["cause_text"].as_str().unwrap().to_owned();
    let (clone, git) = (workspace.home().join("clone"), workspace.root().join(".git"));
    workspace.git(&[
        "clone",
        "--depth=3",
        &format!("file://{}", workspace.root().display()),
        clone.to_str().unwrap(),
    ]);
    std::fs::remove_dir_all(&git).unwrap();
    assert!(cause().contains("no git repository here has these commits"), "{}", cause());
    std::fs::rename(clone.join(".git"), git).unwrap();
    assert!(cause().contains("this clone is shallow"), "{}", cause());
}

#[test]
fn a_comment_that_moves_every_line_changes_no_profile_and_hides_no_regression() {
    let workspace = Workspace::new();
    for (name, padding, lookup) in [("old", 0, 3000), ("commented", 1, 3010), ("slower", 1, 6000)] {
        workspace.write(name, profile(padding, lookup));
    }
    assert_eq!(workspace.json("compare old commented")["findings"], json!([]));
    let findings = workspace.json("compare old slower")["findings"].take();
    assert_eq!(column(&findings, "subject"), json!(["lookup (shop/prices.py)"]));
}
