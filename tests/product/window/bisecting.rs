use super::driver::Window;
use crate::{bisecting::with_event, processes::eventually};

#[test]
fn an_event_is_bisected_once_the_command_is_approved_and_the_search_can_be_cancelled() {
    let (workspace, hashes) = with_event("7200");
    let command = "echo >> ~/ran; [ -e ~/go ] || [ $(awk \"END { print NR }\" ~/ran) -lt 9 ] || sleep 60; sh bench.sh";
    workspace.write("driftbook.toml", format!("[recipes.parse]\ncommand = '{command}'\n"));
    let (ran, window) = (workspace.home().join("ran"), Window::open(&workspace));
    window.shows("one of 4 commits");
    window.click("//section[@aria-label='Cause']//button[.='Bisect']");
    window.press("Start bisecting");
    window.shows(command);
    window.screenshot("bisect-approval");
    assert!(!ran.exists());

    window.press("Approve and run");
    window.shows("Reproducing the change, about");
    eventually("the run that hangs", || (std::fs::read(&ran).ok()?.len() == 9).then_some(()));
    window.screenshot("bisect-progress");
    window.click("//section[@aria-label='Cause']//button[.='Cancel']");
    window.shows("Cancelled.");

    std::fs::write(workspace.home().join("go"), "").unwrap();
    window.click("//section[@aria-label='Cause']//button[.='Bisect']");
    window.press("Start bisecting");
    window.shows(&format!("{}, found by bisecting", &hashes[26][..7]));
    window.shows("It resumed an earlier search");
    window.screenshot("bisect-result");
    window.press("Investigate");
    window.shows("Parent → commit");
}
