//! The events that `go test -json` prints.

use std::collections::HashSet;

use driftbook_model::{Measurements, Signal, Status, TestName, units::count};
use indexmap::IndexMap;

use super::{Case, Cases, MAX_MESSAGE_BYTES, Repeats, kept_message};
use crate::{Content, Fault, Format, Match, Parsed, benchmarks::go, json};

pub const FORMAT: Format = Format {
    name: "go-test",
    title: "go test -json",
    signal: Signal::Test,
    recognise: |content| {
        let is_event = |line: &str| {
            line.starts_with('{')
                && line.contains("\"Action\"")
                && (line.contains("\"Package\"") || line.contains("\"ImportPath\""))
        };
        Match::when(content.lines().take(200).any(|(_, line)| is_event(line)))
    },
    parse,
};

/// What a test that has begun has printed, without the lines that only frame it.
#[derive(Default)]
struct Running {
    output: String,
}

impl Running {
    fn print(&mut self, text: &str) {
        let is_frame = ["=== ", "--- FAIL", "--- PASS", "--- SKIP", "FAIL\t", "FAIL\n"]
            .iter()
            .any(|start| text.trim_start().starts_with(start));
        if !is_frame && self.output.len() < MAX_MESSAGE_BYTES {
            self.output.push_str(text);
        }
    }
}

fn parse(content: &Content) -> Result<Parsed, Fault> {
    let (mut cases, mut running) = (Cases::default(), IndexMap::<(String, String), Running>::new());
    let (mut failed_packages, mut printed, mut time) =
        (HashSet::new(), IndexMap::<String, String>::new(), None);
    let mut end = |package: &str, name: &str, status, duration_s, message: &str| {
        let test = TestName { suite: package.into(), class: package.into(), name: name.into() };
        let message = kept_message(message, "").filter(|_| status != Status::Passed);
        cases.add(test, Repeats::Tries, Case { status, failed_before: false, duration_s, message });
    };
    for line in json::lines(content) {
        let event = line?.1;
        let [action, package, test, output] = ["Action", "Package", "Test", "Output"]
            .map(|key| event[key].as_str().unwrap_or_default());
        time = time.or_else(|| json::time(&event["Time"]));
        if test.is_empty() || test.starts_with("Benchmark") {
            printed.entry(package.into()).or_default().push_str(output);
        }
        let key = (event["ImportPath"].as_str().unwrap_or(package).to_owned(), test.to_owned());
        let status = match action {
            "pass" => Status::Passed,
            "fail" => Status::Failed,
            "skip" => Status::Skipped,
            // A benchmark that succeeds has no ending.
            "run" | "output" | "build-output"
                if !test.starts_with("Benchmark")
                    && (action == "run" || test.is_empty() || running.contains_key(&key)) =>
            {
                running.entry(key).or_default().print(output);
                continue;
            }
            _ => continue,
        };
        let output = running.swap_remove(&key).unwrap_or_default().output;
        if !test.is_empty() {
            failed_packages.extend(status.is_failure().then(|| package.to_owned()));
            end(package, test, status, json::finite(&event["Elapsed"]), &output);
        } else if status.is_failure() {
            // After a panic or a timeout, the tests that were running have no ending.
            let cut_off: Vec<_> = running
                .extract_if(.., |(own, test), _| own == package && !test.is_empty())
                .collect();
            for ((_, test), own) in &cut_off {
                end(package, test, Status::Errored, None, &format!("{}{output}", own.output));
            }
            if !failed_packages.remove(package) && cut_off.is_empty() {
                let build = event["FailedBuild"]
                    .as_str()
                    .map(|path| running.get(&(path.to_owned(), String::new())));
                let name = if build.is_some() { "[build failed]" } else { "[package failed]" };
                end(
                    package,
                    name,
                    Status::Errored,
                    None,
                    build.flatten().map_or(&output, |build| &build.output),
                );
            }
        }
    }

    let unfinished = running.keys().filter(|(_, test)| !test.is_empty()).count();
    let warnings = (unfinished > 0).then(|| {
        format!("it ends early: left out {} that had not finished", count(unfinished, "test"))
    });
    let report = cases.finish();
    let text: String = printed.into_values().collect();
    let benchmarks = go::read(Content::new(text.as_bytes()).lines()).ok().flatten();
    let has_tests = !report.results.is_empty() || benchmarks.is_none();
    let mut parsed =
        Parsed::single(Measurements::Tests(vec![report]), time, warnings.into_iter().collect());
    parsed.runs.retain(|_| has_tests);
    for mut run in benchmarks.into_iter().flat_map(|parsed| parsed.runs) {
        run.metadata.time = time;
        parsed.runs.push(run);
    }
    Ok(parsed)
}
