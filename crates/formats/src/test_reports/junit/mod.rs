//! JUnit XML, in the dialects of the tools that write it.

mod playwright;

use std::collections::BTreeSet;

use driftbook_model::{Machine, Signal, Status, TestName, units::count};
use playwright::RootId;
use quick_xml::events::{BytesStart, Event};

use super::{
    Case, Cases, Origin, RUN_FAILED, Repeats, SUITE_FAILED, check_suite,
    xml::{self, attributes},
};
use crate::{Content, Fault, Format, Parsed, excerpt};

pub const FORMAT: Format = Format {
    name: "junit",
    title: "JUnit XML",
    signal: Signal::Test,
    recognise: |content| xml::fit(content, &SUITES),
    parse,
};

const SUITES: [&str; 2] = ["testsuite", "testsuites"];

#[derive(Default)]
struct Suite {
    name: String,
    repeats: Repeats,
    origin: Origin,
    root_id: RootId,
    /// How many cases came before it.
    first_case: usize,
    /// Its attributes count a failure or an error.
    counts_failures: bool,
}

/// What an open element means.
enum Open {
    Suite,
    Case,
    /// An element whose text is the case's stack trace, or why it was skipped.
    Text,
    /// The list of a case's properties, and one of them whose value is its text.
    Properties,
    Property(String, String),
    /// A failure of the suite itself, which is a case and its message at once.
    SuiteFailure,
    /// Surefire's record of a try that failed before the test passed.
    FlakyTry,
    Other,
}

/// A `<testcase>`, as far as it has been read.
struct OpenCase {
    name: TestName,
    repeats: Repeats,
    /// With the status that its attributes give, which counts when no child gives one.
    case: Case,
    /// The worst that a child element says.
    status: Option<Status>,
    /// Node runs a test that is still to do, and does not mind its failure.
    is_todo: bool,
    message: String,
    text: String,
}

#[derive(Default)]
struct Report {
    open: Vec<Open>,
    suites: Vec<Suite>,
    /// For a case outside any suite.
    no_suite: Suite,
    case: Option<OpenCase>,
    cases: Cases,
    has_suite: bool,
    systems: BTreeSet<String>,
    /// The suites that count failures and hold no case.
    hollow: Vec<String>,
    /// Its closing summary counts a failed test.
    counts_failures: bool,
}

fn parse(content: &Content) -> Result<Parsed, Fault> {
    let mut report = Report::default();
    xml::walk(content.text(), |event, _| {
        match event {
            Event::Start(element) => report.open(&element)?,
            Event::End(_) => report.close(),
            Event::Comment(text) => report.comment(&text.xml10_content()),
            event => report.text(&event),
        }
        Ok(())
    })?;
    if !report.has_suite {
        return Err(Fault::on_line(1, "there is no <testsuite>"));
    }
    Ok(report.finish())
}

/// What a `status` or a `result` attribute says, unless that is that the test ran or passed.
fn status_named(word: &str) -> Option<Status> {
    match word.to_ascii_lowercase().as_str() {
        "skipped" | "skip" | "disabled" | "notrun" | "suppressed" | "ignored" | "pending"
        | "untested" => Some(Status::Skipped),
        "failed" | "fail" | "failure" => Some(Status::Failed),
        "error" | "errored" => Some(Status::Errored),
        _ => None,
    }
}

/// One that cannot be read does no harm to the test.
fn open_case_property(element: &BytesStart) -> Open {
    match attributes(element, ["name", "value"]) {
        Ok([name, value]) => Open::Property(name.into(), value.into()),
        Err(_) => Open::Other,
    }
}

