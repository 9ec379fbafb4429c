use clap::Args;
use driftbook_workbench::{
    Report, Result, Review, ReviewRequest, ReviewedRow, RowFilter, RowGroup, findings_table,
};

use crate::{
    Context, Exit,
    gate::Gate,
    output::{Format, Output, words},
};

#[derive(Args)]
pub struct ReviewPr {
    /// The pull request's number or URL
    #[arg(value_parser = number)]
    pr: u64,
    /// The perf-ci source to read [default: the workspace's only one, or else the public dashboard]
    #[arg(long)]
    source: Option<String>,
    /// The clickhouse source that counts how often each query changes on master [default: the workspace's only one, or else the public server if the dashboard is the public one]
    #[arg(long)]
    master: Option<String>,
    /// Also fetch and import the job's artifacts, which can be large
    #[arg(long)]
    artifacts: bool,
    /// Fetch everything again, ignoring the cache
    #[arg(long)]
    refresh: bool,
    /// Only this architecture
    #[arg(long, value_parser = ["amd", "arm"])]
    arch: Option<String>,
    /// Only this metric, such as client_time, real_time, cpu_time or memory
    #[arg(long)]
    metric: Option<String>,
    /// Only this test
    #[arg(long)]
    test: Option<String>,
    /// Only the rows that the dashboard run with this id marks as changed
    #[arg(long)]
    run: Option<String>,
    #[command(flatten)]
    gate: Gate,
}

fn number(text: &str) -> Result<u64, &'static str> {
    let number = text
        .split_once("/pull/")
        .map_or(text, |(_, rest)| rest.split(['/', '#', '?']).next().unwrap_or(rest));
    number.trim_start_matches('#').parse().map_err(|_| "write it as 104350")
}

impl ReviewPr {
    pub fn run(self, Context { workbench, work, out }: &Context) -> Result<Exit> {
        let Self { pr, source, master, artifacts, refresh, arch, metric, test, run, gate } = self;
        let filter = RowFilter { arch, metric, test, run };
        let reviewed = workbench
            .review(&ReviewRequest { pr, source, master, filter, artifacts, refresh }, work)?;
        let review = &reviewed.review;
        let printed = match out.format {
            Format::Json => out.json(&reviewed),
            Format::Csv => out.table(&findings_table(&reviewed.findings)),
            Format::Md => {
                let mut report = Report::default();
                report.review(review);
                out.line(report.into_text())
            }
            Format::Table => print(review, out).inspect(|()| {
                out.note(format!("Saved as the investigation {}. For the evidence: driftbook findings show ID, or --format md", reviewed.investigation));
            }),
        };
        review.missing.iter().for_each(|what| out.note(format!("missing: {what}")));
        gate.on(&reviewed.findings, &review.missing, printed)
    }
}

fn print(review: &Review, out: &Output) -> Result<()> {
    out.line(
        [&review.title, &review.headline]
            .into_iter()
            .chain(&review.notes)
            .cloned()
            .collect::<Vec<_>>()
            .join("\n"),
    )?;
    for group in RowGroup::ALL {
        let line = |row: &ReviewedRow| {
            let [query, metric, by, levels, verdict, confidence, class] = row.cells();
            [row.finding.id[..8].into(), query, metric, by, levels, verdict, confidence, class]
        };
        let table = words(
            ["id", "query", "metric", "by", "old → new", "verdict", "confidence", "on master"],
            review.rows.iter().filter(|row| row.group == group).map(line),
        );
        if !table.rows.is_empty() {
            out.line(format!("\n{}", group.title()))?;
            out.table(&table)?;
        }
    }
    for part in [&review.noisy, &review.reports].into_iter().filter(|part| !part.rows.is_empty()) {
        let rows = part.rows.iter().map(|row| row.join("  "));
        let lines: Vec<_> = rows.chain(part.sentences.iter().cloned()).collect();
        out.line(format!("\n{}\n{}", part.title, lines.join("\n")))?;
    }
    Ok(())
}
