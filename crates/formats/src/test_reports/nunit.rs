//! NUnit's XML: version 3, which Unity also writes, and version 2, which Pester does.

use driftbook_model::{Signal, Status};

use super::{
    Case, Cases, Origin, RUN_FAILED, SUITE_FAILED, check_suite, file_name,
    xml::{self, Element},
};
use crate::{Content, Fault, Format, Parsed, excerpt};

pub const FORMAT: Format = Format {
    name: "nunit",
    title: "NUnit XML",
    signal: Signal::Test,
    recognise: |content| {
        xml::fit_with(content, &ROOTS, &["testcasecount=", " not-run=", "<test-suite "])
    },
    parse,
};

const ROOTS: [&str; 2] = ["test-run", "test-results"];

/// None for a result that NUnit does not write.
fn status(element: &Element) -> Result<Option<Status>, Fault> {
    let words = element.attributes(["result", "label", "executed", "success"])?;
    let [result, label, executed, success] = words.map(|word| word.to_ascii_lowercase());
    Ok(Some(match [&*result, &*label, &*executed, &*success] {
        ["failed" | "skipped", "error" | "invalid" | "cancelled", ..] => Status::Errored,
        ["error" | "notrunnable" | "cancelled", ..] => Status::Errored,
        ["failed" | "failure", ..] | ["", _, _, "false"] => Status::Failed,
        ["passed" | "success" | "warning", ..] | ["", _, _, "true"] => Status::Passed,
        ["skipped" | "ignored" | "inconclusive", ..] | ["", _, "false", _] => Status::Skipped,
        _ => return Ok(None),
    }))
}

fn case(element: &Element, status: Status, origin: &Origin) -> Case {
    let messages = ["failure/message", "reason/message"].map(|path| element.text_at(path));
    let trace = element.text_at("failure/stack-trace");
    let mut case = Case { origin: origin.clone(), ..Case::traced(status, messages, trace) };
    let properties = element.named_values("properties/property");
    properties.for_each(|[name, value]| case.add_property(&name, &value));
    case
}

fn add_test(
    test: &Element,
    assembly: &str,
    origin: &Origin,
    cases: &mut Cases,
) -> Result<(), Fault> {
    let [name, full_name, class, result, duration, time] =
        test.attributes(["name", "fullname", "classname", "result", "duration", "time"])?;
    let Some(status) = status(test)? else {
        return Err(match result.is_empty() {
            true => test.fault("the test has no result").help("a list from --explore is no report"),
            false => test.fault(format!("{} is no result", excerpt(&result))),
        });
    };
    // Unlike the class's name, the full one has a fixture's arguments.
    let fixture = full_name.strip_suffix(&*name).and_then(|start| start.strip_suffix('.'));
    let written_time = if duration.is_empty() { time } else { duration }.into();
    let case = Case { written_time, ..case(test, status, origin) };
    cases.add_once([assembly, fixture.unwrap_or(&class), &name], case);
    Ok(())
}

fn add_suite(
    suite: &Element,
    assembly: &str,
    outer: &Origin,
    cases: &mut Cases,
) -> Result<(), Fault> {
    let [kind, name, full_name, site] = suite.attributes(["type", "name", "fullname", "site"])?;
    suite.locate(check_suite(&name))?;
    let full_name = if full_name.is_empty() { &name } else { &full_name };
    let is_root = suite.tag() != "test-suite";
    let (assembly, class, origin) = match &*kind {
        _ if is_root => ("", "", outer.clone()),
        "Assembly" => (file_name(&name), "", outer.clone().with_file(full_name)),
        _ => (assembly, &**full_name, outer.within(&name)),
    };
    let first = cases.records.len();
    for child in suite.children.iter().chain(suite.all("results/*")) {
        match child.tag() {
            "test-suite" => add_suite(child, assembly, &origin, cases)?,
            "test-case" => add_test(child, assembly, &origin, cases)?,
            "environment" => cases.note_host(&child.attributes(["machine-name"])?[0]),
            _ => {}
        }
    }
    // A failed setup fails the tests too. A failed teardown, or an assembly that does not load, fails none.
    if status(suite)?.is_some_and(Status::is_failure)
        && (site == "TearDown" || !cases.has_failure_since(first))
    {
        let name = if is_root { RUN_FAILED } else { SUITE_FAILED };
        cases.add_once([assembly, class, name], case(suite, Status::Errored, &origin));
    }
    Ok(())
}

fn parse(content: &Content) -> Result<Parsed, Fault> {
    let mut cases = Cases::default();
    for root in xml::roots(content, &ROOTS)? {
        let [start, date, time] = root.attributes(["start-time", "date", "time"])?;
        cases.start.note(&if date.is_empty() { start.into() } else { format!("{date} {time}") });
        add_suite(&root, "", &Origin::default(), &mut cases)?;
    }
    Ok(cases.finish())
}