impl Report {
    fn open(&mut self, element: &BytesStart) -> Result<(), Fault> {
        let tag = element.local_name().into_inner();
        let open = match self.open.last() {
            Some(Open::Case) => self.open_in_case(element, &tag.to_ascii_lowercase())?,
            Some(Open::FlakyTry) if tag == "stackTrace" => Open::Text,
            Some(Open::Properties) => open_case_property(element),
            _ if self.case.is_some() => Open::Other,
            Some(Open::Suite) if xml::is_named(element, &["error", "failure"]) => {
                self.open_suite_failure(element)?
            }
            _ if xml::is_named(element, &SUITES) => self.open_suite(element)?,
            _ if tag.eq_ignore_ascii_case("testcase") => self.open_case(element)?,
            _ if tag == "property" => self.open_property(element),
            _ => Open::Other,
        };
        self.open.push(open);
        Ok(())
    }

    fn suite(&self) -> &Suite {
        self.suites.last().unwrap_or(&self.no_suite)
    }

    fn open_suite(&mut self, element: &BytesStart) -> Result<Open, Fault> {
        let [name, timestamp, schema, host, file, package, failures, errors] = attributes(
            element,
            [
                "name",
                "timestamp",
                "noNamespaceSchemaLocation",
                "hostname",
                "file",
                "package",
                "failures",
                "errors",
            ],
        )?;
        check_suite(&name)?;
        let outer = self.suite();
        let is_root = xml::is_named(element, &["testsuites"]);
        let mut suite = Suite {
            name: if name.is_empty() { &outer.name } else { &*name }.to_owned(),
            repeats: Repeats::of_suite(&name, &schema).unwrap_or(outer.repeats),
            origin: outer.origin.within(&name).with_file(&package).with_file(&file),
            root_id: if is_root { RootId::of(element) } else { outer.root_id },
            first_case: self.cases.records.len(),
            counts_failures: [failures, errors]
                .iter()
                .any(|own| own.parse().is_ok_and(|n: u64| n > 0)),
        };
        if playwright::is_project(&host, &name, suite.root_id) {
            check_suite(&host)?;
            suite.origin.project = host.trim().into();
        } else {
            self.cases.note_host(&host);
        }
        self.cases.start.note(&timestamp);
        self.has_suite = true;
        self.suites.push(suite);
        Ok(Open::Suite)
    }

    /// Java's runners list the system's properties. One that cannot be read does no harm to the tests.
    fn open_property(&mut self, element: &BytesStart) -> Open {
        if let Ok([name, value]) = attributes(element, ["name", "value"])
            && name == "os.name"
        {
            self.systems.extend(Machine::system_named(&value));
        }
        Open::Other
    }

    fn begin_case(&mut self, class: &str, name: &str, repeats: Option<Repeats>, case: Case) {
        let suite = self.suite();
        self.case = Some(OpenCase {
            name: TestName { suite: suite.name.clone(), class: class.into(), name: name.into() },
            repeats: repeats.unwrap_or(suite.repeats),
            case,
            status: None,
            is_todo: false,
            message: String::new(),
            text: String::new(),
        });
    }

    fn open_case(&mut self, element: &BytesStart) -> Result<Open, Fault> {
        let [name, class, time, status, result, file, line] =
            attributes(element, ["name", "classname", "time", "status", "result", "file", "line"])?;
        let said = status_named(&status).max(status_named(&result));
        let case = Case {
            written_time: time.into(),
            line: line.trim().parse().ok(),
            ..Case::at(self.suite().origin.clone().with_file(&file), said.unwrap_or(Status::Passed))
        };
        self.begin_case(&class, &name, Repeats::of_case(&name, &status), case);
        Ok(Open::Case)
    }

    fn open_suite_failure(&mut self, element: &BytesStart) -> Result<Open, Fault> {
        let ([message], suite) = (attributes(element, ["message"])?, self.suite());
        let status =
            if xml::is_named(element, &["error"]) { Status::Errored } else { Status::Failed };
        let case = Case { origin: suite.origin.clone(), ..Case::saying(status, [&*message]) };
        let name = if suite.name.is_empty() { RUN_FAILED } else { SUITE_FAILED };
        self.begin_case("", name, Some(Repeats::Namesakes), case);
        Ok(Open::SuiteFailure)
    }

