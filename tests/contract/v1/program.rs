//! A program that a caller wrote against the first release of `driftbook-workbench`. It is never edited.
//!
//! Requests are full struct literals and matches have no wildcard, so a new field or variant is an error.

use std::{fs, net::TcpListener, path::Path};

use driftbook_workbench::{
    Answer, Arrangement, Ask, Auth, Better, CachePick, Cell, Change, ColumnKind, CompareRequest,
    Confidence, DateOrder, Decimal, Effect, Engine, ErrorKind, Export, FetchRequest, FindingKind,
    HarvestRequest, ImportRequest, Investigation, JobState, Level, MergeRequest, Outcome,
    Parameter, Period, ProfilePair, Question, RemoteCells, ReportOptions, Result, ReviewRequest,
    Role, RowFilter, RowSink, Rule, RunDetails, RunId, ScanRequest, Selection, Severity, Shown,
    Signal, Source, SourceKind, TableOptions, Tags, ThresholdOverrides, Time, Treatment, TrendOf,
    Triage, TriageState, ValueType, Wanted, WantedDays, Work, Workbench, ZStackRequest, api,
    openshift, units,
};
use serde_json::json;

const THRESHOLDS: ThresholdOverrides = ThresholdOverrides {
    min_effect: None,
    critical_effect: None,
    alpha: None,
    function_delta: None,
    new_hotspot: None,
    critical_delta: None,
    critical_hotspot: None,
};

/// It writes the user's settings, so it needs a home folder of its own.
pub fn main() -> Result<()> {
    let steps =
        [track_history, compare_runs, read_test_results, query, write_report, manage_sources];
    for step in steps {
        let folder = tempfile::tempdir().unwrap();
        let workbench = Workbench::open(Some(folder.path()))?;
        workbench.set_offline(true);
        step(&workbench, &Work::unwatched())?;
        assert!(workbench.doctor(&Treatment::Check, &Work::unwatched())?.problems.is_empty());
    }
    Ok(())
}

fn table_options() -> TableOptions {
    TableOptions {
        decimal: Some(Decimal::Point),
        dates: Some(DateOrder::Dmy),
        columns: [("commit".into(), Role::Commit)].into(),
        unit: None,
    }
}

fn import(workbench: &Workbench, name: &str, text: &str, label: Option<&str>) -> Result<usize> {
    let path = workbench.root().join(name);
    fs::write(&path, text).unwrap();
    let request = ImportRequest {
        paths: vec![path],
        format: None,
        details: RunDetails {
            commit: None,
            commit_time: None,
            branch: Some("main".into()),
            time: None,
            label: label.map(String::from),
            job: Some("nightly".into()),
            url: None,
            state: Some(JobState::Success),
            tags: Tags::from([("arch".into(), "arm64".into())]),
        },
        table: table_options(),
        reads_ci_variables: false,
    };
    let report = workbench.import(&request, &Work::unwatched())?;
    assert!(report.leftovers.broken.is_empty());
    Ok(report.imported.len())
}

/// Thirty days, in which `parse` goes from about 100 ns to about 130 ns at the commit `c20`.
fn import_history(workbench: &Workbench) -> Result<usize> {
    let row = |day: u32| {
        let noise = f64::from(day * 7 % 5) / 4.0;
        let parse = if day < 20 { 100.0 } else { 130.0 } + noise;
        format!("{},c{day},{parse},{}\n", 1_777_000_000 + day * 86_400, 50.0 + noise)
    };
    let rows: String = (0..30).map(row).collect();
    import(workbench, "history.csv", &format!("time,commit,parse (ns),sort (ns)\n{rows}"), None)
}

fn scan_request() -> ScanRequest {
    ScanRequest {
        since: Some(Time::EPOCH),
        signal: Some(Signal::Benchmark),
        branch: Some("main".into()),
        job: None,
        tags: Tags::new(),
        base_tags: Tags::new(),
        recent_days: None,
        base_days: None,
        until: None,
        thresholds: THRESHOLDS,
    }
}

fn sql(text: &str) -> Ask {
    Ask {
        question: Question::Text { sql: text.into() },
        on: None,
        parameters: Vec::new(),
        max_cost: None,
        refresh: false,
        override_checks: false,
    }
}

fn export(workbench: &Workbench, export: &Export) -> Result<String> {
    let to = workbench.root().join(export.file_name());
    let exported = workbench.export(export, &to, &Work::unwatched())?;
    assert!(exported.failures.is_empty(), "{:?}", exported.failures);
    Ok(read(&to))
}

fn read(path: &Path) -> String {
    fs::read_to_string(path).unwrap()
}

