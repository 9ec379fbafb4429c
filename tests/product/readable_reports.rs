//! What the recipient of a report gets to see.

use crate::{
    cells::{cell, write_notes},
    workspace::Workspace,
};

const TIMES: &str = "FROM (VALUES ('*a*', 0.41234567, 98.05333333333334::DOUBLE), ('b', 2.5, 99.9876), ('c', 0.001, NULL)) t(name, p95, rate)";

/// Its lines, while every fold is shut.
fn unfolded(markdown: &str) -> Vec<&str> {
    let mut depth = 0;
    let shows = |line: &&str| {
        let shows = depth == 0 && !line.is_empty();
        depth += i32::from(line.starts_with("<details>")) - i32::from(*line == "</details>");
        shows
    };
    markdown.lines().filter(shows).collect()
}

#[test]
fn prose_has_values_and_a_hidden_cell_is_in_no_export() {
    let workspace = Workspace::new();
    write_notes(
        &workspace,
        &[
            "---\nparameters:\n  since: -7d\n---\n".into(),
            "{{ helper.name }} takes {{helper.p95}} and passes {{ helper.rate | .1% }} since {{ @since }}; \
             {{ none.name }}, `{{ x.y }}` and ${{ matrix.os }}.\n\n".into(),
            cell("sql name=helper hide=all format=p95:s", TIMES),
            cell("sql name=none hide=all", "FROM helper WHERE false"),
            cell("sql name=shown hide=code", "SELECT rate FROM helper WHERE @since < current_date"),
        ],
    );
    let day = workspace.value("SELECT (current_date - 7)::VARCHAR");
    let day = day.as_str().unwrap();
    for to in ["report.md", "report.html", "tables"] {
        workspace.line(&format!("notebook export notes --to {to}")).exits(0);
    }
    let (markdown, html) = (workspace.read("report.md"), workspace.read("report.html"));
    let sentence = format!(
        "*a* takes 412 ms and passes 98.1% since {day}; n/a, <code>{{{{ x.y }}}}</code> and ${{{{ matrix.os }}}}."
    );
    assert!(html.contains(&sentence), "{html}");
    assert!(
        markdown.contains(&format!("With since = {day}.")) && markdown.contains("| 98.05 |"),
        "{markdown}"
    );
    for gone in ["helper", "SELECT", "VALUES", "-7d", "98.0533"] {
        assert!(!markdown.contains(gone) && !html.contains(gone), "{gone} is in {markdown}");
    }
    assert!(workspace.read("tables/shown.csv").starts_with("rate\r\n98.05333333333334\r\n"));
    assert!(!workspace.root().join("tables/helper.csv").exists());
}

#[test]
fn a_wrong_value_option_or_hidden_cell_fails_the_report_in_its_place() {
    let workspace = Workspace::new();
    for (text, complaint) in [
        ("{{ a.nn }}".into(), "has no column nn"),
        ("{{ b.n }}".into(), "no SQL or query cell is named b"),
        ("{{ @since }}".into(), "has no parameter since"),
        (cell("sql name=broken hide=all", "SELECT oops"), "The hidden cell broken failed"),
        (cell("sql hide=yes", "SELECT 1"), "hide=code or hide=all"),
        (cell("sql limit=few", "SELECT 1"), "limit=few"),
        (cell("findings signal=tests", ""), "there is no signal \"tests\""),
    ] {
        write_notes(&workspace, &[cell("sql name=a format=m:s", "SELECT 42 AS n"), text]);
        workspace
            .line("notebook run notes")
            .exits(2)
            .says(complaint)
            .says("| 42 |")
            .says("format of m is not used");
    }
}

#[test]
fn every_export_is_sorted_and_filtered_and_csv_for_excel_starts_with_its_mark() {
    let workspace = Workspace::new();
    write_notes(
        &workspace,
        &[
            cell("sql name=times sort=-p95 filter=\"p95 > 0.1\" format=\"p95: s, rate: %\"", TIMES),
            cell("sql", "SELECT 'all ' || count(*) FROM times"),
        ],
    );
    workspace
        .line("notebook run notes")
        .exits(0)
        .says("| b | 2.5 s | 99.987% |\n| \\*a\\* | 412 ms | 98.1% |\n\n")
        .says("keeps 2 of 3 rows")
        .says("all 3");
    workspace.line("notebook export notes --to out --excel").exits(0);
    let csv = workspace.read("out/times.csv");
    assert!(csv.starts_with("\u{feff}name,p95,rate\r\nb,2.5") && csv.lines().count() == 3, "{csv}");
    let printed = workspace.run(&["sql", "SELECT 'é' AS a", "--format", "csv", "--excel"]).out;
    assert_eq!(printed, "\u{feff}a\r\né\r\n");
    assert!(workspace.line("notebook list --excel").exits(0).out.starts_with("\u{feff}name,"));
    workspace.line("notebook list --excel --format json").exits(2);
}

#[test]
fn the_reports_of_a_week_and_of_an_event_are_short_and_start_with_the_conclusion() {
    let workspace = Workspace::new();
    workspace.line("demo").exits(0);
    let events = workspace.json("findings")["events"].take();
    let [id, summary] = ["id", "summary"].map(|field| events[0][field].as_str().unwrap());
    workspace.line(&format!("notebook new event --finding {id}")).exits(0);
    workspace.line("notebook new week --template weekly-ci-health").exits(0);
    for name in ["event", "week"] {
        let files =
            workspace.json(&format!("notebook export {name} --to {name}.md"))["files"].take();
        let report = workspace.read(&format!("{name}.md"));
        assert!(unfolded(&report).len() <= 70 && files.as_array().unwrap().len() <= 6, "{report}");
    }
    let report = workspace.read("event.md");
    assert_eq!((unfolded(&report)[1], report.matches(summary).count()), (summary, 1));

    workspace.line("notebook export event --to event.html").exits(0);
    let html = workspace.read("event.html");
    assert!(html.contains("<a href=\"#since-when\">") && html.contains("<h2 id=\"since-when\">"));
    assert!(
        html.contains("type=\"radio\"") && html.contains("<details>") && !html.contains("<script")
    );

    let table = |options: &str| {
        let front = "---\nparameters:\n  wanted: test\n---\n".into();
        write_notes(&workspace, &[front, cell(&format!("findings {options}"), "")]);
        let report = workspace.line("notebook run notes").exits(0).out;
        let is_listed = |id: &&serde_json::Value| {
            report.contains(&format!("| {} |", &id["id"].as_str().unwrap()[..8]))
        };
        (events.as_array().unwrap().iter().filter(is_listed).count(), report)
    };
    let (rows, report) = table("limit=2");
    let all = events.as_array().unwrap().len();
    assert!(rows == 2 && report.contains(&format!("{all} events, with")), "{report}");
    let machines = events.as_array().unwrap().iter().filter(|own| own["section"] == "machine");
    assert_eq!(table("section=machine").0, machines.count());
    assert_eq!(table("signal=@wanted match=\"finishes time\"").0, 1);
    for nothing in ["state=fixed", "since=+1d", "match=nothing-has-this"] {
        assert!(table(nothing).1.contains("0 events"), "{nothing}");
    }
}
