//! One result for each cell, whoever reads it, and nothing lost in between.

use driftbook_workbench::{Arrangement, Cell, Day, Investigation, Shown, Work, Workbench};
use serde_json::json;

use crate::{
    cells::{cell, write_notes},
    scanning::{history, with_history},
    syncing::on_day,
    workspace::{Workspace, column},
};

/// `top` is random, and `tot`, which stands above it, sums it.
pub fn write_random_notes(workspace: &Workspace) {
    write_notes(
        workspace,
        &[
            "---\nparameters:\n  most: 3\n---\nThe total is {{ tot.total }}.\n\n".into(),
            cell("sql name=tot", "SELECT sum(n) AS total FROM top"),
            cell(
                "sql name=top",
                "SELECT range AS n FROM range(1000000) ORDER BY random() LIMIT @most",
            ),
        ],
    );
}

/// Checks that the prose, the total and the rows of a report agree.
#[track_caller]
pub fn total_of(report: &str) -> u64 {
    let numbers = report
        .lines()
        .filter_map(|line| line.strip_prefix('|')?.trim_matches([' ', '|']).parse().ok());
    let numbers: Vec<u64> = numbers.collect();
    assert!(numbers.len() > 3 && numbers[0] == numbers[1..].iter().sum::<u64>(), "{report}");
    assert!(report.contains(&format!("The total is {}.", numbers[0])), "{report}");
    numbers[0]
}

#[test]
fn a_random_cell_has_one_result_for_its_readers_its_exports_its_pins_and_its_bundle() {
    let (workspace, reader) = (Workspace::new(), Workspace::new());
    write_random_notes(&workspace);
    workspace.line("runs").exits(0);
    let total = |workspace: &Workspace, more: &str| {
        total_of(&workspace.line(&format!("notebook run notes{more}")).exits(0).out)
    };
    let first = total(&workspace, "");
    workspace.line("notebook export notes --to out").exits(0);
    assert_eq!(workspace.read("out/tot.csv"), format!("total\r\n{first}\r\n"));
    workspace.line("notebook pack notes").exits(0);
    let bundle = workspace.root().join("notes.driftbook");
    reader.run(&["notebook", "unpack", bundle.to_str().unwrap()]).exits(0);
    assert_eq!([total(&reader, ""), total(&workspace, "")], [first; 2]);

    let second = total(&workspace, " --refresh");
    assert_ne!(first, second);
    workspace.line("notebook pin notes").exits(0);
    assert_eq!(total(&workspace, " --refresh"), second);
    workspace.line("notebook unpin notes top").exits(0);
    workspace.line("notebook run notes --refresh").says("made from an earlier result of top");
    workspace.line("notebook unpin notes --undo").exits(0).says("Pinned again: top.");
    assert_eq!(total(&workspace, ""), second);
}

#[test]
fn cells_that_are_asked_for_at_once_share_one_evaluation() {
    let workspace = Workspace::new();
    write_random_notes(&workspace);
    workspace.line("runs").exits(0);
    let started = [(); 3].map(|()| workspace.start(&["notebook", "run", "notes"]));
    let totals = started.map(|child| {
        total_of(&String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap())
    });
    assert_eq!(totals, [totals[0]; 3]);
}

#[test]
fn a_kept_result_ends_when_the_data_or_the_time_that_it_read_moves_on() {
    let workspace = with_history(3);
    write_notes(
        &workspace,
        &[
            cell("sql name=commits", "SELECT count(DISTINCT commit_sha) AS n FROM runs"),
            cell("sql name=clock", "SELECT epoch_us(now()) AS now"),
        ],
    );
    let tables = || {
        workspace.line("notebook export notes --to out").exits(0);
        ["commits", "clock"].map(|name| workspace.read(&format!("out/{name}.csv")))
    };
    let ([commits, clock], [_, later]) = (tables(), tables());
    assert!(commits == "n\r\n3\r\n" && clock != later, "{commits} {clock}");
    workspace.write("history.csv", history(4));
    workspace.line("import history.csv").exits(0);
    assert_eq!(tables()[0], "n\r\n4\r\n");
}

