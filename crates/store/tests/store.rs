#![allow(clippy::unwrap_used)]

use std::{sync::mpsc, thread};

use driftbook_model::*;
use driftbook_store::{Results, Store};
use tempfile::TempDir;

fn scratch() -> (TempDir, Store) {
    // Characters that mean something to SQL, to globs and to Hive partitioning.
    let folder = tempfile::Builder::new().prefix("it's [a]=b ").tempdir().unwrap();
    let store = Store::new(folder.path());
    (folder, store)
}

fn run(id: &str, data: Measurements) -> Run {
    let info = RunInfo {
        state: None,
        run_id: RunId(id.into()),
        signal: data.signal(),
        format: "test".into(),
        source: "it's.txt".into(),
        label: Some("'); DROP TABLE runs; --".into()),
        commit_sha: Some("abc".into()),
        commit_time: None,
        branch: None,
        started_at: "2026-05-18T09:30:00.5Z".parse().unwrap(),
        job: None,
        url: None,
        tags: [("arch".into(), "arm \"64\"".into())].into(),
        items: data.items(),
        missing_files: vec!["lost.xml".into()],
        commit: Some(Commit::named("abc")),
        machine: Machine { cores: Some(4), ..Machine::default() },
        role: RunRole::PullRequest,
        identity: RunIdentity {
            content: vec!["c".into()],
            is_dated: true,
            ..RunIdentity::default()
        },
        position: None,
    };
    Run {
        info,
        files: vec![RunFile { name: "it's.txt".into(), digest: "d".into() }],
        data,
        records: Vec::new(),
    }
}

fn runs() -> Vec<Run> {
    let benchmark = Benchmark { scope: "pkg".into(), name: "Sum".into() };
    let measure = Measure { benchmark, metric: "time".into(), unit: "s".into() };
    let series =
        Series { exact: true, is_summary: true, ..Series::new(measure, vec![3.0, 1.0, 2.0]) };

    let types = vec![SampleType::new("samples", "count"), SampleType::new("cpu", "nanoseconds")];
    let mut profile = ProfileBuilder::new(types);
    let (main, walk) = (profile.function("main"), profile.function("walk"));
    profile.add(&[main, walk, walk], [("thread".into(), "1".into())].into(), &[2.0, 20.0]);
    profile.add(&[main], Tags::new(), &[1.0, 10.0]);

    let test = TestName { suite: "s".into(), class: "c".into(), name: "t".into() };
    let case = |status, message: Option<&str>| TestCase {
        extras: message.and_then(|text| {
            CaseExtras {
                details: Some(format!("{text}\n  at main")),
                file: Some("a/b.py".into()),
                line: Some(3),
                properties: [("owner".into(), "@a".into())].into(),
            }
            .boxed()
        }),
        test: 0,
        status,
        duration_s: None,
        message: message.map(Into::into),
    };
    let report = TestReport {
        results: vec![TestResult { test, outcome: Outcome::Flake }],
        cases: vec![case(Status::Errored, Some("boom")), case(Status::Passed, None)],
    };
    vec![
        run("a", Measurements::Benchmarks(vec![series])),
        run("b", Measurements::Profile(profile.finish(1))),
        run("c", Measurements::Tests(vec![report])),
    ]
}

fn add(store: &Store) -> Vec<bool> {
    store.write(&Work::unwatched(), |session| session.add_runs(&runs())).unwrap()
}

/// Rows joined by `;`, and their values by `|`.
fn ask(folder: &TempDir, sql: &str) -> Result<String> {
    let work = Work::unwatched();
    let name = Store::new(folder.path()).sandbox(&Default::default(), &work)?.run(sql, &work)?;
    let mut rows = Vec::<Row>::new();
    Results::new(folder.path()).open(&name)?.send(0..usize::MAX, &mut rows, &work)?;
    let row = |row: Row| {
        row.into_iter().map(|v| v.unwrap_or("NULL".into())).collect::<Vec<_>>().join("|")
    };
    Ok(rows.into_iter().map(row).collect::<Vec<_>>().join(";"))
}

#[test]
fn runs_come_back_as_they_went_in_and_go_in_once() {
    let (_folder, store) = scratch();
    assert_eq!((add(&store), add(&store)), (vec![true; 3], vec![false; 3]));
    let session = store.read(&Work::unwatched()).unwrap();
    let loaded = session.load_all(session.runs().unwrap().into_iter().rev().collect()).unwrap();
    assert_eq!(loaded, runs());
}

#[test]
fn the_views_show_what_was_stored() {
    let (folder, store) = scratch();
    add(&store);
    for (sql, expected) in [
        ("SELECT DISTINCT tags['arch'], started_at FROM runs", "arm \"64\"|2026-05-18 09:30:00.5"),
        (
            "SELECT benchmark, median(value), any_value(higher_is_better) FROM benchmark_samples GROUP BY 1",
            "pkg.Sum|2.0|NULL",
        ),
        (
            "SELECT stack, labels, value FROM profile_stacks WHERE is_default ORDER BY 1",
            "main|{}|10.0;main;walk;walk|{\"thread\":\"1\"}|20.0",
        ),
        (
            "SELECT function, self_value, total_value FROM profile_functions WHERE sample_type = 'samples' ORDER BY 1",
            "main|1.0|3.0;walk|2.0|2.0",
        ),
        (
            "SELECT file, status, message FROM test_cases ORDER BY 2",
            "it's.txt|errored|boom;it's.txt|passed|NULL",
        ),
        ("SELECT suite, classname, test, outcome FROM test_results", "s|c|t|flake"),
    ] {
        assert_eq!(ask(&folder, sql).unwrap(), expected);
    }
}

