use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::{
    samples::folded,
    stand_in::{Reply, Request, serve},
    workspace::{Workspace, column},
};

/// The subject, kind and change of each finding, and the whole report.
fn compared(base: &str, new: &str, flags: &str) -> (Vec<String>, Value) {
    let workspace = Workspace::new();
    workspace.write("base.folded", base);
    workspace.write("new.folded", new);
    let report = workspace.json(format!("compare base.folded new.folded {flags}").trim());
    (told(&report), report)
}

fn told(report: &Value) -> Vec<String> {
    let words = |finding: &Value| {
        ["subject", "kind", "change"].map(|field| finding[field].as_str().unwrap()).join(" ")
    };
    report["findings"].as_array().unwrap().iter().map(words).collect()
}

fn regressions(told: &[String]) -> Vec<&str> {
    told.iter()
        .filter(|words| words.ends_with(" regression"))
        .map(|words| words.split(' ').next().unwrap())
        .collect()
}

#[test]
fn a_function_whose_cost_held_is_blamed_only_when_shares_decide() {
    let (base, new) = ("main;held 2000\nmain;rest 8000\n", "main;held 2000\nmain;rest 3000\n");
    let (told, report) = compared(base, new, "");
    assert!(regressions(&told).is_empty(), "{told:?}");
    assert!(report["notes"].to_string().contains("50"), "{report}");
    assert_eq!(regressions(&compared(base, new, "--by-share").0), ["held"]);
}

#[test]
fn a_threshold_crossed_by_chance_is_noise_and_says_what_would_settle_it() {
    let (told, report) = compared("main;a 20\nmain;b 80\n", "main;a 27\nmain;b 73\n", "--all");
    assert!(told.contains(&"a share_changed noise".into()), "{told:?}");
    assert!(
        column(&report["findings"], "next_step")
            .to_string()
            .contains("samples on each side would settle it")
    );
}

#[test]
fn a_regression_names_its_call_path() {
    let rest = "main;cart;lookup 1000\nmain;rest 8000\n";
    let (told, report) = compared(
        &format!("{rest}main;pay;lookup 100\n"),
        &format!("{rest}main;pay;lookup 1500\n"),
        "",
    );
    assert_eq!(regressions(&told), ["lookup"]);
    assert!(
        report["findings"][0]["evidence"].to_string().contains("main → pay → lookup"),
        "{report}"
    );
}

#[test]
fn code_that_only_moved_is_no_regression() {
    let base = "main;load 1000\nmain;load;parse 3000\nmain;rest 6000\n";
    for (new, words) in [
        ("main;load 4000\nmain;rest 6000\n", "parse was inlined into load"),
        (
            "main;load 1000\nmain;load;decode 3000\nmain;rest 6000\n",
            "parse was renamed or replaced by decode",
        ),
    ] {
        let (told, report) = compared(base, new, "");
        assert!(regressions(&told).is_empty() && report.to_string().contains(words), "{report}");
    }
}

#[test]
fn hashes_do_not_make_a_function_new_and_addresses_are_not_blamed() {
    let rust = |hash| format!("main;shop::pay::h{hash} 5000\nmain;rest 5000\n");
    assert_eq!(compared(&rust("0123456789abcdef"), &rust("fedcba9876543210"), "").0, [""; 0]);
    let (told, report) =
        compared("main;0x1f 3000\nmain;rest 5000\n", "main;0x2e 9000\nmain;rest 5000\n", "");
    assert!(regressions(&told).is_empty(), "{told:?}");
    assert!(report["notes"].to_string().contains("symbol"), "{report}");
}

