//! The manual's examples run, and print what it shows. `docs/testing.md` has the convention.

use std::{env, fs, path::Path};

use regex_lite::{Regex, escape};

use super::pages;
use crate::workspace::{Ran, Workspace};

const DATE: &str = r"\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d)?Z?)?|\d\d? [A-Z][a-z]{2} \d{4}";

/// Printed after each block. It is ASCII's record separator.
const END_OF_BLOCK: char = '\u{1e}';

struct Example<'a> {
    commands: &'a str,
    shown: Option<&'a str>,
}

fn examples(page: &str) -> Vec<Example<'_>> {
    let fenced = r"(?ms)^```sh offline\n(.*?)^```$(?:\n+```text\n(.*?)^```$)?";
    let fenced = Regex::new(fenced).unwrap();
    fenced
        .captures_iter(page)
        .map(|found| Example {
            commands: found.get(1).unwrap().as_str(),
            shown: found.get(2).map(|shown| shown.as_str()),
        })
        .collect()
}

/// What each example printed, or else why the page stopped.
fn run(examples: &[Example<'_>]) -> Result<Vec<String>, String> {
    let workspace = Workspace::new();
    fs::remove_file(workspace.root().join("driftbook.toml")).unwrap();
    let mut script = String::from("exec 2>&1\ntrap 'echo \"failed: $BASH_COMMAND\"' ERR\n");
    for example in examples {
        script.push_str(example.commands);
        script.push_str(&format!("printf '{END_OF_BLOCK}'\n"));
    }
    let programs = Path::new(env!("CARGO_BIN_EXE_driftbook")).parent().unwrap();
    let folders = env::join_paths([programs, Path::new("/usr/bin"), Path::new("/bin")]).unwrap();
    let mut bash = workspace.program("bash");
    bash.args(["-euo", "pipefail", "-c", script.as_str()]).env("PATH", folders);
    let Ran { status, out, err } = Ran::from(bash.output().unwrap());
    let folder = workspace.root().canonicalize().unwrap();
    let out = out.replace(folder.to_str().unwrap(), "/home/me/shop");
    let out = out.replace(workspace.home().to_str().unwrap(), "/home/me");
    let printed: Vec<String> = out.split(END_OF_BLOCK).map(String::from).collect();
    if status == 0 && printed.len() > examples.len() {
        Ok(printed)
    } else {
        Err(format!("exit status {status} after\n{}{err}", printed.last().unwrap()))
    }
}

/// The lines that are not blank, without what depends on the width of a column.
fn without_layout(text: &str) -> Vec<String> {
    let rule = Regex::new("─+").unwrap();
    text.lines()
        .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "))
        .filter(|line| !line.is_empty())
        .map(|line| rule.replace_all(&line, "─").into_owned())
        .collect()
}

/// A regular expression for the printed lines that this shown line stands for.
fn pattern(line: &str) -> String {
    if line == "…" {
        return r"(?:.*\n)*".to_owned();
    }
    let varying = Regex::new(&format!(r"({DATE})|…|\b[0-9a-f]{{7,}}\b")).unwrap();
    let (mut pattern, mut done) = (String::new(), 0);
    for found in varying.captures_iter(line) {
        let part = found.get(0).unwrap();
        let text = part.as_str();
        let any = if found.get(1).is_some() {
            format!("(?:{DATE})")
        } else if text == "…" {
            ".*".to_owned()
        } else if text.bytes().all(|byte| byte.is_ascii_digit()) {
            text.to_owned()
        } else {
            format!("[0-9a-f]{{{}}}", text.len())
        };
        pattern.push_str(&escape(&line[done..part.start()]));
        pattern.push_str(&any);
        done = part.end();
    }
    format!(r"{pattern}{}\n", escape(&line[done..]))
}

fn is_shown_as(printed: &str, shown: &str) -> bool {
    let expected: String = without_layout(shown).iter().map(|line| pattern(line)).collect();
    let printed: String = without_layout(printed).into_iter().map(|line| line + "\n").collect();
    Regex::new(&format!("^{expected}$")).unwrap().is_match(&printed)
}

#[test]
fn the_offline_commands_of_each_page_run_and_print_what_it_shows() {
    let (mut ran, mut compared) = (0, 0);
    let mut faults: Vec<String> = Vec::new();
    for (path, page) in pages() {
        let (path, examples) = (path.display(), examples(&page));
        let outputs = match run(&examples) {
            Ok(outputs) => outputs,
            Err(cause) => {
                faults.push(format!("{path}: {cause}"));
                continue;
            }
        };
        ran += examples.len();
        for (example, printed) in examples.iter().zip(&outputs) {
            let Some(shown) = example.shown else { continue };
            compared += 1;
            if !is_shown_as(printed, shown) {
                let commands = example.commands;
                faults.push(format!("{path}:\n{commands}-- shows\n{shown}-- prints\n{printed}"));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(ran >= 10, "only {ran} blocks are marked offline");
    assert!(compared >= 5, "only {compared} of them show their output");
}

#[test]
fn shown_output_may_differ_in_dates_ids_and_layout_but_not_in_words_or_figures() {
    let printed = "id        by\n────────────\n\n12345678  +24% on 3 May 2026\n1000000 runs\n";
    for shown in [
        "id by\n──\n3324784a +24% on 14 Dec 2027\n1000000 runs\n",
        "…\n3324784a +24% on …\n…\n",
        "id by\n…\n1000000 runs\n…\n",
    ] {
        assert!(is_shown_as(printed, shown), "{shown}");
    }
    for shown in [
        "…\n3324784a +25% on …\n…\n",
        "…\n3324784a +24% at …\n…\n",
        "…\n2000000 runs\n",
        "…\n1000000 runs\nand more\n",
        "id by\n",
        "1000000 runs\n",
        "id … runs\n",
    ] {
        assert!(!is_shown_as(printed, shown), "{shown}");
    }
}

#[test]
fn only_a_text_block_right_after_the_commands_is_their_output() {
    let page = "```sh offline\na\n```\n\n```text\nA\n```\n\n```sh offline\nb\n```\n\nOr:\n\n```text\nB\n```\n";
    let found: Vec<_> = examples(page).iter().map(|own| (own.commands, own.shown)).collect();
    assert_eq!(found, [("a\n", Some("A\n")), ("b\n", None)]);
}
