use super::driver::Window;
use crate::{
    call_graphs::callgrind,
    processes::eventually,
    profiling::{pyroscope, with_service, zstack},
    workspace::Workspace,
};

#[test]
fn a_profile_cell_is_zoomed_sorted_searched_inverted_and_exported() {
    let workspace = Workspace::new();
    workspace.write("old.folded", "main;pay;lookup 1000\nmain;pay 1000\nmain;browse 8000\n");
    workspace.write("new.folded", "main;pay;lookup 9000\nmain;pay 1000\nmain;browse 8000\n");
    workspace.write("investigations/slow.md", "```profile\nbase: old\nnew: new\n```\n");
    for line in
        ["import old.folded --label old", "import new.folded --label new", "compare old new --save"]
    {
        workspace.line(line).exits(0);
    }
    let window = Window::open(&workspace);
    let lists = |names: &str| {
        let script = "return [...document.querySelectorAll('[aria-label=Function] td:first-child')].map(cell => cell.title).join(' ')";
        eventually(names, || (window.script(script) == names).then_some(()));
    };
    window.press("slow");
    window.click("//table//button[. = 'Function']");
    lists("browse lookup pay");
    // The third row ends with `pay`, which is narrower than `browse`.
    window.script("const canvas = document.querySelector('canvas'), box = canvas.getBoundingClientRect();
        for (const kind of ['mousemove', 'click']) canvas.dispatchEvent(new MouseEvent(kind, { bubbles: true, clientX: box.right - 9, clientY: box.top + 45 }))");
    window.shows("Callees of pay");
    assert!(
        window
            .script("return document.querySelector('[role=tooltip]').innerText")
            .to_string()
            .contains("pay")
    );
    window.screenshot("profile-cell");
    window.press("Export SVG");
    window.answer_dialog("Export", &workspace.root().join("zoomed.svg"));
    window.shows("Saved zoomed.svg");
    let svg = workspace.read("zoomed.svg");
    assert!(svg.contains("lookup") && !svg.contains("browse"), "{svg}");
    window.press("Invert");
    let is_whole = "return document.querySelector('[aria-pressed=true]') && !document.body.innerText.includes('Zoom out')";
    eventually("the whole inverted graph", || (window.script(is_whole) == true).then_some(()));
    window.type_in("Search functions", "look");
    lists("lookup");

    window.press("Findings");
    window.click("//*[@aria-label='What moved']/button");
    window.press("Flame graph");
    window.shows("grey is within noise");
    window.screenshot("profile-finding");
}

#[test]
fn profiling_services_are_asked_from_their_cards() {
    let (workspace, _) = with_service("zstack", zstack);
    let window = Window::open(&workspace);
    window.press("Sources");
    window.press("Fetch");
    window.type_in("Baseline", "b1");
    window.type_in("Compare", "s1");
    window.press("Ask ZStack");
    window.press("Show");
    window.shows("json.Marshal");
    window.screenshot("zstack");
    drop(window);

    let (workspace, _) = with_service("pyroscope", pyroscope);
    let window = Window::open(&workspace);
    window.press("Sources");
    window.press("Fetch");
    window.type_in("Selector", "{}");
    window.press("Fetch the profile");
    window.shows("Imported 1");
    window.screenshot("pyroscope");
}

#[test]
fn a_call_graph_shows_its_callers_and_says_that_it_has_no_stacks() {
    let workspace = Workspace::new();
    for (name, cost) in [("old", 50), ("new", 400)] {
        workspace.write(format!("{name}.out"), callgrind(cost));
        workspace.line(&format!("import {name}.out --label {name}")).exits(0);
    }
    workspace.write("investigations/slow.md", "```profile\nbase: old\nnew: new\n```\n");
    let window = Window::open(&workspace);
    window.press("slow");
    window.shows("These profiles record callers but no call stacks");
    window.click("//table//button[. = 'lookup']");
    let row_says = |table: &str, name: &str, costs: &str| {
        let script = format!(
            "return document.querySelector('[aria-label=\"{table}\"] td[title={name}]')?.parentNode.innerText"
        );
        eventually(costs, || window.script(&script).to_string().contains(costs).then_some(()));
    };
    row_says("Callers of lookup", "pay", "50 → 400");
    window.press("With callees");
    row_says("Function", "pay", "60 → 410");
    window.screenshot("call-graph");
}
