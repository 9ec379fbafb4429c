//! Cells that read each other, take parameters, and wait for a price.

use serde_json::json;

use crate::{
    ci_history::import_nightly,
    stand_in::bigquery::{BigQuery, DOLLAR},
    workspace::{Workspace, column},
};

pub fn cell(fence: &str, body: &str) -> String {
    format!("```{fence}\n{body}\n```\n\n")
}

pub fn write_notes(workspace: &Workspace, parts: &[String]) {
    workspace.write("investigations/notes.md", parts.concat());
}

#[test]
fn a_cell_reads_named_cells_in_any_order_and_a_parameter_is_bound_and_not_pasted() {
    let workspace = Workspace::new();
    write_notes(
        &workspace,
        &[
            "---\nparameters:\n  most: 3\n  word: plain\n---\n".into(),
            cell("sql name=total", "SELECT sum(n) AS total, @word AS word FROM Numbers"),
            cell("sql name=numbers", "SELECT range + 1 AS n FROM range(@most)"),
        ],
    );
    workspace.line("notebook run notes").exits(0).says("| 6 | plain |");
    let before = workspace.read("investigations/notes.md");
    workspace
        .run(&["notebook", "export", "notes", "--to", "out", "-p", "most=4", "-p", "word=x' --"])
        .exits(0);
    assert_eq!(workspace.read("out/total.csv"), "total,word\r\n10,x' --\r\n");
    assert_eq!(workspace.read("investigations/notes.md"), before);
    workspace.line("notebook run notes -p most=many").exits(2).says("many");
    workspace.line("notebook run notes -p mots=4").exits(2).says("mots");
}

#[test]
fn a_value_keeps_its_meaning_from_the_front_matter_and_from_cell_to_cell() {
    let workspace = Workspace::new();
    write_notes(&workspace, &[
        "---\nparameters:\n  limit: 2.5\n  release: 4.22\n  sha: 0123456\n  test: join #0 # a comment\n  n: integer = 4\n---\n".into(),
        cell("sql name=spans", "SELECT to_days(range::INTEGER) - INTERVAL 1 MICROSECOND AS span FROM range(11)"),
        cell("sql name=all", "SELECT 10 * @limit AS a, typeof(@release) AS b, @sha AS c, @test AS d, @n + 1 AS e, epoch(max(span)) AS f FROM spans"),
    ]);
    workspace.line("notebook export notes --to out").exits(0);
    assert_eq!(
        workspace.read("out/all.csv"),
        "a,b,c,d,e,f\r\n25.0,VARCHAR,0123456,join #0,5,863999.999999\r\n"
    );
}

#[test]
fn a_sum_stays_an_integer_and_a_quoted_number_or_a_commit_stays_text() {
    let workspace = Workspace::new();
    write_notes(
        &workspace,
        &[
            "---\nparameters:\n  build: \"12\"\n  commit: 1234567\n---\n".into(),
            cell("sql name=one", "SELECT sum(range) AS s FROM range(2, 4)"),
            cell(
                "sql name=two",
                "SELECT s // 2 AS a, typeof(@build) AS b, typeof(@commit) AS c FROM one",
            ),
        ],
    );
    workspace.line("notebook export notes --to out").exits(0);
    assert_eq!(workspace.read("out/two.csv"), "a,b,c\r\n2,VARCHAR,VARCHAR\r\n");
    write_notes(
        &workspace,
        &[cell("sql name=one", "SELECT 1"), cell("sql name=\"a b\"", "SELECT 2")],
    );
    workspace.line("notebook export notes --to out").exits(2).says("not understood");
}

