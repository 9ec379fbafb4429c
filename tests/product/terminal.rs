//! What the output does in a pipe, in a narrow terminal and without colour.

use std::{io::Read, process::Stdio};

use crate::{
    scanning::with_history,
    workspace::{Ran, Workspace},
};

fn in_terminal(workspace: &Workspace, width: usize, variable: &str, arguments: &str) -> String {
    let line = format!("stty cols {width} rows 50; {variable} \"$PROGRAM\" {arguments}");
    let mut terminal = workspace.program("script");
    terminal.args(["-qec", &line, "/dev/null"]).env("PROGRAM", env!("CARGO_BIN_EXE_driftbook"));
    terminal.env("TERM", "xterm").env("PATH", "/usr/bin:/bin");
    Ran::from(terminal.output().unwrap()).exits(0).out
}

#[test]
fn a_narrow_terminal_gets_lines_that_fit_and_whole_words() {
    let workspace = with_history(30);
    let id = workspace.json("scan")["findings"][0]["id"].as_str().unwrap()[..8].to_owned();
    let show = format!("findings show {id}");
    let whole = [
        ("findings", id.as_str()),
        (&show, "Supports"),
        ("runs", "history.csv"),
        ("--help", "investigations"),
    ];
    for width in [64, 80, 100, 200] {
        for (arguments, word) in whole {
            let shown = in_terminal(&workspace, width, "NO_COLOR=1", arguments);
            // Progress, which a busy machine may show, is erased by going back to the start of its line.
            let lines = shown.lines().map(|line| line.rsplit("\x1b[2K").next().unwrap());
            let widest = lines.map(|line| line.chars().count()).max().unwrap();
            assert!(widest <= width && shown.contains(word), "at {width}:\n{shown}");
        }
    }
}

#[test]
fn help_is_styled_only_in_a_terminal_that_wants_it() {
    let workspace = Workspace::new();
    assert!(in_terminal(&workspace, 80, "", "--help").contains('\x1b'));
    assert!(!in_terminal(&workspace, 80, "NO_COLOR=1", "--help").contains('\x1b'));
    assert!(!workspace.line("--help").exits(0).out.contains('\x1b'));
}

#[test]
fn long_work_shows_progress_in_a_terminal_and_never_in_a_pipe() {
    let workspace = Workspace::new();
    workspace.write("slowly.sh", "sleep 1; echo 'BenchmarkA-8 1 5 ns/op'");
    let arguments = "import - < slowly";
    workspace.program("mkfifo").arg("slowly").status().unwrap();
    let shown = in_terminal(&workspace, 80, "sh slowly.sh > slowly &", arguments);
    assert!(shown.contains("Reading files"), "{shown}");
    assert_eq!(workspace.with_input(&["import", "-"], "BenchmarkB-8 1 5 ns/op").exits(0).err, "");
}

#[test]
fn a_value_too_wide_for_any_table_is_printed_whole() {
    let ran = Workspace::new().run(&["sql", "SELECT repeat('y', 70000) AS text"]).exits(0);
    assert_eq!(ran.out.matches('y').count(), 70_000);
}

#[test]
fn a_long_list_of_series_is_cut_for_a_reader_and_whole_for_a_program() {
    let workspace = Workspace::new();
    let lines = (0..150).map(|number| format!("BenchmarkCase{number} 1 5 ns/op\n"));
    workspace.write("bench.txt", lines.collect::<String>());
    workspace.line("import bench.txt --branch main --commit 9f3c1ab").exits(0);
    let page = workspace.line("trend").says("at least 50 more");
    assert_eq!(page.out.matches("Case").count(), 100);
    assert_eq!(workspace.line("trend --format csv").out.matches("Case").count(), 150);
}

#[test]
fn a_reader_that_stops_early_is_no_error() {
    let workspace = Workspace::new();
    let mut child = workspace.start(&["sql", "FROM range(1000000)", "--format", "csv"]);
    child.stdout.take().unwrap().read_exact(&mut [0; 5]).unwrap();
    assert_eq!(Ran::from(child.wait_with_output().unwrap()).exits(0).err, "");
}

#[test]
fn completions_and_man_pages_name_the_commands_and_make_no_workspace() {
    let workspace = Workspace::new();
    workspace.line("-w unmade completions fish").exits(0).says("unpack").says("max-cost");
    let mut manual = workspace.command(&["-w", "unmade", "manual", "man"]);
    assert!(manual.stdin(Stdio::null()).status().unwrap().success());
    assert!(workspace.read("man/driftbook-notebook-export.1").contains("checkout\\-slowdown"));
    assert!(!workspace.root().join("unmade").exists());
}

#[test]
fn a_workspace_that_is_named_and_new_is_said_to_be() {
    let workspace = Workspace::new();
    workspace.line("-w prefs runs").exits(0).says("Made the new workspace");
    assert_eq!(workspace.line("-w prefs runs").exits(0).err, "");
}
