//! The Markdown of a comparison or a scan, and the help that leads to it.

use crate::{
    noisy_suite::{Simulation, report},
    workspace::Workspace,
};

/// Checks what holds for every report, and gives the lines that show while its folds are shut.
#[track_caller]
pub fn showing(markdown: &str) -> String {
    assert!(markdown.encode_utf16().count() <= 65_536, "{} characters", markdown.len());
    let (mut is_folded, mut lines) = (false, Vec::new());
    for line in markdown.lines() {
        lines.extend((!is_folded).then_some(line));
        is_folded = line != "</details>" && (is_folded || line.starts_with("<details>"));
    }
    assert!(!is_folded && lines.len() <= 30, "{}", lines.join("\n"));
    lines.join("\n")
}

fn samples(benchmarks: usize, name: &str, level: usize) -> String {
    let lines = (0..benchmarks * 8)
        .map(|at| format!("Benchmark{name}{} 100 {} ns/op\n", at / 8, level + at % 8));
    lines.collect()
}

#[test]
fn a_report_starts_with_the_verdict_names_no_local_path_and_fits_a_comment_whatever_regressed() {
    for (benchmarks, name) in
        [(1, "Parse".into()), (500, "Parse".into()), (40, "P<*😀".repeat(3000))]
    {
        let workspace = Workspace::new();
        let [base, new] = [("old", 1000), ("new", 1500)].map(|(side, level)| {
            workspace.write(format!("{side}/bench.txt"), samples(benchmarks, &name, level))
        });
        let line =
            format!("compare {} {} --fail-on warning --format md", base.display(), new.display());
        let markdown = workspace.line(&line).exits(1).out;
        let shown = showing(&markdown);
        assert!(
            shown.starts_with(&format!("### Failed: {benchmarks} critical regression")),
            "{shown}"
        );
        assert!(
            shown.contains("This is new/bench.txt (1 run) against old/bench.txt (1 run)."),
            "{shown}"
        );
        assert!(shown.contains("| 1 µs → 1.5 µs | +49.8% | regression, critical |"), "{shown}");
        assert!(!markdown.contains("shop-perf"), "{markdown}");
        assert!(markdown.contains("Supports: "), "no evidence is left");
        assert_eq!(markdown.contains("Left out to fit a comment"), benchmarks > 1);
    }
}

#[test]
fn a_scan_shows_ten_events_and_a_pass_shows_what_it_could_have_seen() {
    let mut history = (0..12).fold(Simulation::quiet(150), |history, benchmark| {
        history.scaled(benchmark..benchmark + 1, 12 + 11 * benchmark..150, 1.4)
    });
    let workspace = history.imported();
    let shown = showing(&workspace.line("scan --format md").exits(0).out);
    assert_eq!(shown.matches("got slower at c0").count(), 10, "{shown}");
    assert!(shown.contains("<summary>2 more events"), "{shown}");

    history = Simulation::quiet(30);
    let workspace = history.imported();
    workspace.write("pr.txt", report(None, &history.run(None)));
    let shown = showing(&workspace.line("compare pr.txt --history main --format md").exits(0).out);
    assert!(shown.starts_with("### No regression found\n"), "{shown}");
    assert!(shown.contains("could have shown a regression of"), "{shown}");

    for (times, says) in [
        (vec![1000.0], "Missing from pr.txt: 13 benchmarks"),
        (vec![0.0; 14], "took no time at all"),
    ] {
        workspace.write("pr.txt", report(None, &times));
        let shown =
            showing(&workspace.line("compare pr.txt --history main --format md").exits(0).out);
        assert!(shown.starts_with("### Evidence is missing") && shown.contains(says), "{shown}");
    }
}

#[test]
fn help_has_no_long_list_of_options_and_calls_a_new_result_new() {
    fn check(command: &clap::Command) {
        let options = command.get_arguments().filter(|option| option.get_long().is_some());
        let loose: Vec<_> = options
            .filter(|own| own.get_help_heading().is_none())
            .map(|own| own.get_id())
            .collect();
        assert!(loose.len() <= 3, "{} has no heading for {loose:?}", command.get_name());
        command.get_subcommands().for_each(check);
    }
    check(&driftbook_cli::usage());
    Workspace::new().line("compare --help").says("<NEW> --history <BRANCH>").says("Failing a job:");
}
