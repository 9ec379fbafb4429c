#![allow(clippy::unwrap_used)]

use std::io::Write;

use driftbook_formats::{Detection, FORMATS, Parsed, read};
use driftbook_model::{Measurements, Outcome, Profile, Series, Status, TestReport};
use proptest::prelude::*;

fn parse(bytes: impl AsRef<[u8]>) -> Parsed {
    match read(bytes.as_ref(), Detection::Strict) {
        Ok(found) => found.expect("it is recognised").1,
        Err(broken) => panic!("{}", broken.fault.in_file("sample")),
    }
}

fn fault(bytes: impl AsRef<[u8]>) -> String {
    let broken = read(bytes.as_ref(), Detection::Strict).err().expect("it is broken");
    broken.fault.in_file("sample").message
}

fn series(text: &str) -> Vec<Series> {
    let Measurements::Benchmarks(series) = parse(text).runs.remove(0).data else { panic!() };
    series
}

fn profile(bytes: impl AsRef<[u8]>) -> Profile {
    let Measurements::Profile(profile) = parse(bytes).runs.remove(0).data else { panic!() };
    profile
}

fn report(bytes: impl AsRef<[u8]>) -> TestReport {
    let Measurements::Tests(mut reports) = parse(bytes).runs.remove(0).data else { panic!() };
    reports.remove(0)
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

const GO: &str =
    "goos: linux\npkg: shop/café\nBenchmarkSum-8 \t100\t 250 ns/op\t 4.5 MB/s\t 48 B/op\nPASS\n";
const FOLDED: &str = "# a comment\nmain;café 3\nmain;read file 2.5\nmain;café 4\n";
const JUNIT: &str = "<?xml version=\"1.0\"?>\n<testsuite name=\"s\">\n<testcase name=\"café\" time=\"1.5\">\n<failure>a &lt; b</failure></testcase>\n</testsuite>\n";

/// `cpu/nanoseconds`, with one sample of 7 in `leaf`, inlined into `main`, and one of 2 in `/bin/app`.
const PPROF: &[u8] = b"\x0a\x04\x08\x01\x10\x02\
    \x12\x04\x08\x09\x10\x07\x12\x06\x0a\x01\x08\x12\x01\x02\
    \x1a\x04\x08\x01\x28\x05\
    \x22\x0a\x08\x09\x22\x02\x08\x14\x22\x02\x08\x0a\x22\x04\x08\x08\x10\x01\
    \x2a\x04\x08\x0a\x10\x03\x2a\x04\x08\x14\x10\x04\
    \x32\x00\x32\x03cpu\x32\x0bnanoseconds\x32\x04main\x32\x04leaf\x32\x08/bin/app";

#[test]
fn go_values_are_stored_in_base_units_with_their_direction() {
    let found: Vec<_> = (series(GO).into_iter())
        .map(|s| {
            (s.measure.metric.clone(), s.measure.unit.clone(), s.values[0], s.higher_is_better)
        })
        .collect();
    let expected = [
        ("time".into(), "s".into(), 2.5e-7, Some(false)),
        ("throughput".into(), "B/s".into(), 4.5e6, Some(true)),
        ("B/op".into(), "B".into(), 48.0, Some(false)),
    ];
    assert_eq!(found, expected);
}

#[test]
fn go_scales_only_the_units_that_benchstat_does_and_directs_every_rate_time_and_size() {
    for (printed, metric, unit, of_three, higher) in [
        ("sec/op", "time", "s", 3.0, Some(false)),
        ("B/s", "throughput", "B/s", 3.0, Some(true)),
        ("allocs/op", "allocs/op", "allocs/op", 3.0, Some(false)),
        ("p99-ns", "p99-ns", "s", 3e-9, Some(false)),
        ("ns/s", "ns/s", "s", 3e-9, None),
        ("disk-MB/s", "disk-MB/s", "B/s", 3e6, Some(true)),
        ("MB/sec", "MB/sec", "B", 3e6, Some(true)),
        ("peak-RSS-bytes", "peak-RSS-bytes", "B", 3.0, Some(false)),
        ("ms/op", "ms/op", "ms/op", 3.0, Some(false)),
        ("KB/op", "KB/op", "KB/op", 3.0, Some(false)),
        ("req/s", "req/s", "req/s", 3.0, Some(true)),
        ("Mrows/s", "Mrows/s", "Mrows/s", 3.0, Some(true)),
        ("qps", "qps", "qps", 3.0, Some(true)),
        ("ns/row", "ns/row", "s", 3e-9, Some(false)),
        ("p99_ms", "p99_ms", "p99_ms", 3.0, Some(false)),
        ("cache-misses/s", "cache-misses/s", "cache-misses/s", 3.0, Some(false)),
        ("hit-ratio", "hit-ratio", "hit-ratio", 3.0, None),
        ("score-min", "score-min", "score-min", 3.0, None),
    ] {
        let found = series(&format!("BenchmarkA 1 3 {printed}\n")).remove(0);
        let (own, way) = (&found.measure, found.higher_is_better);
        assert_eq!(
            (&*own.metric, &*own.unit, found.values[0], way),
            (metric, unit, of_three, higher)
        );
    }
}

#[test]
fn a_custom_go_unit_has_no_direction_until_a_unit_line_gives_one() {
    let found =
        series("BenchmarkA 1 3 hits/op 2 points/op\nUnit hits/op better=higher assume=exact\n");
    assert_eq!((found[0].higher_is_better, found[0].exact), (Some(true), true));
    assert_eq!((found[1].higher_is_better, found[1].values[0]), (None, 2.0));
}

#[test]
fn go_results_of_two_machines_are_two_runs() {
    let parsed =
        parse("goarch: amd64\nBenchmarkA 1 3 ns/op\ngoarch: arm64\nBenchmarkA 1 9 ns/op\n");
    let machines: Vec<_> = parsed.runs.iter().map(|run| run.tags["goarch"].as_str()).collect();
    assert_eq!(machines, ["amd64", "arm64"]);
}

#[test]
fn go_samples_that_are_left_out_or_pooled_are_reported() {
    let parsed = parse(
        "tool: a\nBenchmarkA 1 3 ns/op NaN x\nBenchmarkA \tlog line\ntool: b\nBenchmarkA 1 4 ns/op\n",
    );
    let warnings = parsed.warnings.join("\n");
    for expected in ["cut into, the first on line 3", "infinity, the first on line 2", "\"tool\""] {
        assert!(warnings.contains(expected), "{warnings}");
    }
}

#[test]
fn folded_stacks_that_repeat_are_summed() {
    let profile = profile(FOLDED);
    assert_eq!(profile.functions, ["main", "café", "read file"]);
    assert_eq!(profile.costs(0).iter().map(|cost| cost.own).collect::<Vec<_>>(), [0.0, 7.0, 2.5]);
}

#[test]
fn folded_stacks_are_differential_only_when_every_line_has_two_counts() {
    let diff = profile("a;b 1 5\na;c 2 6\n");
    assert_eq!((diff.total(0), diff.total(diff.default_type)), (3.0, 11.0));
    assert_eq!(profile("a;worker 1 5\na;c 6\n").functions, ["a", "worker 1", "c"]);
}

#[test]
fn pprof_stacks_run_from_root_to_leaf_through_inlined_functions() {
    let profile = profile(PPROF);
    let names = |stack: &[u32]| -> Vec<_> {
        stack.iter().map(|&function| profile.functions[function as usize].as_str()).collect()
    };
    assert_eq!(names(&profile.stacks[0]), ["main", "leaf"]);
    assert_eq!(names(&profile.stacks[1]), ["[app]"]);
    assert_eq!(profile.total(0), 9.0);
}

#[test]
fn each_producers_retries_give_one_outcome() {
    use Outcome::{Fail, Flake, Pass, Skip};
    let surefire = r#"name="s" xsi:noNamespaceSchemaLocation="surefire-test-report.xsd""#;
    let (other, pytest, jest) = (r#"name="s""#, r#"name="pytest""#, r#"name="jest tests""#);
    let (pass, fail) = ("", "<failure/>");
    let table: &[(&str, &str, &[&str], Outcome)] = &[
        ("Surefire, passed in the end", surefire, &["<flakyFailure/><flakyError/>"], Flake),
        ("Surefire, never passed", surefire, &["<failure/><rerunFailure/>"], Fail),
        ("Surefire, a parameterised test", surefire, &[pass, fail], Fail),
        ("nextest, a flake set to fail", other, &["<failure/><flakyFailure/>"], Fail),
        ("Gradle", other, &[fail, fail, pass], Flake),
        ("OpenShift, the pass first", other, &[pass, fail], Flake),
        ("gotestsum -count", other, &[pass, pass], Pass),
        ("TestNG, a retry recorded as skipped", other, &["<skipped/>", fail], Fail),
        ("pytest, failure and teardown error", pytest, &[fail, "<error/>"], Fail),
        ("pytest, xfail", pytest, &[r#"<skipped type="pytest.xfail"/>"#], Skip),
        ("pytest-rerunfailures, never passed", pytest, &[pass, pass, fail], Fail),
        ("pytest-rerunfailures, passed in the end", pytest, &[pass, pass], Flake),
        ("Jest, a shared title", jest, &[fail, pass], Fail),
        ("Jest, a shared title that passes", jest, &[pass, pass], Pass),
    ];
    for (producer, suite, records, expected) in table {
        let case = |children| format!(r#"<testcase name="t">{children}</testcase>"#);
        let cases: String = records.iter().map(case).collect();
        let report = report(format!("<testsuite {suite}>{cases}</testsuite>"));
        let outcomes: Vec<_> = report.results.iter().map(|result| result.outcome).collect();
        assert_eq!(outcomes, [*expected], "{producer}");
        assert_eq!(report.cases.len(), records.len(), "{producer}");
    }
}

#[test]
fn ginkgo_specs_that_share_a_text_are_not_retries() {
    let report = report(
        r#"<testsuite><testcase name="[It] x" status="passed"/>
           <testcase name="[It] x" status="panicked"><error/></testcase></testsuite>"#,
    );
    assert_eq!(report.results[0].outcome, Outcome::Fail);
}

#[test]
fn the_same_name_in_two_classes_is_two_tests() {
    let report = report(
        r#"<testsuite name="pytest"><testcase classname="a" name="t"/>
           <testcase classname="b" name="t"/></testsuite>"#,
    );
    assert_eq!(report.results.iter().map(|r| r.outcome).collect::<Vec<_>>(), [Outcome::Pass; 2]);
}

#[test]
fn the_worst_child_gives_the_status_and_the_message() {
    let report = report(
        r#"<testsuite><testcase name="t"><skipped message="s"/><error message="e">trace</error>
           <failure message="f"/></testcase><testcase name="u" status="notrun"/></testsuite>"#,
    );
    let cases: Vec<_> = report.cases.iter().map(|c| (c.status, c.message.as_deref())).collect();
    assert_eq!(cases, [(Status::Errored, Some("e")), (Status::Skipped, None)]);
}

#[test]
fn xml_entities_are_never_expanded() {
    let report = report(
        r#"<!DOCTYPE t [<!ENTITY big "expanded">]>
           <testsuite><testcase name="&big;"><failure>&big; &#233;</failure></testcase></testsuite>"#,
    );
    assert_eq!(report.results[0].test.name, "&big;");
    assert_eq!(report.cases[0].message.as_deref(), Some("&big; é"));
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    for text in [GO, FOLDED, JUNIT] {
        let utf16 = text.encode_utf16().flat_map(u16::to_le_bytes);
        let savings = [
            text.replace('\n', "\r\n").into_bytes(),
            text.replace('\n', "\r").into_bytes(),
            format!("\u{feff}\n\n{text}\n").into_bytes(),
            [0xff, 0xfe].into_iter().chain(utf16).collect(),
            encoding_rs::WINDOWS_1252.encode(text).0.into_owned(),
            gzip(text.as_bytes()),
            zstd::encode_all(gzip(text.as_bytes()).as_slice(), 1).unwrap(),
        ];
        for (number, saved) in savings.iter().enumerate() {
            assert_eq!(parse(saved).runs[0].data, parse(text).runs[0].data, "{number}: {text}");
        }
    }
}

#[test]
fn a_broken_result_names_the_place_and_the_cause() {
    for (bytes, expected) in [
        (b"BenchmarkA 1 3 ns/op\nBenchmarkB 1 4,5 ns/op\n".as_slice(), "line 2: \"4,5\" before"),
        (b"BenchmarkA\t1\t3 ns/op\nBenchmarkB\t1\t45", "line 2: the value \"45\" has no unit"),
        (b"a;b 1\na;c 2\na;d", "line 3: \"a;d\" does not end in a count"),
        (b"<testsuite>\n<testcase name=\"t\"/>\n", "line 3: the file ends before"),
        (b"<testsuite>\n<testcase>\n</testsuite>", "line 3: "),
        (b"<testsuite name=\"cut", "line 1: "),
        (&PPROF[..PPROF.len() - 3], "damaged or cut short"),
        (&gzip(GO.as_bytes())[..30], "the gzip data is damaged or cut short"),
    ] {
        assert!(fault(bytes).contains(expected), "{}", fault(bytes));
    }
}

#[test]
fn other_files_are_no_result() {
    for text in [
        "",
        "# Notes\n\nBenchmarks ran on 4 cores\nBenchmark 3 was slow\nversion 2\n",
        "Use <testsuite name=\"x\"> as the root.\n",
        "<project><testsuite/></project>",
        "{\"a\": 1}",
        "name;value\na;1\nb;2\n",
        "started; pid 12\nstopped; status 0\n",
        "\u{89}PNG\r\n\u{1a}\n\0\0\0\rIHDR",
    ] {
        assert!(matches!(read(text.as_bytes(), Detection::Strict), Ok(None)), "{text}");
    }
}

#[test]
fn stacks_of_one_frame_count_only_in_a_file_that_was_named() {
    assert!(matches!(read(b"main 3\nidle 4\n", Detection::Strict), Ok(None)));
    assert!(matches!(read(b"main 3\nidle 4\n", Detection::Lenient), Ok(Some(_))));
}

proptest! {
    #[test]
    fn damage_gives_a_fault_or_finite_values(
        sample in prop::sample::select(vec![GO.as_bytes(), FOLDED.as_bytes(), JUNIT.as_bytes(), PPROF]),
        edits in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 0..6),
        cut in any::<prop::sample::Index>(),
    ) {
        let mut bytes = sample.to_vec();
        for (position, byte) in edits {
            *position.get_mut(&mut bytes) = byte;
        }
        bytes.truncate(cut.index(bytes.len() * 2));
        for format in FORMATS {
            let Ok(Some((_, parsed))) = read(&bytes, Detection::Given(format)) else { continue };
            for run in parsed.runs {
                let sound = match run.data {
                    Measurements::Benchmarks(all) => all.iter().flat_map(|s| &s.values).all(|v| v.is_finite()),
                    Measurements::Profile(profile) => profile.total(profile.default_type).is_finite(),
                    Measurements::Artifact(_) => unreachable!(),
Measurements::Tests(reports) => reports[0].cases.len() >= reports[0].results.len(),
                };
                prop_assert!(sound);
            }
        }
    }
}
