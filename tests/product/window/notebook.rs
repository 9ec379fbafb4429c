use serde_json::json;

use super::driver::{ALT, CONTROL, ENTER, ESCAPE, RIGHT, UP, Window};
use crate::{
    cells::{cell, write_notes},
    evaluating::{total_of, write_random_notes},
    processes::eventually,
    stand_in::bigquery::{BigQuery, DOLLAR},
    workspace::Workspace,
};

#[track_caller]
fn until_file(workspace: &Workspace, name: &str, holds: impl Fn(&str) -> bool) {
    let path = workspace.root().join(format!("investigations/{name}.md"));
    eventually(name, || std::fs::read_to_string(&path).ok().filter(|text| holds(text)));
}

fn export(window: &Window, button: &str, workspace: &Workspace, file: &str) {
    window.press(button);
    window.answer_dialog("Export", &workspace.root().join(file));
    window.shows(&format!("Saved {file}"));
}

fn open(workspace: &Workspace) -> Window {
    let window = Window::open(workspace);
    window.press("Investigations");
    window
}

#[test]
fn an_analyst_pays_once_and_then_offline_queries_the_result_charts_it_and_saves_a_csv() {
    let bigquery = BigQuery::start(DOLLAR * 3 / 5);
    let workspace = bigquery.workspace();
    write_notes(
        &workspace,
        &[
            "---\ntitle: Orders\nparameters:\n  factor: 1\n---\n".into(),
            cell("sql name=orders on=ci", "SELECT n FROM shop.small"),
            cell("sql name=returns on=ci", "SELECT n FROM shop.other"),
        ],
    );
    let window = open(&workspace);
    window.shows("It waits for a click");
    assert_eq!(bigquery.state().requests.len(), 0);
    window.press("Run all");
    window.shows("Run them for $1.20");
    window.screenshot("notebook-price");
    assert_eq!(bigquery.billed_jobs(), 0);
    window.press("Run them for");
    eventually("both results", || (window.text().matches("5 rows").count() == 2).then_some(()));
    window.press("Offline");
    window.shows("○ Offline");
    drop(window);

    let requests = bigquery.state().requests.len();
    let window = open(&workspace);
    eventually("both answers", || {
        (window.text().matches("cached, free").count() == 2).then_some(())
    });
    window.press("+ SQL");
    window.shows("Ctrl+Enter runs it");
    window.type_in("SQL", "from orde");
    window.click("//li[.='orders']");
    window.keys(&format!(" select 'size ' || n as size, n * n * @factor as area{CONTROL}{ENTER}"));
    window.shows("size 5");
    window.type_in("factor", "00");
    window.shows("2500");
    window.press("+ Chart");
    window.choose("Kind of chart", "Bar");
    window.shows("Up");
    eventually("the bars", || {
        (window.script("return document.querySelectorAll('.drawing polygon').length") == 5)
            .then_some(())
    });

    window.type_in("Filter the rows", "area > 500");
    window.shows("3 of 5 rows");
    window.press("Sort by area");
    window.press("Sort by area");
    window.press("Table");
    window.press("Sum up the columns");
    window.shows("900 to 2,500");
    window.press("Copy as TSV");
    window.shows("Copied");
    window.screenshot("notebook-analyst");
    export(&window, "Export CSV", &workspace, "areas.csv");
    assert_eq!(
        workspace.read("areas.csv"),
        "size,area\r\nsize 5,2500\r\nsize 4,1600\r\nsize 3,900\r\n"
    );
    assert_eq!((bigquery.billed_jobs(), bigquery.state().requests.len()), (2, requests));
    until_file(&workspace, "notes", |text| {
        text.contains("factor: 100") && text.contains("mark: bar")
    });
}

