use std::path::PathBuf;

use clap::{Args, builder::NonEmptyStringValueParser as Word};
use driftbook_workbench::{CiRequest, CiVerdict, Publication, Result, Time};

use super::import::Table;
use crate::{
    Context, Exit, events, gate::Gate, output::Format, thresholds::Thresholds,
    values::key_and_value,
};

/// It takes the place of an earlier verdict, which would pass for this commit's.
const NO_VERDICT: &str =
    "### No verdict\n\nThe newest job could not judge this change. Its log says why.\n";

#[derive(Args)]
pub struct Ci {
    /// The files and folders with this job's results
    #[arg(required = true, value_name = "RESULTS")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    gate: Gate,
    /// Post the report as a pull request comment, and update it on later runs. Needs GITHUB_TOKEN or GITLAB_TOKEN
    #[arg(long)]
    comment: bool,
    /// Add the report to this file [default: $GITHUB_STEP_SUMMARY]
    #[arg(long, value_name = "FILE")]
    summary: Option<PathBuf>,
    /// The folder, git branch or bucket with the shared history [default: the remote in driftbook.toml]
    #[arg(long, help_heading = "Which history")]
    remote: Option<String>,
    /// Compare a pull request with this branch's history [default: its target branch]
    #[arg(long, value_parser = Word::new(), help_heading = "Which history")]
    branch: Option<String>,
    /// A name for this job, as in a build matrix. Each name gets its own history and comment
    #[arg(long, value_parser = Word::new(), help_heading = "Which history")]
    job: Option<String>,
    /// A tag for the results, such as arch=arm64. Each set of tags gets its own history and comment; may be repeated
    #[arg(long = "tag", value_name = "KEY=VALUE", value_parser = key_and_value, help_heading = "Which history")]
    tags: Vec<(String, String)>,
    /// Outside pull requests, report only changes since this time, such as -7d
    #[arg(long, allow_hyphen_values = true, value_parser = Time::read_start, help_heading = "Which history")]
    since: Option<Time>,
    /// The format of the files [default: detected]
    #[arg(long = "as", value_name = "FORMAT")]
    file_format: Option<String>,
    #[command(flatten, next_help_heading = "Thresholds, in place of those in driftbook.toml")]
    thresholds: Thresholds,
    #[command(flatten, next_help_heading = "Tables")]
    table: Table,
}

/// `markdown` is None where there is no verdict.
pub fn publish(
    markdown: Option<&str>,
    to: &Publication,
    Context { workbench, work, out }: &Context,
) {
    let published = workbench.publish(markdown.unwrap_or(NO_VERDICT), to, work);
    for warning in &published.warnings {
        out.remark("warning", &warning.message, None, warning.help.as_deref());
    }
    if published.has_commented {
        out.note("The comment on the pull request is up to date.");
    }
}

impl Ci {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let Context { workbench, work, out } = context;
        let request = CiRequest {
            paths: self.paths,
            format: self.file_format,
            table: self.table.into(),
            job: self.job,
            tags: self.tags.into_iter().collect(),
            remote: self.remote,
            branch: self.branch,
            since: self.since,
            thresholds: self.thresholds.into(),
            fail_on: self.gate.fail_on,
        };
        let to = Publication {
            summary: self.summary,
            comment: self.comment.then(|| request.comment_name()),
        };
        let outcome = workbench.ci(&request, work);
        publish(outcome.as_ref().ok().map(|outcome| &*outcome.markdown), &to, context);
        let outcome = outcome?;
        for moved in [&outcome.pulled, &outcome.pushed].into_iter().flatten() {
            out.note(&moved.summary);
            moved.problems.iter().for_each(|problem| out.note(format!("warning: {problem}")));
        }

        let (events, findings, summary, notes, gaps) = match &outcome.verdict {
            CiVerdict::MainLine(own) => {
                (&own.events, &own.findings, &own.summary, &own.notes, &*own.gaps)
            }
            CiVerdict::PullRequest(own) => {
                (&own.events, &own.findings, &own.summary, &own.notes, &*own.gaps)
            }
            CiVerdict::NoHistory { summary, events, findings, notes } => {
                (events, findings, summary, notes, std::slice::from_ref(summary))
            }
        };
        let printed = match out.format {
            Format::Json => out.json(&outcome),
            Format::Md => out.line(&outcome.markdown),
            _ => events::print(events, findings, false, out),
        };
        [summary].into_iter().chain(notes).for_each(|line| out.note(line));
        let fails = match (&outcome.verdict, self.gate.fail_on) {
            (_, None) => false,
            (CiVerdict::PullRequest(report), Some(least)) => report.fails(least)?,
            (_, Some(least)) => findings.iter().any(|finding| finding.fails(least)),
        };
        match outcome.push_error.clone().map(|error| error.within("nothing was pushed")) {
            Some(error) if !fails => return Err(error),
            Some(error) => out.error(&error),
            None => (),
        }
        self.gate.exit(fails, gaps, printed)
    }
}
