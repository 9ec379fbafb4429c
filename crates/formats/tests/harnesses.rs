//! What benchmark tools print and export. `samples/benchmarks` says where each file is from.
#![allow(clippy::unwrap_used)]

use std::fs;

use driftbook_formats::{Detection, FORMATS, ParseOptions, Role, TableOptions, read, read_with};
use driftbook_model::{Measurements, Series};
use proptest::prelude::*;
use serde_json::json;

const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/samples/benchmarks");

fn sample(name: &str) -> String {
    fs::read_to_string(format!("{SAMPLES}/{name}")).unwrap()
}

struct Results {
    /// One for each series, to 6 digits. `~` marks a summary, `=` an exact count, and an arrow the better direction.
    lines: Vec<String>,
    warnings: String,
}

fn line(series: &Series) -> String {
    let rounded = |value: &f64| format!("{value:.5e}").parse::<f64>().unwrap();
    let values: Vec<_> = series.values.iter().map(rounded).collect();
    let mark = match (series.is_summary, series.exact) {
        (true, _) => "~",
        (_, true) => "=",
        _ => "",
    };
    let way = series.higher_is_better.map_or("?", |higher| if higher { "↑" } else { "↓" });
    let measure = &series.measure;
    format!("{} {} {mark}{values:?} {}{way}", measure.benchmark, measure.metric, measure.unit)
}

impl Results {
    /// It must be known for what it is, as in a folder.
    #[track_caller]
    fn of(format: &str, text: &str) -> Self {
        Self::with(format, text, Detection::Strict)
    }

    #[track_caller]
    fn with(format: &str, text: &str, detection: Detection) -> Self {
        let found = read(text.as_bytes(), detection).map_err(|own| own.fault.in_file("sample"));
        let (found, parsed) = found.unwrap().expect("it is recognised");
        assert_eq!(found.name, format);
        let all = parsed.runs.iter().flat_map(|run| match &run.data {
            Measurements::Benchmarks(all) => all,
            other => panic!("{other:?}"),
        });
        Self { lines: all.map(line).collect(), warnings: parsed.warnings.join("\n") }
    }

    #[track_caller]
    fn has(&self, lines: &[&str]) -> &Self {
        for line in lines {
            assert!(self.lines.iter().any(|own| own == line), "no {line} in {:#?}", self.lines);
        }
        self
    }

    #[track_caller]
    fn is(&self, lines: &[&str]) -> &Self {
        assert_eq!(self.lines, lines);
        self
    }

    #[track_caller]
    fn warns(&self, text: &str) -> &Self {
        assert!(self.warnings.contains(text), "{}", self.warnings);
        self
    }

    fn names(&self, metric: &str) -> Vec<&str> {
        let metric = format!(" {metric} ");
        self.lines.iter().filter_map(|line| Some(line.split_once(&metric)?.0)).collect()
    }
}

/// The message and its help.
#[track_caller]
fn refusal(text: &str) -> String {
    let error =
        read(text.as_bytes(), Detection::Lenient).err().expect(text).fault.in_file("sample");
    format!("{} {}", error.message, error.help.unwrap_or_default())
}

#[test]
fn one_log_of_cargo_bench_gives_the_results_of_every_harness() {
    let results = Results::of("criterion-text", &sample("cargo.txt"));
    results.has(&[
        "fib 10 time ~[6.1417e-7] s↓",
        "exactly twenty-three ch time ~[3.5944e-8] s↓",
        "checkout of a cart/sum/16 time ~[7.2865e-6] s↓",
        "div::fib::15 time ~[5.869e-6] s↓",
        "div::cart::fill allocs/op ~[1.0] allocs/op↓",
        "div::cart::fill B/op ~[4096.0] B↓",
        "div::cart::tax::rate::a b time ~[1.708e-8] s↓",
        "div::zero::u64::t=2 time ~[1.44e-8] s↓",
        "gun::cart::fib long instructions =[27627.0] instructions↓",
        "gun::cart::fill estimated cycles ~[11362.0] cycles↓",
        "gun::cart::fill dhat total bytes ~[4096.0] B↓",
    ]);
    assert_eq!((results.names("time").len(), results.names("instructions").len()), (13, 3));
    assert_eq!(results.warnings, "");

    let with_libtest = sample("cargo.txt") + "test old ... bench: 1,250 ns/iter (+/- 3)\n";
    Results::of("criterion-text", &with_libtest).has(&["old time ~[1.25e-6] s↓"]);
}