fn track_history(workbench: &Workbench, work: &Work) -> Result<()> {
    assert_eq!(import_history(workbench)?, 30);
    assert_eq!(import_history(workbench)?, 0);
    let runs = workbench.runs(work)?;
    assert_eq!(runs[0].commit_sha.as_deref(), Some("c29"));
    assert_eq!(runs[0].tags["arch"], "arm64");
    assert_eq!(api::call(workbench, "runs", json!({}), work)?[0]["commit_sha"], "c29");
    assert_eq!(export(workbench, &Export::Runs)?.lines().count(), 31);

    let scanned = workbench.scan(&scan_request(), work)?;
    let [found] = scanned.findings.as_slice() else { panic!("{:?}", scanned.findings) };
    let finding = &found.finding;
    assert_eq!((finding.subject.as_str(), finding.at.commit.as_deref()), ("parse", Some("c20")));
    assert_eq!((finding.kind, finding.change), (FindingKind::Step, Change::Regression));
    assert!((finding.after.unwrap() / finding.before.unwrap() - 1.3).abs() < 0.01);
    assert!(found.fails(Severity::Warning));
    assert_eq!(workbench.findings(work)?[0].finding.finding.id, finding.id);
    assert!(workbench.finding_markdown(&finding.id, work)?.contains("parse"));
    let findings = vec![finding.clone()];
    assert!(export(workbench, &Export::Findings { findings })?.contains(&finding.id));

    let series = workbench.series("parse", work)?.remove(0).of;
    let of = TrendOf {
        signal: Signal::Benchmark,
        subject: "parse".into(),
        metric: series.metric,
        place: series.place,
    };
    assert_eq!(workbench.trend(&of, work)?.points.len(), 30);
    assert!(export(workbench, &Export::Trend { of })?.contains("<svg"));

    let triage = Triage { state: TriageState::Expected, note: Some("Agreed".into()), link: None };
    workbench.triage(std::slice::from_ref(&finding.id), &triage, work)?;
    let triaged = workbench.finding(&finding.id, work)?.finding;
    assert_eq!(triaged.decision(), triage);
    assert!(!triaged.fails(Severity::Warning));

    let rule = Rule {
        metric: None,
        min_effect: Some(5.0),
        critical_effect: None,
        better: Some(Better::Lower),
        mute: None,
    };
    workbench.set_rule("sort", &rule, work)?;
    assert_eq!(workbench.rules(work)?, [("sort".into(), rule)]);

    let oldest = Selection::Runs(vec![RunId(runs[29].run_id.0.clone())]);
    assert_eq!(workbench.remove_runs(&[oldest, Selection::Named("c1".into())], work)?.runs, 2);
    assert_eq!(workbench.runs(work)?.len(), 28);
    let missing = workbench.remove_runs(&[Selection::Named("missing".into())], work);
    assert_eq!(missing.unwrap_err().kind, ErrorKind::Input);
    Ok(())
}

fn compare_runs(workbench: &Workbench, work: &Work) -> Result<()> {
    for (label, nanoseconds, lookups) in [("old", 1000, 1000), ("new", 1300, 3000)] {
        let line = |step| format!("BenchmarkParse 100 {} ns/op\n", nanoseconds + step);
        let text: String = (0..10).map(line).collect();
        import(workbench, &format!("{label}.txt"), &text, Some(label))?;
        let stacks = format!("main;lookup {lookups}\nmain;other {}\n", 10_000 - lookups);
        import(workbench, &format!("{label}.folded"), &stacks, Some(&format!("{label}-cpu")))?;
    }
    let request = CompareRequest {
        base: Selection::Named("old".into()),
        new: Selection::Named("new".into()),
        is_history: false,
        tags: Tags::new(),
        flame: None,
        table: table_options(),
        save: true,
        with_noise: false,
        by_share: false,
        format: None,
        thresholds: THRESHOLDS,
    };
    let report = workbench.compare(&request, work)?.report;
    assert_eq!((report.base.runs, report.compared.benchmark_metrics), (1, 1));
    assert_eq!(report.findings[0].finding.change, Change::Regression);
    assert!(report.saved && report.fails(Severity::Warning)?);

    let pair = ProfilePair {
        base: Selection::Named("old-cpu".into()),
        new: Selection::Named("new-cpu".into()),
        sample_type: None,
        inverted: false,
    };
    let rows = workbench.changed_functions(&pair, "lookup", &false, work)?;
    assert!((rows[0].after / rows[0].before - 3.0).abs() < 1e-9);
    assert_eq!(workbench.neighbours(&pair, "lookup", work)?.callers[0].name, "main");
    let functions = Export::Functions { pair: pair.clone(), with_callees: false };
    assert!(export(workbench, &functions)?.contains("lookup"));
    assert!(export(workbench, &Export::Flame { pair, focus: 0 })?.contains("<svg"));
    Ok(())
}