#[test]
fn the_zstack_report_has_every_field_and_follows_the_plain_thresholds() {
    let (base, new) = ("m;a 32\nm;gone 30\nm;b 938\n", "m;a 87\nm;fresh 105\nm;b 808\n");
    let workspace = Workspace::new();
    workspace.write("base.folded", base);
    workspace.write("new.folded", new);
    let line = "compare base.folded new.folded --report zstack";
    let mut report = workspace.line(line).exits(0).json();
    for field in ["reportId", "createdAt"] {
        assert!(report.as_object_mut().unwrap().remove(field).unwrap().is_string());
    }
    let item = |name, before, after, delta: f64| json!({"funcName": name, "baselinePct": before, "comparePct": after, "deltaPct": delta, "direction": if delta > 0.0 { "increased" } else { "decreased" }});
    assert_eq!(
        report,
        json!({
            "baselineLabel": "base.folded", "compareLabel": "new.folded", "profileType": "cpu", "severity": "CRITICAL", "regressionDetected": true,
            "changedFunctions": [item("a", 3.2, 8.7, 5.5), item("b", 93.8, 80.8, -13.0)],
            "newHotspots": [item("fresh", 0.0, 10.5, 10.5)], "disappearedHotspots": [item("gone", 3.0, 0.0, -3.0)],
        })
    );
    workspace.line(&format!("{line} --fail-on critical")).exits(1);
    workspace.line(&format!("{line} --fail-on critical --critical-hotspot 10.6")).exits(0);
}

#[test]
fn a_name_stays_text_in_the_flame_graph() {
    let workspace = Workspace::new();
    workspace.write("base.folded", "main;<script>&x 500\nmain;rest 500\n");
    workspace.write("new.folded", "main;<script>&x 900\nmain;rest 500\n");
    workspace.line("compare base.folded new.folded --flame out.svg").exits(0);
    let svg = workspace.read("out.svg");
    assert!(svg.contains("&lt;script&gt;&amp;x") && !svg.contains("<script"), "{svg}");
}

#[test]
fn scan_finds_the_commit_at_which_a_function_grew() {
    let workspace = Workspace::new();
    for (day, lookup) in (1..).zip([320, 330, 310, 1200, 1190, 1210]) {
        workspace.write("cpu.folded", folded(lookup));
        workspace
            .line(&format!(
                "import cpu.folded --commit abcdef{day} --time 2026-03-0{day}T00:00:00Z"
            ))
            .exits(0);
    }
    let report = workspace.json("scan");
    assert_eq!(told(&report), ["lookup share_changed regression"]);
    assert_eq!(report["findings"][0]["at"]["commit"], "abcdef4");
    workspace.line("scan").exits(0);
    assert_eq!(told(&workspace.json("findings")).len(), 1);
}

type Seen = Arc<Mutex<Vec<Request>>>;

/// A workspace whose source `lab` is a stand-in that keeps what it was asked.
pub fn with_service(kind: &str, answer: fn(&Request) -> Reply) -> (Workspace, Seen) {
    let seen = Seen::default();
    let kept = seen.clone();
    let address = serve(move |request| {
        let reply = answer(&request);
        kept.lock().unwrap().push(request);
        reply
    });
    let mut workspace = Workspace::new();
    workspace.variables.push(("DRIFTBOOK_TOKEN_LAB", "sesame".into()));
    workspace.line(&format!("source add {kind} lab --url {address} --tenant shop")).exits(0);
    (workspace, seen)
}

pub fn zstack(request: &Request) -> Reply {
    let top = json!([{"funcName": "json.Marshal", "package": "json", "selfPct": 8.7, "cumulativePct": 12, "sampleCount": "870"}]);
    let answer = match request.path.strip_prefix("/api/v1/profiling/").unwrap() {
        "regression/check" => json!({
            "reportId": "r1", "baselineLabel": "v1", "compareLabel": "v2", "profileType": "cpu", "severity": "WARNING",
            "createdAt": "2026-03-01T00:00:00Z", "regressionDetected": true, "newHotspots": [], "disappearedHotspots": [],
            "changedFunctions": [{"funcName": "json.Marshal", "baselinePct": 3.2, "comparePct": 8.7, "deltaPct": 5.5, "direction": "increased"}],
        }),
        "baselines/b1" => json!({"baselineLabel": "v1", "topFunctions": top}),
        "flame/s1/top" => json!({"items": top}),
        "trend" => {
            json!({"items": [{"baselineLabel": "v1", "createdAt": "2026-03-01T00:00:00Z", "value": 3.2}]})
        }
        _ => return Reply::json(404, &json!({"error": {"details": "no such baseline"}})),
    };
    Reply::json(200, &answer)
}