#[test]
fn a_log_that_stops_early_names_the_benchmark_that_did_not_finish() {
    let up_to = |name: &str, end: &str| {
        let text = sample(name);
        text[..text.find(end).unwrap()].to_owned()
    };
    Results::of("criterion-text", &up_to("cargo.txt", "exactly twenty-three ch time"))
        .is(&["fib 10 time ~[6.1417e-7] s↓"])
        .warns("did not finish, the first of exactly twenty-three ch");
    Results::of("criterion-text", &up_to("cargo.txt", "5.233 µs"))
        .warns("did not finish, the first of div::fib::15");
    Results::of("catch2-text", &up_to("catch2.txt", "66.2822 us"))
        .warns("did not finish, the first of Numbers.fib of twenty");
    assert!(refusal(&up_to("cargo.txt", "45.177 ns")).contains("line 17"));
    assert!(refusal(&up_to("catch2.xml", "<TestCase name=\"Cart\"")).contains("ends before"));
}

#[test]
fn iai_before_gungraun_is_read_and_a_comparison_is_not_counted_twice() {
    let iai = "fib\n  Instructions:  1735 (+2%)\n  L1 Accesses:  2364\n  Estimated Cycles:  2404\n";
    Results::of("gungraun", iai).has(&["fib instructions =[1735.0] instructions↓"]);
    let compared = "a::b::c x:1\n  Instructions:  5|N/A  (***)\n  Comparison with d x:1\n  Instructions:  9|5  (+80%)\n";
    Results::of("gungraun", compared).is(&["a::b::c x instructions =[5.0] instructions↓"]);
}

#[test]
fn googles_table_and_csv_have_the_series_of_its_json() {
    let json = Results::of("google", &sample("google.json"));
    let text = Results::of("google-text", &sample("google.txt"));
    text.has(&[
        "BM_Fill/4096 time [1.83e-7] s↓",
        "BM_Fill/4096 rows [2500.0] ?",
        "BM_Pair<int, long>/repeats:3 time [4.38e-6, 4.87e-6, 3.98e-6] s↓",
        // 2.6876 × 2³⁰
        "BM_Fill/64 throughput [2885790000.0] B/s↑",
    ]);
    let csv = Results::of("google-csv", &sample("google.csv"));
    csv.has(&[
        "BM_Fill/64 cpu_time [1.85319e-8] s↓",
        "BM_Fill/64 throughput [3453510000.0] B/s↑",
        "BM_Pair<int, long>/repeats:3 time [4.84114e-6, 3.96782e-6, 3.96489e-6] s↓",
    ]);
    let tabular = Results::of("google-text", &sample("google-tabular.txt"));
    tabular.has(&["BM_Fill/64 time [1.81e-8] s↓", "BM_Fill/64 rows [2500.0] ?"]);
    for own in [&text, &csv, &tabular] {
        own.warns("the first of BM_Broken").warns("not a finite number");
        for metric in ["time", "cpu_time", "throughput", "rows"] {
            assert_eq!(own.names(metric), json.names(metric));
        }
    }
}

#[test]
fn googles_old_table_has_its_rates_without_a_name() {
    let text = "Benchmark Time CPU Iterations\nBM_x 32 ns 32 ns 2187 2kB/s 512 items/s\n";
    let results = Results::of("google-text", text);
    results.has(&["BM_x throughput [2048.0] B/s↑"]);
    assert_eq!(results.names("items_per_second"), ["BM_x"]);
}

