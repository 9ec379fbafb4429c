use super::driver::{CONTROL, Window};
use crate::{measuring::slowed, processes::eventually};

#[test]
fn revisions_are_measured_once_their_command_is_approved_and_measuring_can_be_cancelled() {
    let workspace = slowed();
    let command = "echo >> ~/ran; until [ -e ~/go ]; do sleep 0.1; done; sh bench.sh";
    workspace.write("driftbook.toml", format!("[recipes.parse]\ncommand = '{command}'\n"));
    let (ran, window) = (workspace.home().join("ran"), Window::open(&workspace));
    window.go("Compare");
    window.press("Revisions");
    window.type_in("Base revision", &format!("{CONTROL}a"));
    window.keys("HEAD~1");
    window.press("Measure");
    window.shows(command);
    window.screenshot("measure-approval");
    window.press("Do not run");
    assert!(!ran.exists());

    window.press("Measure");
    window.press("Approve and run");
    window.shows("Warming up HEAD~1");
    eventually("the command to start", || ran.exists().then_some(()));
    window.screenshot("measure-progress");
    window.click("//section[@aria-label='Measure revisions']//button[.='Cancel']");
    window.shows("Cancelled.");
    assert_eq!(workspace.count_runs(), 0);

    std::fs::write(workspace.home().join("go"), "").unwrap();
    window.press("Measure");
    window.shows("Compared 1 benchmark metric: 1 regression.");
    window.screenshot("measure-result");
    window.press("Show in the inbox");
    window.shows("working tree");
}
