use super::driver::Window;
use crate::{sharing::import, workspace::Workspace};

#[test]
fn the_window_pulls_from_and_pushes_to_the_remote_of_the_settings() {
    let (workspace, colleague) = (Workspace::new(), Workspace::new());
    let remote = colleague.home().join("team").display().to_string();
    import(&colleague, 1, "");
    colleague.run(&["history", "push", &remote]).exits(0);
    import(&workspace, 2, "");
    let window = Window::open(&workspace);
    window.go("Data");
    window.press("Shared history");
    window.shows("To share runs with your team");
    workspace.write("driftbook.toml", format!("[history]\nremote = {remote:?}"));
    window.shows(&remote);

    window.press("Pull");
    window.shows("Pulled 1 run");
    window.shows("(pulled)");
    window.press("Push");
    window.shows("Pushed 1 run");
    window.screenshot("sharing");
    colleague.run(&["history", "pull", &remote]).exits(0);
    assert_eq!([workspace.count_runs(), colleague.count_runs()], [2, 2]);
}