#[test]
fn the_templates_count_an_absent_function_as_nothing_and_keep_namesakes_apart() {
    let workspace = Workspace::new();
    for (run, stacks) in
        ["work 900", "work 900", "work 1100\nmain;gc 300", "work 1100"].iter().enumerate()
    {
        workspace.write(format!("{run}.folded"), format!("main;{stacks}\n"));
        workspace
            .line(&format!("import {run}.folded --label {}", ["old", "new"][run / 2]))
            .exits(0);
    }
    workspace.line("notebook new p --template profile-regression -p base=old -p new=new").exits(0);
    workspace.line("notebook run p").says("| work | 900 | 1100 | 200 |\n| gc | 0 | 150 | 150 |");

    let cases = r#"<testcase classname="A" name="init"><failure/></testcase><testcase classname="B" name="init"/>"#;
    workspace.write("junit.xml", format!("<testsuite>{cases}</testsuite>"));
    workspace.line("import junit.xml").exits(0);
    workspace.line("notebook new w --template weekly-ci-health").exits(0);
    workspace.line("notebook run w").says("failing now: 1 of 2").says("| A › init |");
    workspace.line("notebook new t --template test-failure -p test=init").exits(0);
    workspace.line("notebook run t").exits(2).says("2 tests are named init").says("A › init");
    workspace.run(&["notebook", "run", "t", "-p", "test=A › init"]).exits(0);
}

#[test]
fn a_mistyped_cell_fails_the_report_and_an_example_of_one_does_not() {
    let workspace = Workspace::new();
    for text in [
        cell("chart", "of: a\nmark: pie"),
        cell("sql name=\"two words\"", "SELECT 1"),
        "Old Mac.\r\r```sql\rSELECT 1\r```\r".into(),
    ] {
        write_notes(&workspace, &[text]);
        workspace.line("notebook run notes").exits(2).says("is not understood");
    }
    write_notes(&workspace, &["````markdown\n```chart\nmark: pie\n```\n````\n".into()]);
    workspace.line("notebook run notes").exits(0);
}

#[test]
fn a_cycle_is_named_and_the_other_cells_still_run() {
    let workspace = Workspace::new();
    write_notes(
        &workspace,
        &[
            cell("sql name=a", "FROM b"),
            cell("sql name=b", "FROM a"),
            cell("sql name=own", "FROM own"),
            cell("sql", "FROM a"),
            cell("sql name=runs", "SELECT count(*) + 41 + 1 AS n FROM runs"),
        ],
    );
    let ran = workspace.line("notebook run notes").exits(2);
    ran.says("cycle: a → b → a")
        .says("cycle: own → own")
        .says("it reads the cell a, which has no result")
        .says("| 42 |");
}

#[test]
fn remote_cells_need_one_yes_for_their_total_and_then_join_local_ones_offline() {
    let bigquery = BigQuery::start(DOLLAR * 3 / 5);
    let workspace = bigquery.workspace();
    workspace.write("queries/mine.sql", "-- engine: bigquery\nSELECT n FROM shop.other\n");
    write_notes(
        &workspace,
        &[
            cell("sql name=one on=ci", "SELECT n FROM shop.small"),
            cell("query name=two on=ci", "query: mine"),
            cell("sql", "SELECT sum(one.n * two.n) AS squares FROM one JOIN two USING (n)"),
        ],
    );
    workspace.line("notebook export notes --to report.md").exits(3).says("has not been run on ci");
    workspace.line("notebook run notes --dry-run").exits(0).says("$1.20");
    workspace.line("notebook run notes").exits(3);
    workspace.line("notebook run notes --max-cost 1.10").exits(3);
    assert_eq!(bigquery.billed_jobs(), 0);

    workspace.line("notebook run notes --max-cost 1.30").exits(0).says("| 55 |");
    workspace.line("notebook run notes").exits(0);
    let requests = bigquery.state().requests.len();
    workspace.line("--offline notebook run notes").exits(0).says("| 55 |").says("$1.20 in all");
    assert_eq!((bigquery.billed_jobs(), bigquery.state().requests.len()), (2, requests));
}