fn read_test_results(workbench: &Workbench, work: &Work) -> Result<()> {
    let junit = r#"<testsuite name="shop">
        <testcase name="pays"><failure message="declined"/></testcase>
    </testsuite>"#;
    assert_eq!(import(workbench, "junit.xml", junit, None)?, 1);
    assert_eq!(workbench.runs(work)?[0].signal, Signal::Test);
    let trend = workbench.test_trend(&workbench.series("pays", work)?[0].of, &None, work)?;
    assert_eq!(trend.rows[0].results[0].0, Outcome::Fail);
    assert_eq!(trend.messages[0].message, "declined");
    Ok(())
}

struct FirstColumn(Vec<String>);

impl RowSink for FirstColumn {
    fn row(&mut self, row: &[Option<&str>]) -> Result<()> {
        self.0.extend(row[0].map(String::from));
        Ok(())
    }
}

fn first_column(workbench: &Workbench, answer: &Answer) -> Result<Vec<String>> {
    let mut sink = FirstColumn(Vec::new());
    workbench.stream(&answer.result, &mut sink, &Work::unwatched())?;
    Ok(sink.0)
}

fn query(workbench: &Workbench, work: &Work) -> Result<()> {
    import_history(workbench)?;
    let ask = sql("SELECT benchmark, count(*) AS n FROM benchmark_samples GROUP BY 1 ORDER BY 1");
    assert_eq!(workbench.preview(&ask, work)?.engine, Engine::Local);
    let answer = workbench.ask(&ask, work)?;
    assert_eq!(answer.columns[1].kind, ColumnKind::Number);
    let page = workbench.page(&answer.result, &(0..1), work)?;
    assert_eq!(page, [[Some("parse".into()), Some("30".into())]]);
    let result = answer.result.clone();
    let csv = export(workbench, &Export::Result { result, name: "n".into(), as_parquet: false })?;
    assert_eq!(csv.lines().collect::<Vec<_>>(), ["benchmark,n", "parse,30", "sort,30"]);

    let arrangement = Arrangement { sort: Some(("n".into(), true)), filter: "sort".into() };
    let arranged = workbench.arrange(&answer.result, &arrangement, work)?;
    assert_eq!(first_column(workbench, &arranged)?, ["sort"]);

    workbench.save_query("shop/counts", "Counts", &ask, work)?;
    let saved = workbench.ask(&Ask::new(Question::Saved { name: "shop/counts".into() }), work)?;
    assert_eq!(first_column(workbench, &saved)?, ["parse", "sort"]);
    assert_eq!(units::count(saved.rows, "row"), "2 rows");
    assert_eq!(workbench.ask(&sql("FROM missing"), work).unwrap_err().kind, ErrorKind::Input);

    let pick = CachePick { names: Vec::new(), source: None, older_than_days: Some(1) };
    assert!(workbench.pick_cached(&pick, work)?.is_empty());
    Ok(())
}

fn write_report(workbench: &Workbench, work: &Work) -> Result<()> {
    import_history(workbench)?;
    let investigation = Investigation {
        title: "Slow parsing".into(),
        parameters: vec![Parameter {
            name: "name".into(),
            kind: ValueType::String,
            is_list: false,
            choices: Vec::new(),
            default: Some("parse".into()),
            label: "Benchmark".into(),
        }],
        cells: vec![
            Cell::Prose { text: "What we saw.".into() },
            Cell::Sql {
                name: Some("samples".into()),
                sql: "SELECT count(*) AS n FROM benchmark_samples WHERE benchmark = @name".into(),
                options: Vec::new(),
            },
        ],
    };
    let open = workbench.add_investigation(&investigation, work)?;
    let remote = RemoteCells { only: None, refresh: false, max_cost: None };
    assert!(workbench.price_cells(&investigation, &remote, work)?.cells.is_empty());
    let shown = workbench.run_cell(&investigation, &1, &false, work)?.shown;
    let Shown::Table { answer } = shown else { panic!("{shown:?}") };
    assert_eq!(first_column(workbench, &answer)?, ["30"]);

    let to = workbench.root().join("short.md");
    let options = ReportOptions { is_short: true, as_parquet: false };
    workbench.export_investigation(&open, &to, options, work)?;
    assert!(read(&to).contains("What we saw."));
    let html = Export::Investigation { name: open.name, extension: "html".into() };
    assert!(export(workbench, &html)?.contains("Slow parsing"));
    Ok(())
}

