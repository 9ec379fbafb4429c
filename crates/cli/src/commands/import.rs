use std::path::{Path, PathBuf};

use clap::{Args, builder::NonEmptyStringValueParser as Word};
use driftbook_workbench::{
    DateOrder, Decimal, Error, FORMATS, ImportReport, ImportRequest, JobState, Remembered, Result,
    Role, RunDetails, TableOptions, Time, runs_table, units::count,
};

use super::{runs::short_table, sync};
use crate::{
    Context, Exit,
    output::{Format, Output},
    values::{key_and_value, word},
};

/// An import of more runs prints only how many.
const MAX_LISTED: usize = 20;

#[derive(Args)]
pub struct Import {
    /// Files, folders, web addresses such as …/data.js, or - for standard input. Gzip, zstd, tar and zip are unpacked
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[arg(long = "as", value_name = "FORMAT", help = formats())]
    file_format: Option<String>,
    /// The commit that was measured, such as a hash, HEAD or main~1. With this option, test reports imported together form one run
    #[arg(long, value_parser = Word::new())]
    commit: Option<String>,
    /// When the commit was made. Used to order commits when git does not know their ancestry
    #[arg(long, value_name = "TIME")]
    commit_time: Option<Time>,
    /// The branch of the commit
    #[arg(long, value_parser = Word::new())]
    branch: Option<String>,
    /// When the results were measured [default: the time in the file, or else its modification time]
    #[arg(long)]
    time: Option<Time>,
    /// A name for these runs, to use in `driftbook compare`
    #[arg(long, value_parser = Word::new())]
    label: Option<String>,
    /// The CI job's name. With this option, test reports imported together form one run
    #[arg(long, value_parser = Word::new())]
    job: Option<String>,
    /// A link to the CI run
    #[arg(long, value_parser = Word::new())]
    url: Option<String>,
    /// A tag for the runs, such as arch=arm64; may be repeated. Runs with different tags usually belong to different series
    #[arg(long = "tag", value_name = "KEY=VALUE", value_parser = key_and_value)]
    tags: Vec<(String, String)>,
    /// How the CI job ended: success, failure, error or aborted. `driftbook scan` skips runs marked error or aborted
    #[arg(long, value_parser = word::<JobState>)]
    state: Option<JobState>,
    /// Do not read the commit and the branch from CI environment variables, such as GITHUB_SHA
    #[arg(long)]
    no_ci_variables: bool,
    /// Also save this URL in driftbook.toml, so that `driftbook sync` imports it again
    #[arg(long)]
    remember: bool,
    #[command(flatten, next_help_heading = "Tables")]
    table: Table,
}

#[derive(Args)]
pub struct Table {
    /// Set a column's role: time, commit-time, commit, branch, job, url, benchmark, metric, unit, value, tag or ignore
    #[arg(long = "column", value_name = "NAME=ROLE", value_parser = name_and_role)]
    columns: Vec<(String, Role)>,
    /// The decimal mark: point or comma
    #[arg(long, value_name = "MARK", value_parser = word::<Decimal>)]
    decimal: Option<Decimal>,
    /// How to read a date such as 01/02: dmy (day first) or mdy (month first)
    #[arg(long, value_name = "ORDER", value_parser = word::<DateOrder>)]
    dates: Option<DateOrder>,
    /// The unit of values that have none, such as ms or ops/s
    #[arg(long)]
    unit: Option<String>,
}

fn formats() -> String {
    let names: Vec<_> = FORMATS.iter().map(|format| format.name).collect();
    format!("{} [default: detected from each file's content]", names.join(", "))
}

fn name_and_role(text: &str) -> Result<(String, Role), String> {
    let (name, role) = text.rsplit_once('=').ok_or("write it as NAME=ROLE")?;
    Ok((name.into(), word(role)?))
}

impl From<Table> for TableOptions {
    fn from(Table { columns, decimal, dates, unit }: Table) -> Self {
        Self { columns: columns.into_iter().collect(), decimal, dates, unit }
    }
}

impl Import {
    pub fn run(self, context: &Context) -> Result<Exit> {
        let Context { workbench, work, out } = context;
        let Self {
            paths,
            file_format,
            commit,
            commit_time,
            branch,
            time,
            label,
            job,
            url,
            tags,
            state,
            no_ci_variables,
            remember,
            table,
        } = self;
        let details = RunDetails {
            commit,
            commit_time,
            branch,
            time,
            label,
            job,
            url,
            state,
            tags: tags.into_iter().collect(),
        };
        let request = ImportRequest {
            paths,
            format: file_format,
            details,
            table: table.into(),
            // A sync must store the same file in the same way, wherever it runs.
            reads_ci_variables: !no_ci_variables && !remember,
        };
        let remembered = remember.then(|| remembered(request.clone())).transpose()?;
        sync::remembering(remembered, context, || print(&workbench.import(&request, work)?, out))
    }
}

fn remembered(
    ImportRequest { paths, format, details, table, .. }: ImportRequest,
) -> Result<Remembered> {
    let [url] = &paths[..] else {
        return Err(Error::input("--remember takes one web address at a time"));
    };
    Ok(Remembered::Import {
        url: url.to_string_lossy().into(),
        format,
        details: details.into(),
        table,
    })
}

pub fn print(report: &ImportReport, out: &Output) -> Result<Exit> {
    let leftovers = &report.leftovers;
    leftovers.warnings.iter().for_each(|warning| out.note(format!("warning: {warning}")));
    for error in &leftovers.broken {
        out.error(error);
        out.note("Nothing was imported from this file.");
    }
    if let Some(table) = leftovers.tables.iter().find(|own| Path::new(own).is_file()) {
        let file = shlex::try_quote(table).unwrap_or("FILE".into());
        out.note(format!("If it is no history of benchmarks, keep it as a table for SQL: driftbook tables add {file}"));
    }
    for run in report.imported.iter().filter(|run| !run.missing_files.is_empty()) {
        let lacking = count(run.missing_files.len(), "file");
        out.note(format!("warning: run {} is partial because it lacks {lacking}; fix that, then repeat the import", run.run_id));
    }

    if !report.replaced.is_empty() || !report.amended.is_empty() {
        out.note("This changed stored runs. `driftbook undo` takes the whole import back.");
    }
    match out.format {
        Format::Json => out.json(&report)?,
        Format::Table => {
            if (1..=MAX_LISTED).contains(&report.imported.len()) {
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