#[test]
fn googles_json_is_read_among_other_output_and_with_nan() {
    let document = |name: &str, counter: &str| {
        format!(
            "{{\"context\": {{}}, \"benchmarks\": [\n{{\"name\": \"{name}\", \"real_time\": 80, \"hits\": {counter}}}]}}\n"
        )
    };
    let both = ["a time [8e-8] s↓", "b time [8e-8] s↓"];
    for word in ["nan", "-nan", "inf", "-nan(ind)", "NaN", "-Infinity"] {
        Results::of("google", &document("a", word)).is(&both[..1]).warns("not a finite number");
    }
    let [a, b] = ["a", "b"].map(|name| document(name, "null"));
    for text in [format!("{a}{b}"), format!("[info] loading {{x}}\n{a}next\n{b}done\n")] {
        Results::of("google", &text).is(&both);
    }
    assert!(refusal(&format!("{a}{}", &b[..b.len() - 5])).contains("line 4"));
}

#[test]
fn catch2s_table_has_the_names_and_means_of_its_xml() {
    let expected = [
        "Numbers.fib 10 time ~[5.69828e-7] s↓",
        "Numbers.fib of twenty, which has a name that is too long for its column time ~[6.62822e-5] s↓",
        "Cart/empty.total time ~[3.4973e-8] s↓",
        "Cart/full.total time ~[3.83261e-6] s↓",
    ];
    let failed = "that failed, the first of Cart/full.broken";
    let xml = Results::of("catch2", &sample("catch2.xml"));
    xml.is(&expected).warns(failed);
    Results::of("catch2-text", &sample("catch2.txt")).is(&expected).warns(failed);
    let plain = Results::of("catch2-text", &sample("catch2-no-analysis.txt"));
    plain.has(&["Numbers.fib 10 time ~[5.84402e-7] s↓"]).warns(failed);
    assert_eq!(plain.names("time"), xml.names("time"));
}

#[test]
fn catch2s_wrapped_names_are_joined_without_what_the_test_printed() {
    let names = [
        "Names.a_very_long_name_without_any_spaces_in_it_at_all_really",
        "Names.std::unordered_map<std::string, int>::insert 1000 keys",
        "Names.parse/large-documents/with-unicode-escapes/1024",
        "Names.sort 10 20",
        "Names.one two three four five six seven eight nine ten eleven twelve thirteen fourteen (fifteen sixteen)",
    ];
    assert_eq!(Results::of("catch2-text", &sample("catch2-names.txt")).names("time"), names);
}

#[test]
fn jmhs_log_and_csv_name_a_benchmark_as_its_json_does() {
    let add = "org.shop.Cart.add (thrpt, threads=4, kind=gift card, size=8)";
    let total = "org.shop.Cart.total (avgt, threads=1)";
    let log = sample("jmh.txt");
    let samples = [
        &*format!("{add} throughput [250500.0, 260500.0] ops/s↑"),
        &format!("{add} gc.alloc.rate.norm [24.0, 24.0] B↓"),
        &format!("{total} time [2e-6, 3e-6] s↓"),
    ];
    Results::of("jmh-text", &log).is(&samples);
    let from_sbt: String = log.lines().map(|line| format!("[info] {line}\n")).collect();
    Results::of("jmh-text", &from_sbt).is(&samples);

    let summaries = [
        &*format!("{add} throughput ~[255500.0] ops/s↑"),
        &format!("{add} gc.alloc.rate.norm ~[24.0] B↓"),
        &format!("{total} time ~[2.5e-6] s↓"),
    ];
    Results::of("jmh-csv", &sample("jmh.csv")).is(&summaries);
    let german =
        sample("jmh.csv").replace(',', ";").replace(".5000", ",5000").replace(".000", ",000");
    Results::of("jmh-csv", &german).is(&summaries);

    Results::of("jmh-text", &log[log.find("Benchmark   ").unwrap()..])
        .has(&["Cart.add (thrpt, kind=gift card, size=8) throughput ~[255500.0] ops/s↑"])
        .has(&["Cart.total (avgt) time ~[2.5e-6] s↓"])
        .warns("its names differ");
}