    fn open_in_case(&mut self, element: &BytesStart, tag: &str) -> Result<Open, Fault> {
        let Some(case) = &mut self.case else { return Ok(Open::Other) };
        let status = match tag {
            "error" => Some(Status::Errored),
            "failure" => Some(Status::Failed),
            "skipped" => Some(Status::Skipped),
            "flakyfailure" | "flakyerror" => None,
            "properties" => return Ok(Open::Properties),
            other => {
                self.cases.marks_retries |= other.starts_with("rerun");
                return Ok(Open::Other);
            }
        };
        case.case.failed_before |= status.is_none();
        self.cases.marks_retries |= status.is_none();
        // The message is that of the worst child, and of the first among equals.
        let has_spoken = !case.message.is_empty() || !case.text.trim().is_empty();
        if status <= case.status && (case.status.is_some() || has_spoken) {
            return Ok(Open::Other);
        }
        let [message, kind] = attributes(element, ["message", "type"])?;
        case.is_todo |= tag == "skipped" && kind == "todo";
        case.status = status;
        (case.message, case.text) = (message.trim().into(), String::new());
        Ok(if status.is_some() { Open::Text } else { Open::FlakyTry })
    }

    /// Node ends a report with its counts, in comments.
    fn comment(&mut self, text: &str) {
        let Some((key, value)) = text.trim().split_once(' ').filter(|_| self.open.len() == 1)
        else {
            return;
        };
        match key {
            // It writes a test once, and in older versions without its file.
            "duration_ms" => self.cases.marks_retries = true,
            // It writes a test with subtests as a suite, and leaves that test's own failure out.
            "fail" if value.parse().is_ok_and(|failed: u64| failed > 0) => {
                self.counts_failures = true
            }
            _ => {}
        }
    }

    fn text(&mut self, event: &Event) {
        match (self.open.last_mut(), &mut self.case) {
            (Some(Open::Text | Open::FlakyTry | Open::SuiteFailure), Some(case)) => {
                case.text.push_str(&xml::text_of(event));
            }
            (Some(Open::Property(_, value)), _) => value.push_str(&xml::text_of(event)),
            _ => {}
        }
    }

    fn close(&mut self) {
        match self.open.pop() {
            Some(Open::Suite) => {
                let cases = self.cases.records.len();
                let is_hollow = |suite: &Suite| suite.counts_failures && suite.first_case == cases;
                self.hollow.extend(self.suites.pop().filter(is_hollow).map(|suite| suite.name));
            }
            Some(Open::Case | Open::SuiteFailure) => {
                let Some(open) = self.case.take() else { return };
                let mut case = open.case;
                case.status = match open.is_todo {
                    true => Status::Skipped,
                    false => open.status.unwrap_or(case.status),
                };
                if !open.message.is_empty() || !open.text.is_empty() {
                    let said = Case::traced(case.status, [&*open.message], &open.text);
                    (case.message, case.details) = (case.message.or(said.message), said.details);
                }
                self.cases.add(open.name, open.repeats, case);
            }
            Some(Open::Property(name, value)) => {
                self.case.iter_mut().for_each(|open| open.case.add_property(&name, &value));
            }
            _ => {}
        }
    }

    fn finish(mut self) -> Parsed {
        if self.counts_failures && !self.cases.has_failure_since(0) {
            let message = "The report counts a failed test that it does not list";
            self.cases.add_once(["", "", RUN_FAILED], Case::saying(Status::Errored, [message]));
        }
        self.cases.warnings.extend(self.hollow.first().map(|example| {
            format!(
                "no failure is stored for {} with failures in the counts and no test case, such as {}",
                count(self.hollow.len(), "suite"),
                excerpt(example)
            )
        }));
        let mut parsed = self.cases.finish();
        parsed.runs[0].machine.system =
            self.systems.pop_first().filter(|_| self.systems.is_empty());
        parsed
    }
}
