//! The command line advises flags and commands. The window never does.

use std::{collections::BTreeSet, fs, path::Path};

use driftbook_workbench::{
    Error, Remedy,
    api::{for_window, in_window_words},
};
use regex_lite::Regex;
use serde_json::json;

/// Paths whose text the window does not show as advice.
const NOT_ADVICE: [&str; 12] = [
    "cli/",
    "/tests/",
    "/examples/",
    "model/src/remedy.rs",
    "workbench/src/api/wording.rs",
    // The arguments of other programs.
    "git/",
    "formats/src/conversions.rs",
    "formats/src/test_reports/libtest.rs",
    // What only the command line reaches.
    "workbench/src/ci/",
    "workbench/src/maintenance/space.rs",
    "notebook/src/verdict_report.rs",
    "notebook/src/review.rs",
];

/// These name a flag that was given, and advise none.
const RECORDS: [&str; 4] =
    ["\"--commit {}\"", "\"--label {label}\"", "\"doctor --forget-lost\"", "so --fail-on cannot"];

/// Each line of the libraries' code, after its file. A string that goes on over several lines is on one.
fn lines(path: &Path, found: &mut Vec<(String, String)>) {
    let name = path.display().to_string();
    if path.is_dir() {
        return fs::read_dir(path).unwrap().for_each(|entry| lines(&entry.unwrap().path(), found));
    } else if !name.ends_with(".rs") || NOT_ADVICE.iter().any(|own| name.contains(own)) {
        return;
    }
    let text = fs::read_to_string(path).unwrap();
    let code = text.split("#[cfg(test)]").next().unwrap();
    let code = Regex::new(r"\\\n\s*").unwrap().replace_all(code, "");
    let kept = code.lines().map(str::trim).filter(|line| !line.starts_with("//"));
    found.extend(kept.map(|line| (name.clone(), line.into())));
}

fn flags(command: &clap::Command) -> BTreeSet<String> {
    let own = command.get_arguments().filter_map(|argument| Some(argument.get_long()?.to_owned()));
    own.chain(command.get_subcommands().flat_map(flags)).collect()
}

#[test]
fn no_message_that_reaches_the_window_advises_a_flag_or_a_command() {
    let usage = driftbook_cli::usage();
    let commands: Vec<_> = usage.get_subcommands().map(|own| own.get_name()).collect();
    let (flags, commands) = (Vec::from_iter(flags(&usage)).join("|"), commands.join("|"));
    let advice = format!(r"--({flags})([^\w-]|$)|[ `]--\{{|driftbook ({commands})\b| -p \S+=");
    let advice = Regex::new(&advice).unwrap();

    let mut all = Vec::new();
    lines(Path::new("crates"), &mut all);
    all.retain(|(_, line)| advice.is_match(line) && !RECORDS.iter().any(|own| line.contains(own)));
    assert!(all.len() > 10, "the warnings that name a flag were not found");
    all.retain(|(_, line)| advice.is_match(&in_window_words(line)));
    assert!(
        all.is_empty(),
        "give an error a Remedy (model/src/remedy.rs), and a warning a phrase in workbench/src/api/wording.rs: {all:#?}"
    );
}

#[test]
fn a_failure_keeps_its_released_shape_and_gains_its_remedy_only_in_the_window() {
    let (kind, help) = (Error::input("").kind, Some(Remedy::SignIn.of("ci")));
    let error = Error { kind, message: "ci: no".into(), help, position: None, sql: None };
    let released = json!({"kind": "input", "message": "ci: no", "help": "run `driftbook source login ci`", "position": null, "sql": null});
    assert_eq!(json!(error), released);

    let shown = json!({"kind": "input", "message": "ci: no", "help": "sign in to ci in Sources", "position": null, "sql": null, "remedy": "sign_in"});
    assert_eq!(for_window(Err(error.clone())), Err(shown.clone()));
    let advice = "Look for its start with a longer --recent.";
    let reply = json!({"broken": [error], "findings": [{"next_step": advice}], "cells": [{"text": advice}]});
    let expected = json!({"broken": [shown], "findings": [{"next_step": "Look for its start with more recent days."}], "cells": [{"text": advice}]});
    assert_eq!(for_window(Ok(reply)), Ok(expected));
}
