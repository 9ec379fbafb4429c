//! The events that `dart test --reporter json` and `flutter test --machine` print.

use std::{collections::HashMap, mem};

use driftbook_model::{Signal, Status};
use indexmap::IndexMap;
use serde_json::Value;

use super::{Case, Cases, Origin, RUN_FAILED, SUITE_FAILED, UNFINISHED, check_suite, file_name};
use crate::{Content, Fault, Format, Match, Parsed, excerpt, json};

pub const FORMAT: Format = Format {
    name: "dart",
    title: "Dart test JSON",
    signal: Signal::Test,
    recognise: |content| {
        let is_start = |line: &str| {
            line.starts_with('{')
                && line.contains("\"protocolVersion\"")
                && line.contains("\"runnerVersion\"")
        };
        Match::when(
            content.mentions("\"runnerVersion\"")
                && content.lines().any(|(_, line)| is_start(line)),
        )
    },
    parse,
};

struct Test {
    file: String,
    name: String,
    started_ms: Option<f64>,
    /// It is the runner's own, as the loading of a file is.
    is_hidden: bool,
    is_done: bool,
    case: Case,
}

/// One start of the runner, whose ids begin at 0.
#[derive(Default)]
struct Run {
    suites: HashMap<usize, Origin>,
    tests: IndexMap<usize, Test>,
    /// What the last event says. None where it never came.
    succeeded: Option<bool>,
}

/// Flutter writes whole paths, which name the folder of one checkout.
fn in_package(path: &str) -> &str {
    if !path.starts_with('/') && !path.contains(":/") {
        return path;
    }
    let folder = ["/test/", "/integration_test/"].iter().filter_map(|name| path.rfind(name)).max();
    folder.map_or(file_name(path), |start| &path[start + 1..])
}

fn id(value: &Value) -> Result<usize, Fault> {
    json::index(value).ok_or_else(|| Fault::new("the event has no id"))
}

impl Run {
    fn begin(&mut self, test: &Value, started_ms: Option<f64>) -> Result<(), Fault> {
        let suite = json::index(&test["suiteID"]).and_then(|id| self.suites.get(&id));
        let origin = suite.ok_or_else(|| json::dangling("the suite", &test["suiteID"]))?.clone();
        let name = test["name"].as_str().ok_or_else(|| Fault::new("the test has no name"))?;
        let is_loading = name.starts_with("loading ") && json::items(&test["groupIDs"]).is_empty();
        let begun = Test {
            file: in_package(&origin.file).into(),
            name: if is_loading { SUITE_FAILED } else { name }.into(),
            started_ms,
            is_hidden: false,
            is_done: false,
            case: Case {
                origin,
                ..Case::saying(Status::Errored, test["metadata"]["skipReason"].as_str())
            },
        };
        self.tests.insert(id(&test["id"])?, begun);
        Ok(())
    }

    fn test(&mut self, event: &Value) -> Result<&mut Test, Fault> {
        let found = self.tests.get_mut(&id(&event["testID"])?);
        found.ok_or_else(|| json::dangling("the test", &event["testID"]))
    }

    fn read(&mut self, event: &Value) -> Result<(), Fault> {
        let now = json::finite(&event["time"]);
        match event["type"].as_str().unwrap_or_default() {
            "suite" => {
                let [path, platform] = ["path", "platform"]
                    .map(|key| event["suite"][key].as_str().unwrap_or_default());
                check_suite(platform)?;
                let origin = Origin { project: platform.into(), ..Origin::in_file(path) };
                self.suites.insert(id(&event["suite"]["id"])?, origin);
            }
            "testStart" => self.begin(&event["test"], now)?,
            // An error before a pass is that of an earlier try. One after it fails the test after all.
            "error" => {
                let Test { case, is_done, .. } = self.test(event)?;
                let trace = event["stackTrace"].as_str().unwrap_or_default();
                let said = Case::traced(Status::Errored, event["error"].as_str(), trace);
                case.details = case.details.take().or(said.details);
                case.message = case.message.take().or(said.message);
                case.failed_before = true;
                case.status = if *is_done { case.status.max(Status::Failed) } else { case.status };
            }
            "testDone" => {
                let test = self.test(event)?;
                test.case.status = match event["result"].as_str().unwrap_or_default() {
                    "success" if event["skipped"] == true => Status::Skipped,
                    "success" => Status::Passed,
                    "failure" => Status::Failed,
                    "error" => Status::Errored,
                    other => return Err(Fault::new(format!("{} is no result", excerpt(other)))),
                };
                test.case.duration_s =
                    now.zip(test.started_ms).map(|(end, start)| (end - start) / 1e3);
                (test.is_done, test.is_hidden) = (true, event["hidden"] == true);
            }
            "done" => self.succeeded = event["success"].as_bool(),
            _ => {}
        }
        Ok(())
    }

    fn end(self, cases: &mut Cases) {
        let first = cases.records.len();
        if self.succeeded.is_none() && !self.tests.is_empty() {
            cases.warnings.push("the run did not finish, so results may be missing".into());
        }
        for mut test in self.tests.into_values() {
            if !test.is_done {
                test.case.message.get_or_insert_with(|| UNFINISHED.into());
            }
            if !test.is_hidden || test.case.status.is_failure() {
                cases.add_once([&test.file, "", &test.name], test.case);
            }
        }
        if self.succeeded == Some(false) && !cases.has_failure_since(first) {
            cases.add_once(["", "", RUN_FAILED], Case::of(Status::Errored));
        }
    }
}

fn parse(content: &Content) -> Result<Parsed, Fault> {
    let (mut cases, mut run, mut has_start) = (Cases::default(), Run::default(), false);
    for line in json::lines(content) {
        let (number, event) = line?;
        if event["type"] == "start" {
            has_start = true;
            mem::take(&mut run).end(&mut cases);
        }
        run.read(&event).map_err(|fault| Fault::on_line(number, fault.cause))?;
    }
    if !has_start {
        return Err(Fault::new("it has no start event")
            .help("save the output of: dart test --reporter json"));
    }
    run.end(&mut cases);
    Ok(cases.finish())
}
