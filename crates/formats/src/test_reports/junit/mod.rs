//! JUnit XML, in the dialects of the tools that write it.

mod duration;
mod machine;

use std::{borrow::Cow, fmt};

use driftbook_model::{Measurements, Signal, Status, TestName, Time, units::count};
use quick_xml::{
    Reader, XmlVersion,
    escape::resolve_predefined_entity,
    events::{BytesRef, BytesStart, Event},
};

use super::{Case, Cases, Repeats, kept_message};
use crate::{Content, Fault, Format, Match, Parsed, excerpt, limits};

pub const FORMAT: Format =
    Format { name: "junit", title: "JUnit XML", signal: Signal::Test, recognise, parse };

const MAX_LEVELS: usize = 1000;
/// Each test holds its suite's name, so a long one would multiply.
const MAX_SUITE_BYTES: usize = 4096;

fn reader(text: &str) -> Reader<&[u8]> {
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    reader.config_mut().allow_dangling_amp = true;
    reader
}

fn is_suite(element: &BytesStart) -> bool {
    let name = element.local_name().into_inner();
    name.eq_ignore_ascii_case("testsuite") || name.eq_ignore_ascii_case("testsuites")
}

fn recognise(content: &Content) -> Match {
    let text = content.text().trim_start();
    // A report may follow a line of its tool's own output, but a document that quotes one is none.
    let fit = if text.starts_with('<') { Match::Certain } else { Match::Possible };
    let mut reader = reader(text);
    loop {
        let rest = text.get(reader.buffer_position() as usize..).unwrap_or_default();
        match reader.read_event() {
            Ok(Event::Start(root)) if is_suite(&root) => return fit,
            Err(_) if rest.starts_with("<testsuite") => return fit,
            Ok(Event::Start(_) | Event::Eof) | Err(_) => return Match::No,
            Ok(_) => {}
        }
    }
}

/// What an open element means.
enum Open {
    Suite {
        name: String,
        repeats: Repeats,
    },
    Case,
    /// An element whose text is the case's message.
    Message,
    /// Surefire's record of a try that failed before the test passed.
    FlakyTry,
    Other,
}

/// A `<testcase>`, as far as it has been read.
struct OpenCase {
    name: TestName,
    repeats: Repeats,
    /// The worst that a child element says.
    status: Option<Status>,
    /// What the `status` attribute says, which counts when no child does.
    disabled: bool,
    failed_before: bool,
    time: Option<String>,
    message: String,
}

#[derive(Default)]
struct Report {
    open: Vec<Open>,
    case: Option<OpenCase>,
    cases: Cases,
    /// Of each case, as written. What a comma means is known only once all are.
    times: Vec<Option<String>>,
    started: Option<Time>,
    has_suite: bool,
    machines: machine::Machines,
}

fn parse(content: &Content) -> Result<Parsed, Fault> {
    let text = content.text();
    let fault = |offset: u64, cause: &dyn fmt::Display| {
        let before = &text.as_bytes()[..text.len().min(offset as usize)];
        Fault::on_line(1 + before.iter().filter(|byte| **byte == b'\n').count(), cause)
    };
    let mut reader = reader(text);
    let mut report = Report::default();
    loop {
        let offset = reader.buffer_position();
        match reader.read_event().map_err(|cause| {
            fault(reader.error_position(), &cause)
                .help("the XML is malformed there, or the file was cut short")
        })? {
            Event::Start(element) => {
                report.open(&element).map_err(|cause| fault(offset, &cause))?;
                report.check_limits().map_err(|past| fault(offset, &past.cause))?;
            }
            Event::End(_) => report.close(),
            Event::Text(text) => report.text(|| text.xml10_content()),
            Event::CData(text) => report.text(|| text.xml10_content()),
            Event::GeneralRef(reference) => report.text(|| resolve(&reference)),
            Event::Eof if !report.open.is_empty() => {
                return Err(fault(offset, &"the file ends before its elements are closed")
                    .help("the test run may have been stopped while it was writing the report"));
            }
            Event::Eof if !report.has_suite => return Err(fault(0, &"there is no <testsuite>")),
            Event::Eof => return Ok(report.finish()),
            _ => {}
        }
    }
}

/// Entities that a document defines for itself are never expanded: they stay as written.
fn resolve(reference: &BytesRef) -> Cow<'static, str> {
    let name = reference.xml10_content();
    match (reference.resolve_char_ref(), resolve_predefined_entity(&name)) {
        (Ok(Some(letter)), _) => letter.to_string().into(),
        (_, Some(text)) => text.into(),
        _ => format!("&{name};").into(),
    }
}

/// The values of the named attributes, whatever their letter case. An absent one is empty.
fn attributes<'a, const N: usize>(
    element: &'a BytesStart,
    names: [&str; N],
) -> Result<[Cow<'a, str>; N], quick_xml::Error> {
    let mut values = [const { Cow::Borrowed("") }; N];
    for attribute in element.attributes().with_checks(false) {
        let attribute = attribute?;
        let key = attribute.key.local_name().into_inner();
        if let Some(position) = names.iter().position(|name| name.eq_ignore_ascii_case(key)) {
            values[position] =
                attribute.normalized_value(XmlVersion::Implicit1_0).unwrap_or(attribute.value);
        }
    }
    Ok(values)
}