#[test]
fn an_unpacked_cell_reruns_the_senders_query_at_any_depth_and_in_each_version() {
    let (author, reader) = (Workspace::new(), Workspace::new());
    let outer = "-- engine: local\n-- with: t = inner\nSELECT n + 1 AS n FROM t\n";
    reader.write("queries/inner.sql", "-- engine: local\nSELECT 7000 AS n\n");
    [&author, &reader].iter().for_each(|own| drop(own.write("queries/outer.sql", outer)));
    write_notes(
        &author,
        &[
            cell("query name=a", "outer"),
            cell("sql name=b", "-- with: t = inner\nSELECT 2 * n AS n FROM t"),
            cell("sql name=c", "SELECT a.n + b.n AS n FROM a, b"),
        ],
    );
    for (name, n) in [("notes", 100), ("notes-2", 200)] {
        author.write("queries/inner.sql", format!("-- engine: local\nSELECT {n} AS n\n"));
        author.line("notebook pack notes").exits(0);
        let bundle = author.root().join("notes.driftbook");
        reader.run(&["notebook", "unpack", bundle.to_str().unwrap()]).exits(0);
        let pinned = reader.line(&format!("notebook run {name}")).exits(0).out;
        assert!(!pinned.contains("Stale"), "{pinned}");
        reader.line(&format!("notebook unpin {name}")).exits(0);
        reader.line(&format!("notebook run {name}")).exits(0).says(&format!("| {} |", 3 * n + 1));
    }
    reader.line("query run outer").exits(0).says("7001");
}

#[test]
fn a_renamed_cell_keeps_its_readers_and_their_pins() {
    let workspace = Workspace::new();
    write_notes(
        &workspace,
        &[
            "It is {{ top.n }}, and `{{ top.n }}` is how.\n\n".into(),
            cell("sql name=top", "SELECT 'a' AS top, 21 AS n"),
            cell(
                "sql name=twice",
                "SELECT 2 * top.n AS n, 'top' AS word, t.top FROM Top, top AS t -- top",
            ),
            cell("chart", "of: top"),
        ],
    );
    workspace.line("notebook pin notes twice").exits(0);
    workspace.line("notebook rename-cell notes top twice").exits(2).says("another cell is named");
    workspace.run(&["notebook", "rename-cell", "notes", "top", ""]).exits(2).says("reads it");
    workspace.line("notebook rename-cell notes top best").exits(0);
    let text = workspace.read("investigations/notes.md");
    for part in [
        "It is {{ best.n }}, and `{{ top.n }}`",
        "SELECT 2 * best.n AS n, 'top' AS word, t.top FROM best, best AS t -- top",
        "of: best",
    ] {
        assert!(text.contains(part), "{text}");
    }
    assert!(!workspace.line("notebook run notes").exits(0).says("It is 21").out.contains("Stale"));
    workspace.line("notebook rename-cell notes best order").exits(0);
    workspace.line("notebook unpin notes").exits(0);
    workspace.line("notebook run notes").exits(0).says("| 42 | top | a |");
}

#[test]
fn every_removed_investigation_can_be_restored() {
    let workspace = Workspace::new();
    for (name, text) in [("notes", "First."), ("notes", "Second."), ("other", "Third.")] {
        workspace.write(format!("investigations/{name}.md"), text);
        workspace.line(&format!("notebook rm {name}")).exits(0);
    }
    let removed = workspace.json("notebook list --removed");
    assert_eq!(column(&removed, "name"), json!(["other", "notes", "notes"]));
    let oldest = removed[2]["id"].as_str().unwrap();
    workspace.line("notebook restore notes").exits(0);
    workspace.line("notebook restore notes").exits(2).says(oldest);
    workspace.line(&format!("notebook restore {oldest}")).exits(0);
    let texts =
        ["notes", "notes-2"].map(|name| workspace.read(&format!("investigations/{name}.md")));
    assert_eq!(texts, ["Second.", "First."]);
}

#[test]
fn a_later_conflict_leaves_the_edits_of_an_earlier_one() {
    let workspace = Workspace::new();
    workspace.write("investigations/notes.md", "Theirs.");
    let (workbench, work) = (Workbench::open(Some(&workspace.root())).unwrap(), &Work::unwatched());
    for title in ["first", "second"] {
        workbench.keep_unsaved("notes", work).unwrap();
        let edits = Investigation { title: title.into(), ..Investigation::default() };
        workbench.save_investigation("notes", &edits, &Some("old".into()), work).unwrap_err();
    }
    workbench.keep_unsaved("notes", work).unwrap();
    workbench.discard_unsaved("notes", work).unwrap();
    let offered = workbench.rename_investigation("notes", "moved", work).unwrap().unsaved;
    assert_eq!(offered.unwrap().title, "first");
    assert_eq!(workbench.discard_recovered("moved", work).unwrap().unwrap().title, "second");
    assert_eq!(workbench.discard_recovered("moved", work).unwrap(), None);
}

