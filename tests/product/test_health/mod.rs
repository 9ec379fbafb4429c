//! Causes, flakes, quarantine, owners and minutes, on simulated runs.

mod causes;
mod flakes;
mod gate;
mod jobs;
mod owners;
mod quarantine;
mod tables;

use serde_json::{Value, json};

use crate::{stand_in::ci_services::zipped, workspace::Workspace};

/// With its failure's message, if it has one.
pub fn case(class: &str, name: &str, seconds: f64, failure: Option<&str>) -> String {
    let failure =
        failure.map(|message| format!("<failure message=\"{message}\"/>")).unwrap_or_default();
    format!(
        "<testcase classname=\"{class}\" name=\"{name}\" time=\"{seconds:.3}\">{failure}</testcase>"
    )
}

pub fn retried(class: &str, name: &str, seconds: f64, message: &str) -> String {
    case(class, name, seconds, Some(message)).replace("<failure", "<flakyFailure")
}

pub fn report(cases: impl IntoIterator<Item = String>) -> String {
    format!("<testsuite name=\"shop\">{}</testsuite>", Vec::from_iter(cases).join("\n"))
}

/// A run on main. Its number is its hour from 2026-05-01 on.
pub struct Run {
    pub job: &'static str,
    pub hour: u64,
    pub commit: u64,
    pub report: String,
}

impl Run {
    /// Each day has one commit.
    pub fn daily(job: &'static str, day: u64, cases: impl IntoIterator<Item = String>) -> Self {
        Self { job, hour: 24 * day, commit: day, report: report(cases) }
    }
}

/// As Prow's folders, which say all of that in one import.
pub fn import(workspace: &Workspace, runs: impl IntoIterator<Item = Run>) {
    let files = runs.into_iter().flat_map(|Run { job, hour, commit, report }| {
        let started = json!({"timestamp": 1_777_593_600 + hour * 3600, "repos": {"shop/app": format!("main:c{commit}")}});
        let files = [("started.json", started.to_string()), ("finished.json", r#"{"passed": true}"#.into()), ("junit.xml", report)];
        files.map(|(name, text)| (format!("logs/{job}/{hour}/{name}"), text))
    });
    let files: Vec<_> = files.collect();
    workspace.write(
        "runs.zip",
        zipped(&Vec::from_iter(files.iter().map(|(name, text)| (name.as_str(), text.clone())))),
    );
    workspace.line("import runs.zip").exits(0);
}

/// These fields of each record.
#[track_caller]
pub fn fields(records: &Value, names: &str) -> Value {
    let record = |record: &Value| {
        Value::from_iter(
            names.split(' ').map(|name| record.pointer(&format!("/{name}")).unwrap().clone()),
        )
    };
    records.as_array().unwrap().iter().map(record).collect()
}

#[test]
fn the_weekly_report_on_the_demo_says_what_broke_what_to_quarantine_whose_it_is_and_where_the_minutes_went()
 {
    let workspace = Workspace::new();
    workspace.line("demo").exits(0);
    workspace.line("notebook new --template weekly-ci-health").exits(0);
    let report = workspace.line("notebook run weekly-ci-health").exits(0).out;
    for words in [
        "missed its time limit",
        "connection refused",
        "token expires on logout",
        "shop/auth",
        "integration",
        "exports a year of orders",
    ] {
        assert!(report.contains(words), "no {words} in\n{report}");
    }
    assert!(!report.contains("SELECT"), "{report}");

    let own = workspace.line("notebook run weekly-ci-health -p owner=@shop/auth").exits(0).out;
    assert!(own.contains("token expires") && !own.contains("finishes in time"), "{own}");
    workspace.line("notebook new slower --finding 62c3c101").exits(0);
    workspace.line("notebook run slower").exits(0).says("queued_s");
}