#[test]
fn a_removed_run_leaves_no_rows_for_the_next_to_inherit() {
    let (folder, store) = scratch();
    add(&store);
    let ids = ["a", "b", "c"].map(|id| RunId(id.into()));
    store.write(&Work::unwatched(), |session| session.remove_runs(&ids)).unwrap();
    add(&store);
    let views =
        ["benchmark_samples", "profile_stacks", "profile_functions", "test_cases", "test_results"];
    let counts = views.map(|view| format!("(SELECT count(*) FROM {view})")).join(", ");
    assert_eq!(ask(&folder, &format!("SELECT {counts}")).unwrap(), "3|4|4|2|1");
}

#[test]
fn every_form_of_one_query_runs() {
    let (folder, store) = scratch();
    add(&store);
    for (sql, expected) in [
        ("SELECT ';'; -- done; really", ";"),
        ("-- why\nFROM range(2) ORDER BY 1 DESC;;", "1;0"),
        ("SELECT 1 AS a, 2 AS a -- twice", "1|2"),
        ("SELECT sum(x) FROM (VALUES (9007199254740992), (1)) t(x)", "9007199254740993"),
        ("SELECT -INTERVAL 90 SECOND, NULL, [1, 2]", "-00:01:30|NULL|[1,2]"),
        ("PIVOT (SELECT test, status FROM test_cases) ON status USING count(*);", "t|1|1"),
        ("SELECT column_name FROM (DESCRIBE test_results) LIMIT 1", "run_id"),
        ("SELECT 1 WHERE false", ""),
    ] {
        assert_eq!(ask(&folder, sql), Ok(expected.into()), "{sql}");
    }
    assert!(ask(&folder, "SUMMARIZE runs").unwrap().starts_with("run_id|VARCHAR|a|c"));
}

#[test]
fn sql_changes_nothing_and_reaches_nothing() {
    let (folder, store) = scratch();
    add(&store);
    let outside = tempfile::tempdir().unwrap();
    let secret = outside.path().join("secret.csv");
    std::fs::write(&secret, "word\nhidden\n").unwrap();
    let (secret, out) = (secret.display(), outside.path().join("out.csv"));
    let to = out.display();
    for sql in [
        "DELETE FROM internal.runs".into(),
        "COMMIT; DELETE FROM internal.runs".into(),
        "SELECT 1; SELECT 2".into(),
        "SET enable_external_access = true".into(),
        "INSTALL httpfs".into(),
        format!("ATTACH '{to}' AS other"),
        format!("COPY runs TO '{to}'"),
        format!("SELECT 1)) TO '{to}' --"),
        format!("FROM '{secret}'"),
        format!("FROM read_text('{secret}')"),
        format!("FROM read_parquet('{secret}')"),
        format!("FROM enable_logging(storage = 'file', storage_path = '{to}')"),
        "PIVOT (FROM runs, system.main.\"Enable_Logging\"()) ON signal".into(),
        "FROM query('FROM enable' || '_logging()')".into(),
    ] {
        let error = ask(&folder, &sql).expect_err(&sql);
        assert_eq!(error.kind, ErrorKind::Input, "{sql}: {error}");
    }
    assert!(!out.exists());
    assert_eq!(ask(&folder, "SELECT count(*) FROM runs").unwrap(), "3");
}

#[test]
fn an_error_points_at_its_character() {
    let (folder, _store) = scratch();
    assert_eq!(ask(&folder, "SELECT 'é', nothing_here FROM runs").unwrap_err().position, Some(12));
    assert_eq!(ask(&folder, "SELECT 'é', 1 frm x").unwrap_err().position, Some(18));
}

#[test]
fn an_endless_query_can_be_cancelled() {
    let (_folder, store) = scratch();
    let work = Work::unwatched();
    let sandbox = store.sandbox(&Default::default(), &work).unwrap();
    work.cancel();
    let endless = "SELECT sum(hash(range)) FROM range(1000000000000000)";
    assert_eq!(sandbox.run(endless, &work), Err(Error::cancelled()));
}

#[test]
fn a_writer_waits_for_a_reader_and_says_so() {
    let (_folder, store) = scratch();
    let reader = store.read(&Work::unwatched()).unwrap();
    let (said, heard) = mpsc::channel();
    let work = Work::new(move |progress| said.send(progress).unwrap());
    thread::scope(|scope| {
        let writer = scope.spawn(|| store.write(&work, |session| session.add_runs(&runs())));
        assert!(heard.recv().unwrap().waiting);
        assert!(reader.runs().unwrap().is_empty());
        drop(reader);
        assert_eq!(writer.join().unwrap(), Ok(vec![true; 3]));
    });
}
