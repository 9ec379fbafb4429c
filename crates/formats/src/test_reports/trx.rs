//! Visual Studio's test results, which `dotnet test --logger trx` writes.

use std::collections::HashMap;

use driftbook_model::{Signal, Status, units::count};

use super::{
    Case, Cases, Origin, RUN_FAILED, check_suite, file_name, without_class,
    xml::{self, Element},
};
use crate::{Content, Fault, Format, Parsed, excerpt, finite_number};

pub const FORMAT: Format = Format {
    name: "trx",
    title: "TRX",
    signal: Signal::Test,
    recognise: |content| xml::fit_with(content, &ROOTS, &["/TeamTest/", "<UnitTestResult"]),
    parse,
};

const ROOTS: [&str; 1] = ["TestRun"];

/// What a result's `testId` refers to.
#[derive(Default)]
struct Definition {
    assembly: String,
    class: String,
    origin: Origin,
}

fn definitions(run: &Element) -> Result<HashMap<String, Definition>, Fault> {
    let mut all = HashMap::new();
    for test in run.all("TestDefinitions/*") {
        let [id, storage] = test.attributes(["id", "storage"])?;
        let [path, class] = match test.all("TestMethod").first() {
            Some(method) => method.attributes(["codeBase", "className"])?,
            None => Default::default(),
        };
        let path = if path.is_empty() { storage } else { path };
        // MSTest adds the assembly and its version, after a comma.
        let class = match class.contains(", Version=") {
            true => class.split(", ").next().unwrap_or_default(),
            false => &class,
        };
        test.locate(check_suite(class).and(check_suite(&path)))?;
        let (assembly, origin) = (file_name(&path).into(), Origin::in_file(&path));
        all.insert(id.to_lowercase(), Definition { assembly, class: class.into(), origin });
    }
    Ok(all)
}

fn status(result: &Element, outcome: &str) -> Result<Status, Fault> {
    Ok(match outcome.to_ascii_lowercase().as_str() {
        "passed" | "passedbutrunaborted" | "completed" | "warning" => Status::Passed,
        "notexecuted" | "notrunnable" | "inconclusive" | "pending" | "skipped" => Status::Skipped,
        "failed" => Status::Failed,
        // `Error` is the schema's default, and so is left out.
        "" | "error" | "timeout" | "aborted" | "disconnected" | "inprogress" => Status::Errored,
        _ => return Err(result.fault(format!("{} is no outcome", excerpt(outcome)))),
    })
}

/// Of a .NET time span, `[d.]hh:mm:ss[.fffffff]`.
fn seconds(span: &str) -> Option<f64> {
    let [hours, minutes, seconds] = span.split(':').collect::<Vec<_>>()[..] else { return None };
    let (days, hours) = hours.split_once('.').unwrap_or(("0", hours));
    let whole = |text: &str| text.parse::<u32>().ok().map(f64::from);
    let minutes = (whole(days)? * 24.0 + whole(hours)?) * 60.0 + whole(minutes)?;
    Some(minutes * 60.0 + finite_number(seconds)?)
}

fn add(
    result: &Element,
    definitions: &HashMap<String, Definition>,
    outer: &Definition,
    cases: &mut Cases,
) -> Result<(), Fault> {
    let [id, name, outcome, span, host] =
        result.attributes(["testId", "testName", "outcome", "duration", "computerName"])?;
    let test = definitions.get(&id.to_lowercase()).unwrap_or(outer);
    let (first, status) = (cases.records.len(), status(result, &outcome)?);
    for row in result.all("InnerResults/*") {
        add(row, definitions, test, cases)?;
    }
    // The result of a test with rows of data only sums them up, unless it failed by itself.
    if cases.records.len() > first && (!status.is_failure() || cases.has_failure_since(first)) {
        return Ok(());
    }
    if name.is_empty() {
        return Err(result.fault("the result has no testName"));
    }
    let [message, trace] = ["Output/ErrorInfo/Message", "Output/ErrorInfo/StackTrace"]
        .map(|path| result.text_at(path));
    let duration_s = seconds(&span);
    let case = Case {
        duration_s,
        written_time: if duration_s.is_none() { span.into() } else { String::new() },
        origin: test.origin.clone(),
        ..Case::traced(status, [message], trace)
    };
    cases.note_host(&host);
    cases.add_once([&test.assembly, &test.class, without_class(&name, &test.class)], case);
    Ok(())
}

/// When the test host crashes, the test that crashed it has no result, and only the summary tells.
fn add_summary(summary: &Element, first: usize, cases: &mut Cases) -> Result<(), Fault> {
    let ([outcome], mut errors) = (summary.attributes(["outcome"])?, Vec::new());
    for info in summary.all("RunInfos/RunInfo") {
        errors.extend((info.attributes(["outcome"])? == ["Error"]).then(|| info.text_at("Text")));
    }
    let abort = errors.iter().copied().find(|text| text.contains("test run was aborted"));
    let failed = ["Failed", "Error", "Aborted", "Timeout"].contains(&&*outcome);
    if let Some(counters) = summary.all("Counters").first() {
        let [executed] = counters.attributes(["executed"])?;
        let missing =
            executed.parse().unwrap_or(0_usize).saturating_sub(cases.records.len() - first);
        cases.warnings.extend((missing > 0).then(|| {
            format!("its summary counts {} more than it has results for", count(missing, "test"))
        }));
    }
    if abort.is_some() || failed && !cases.has_failure_since(first) {
        cases.add_once(
            ["", "", RUN_FAILED],
            Case::saying(Status::Errored, abort.into_iter().chain(errors)),
        );
    }
    Ok(())
}

fn parse(content: &Content) -> Result<Parsed, Fault> {
    let mut cases = Cases::default();
    for run in xml::roots(content, &ROOTS)? {
        let (definitions, first) = (definitions(&run)?, cases.records.len());
        for times in run.all("Times") {
            cases.start.note(&times.attributes(["start"])?[0]);
        }
        for result in run.all("Results/*") {
            add(result, &definitions, &Definition::default(), &mut cases)?;
        }
        for summary in run.all("ResultSummary") {
            add_summary(summary, first, &mut cases)?;
        }
    }
    Ok(cases.finish())
}