#[test]
fn benchmarkdotnets_jobs_are_named_by_what_sets_them_apart() {
    Results::of("benchmarkdotnet-csv", &sample("benchmarkdotnet.csv"))
        .is(&[
            "Add (Runtime=.NET 8.0, Size=16) time ~[1.2505e-6] s↓",
            "Add (Runtime=.NET 8.0, Size=16) B/op ~[1536.0] B↓",
            "Add (Runtime=.NET 9.0, Size=16) time ~[9.5e-7] s↓",
            "Add (Runtime=.NET 9.0, Size=16) B/op ~[0.0] B↓",
        ])
        .warns("that failed, the first of Pay");
    let row = |job: &str, statistics| {
        json!({
            "DisplayInfo": format!("Cart.Add: {job} [Size=16]"), "Namespace": "Shop", "Type": "Cart",
            "Method": "Add", "Parameters": "Size=16", "Statistics": statistics,
        })
    };
    let rows = [
        row("Job-QXKRTB(Runtime=.NET 8.0)", json!({"OriginalValues": [2, 4], "Mean": 3})),
        row("Short(LaunchCount=1)", json!({"Mean": 5})),
        row("Broken", json!(null)),
    ];
    let file = json!({"HostEnvironmentInfo": {}, "Benchmarks": rows});
    Results::of("benchmarkdotnet", &file.to_string())
        .is(&[
            "Shop.Cart.Add (Runtime=.NET 8.0, Size=16) time [2e-9, 4e-9] s↓",
            "Shop.Cart.Add (Short, Size=16) time ~[5e-9] s↓",
        ])
        .warns("that failed");
}

#[test]
fn hyperfines_csv_has_the_medians_of_its_json() {
    let csv = Results::of("hyperfine-csv", &sample("hyperfine.csv"));
    csv.has(&["sleep 0.01 time ~[0.0111663] s↓", "sleep 0.02 system_time ~[0.000332] s↓"]);
    let json = Results::of("hyperfine", &sample("hyperfine.json"));
    assert_eq!(csv.names("time"), json.names("time"));
}

#[test]
fn javascripts_tools_give_their_printed_figures() {
    Results::of("benchmarkjs", &sample("benchmarkjs.txt")).is(&[
        "RegExp#test throughput ~[8107390.0] ops/s↑",
        "sort 2 x 1000 throughput ~[219.0] ops/s↑",
    ]);
    // Vitest printed 929,886.09 and 6,121.38 a second.
    Results::of("vitest", &sample("vitest.json")).is(&[
        "cart.bench.js > sort > small time ~[1.0754e-6] s↓",
        "cart.bench.js > sort > large > reversed time ~[0.000163362] s↓",
    ]);
}

#[test]
fn pythons_tools_give_samples_without_warm_ups_or_the_machines_memory() {
    Results::of("pyperf", &sample("pyperf.json"))
        .is(&["sort time [2.1561e-7, 2.1731e-7, 2.1501e-7, 2.131e-7] s↓"]);
    Results::of("asv", &sample("asv.json"))
        .is(&[
            "cart.Suite.time_sum(10, 'a') time [1.503e-6, 1.2622e-6, 8.236e-7] s↓",
            "cart.Suite.time_sum(1000, 'b') time [2.98178e-5, 2.95634e-5, 3.60078e-5] s↓",
            "cart.peakmem_fill memory ~[24739800.0] B↓",
            "cart.track_rows value ~[7.0] ?",
        ])
        .warns("1 result that failed, the first of cart.Suite.time_sum(10, 'b')");
}

#[test]
fn both_of_k6s_summaries_give_the_same_series() {
    let shared = [
        "http_req_duration time ~[0.00121492] s↓",
        "http_req_duration{status:200} p95 ~[0.00751186] s↓",
        "http_reqs throughput ~[401.893] req/s↑",
        "http_req_failed rate ~[0.0] ↓",
        "checks rate ~[1.0] ↑",
        "orders count ~[20.0] ?",
    ];
    Results::of("k6", &sample("k6-export.json")).has(&shared).has(&["render value ~[2.5] ?"]);
    Results::of("k6", &sample("k6-handled.json")).has(&shared).has(&["render time ~[0.0025] s↓"]);
}

#[test]
fn a_document_that_quotes_results_is_passed_over_in_a_folder() {
    for name in
        ["cargo.txt", "google.txt", "jmh.txt", "catch2.txt", "benchmarkjs.txt", "k6-export.json"]
    {
        let page = format!("# Results\n\n```\n{}\n```\n", sample(name));
        assert!(matches!(read(page.as_bytes(), Detection::Strict), Ok(None)), "{name}");
    }
}