#[test]
fn an_engineer_investigates_pins_and_packs_and_a_reader_opens_that_in_another_workspace() {
    let (workspace, elsewhere) = (Workspace::new(), Workspace::new());
    workspace.line("demo").exits(0);
    let summary = workspace.json("findings")["findings"][0]["summary"].as_str().unwrap().to_owned();
    let window = Window::open(&workspace);
    window.press("Investigate");
    for part in ["Supports", "Zoom in", "Runs by", "Cost per run", "rows · "] {
        window.shows(part);
    }
    window.click("//*[@aria-label='Cell name']");
    window.press("Pin the result");
    window.press("What changed?");
    window.shows("Nothing has changed");
    window.screenshot("notebook-pinned");
    window.press("More");
    export(&window, "Pack with its results", &workspace, "slow.driftbook");

    window.click("//footer//button[@aria-expanded]");
    window.screenshot("workspaces");
    window.press("Open or create a workspace");
    window.answer_dialog("Workspace", &elsewhere.root());
    window.shows("No findings yet");
    window.press("Investigations");
    window.press("Start from");
    window.screenshot("investigations-empty");
    window.press("Open a bundle");
    window.answer_dialog("Import", &workspace.root().join("slow.driftbook"));
    for part in ["Supports", "Pinned", "rows · "] {
        window.shows(part);
    }
    window.screenshot("notebook-unpacked");
    export(&window, "Export Markdown", &elsewhere, "report.md");
    let report = elsewhere.read("report.md");
    assert!(
        report.contains(&summary) && report.contains(".svg)") && !report.contains("cell failed"),
        "{report}"
    );
    assert_eq!(elsewhere.json("runs"), json!([]));
}

/// The total of the random notes, once the prose, the sum and so many rows agree on it.
#[track_caller]
fn total_shown(window: &Window, rows: usize) -> u64 {
    let cells =
        "return [...document.querySelectorAll('.grid tbody .number')].map((own) => own.innerText)";
    eventually("the cells to agree", || {
        let texts: Vec<String> = serde_json::from_value(window.script(cells)).unwrap();
        let numbers: Vec<u64> = texts.iter().filter_map(|text| text.parse().ok()).collect();
        let (total, parts) = numbers.split_first()?;
        let is_said = window.text().contains(&format!("The total is {total}."));
        (is_said && parts.len() == rows && *total == parts.iter().sum::<u64>()).then_some(*total)
    })
}

#[test]
fn the_screen_its_readers_the_export_and_the_bundle_show_one_evaluation() {
    let (workspace, reader) = (Workspace::new(), Workspace::new());
    write_random_notes(&workspace);
    let window = open(&workspace);
    total_shown(&window, 3);
    for most in 4..=6 {
        window.type_in("most", &format!("{CONTROL}a"));
        window.keys(&most.to_string());
        total_shown(&window, most);
    }
    let before = total_shown(&window, 6);
    window.press("Run all");
    let total =
        eventually("a new total", || Some(total_shown(&window, 6)).filter(|now| *now != before));

    window.type_in("Cell name", &format!("_rows{ENTER}"));
    window.shows("reads top_rows");
    assert_eq!(total_shown(&window, 6), total);
    window.press("Sort by n");
    window.type_in("SQL", " + 1");
    window.shows("Edited since it ran");
    export(&window, "Export Markdown", &workspace, "report.md");
    let report = workspace.read("report.md");
    let rows = report.rsplit_once("| n |").unwrap().1.lines();
    let rows: Vec<u64> = rows.filter_map(|row| row.trim_matches(['|', ' ']).parse().ok()).collect();
    assert!(total_of(&report) == total && rows.len() == 6 && rows.is_sorted(), "{report}");
    window.press("More");
    export(&window, "Pack with its results", &workspace, "notes.driftbook");
    window.screenshot("notebook-evaluation");
    let bundle = workspace.root().join("notes.driftbook");
    reader.run(&["notebook", "unpack", bundle.to_str().unwrap()]).exits(0);
    assert_eq!(total_of(&reader.line("notebook run notes").exits(0).out), total);
}

