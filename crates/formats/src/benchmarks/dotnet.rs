//! BenchmarkDotNet's JSON reports, and the names that its CSV shares.

use std::collections::HashMap;

use driftbook_model::{Benchmark, Machine, Signal};
use serde_json::Value;

use super::{Metric, Results, in_brackets};
use crate::{Content, Fault, Format, Parsed, json};

pub const FORMAT: Format = Format {
    name: "benchmarkdotnet",
    title: "BenchmarkDotNet JSON",
    signal: Signal::Benchmark,
    recognise: |content| json::has_keys(content, &["HostEnvironmentInfo", "Benchmarks"]),
    parse,
};

/// The fields of a result that say nothing of its name.
const LARGE: [&str; 4] = ["Statistics", "Memory", "Measurements", "Metrics"];

/// A method, run with some parameters under one job.
pub(super) struct Case<'a> {
    /// With its namespace.
    pub class: String,
    pub method: &'a str,
    pub parameters: Vec<(&'a str, &'a str)>,
    pub job: &'a str,
    /// The job's, such as its runtime.
    pub settings: Vec<(&'a str, &'a str)>,
}

impl Case<'_> {
    /// An id such as `Job-QXKRTB` is made up, and may differ in the next run.
    fn has_unnamed_job(&self) -> bool {
        let id = self.job.strip_prefix("Job-").unwrap_or_default();
        id.len() == 6 && id.bytes().all(|byte| byte.is_ascii_uppercase())
    }
}

pub(super) fn class(namespace: &str, name: &str) -> String {
    [namespace, name].join(".").trim_matches('.').into()
}

/// A job is named by its id. One without an id is named by the settings that set it apart from the other jobs.
pub(super) fn names(cases: &[Case], results: &mut Results) -> Vec<Benchmark> {
    let mut cases_with = HashMap::<_, usize>::new();
    for setting in cases.iter().flat_map(|case| &case.settings) {
        *cases_with.entry(setting).or_default() += 1;
    }
    let name = |case: &Case| {
        let is_named =
            !case.has_unnamed_job() && !["", "Default", "DefaultJob"].contains(&case.job);
        let settings = (case.settings.iter())
            .filter(|own| {
                (case.has_unnamed_job() || case.job.is_empty())
                    && !own.1.eq_ignore_ascii_case("Default")
            })
            .filter(|own| cases_with[own] < cases.len());
        let job = Vec::from_iter(is_named.then_some(case.job));
        let details = in_brackets(&job, settings.chain(&case.parameters).copied());
        let name = format!("{}{details}", case.method.replace("&#39;", "'").trim_matches('\''));
        results.numbered(Benchmark { scope: case.class.clone(), name })
    };
    cases.iter().map(name).collect()
}

fn pairs<'a>(list: &'a str, separator: &'a str) -> Vec<(&'a str, &'a str)> {
    list.split(separator).filter_map(|pair| pair.split_once('=')).collect()
}

/// `DisplayInfo` reads `Lists.Sum: Short(LaunchCount=1, WarmupCount=3) [Size=16]`.
fn case((index, row): (usize, &Value)) -> Result<Case<'_>, Fault> {
    let text = |key| row[key].as_str().unwrap_or_default();
    let method = row["MethodTitle"].as_str();
    let method = method.map_or_else(|| json::text(row, "Method", "Benchmarks", index), Ok)?;
    let parameters = pairs(text("Parameters"), "&");
    let job = text("DisplayInfo").split_once(&format!("{method}: ")).map_or("", |(_, job)| job);
    let first = parameters.first().and_then(|(name, _)| job.find(&format!(" [{name}=")));
    let job = &job[..first.unwrap_or(job.len())];
    // An id may have brackets of its own.
    let settings = job.find('=').and_then(|sign| job[..sign].rfind('('));
    let (job, settings) = job.split_at(settings.unwrap_or(job.len()));
    let settings = settings.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    Ok(Case {
        class: class(text("Namespace"), text("Type")),
        method,
        parameters,
        job,
        settings: pairs(settings.unwrap_or_default(), ", "),
    })
}

fn parse(content: &Content) -> Result<Parsed, Fault> {
    let (document, mut results) = (json::open(content)?, Results::default());
    let file = document.root().fields();
    let rows = file.get("Benchmarks");
    let titles = rows.items().map(|row| row.fields().without(&LARGE)).collect::<Vec<_>>();
    let cases = titles.iter().enumerate().map(case).collect::<Result<Vec<_>, _>>()?;
    let time = Metric::of_unit("ns");
    for (index, (row, benchmark)) in rows.values().zip(names(&cases, &mut results)).enumerate() {
        let statistics = &row["Statistics"];
        let samples = json::numbers(&statistics["OriginalValues"]).filter(|all| !all.is_empty());
        match (samples, json::number(&statistics["Mean"])) {
            (Some(samples), _) => results.samples(&benchmark, &time, samples),
            (None, Some(mean)) => results.summary(&benchmark, &time, mean),
            _ if statistics.is_null() => {
                results.leave_out(&benchmark, "that failed");
                continue;
            }
            _ => return Err(Fault::at(format_args!("Benchmarks[{index}]"), "it has no Mean")),
        }
        // Without the memory diagnoser, old versions write zeros.
        let memory = &row["Memory"];
        if let Some(bytes) = json::number(&memory["BytesAllocatedPerOperation"])
            && memory["TotalOperations"] != 0
        {
            results.summary(&benchmark, &Metric::of_unit("B/op"), bytes);
        }
    }
    let host = file.value("HostEnvironmentInfo");
    results.finish(|run| {
        let system = host["OsVersion"].as_str().and_then(|name| name.split(' ').next());
        run.machine = Machine {
            cpu: json::word(&host["ProcessorName"]).filter(|cpu| cpu != "Unknown processor"),
            cores: json::cores(&host["LogicalCoreCount"]),
            // On Linux it may be the distribution's name.
            system: (system.and_then(Machine::system_named))
                .filter(|name| ["windows", "darwin", "linux"].contains(&name.as_str())),
            host: None,
        };
    })
}
