use crate::{comparing::two_releases, workspace::Workspace};

#[test]
fn an_investigation_of_each_signal_reports_its_finding_and_its_raw_data() {
    let workspace = two_releases();
    for finding in workspace.json("compare old new --save")["findings"].as_array().unwrap() {
        let made =
            workspace.json(&format!("notebook new --finding {}", finding["id"].as_str().unwrap()));
        workspace
            .line(&format!("notebook export {} --to report.md", made["path"].as_str().unwrap()))
            .exits(0);
        let report = workspace.read("report.md");
        assert!(
            report.contains(finding["summary"].as_str().unwrap())
                && report.contains("| Supports |"),
            "{report}"
        );
        assert_eq!(report.lines().filter(|line| line.starts_with("| 20")).count(), 2, "{report}");
    }
}

#[test]
fn a_new_investigation_never_takes_the_place_of_an_old_one() {
    let workspace = Workspace::new();
    let name = || {
        workspace.run(&["notebook", "new", "../Why: slow?", "--format", "json"]).exits(0).json()["name"].clone()
    };
    assert_eq!([name(), name()], ["why-slow", "why-slow-2"]);
    workspace.line("notebook list").exits(0).says("../Why: slow?");
}

#[test]
fn a_report_says_what_failed_or_is_missing_in_its_place() {
    let workspace = Workspace::new();
    workspace.write("notes.md", "```sql name=bad\nSELECT nonsense\n```\n```findings\nabc123 # It was slow.\n```\n```sql\nSELECT 6 * 7 AS n\n```\n");
    workspace
        .line("notebook export notes.md --to out/report.md")
        .exits(2)
        .says("notes.md, cell bad:");
    let report = workspace.read("out/report.md");
    for part in [
        "**This cell failed:**",
        "finding abc123 is not in this store. It said: It was slow.",
        "| 42 |",
    ] {
        assert!(report.contains(part), "{report}");
    }
}

#[test]
fn a_folder_gets_each_named_cell_whole_and_nothing_lands_outside_it() {
    let workspace = Workspace::new();
    let text = "```sql name=all\nFROM range(300)\n```\n```sql\nSELECT 1\n```\n```sql name=../escape\nSELECT 1\n```\n";
    workspace.write("investigations/notes.md", text);
    workspace
        .line("notebook export notes --to tables")
        .exits(2)
        .says("\"../escape\" is not a name within tables");
    assert_eq!(workspace.read("tables/all.csv").lines().count(), 301);
    assert!(!workspace.root().join("escape.csv").exists());

    workspace.write("investigations/other.md", text);
    for file in ["investigations/notes.md", "investigations/other.md"] {
        workspace
            .line(&format!("notebook export notes --to {file}"))
            .exits(2)
            .says("would overwrite");
        assert_eq!(workspace.read(file), text);
    }
}
