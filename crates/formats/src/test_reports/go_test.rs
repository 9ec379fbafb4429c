//! The events that `go test -json` prints.

use std::collections::HashSet;

use driftbook_model::{Signal, Status, TestName, units::count};
use indexmap::IndexMap;

use super::{Case, Cases, MAX_MESSAGE_BYTES, Repeats, kept_message};
use crate::{Content, Fault, Format, Match, Parsed, benchmarks::go, console, json};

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
    /// It has printed its verdict. Before Go 1.20, the benchmarks that follow come under the last test's name.
    has_verdict: bool,
}

/// What a package printed outside its tests, by the line of the file on which each line of it begins.
#[derive(Default)]
struct Printed(Vec<(usize, String)>);

impl Printed {
    fn add(&mut self, number: usize, output: &str) {
        for part in console::without_controls(output).split_inclusive('\n') {
            match self.0.last_mut() {
                Some((_, line)) if !line.ends_with('\n') => line.push_str(part),
                _ => self.0.push((number, part.into())),
            }
        }
    }
}

impl Running {
    fn print(&mut self, text: &str) {
        self.has_verdict |=
            text.trim_start().starts_with("--- PASS") || text.trim_start().starts_with("--- SKIP");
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
    let (mut failed_packages, mut printed) = (HashSet::new(), IndexMap::<String, Printed>::new());
    let mut first_time = None;
    let mut end = |package: &str, name: &str, status, duration_s, message: &str| {
        let test = TestName { suite: package.into(), class: package.into(), name: name.into() };
        let message = kept_message(message, "").filter(|_| status != Status::Passed);
        let details = message.clone().filter(|_| status != Status::Skipped);
        cases.add(test, Repeats::Tries, Case { duration_s, message, details, ..Case::of(status) });
    };
    for line in json::lines(content) {
        let (number, event) = line?;
        let [action, package, test, output] = ["Action", "Package", "Test", "Output"]
            .map(|key| event[key].as_str().unwrap_or_default());
        first_time = first_time.or_else(|| json::word(&event["Time"]));
        let key = (event["ImportPath"].as_str().unwrap_or(package).to_owned(), test.to_owned());
        if test.is_empty() || running.get(&key).is_none_or(|own| own.has_verdict) {
            printed.entry(package.into()).or_default().add(number, output);
        }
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
    cases.warnings.extend(warnings);
    cases.start.note(&first_time.unwrap_or_default());
    let lines =
        printed.values().flat_map(|own| &own.0).map(|(number, line)| (*number, line.trim()));
    let benchmarks = go::read(lines).unwrap_or_else(|fault| {
        cases
            .warnings
            .push(format!("left out its benchmarks, since one is damaged: {}", fault.cause));
        None
    });
    Ok(cases.finish_with(benchmarks))
}
