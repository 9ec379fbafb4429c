//! The test report formats, and how each gathers its cases into a report.

pub mod ctrf;
pub mod dart;
mod duration;
pub mod go_test;
pub mod junit;
pub mod libtest;
pub mod mocha;
pub mod namesakes;
pub mod nunit;
pub mod prow;
mod retries;
pub mod rspec;
mod start;
pub mod testng;
pub mod trx;
mod xml;
pub mod xunit;

use std::collections::BTreeSet;

use driftbook_model::{
    CaseExtras, Measurements, NumberedSet, Status, Tags, TestCase, TestName, TestReport,
    TestResult, units::count,
};
use namesakes::{Origin, Projects};
use retries::{Attempts, Repeats};
use start::Start;

use crate::{Fault, Parsed, excerpt, limits};

/// Messages are for reading and grouping; whole logs stay in the file.
const MAX_MESSAGE_BYTES: usize = 16 << 10;
/// Each test holds the names of its suite, class and file, so a long one would multiply.
const MAX_SUITE_BYTES: usize = 4096;

/// Of one case. Some producers list the whole environment there.
const MAX_PROPERTIES: usize = 100;

/// The message of a test that began and has no ending.
const UNFINISHED: &str = "The run ended before this test did";
const NO_CASE: &str = "the report holds no test case";

/// The test that stands for a failure outside any test, as in a suite's setup.
const SUITE_FAILED: &str = "[suite failed]";
/// The test that stands for a failure outside any suite, as when the runner crashes.
const RUN_FAILED: &str = "[run failed]";

/// None for a blank message. `ellipsis` ends one that had to be cut.
fn kept_message(message: &str, ellipsis: &str) -> Option<String> {
    let whole = message.trim();
    let kept = &whole[..whole.floor_char_boundary(MAX_MESSAGE_BYTES)];
    let ellipsis = if kept.len() < whole.len() { ellipsis } else { "" };
    (!kept.is_empty()).then(|| [kept, ellipsis].concat())
}

/// For a name that many tests share.
fn check_suite(name: &str) -> Result<(), Fault> {
    if name.len() > MAX_SUITE_BYTES {
        return Err(limits::past("a suite's name is longer", MAX_SUITE_BYTES, "bytes"));
    }
    Ok(())
}

/// A path may name the folder of one checkout, so only this part of it can name a test.
fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// `Adds(1)` of `Shop.Cart.Adds(1)`. A name that someone chose stays whole.
fn without_class<'a>(name: &'a str, class: &str) -> &'a str {
    name.strip_prefix(class).and_then(|rest| rest.strip_prefix('.')).unwrap_or(name)
}

/// What a report holds, as it is read.
#[derive(Default)]
struct Cases {
    names: NumberedSet<TestName>,
    /// Each with the position of its name.
    records: Vec<(usize, Repeats, Case)>,
    /// The producer tells of retries within a case, and so does not repeat cases for them.
    marks_retries: bool,
    start: Start,
    hosts: BTreeSet<String>,
    warnings: Vec<String>,
}

struct Case {
    status: Status,
    /// It passed, and says that an earlier try failed.
    failed_before: bool,
    /// It failed, and says that the test was tried again.
    was_retried: bool,
    duration_s: Option<f64>,
    /// Its seconds in the producer's locale. What a comma means is known only once all are read.
    written_time: String,
    message: Option<String>,
    details: Option<String>,
    origin: Origin,
    line: Option<u32>,
    properties: Tags,
}

impl Case {
    fn of(status: Status) -> Self {
        Self::at(Origin::default(), status)
    }

    fn at(origin: Origin, status: Status) -> Self {
        Self {
            status,
            failed_before: false,
            was_retried: false,
            duration_s: None,
            written_time: String::new(),
            message: None,
            details: None,
            origin,
            line: None,
            properties: Tags::new(),
        }
    }

    /// With the first of these messages that is not blank.
    fn saying<'a>(status: Status, messages: impl IntoIterator<Item = &'a str>) -> Self {
        let message = messages.into_iter().find_map(|message| kept_message(message, "…"));
        Self { message, ..Self::of(status) }
    }

    /// The trace is the message too, where there is no other.
    fn traced<'a>(
        status: Status,
        messages: impl IntoIterator<Item = &'a str>,
        trace: &'a str,
    ) -> Self {
        let details = kept_message(trace, "…");
        Self { details, ..Self::saying(status, messages.into_iter().chain([trace])) }
    }

    /// The values of a name that comes again are joined with commas.
    fn add_property(&mut self, name: &str, value: &str) {
        let (name, Some(value)) = (name.trim(), kept_message(value, "…")) else { return };
        let has_room = self.properties.len() < MAX_PROPERTIES;
        match self.properties.get_mut(name) {
            Some(old) if old.len() < MAX_MESSAGE_BYTES => *old = format!("{old}, {value}"),
            None if has_room && !name.is_empty() => _ = self.properties.insert(name.into(), value),
            _ => (),
        }
    }
}

