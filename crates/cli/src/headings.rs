//! The headings under which each command's help lists its options.

use clap::{Arg, Command};

/// A command with no more options than this has them in one list.
const MAX_UNGROUPED: usize = 3;

/// A command, or `*` for any; a heading; and its options. The first line that fits counts.
/// An option whose declaration names a heading keeps that.
const HEADINGS: [(&str, &str, &str); 27] = [
    (
        "import",
        "Where the results are from",
        "commit commit-time branch time label job url tag state no-ci-variables",
    ),
    ("compare", "Against a history", "history tag"),
    ("compare", "Reading the files", "by-share"),
    ("compare", "Output", "save all report flame"),
    ("bisect", "What to follow", "benchmark metric"),
    ("trend", "Output", "by svg heat-map"),
    ("rule", "What the rule sets", "min-effect critical-effect better mute was"),
    ("rule", "Which rule", "metric remove"),
    ("review", "Where the data is from", "source master artifacts refresh"),
    ("review", "Which rows", "arch metric test run"),
    ("fetch", "What to mirror", "since until release job test detail dataset for param"),
    ("findings", "Which findings", "all state signal severity since owner"),
    ("list", "Which findings", "all state signal severity since owner"),
    ("rm", "What to remove", "downloads older-than source"),
    ("add", "Where the service is", "url artifacts-url project location repo bucket tenant"),
    ("add", "Which test", "suite class"),
    ("add", "Its entry", "reason link until"),
    ("add", "Signing in", "auth user"),
    ("*", "Reading the files", "as"),
    ("*", "Failing a job", "fail-on strict"),
    ("*", "Output", "evidence comment summary short to parquet save-as"),
    ("*", "What to run", "build output profile recipe approve"),
    ("*", "Time limits", "max-time timeout build-timeout"),
    ("*", "Which runs", "since until signal metric branch job tag"),
    ("*", "Syncing and offline use", "remember allow-stale"),
    ("*", "The query", "param on fetch-missing"),
    ("*", "Cost and consent", "max-cost dry-run refresh override-checks yes"),
];

fn lacks_heading(option: &Arg) -> bool {
    option.get_long().is_some() && option.get_help_heading().is_none()
}

fn heading(command: &str, option: &Arg) -> Option<&'static str> {
    let long = option.get_long().filter(|_| lacks_heading(option))?;
    let fits = |(own, _, options): &&(&str, &str, &str)| {
        ["*", command].contains(own) && options.split(' ').any(|own| own == long)
    };
    HEADINGS.iter().find(fits).map(|(_, heading, _)| *heading)
}

pub fn with_headings(command: Command) -> Command {
    let name = command.get_name().to_owned();
    let options = command.get_arguments().filter(|option| option.get_long().is_some());
    let is_long = options.count() > MAX_UNGROUPED;
    let grouped = |option: Arg| match heading(&name, &option).filter(|_| is_long) {
        Some(heading) => option.help_heading(heading),
        None => option,
    };
    command.mut_args(grouped).mut_subcommands(with_headings)
}