#[test]
fn a_tools_table_with_a_commit_added_is_a_table_of_ones_own() {
    let text = "commit,name,iterations,real_time,cpu_time,time_unit\nc1,a,10,2.5,2.4,ms\n";
    let error = refusal(text);
    assert!(error.contains("real_time, cpu_time") && error.contains("--column"), "{error}");
}

#[test]
fn a_spreadsheets_total_is_no_result_but_a_benchmark_may_be_named_sum() {
    let rows = "Method,Job,Mean\nMax,Short,2.5 ns\nMin,Short,3.5 ns\n";
    assert!(refusal(&format!("{rows}Sum,,6 ns\n")).contains("line 4: it sums up the rows"));
    Results::of("benchmarkdotnet-csv", &format!("{rows}Sum,Short,4.5 ns\n"))
        .has(&["Sum (Short) time ~[4.5e-9] s↓"]);
    Results::of("benchmarkdotnet-csv", "Error,Mean,Size,Job,Method\n0.1 ns,2.5 ns,8,Short,Max\n")
        .is(&["Max (Short, Size=8) time ~[2.5e-9] s↓"]);
}

#[test]
fn a_doubtful_table_is_asked_about_until_its_values_are_named() {
    for (text, said, value) in [
        ("test,status,duration\na,passed,1.5\nb,failed,2.5\n", "outcomes of tests", "duration"),
        ("name,age,height,weight\nAda,36,170,60\nBo,41,180,80\n", "no time, commit or unit", "age"),
        ("benchmark,score,error,unit\na,5,1,ms\nb,6,1,ms\n", "its unit could be", "score"),
        ("timeStamp,elapsed,label,responseCode\n1779096600000,12,home,200\n", "JMeter", "elapsed"),
        (r#"{"commit": "c1", "ram": 16, "results": {"a": [1, 2]}}"#, "numbers of its own", "ram"),
    ] {
        let error = refusal(text);
        assert!(error.contains(said) && error.contains("--column NAME=value"), "{error}");
        assert!(matches!(read(text.as_bytes(), Detection::Strict), Ok(None)), "{text}");
        let table =
            TableOptions { columns: [(value.into(), Role::Value)].into(), ..Default::default() };
        let options = ParseOptions { table: Some(&table), ..ParseOptions::default() };
        assert!(
            matches!(read_with(text.as_bytes(), options, Detection::Lenient), Ok(Some(_))),
            "{text}"
        );
    }
    let statistics = "name,min,mean,max\na,1,2,3\nb,4,5,6\n";
    Results::with("table", statistics, Detection::Lenient).has(&["b mean [5.0] ↓"]);
}

#[test]
fn a_setting_is_no_measurement_and_one_infinite_cell_spares_the_rest() {
    Results::of(
        "table",
        "commit,benchmark,threads,took (ms)\nc1,a,4,5\nc2,a,4,inf\nc3,a,4,#DIV/0!\n",
    )
    .is(&["a took [0.005] s↓"])
    .warns("\"threads\" was left out")
    .warns("2 cells without a finite number, the first in line 3");
}

proptest! {
    #[test]
    fn damage_gives_a_fault_or_finite_values(
        file in any::<prop::sample::Index>(),
        edits in prop::collection::vec((any::<prop::sample::Index>(), prop::sample::select(&b"09e-.,;:\"\n\r\t x\xe2/(|"[..])), 1..6),
    ) {
        let files: Vec<_> = fs::read_dir(SAMPLES).unwrap().map(|entry| entry.unwrap().path()).collect();
        let mut bytes = fs::read(file.get(&files)).unwrap();
        edits.into_iter().for_each(|(position, byte)| *position.get_mut(&mut bytes) = byte);
        let text = String::from_utf8_lossy(&bytes);
        for detection in FORMATS.iter().map(Detection::Given).chain([Detection::Lenient]) {
            for run in read(text.as_bytes(), detection).ok().flatten().into_iter().flat_map(|(_, parsed)| parsed.runs) {
                if let Measurements::Benchmarks(all) = run.data {
                    prop_assert!(all.iter().all(|one| !one.values.is_empty() && one.values.iter().all(|value| value.is_finite())));
                }
            }
        }
    }
}
