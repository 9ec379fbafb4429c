//! The two promises: programs keep working, and what was stored opens.

mod interface;
mod library;
mod stored;

use crate::{
    cells::{cell, write_notes},
    ci_history::nightly,
    mirroring::daily_failures,
    reviewing::well_founded,
    samples::{folded, go},
    scanning::history,
    workspace::Workspace,
};

const PAID: &str = "query run shop/paid -p least=2";

/// A little of everything that a workspace can hold, all of it simulated.
fn filled_workspace() -> Workspace {
    let (bigquery, mut workspace) = (daily_failures(0.1), well_founded().workspace());
    workspace.variables.push(("DRIFTBOOK_TOKEN_CI", "token".into()));
    workspace.write("history.csv", history(30));
    for (side, nanoseconds, lookups) in
        [("old", 100.0, 1000), ("new", 130.0, 3000), ("base", 101.0, 1010), ("head", 132.0, 3030)]
    {
        workspace.write(format!("{side}/bench.txt"), go(&[("Parse", nanoseconds), (side, 5.0)]));
        workspace.write(format!("{side}/cpu.folded"), folded(lookups));
    }
    workspace.write(
        "queries/shop/paid.sql",
        "-- title: Paid\n-- engine: bigquery\n-- param: least int = 1 | The least\nSELECT n FROM shop.small WHERE n >= @least\n",
    );
    write_notes(
        &workspace,
        &[
            "---\ntitle: Notes\n---\n\nWhat we saw.\n\n".into(),
            cell(
                "sql name=slowest",
                "SELECT benchmark, max(value) AS seconds FROM benchmark_samples GROUP BY ALL ORDER BY 1",
            ),
            cell("sql name=paid on=ci", "SELECT n FROM shop.other"),
            cell("chart", "of: slowest"),
            cell("findings", ""),
        ],
    );
    for job in ["aws", "gcp"] {
        let files = nightly(job, 10..37, 99);
        files.iter().for_each(|(name, text)| _ = workspace.write(format!("ci/{name}"), text));
    }
    for line in [
        &format!("source add bigquery ci --project payer --url {}", bigquery.url),
        "import history.csv",
        "import old --label old --commit a1b2c3d --time 2026-05-01 --tag arch=arm64",
        "import new --label new --commit e4f5a6b --time 2026-05-02 --tag arch=arm64",
        "import ci",
        "compare base head --save",
        "rule sort --min-effect 5 --better lower",
        "spend --monthly-budget 50",
        PAID,
        "review 7",
        "fetch ci --release 4.22 --since 2026-04-01 --until 2026-04-02",
    ] {
        workspace.line(line).exits(0);
    }
    let id = workspace.json("scan")["findings"][0]["id"].as_str().unwrap().to_owned();
    for line in [
        &format!("findings triage {id} expected --note Agreed --link https://example.com/1"),
        "notebook run notes",
        "notebook pin notes",
        "notebook pack notes",
    ] {
        workspace.line(line).exits(0);
    }
    workspace
}
