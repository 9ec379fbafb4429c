//! `docs/commands.md` is generated from the command line's help. `UPDATE_DOCS=1` rewrites it.

use std::{env, fs};

use clap::{Arg, Command};

use super::root;

const INTRODUCTION: &str = "\
# Commands

<!-- Generated from the help texts. To refresh it, run UPDATE_DOCS=1 ./x test docs -->

`driftbook COMMAND --help` prints the same text. See [Command line](command-line.md) for exit statuses, JSON output and SQL views.
";

/// Help as one line of Markdown. What stands between backticks is code, and stays as it is.
fn markdown(help: Option<&impl ToString>) -> String {
    let help = help.map(|help| help.to_string()).unwrap_or_default().replace('\n', " ");
    let mut is_code = false;
    let mut text = String::new();
    for letter in help.chars() {
        is_code ^= letter == '`';
        if !is_code && "*<$|".contains(letter) {
            text.push('\\');
        }
        text.push(letter);
    }
    text
}

/// A list item. The command must have been built.
fn describe_argument(argument: &Arg) -> String {
    let short = argument.get_short().filter(|_| argument.get_long().is_some());
    let short = short.map(|letter| format!("-{letter}, ")).unwrap_or_default();
    let mut item = format!("- `{short}{argument}`: {}", markdown(argument.get_help()));
    let mut add = |title: &str, words: Vec<String>| {
        if !words.is_empty() {
            item.push_str(&format!(" [{title}: {}]", words.join(", ")));
        }
    };
    if argument.get_action().takes_values() {
        let defaults = argument.get_default_values().iter();
        add("default", defaults.map(|value| value.to_string_lossy().into_owned()).collect());
        let values = argument.get_possible_values();
        let values = values.iter().filter(|value| !value.is_hide_set());
        add("possible values", values.map(|value| value.get_name().to_owned()).collect());
    }
    let aliases = argument.get_visible_aliases().unwrap_or_default();
    add("also", aliases.iter().map(|alias| format!("`--{alias}`")).collect());
    item + "\n"
}

/// Under the same headings as in the help. Global options are listed only with the root.
fn describe_arguments(command: &Command, is_root: bool) -> String {
    let mut groups: Vec<(Option<&str>, String)> = vec![(None, String::new())];
    for argument in command.get_arguments() {
        let is_built_in = matches!(argument.get_id().as_str(), "help" | "version");
        if is_built_in || argument.is_hide_set() || (argument.is_global_set() && !is_root) {
            continue;
        }
        let (heading, item) = (argument.get_help_heading(), describe_argument(argument));
        match groups.iter().position(|group| group.0 == heading) {
            Some(at) => groups[at].1.push_str(&item),
            None => groups.push((heading, item)),
        }
    }
    let mut text = String::new();
    for (heading, items) in groups.into_iter().filter(|group| !group.1.is_empty()) {
        if let Some(heading) = heading {
            text.push_str(&format!("\n{heading}:\n"));
        }
        text.push_str(&format!("\n{items}"));
    }
    text
}

fn subcommands(command: &Command) -> Vec<&Command> {
    command.get_subcommands().filter(|own| !own.is_hide_set() && own.get_name() != "help").collect()
}

/// `path` is the words that run the command, after `driftbook`.
fn describe_command(command: &Command, path: &str) -> String {
    let level = if path.contains(' ') { "###" } else { "##" };
    let usage = command.clone().render_usage().to_string();
    let forms = usage.trim_start_matches("Usage:").lines();
    let forms: Vec<String> = forms.map(|form| format!("`{}`", form.trim())).collect();
    let mut text = format!(
        "\n{level} {path}\n\n{}.\n\nUsage: {}\n{}",
        markdown(command.get_about()).trim_end_matches('.'),
        forms.join(" or "),
        describe_arguments(command, false),
    );
    // The examples of a command with subcommands only repeat theirs.
    if let Some(help) = command.get_after_help().filter(|_| !command.has_subcommands()) {
        let help = help.to_string();
        let examples: Vec<&str> = help.lines().skip(1).map(str::trim).collect();
        text.push_str(&format!("\n```sh\n{}\n```\n", examples.join("\n")));
    }
    for own in subcommands(command) {
        text.push_str(&describe_command(own, &format!("{path} {}", own.get_name())));
    }
    text
}

fn reference() -> String {
    let mut usage = driftbook_cli::usage();
    usage.build();
    let commands = subcommands(&usage);
    let links: Vec<String> =
        commands.iter().map(|own| format!("[{0}](#{0})", own.get_name())).collect();
    let sections: String =
        commands.iter().map(|own| describe_command(own, own.get_name())).collect();
    format!("{INTRODUCTION}\n{}\n{}{sections}", links.join(" · "), describe_arguments(&usage, true))
}

#[test]
fn the_reference_of_commands_matches_the_help() {
    let (path, reference) = (root().join("docs/commands.md"), reference());
    assert!(reference.contains("\n### history push\n"), "subcommands are missing");
    assert_eq!(reference.matches("- `--offline`").count(), 1, "global options are listed once");
    if env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&path, &reference).unwrap();
    }
    let is_current = fs::read_to_string(&path).unwrap() == reference;
    assert!(is_current, "docs/commands.md is outdated: run UPDATE_DOCS=1 ./x test docs");
}
