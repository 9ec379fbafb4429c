//! What benchmark tools leave in a folder, and public files of theirs against independent readers.

use std::fs;

use serde_json::json;

use crate::{
    corpus::corpus,
    workspace::{Workspace, column},
};

fn sample(name: &str) -> String {
    fs::read_to_string(format!("crates/formats/tests/samples/benchmarks/{name}")).unwrap()
}

#[test]
fn an_asv_results_folder_is_a_history_in_the_order_of_its_commits() {
    let workspace = Workspace::new();
    let machine = json!({"machine": "box", "ram": "16000000", "num_cpu": "8", "version": 1});
    workspace.write("results/box/machine.json", machine.to_string());
    let listed =
        json!({"b.time_a": {"name": "b.time_a", "repeat": 3, "type": "time"}, "version": 2});
    workspace.write("results/benchmarks.json", listed.to_string());
    let write = |day: i64, seconds: Option<f64>| {
        // The names sort against the order of the commits.
        let commit = format!("abcdef{:02}", 99 - day);
        let file = json!({
            "commit_hash": commit, "date": (20_500 + day) * 86_400_000, "params": machine,
            "result_columns": ["result", "params"], "results": {"b.time_a": [[seconds], []]},
        });
        workspace.write(format!("results/box/{commit}-py3.json"), file.to_string());
    };
    for day in 0..30 {
        let level = if day < 20 { 1.0 } else { 2.0 };
        write(day, Some(level + (day % 3) as f64 / 100.0).filter(|_| day != 5));
    }
    workspace.line("import results --branch main").exits(0).says("gives no run");
    assert_eq!(workspace.count_runs(), 29);
    let finding = &workspace.json("scan")["findings"][0];
    assert_eq!([&finding["change"], &finding["at"]["commit"]], ["regression", "abcdef79"]);

    write(30, Some(2.0));
    workspace.line("import results --branch main").exits(0);
    assert_eq!(workspace.count_runs(), 30);
}

#[test]
fn a_run_that_was_saved_in_several_forms_counts_once() {
    let workspace = Workspace::new();
    for name in ["google.json", "google.txt", "google.csv"] {
        workspace.write(format!("out/{name}"), sample(name));
    }
    workspace.write("out/other.txt", sample("google.txt").replace("BM_Fill", "BM_Sort"));
    workspace.write("out/earlier/google.txt", sample("google.txt").replace("30.0 ns", "31.0 ns"));
    let ran = workspace.line("import out").exits(0);
    ran.says("google.txt: it was skipped, since google.json has the same benchmarks");
    let sources = workspace.sql("SELECT source FROM runs ORDER BY 1");
    assert_eq!(
        column(&sources, "source"),
        json!(["earlier/google.txt", "google.json", "other.txt"])
    );
    workspace.line("import out/google.txt out/google.json").exits(0);
    assert_eq!(workspace.count_runs(), 4);
}

#[test]
fn more_instructions_fail_the_gate_with_one_run_a_side() {
    let workspace = Workspace::new();
    for (name, count) in [("old", 1000), ("new", 1200)] {
        let log = format!("shop::cart::fill\n  Instructions:  {count}|N/A  (*********)\n");
        workspace.write(format!("{name}.txt"), log);
    }
    let finding = &workspace.json("compare old.txt new.txt")["findings"][0];
    assert_eq!([&finding["subject"], &finding["change"]], ["shop::cart::fill", "regression"]);
}

#[test]
fn of_our_own_exports_only_benchmarks_come_back_as_benchmarks() {
    let workspace = Workspace::new();
    let report = r#"<testsuite name="s"><testcase name="a" time="1"/><testcase name="b" time="2"/></testsuite>"#;
    workspace.write("in/junit.xml", report);
    workspace.write("in/cpu.folded", "main;pay 5\nmain 2\n");
    workspace.write("in/callgrind.out", crate::call_graphs::callgrind(50));
    workspace.line("import in/junit.xml in/cpu.folded in/callgrind.out --commit c1").exits(0);
    let views = "test_cases test_results runs profile_stacks profile_functions profile_calls";
    for view in views.split(' ') {
        let (sql, file) = (format!("FROM {view}"), format!("out/{view}.csv"));
        workspace.write(&file, workspace.run(&["sql", &sql, "--format", "csv"]).exits(0).out);
        workspace.run(&["import", &file]).exits(2).says("looks like Driftbook's export");
    }
    workspace.line("import out");
    assert_eq!(workspace.count_runs(), 3);
}

/// Checks the file's format, how many benchmarks and values it has, and the mean of some benchmarks.
fn assert_corpus_means(file: &str, counts: &str, means: &[(&str, f64)]) {
    let workspace = Workspace::new();
    workspace.run(&["import", corpus("more-formats").join(file).to_str().unwrap()]).exits(0);
    let samples =
        "benchmark_samples JOIN runs USING (run_id) WHERE metric IN ('time', 'throughput')";
    let sql = format!(
        "SELECT concat_ws(' ', min(format), count(DISTINCT benchmark), count(*), min(unit)) FROM {samples}"
    );
    assert_eq!(workspace.value(&sql), counts);
    for (pattern, expected) in means {
        let sql = format!("SELECT avg(value) FROM {samples} AND benchmark LIKE $${pattern}$$");
        let found = workspace.value(&sql).as_f64().unwrap_or(f64::NAN);
        assert!((found / expected - 1.0).abs() < 1e-9, "{pattern}: {found}");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn corpus_asv_has_the_results_that_asv_loads() {
    let one = "%.time_modified_bessel_k0_backward_cpu(10000, True, None, torch.float64)";
    let means = [("%", 0.7023014023048672 / 72.0), (one, 0.001356092281639576)];
    assert_corpus_means("asv-bessel.json", "asv 72 72 s", &means);
}

#[test]
#[ignore = "needs the corpus"]
fn corpus_pyperf_has_the_mean_that_pyperf_computes() {
    assert_corpus_means("pyperf-telco.json", "pyperf 1 120 s", &[("telco", 0.02253074578743508)]);
}

#[test]
#[ignore = "needs the corpus"]
fn corpus_benchmarkdotnet_samples_have_the_means_that_the_tool_computed() {
    let means = [
        ("%.IndexOfAny_String (.NET 8.0)", 3.020763670404752e-9),
        ("%.IndexOfAny_Span_Two_Chars (.NET 9.0)", 1.4371238382799285e-9),
    ];
    assert_corpus_means("bdn-jobs.json", "benchmarkdotnet 6 140 s", &means);
}

#[test]
#[ignore = "needs the corpus"]
fn corpus_jmh_csv_has_the_scores_that_pythons_csv_module_reads() {
    let one = "%ByteArrayCopy.benchmarkArrayManualCopy (thrpt, threads=1, arraySizeInKb=1)";
    let means = [("%", 914_491_584.201_697_2 / 116.0), (one, 2_953_256.471_106)];
    assert_corpus_means("jmh-arraycopy.csv", "jmh-csv 116 116 ops/s", &means);
}

#[test]
#[ignore = "needs the corpus"]
fn corpus_criterion_log_has_the_estimates_that_it_prints() {
    let means = [
        ("serde serialize toml", 7.5557e-6),
        ("serde deserialize toml", 13.168e-6),
        ("musli serialize binary (storage)", 520.40e-9),
        ("musli deserialize binary (storage)", 952.75e-9),
    ];
    assert_corpus_means("ferrovela-bench.txt", "criterion-text 4 4 s", &means);
}
