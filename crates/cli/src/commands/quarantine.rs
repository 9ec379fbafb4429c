use clap::{Args, Subcommand};
use driftbook_workbench::{
    QuarantineChange, QuarantineRequest, Result, TestPick, TestRunner, table_of,
};

use crate::{
    Context,
    output::{Format, Output},
    terminal::hanging,
    values::word,
};

#[derive(Args)]
pub struct Quarantine {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(Subcommand)]
enum Action {
    /// Quarantine a test until a given day, or edit its entry
    Add {
        #[command(flatten)]
        test: Test,
        /// Why it is in quarantine
        #[arg(long, alias = "note")]
        reason: Option<String>,
        /// A link to a ticket or a fix
        #[arg(long, value_name = "URL")]
        link: Option<String>,
        /// The last day of the quarantine: a date, or a time from today such as 14d or 2w [default: 30d]
        #[arg(long, alias = "expires", value_name = "DAY", allow_hyphen_values = true)]
        until: Option<String>,
    },
    /// List the quarantined tests, and show which are stable enough to release (the default)
    List {
        /// Print a filter that makes this test runner skip the quarantined tests: pytest, go, nextest or jest
        #[arg(long = "for", value_name = "RUNNER", value_parser = word::<TestRunner>)]
        runner: Option<TestRunner>,
        /// Invert the filter, so that only the quarantined tests run
        #[arg(long, requires = "runner")]
        only: bool,
    },
    /// Release a test from quarantine
    Rm(Test),
}

#[derive(Args)]
struct Test {
    /// The test's name, or its full name as shown in a finding
    test: String,
    /// The test's suite, if several tests have that name
    #[arg(long)]
    suite: Option<String>,
    /// The test's class, if several tests have that name
    #[arg(long = "class", alias = "classname", value_name = "CLASS")]
    classname: Option<String>,
}

impl From<Test> for TestPick {
    fn from(Test { test, suite, classname }: Test) -> Self {
        Self { test, suite, classname }
    }
}

fn warn(warnings: &[String], out: &Output) {
    warnings.iter().for_each(|warning| out.note(format!("warning: {warning}")));
}

fn report(change: &QuarantineChange, out: &Output) -> Result<()> {
    warn(&change.warnings, out);
    out.outcome(change, &change.summary)
}

impl Quarantine {
    pub fn run(self, context: &Context) -> Result<()> {
        let Context { workbench, work, out } = context;
        match self.action {
            Some(Action::Add { test, reason, link, until }) => {
                let request = QuarantineRequest { pick: test.into(), reason, link, until };
                report(&workbench.add_to_quarantine(&request, work)?, out)
            }
            Some(Action::Rm(test)) => {
                report(&workbench.release_from_quarantine(&test.into(), work)?, out)
            }
            Some(Action::List { runner: Some(runner), only }) => {
                let filter = workbench.quarantine_filter(&runner, &only, work)?;
                warn(&filter.warnings, out);
                // pytest would take an empty line for a path.
                if filter.text.is_empty() && out.format != Format::Json {
                    Ok(())
                } else {
                    out.outcome(&filter, &filter.text)
                }
            }
            Some(Action::List { .. }) | None => list(context),
        }
    }
}

fn list(Context { workbench, work, out }: &Context) -> Result<()> {
    let tests = workbench.quarantine(work)?;
    if out.format != Format::Table || tests.is_empty() {
        let fields = "suite classname test state added until steady_runs needed_runs owners reason link advice";
        return out.list(&tests, &table_of(&tests, fields), "No test is in quarantine.");
    }
    let described = tests.iter().map(|test| {
        let entry = &test.entry;
        let owners =
            (!test.owners.is_empty()).then(|| format!("Owner: {}", test.owners.join(", ")));
        let lines = [entry.reason.clone(), entry.link.clone(), owners, Some(test.advice.clone())];
        let lines = lines.iter().flatten().map(|line| hanging("  ", line));
        hanging("", &format!("{} ({}, until {})", test.subject, test.state, entry.until))
            + &lines.collect::<String>()
    });
    out.line(Vec::from_iter(described).join("\n"))
}
