use clap::Args;
use driftbook_workbench::{Result, ScanRequest, Signal, Time};

use crate::{
    Context, Exit, events,
    gate::Gate,
    output::Format,
    thresholds::Thresholds,
    values::{self, days, key_and_value},
};

#[derive(Args)]
pub struct Scan {
    /// Only changes since this time: a date, a time, or days ago such as -7d. Earlier runs still serve as the baseline
    #[arg(long, allow_hyphen_values = true, value_parser = Time::read_start)]
    since: Option<Time>,
    /// Scan as of this time or day: ignore later runs, end the tests' recent window there, and save no findings
    #[arg(long, value_name = "TIME", allow_hyphen_values = true, value_parser = Time::read_end)]
    until: Option<Time>,
    /// Only this kind of result
    #[arg(long, value_parser = values::SIGNAL)]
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
    #[command(flatten)]
    gate: Gate,
    /// Print each finding's evidence
    #[arg(long, short)]
    evidence: bool,
    /// The length of the recent window, which is compared with the baseline, such as 7d or 12h [default: 7d, or the last 10 runs]
    #[arg(long, value_name = "LENGTH", value_parser = days, help_heading = "Tests")]
    recent: Option<f64>,
    /// The length of the baseline window, which comes before the recent one [default: 30d, or 30 runs]
    #[arg(long, value_name = "LENGTH", value_parser = days, help_heading = "Tests")]
    base: Option<f64>,
    /// Use the runs with this tag as the baseline, such as release=4.21; may be repeated
    #[arg(long = "base-tag", value_name = "KEY=VALUE", value_parser = key_and_value, help_heading = "Tests")]
    base_tags: Vec<(String, String)>,
    #[command(flatten, next_help_heading = "Thresholds, in place of those in driftbook.toml")]
    thresholds: Thresholds,
}

impl Scan {
    pub fn run(self, Context { workbench, work, out }: &Context) -> Result<Exit> {
        let Self {
            since,
            signal,
            branch,
            job,
            tags,
            gate,
            evidence,
            recent,
            base,
            until,
            base_tags,
            thresholds,
        } = self;
        let [tags, base_tags] = [tags, base_tags].map(|tags| tags.into_iter().collect());
        let request = ScanRequest {
            since,
            signal,
            branch,
            job,
            tags,
            base_tags,
            recent_days: recent,
            base_days: base,
            until,
            thresholds: thresholds.into(),
        };
        let scanned = workbench.scan(&request, work)?;
        let printed = match out.format {
            Format::Json => out.json(&scanned),
            Format::Md => out.line(workbench.scan_markdown(&scanned, gate.fail_on)),
            _ => events::print(&scanned.events, &scanned.findings, evidence, out),
        };
        [&scanned.summary].into_iter().chain(&scanned.notes).for_each(|line| out.note(line));
        gate.on(&scanned.findings, &scanned.gaps, printed)
    }
}