impl Report {
    fn open(&mut self, element: &BytesStart) -> Result<(), quick_xml::Error> {
        let tag = element.local_name().into_inner();
        let open = match self.open.last() {
            Some(Open::Case) => self.open_in_case(element, &tag.to_ascii_lowercase())?,
            Some(Open::FlakyTry) if tag == "stackTrace" => Open::Message,
            _ if self.case.is_some() => Open::Other,
            _ if is_suite(element) => self.open_suite(element)?,
            _ if tag.eq_ignore_ascii_case("testcase") => self.open_case(element)?,
            _ if tag == "property" => {
                self.machines.note_property(element);
                Open::Other
            }
            _ => Open::Other,
        };
        self.open.push(open);
        Ok(())
    }

    /// After an element has opened.
    fn check_limits(&self) -> Result<(), Fault> {
        match self.open.last() {
            _ if self.open.len() > MAX_LEVELS => {
                Err(limits::past("the XML is nested deeper", MAX_LEVELS, "levels"))
            }
            Some(Open::Suite { name, .. }) if name.len() > MAX_SUITE_BYTES => {
                Err(limits::past("a suite's name is longer", MAX_SUITE_BYTES, "bytes"))
            }
            _ => Ok(()),
        }
    }

    fn suite(&self) -> (&str, Repeats) {
        let innermost = self.open.iter().rev().find_map(|open| match open {
            Open::Suite { name, repeats } => Some((name.as_str(), *repeats)),
            _ => None,
        });
        innermost.unwrap_or_default()
    }

    fn open_suite(&mut self, element: &BytesStart) -> Result<Open, quick_xml::Error> {
        let [name, timestamp, schema] =
            attributes(element, ["name", "timestamp", "noNamespaceSchemaLocation"])?;
        // Go writes the year 1 for a time that it does not know.
        let time = timestamp.parse().ok().filter(|time: &Time| time.micros() > 0);
        self.started = self.started.into_iter().chain(time).min();
        self.has_suite = true;
        self.machines.note_suite(element)?;
        let (outer_name, outer_repeats) = self.suite();
        Ok(Open::Suite {
            repeats: Repeats::of_suite(&name, &schema).unwrap_or(outer_repeats),
            name: if name.is_empty() { outer_name } else { &name }.to_owned(),
        })
    }

    fn open_case(&mut self, element: &BytesStart) -> Result<Open, quick_xml::Error> {
        let [name, class, time, status] =
            attributes(element, ["name", "classname", "time", "status"])?;
        let (suite, repeats) = self.suite();
        let not_run = ["disabled", "notrun", "skipped"];
        self.case = Some(OpenCase {
            repeats: Repeats::of_case(&name, &status).unwrap_or(repeats),
            name: TestName { suite: suite.into(), class: class.into(), name: name.into() },
            status: None,
            disabled: not_run.iter().any(|word| word.eq_ignore_ascii_case(&status)),
            failed_before: false,
            time: (!time.is_empty()).then(|| time.into()),
            message: String::new(),
        });
        Ok(Open::Case)
    }

    fn open_in_case(&mut self, element: &BytesStart, tag: &str) -> Result<Open, quick_xml::Error> {
        let Some(case) = &mut self.case else { return Ok(Open::Other) };
        let status = match tag {
            "error" => Some(Status::Errored),
            "failure" => Some(Status::Failed),
            "skipped" => Some(Status::Skipped),
            "flakyfailure" | "flakyerror" => None,
            other => {
                self.cases.marks_retries |= other.starts_with("rerun");
                return Ok(Open::Other);
            }
        };
        case.failed_before |= status.is_none();
        self.cases.marks_retries |= status.is_none();
        // The message is that of the worst child, and of the first among equals.
        if status <= case.status && (case.status.is_some() || !case.message.is_empty()) {
            return Ok(Open::Other);
        }
        let [message] = attributes(element, ["message"])?;
        case.status = status;
        case.message = message.trim().into();
        Ok(match status {
            _ if !case.message.is_empty() => Open::Other,
            Some(_) => Open::Message,
            None => Open::FlakyTry,
        })
    }

    fn text<'a>(&mut self, text: impl FnOnce() -> Cow<'a, str>) {
        if let (Some(Open::Message | Open::FlakyTry), Some(case)) =
            (self.open.last(), &mut self.case)
        {
            case.message.push_str(&text());
        }
    }

    fn close(&mut self) {
        let Some(Open::Case) = self.open.pop() else { return };
        let Some(case) = self.case.take() else { return };
        let childless = if case.disabled { Status::Skipped } else { Status::Passed };
        let closed = Case {
            status: case.status.unwrap_or(childless),
            failed_before: case.failed_before,
            duration_s: None,
            message: kept_message(&case.message, "…"),
        };
        self.cases.add(case.name, case.repeats, closed);
        self.times.push(case.time);
    }

    fn finish(self) -> Parsed {
        let mut report = self.cases.finish();
        let comma = duration::Comma::in_use(self.times.iter().flatten());
        let mut unreadable = Vec::new();
        for (case, time) in report.cases.iter_mut().zip(&self.times) {
            let Some(time) = time else { continue };
            case.duration_s = duration::seconds(time, comma);
            unreadable.extend(case.duration_s.is_none().then_some(time));
        }
        let unreadable = unreadable.first().map(|example| {
            format!(
                "no duration is stored for {} with an unreadable or ambiguous time, such as {}",
                count(unreadable.len(), "test case"),
                excerpt(example)
            )
        });
        let empty = report.cases.is_empty().then(|| "the report holds no test case".to_owned());
        let warnings = unreadable.into_iter().chain(empty).collect();
        Parsed::single(Measurements::Tests(vec![report]), self.started, warnings)
            .on_machine(&self.machines.agreed())
    }
}