fn manage_sources(workbench: &Workbench, work: &Work) -> Result<()> {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let source = Source {
        kind: SourceKind::BigQuery,
        url: Some(format!("http://{}", listener.local_addr().unwrap())),
        project: Some("payer".into()),
        location: None,
        user: None,
        auth: Some(Auth::None),
        artifacts_url: None,
        tenant: None,
        repo: None,
        bucket: None,
    };
    workbench.add_source("ci", &source, work)?;
    let entry = workbench.sources(work)?.remove(0);
    assert_eq!((entry.name.as_str(), entry.kind), ("ci", SourceKind::BigQuery));
    assert!(entry.trusted);
    assert_eq!(workbench.test_source("ci", work).unwrap_err().kind, ErrorKind::Unreachable);
    workbench.set_budget(&Period::Monthly, &Some(50.0), work)?;
    assert_eq!(workbench.spending(work)?.policy.monthly_budget, Some(50.0));

    workbench.remove_source("ci", work)?;
    assert!(workbench.sources(work)?.is_empty());
    fetch_from_unknown_source(workbench, "ci", work);
    Ok(())
}

fn fetch_from_unknown_source(workbench: &Workbench, source: &str, work: &Work) {
    let refused = |result: Result<()>| {
        let error = result.unwrap_err();
        assert_eq!(error.kind, ErrorKind::Input, "{error}");
        assert!(error.message.contains(&format!("\"{source}\"")), "{error}");
    };
    let days = WantedDays {
        dataset: openshift::DATASETS[0].into(),
        since: "2026-04-01".into(),
        until: "2026-04-02".into(),
        releases: vec!["4.22".into()],
        jobs: Vec::new(),
        tests: Vec::new(),
        detail: openshift::Detail::Counts,
    };
    for wanted in [Wanted::Days(days), Wanted::Query { ask: sql("SELECT 1") }] {
        let request = FetchRequest { source: source.into(), wanted, max_cost: Some(0.0) };
        refused(workbench.fetch(&request, work).map(drop));
    }
    let runs = HarvestRequest {
        source: source.into(),
        since: None,
        until: None,
        jobs: vec!["nightly".into()],
        branch: None,
        event: None,
        artifact: None,
        limit: Some(1),
        max_megabytes: None,
    };
    refused(workbench.fetch_runs(&runs, work).map(drop));
    let merge = MergeRequest {
        source: source.into(),
        selector: "{}".into(),
        profile_type: None,
        since: "2026-04-01".into(),
        until: "2026-04-02".into(),
        label: None,
        commit: None,
    };
    refused(workbench.fetch_merged(&merge, work).map(drop));
    let review = ReviewRequest {
        pr: 7,
        source: Some(source.into()),
        master: Some(source.into()),
        filter: RowFilter { arch: None, metric: None, test: None, run: None },
        artifacts: false,
        refresh: false,
    };
    refused(workbench.review(&review, work).map(drop));
    for request in [
        ZStackRequest::Check { baseline: "a".into(), compare: "b".into(), thresholds: THRESHOLDS },
        ZStackRequest::Baseline { id: "a".into() },
        ZStackRequest::Top { session: "a".into() },
        ZStackRequest::Trend { function: "lookup".into(), profile_type: "cpu".into() },
    ] {
        refused(workbench.fetch_zstack(source, &request, work).map(drop));
    }
}

/// Compiles only while the variants are all that the enum has.
macro_rules! exhaustive {
    ($($name:ident: $($variant:ident)|+;)+) => {
        $(const _: fn($name) = |value| match value { $($name::$variant { .. } => {})+ };)+
    };
}

// The enums that come back in results, on which a caller branches.
exhaustive! {
    Better: Higher | Lower;
    Cell: Prose | Sql | Query | Chart | Findings | Profile | Trend | Review;
    Change: Regression | Unstable | Changed | Improvement | Inconclusive | Noise;
    ColumnKind: Number | Boolean | Json | Text;
    Confidence: Low | Medium | High;
    Effect: Supports | Weakens | Missing;
    Engine: Local | BigQuery | ClickHouse;
    ErrorKind: Input | Conflict | Approval | Budget | Unreachable | Cancelled | Other;
    FindingKind: Step | Drift | NoiseRise | ShareChanged | NewHotspot | DisappearedHotspot | Moved
        | NewlyFailing | NewlyFlaky | NewFailingTest | FailingMore | Fixed | StoppedRunning
        | MassFailure | JobFailing | Slower;
    JobState: Success | Failure | Error | Aborted;
    Level: Refuse | Warn | Advise;
    Outcome: Pass | Fail | Flake | Skip;
    Severity: Info | Warning | Critical;
    Shown: Table | Chart | Findings | Trend | TestTrend | Profile | Review;
    Signal: Benchmark | Profile | Test | Artifact;
    SourceKind: BigQuery | ClickHouse | PerfCi | ZStack | Pyroscope | GitHub | Prow;
    TriageState: Open | Acknowledged | Expected | FalseAlarm | Fixed;
    ValueType: String | Int | Float | Bool | Date | Datetime | Choice;
}
