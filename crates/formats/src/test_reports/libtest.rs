//! The events that Rust's test harness prints with `--format json`, and nextest with `--message-format libtest-json`.

use std::mem;

use driftbook_model::{Signal, Status};
use indexmap::IndexSet;
use serde_json::Value;

use super::{Case, Cases, Origin, UNFINISHED};
use crate::{
    Content, Fault, Format, Match, Parsed,
    benchmarks::{Results, named},
    excerpt, json,
    units::Metric,
};

pub const FORMAT: Format = Format {
    name: "libtest-json",
    title: "libtest JSON",
    signal: Signal::Test,
    recognise: |content| {
        let is_event = |line: &str| {
            let has = |words: &[&str]| words.iter().all(|word| line.contains(word));
            line.starts_with('{')
                && has(&["\"type\"", "\"event\""])
                && (has(&["\"suite\"", "\"test_count\""])
                    || has(&["\"test\"", "\"name\"", "\"ok\""]))
        };
        // Cargo may first print any number of lines.
        Match::when(
            content.mentions("\"event\"") && content.lines().any(|(_, line)| is_event(line)),
        )
    },
    parse,
};

#[derive(Default)]
struct Reader {
    cases: Cases,
    benchmarks: Option<Results>,
    running: IndexSet<String>,
    /// The binary whose tests are running, where Cargo's own output says.
    origin: Origin,
}

/// nextest writes `crate::binary$test`, and adds `#2` where the second try was the last.
fn binary_name_and_retry(whole: &str) -> (&str, &str, bool) {
    let Some((binary, name)) = whole.split_once('$') else { return ("", whole, false) };
    match name.rsplit_once('#').and_then(|(name, tries)| Some((name, tries.parse::<u32>().ok()?))) {
        Some((name, tries)) => (binary, name, tries > 1),
        None => (binary, name, false),
    }
}

/// From `Running tests/api.rs (target/debug/deps/api-0f3a5c7e9b1d2468)`, the binary without its hash.
fn binary(line: &str) -> Option<&str> {
    let path = line.strip_prefix("Running ")?.trim_end_matches(')');
    Some(super::file_name(path).rsplit_once('-')?.0)
}

impl Reader {
    fn add(&mut self, whole: &str, case: Case) {
        let (binary, name, failed_before) = binary_name_and_retry(whole);
        let started = if binary.is_empty() { name.into() } else { format!("{binary}${name}") };
        self.running.swap_remove(&started);
        let case = Case { failed_before, origin: self.origin.clone(), ..case };
        self.cases.add_once([binary, "", name], case);
    }

    /// A test that aborts takes its binary with it, and no more events come.
    fn fail_unfinished(&mut self) {
        for name in mem::take(&mut self.running) {
            self.add(&name, Case::saying(Status::Errored, [UNFINISHED]));
        }
    }

    fn read(&mut self, event: &Value) -> Result<(), String> {
        let [kind, ending, name] =
            ["type", "event", "name"].map(|key| event[key].as_str().unwrap_or_default());
        let status = match (kind, ending) {
            // nextest runs its binaries side by side, and its names tell them apart.
            ("suite", _) if self.running.iter().any(|name| name.contains('$')) => return Ok(()),
            ("suite", _) => {
                self.fail_unfinished();
                return Ok(());
            }
            ("test" | "bench", _) if name.is_empty() => return Err("the event has no name".into()),
            ("bench", _) => return self.add_benchmark(name, event),
            ("test", "started") => {
                self.running.insert(name.into());
                return Ok(());
            }
            ("test", "ok") => Status::Passed,
            ("test", "failed") => Status::Failed,
            ("test", "ignored" | "allowed_failure") => Status::Skipped,
            // `timeout` only says that a test is slow.
            ("test", "timeout" | "discovered") => return Ok(()),
            ("test", _) => return Err(format!("{} is no event of a test", excerpt(ending))),
            _ => return Ok(()),
        };
        let messages =
            ["message", "reason", "stdout"].into_iter().filter(|_| status != Status::Passed);
        let messages = messages.filter_map(|key| event[key].as_str()).map(from_panic);
        // Older versions write `"0.012s"`.
        let seconds = json::word(&event["exec_time"]).unwrap_or_default();
        let output = event["stdout"].as_str().filter(|_| status.is_failure()).unwrap_or_default();
        self.add(name, Case { written_time: seconds, ..Case::traced(status, messages, output) });
        Ok(())
    }

    fn add_benchmark(&mut self, name: &str, event: &Value) -> Result<(), String> {
        self.running.swap_remove(name);
        let median = json::number(&event["median"]).ok_or("the benchmark has no median")?;
        let results = self.benchmarks.get_or_insert_default();
        results.summary(&named(name), &Metric::of_unit("ns/iter"), median);
        // In spite of its name, it counts millions of bytes.
        if let Some(rate) = json::number(&event["mib_per_second"]) {
            results.summary(&named(name), &Metric::of_unit("MB/s"), rate);
        }
        Ok(())
    }
}

/// What a test printed, from the line after `thread 'adds' panicked at src/lib.rs:4:9:` if it has one.
fn from_panic(output: &str) -> &str {
    let panic = output.split_once(" panicked at ").and_then(|(_, rest)| rest.split_once('\n'));
    panic.filter(|(place, _)| place.ends_with(':')).map_or(output, |(_, message)| message)
}

fn parse(content: &Content) -> Result<Parsed, Fault> {
    let mut binaries =
        content.lines().filter_map(|(number, line)| Some((number, binary(line)?))).peekable();
    let (mut reader, mut has_event) = (Reader::default(), false);
    for line in json::lines(content) {
        let (number, event) = line?;
        while let Some((_, binary)) = binaries.next_if(|(at, _)| *at < number) {
            reader.fail_unfinished();
            reader.origin = Origin::in_file(binary);
        }
        has_event |= ["suite", "test", "bench"].iter().any(|kind| event["type"] == *kind);
        reader.read(&event).map_err(|cause| Fault::on_line(number, cause))?;
    }
    if !has_event {
        return Err(Fault::new("it holds no event of a test")
            .help("save the output of: cargo test -- -Z unstable-options --format json"));
    }
    reader.fail_unfinished();
    let Reader { mut cases, benchmarks, .. } = reader;
    // `cargo bench` lists every test as ignored.
    if benchmarks.is_some() && cases.records.iter().all(|(.., case)| case.status == Status::Skipped)
    {
        cases.records.clear();
    }
    Ok(cases.finish_with(benchmarks.map(|results| results.finish(|_| ())).transpose()?))
}
