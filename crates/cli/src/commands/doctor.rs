use clap::Args;
use driftbook_workbench::{Result, Treatment};

use crate::{Context, Exit};

#[derive(Args)]
pub struct Doctor {
    /// Report problems without repairing them
    #[arg(long)]
    check: bool,
    /// Stop reporting data that is missing from both the store and the archive
    #[arg(long, conflicts_with = "check")]
    forget_lost: bool,
}

impl Doctor {
    pub fn run(self, Context { workbench, work, out }: &Context) -> Result<Exit> {
        let treatment = match self {
            Self { check: true, .. } => Treatment::Check,
            Self { forget_lost: true, .. } => Treatment::ForgetLost,
            _ => Treatment::Repair,
        };
        let checkup = workbench.doctor(&treatment, work)?;
        out.outcome(&checkup, checkup.notes.join("\n"))?;
        checkup.problems.iter().for_each(|problem| out.error(problem));
        Ok(if checkup.problems.is_empty() { Exit::Done } else { Exit::Other })
    }
}