#[test]
fn zstacks_report_is_stored_as_the_servers_findings() {
    let (workspace, seen) = with_service("zstack", zstack);
    workspace.line("fetch lab --check b1 s1 --function-delta 2.5 --fail-on warning").exits(1);
    let Request { headers, body, .. } = seen.lock().unwrap().remove(0);
    assert_eq!([&headers["authorization"], &headers["x-tenant-id"]], ["Bearer sesame", "shop"]);
    let thresholds = json!({"functionDeltaPct": 2.5, "newHotspotMinPct": 2, "criticalDeltaPct": 20, "criticalHotspotPct": 10});
    assert_eq!(
        serde_json::from_str::<Value>(&body).unwrap(),
        json!({"baselineId": "b1", "compareId": "s1", "thresholds": thresholds})
    );
    let inbox = workspace.json("findings");
    assert_eq!(told(&inbox), ["json.Marshal share_changed regression"]);
    assert_eq!(inbox["findings"][0]["origin"], "lab");

    workspace.line("fetch lab --top s1").exits(0);
    let state =
        || (told(&workspace.json("findings")), workspace.sql("FROM zstack_functions ORDER BY ALL"));
    let before = state();
    crate::mending::damage(&workspace, Vec::clear);
    workspace.line("doctor").exits(0).says("Brought back 2 answers");
    assert_eq!(state(), before);
}

#[test]
fn zstacks_baselines_top_functions_and_trends_reach_sql() {
    let (workspace, _) = with_service("zstack", zstack);
    for wanted in ["--baseline b1", "--top s1", "--top s1", "--trend json.Marshal"] {
        workspace.line(&format!("fetch lab {wanted}")).exits(0);
    }
    workspace.line("fetch lab --baseline other").exits(2).says("no such baseline");
    let rows = workspace
        .sql("SELECT * FROM zstack_functions WHERE function = 'json.Marshal' ORDER BY kind");
    assert_eq!(column(&rows, "self_pct"), json!([8.7, 8.7, 3.2]));
    assert_eq!(column(&rows, "sample_count"), json!([870, 870, null]));
}

/// A newer server, which has only the second method.
pub fn pyroscope(request: &Request) -> Reply {
    if request.path != "/querier.v1.QuerierService/SelectMergeStacktraces" {
        return Reply::json(404, &json!({}));
    }
    let profile = json!({
        "sampleType": [{"type": "1", "unit": "2"}], "sample": [{"locationId": ["1"], "value": ["30000000"]}],
        "location": [{"id": "1", "line": [{"functionId": "1"}]}], "function": [{"id": "1", "name": "3"}],
        "stringTable": ["", "cpu", "nanoseconds", "main.pay"],
    });
    Reply::json(200, &json!({"pprof": {"profile": profile}}))
}

#[test]
fn pyroscopes_merged_profile_is_a_run_and_an_old_range_is_warned_of() {
    let (workspace, seen) = with_service("pyroscope", pyroscope);
    let fetch = |range: &str| {
        workspace.json(&format!("fetch lab --selector {{}} {range}"))["warnings"].to_string()
    };
    assert_eq!(fetch("--since -2h"), "[]");
    let Request { headers, body, .. } = seen.lock().unwrap().remove(0);
    let body: Value = serde_json::from_str(&body).unwrap();
    assert_eq!(body["end"].as_i64().unwrap() - body["start"].as_i64().unwrap(), 7_200_000);
    assert_eq!(headers["x-scope-orgid"], "shop");
    assert_eq!(
        workspace.sql("SELECT function, self_value::BIGINT AS ns FROM profile_functions"),
        json!([{"function": "main.pay", "ns": 30_000_000}])
    );
    assert!(fetch("--since -9d --until -8d").contains("older than 7 days"));
}

#[test]
fn a_profile_is_imported_from_an_address_but_not_while_offline() {
    let address = serve(|request| match request.query["seconds"].as_str() {
        "1" => Reply::bytes(folded(320).as_bytes()),
        _ => Reply::new(500, "", "cpu profiling already in use"),
    });
    let (workspace, line) =
        (Workspace::new(), format!("import {address}/debug/pprof/profile?seconds="));
    workspace.line(&format!("--offline {line}1")).exits(4);
    workspace.line(&format!("{line}2")).exits(4).says("already in use");
    assert_eq!(workspace.json("runs"), json!([]));
    workspace.line(&format!("{line}1")).exits(0);
    assert_eq!(column(&workspace.json("runs"), "items"), json!([11]));
}
