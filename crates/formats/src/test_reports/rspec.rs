//! What RSpec's `--format json` prints.

use driftbook_model::{Signal, Status};

use super::{Case, Cases, Origin, RUN_FAILED};
use crate::{Content, Fault, Format, Parsed, excerpt, json};

pub const FORMAT: Format = Format {
    name: "rspec",
    title: "RSpec JSON",
    signal: Signal::Test,
    recognise: |content| {
        json::has_keys(content, &["examples", "full_description", "file_path"])
            .max(json::has_keys(content, &["examples", "summary_line"]))
    },
    parse,
};

fn parse(content: &Content) -> Result<Parsed, Fault> {
    let (document, mut cases) = (json::open(content)?, Cases::default());
    let fields = document.root().fields();
    let file = fields.without(&["examples"]);
    for (index, example) in fields.list("examples", "examples")?.values().enumerate() {
        let [name, status, path] = ["full_description", "status", "file_path"]
            .map(|key| json::text(&example, key, "examples", index));
        let status = match status? {
            "passed" => Status::Passed,
            "failed" => Status::Failed,
            "pending" => Status::Skipped,
            other => {
                return Err(Fault::at(
                    format_args!("examples[{index}]"),
                    format!("{} is no status", excerpt(other)),
                ));
            }
        };
        // The path of a shared example is where it is written, and its id has the file that runs it.
        let runner = example["id"].as_str().and_then(|id| id.rsplit_once('['));
        let path = runner.map_or(path?, |(path, _)| path).trim_start_matches("./");
        let messages = [&example["exception"]["message"], &example["pending_message"]];
        let frames = json::items(&example["exception"]["backtrace"]).iter();
        let trace = Vec::from_iter(frames.filter_map(|frame| frame.as_str())).join("\n");
        let case = Case {
            origin: Origin::in_file(path),
            line: json::index(&example["line_number"]).and_then(|line| line.try_into().ok()),
            duration_s: json::finite(&example["run_time"]),
            ..Case::traced(status, messages.iter().filter_map(|message| message.as_str()), &trace)
        };
        cases.add_once([path, "", name?.trim()], case);
    }
    // Such as a file that does not load, after which no example runs.
    if json::finite(&file["summary"]["errors_outside_of_examples_count"]) > Some(0.0) {
        let messages = json::items(&file["messages"]).iter().filter_map(|message| message.as_str());
        let errors = messages.filter(|message| message.contains("error occurred"));
        cases.add_once(["", "", RUN_FAILED], Case::saying(Status::Errored, errors));
    }
    Ok(cases.finish())
}
