//! Pins, and bundles that are opened elsewhere.

use std::{
    fs::{self, File},
    io::{Read, Write},
    path::{Path, PathBuf},
};

use serde_json::json;
use zip::{ZipArchive, ZipWriter, write::SimpleFileOptions};

use crate::{
    cells::{cell, write_notes},
    scanning::{history, with_history},
    stand_in::bigquery::{BigQuery, DOLLAR},
    workspace::{Workspace, column},
};

type Entries = Vec<(String, Vec<u8>)>;

fn entries(bundle: &Path) -> Entries {
    let mut archive = ZipArchive::new(File::open(bundle).unwrap()).unwrap();
    let read = |index| {
        let (mut file, mut bytes) = (archive.by_index(index).unwrap(), Vec::new());
        file.read_to_end(&mut bytes).unwrap();
        (file.name().unwrap().to_string(), bytes)
    };
    (0..ZipArchive::new(File::open(bundle).unwrap()).unwrap().len()).map(read).collect()
}

fn unpacked(workspace: &Workspace, entries: &Entries) -> crate::workspace::Ran {
    let mut archive = ZipWriter::new(File::create(workspace.write("given.driftbook", "")).unwrap());
    for (name, bytes) in entries {
        archive.start_file(name, SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap();
    workspace.line("notebook unpack given.driftbook")
}

fn packed(workspace: &Workspace, name: &str) -> PathBuf {
    workspace.line(&format!("notebook pack {name}")).exits(0);
    workspace.root().join(format!("{name}.driftbook"))
}

fn small_bundle() -> Entries {
    let workspace = Workspace::new();
    workspace.write("queries/mine.sql", "-- engine: local\nSELECT 42 AS n\n");
    write_notes(&workspace, &[cell("query name=mine", "query: mine")]);
    entries(&packed(&workspace, "notes"))
}

#[test]
fn a_pin_keeps_its_rows_when_the_data_moves_on_and_a_rerun_shows_what_changed() {
    let workspace = with_history(3);
    write_notes(
        &workspace,
        &[
            cell("sql name=commits", "SELECT DISTINCT commit_sha FROM runs ORDER BY 1"),
            cell("sql name=counted", "SELECT 'n=' || count(*) AS n FROM commits"),
        ],
    );
    workspace.line("notebook pin notes commits").exits(0);
    workspace.line("notebook diff notes").exits(0).says("Nothing has changed");
    workspace.write("history.csv", history(4));
    workspace.line("import history.csv").exits(0);
    workspace.line("notebook run notes").exits(0).says("Pinned, as of").says("n=3");
    workspace.line("notebook diff notes").exits(0).says("0 rows went and 1 came").says("c3");

    let edited = workspace.read("investigations/notes.md").replace("ORDER BY 1", "LIMIT 1");
    workspace.write("investigations/edited.md", edited);
    workspace.line("notebook run edited").says("pinned before the cell, one that it reads");
    workspace.line("notebook unpin notes").exits(0);
    workspace.line("notebook run notes").exits(0).says("n=4");
}

#[test]
fn a_bundle_gives_the_same_report_in_an_empty_workspace() {
    let (author, reader) = (Workspace::new(), Workspace::new());
    author.line("demo").exits(0);
    for name in column(&author.json("notebook list"), "name").as_array().unwrap() {
        let name = name.as_str().unwrap();
        reader
            .run(&["--offline", "notebook", "unpack", packed(&author, name).to_str().unwrap()])
            .exits(0);
        let [own, theirs] = [&author, &reader].map(|workspace| {
            let files = workspace.json(&format!("--offline notebook export {name} --to report.md"))
                ["files"]
                .clone();
            let pictures: Vec<_> = files.as_array().unwrap()[1..]
                .iter()
                .map(|file| workspace.read(file.as_str().unwrap()))
                .collect();
            let report = workspace.read("report.md");
            let body = report.lines().take_while(|line| !line.starts_with("| Cell |"));
            (
                body.filter(|line| !line.is_empty() && !line.starts_with("*Pinned"))
                    .collect::<Vec<_>>()
                    .join("\n"),
                pictures,
            )
        });
        assert!(own.0.len() > 1000 && !own.0.contains("No rows"), "{}", own.0);
        assert_eq!(own, theirs);
    }
    reader
        .line("notebook diff checkout-slowdown")
        .exits(2)
        .says("cannot be run again")
        .says("functions: 5 rows went");
}

#[test]
fn a_paid_result_travels_without_its_secret_and_new_cells_can_query_it() {
    let bigquery = BigQuery::start(DOLLAR / 2);
    let (mut author, reader) = (bigquery.workspace(), Workspace::new());
    author.variables.push(("DRIFTBOOK_TOKEN_CI", "very-secret".into()));
    write_notes(&author, &[cell("sql name=paid on=ci", "SELECT n FROM shop.small")]);
    author.line("notebook pack notes").exits(3).says("has not been run");
    author.line("notebook run notes").exits(0);
    let bundle = entries(&packed(&author, "notes"));
    assert!(
        bundle.iter().all(|(_, bytes)| !String::from_utf8_lossy(bytes).contains("very-secret"))
    );

    unpacked(&reader, &bundle).exits(0);
    write_notes(
        &reader,
        &[reader.read("investigations/notes.md"), cell("sql", "SELECT sum(n) AS n FROM paid")],
    );
    reader
        .line("--offline notebook run notes")
        .exits(0)
        .says("| 15 |")
        .says("ci, pinned")
        .says("$0.50");
}

#[test]
fn unpacking_overwrites_nothing() {
    let workspace = Workspace::new();
    let own = [("investigations/notes.md", "Mine."), ("queries/mine.sql", "SELECT 1")];
    own.iter().for_each(|(file, text)| drop(workspace.write(file, text)));
    unpacked(&workspace, &small_bundle()).exits(0).says("notes-2.md").says("notes-bundle/mine");
    assert!(own.iter().all(|(file, text)| workspace.read(file) == *text));
    workspace.line("notebook run notes-2").exits(0).says("| 42 |");
}

#[test]
fn a_bundle_that_is_changed_cut_newer_or_points_outside_adds_nothing() {
    let (workspace, bundle) = (Workspace::new(), small_bundle());
    let with = |part: &str, change: &dyn Fn(&mut Vec<u8>)| {
        let mut changed = bundle.clone();
        change(&mut changed.iter_mut().find(|(name, _)| name.contains(part)).unwrap().1);
        changed.push(("queries/../../escape.sql".into(), b"SELECT 1".into()));
        unpacked(&workspace, &changed).exits(2)
    };
    with("pins/", &|bytes| bytes.push(b' ')).says("was changed");
    with("results/", &|bytes| bytes.truncate(20)).says("is no whole bundle");
    with("driftbook.json", &|bytes| *bytes = br#"{"version": 99}"#.into()).says("newer Driftbook");
    with("driftbook.json", &|bytes| {
        *bytes = br#"{"version": 1, "queries": ["../../escape"]}"#.into()
    })
    .says("is not a name within");
    fs::write(workspace.root().join("given.driftbook"), "PK").unwrap();
    workspace
        .line("notebook unpack given.driftbook")
        .exits(2)
        .says("given.driftbook is no whole bundle");
    assert_eq!(workspace.json("notebook list"), json!([]));
    assert!(!workspace.root().join("../escape.sql").exists());
}

#[test]
fn a_pin_records_the_parameters_that_reach_it_through_other_cells_and_goes_stale_with_them() {
    let workspace = Workspace::new();
    write_notes(
        &workspace,
        &[
            "---\nparameters:\n  k: 2\n---\n".into(),
            cell("sql name=a", "SELECT @k AS k"),
            cell("sql name=b", "SELECT k * 10 AS x FROM a"),
        ],
    );
    workspace.line("notebook pin notes b").exits(0);
    assert!(!workspace.line("notebook run notes").exits(0).out.contains("Stale"));
    workspace
        .line("notebook run notes -p k=7")
        .says("Stale")
        .says("| b | local store, pinned | k = 2 |");
    workspace.line("notebook export notes --to out -p k=7").exits(2).says("stale");
    assert!(
        workspace.root().join("out/a.csv").exists() && !workspace.root().join("out/b.csv").exists()
    );
}

#[test]
fn a_pin_of_a_remote_answer_is_compared_with_a_new_one_only_at_its_price() {
    let bigquery = BigQuery::start(2 * DOLLAR);
    let workspace = bigquery.workspace();
    write_notes(
        &workspace,
        &[
            cell("sql name=paid on=ci", "SELECT n FROM shop.small"),
            cell("sql name=total", "SELECT sum(n) AS total FROM paid"),
            cell("sql name=other on=ci", "SELECT n FROM shop.other"),
        ],
    );
    workspace.line("notebook run notes --max-cost 4").exits(0);
    workspace.line("notebook pin notes total").exits(0);
    workspace.line("notebook diff notes").exits(0).says("ci has not been asked again");
    workspace.line("notebook diff notes --refresh").exits(3).says("$2.00");
    assert_eq!(bigquery.billed_jobs(), 2);
    let fresh = workspace.line("notebook diff notes --refresh --max-cost 2").exits(0);
    assert!(!fresh.says("Nothing has changed").out.contains("not been asked"));
    assert_eq!(bigquery.billed_jobs(), 3);
}

#[test]
fn a_broken_pin_fails_its_own_cell_and_the_checkup() {
    let workspace = Workspace::new();
    write_notes(&workspace, &[cell("sql name=a", "SELECT 1"), cell("sql", "SELECT 6 * 7007")]);
    workspace.line("notebook pin notes a").exits(0);
    workspace.line("doctor").exits(0);
    for entry in fs::read_dir(workspace.root().join(".driftbook/results")).unwrap().flatten() {
        if entry.file_name().to_string_lossy().starts_with("pinned-") {
            fs::remove_file(entry.path()).unwrap();
        }
    }
    workspace.line("notebook run notes").exits(2).says("cell a").says("are gone").says("42042");
    workspace.line("doctor").exits(5).says("are gone");
}

#[cfg(unix)]
#[test]
fn an_investigation_that_is_a_link_is_edited_through_it() {
    let workspace = Workspace::new();
    write_notes(&workspace, &[cell("sql name=a", "SELECT 1")]);
    let link = workspace.root().join("investigations/linked.md");
    std::os::unix::fs::symlink("notes.md", &link).unwrap();
    workspace.line("notebook pin linked").exits(0);
    assert!(link.is_symlink() && workspace.read("investigations/notes.md").contains("pin="));
}