#[test]
fn a_filter_matches_what_it_says_or_says_why_not() {
    let workspace = Workspace::new();
    let (workbench, work) = (Workbench::open(Some(&workspace.root())).unwrap(), &Work::unwatched());
    let sql = "FROM (VALUES ('Baz', 10, 0.1::FLOAT, 1 / 3, 9007199254740993), ('it''s a and b', 20, 0.14, 0.3334, 9007199254740992), \
               ('arch=arm', 30, NULL, 0.1 + 0.2::DOUBLE, 1)) t(name, n, sec, \"Pass rate\", big)";
    let cells = vec![Cell::Sql { name: None, sql: sql.into(), options: Vec::new() }];
    let ran =
        workbench.run_cell(&Investigation { cells, ..Investigation::default() }, &0, &false, work);
    let Shown::Table { answer } = ran.unwrap().shown else { panic!() };
    let kept = |filter: &str| {
        let arrangement = Arrangement { sort: None, filter: filter.into() };
        let arranged =
            workbench.arrange(&answer.result, &arrangement, work).map_err(|error| error.message)?;
        let rows = workbench.page(&arranged.result, &(0..3), work).unwrap();
        Ok::<_, String>(Vec::from_iter(rows.into_iter().flat_map(|row| row[1].clone())).join(" "))
    };
    for (filter, rows) in [
        ("name = 'Baz'", "10"),
        ("name == \"baz\"", "10"),
        ("name = 'it''s a and b'", "20"),
        ("n <> 20", "10 30"),
        ("n>=20 AND name != arch=arm", "20"),
        ("sec = 0.1", "10"),
        ("sec <= 0.1", "10"),
        ("sec = null", "30"),
        ("\"Pass rate\" = 0.3333", "10"),
        ("Pass rate = 0.3", "30"),
        ("big = 9007199254740993", "10"),
        ("arch=arm", "30"),
    ] {
        assert_eq!(kept(filter).as_deref(), Ok(rows), "{filter}");
    }
    assert!(kept("sec > 100ms").unwrap_err().contains("is no number"));
    assert!(kept("secs > 1").unwrap_err().contains("no column"));
}

#[test]
fn an_unpacked_trend_and_a_relative_day_are_those_of_the_sender() {
    let (author, reader) = (with_history(5), Workspace::new());
    write_notes(
        &author,
        &[
            "---\nparameters:\n  since: -7d\n---\nSince {{ @since }}.\n\n".into(),
            cell("trend", "benchmark: parse\nwhere: machine=m0"),
            cell("sql name=day", "SELECT @since AS day"),
        ],
    );
    on_day(&author, -30, "notebook pack notes").exits(0);
    let day = Day::today().plus(-37);
    let bundle = author.root().join("notes.driftbook");
    reader.run(&["notebook", "unpack", bundle.to_str().unwrap()]).exits(0);
    reader
        .line("notebook run notes")
        .exits(0)
        .says(&format!("With since = {day}."))
        .says(&format!("Since {day}."));

    let (workbench, work) = (Workbench::open(Some(&reader.root())).unwrap(), &Work::unwatched());
    let trend = &workbench.investigation("notes", work).unwrap().investigation.cells[1];
    let request = json!({ "kind": "trend", "of": json!(trend)["of"], "pin": trend.option("pin") });
    let to = reader.root().join("trend.svg");
    workbench.export_shown(&serde_json::from_value(request).unwrap(), &to, work).unwrap();
    assert_eq!(reader.read("trend.svg").matches("<circle").count(), 5);

    let request = serde_json::from_value(json!({ "kind": "runs", "for_excel": true })).unwrap();
    workbench.export_shown(&request, &reader.root().join("runs.csv"), work).unwrap();
    assert!(reader.read("runs.csv").starts_with('\u{feff}'));
}
