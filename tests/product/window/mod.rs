mod accessibility;
mod bisecting;
mod driver;
mod events;
mod heat_maps;
mod history;
mod measuring;
mod notebook;
mod places;
mod profiles;
mod queries;
mod review;
mod sharing;
mod syncing;
mod test_health;
mod undoing;

use std::path::Path;

use driver::{CONTROL, ENTER, Window};

use crate::{comparing::two_releases, corpus::corpus, processes::eventually, workspace::Workspace};

/// Imports and compares two Go files, investigates the worst finding, exports, and starts again.
fn the_main_job(workspace: &Workspace, [old, new]: [&Path; 2], samples: usize) {
    let window = Window::open(workspace);
    window.shows("No findings yet");
    window.screenshot("findings-empty");
    window.press("Import and compare");
    for (file, side) in [(old, "base"), (new, "new")] {
        window.go("Data");
        window.press("Import files…");
        window.answer_dialog("Import", file);
        let name = file.file_name().unwrap().display();
        window.go("Compare");
        window.press(&format!("{name} as {side}"));
    }
    window.click("//button[@type='submit' and .='Compare']");
    window.shows("Supports");
    window.screenshot("compared");
    window.press("Save to the inbox");
    window.press("Investigate");
    window.shows("2 rows");
    let worst = &workspace.json("findings")["events"][0];
    let summary = worst["summary"].as_str().unwrap();
    window.shows(summary);

    window.press("+ Prose");
    window.type_in("Prose", "It is **real**.");
    window.press("+ SQL");
    window.shows("Ctrl+Enter runs it");
    window.type_in("SQL", &format!("select 'n=' || count(*) as total from benchmark_samples where metric = 'time'{CONTROL}{ENTER}"));
    let answer = format!("n={samples}");
    window.shows(&answer);
    window.press("Export CSV");
    window.answer_dialog("Export", &workspace.root().join("total.csv"));
    window.shows("Saved total.csv");
    assert_eq!(workspace.read("total.csv"), format!("total\r\n{answer}\r\n"));
    window.press("Export Markdown");
    window.answer_dialog("Export", &workspace.root().join("report.md"));
    window.shows("Saved report.md");
    window.screenshot("investigation-new");
    let report = workspace.read("report.md");
    assert!(
        [summary, "It is **real**.", &format!("| {answer} |")]
            .iter()
            .all(|part| report.contains(part)),
        "{report}"
    );
    drop(window);

    let window = Window::open(workspace);
    window.shows("What moved");
    window.press("Investigations");
    for part in ["It is real.", &answer, "Supports"] {
        window.shows(part);
    }
    window.press("Data");
    window.shows(new.file_name().unwrap().to_str().unwrap());
}

#[test]
fn from_files_to_a_report_and_it_is_all_there_after_a_restart() {
    let workspace = two_releases();
    let [old, new] = ["old", "new"].map(|side| {
        workspace.write(format!("{side}.txt"), workspace.read(&format!("{side}/bench.txt")))
    });
    the_main_job(&workspace, [&old, &new], 60);
}

#[test]
#[ignore = "needs the corpus"]
fn from_corpus_files_to_a_report_and_it_is_all_there_after_a_restart() {
    let [old, new] = ["old", "new"]
        .map(|side| corpus(&format!("benchmarks/go/crc-{side}.txt")).canonicalize().unwrap());
    let lines = |file| std::fs::read_to_string(file).unwrap().matches(" ns/op").count();
    the_main_job(&Workspace::new(), [&old, &new], lines(&old) + lines(&new));
}

#[test]
fn the_inbox_follows_the_command_line_and_works_from_the_keyboard() {
    let workspace = Workspace::new();
    let window = Window::open(&workspace);
    window.shows("No findings yet");
    workspace.line("demo").exits(0);
    // The window may have looked before the demo's last part was written.
    for part in ["Needs a look", "Probably the machines", "Demo PR"] {
        window.shows(part);
    }
    window.screenshot("findings");

    window.press("Copy as Markdown");
    window.shows("Copied");
    let events = workspace.json("findings")["events"].clone();
    for (key, event) in [("j", 1), ("k", 0)] {
        window.keys(key);
        window.shows(events[event]["heading"].as_str().unwrap());
    }

    window.keys(&format!("{CONTROL}k"));
    window.shows("Go to Data");
    window.keys("slowdown");
    window.screenshot("palette");
    window.keys(ENTER);
    window.shows("samples_before");
    window.screenshot("investigation");
    window.press("Data");
    window.shows("simulated-1.5");
    window.screenshot("data");
}

#[test]
fn an_investigation_follows_its_file_and_shows_its_text_as_text() {
    let workspace = Workspace::new();
    workspace.write(
        "investigations/notes.md",
        "First <img src=x onerror=\"document.title='run'\">\n\n```sql\nSELECT oops\n```\n",
    );
    let window = Window::open(&workspace);
    window.press("Investigations");
    window.shows("First <img src=x");
    window.shows("Referenced column \"oops\"");
    assert_eq!(
        window
            .script("return [document.title, document.querySelector('.cm-lintRange')?.innerText]"),
        serde_json::json!(["Driftbook", "oops"])
    );
    window.screenshot("investigation-failed");

    let text =
        "Second\n\n\n~~~sql   name=many\nSELECT 'row ' || range AS n FROM range(2000000)\n~~~\n";
    workspace.write("investigations/notes.md", text);
    window.shows("2,000,000 rows");
    window.script("document.querySelector('.grid').scrollTop = 1e9");
    window.shows("row 1999999");

    window.click("//*[@aria-label='Cell name']");
    window.press("Delete cell");
    eventually("the deletion", || {
        (!workspace.read("investigations/notes.md").contains("many")).then_some(())
    });
    window.press("Undo delete");
    eventually("the cell", || {
        workspace.read("investigations/notes.md").contains("name=many").then_some(())
    });
}

#[test]
fn the_page_can_run_no_foreign_script_and_reach_no_other_command() {
    let workspace = Workspace::new();
    let window = Window::open(&workspace);
    window.shows("No findings yet");
    window.script(
        "const say = (text) => document.body.append(` ${text} `);
         document.addEventListener('securitypolicyviolation', (event) => say(`blocked ${event.effectiveDirective}`));
         document.head.append(Object.assign(document.createElement('script'), { text: 'document.title = 1' }));
         window.__TAURI_INTERNALS__.invoke('plugin:dialog|save', { options: {} }).catch(say);",
    );
    window.shows("blocked script-src");
    window.shows("not allowed");
}
