use super::driver::Window;
use crate::{processes::eventually, scanning::with_history};

#[test]
fn trends_opens_on_the_heat_map_which_leads_to_a_series_and_becomes_a_cell() {
    let workspace = with_history(30);
    let window = Window::open(&workspace);
    window.press("Trends");
    window.choose("Suite", "machine=m1");
    window.shows("trends / branch=main, machine=m1");
    window.screenshot("heat-map");
    window.press("Open sort");
    window.shows("trends / sort");
    window.shows("time · branch=main, machine=m1");

    window.press("The whole suite");
    window.press("Export SVG");
    window.answer_dialog("Export", &workspace.root().join("suite.svg"));
    window.shows("Saved suite.svg");
    assert!(workspace.read("suite.svg").contains("machine=m1"));
    window.press("Investigate");
    window.shows("Outline");
    window.choose("Suite", "machine=m0");
    let cell = "```heat-map\nwhere: branch=main\nwhere: machine=m0\n```";
    eventually("the cell", || {
        workspace.read("investigations/the-whole-suite.md").contains(cell).then_some(())
    });
    window.click("//*[@data-cell]//h2");
    window.press("Pin the result");
    window.shows("Pinned");
    let shapes = "return document.querySelectorAll('.drawing path[d][data-paint~=worse]').length";
    eventually("the drawing", || (window.script(shapes).as_u64() > Some(0)).then_some(()));
    window.screenshot("heat-map-pinned");
}
