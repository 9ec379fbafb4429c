//! A ClickHouse performance job's files, alone, in an archive, and fetched for a review.

use serde_json::json;

use crate::{
    reviewing::{evidence, well_founded},
    workspace::{Workspace, column},
};

const METRICS: &str = "client_time\t1\t1.3\t0.3\t1.3\t0.05\tt\t0\tSELECT \"a\\tb\\'\n\
    client_time\t2\t1\t-0.5\t2\t0.05\tonly\t3\tSELECT 3\n\
    client_time\t1\t1.15\t0.15\t1.15\t0.05\tat_the_limit\t0\tSELECT 4\n\
    client_time\t1\t1.2\t0.2\t1.2\t0.3\tnoisy\t0\tSELECT 5\n\
    client_time\t1\t1.2\t0.2\t1.2\t0.05\town_limit\t0\tSELECT 6\t0.25\t0.3\n\
    SelectedRows\t0\t5\tinf\tinf\tnan\tt\t0\t\\N\n";

pub const PICTURE: &str = "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"300\" height=\"40\" onload=\"document.title='run'\">\
    <!-- Flame graph --><rect width=\"300\" height=\"40\" fill=\"orange\"/></svg>";

const FILES: [(&str, &str); 13] = [
    ("all-query-metrics.tsv", METRICS),
    ("analyze/tmp/t_0.tsv", "t\t0\t0\t0\t[1,10]\nt\t0\t1\t0\t[1.5,nan]\nt\t0\t0\t1\t[2,30]\n"),
    ("analyze/query-run-metric-names.tsv", "['server_time','memory_usage']\n"),
    ("analyze/query-profiles.tsv", "t\t0\tq1\t0\t1.5\n"),
    (
        "left-trace-log.tsv",
        "size\tquery_id\ttrace_type\ttrace\nInt64\tString\tEnum8\tArray(UInt64)\n0\tq1\tCPU\t[2,1]\n64\tq1\tMemorySample\t[2,1]\n-64\tq1\tMemorySample\t[2,1]\n",
    ),
    (
        "left-addresses.tsv",
        "addr\tname\nUInt64\tString\n1\tmain\n2\t./src/a.cpp:12#DB::sum().llvm.123\n",
    ),
    ("right-addresses.tsv", "addr\tname\nUInt64\tString\n2\twrong\n"),
    ("report/stacks.left.tsv", "only\t3\tCPU\tSELECT 3\tmain;sort\t80\n"),
    ("report/stacks.right.tsv", "only\t3\tCPU\tSELECT 3\tmain;sort\t30\n"),
    (
        "t-raw.tsv",
        "report-threshold\t0.2\ndisplay-name\t0\tSELECT 1\nquery\t0\tid\t0\t0.5\nquery\t0\tid\t1\t0.7\ndiff\t0\t0.5\t0.7\t0.4\t0.01\n",
    ),
    (
        "right/server.log",
        "2026.05.20 01:00:00.123456 [ 1 ] {} <Information> Application: Starting ClickHouse 26.5 (revision: 54500, git hash: abc123, build id: 9F2E77), PID 1\n2026.05.20 01:00:01.000000 [ 1 ] {} <Warning> Context: Low memory\n",
    ),
    ("job.log", "Running the tests\n"),
    ("t.0.CPU.diff.svg", PICTURE),
];

fn archive() -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (name, text) in FILES.into_iter().chain([("report.html", "<html></html>")]) {
        let mut header = tar::Header::new_gnu();
        header.set_size(text.len() as u64);
        archive.append_data(&mut header, name, text.as_bytes()).unwrap();
    }
    zstd::encode_all(archive.into_inner().unwrap().as_slice(), 1).unwrap()
}

#[test]
fn every_file_reads_the_same_in_a_folder_and_in_an_archive() {
    for path in ["job", "logs.tar.zst"] {
        let workspace = Workspace::new();
        FILES.iter().for_each(|(name, text)| drop(workspace.write(format!("job/{name}"), text)));
        workspace.write("logs.tar.zst", archive());
        workspace
            .line(&format!("import {path}"))
            .exits(0)
            .says("left out 1 value of NULL, NaN or infinity");
        let facts = workspace.sql(
            "SELECT (SELECT list(tags['side'] || ' ' || metric || ' ' || value ORDER BY tags['side'], metric, value) FROM benchmark_samples JOIN runs USING (run_id)
                     WHERE format IN ('clickhouse-runs', 'clickhouse-perf-py')) AS samples,
                    (SELECT list(concat_ws(' ', sample_type, stack, labels['test'], value) ORDER BY sample_type) FROM profile_stacks JOIN runs USING (run_id)
                     WHERE format = 'clickhouse-traces') AS traces,
                    (SELECT query FROM artifact_rows WHERE test = 't' AND old = 1) AS query,
                    (SELECT [side, revision, build_id, warning_count::VARCHAR] FROM logs WHERE revision IS NOT NULL) AS server,
                    (SELECT line_number FROM log_lines WHERE line LIKE '%Low memory') AS line,
                    (SELECT count(*) FROM runs WHERE signal = 'artifact') AS others",
        );
        let expected = json!([{
            "samples": ["new client_time 0.7", "new memory_usage 30.0", "new server_time 2.0", "old client_time 0.5", "old memory_usage 10.0", "old server_time 1.0", "old server_time 1.5"],
            "traces": ["CPU main;DB::sum() t 1.0", "MemorySample main;DB::sum() t 64.0"],
            "query": "SELECT \"a\tb'", "server": ["new", "54500", "9F2E77", "1"], "line": 2, "others": 3,
        }]);
        assert_eq!(facts, expected, "{path}");
    }
}

