use serde_json::{Value, json};

use super::driver::{CONTROL, ENTER, Window};
use crate::{processes::eventually, workspace::Workspace};

const BACKSPACE: &str = "\u{e003}";

fn texts(window: &Window, selector: &str) -> Value {
    let all = format!("[...document.querySelectorAll({})]", json!(selector));
    window.script(&format!("return {all}.map((one) => one.innerText)"))
}

fn pick(window: &Window, finding: &str) {
    window.click(&format!("//*[@aria-label='What moved']/button[contains(., '{finding}')]"));
}

fn on_demo() -> (Workspace, Window) {
    let workspace = Workspace::new();
    workspace.line("demo").exits(0);
    let window = Window::open(&workspace);
    window.shows("this event");
    (workspace, window)
}

#[test]
fn an_events_page_leads_to_its_evidence_its_findings_and_its_suite() {
    let (workspace, window) = on_demo();
    let events = workspace.json("findings")["events"].as_array().unwrap().clone();
    let wanting = events.iter().filter(|event| event["section"] == "attention").count();
    assert_eq!(texts(&window, "nav [aria-current]"), json!([format!("Findings\n{wanting}")]));
    for part in [events[0]["summary"].as_str().unwrap(), "Apply each discount", "new machine"] {
        window.shows(part);
    }
    assert_eq!(texts(&window, ".heat-labels .emphasised"), json!(["Checkout/large_cart-8"]));
    assert!(!window.text().contains("Supports"));
    window.screenshot("event");
    window.press("Evidence");
    window.shows("Supports");
    pick(&window, "finishes in time");
    window.shows("Runs by");
    pick(&window, "LookupPrice");
    window.press("Flame graph");
    window.shows("grey is within noise");

    // The commit's subject is on the page of an improvement, which is folded away.
    let rebuild = "return [...document.querySelectorAll('.event-row')].some((row) => row.innerText.includes('rebuild'))";
    assert_eq!(window.script(rebuild), false);
    window.type_in("Filter", "index in blocks");
    eventually("the improvement", || (window.script(rebuild) == true).then_some(()));
    window.type_in("Filter", " nowhere");
    window.shows("No event fits");
    window.type_in("Filter", &format!("{CONTROL}a"));
    window.type_in("Filter", BACKSPACE);
    window.press("Open Tax/rate-8");
    window.shows("trends / shop.BenchmarkTax/rate-8");
}

#[test]
fn a_decision_shows_what_it_covers_and_lands_only_on_the_event_that_it_was_typed_for() {
    let (workspace, window) = on_demo();
    pick(&window, "finishes in time");
    window.choose("Triage", "False alarm");
    window.shows("test · false alarm");
    window.type_in("Triage note", &format!("a slow runner{ENTER}"));
    let decided = || {
        workspace.sql(
            "SELECT signal, triage, triage_note FROM findings WHERE triage != 'open' ORDER BY signal",
        )
    };
    let own = json!({"signal": "test", "triage": "false_alarm", "triage_note": "a slow runner"});
    eventually("the finding's decision", || (decided() == json!([own])).then_some(()));

    window.press("Decide on the event. It is Open");
    window.shows("covers 2 of its 3 findings");
    window.choose("Decision", "Expected");
    window.type_in("Note", "the new discounts");
    window.screenshot("event-decision");
    window.click("(//button[contains(@class, 'event-row')])[2]");
    eventually("the form to go", || (texts(&window, ".decision") == json!([])).then_some(()));
    window.keys("k");
    window.press("Save");
    window.shows("Marked 2 findings as expected. 1 keeps its earlier decision.");
    let [benchmark, profile] = ["benchmark", "profile"].map(
        |signal| json!({"signal": signal, "triage": "expected", "triage_note": "the new discounts"}),
    );
    assert_eq!(decided(), json!([benchmark, profile, own]));
    window.shows("Expected: the new discounts");
}
