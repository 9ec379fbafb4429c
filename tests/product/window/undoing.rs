use super::driver::Window;
use crate::{processes::eventually, scanning::history, workspace::Workspace};

#[test]
fn the_inbox_follows_an_import_and_the_window_undoes_and_redoes_it() {
    let workspace = Workspace::new();
    let window = Window::open(&workspace);
    window.shows("No findings yet");
    workspace.write("history.csv", history(30));
    workspace.line("import history.csv").exits(0);
    window.shows("What moved");

    window.go("Data");
    window.shows("added 60 runs");
    window.press("Import history.csv");
    window.press("Undo import history.csv");
    window.shows("(undone)");
    window.screenshot("imports-undone");
    assert_eq!(workspace.count_runs(), 0);
    window.go("Findings");
    window.shows("No findings yet");

    window.go("Data");
    window.press("Redo import history.csv");
    eventually("the runs are back", || (workspace.count_runs() == 60).then_some(()));
    window.go("Findings");
    window.shows("What moved");
}
