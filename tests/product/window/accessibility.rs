//! axe-core, in the real window, over every place of the sidebar and every page within Compare and Data.

use std::fs;

use serde_json::{Value, json};

use super::driver::Window;
use crate::{comparing::two_releases, processes::eventually};

/// The dark theme's rules are switched on in place, so that one window serves for both.
const AUDIT: &str = "
    const rules = [...document.styleSheets].flatMap((sheet) => [...sheet.cssRules]);
    const dark = rules.filter((rule) => rule.media?.mediaText.includes('prefers-color-scheme'));
    const faults = async (theme, options) => {
        for (const { media } of dark) media.mediaText = theme === 'dark' ? 'all' : 'not all';
        const { violations } = await axe.run({ resultTypes: ['violations'], preload: false, ...options });
        return violations
            .filter(({ impact }) => ['serious', 'critical'].includes(impact))
            .flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id} (${theme}): ${html}`));
    };
    window.audit = async () => [...await faults('dark', { runOnly: ['color-contrast'] }), ...await faults('light')];
";

fn texts(window: &Window, selector: &str) -> Vec<String> {
    let all = format!("[...document.querySelectorAll({})]", json!(selector));
    serde_json::from_value(window.script(&format!("return {all}.map((one) => one.textContent)")))
        .unwrap()
}

/// Those of the page as it is once it has stopped changing.
fn faults(window: &Window, page: &str) -> Vec<String> {
    let is_still = "new Promise((done) => {
        const before = document.body.innerHTML;
        setTimeout(() => done(before === document.body.innerHTML && !document.querySelector('.job')), 300);
    })";
    eventually(page, || (window.awaited(is_still) == Value::Bool(true)).then_some(()));
    let found = window.awaited("audit()");
    let found = found.as_array().unwrap_or_else(|| panic!("axe failed on {page}: {found}"));
    found.iter().map(|fault| format!("{page}: {}", fault.as_str().unwrap())).collect()
}

#[test]
fn no_place_has_a_serious_fault_in_either_theme() {
    let workspace = two_releases();
    workspace.line("demo").exits(0);
    let window = Window::open(&workspace);
    window.shows("this event");
    window.script(&fs::read_to_string("node_modules/axe-core/axe.min.js").unwrap());
    window.script(AUDIT);

    window.press("Evidence");
    window.click("//*[@aria-label='What moved']/button[contains(., 'LookupPrice')]");
    window.press("Flame graph");
    window.press("Decide on the event. It is Open");
    window.shows("grey is within noise");
    // Two folders of files, with all three signals. Nothing of them is stored.
    window.go("Compare");
    window.press("Folder as Base");
    window.answer_dialog("Import", &workspace.root().join("old"));
    window.type_in("New", workspace.root().join("new").to_str().unwrap());
    window.click("//button[@type='submit' and .='Compare']");
    for part in ["3 regressions", "No change", "Red costs more per run", "Cost change"] {
        window.shows(part);
    }
    window.press("Pick runs");

    let mut found = Vec::new();
    let places = texts(&window, ".sidebar button[title^='Ctrl+'] > span");
    assert!(places.len() >= 9, "{places:?}");
    for place in places {
        window.go(&place);
        found.extend(faults(&window, &place));
        let within = ".modes > button:not([aria-current=true]), .data-list .list-item:not([aria-current=true]) .two-lines > span";
        for page in texts(&window, within) {
            window
                .click(&format!("//main//button[starts-with(normalize-space(), {})]", json!(page)));
            found.extend(faults(&window, &format!("{place} / {page}")));
        }
    }
    window.go("Trends");
    window.press("Open Tax/rate-8");
    window.shows("Save the rule");
    found.extend(faults(&window, "Trends / a series"));
    assert!(found.is_empty(), "{}", found.join("\n"));

    // The check can fail, in each theme.
    window.script(
        "const black = Object.assign(document.createElement('p'), { textContent: 'Black words' });
         black.style.color = 'black';
         document.querySelector('.sidebar').append(black, document.createElement('button'));",
    );
    let planted = faults(&window, "planted").join("\n");
    for rule in ["color-contrast (dark)", "button-name (light)"] {
        assert!(planted.contains(rule), "{planted}");
    }
}
