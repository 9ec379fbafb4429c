//! Histories, from files to the inbox.

use serde_json::{Value, json};

use crate::{
    samples::go,
    workspace::{Workspace, column},
};

/// A run a day, on two machines of which the second takes twice as long. `parse` slows by 30% on day 20.
pub fn history(days: usize) -> String {
    let row = |run: usize| {
        let (day, machine) = (run / 2, run % 2);
        let [parse, sort] = [if day < 20 { 100.0 } else { 130.0 }, 50.0]
            .map(|level: f64| (level + (day * 7 % 5) as f64 / 4.0) * (1.0 + machine as f64));
        format!("{},c{day},main,m{machine},{parse},{sort}\n", 1_777_000_000 + day * 86_400)
    };
    format!(
        "time,commit,branch,machine,parse (ns),sort (ns)\n{}",
        (0..2 * days).map(row).collect::<String>()
    )
}

pub fn with_history(days: usize) -> Workspace {
    let workspace = Workspace::new();
    workspace.write("history.csv", history(days));
    workspace.line("import history.csv").exits(0);
    workspace
}

#[test]
fn a_history_that_grows_adds_only_its_new_runs_and_keeps_ids_and_triage() {
    let workspace = with_history(21);
    let first =
        workspace.line("scan --fail-on warning --format json").exits(0).json()["findings"].clone();
    assert_eq!(column(&first, "change"), json!(["inconclusive", "inconclusive"]));
    assert!(
        ["parse (machine=m0)", "parse (machine=m1)"]
            .iter()
            .all(|title| column(&first, "title").to_string().contains(title))
    );

    workspace.write("history.csv", history(30));
    workspace
        .line("import history.csv")
        .exits(0)
        .says("Imported 18 runs. Already stored: 42 runs.");
    let second =
        workspace.line("scan --fail-on critical --format json").exits(1).json()["findings"].clone();
    let ids = |findings: &Value| {
        findings
            .as_array()
            .unwrap()
            .iter()
            .map(|one| one["id"].as_str().unwrap().to_owned())
            .collect::<std::collections::BTreeSet<_>>()
    };
    assert_eq!(
        (ids(&second), &second[0]["at"]["range"]),
        (ids(&first), &json!({"from": "c19", "to": "c20"}))
    );
    workspace
        .line(&format!("findings show {}", second[0]["id"].as_str().unwrap()))
        .says("p05 to p95")
        .says("× their p50")
        .says("95% interval");

    let id = second[0]["id"].as_str().unwrap();
    workspace.line(&format!("findings triage {id} expected --link not-one")).exits(2);
    workspace
        .line(&format!("findings triage {id} expected --group --link https://example.com/1"))
        .exits(0);
    workspace.line("scan --fail-on warning").exits(0);
    assert_eq!(
        workspace.sql("SELECT DISTINCT triage, triage_link FROM findings"),
        json!([{"triage": "expected", "triage_link": "https://example.com/1"}])
    );

    let colleague = with_history(40);
    workspace.decisions().iter().for_each(|(name, text)| _ = colleague.write(name, text));
    colleague.line("scan --fail-on warning").exits(0).says("regression (expected)");
    assert_eq!(colleague.json("scan --since 2026-05-20")["findings"], json!([]));
    assert_eq!(colleague.json("findings --all")["findings"].as_array().unwrap().len(), 2);
}

#[test]
fn rules_set_thresholds_direction_and_muting_by_pattern() {
    let workspace = with_history(30);
    let changes = |flags: &str| {
        column(&workspace.json(&format!("scan --tag machine=m0{flags}"))["findings"], "change")
    };
    workspace.line("rule pa* --min-effect 40").exits(0);
    assert_eq!((changes(""), changes(" --min-effect 5")), (json!([]), json!(["regression"])));
    workspace.line("rule p?rse --min-effect 10 --better higher").exits(0);
    assert_eq!(changes(""), json!(["improvement"]));
    workspace.line("rule * --mute").exits(0);
    assert_eq!(workspace.json("findings")["findings"], json!([]));
    workspace.line("scan").says("Muted by a rule: 2 findings");
    workspace.line("rule * --remove").exits(0);
    assert_eq!(column(&workspace.json("rule"), "pattern"), json!(["pa*", "p?rse"]));
}

#[test]
fn a_new_result_is_judged_against_the_like_part_of_a_branchs_history() {
    let workspace = with_history(30);
    workspace.write("pr.csv", "benchmark,value,unit\nparse,131,ns\nsort,65,ns\nfresh,1,ns\n");
    workspace.line("compare pr.csv --history main").exits(2).says("--tag KEY=VALUE");
    workspace.line("compare pr.csv --history trunk").exits(2).says("the stored branches are main");
    let report = workspace
        .line("compare pr.csv --history main --tag machine=m0 --fail-on critical --format json")
        .exits(1)
        .json();
    assert_eq!(
        (
            column(&report["findings"], "subject"),
            &report["findings"][0]["delta_text"],
            &report["added"][0]["subject"]
        ),
        (json!(["sort"]), &json!("+28.7%"), &json!("fresh"))
    );
}

