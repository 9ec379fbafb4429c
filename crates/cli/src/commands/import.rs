use std::path::PathBuf;

use clap::{Args, builder::NonEmptyStringValueParser as Word};
use driftbook_workbench::{
    ImportReport, ImportRequest, Result, RunDetails, Time, runs_table, units::count,
};

use super::{key_and_value, runs::short_table};
use crate::{
    Context, Exit,
    output::{Format, Output},
};

/// An import of more runs prints only how many.
const MOST_LISTED: usize = 20;

#[derive(Args)]
pub struct Import {
    /// Files, folders, web addresses such as …/debug/pprof/profile, or - for standard input. Gzip, zstd and tar are unpacked
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// go, junit, pprof, perf-script, speedscope, cpuprofile, firefox, folded or folded-diff [default: detected from each file's content]
    #[arg(long = "as", value_name = "FORMAT")]
    file_format: Option<String>,
    /// The commit that was measured. Test reports imported together with it are one run
    #[arg(long, value_parser = Word::new())]
    commit: Option<String>,
    /// When the commit was made. History is ordered by it
    #[arg(long, value_name = "TIME")]
    commit_time: Option<Time>,
    /// The branch of the commit
    #[arg(long, value_parser = Word::new())]
    branch: Option<String>,
    /// When it ran [default: what the file says, else its modification time]
    #[arg(long)]
    time: Option<Time>,
    /// A name by which to compare these runs
    #[arg(long, value_parser = Word::new())]
    label: Option<String>,
    /// The CI job. Test reports imported together with it are one run
    #[arg(long, value_parser = Word::new())]
    job: Option<String>,
    /// A link to the CI run
    #[arg(long, value_parser = Word::new())]
    url: Option<String>,
    /// Where it ran, such as arch=arm64. Runs are compared like with like
    #[arg(long = "tag", value_name = "KEY=VALUE", value_parser = key_and_value)]
    tags: Vec<(String, String)>,
}

impl Import {
    pub fn run(self, Context { workbench, work, out }: &Context) -> Result<Exit> {
        let Self { paths, file_format, commit, commit_time, branch, time, label, job, url, tags } =
            self;
        let details = RunDetails {
            commit,
            commit_time,
            branch,
            time,
            label,
            job,
            url,
            tags: tags.into_iter().collect(),
        };
        let report =
            workbench.import(&ImportRequest { paths, format: file_format, details }, work)?;
        print(&report, out)
    }
}

pub fn print(report: &ImportReport, out: &Output) -> Result<Exit> {
    let leftovers = &report.leftovers;
    leftovers.warnings.iter().for_each(|warning| out.note(format!("warning: {warning}")));
    for error in &leftovers.broken {
        out.error(error);
        out.note("Nothing was imported from this file.");
    }
    for run in report.imported.iter().filter(|run| !run.missing_files.is_empty()) {
        let lacking = count(run.missing_files.len(), "file");
        out.note(format!("warning: run {} is partial, since it lacks {lacking}; import the same again when that is mended", run.run_id));
    }

    match out.format {
        Format::Json => out.json(&report)?,
        Format::Table => {
            if (1..=MOST_LISTED).contains(&report.imported.len()) {
                out.table(&short_table(&report.imported))?;
            }
            out.line(&report.summary)?;
        }
        _ => {
            out.table(&runs_table(&report.imported))?;
            out.note(&report.summary);
        }
    }
    Ok(if leftovers.broken.is_empty() { Exit::Done } else { Exit::BadInput })
}