#[test]
fn each_kind_of_chart_is_a_file_beside_the_report_and_inside_the_html() {
    let workspace = Workspace::new();
    let marks = ["line", "bar", "scatter", "histogram", "heatmap"];
    let data = "SELECT DATE '2026-05-01' + (range // 2)::INTEGER AS day, '<b>' || range % 2 AS job, range AS n FROM range(20)";
    let charts = marks.map(|mark| cell("chart", &format!("of: data\nmark: {mark}")));
    write_notes(&workspace, &[cell("sql name=data", data), charts.concat()]);
    let files = workspace.json("notebook export notes --to report.md")["files"].clone();
    assert_eq!(files.as_array().unwrap().len(), 1 + marks.len());
    assert!(workspace.read("report.md").contains("](report-2.svg)"));
    assert!(workspace.read("report-2.svg").contains("&lt;b&gt;1"));

    workspace.line("notebook export notes --to page/report.html").exits(0);
    let html = workspace.read("page/report.html");
    assert_eq!(html.matches("src=\"data:image/svg+xml").count(), marks.len());
    assert!(html.contains("&lt;b&gt;1") && !html.contains("<b>"), "{html}");

    write_notes(&workspace, &[cell("sql name=data", data), cell("chart", "of: data\ny: seconds")]);
    workspace.line("notebook run notes").exits(2).says("seconds");
}

#[test]
fn the_short_form_fits_a_comment_and_says_that_it_was_cut() {
    let workspace = Workspace::new();
    let wide = cell("sql", "SELECT repeat('é', 150) AS a, a AS b, a AS c, a AS d FROM range(100)");
    write_notes(&workspace, &[wide.repeat(30)]);
    workspace.line("notebook export notes --to comment.md --short").exits(0);
    let comment = workspace.read("comment.md");
    assert!(comment.chars().count() <= 65_536 && comment.contains("Cut here to fit a comment"));
}

#[test]
fn parquet_keeps_the_types() {
    let workspace = Workspace::new();
    let sql = "SELECT TIMESTAMP '2026-05-01' AS time, 'parse' AS benchmark, 1.5::DOUBLE AS value, 's' AS unit";
    write_notes(&workspace, &[cell("sql name=samples", sql)]);
    workspace.line("notebook export notes --to out --parquet").exits(0);
    workspace.line("import out/samples.parquet").exits(0);
    assert_eq!(column(&workspace.sql("FROM benchmark_samples"), "value"), json!([1.5]));
}

#[test]
fn every_template_runs() {
    let workspace = Workspace::new();
    workspace.line("demo").exits(0);
    let test =
        workspace.sql("SELECT test FROM test_cases WHERE status = 'failed'")[0]["test"].clone();
    let test = format!("test={}", test.as_str().unwrap());
    for (template, given, shown) in [
        ("pr-review", vec!["-p", "pr=0"], "Performance review of Demo PR"),
        ("test-failure", vec!["-p", &test], "| started_at |"),
        (
            "profile-regression",
            vec!["-p", "base=simulated-1.4", "-p", "new=simulated-1.5"],
            "changed most",
        ),
        ("weekly-ci-health", vec![], "open findings"),
    ] {
        workspace
            .run(&[&["notebook", "new", "--template", template], given.as_slice()].concat())
            .exits(0);
        workspace.run(&["notebook", "run", template]).exits(0).says(shown);
    }
    import_nightly(&workspace, 0..3, 3);
    workspace.line("notebook run weekly-ci-health -p days=2").exits(0).says("With days = 2.");
    workspace.line("notebook new --template test-failure").exits(0).says("It needs test");
    workspace.line("notebook run test-failure-2").exits(2).says("-p test=");
}

#[test]
fn an_investigation_is_found_copied_renamed_removed_and_restored_and_none_is_overwritten() {
    let workspace = Workspace::new();
    let text = "Cold   caches, *again*.\r\n";
    workspace.write("investigations/notes.md", text);
    workspace.write("investigations/other.md", "Warm caches.");
    let found = |words: &str| column(&workspace.json(&format!("notebook list {words}")), "name");
    assert_eq!(found("caches COLD"), json!(["notes"]));
    workspace.line("notebook rename notes other").exits(2).says("is there already");
    workspace.line("notebook rename notes ../out").exits(2);
    workspace.line("notebook rename notes cold").exits(0);
    workspace.line("notebook copy cold").exits(0);
    workspace.line("notebook rm cold").exits(0);
    assert_eq!(found("again"), json!(["cold-copy"]));
    workspace.line("notebook restore cold").exits(0);
    assert_eq!(workspace.read("investigations/cold.md"), text);
}