#[test]
fn a_summary_beside_samples_counts_as_one_value() {
    let workspace = Workspace::new();
    let times: Vec<_> = (0..200).map(|step| 1.0 + f64::from(step) / 1e4).collect();
    workspace.write(
        "old.json",
        json!({"results": [{"command": "x", "mean": 1, "times": times}]}).to_string(),
    );
    workspace.write(
        "new.json",
        json!({"results": [{"command": "x", "mean": 2, "median": 2}]}).to_string(),
    );
    workspace
        .line("compare old.json new.json --evidence --fail-on warning")
        .exits(0)
        .says("has a summary and no raw samples")
        .says("1 and 1 samples");
}

#[test]
fn the_commit_comes_from_a_flag_else_the_file_else_the_ci_job() {
    let mut workspace = Workspace::new();
    workspace.variables =
        vec![("GITHUB_SHA", "from-job".into()), ("GITHUB_REF", "refs/heads/topic".into())];
    workspace.write("go.txt", go(&[("A", 1.0)]));
    workspace.write("py.json", r#"{"machine_info": {}, "commit_info": {"id": "from-file"}, "benchmarks": [{"fullname": "a", "stats": {"median": 1}}]}"#);
    workspace.write("old.csv", "time,a\n2026-01-01,1\n");
    for (line, commit, branch) in [
        ("py.json --commit from-flag", json!("from-flag"), Value::Null),
        ("py.json", json!("from-file"), Value::Null),
        ("go.txt", json!("from-job"), json!("topic")),
        ("go.txt --no-ci-variables", Value::Null, Value::Null),
        ("old.csv", Value::Null, Value::Null),
    ] {
        let run = &workspace.json(&format!("import {line}"))["imported"][0];
        assert_eq!((&run["commit_sha"], &run["branch"]), (&commit, &branch), "{line}");
    }
}

#[test]
fn a_criterion_folder_is_one_run_and_a_history_is_read_from_parquet_and_from_an_address() {
    let workspace = with_history(3);
    for (folder, name, time) in
        [("sort/8/new", "sort/8", 40), ("sort/8/base", "sort/8", 9000), ("a_b/new", "a:b", 60)]
    {
        let directory = folder.rsplit_once('/').unwrap().0;
        workspace.write(
            format!("criterion/{folder}/benchmark.json"),
            json!({"group_id": name, "full_id": name, "directory_name": directory}).to_string(),
        );
        workspace.write(
            format!("criterion/{folder}/sample.json"),
            json!({"iters": [2], "times": [time]}).to_string(),
        );
    }
    workspace.line("import criterion --label c").exits(0).says("Imported 1 run");
    let values = workspace.sql("SELECT benchmark, value FROM benchmark_samples JOIN runs USING (run_id) WHERE label = 'c' ORDER BY 1");
    assert_eq!(
        values,
        json!([{"benchmark": "a:b", "value": 3e-8}, {"benchmark": "sort/8", "value": 2e-8}])
    );

    workspace.sql("SELECT TIMESTAMP '2026-05-18 09:30' AS time, 'p1' AS commit, 'q' AS benchmark, 1.5::DECIMAL(4, 2) AS value, 'ms' AS unit");
    let files = std::fs::read_dir(workspace.root().join(".driftbook/results"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let newest = files.max_by_key(|path| path.metadata().unwrap().modified().unwrap()).unwrap();
    workspace.run(&["import", newest.to_str().unwrap()]).exits(0);
    let stored = workspace.sql("SELECT started_at, value FROM benchmark_samples JOIN runs USING (run_id) WHERE benchmark = 'q'");
    assert_eq!(stored, json!([{"started_at": "2026-05-18 09:30:00", "value": 0.0015}]));

    let origin = crate::stand_in::serve(|_| crate::stand_in::Reply::new(200, "", &history(4)));
    workspace
        .line(&format!("import {origin}/history.csv"))
        .exits(0)
        .says("Imported 2 runs. Already stored: 6 runs.");
}

#[test]
fn a_trend_is_listed_shown_drawn_and_reported() {
    let workspace = with_history(30);
    assert_eq!(column(&workspace.json("trend parse"), "runs"), json!([30, 30]));
    let trend = workspace.json("trend parse --tag machine=m1 --svg trend.svg");
    assert_eq!(
        (
            &trend["marks"][0]["point"],
            &trend["points"][29]["commit"],
            &trend["points"][29]["level"]
        ),
        (&json!(20), &json!("c29"), &json!(2.61e-7))
    );
    assert_eq!(workspace.read("trend.svg").matches("<circle").count(), 30);
    workspace.write(
        "investigations/t.md",
        "```trend\nbenchmark: parse\nwhere: machine=m0\n```\n\n```trend\nbenchmark: parse\n```\n",
    );
    workspace
        .line("notebook run t")
        .exits(2)
        .says("got 30% slower (100 ns → 130 ns)")
        .says("has 2 series");
}

#[test]
fn the_demos_three_findings_are_one_group_and_are_investigated_together() {
    let workspace = Workspace::new();
    workspace.line("demo").exits(0);
    assert!(!workspace.json("scan")["notes"].to_string().contains("in doubt"));
    let all = workspace.json("findings")["findings"].clone();
    let worst =
        all.as_array().unwrap().iter().find(|one| one["title"] == "Checkout/large_cart-8").unwrap();
    let group: Vec<_> =
        all.as_array().unwrap().iter().filter(|one| one["group"] == worst["group"]).collect();
    let mut signals: Vec<_> = group.iter().map(|one| one["signal"].as_str().unwrap()).collect();
    signals.sort_unstable();
    assert_eq!(signals, ["benchmark", "profile", "test"]);
    assert!(
        group
            .iter()
            .all(|one| one["evidence"].to_string().matches("coincidence in time").count() == 1)
    );
    let made = workspace.json(&format!("notebook new --finding {}", worst["id"].as_str().unwrap()));
    let text = workspace.read(&format!("investigations/{}.md", made["name"].as_str().unwrap()));
    assert!(
        ["benchmark: shop.", "```profile", "test: checkout › finishes in time"]
            .iter()
            .all(|cell| text.contains(cell)),
        "{text}"
    );
}

#[test]
fn a_filter_that_fits_no_run_is_an_error_that_names_what_is_stored() {
    let workspace = with_history(6);
    for (flags, help) in [
        ("--branch mian", "the stored branches are main"),
        ("--tag machine=m2", "the stored values of machine are m0, m1"),
        ("--tag os=linux", "no run has the tag os"),
        ("--job nightly", "import its runs with --job"),
        ("--signal benchmark --base-tag machine=m2", "m0, m1"),
        ("--signal profile --branch main", "no stored profile run has branch=main"),
    ] {
        workspace.line(&format!("scan {flags} --fail-on warning")).exits(2).says(help);
    }
}

#[test]
fn a_look_at_the_past_sees_no_later_benchmark_and_leaves_the_inbox() {
    let workspace = with_history(30);
    workspace.line("scan --fail-on warning").exits(1);
    let inbox = workspace.json("findings");
    workspace.line("scan --until 2026-05-10 --fail-on warning").exits(0).says("Found 0 changes");
    assert_eq!(workspace.json("findings"), inbox);
}

/// A run a day of one benchmark, from each day's commit and milliseconds.
fn with_days(days: u32, of_day: impl Fn(u32) -> (u32, u32)) -> Workspace {
    let rows = (0..days).map(|day| {
        let (commit, level) = of_day(day);
        format!("{},c{commit},main,{level}.{}\n", 1_777_000_000 + day * 86_400, day * 7 % 5)
    });
    let workspace = Workspace::new();
    workspace.write("days.csv", format!("time,commit,branch,a (ms)\n{}", rows.collect::<String>()));
    workspace.line("import days.csv").exits(0);
    workspace
}

#[test]
fn a_step_between_two_runs_of_one_commit_blames_no_commit() {
    let workspace = with_days(60, |day| (day / 10, if day < 35 { 100 } else { 140 }));
    let finding = &workspace.json("scan")["findings"][0];
    assert_eq!((&finding["at"]["commit"], &finding["at"]["range"]), (&json!("c3"), &Value::Null));
    assert!(finding["next_step"].as_str().unwrap().contains("machine"));
}

#[test]
fn a_comparison_says_when_the_branch_has_just_left_its_level() {
    let workspace = with_days(60, |day| (day, if (30..58).contains(&day) { 150 } else { 100 }));
    workspace.write("pr.csv", "benchmark,value,unit\na,150,ms\n");
    workspace.line("compare pr.csv --history main").exits(0).says("is at 100 ms since c58");
}

#[test]
fn namesakes_in_two_suites_have_titles_of_their_own() {
    let run = |day: u64| {
        let bench = json!({"name": "fib", "unit": "ms", "value": if day < 10 { 10 } else { 13 }});
        json!({"commit": {"id": format!("c{day}")}, "date": 1_777_000_000_000 + day * 86_400_000, "benches": [bench]})
    };
    let (workspace, runs) = (Workspace::new(), (0..20).map(run).collect::<Vec<_>>());
    workspace.write(
        "data.js",
        json!({"lastUpdate": 0, "entries": {"v2": runs, "v3": runs}}).to_string(),
    );
    workspace.line("import data.js").exits(0);
    workspace.line("scan").says("v2 › fib").says("v3 › fib");
    workspace.line("rule fib --mute").exits(0);
    workspace.line("scan").says("Muted by a rule: 2 findings");
}

#[test]
fn a_rule_cannot_be_critical_below_its_minimum_and_lists_only_what_it_sets() {
    let workspace = Workspace::new();
    workspace.line("rule a --min-effect 50 --critical-effect 5").exits(2).says("below the minimum");
    assert!(!workspace.line("rule a --min-effect 50").exits(0).out.contains("NULL"));
}

/// Twenty commits, whose files were written in another order. The fourteenth is slower, and the fifth is all digits.
fn write_results(workspace: &Workspace, name: impl Fn(usize, &str) -> String) -> Vec<String> {
    let hash = |day: usize| {
        if day == 4 { "1234567".into() } else { format!("{:x}bc{day:04}", 15 - day % 6) }
    };
    for day in (0..20).map(|step| step * 7 % 20) {
        let level = if day < 13 { 100.0 } else { 130.0 } + (day % 3) as f64 / 4.0;
        workspace.write(name(day, &hash(day)), go(&[("Encode", level)]));
    }
    (0..20).map(hash).collect()
}

#[test]
fn a_folder_of_results_is_ordered_by_the_dates_and_commits_in_its_paths() {
    let folder = |day: usize, hash: &str| format!("results/2026-05-{:02}-{hash}", day + 1);
    for is_one_by_one in [false, true] {
        let workspace = Workspace::new();
        let hashes = write_results(&workspace, |day, hash| folder(day, hash) + "/bench.txt");
        if is_one_by_one {
            for (day, hash) in hashes.iter().enumerate().rev() {
                workspace.line(&format!("import {} --commit {hash}", folder(day, hash))).exits(0);
            }
        } else {
            workspace.line("import results").exits(0).says("the commits were read from the paths");
        }
        let scanned = workspace.json("scan");
        assert_eq!(column(&column(&scanned["findings"], "at"), "commit"), json!([hashes[13]]));
        assert!(!scanned["notes"].to_string().contains("in doubt"));
        assert_eq!(workspace.sql("SELECT count(commit_sha) AS n FROM runs"), json!([{"n": 20}]));
    }
}

#[test]
fn results_whose_order_is_unknown_say_so_and_a_second_import_can_date_them() {
    let workspace = Workspace::new();
    let hashes = write_results(&workspace, |_, hash| format!("results/{hash}.txt"));
    for file in std::fs::read_dir(workspace.root().join("results")).unwrap() {
        let file = std::fs::File::options().append(true).open(file.unwrap().path()).unwrap();
        file.set_modified(std::time::UNIX_EPOCH + std::time::Duration::from_secs(1_777_000_000))
            .unwrap();
    }
    workspace.line("import results").exits(0).says("The order of 20 runs is in doubt");
    workspace.line("scan").exits(0).says("The order of 20 runs is in doubt");
    let again = format!("import results/{0}.txt --commit {0} --commit-time 2026-05-01", hashes[0]);
    workspace
        .line(&again)
        .exits(0)
        .says("Imported 0 runs. Already stored: 1 run. Metadata updated: 1 run.");
    workspace.line("import results --commit abcdef1").exits(0).says("seem to name 19 commits");
}

#[test]
fn git_says_when_a_commit_was_made() {
    let mut workspace = Workspace::new();
    workspace.variables.push(("PATH", std::env::var("PATH").unwrap()));
    workspace.variables.push(("GIT_COMMITTER_DATE", "2026-05-01T12:00:00+02:00".into()));
    let git = |line: &str| {
        crate::workspace::Ran::from(
            workspace.program("git").args(line.split(' ')).output().unwrap(),
        )
        .exits(0)
        .out
    };
    git("init");
    git("-c user.name=test -c user.email=test@example.com commit --allow-empty -m first");
    workspace.write("bench.txt", go(&[("Encode", 100.0)]));
    let imported = workspace
        .json(&format!("import bench.txt --commit {}", git("rev-parse --short HEAD").trim()));
    assert_eq!(imported["imported"][0]["commit_time"], "2026-05-01T10:00:00Z");
}

#[test]
fn until_a_day_has_all_of_that_day() {
    let workspace = with_history(30);
    // The first slow run is on 2026-05-14, at 03:06.
    for (until, findings) in [("2026-05-13", 0), ("2026-05-14T03:00", 0), ("2026-05-14", 2)] {
        let found = &workspace.json(&format!("scan --until {until}"))["findings"];
        assert_eq!(found.as_array().unwrap().len(), findings, "{until}");
    }
}
