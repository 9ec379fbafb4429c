use std::path::PathBuf;

use clap::Args;
use driftbook_workbench::{
    Change, CompareRequest, ComparisonReport, Error, Result, Selection, Severity, units::count,
};

use super::import::Table;
use crate::{
    Context, Exit, events, gate::Gate, output::Format, thresholds::Thresholds,
    values::key_and_value,
};

/// The terminal names this many added or removed subjects. The other formats name all.
const MAX_NAMED: usize = 20;

#[derive(Args)]
#[command(override_usage = "driftbook compare [OPTIONS] <BASE> <NEW>
       driftbook compare [OPTIONS] <BASE..NEW>
       driftbook compare [OPTIONS] <NEW> --history <BRANCH>")]
pub struct Compare {
    /// The baseline, or the new results if --history is given. Either side can be a file, folder, run id, label, commit, or git revision or range. A side's runs are combined
    #[arg(value_name = "FIRST")]
    base: String,
    /// The new results, to compare with FIRST
    #[arg(value_name = "SECOND", conflicts_with = "history")]
    new: Option<String>,
    /// Compare FIRST with this branch's stored history
    #[arg(long, value_name = "BRANCH")]
    history: Option<String>,
    /// Use only the runs of that history that have this tag; may be repeated
    #[arg(long = "tag", value_name = "KEY=VALUE", value_parser = key_and_value, requires = "history")]
    tags: Vec<(String, String)>,
    #[command(flatten)]
    judging: Judging,
    /// Save the findings to the inbox, and import any files that were compared
    #[arg(long)]
    save: bool,
    /// Also list changes that exceed a threshold but are within noise
    #[arg(long)]
    all: bool,
    /// Compare profiles by each function's share of the total, not its absolute cost. Use it when the runs did different amounts of work
    #[arg(long)]
    by_share: bool,
    /// Instead of findings, print JSON as ZStack's CheckRegression does, using thresholds alone
    #[arg(long, value_parser = ["zstack"], conflicts_with = "save")]
    report: Option<String>,
    /// Also write the differential flame graph to this SVG file
    #[arg(long, value_name = "FILE")]
    flame: Option<PathBuf>,
    /// The format of the files [default: detected]
    #[arg(long = "as", value_name = "FORMAT")]
    file_format: Option<String>,
    #[command(flatten, next_help_heading = "Thresholds, in place of those in driftbook.toml")]
    thresholds: Thresholds,
    #[command(flatten, next_help_heading = "Tables")]
    table: Table,
}

/// How a comparison is printed and gated.
#[derive(Args)]
pub struct Judging {
    #[command(flatten)]
    pub gate: Gate,
    /// Print each finding's evidence
    #[arg(long, short)]
    evidence: bool,
}

impl Compare {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let Context { workbench, work, out } = context;
        let is_history = self.history.is_some();
        let [base, new] = match (self.history, self.new) {
            (Some(branch), _) => [branch, self.base].map(Selection::Named),
            (None, Some(new)) => [self.base, new].map(Selection::Named),
            (None, None) => Selection::ends_of(&self.base).ok_or_else(|| {
                Error::input(format!("there is nothing to compare {} with", self.base))
                    .help("give a second side, --history BRANCH, or a range such as main~3..main")
            })?,
        };
        let request = CompareRequest {
            is_history,
            base,
            new,
            tags: self.tags.into_iter().collect(),
            flame: self.flame,
            table: self.table.into(),
            save: self.save,
            with_noise: self.all,
            by_share: self.by_share,
            format: self.file_format,
            thresholds: self.thresholds.into(),
        };
        if self.report.is_some() {
            let check = workbench.plain_check(&request, work)?;
            let fails = self.judging.gate.fail_on.is_some_and(|least| {
                check.regression_detected
                    && (least < Severity::Critical || check.severity == "CRITICAL")
            });
            return out.json(&check).map(|()| if fails { Exit::Regression } else { Exit::Done });
        }
        self.judging.print(&workbench.compare(&request, work)?.report, context)
    }
}

impl Judging {
    pub fn print(&self, report: &ComparisonReport, context: &Context) -> Result<Exit> {
        let Context { workbench, out, .. } = context;
        let print = || match out.format {
            Format::Json => out.json(report),
            Format::Csv => {
                remarks(report, usize::MAX).iter().for_each(|remark| out.note(remark));
                events::print(&report.events, &report.findings, false, out)
            }
            Format::Md => out.line(workbench.comparison_markdown(report, self.gate.fail_on)),
            Format::Table => {
                if !report.findings.is_empty() {
                    match self.evidence {
                        true => events::print(&report.events, &report.findings, true, out)?,
                        false => {
                            events::print_above_findings(&report.events, &report.findings, out)?
                        }
                    }
                    out.line("")?;
                }
                out.line(remarks(report, MAX_NAMED).join("\n"))
            }
        };
        let printed = print();
        if report.saved {
            out.note(format!("Saved {} to the inbox.", count(report.findings.len(), "finding")));
        }
        // A gate must hold even when nobody reads the output to its end.
        if self.gate.fail_on.map_or(Ok(false), |least| report.fails(least))? {
            return Ok(Exit::Regression);
        }
        let open = report.findings.iter().filter(|one| one.finding.change == Change::Inconclusive);
        if let (Some(_), open @ 1..) = (self.gate.fail_on, open.count()) {
            let open = count(open, "change");
            out.note(format!("warning: {open} could not be confirmed or ruled out. --fail-on ignores inconclusive changes"));
        }
        self.gate.exit(false, &report.gaps, printed)
    }
}

fn remarks(report: &ComparisonReport, most_named: usize) -> Vec<String> {
    let lists = [("Added", &report.added), ("Removed", &report.removed)];
    let lists =
        lists.into_iter().filter(|(_, subjects)| !subjects.is_empty()).map(|(name, subjects)| {
            let named: Vec<_> =
                subjects.iter().take(most_named).map(|one| one.subject.as_str()).collect();
            let more = match subjects.len() - named.len() {
                0 => String::new(),
                more => format!(", and {more} more that --format json lists"),
            };
            format!("{name}: {}{more}", named.join(", "))
        });
    [report.summary.clone()].into_iter().chain(lists).chain(report.notes.iter().cloned()).collect()
}
