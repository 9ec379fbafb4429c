//! The options that turn a result into an exit status.

use clap::Args;
use driftbook_workbench::{Error, Result, Severity, TriagedFinding};

use crate::{Exit, values};

#[derive(Args, Clone, Copy)]
pub struct Gate {
    /// Exit with 1 if a regression is at least this severe
    #[arg(long, value_name = "SEVERITY", value_parser = values::FAIL_ON)]
    pub fail_on: Option<Severity>,
    /// Exit with 2 if a regression could have been missed, for example because benchmarks are missing or there are too few samples
    #[arg(long)]
    pub strict: bool,
}

impl Gate {
    /// `gaps` say why a regression may have gone unseen. A gate must hold even when nobody reads the output to its end.
    pub fn exit(self, fails: bool, gaps: &[String], printed: Result<()>) -> Result<Exit> {
        if fails {
            return Ok(Exit::Regression);
        } else if self.strict && !gaps.is_empty() {
            return Err(Error::input(
                "a regression could have gone unseen, and --strict does not allow that",
            )
            .help(gaps.join(" ")));
        }
        printed.map(|()| Exit::Done)
    }

    pub fn on(
        self,
        findings: &[TriagedFinding],
        gaps: &[String],
        printed: Result<()>,
    ) -> Result<Exit> {
        let fails =
            self.fail_on.is_some_and(|least| findings.iter().any(|finding| finding.fails(least)));
        self.exit(fails, gaps, printed)
    }
}
