//! The Common Test Report Format.

use driftbook_model::{Machine, Signal, Status, TestName, Time};

use super::{Case, Cases, Origin, Repeats, kept_message};
use crate::{Content, Fault, Format, Parsed, json};

pub const FORMAT: Format = Format {
    name: "ctrf",
    title: "CTRF",
    signal: Signal::Test,
    recognise: |content| {
        json::has_keys(content, &["reportFormat", "CTRF"])
            .max(json::has_keys(content, &["results", "tool", "summary", "tests"]))
    },
    parse,
};

fn parse(content: &Content) -> Result<Parsed, Fault> {
    let (document, mut cases) = (json::open(content)?, Cases::default());
    let fields = document.root().field("results").fields();
    let results = fields.without(&["tests"]);
    for (index, test) in fields.list("tests", "results.tests")?.values().enumerate() {
        let test = &test;
        let [name, status] = ["name", "status"].map(|key| json::text(test, key, "tests", index));
        let status = match status?.to_lowercase().as_str() {
            "passed" => Status::Passed,
            "failed" => Status::Failed,
            "skipped" | "pending" | "other" => Status::Skipped,
            other => {
                return Err(Fault::at(
                    format_args!("tests[{index}]"),
                    format!("{other:?} is no status"),
                ));
            }
        };
        let nested: Vec<_> = json::items(&test["suite"]).iter().filter_map(json::word).collect();
        let suite = json::word(&test["suite"]).unwrap_or_else(|| nested.join(" › "));
        let tries = json::items(&test["retryAttempts"]);
        let message = [test]
            .into_iter()
            .chain(tries)
            .find_map(|own| own["message"].as_str().or(own["trace"].as_str()));
        let trace = [test].into_iter().chain(tries).find_map(|own| own["trace"].as_str());
        let mut case = Case {
            details: trace.and_then(|trace| kept_message(trace, "…")),
            line: json::index(&test["line"]).and_then(|line| line.try_into().ok()),
            failed_before: test["flaky"] == true
                || json::index(&test["retries"]) > Some(0)
                || tries.iter().any(|own| own["status"] == "failed"),
            duration_s: json::finite(&test["duration"]).map(|millis| millis / 1e3),
            message: message.and_then(|message| kept_message(message, "")),
            origin: Origin {
                project: test["browser"].as_str().unwrap_or_default().into(),
                ..Origin::in_file(test["filePath"].as_str().unwrap_or_default())
            },
            ..Case::of(status)
        };
        for (name, value) in ["labels", "extra"].iter().flat_map(|key| json::entries(&test[key])) {
            case.add_property(name, &json::word(value).unwrap_or_default());
        }
        // A path may name the folder of one checkout, so only the file's name tells tests apart.
        let class = test["filePath"]
            .as_str()
            .filter(|_| suite.is_empty())
            .and_then(|path| path.rsplit(['/', '\\']).next());
        cases.add(
            TestName { class: class.unwrap_or_default().into(), suite, name: name?.into() },
            Repeats::Namesakes,
            case,
        );
    }
    // A smaller number would be before 1973 in milliseconds, so it is in some other unit.
    let start = results["summary"]["start"].as_i64().filter(|millis| *millis > 100_000_000_000);
    let start = start.and_then(|millis| Time::from_micros(millis.checked_mul(1000)?));
    let mut parsed = cases.finish();
    let (known, environment) = (&mut parsed.runs[0].metadata, &results["environment"]);
    known.time = start;
    [known.commit, known.branch, known.url] =
        ["commit", "branchName", "buildUrl"].map(|key| json::word(&environment[key]));
    // Node's name for Windows.
    let platform = environment["osPlatform"].as_str();
    parsed.runs[0].machine.system = platform.and_then(Machine::system_named);
    Ok(parsed)
}
