//! Messages in the window's words, which name no flag and no command.

use driftbook_model::{Error, Remedy, with_phrase_replaced};
use serde_json::{Value, json};

/// The fields of a reply that hold Driftbook's own sentences. No other is touched, so what people wrote stays as it is.
const SENTENCES: [&str; 7] =
    ["message", "next_step", "notes", "problem", "summary", "warning", "warnings"];

/// Phrases of warnings and next steps, each with what the window says in its place. Errors have a [`Remedy`].
const PHRASES: &[(&str, &str)] = &[
    ("--commit or --time gives all its runs", "the commit that was filled in gives all its runs"),
    (". --time gives the right one", ""),
    ("; --no-ci-variables is for results of other commits", ""),
    ("and --commit gives all their runs", "and the commit that was filled in gives all their runs"),
    ("; --commit overrules that", "; a commit that you fill in overrules that"),
    ("; --time overrules that", ""),
    (
        "with --commit-time, or with --commit from within their git repository",
        "from within their git repository, with the commit filled in",
    ),
    ("`driftbook undo` takes this import back", "Undoing this import takes it back"),
    ("remove the earlier import with `driftbook undo`", "undo the earlier import in Data"),
    ("or give --unit for all such rows", "or preview the table and give a unit for all such rows"),
    ("--column {}=ignore joins them", "leaving it out in the table's preview joins them"),
    ("--column {}=tag or --column {}=value keeps it", "a role in the table's preview keeps it"),
    ("use --as folded", "import the file on the command line, as folded stacks"),
    ("`driftbook doctor` says why", "Checking the workspace in Data says why"),
    ("`driftbook --offline review {}` makes it again", "Reviewing it offline makes it again"),
    ("the source has no --artifacts-url", "the source has no address for artifacts"),
    ("(--detail counts), which", "instead, which"),
    ("--fetch-missing gets ", "Mirror this in Sources to get them: "),
    (", until --max-megabytes is raised", ""),
    ("until --since or --limit asks for them", "until you fetch from an earlier day"),
    ("--tag {} --base-tag ", "the tags {} with the base tags "),
    ("a longer --base", "more base days"),
    ("a longer --recent", "more recent days"),
    ("a shorter window: --recent 1d", "one recent day"),
    ("unless --job names them", "unless the tags name their job"),
    ("import each with a --tag of its own", "import each with a job of its own"),
    ("A longer benchmark or a larger --min-effect", "A longer benchmark"),
    ("stopped at the --max-time of", "stopped at the time limit of"),
    ("a longer --max-time", "a longer time limit"),
    (
        "with `driftbook bisect`, and the function with --profile",
        "by bisecting, and the function with a profile command in the recipe",
    ),
    (": driftbook rule NAME --better lower", " with a rule in Trends."),
];

/// A warning, a note or a next step.
pub fn in_window_words(sentence: &str) -> String {
    let reword = |text: String, (phrase, words): &(&str, &str)| {
        with_phrase_replaced(&text, phrase, words).unwrap_or(text)
    };
    PHRASES.iter().fold(sentence.into(), reword)
}

/// A failure, thrown or within a reply, also gains the field `remedy`, for which the page may offer a control.
pub fn for_window(outcome: Result<Value, Error>) -> Result<Value, Value> {
    let mut outcome = outcome.map_err(|error| json!(error));
    let (Ok(value) | Err(value)) = &mut outcome;
    reword(value, false);
    outcome
}

fn reword(value: &mut Value, is_sentence: bool) {
    match value {
        Value::String(text)
            if is_sentence && (text.contains("--") || text.contains("driftbook ")) =>
        {
            *text = in_window_words(text);
        }
        Value::Array(items) => items.iter_mut().for_each(|item| reword(item, is_sentence)),
        Value::Object(fields) => {
            for (name, field) in fields.iter_mut() {
                reword(field, SENTENCES.contains(&name.as_str()));
            }
            let help = fields.get("help").filter(|_| fields.contains_key("position"));
            if let Some((remedy, words)) = help.and_then(Value::as_str).and_then(Remedy::reworded) {
                fields.insert("help".into(), words.into());
                fields.insert("remedy".into(), json!(remedy));
            }
        }
        _ => (),
    }
}
