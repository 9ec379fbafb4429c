use clap::Args;
use driftbook_workbench::{Day, Result, ScanRequest, Severity, Signal, Time};

use super::{findings, key_and_value, review::gated, word};
use crate::{Context, Exit, output::Format};

#[derive(Args)]
pub struct Scan {
    /// Only runs from this time on: a date, a time, or days ago as in -7d
    #[arg(long, allow_hyphen_values = true, value_parser = time)]
    since: Option<Time>,
    /// Only benchmark, profile or test
    #[arg(long, value_parser = word::<Signal>)]
    signal: Option<Signal>,
    /// Only runs of this branch
    #[arg(long)]
    branch: Option<String>,
    /// Only runs of this job
    #[arg(long)]
    job: Option<String>,
    /// Only runs with this tag; may be repeated
    #[arg(long = "tag", value_name = "KEY=VALUE", value_parser = key_and_value)]
    tags: Vec<(String, String)>,
    /// Exit with 1 if a regression is this severe: warning or critical
    #[arg(long, value_name = "SEVERITY", value_parser = word::<Severity>)]
    fail_on: Option<Severity>,
}

fn time(text: &str) -> Result<Time> {
    Day::relative(text, Day::today()).map_or(text.into(), String::from).parse()
}

impl Scan {
    pub fn run(self, Context { workbench, work, out }: &Context) -> Result<Exit> {
        let Self { since, signal, branch, job, tags, fail_on } = self;
        let scanned = workbench.scan(
            &ScanRequest { since, signal, branch, job, tags: tags.into_iter().collect() },
            work,
        )?;
        let printed = match out.format {
            Format::Json => out.json(&scanned),
            Format::Table if scanned.findings.is_empty() => Ok(()),
            Format::Table => out.table(&findings::short_table(&scanned.findings)),
            _ => findings::export(&scanned.findings, out),
        };
        out.note(&scanned.summary);
        gated(&scanned.findings, fail_on, printed)
    }
}