#[test]
fn the_changed_rows_of_either_form_are_findings_in_a_scan() {
    let workspace = Workspace::new();
    workspace.write("plain.tsv", METRICS);
    workspace.line("import plain.tsv --tag arch=amd --job plain").exits(0);
    let named = "test\tquery_index\tarch\tshard_num\tleft\tright\tdiff\tstat_threshold\tis_changed\tis_unstable\tdirection\tquery_display_name\r\n\
                 flagged\t1\tarm\t2\t1\t1.05\t0.05\t0.01\t1\t0\tslower\tSELECT 1\r\nunflagged\t1\tarm\t2\t1\t2\t1\t0.01\t0\t0\tsame\tSELECT 2\r\n";
    workspace.write("named.tsv", named);
    workspace.line("import named.tsv --tag arch=amd").exits(0);
    let findings =
        workspace.line("scan --fail-on critical --format json").exits(1).json()["findings"].clone();
    assert_eq!(
        column(&findings, "title"),
        json!([
            "t #0 on amd",
            "flagged #1 on arm",
            "noisy #0 on amd",
            "t #0 on amd",
            "only #3 on amd"
        ])
    );
    assert_eq!(
        column(&findings, "change"),
        json!(["regression", "regression", "unstable", "changed", "improvement"])
    );
    assert_eq!(column(&findings, "verdict"), json!(vec!["local-only evidence"; 5]));
    assert_eq!(
        (
            workspace.json("scan --tag arch=arm")["findings"][0].clone(),
            workspace.json("findings")["findings"].clone()
        ),
        (findings[1].clone(), findings)
    );

    workspace.write("broken.tsv", named.replace("1.05", "1,05"));
    workspace
        .line("import broken.tsv")
        .exits(2)
        .says("broken.tsv, line 2: \"1,05\" in field 6 is not a number");
    workspace.write("resaved.tsv", format!("Nightly\n{METRICS}").replace('\n', "\r"));
    workspace.line("import resaved.tsv").exits(0).says("Already stored: 2 runs");
    workspace.line("-w other import resaved.tsv").exits(0).says("5 benchmarks");
    workspace.write("semicolons.csv", "client_time;1.25;1.75;0.4;1.4;0.05;hits;0;SELECT 1\n");
    workspace.line("import semicolons.csv").exits(2).says("in no format");
    workspace.write("short.tar", &zstd::decode_all(archive().as_slice()).unwrap()[..600]);
    workspace.line("import short.tar").exits(2).says("the archive is damaged");
}

#[test]
fn artifacts_fill_gaps_and_never_override_the_dashboard() {
    for report in ["pr/result_pr.json", "result_pr.json"] {
        review_with_artifacts(report);
    }
}

/// `report` is where the commit's folder has its list of shards.
fn review_with_artifacts(report: &str) {
    let dashboard = well_founded();
    let (files, place) =
        (format!("{}/files", dashboard.origin), format!("/PRs/7/{}", "b".repeat(40)));
    let shard = |number: u8, status: &str, links: &[String]| json!({"name": format!("Performance Comparison (arm_release, master_head, {number}/4)"), "status": status, "links": links});
    let shards = [
        shard(
            1,
            "OK",
            &[format!("{files}/1/all-query-metrics.tsv"), format!("{files}/1/logs.tar.zst")],
        ),
        shard(2, "FAIL", &[format!("{files}/2/all-query-metrics.tsv")]),
        shard(3, "SKIPPED", &[]),
        shard(4, "OK", &["http://elsewhere.invalid/all-query-metrics.tsv".into()]),
    ];
    let contrary = METRICS.replace("1\t1.3\t0.3", "1\t0.5\t-0.5")
        + "client_time\t1\t2\t1\t2\t0.05\tcalm\t0\tSELECT 7\n";
    dashboard.put(
        "/runs/r2/tests/calm/queries/0",
        json!({"metrics": [crate::stand_in::dashboard::row("calm", 0.0)]}),
    );
    dashboard.state().files.extend([
        (
            format!("{place}/{report}"),
            json!({"name": "PR", "results": [{"name": "Group", "results": shards}]})
                .to_string()
                .into(),
        ),
        ("/1/all-query-metrics.tsv.zst".into(), zstd::encode_all(contrary.as_bytes(), 1).unwrap()),
        ("/1/logs.tar.zst".into(), archive()),
    ]);
    let workspace = dashboard.workspace();
    workspace.line("review 7").exits(0);
    assert!(dashboard.state().requests.iter().all(|request| !request.path.starts_with("/files")));

    let review = workspace.json("review 7 --artifacts");
    let findings = &review["findings"];
    assert_eq!(
        column(findings, "summary"),
        json!([
            "t #0 client_time on arm went from 1 s to 1.3 s (+30.0%): real regression.",
            "only #3 client_time on arm went from 2 s to 1 s (-50.0%): local-only evidence.",
        ])
    );
    assert!(
        evidence(&findings[1], "flame_graph")[1].starts_with("sort went from 80 to 30 CPU samples")
    );
    let said = format!("{} {}", review["review"]["missing"], review["review"]["notes"]);
    for part in [
        "2/4), all-query-metrics.tsv: not available",
        "is not on the source's host",
        "which decides, does not: calm #0",
    ] {
        assert!(said.contains(part) && !said.contains("3/4"), "{said}");
    }
    dashboard.state().requests.clear();
    assert_eq!(
        (
            &workspace.json("review 7 --artifacts --offline")["findings"],
            dashboard.state().requests.len()
        ),
        (findings, 0)
    );
    let page = workspace
        .line(&format!("runs picture {}", review["review"]["pictures"][0][1].as_str().unwrap()))
        .exits(0)
        .out;
    assert!(page.contains("<img ") && !page.contains("<svg"));
}