impl Cases {
    fn add(&mut self, test: TestName, repeats: Repeats, case: Case) {
        self.records.push((self.names.insert_full(test).0, repeats, case));
    }

    /// For a producer that never repeats a case to tell of a retry.
    fn add_once(&mut self, [suite, class, name]: [&str; 3], case: Case) {
        let test = TestName { suite: suite.into(), class: class.into(), name: name.into() };
        self.add(test, Repeats::Namesakes, case);
    }

    fn has_failure_since(&self, first: usize) -> bool {
        self.records[first..].iter().any(|(.., case)| case.status.is_failure())
    }

    fn note_host(&mut self, host: &str) {
        // What producers write for a host that they do not know.
        const PLACEHOLDERS: [&str; 3] = ["", "localhost", "tbd"];
        let host = host.trim();
        if !PLACEHOLDERS.contains(&host) && !self.hosts.contains(host) {
            self.hosts.insert(host.into());
        }
    }

    fn read_written_times(&mut self) {
        let times = self.records.iter().map(|(.., case)| &case.written_time);
        let (comma, mut unreadable) = (duration::Comma::in_use(times), Vec::new());
        for (.., case) in self.records.iter_mut().filter(|(.., case)| !case.written_time.is_empty())
        {
            case.duration_s = duration::seconds(&case.written_time, comma);
            unreadable.extend(case.duration_s.is_none().then_some(&case.written_time));
        }
        self.warnings.extend(unreadable.first().map(|example| {
            format!(
                "no duration is stored for {} with an unreadable or ambiguous time, such as {}",
                count(unreadable.len(), "test case"),
                excerpt(example)
            )
        }));
    }

    fn tell_namesakes_apart(&mut self) {
        let origins = self.records.iter().map(|(name, _, case)| (*name, &case.origin));
        for (record, prefix) in namesakes::prefixes(origins) {
            let name = &mut self.records[record].0;
            let mut test = self.names[*name].clone();
            test.name.insert_str(0, &prefix);
            *name = self.names.insert_full(test).0;
        }
    }

    fn finish(mut self) -> Parsed {
        self.read_written_times();
        self.tell_namesakes_apart();
        let mut places = vec![None; self.names.len()];
        let mut names: Vec<_> = self.names.into_iter().map(Some).collect();
        let (mut tests, mut projects, mut cases) = (
            Vec::with_capacity(names.len()),
            Projects::default(),
            Vec::with_capacity(self.records.len()),
        );
        for (name, repeats, case) in self.records {
            let test = *places[name].get_or_insert(tests.len());
            if let Some(name) = names[name].take() {
                tests.push((name, Attempts::new(repeats)));
                projects.note(test, &case.origin);
            }
            tests[test].1.add(&case);
            let Case { status, duration_s, message, details, origin, line, properties, .. } = case;
            let extras =
                CaseExtras { details, file: origin.source_file(), line, properties }.boxed();
            let duration_s = duration_s.filter(|seconds| (0.0..f64::INFINITY).contains(seconds));
            cases.push(TestCase { test: test as u32, status, duration_s, message, extras });
        }
        let result = |(test, attempts): (_, Attempts)| TestResult {
            test,
            outcome: attempts.outcome(self.marks_retries),
        };
        self.warnings.extend(cases.is_empty().then(|| NO_CASE.to_owned()));
        let report = TestReport { results: tests.into_iter().map(result).collect(), cases };
        let mut parsed =
            Parsed::single(Measurements::Tests(vec![report]), self.start.time, self.warnings);
        let run = &mut parsed.runs[0];
        run.ignored_time = self.start.ignored.filter(|_| self.start.time.is_none());
        run.projects = projects;
        // A report that was merged from several machines names none.
        run.machine.host = self.hosts.pop_first().filter(|_| self.hosts.is_empty());
        parsed
    }

    /// For a runner of both tests and benchmarks. Where it ran benchmarks alone, there is no run of tests.
    fn finish_with(self, benchmarks: Option<Parsed>) -> Parsed {
        let (has_tests, mut parsed) = (!self.records.is_empty(), self.finish());
        let Some(mut benchmarks) = benchmarks else { return parsed };
        benchmarks.runs.iter_mut().for_each(|run| run.metadata.time = parsed.runs[0].metadata.time);
        parsed.runs.retain(|_| has_tests);
        parsed.warnings.retain(|warning| warning != NO_CASE);
        parsed.runs.extend(benchmarks.runs);
        parsed.warnings.extend(benchmarks.warnings);
        parsed
    }
}