#[test]
fn a_change_on_disk_leaves_the_editor_its_caret_and_the_undo_list() {
    let workspace = Workspace::new();
    let cells = [
        cell("sql name=one", "SELECT 1 AS a"),
        "Words.\n\n".into(),
        cell("sql name=gone", "SELECT 2"),
    ];
    write_notes(&workspace, &cells);
    let window = open(&workspace);
    window.click("//*[@aria-label='Cell name']");
    window.press("Delete cell");
    let (left, end) = ("\u{e012}", "\u{e010}");
    let edit_on_disk = |saved: &str, from: &str, to: &str, shown: &str| {
        until_file(&workspace, "notes", |text| text.contains(saved));
        window.shows("· saved");
        let text = workspace.read("investigations/notes.md").replacen(from, to, 1);
        workspace.write("investigations/notes.md", text);
        let all = "return document.body.innerText + document.activeElement.value";
        eventually(shown, || window.script(all).as_str().unwrap().contains(shown).then_some(()));
    };
    // WebDriver's own typing would first move the caret to the end.
    let type_on =
        |text: &str| window.script(&format!("document.execCommand('insertText', false, '{text}')"));

    window.click("//div[@class='prose']/p");
    window.press("Edit");
    window.type_in("Prose", &format!(" Mine.{left}"));
    edit_on_disk("Mine.", "Words", "Their words", "Their words");
    type_on(", too");
    until_file(&workspace, "notes", |text| text.contains("Their words. Mine, too."));

    window.type_in("SQL", &format!("{end}, 3 AS c{}", left.repeat(5)));
    edit_on_disk(
        "3 AS c",
        "```sql name=one\nSELECT",
        "First.\n\n```sql name=one\nSELECT 0 AS z,",
        "0 AS z",
    );
    type_on("4");
    until_file(&workspace, "notes", |text| text.contains("SELECT 0 AS z, 1 AS a, 34 AS c"));

    window.press("Undo delete");
    until_file(&workspace, "notes", |text| {
        text.starts_with("First.") && text.contains("name=gone")
    });
}

#[test]
fn cells_are_arranged_from_the_keyboard_and_a_slow_one_is_cancelled() {
    let workspace = Workspace::new();
    let long = "SELECT 'first line' || chr(10) || 'last line' AS text";
    write_notes(&workspace, &["Words.\n\n".into(), cell("sql name=one", long)]);
    let original = workspace.read("investigations/notes.md");
    let window = open(&workspace);
    window.press("first line");
    window.shows("first line\nlast line");
    let width =
        || window.script("return document.querySelector('.grid th').offsetWidth").as_u64().unwrap();
    let before = width();
    window.press("Width of text");
    window.keys(RIGHT);
    eventually("a wider column", || (width() > before).then_some(()));

    let has_focus = |number: usize| {
        let label = || window.script("return document.activeElement.getAttribute('aria-label')");
        eventually("the focus", || (label() == format!("Cell {number}")).then_some(()));
    };
    window.keys(ESCAPE);
    has_focus(2);
    window.keys("d");
    has_focus(3);
    window.keys(&format!("{ALT}{UP}"));
    has_focus(2);
    until_file(&workspace, "notes", |text| {
        text.find("name=one_2").is_some_and(|copy| Some(copy) < text.find("name=one\n"))
    });
    window.keys("c");
    window.click("//button[contains(@class, 'collapsed')]");
    window.press("Undo move");
    window.press("Undo duplicate");
    until_file(&workspace, "notes", |text| text.trim() == original.trim());

    window.type_in("SQL", &format!("{CONTROL}a"));
    window.keys(&format!("select sum(hash(range) % 7) from range(1000000000000){CONTROL}{ENTER}"));
    window.shows("running…");
    window.screenshot("notebook-busy");
    window.click("//div[@class='card-head']//button[.='Cancel']");
    window.shows("Cancelled.");
}

