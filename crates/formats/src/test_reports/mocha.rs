//! What Mocha's `--reporter json` prints.

use driftbook_model::{Signal, Status};

use super::{Case, Cases, Origin};
use crate::{Content, Fault, Format, Match, Parsed, json};

pub const FORMAT: Format = Format {
    name: "mocha",
    title: "Mocha JSON",
    signal: Signal::Test,
    recognise: |content| match json::has_keys(
        content,
        &["stats", "suites", "passes", "pending", "failures"],
    ) {
        Match::No => Match::No,
        // Mochawesome's report starts alike, and goes on differently.
        _ if content.mentions("\"passPercent\"") => Match::No,
        fit => fit,
    },
    parse,
};

/// The list `tests` says nothing of how each ended, and lacks the hooks that failed.
const LISTS: [(&str, Status); 3] =
    [("passes", Status::Passed), ("failures", Status::Failed), ("pending", Status::Skipped)];

fn parse(content: &Content) -> Result<Parsed, Fault> {
    let (document, mut cases) = (json::open(content)?, Cases::default());
    let file = document.root().fields();
    cases.start.note(file.value("stats")["start"].as_str().unwrap_or_default());
    for (list, status) in LISTS {
        for (index, test) in file.list(list, list)?.values().enumerate() {
            let [title, whole] =
                ["title", "fullTitle"].map(|key| json::text(&test, key, list, index));
            let (title, whole) = (title?, whole?);
            let [message, trace] =
                ["message", "stack"].map(|key| test["err"][key].as_str().unwrap_or_default());
            let case = Case {
                failed_before: json::finite(&test["currentRetry"]) > Some(0.0),
                duration_s: json::finite(&test["duration"]).map(|millis| millis / 1e3),
                origin: Origin::in_file(test["file"].as_str().unwrap_or_default()),
                ..Case::traced(status, [message], trace)
            };
            let (suite, name) =
                whole.strip_suffix(title).map_or(("", whole), |suite| (suite, title));
            cases.add_once([suite.trim(), "", name], case);
        }
    }
    Ok(cases.finish())
}