#[test]
fn an_investigation_starts_from_a_template_and_is_renamed_found_deleted_and_restored() {
    let workspace = Workspace::new();
    workspace.line("demo").exits(0);
    let window = open(&workspace);
    window.shows("Outline");
    window.press("Start from");
    window.press("Profile regression");
    window.shows("It waits for @base and @new.");
    assert_eq!(window.script("return document.querySelectorAll('.failure').length"), 0);
    window.screenshot("notebook-asking");
    window.type_in("base", "simulated-1.4");
    window.type_in("new", "simulated-1.5");
    window.shows("functions");
    until_file(&workspace, "profile-regression", |text| text.contains("simulated-1.5"));
    window.screenshot("notebook-template");

    window.press("More");
    window.press("Rename…");
    window.type_in("File name", &format!("-two{ENTER}"));
    window.shows("profile-regression-two.md");
    window.type_in("Search the investigations", "which grew why");
    window.shows("Say which function grew");
    window.press("More");
    window.click("//button[.='Delete']");
    window.shows("was deleted");
    assert!(!workspace.root().join("investigations/profile-regression-two.md").exists());
    window.press("Restore it");
    window.shows("profile-regression-two.md · saved");
}

#[test]
fn edits_that_could_not_be_saved_are_offered_when_the_page_starts_again() {
    let workspace = Workspace::new();
    workspace.write("investigations/notes.md", "First.");
    let window = open(&workspace);
    window.shows("First.");
    // A folder in its place fails every save, as a full disk would.
    let file = workspace.root().join("investigations/notes.md");
    std::fs::remove_file(&file).and_then(|()| std::fs::create_dir(&file)).unwrap();
    window.type_in("Title", "Mine");
    eventually("the edits to be put aside", || {
        let aside = std::fs::read_to_string(workspace.root().join(".driftbook/unsaved/notes.json"));
        aside.ok().filter(|text| text.contains("Mine"))
    });
    window.screenshot("notebook-unsaved");
    std::fs::remove_dir(&file).and_then(|()| std::fs::write(&file, "Theirs.")).unwrap();
    window.script("location.reload()");

    window.shows("No findings yet");
    window.press("Investigations");
    window.shows("Theirs.");
    window.press("Open them as a copy");
    until_file(&workspace, "mine-recovered", |text| text.contains("First."));
    assert_eq!(workspace.read("investigations/notes.md"), "Theirs.");
}

#[test]
fn a_saved_query_takes_a_new_parameter_and_a_remote_cell_goes_stale_with_it() {
    let bigquery = BigQuery::start(DOLLAR / 2);
    let workspace = bigquery.workspace();
    workspace.write(
        "queries/mine.sql",
        "-- engine: local\n-- param: word string = usual\nSELECT 'said ' || @word AS text\n",
    );
    write_notes(
        &workspace,
        &[cell("sql name=paid on=ci", "SELECT n, @word AS word FROM shop.small")],
    );
    let window = open(&workspace);
    window.shows("needs a value");
    window.press("+ Saved query");
    window.choose("Saved query", "mine");
    window.shows("said usual");
    window.press("Parameters");
    window.type_in("New parameter", &format!("word{ENTER}"));
    let shared = "//div[@class='page notebook']/div[@class='parameters']//input";
    window.click(shared);
    window.keys("mine");
    window.shows("said mine");

    window.press("Run…");
    window.press("Run it for $0.50");
    window.shows("5 rows");
    window.click(shared);
    window.keys("r");
    window.shows("Stale. It is the answer for other parameters");
    window.screenshot("notebook-stale");
    window.press("More");
    window.press("Export HTML");
    window.answer_dialog("Export", &workspace.root().join("page.html"));
    window.shows("Saved page.html, with 1 failed cell");
    assert!(workspace.read("page.html").contains("has not been run on ci"));
    assert_eq!(bigquery.billed_jobs(), 1);
}
